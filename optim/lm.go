package optim

import (
	"gonum.org/v1/gonum/floats"
)

// Dampings are shares of the trace of JᵀJ, so that no unit matters.
const (
	firstDamping = 1e-3
	leastDamping = 1e-24
	mostDamping  = 1e12
)

// levenbergMarquardt takes damped Gauss-Newton steps with geodesic acceleration.
type levenbergMarquardt struct{ Settings }

func (m levenbergMarquardt) Init(obj Objective, theta []float64) State {
	s := State{Theta: obj.Layout().project(theta), Damping: m.Damping}
	s.Residuals = obj.Residuals(s.Theta)
	s.Loss = floats.Dot(s.Residuals, s.Residuals)
	s.check(m.Steps)
	return s
}

func (m levenbergMarquardt) Step(obj Objective, s *State) {
	if s.Stop != Running {
		return
	}
	jacobian, layout := obj.Linearise(s.Theta), obj.Layout()
	defer jacobian.Free()
	trace := jacobian.Trace()
	if !finite(trace) {
		s.Stop = NotFinite
		return
	}
	if layout.touches(s.Theta) {
		held := make([]bool, len(s.Theta))
		for i, g := range jacobian.Pull(s.Residuals) {
			held[i] = layout.blocks(s.Theta, i, -g)
		}
		jacobian.Hold(held)
	}
	mu := s.Damping
	if mu == 0 {
		mu = firstDamping * trace
	}
	for mu = max(mu, leastDamping*trace); mu > 0 && mu < mostDamping*trace; mu *= 2 {
		solve := jacobian.Damp(mu)
		if solve == nil {
			continue
		}
		const h = 0.1
		v := solve(s.Residuals)
		near := layout.move(s.Theta, h, v)
		bend := plus(plus(obj.Residuals(near), -1, s.Residuals), -1, jacobian.Push(plus(near, -1, s.Theta)))
		theta := layout.move(s.Theta, 1, plus(v, 1/(h*h), solve(bend)))
		r := obj.Residuals(theta)
		if loss := floats.Dot(r, r); loss < s.Loss {
			*s = State{Theta: theta, Loss: loss, Residuals: r, Step: s.Step + 1, Damping: mu / 3}
			s.check(m.Steps)
			return
		}
	}
	s.Stop = Stalled
}
