package optim

import (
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
	history := s.History
	next, ok := searchFrom(obj, s, history)
	if !ok && len(history) > 0 {
		// Rounding may have spoilt the history, so the gradient alone gets a try.
		history = nil
		next, ok = searchFrom(obj, s, history)
	}
	if !ok {
		s.Stop = Stalled
		return
	}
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
	*s = State{Theta: next.theta, Loss: next.loss, Gradient: next.gradient, Step: s.Step + 1, History: history}
	s.check(m.Steps)
}

// searchFrom looks for a lower loss in the direction that the history gives.
func searchFrom(obj Objective, s *State, history []Pair) (probe, bool) {
	layout := obj.Layout()
	downhill := layout.open(s.Theta, times(-1, s.Gradient))
	direction := inverseHessian(history, downhill)
	for i, g := range s.Gradient {
		if layout.blocks(s.Theta, i, -g) || layout.blocks(s.Theta, i, direction[i]) {
			direction[i] = 0
		}
	}
	start := probe{theta: s.Theta, loss: s.Loss, gradient: s.Gradient, slope: floats.Dot(s.Gradient, direction)}
	if !(start.slope < 0) {
		return start, false
	}
	first := 1.0
	if len(history) == 0 {
		// No parabola that stays above zero has its least value further away. This holds in any units.
		first = -2 * start.loss / start.slope
	}
	return line{obj, layout, start, direction}.search(first)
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
