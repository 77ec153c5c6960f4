package patches

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/models"
)

// Linearised returns the weighted residuals as a function of the columns, and the product with their Jacobian at x.
func (s *Solver) Linearised(m *models.Model, x []float64, load float64) (residual, push func([]float64) []float64, err error) {
	s.use(m)
	y, err := s.systemOf(m.Patches)
	if err != nil {
		return nil, nil, err
	}
	l := y.linearise(x, load)
	l.factorise(nil)
	return l.residual, func(v []float64) []float64 {
		r := l.factor.Push(v)
		for k, column := range l.detached {
			floats.AddScaled(r, v[l.firstUnknown()+k], column)
		}
		return r
	}, nil
}
