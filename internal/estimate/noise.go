package estimate

import (
	"math"
	"math/rand/v2"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
)

// scatter returns how far each field would typically move with other noise in the data: the same residuals, with their
// signs drawn anew.
func (s *system) scatter() []float64 {
	rng, moved := rand.New(rand.NewPCG(0, 0)), make([]float64, len(s.Fields))
	for range noiseDraws {
		w := make([]float64, len(s.r))
		for _, j := range s.dataRows() {
			w[j] = s.r[j] * float64(2*rng.IntN(2)-1)
		}
		for i, by := range s.fields.moved(s.fit(w)) {
			moved[i] = math.Hypot(moved[i], by/math.Sqrt(noiseDraws))
		}
	}
	return moved
}

func (s *system) dataRows() (rows []int) {
	for i, t := range s.Terms {
		for j := s.loss.Start(i); t.Kind == pde.Data && j < s.loss.Start(i+1); j++ {
			rows = append(rows, j)
		}
	}
	return rows
}

// unknowns returns the unknowns with their standard errors: the scatter of the data's residuals, carried through G,
// together with the change that the step would still make.
func (s *system) unknowns(unknowns []models.Unknown, d step) (found []Unknown) {
	for k, u := range unknowns {
		entry := len(d.theta) - len(unknowns) + k // θ ends with the unknowns, each in units of its scale.
		unit := make([]float64, len(d.theta))
		unit[entry] = 1
		column := s.invert(unit)
		influence, deviation := s.jacobian.Push(column), math.Abs(d.theta[entry])
		for _, j := range s.dataRows() {
			deviation = math.Hypot(deviation, influence[j]*s.r[j])
		}
		if column[entry]*s.mu > maxRidgeShareOfUnknown {
			deviation = math.Inf(1)
		}
		onBound := u.Value == s.Unknowns[k].Min || u.Value == s.Unknowns[k].Max
		found = append(found, Unknown{Name: u.Name, Value: u.Value, StandardError: u.Scale * deviation, OnBound: onBound})
	}
	return found
}
