package estimate

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/fit"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// StandardError returns an unknown's: its deviations together with the change that a step would still make. It is +Inf
// where the ridge has so large a share in holding the unknown.
func StandardError(deviations []float64, change, ridgeShare float64) float64 {
	if ridgeShare > maxRidgeShareOfUnknown {
		return math.Inf(1)
	}
	return math.Hypot(change, floats.Norm(deviations, 2))
}

// redrawn returns some numbers in the data's rows, each with a random sign, and zeros in the others.
func (s *system) redrawn(rng *rand.Rand, sizes []float64) []float64 {
	w := make([]float64, len(s.r))
	for _, j := range s.dataRows() {
		w[j] = sizes[j] * float64(2*rng.IntN(2)-1)
	}
	return w
}

// scatter returns how far each field would typically move with other noise in the data.
func (s *system) scatter() []float64 {
	rng, scatter := rand.New(rand.NewPCG(0, 0)), make([]float64, len(s.Fields))
	for range noiseDraws {
		for i, by := range s.fields.moved(s.fit(s.redrawn(rng, s.r))) {
			scatter[i] = math.Hypot(scatter[i], by/math.Sqrt(noiseDraws))
		}
	}
	return scatter
}

func (s *system) dataRows() (rows []int) {
	for i, t := range s.Terms {
		for j := s.loss.Start(i); t.Kind == pde.Data && j < s.loss.Start(i+1); j++ {
			rows = append(rows, j)
		}
	}
	return rows
}

// columns returns the measured columns beside a model. Their leverages are Hutchinson's estimate.
func (s *system) columns(host *xla.Backend, m *models.Model) (columns []fit.Column, _ error) {
	rng, leverages := rand.New(rand.NewPCG(0, 0)), make([]float64, len(s.r))
	for range noiseDraws {
		w := s.redrawn(rng, slices.Repeat([]float64{1}, len(s.r)))
		floats.AddScaled(leverages, 1.0/noiseDraws, floats.MulTo(w, w, s.fit(w).r))
	}
	for i := range s.Terms {
		if t := &s.Terms[i]; t.Kind == pde.Data {
			points := fit.Readings(s.Problem, t)
			misfit, err := losses.Predict(host, m, s.Problem, points, t.Measures())
			if err != nil {
				return nil, err
			}
			floats.Sub(misfit[0], points.Measured[0])
			floats.Div(misfit[0], points.Measured[1])
			columns = append(columns, fit.Column{Term: t, Points: points, Misfit: misfit[0], Used: floats.Sum(leverages[s.loss.Start(i):s.loss.Start(i+1)])})
		}
	}
	return columns, nil
}

// unknowns returns the unknowns with their standard errors. Each deviation is a measurement's residual times its influence.
func (s *system) unknowns(unknowns []models.Unknown, d step, found *fit.Findings) (all []Unknown) {
	for k, u := range unknowns {
		entry := len(d.theta) - len(unknowns) + k // θ ends with the unknowns, each in units of its scale.
		unit := make([]float64, len(d.theta))
		unit[entry] = 1
		column := s.invert(unit)
		influence, deviations := s.jacobian.Push(column), []float64(nil)
		for _, j := range s.dataRows() { // The fit has taken some of the noise out of the residuals.
			deviations = append(deviations, u.Scale*influence[j]*s.r[j]*found.Absorbed)
		}
		all = append(all, Unknown{Name: u.Name, Value: u.Value, Deviations: deviations, OnBound: u.Value == s.Unknowns[k].Min || u.Value == s.Unknowns[k].Max,
			StandardError: StandardError(deviations, u.Scale*d.theta[entry], column[entry]*s.mu)})
	}
	return all
}
