package optim

import (
	"cmp"

	"gonum.org/v1/gonum/floats"
)

// Dampings are shares of the trace of JᵀJ, so that no unit matters.
const (
	firstDamping = 1e-3
	leastDamping = 1e-24
	mostDamping  = 1e12
)

// levenbergMarquardt takes damped Gauss-Newton steps along geodesics.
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
	here := linearisation{obj: obj, layout: obj.Layout(), jacobian: obj.Linearise(s.Theta), from: *s}
	defer here.jacobian.Free()
	trace := here.jacobian.Trace()
	if !finite(trace) {
		s.Stop = NotFinite
		return
	}
	if here.layout.touches(s.Theta) {
		here.held = make([]bool, len(s.Theta))
		here.hold(times(-1, here.jacobian.Pull(s.Residuals)))
	}
	end, mu, ok := here.descend(cmp.Or(s.Damping, firstDamping*trace), leastDamping*trace, mostDamping*trace)
	if !ok {
		s.Stop = Stalled
		return
	}
	*s = State{Theta: end.theta, Loss: end.loss, Residuals: end.residuals, Step: s.Step + 1, Damping: mu}
	s.check(m.Steps)
}

// linearisation is the objective and its Jacobian where a step starts.
type linearisation struct {
	obj      Objective
	layout   Layout
	jacobian Jacobian
	from     State
	held     []bool // The active set; nil while no entry lies on a bound.
}

// descend looks for a damping that lowers the loss, starting from the given one.
// It returns where that leads, and the damping for the next step.
func (l linearisation) descend(first, least, most float64) (end landing, next float64, ok bool) {
	first = min(max(first, least), most)
	for mu := first; mu > 0 && mu <= most; mu *= 8 {
		path, ok := l.geodesic(mu)
		if !ok {
			continue
		}
		if floats.Norm(path.change, 2) < 1e-15*floats.Norm(l.from.Residuals, 2) {
			break // Shorter steps would be lost in rounding.
		}
		if end, ok := path.follow(); ok {
			return end, end.nextDamping(mu, mu == first), true
		}
	}
	// A damping can also be too large: near the answer, what a short step gains is less than the loss's noise.
	for mu := first / 100; mu > least; mu /= 100 {
		path, ok := l.geodesic(mu)
		if !ok {
			break
		}
		if end, ok := path.follow(); ok {
			return end, mu, true
		}
	}
	return landing{}, 0, false
}

// geodesic returns the path for one damping, unless its matrix cannot be factored.
func (l linearisation) geodesic(mu float64) (geodesic, bool) {
	for {
		solve := l.jacobian.Damp(mu)
		if solve == nil {
			return geodesic{}, false
		}
		velocity := solve(l.from.Residuals)
		if !l.hold(velocity) {
			return geodesic{l, solve, velocity, l.jacobian.Push(velocity)}, finite(velocity...)
		}
	}
}

// hold adds to the active set the entries that a bound keeps from following the direction, and reports whether any is new.
func (l linearisation) hold(direction []float64) (grew bool) {
	for i, held := range l.held {
		if !held && l.layout.blocks(l.from.Theta, i, direction[i]) {
			l.held[i], grew = true, true
		}
	}
	if grew {
		l.jacobian.Hold(l.held)
	}
	return grew
}

// nextDamping returns the damping for the step after one that landed here with damping mu.
func (end landing) nextDamping(mu float64, firstTry bool) float64 {
	switch {
	case end.t < 1:
		return mu / end.t
	case firstTry && end.gain > goodGain && end.corrections <= 1:
		return mu / 10
	case end.gain > fairGain:
		return mu / 3
	default:
		return mu
	}
}
