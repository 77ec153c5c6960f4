package patches

import "github.com/gopinn/gopinn/models"

// Linearised returns the weighted residuals as a function of the columns, and the product with their Jacobian at x.
func (s *Solver) Linearised(m *models.Model, x []float64, load float64) (residual, push func([]float64) []float64, err error) {
	y, err := s.systemOf(m.Patches)
	if err != nil {
		return nil, nil, err
	}
	l := y.linearise(x, load)
	l.factorise(nil)
	return l.residual, l.factor.Push, nil
}
