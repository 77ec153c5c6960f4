package estimate

import (
	"math"
	"math/rand/v2"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
)

// Scatter returns how far each of so many fields would typically move with other noise in the data: the residuals r of
// their rows, with the signs drawn anew. Moved says how far fitting some residuals moves each field.
func Scatter(r []float64, dataRows []int, fields int, moved func(r []float64) []float64) []float64 {
	rng, scatter := rand.New(rand.NewPCG(0, 0)), make([]float64, fields)
	for draw := 0; draw < noiseDraws && dataRows != nil; draw++ {
		w := make([]float64, len(r))
		for _, j := range dataRows {
			w[j] = r[j] * float64(2*rng.IntN(2)-1)
		}
		for i, by := range moved(w) {
			scatter[i] = math.Hypot(scatter[i], by/math.Sqrt(noiseDraws))
		}
	}
	return scatter
}

// StandardError returns an unknown's: the data's residuals, each times its influence on the unknown, together with the
// change that a step would still make. It is +Inf where the ridge has so large a share in holding the unknown.
func StandardError(r, influence []float64, dataRows []int, change, ridgeShare float64) float64 {
	if ridgeShare > maxRidgeShareOfUnknown {
		return math.Inf(1)
	}
	deviation := math.Abs(change)
	for _, j := range dataRows {
		deviation = math.Hypot(deviation, influence[j]*r[j])
	}
	return deviation
}

func (s *system) scatter() []float64 {
	return Scatter(s.r, s.dataRows(), len(s.Fields), func(r []float64) []float64 { return s.fields.moved(s.fit(r)) })
}

func (s *system) dataRows() (rows []int) {
	for i, t := range s.Terms {
		for j := s.loss.Start(i); t.Kind == pde.Data && j < s.loss.Start(i+1); j++ {
			rows = append(rows, j)
		}
	}
	return rows
}

// unknowns returns the unknowns with their standard errors.
func (s *system) unknowns(unknowns []models.Unknown, d step) (found []Unknown) {
	for k, u := range unknowns {
		entry := len(d.theta) - len(unknowns) + k // θ ends with the unknowns, each in units of its scale.
		unit := make([]float64, len(d.theta))
		unit[entry] = 1
		column := s.invert(unit)
		deviation := StandardError(s.r, s.jacobian.Push(column), s.dataRows(), d.theta[entry], column[entry]*s.mu)
		onBound := u.Value == s.Unknowns[k].Min || u.Value == s.Unknowns[k].Max
		found = append(found, Unknown{Name: u.Name, Value: u.Value, StandardError: u.Scale * deviation, OnBound: onBound})
	}
	return found
}
