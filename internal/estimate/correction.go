package estimate

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/xla"
)

// Correction is the first-order change of a network by a Gauss-Newton step: Factor times Ahead less Behind. The step
// itself is long in directions that hardly move the fields, so the network cannot simply take it.
type Correction struct {
	Ahead, Behind *models.Model
	Factor        float64
}

// Correct returns the correction whose size is a network's estimated error.
func (c Estimator) Correct(m *models.Model) (_ *Correction, err error) {
	// A central difference over this length of θ is above rounding, and below the network's curvature.
	const length = 1e-4
	defer xla.Recover(&err)
	m = c.sharpened(m)
	s, terms, err := c.linearise(m)
	if err != nil {
		return nil, err
	}
	defer s.free()
	if s.invert == nil {
		return nil, errors.New("the residuals or their derivatives are not finite")
	}
	d := s.gaussNewton()
	if balanced := s.balance(d, c.means(s, terms)); slices.Max(s.fields.moved(balanced)) > slices.Max(s.fields.moved(d)) {
		d = balanced
	}
	share := min(length/floats.Norm(d.theta, 2), 1)
	moved := func(by float64) *models.Model {
		next, theta := m.Clone(), m.Theta()
		floats.AddScaled(theta, by, d.theta)
		next.SetTheta(theta)
		return next
	}
	return &Correction{Ahead: moved(share), Behind: moved(-share), Factor: 0.5 / share}, nil
}
