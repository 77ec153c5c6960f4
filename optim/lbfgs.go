package optim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Pair is one remembered step of L-BFGS.
type Pair struct {
	S, Y []float64 // The change of θ and of the gradient.
}

// lbfgs is limited-memory BFGS on the entries that no bound blocks.
type lbfgs struct{ Settings }

func (m lbfgs) Init(obj Objective, theta []float64) State {
	return startWithGradient(obj, theta, m.Steps)
}

func (m lbfgs) Step(obj Objective, s *State) {
	if s.Stop != Running {
		return
	}
	next, ok := m.search(obj, *s)
	if !ok && len(s.History) > 0 {
		next, ok = m.tunnel(obj, *s)
	}
	if !ok && len(s.History) > 0 {
		// Rounding may have spoilt the history, so the gradient alone gets a try.
		forgetful := *s
		forgetful.History = nil
		next, ok = m.search(obj, forgetful)
	}
	if !ok {
		s.Stop = Stalled
		return
	}
	next.Step = s.Step + 1
	*s = next
	s.check(m.Steps)
}

// search looks for a lower loss in the direction that the history gives.
func (m lbfgs) search(obj Objective, s State) (State, bool) {
	l := downhill(obj, s)
	if !(l.start.slope < 0) {
		return s, false
	}
	first := 1.0
	if len(s.History) == 0 {
		// No parabola that stays above zero has its least value further away. This holds in any units.
		first = -2 * l.start.loss / l.start.slope
	}
	next, ok := l.search(first, len(s.History) > 0)
	return m.advance(s, next), ok
}

// tunnel goes on by the slopes alone until the loss is lower. In float32 the loss's noise hides what one step gains
// long before the gradient's does.
func (m lbfgs) tunnel(obj Objective, from State) (State, bool) {
	const mostSteps = 30
	s := from
	for range mostSteps {
		l := downhill(obj, s)
		next := l.at(1)
		if rise := next.slope - l.start.slope; rise > 0 && math.Abs(next.slope) > -l.start.slope/2 {
			next = l.at(min(-l.start.slope/rise, 10))
		}
		if !(l.start.slope < 0 && next.loss < 2*from.Loss) {
			break
		}
		if s = m.advance(s, next); s.Loss < from.Loss {
			return s, true
		}
	}
	return from, false
}

// advance moves to a probe, and remembers the step.
func (m lbfgs) advance(s State, next probe) State {
	history := s.History
	pair := Pair{S: plus(next.theta, -1, s.Theta), Y: plus(next.gradient, -1, s.Gradient)}
	for i, moved := range pair.S {
		if moved == 0 { // The slope of an entry that a bound holds says nothing of the others' curvature.
			pair.Y[i] = 0
		}
	}
	// Only positive curvature keeps the inverse Hessian positive definite.
	if floats.Dot(pair.S, pair.Y) > 1e-10*floats.Norm(pair.S, 2)*floats.Norm(pair.Y, 2) {
		history = slices.Concat(history[max(0, len(history)+1-m.Memory):], []Pair{pair})
	}
	return State{Theta: next.theta, Loss: next.loss, Gradient: next.gradient, History: history}
}

// downhill returns the line in the direction that the history gives.
func downhill(obj Objective, s State) line {
	layout := obj.Layout()
	direction := inverseHessian(s.History, layout.open(s.Theta, times(-1, s.Gradient)))
	for i, g := range s.Gradient {
		if layout.blocks(s.Theta, i, -g) || layout.blocks(s.Theta, i, direction[i]) {
			direction[i] = 0
		}
	}
	return line{obj, layout, probe{theta: s.Theta, loss: s.Loss, gradient: s.Gradient, slope: floats.Dot(s.Gradient, direction)}, direction}
}

// inverseHessian applies the history's estimate of it to v, by the two-loop recursion.
func inverseHessian(history []Pair, v []float64) []float64 {
	v = slices.Clone(v)
	if len(history) == 0 {
		return v
	}
	curvature, share := make([]float64, len(history)), make([]float64, len(history))
	for i, p := range slices.Backward(history) {
		curvature[i] = floats.Dot(p.S, p.Y)
		share[i] = floats.Dot(p.S, v) / curvature[i]
		floats.AddScaled(v, -share[i], p.Y)
	}
	last := len(history) - 1
	floats.Scale(curvature[last]/floats.Dot(history[last].Y, history[last].Y), v)
	for i, p := range history {
		floats.AddScaled(v, share[i]-floats.Dot(p.Y, v)/curvature[i], p.S)
	}
	return v
}
