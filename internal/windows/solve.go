package windows

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/pde/expr"
)

// solver solves the collocation equations of one window after another. It is for one goroutine.
//
// Newton's method would need a factor of all the nodes together, or a complex one for each pair. This has one real
// resolvent serve them all, and makes up the difference by iterating.
type solver struct {
	*problem
	*system
	resolvent *resolvent
	debt      float64 // The work that has been done with the resolvent since it was new.
	work      float64

	steps      [][]float64 // By turn,
	stepScheme *scheme     // for this scheme
	stepShift  float64     // and shift.
	r          []float64
}

// outcome is how an iteration ended.
type outcome int

const (
	converged outcome = iota
	slow              // It has come near, but not near enough.
	diverged
	undefined // A residual or a slope is not finite.
)

// use makes a system the solver's.
func (s *solver) use(y *system) {
	if s.system != y {
		s.system, s.resolvent = y, nil
	}
}

// trend returns a window's Legendre coefficients in time, of degrees 1 to 8.
func (s *solver) trend(w *window) []float64 {
	return s.times(w.z, func(field int) []float64 { return w.trendOf(s.evolves[field]) })
}

// begin measures a window's start and its first guess.
func (s *solver) begin(w *window) {
	roots := s.plain()
	if s.resolvent != nil {
		roots = s.resolvent.roots
	}
	means, variances := s.moments(w.start, roots)
	w.means, w.spreads = nil, nil
	for field := range means {
		w.means, w.spreads = append(w.means, means[field][0]), append(w.spreads, math.Sqrt(variances[field][0]))
	}
	w.sizes = w.gauge.sizes(w.spreads, s.norms(w.z, roots))
	s.Give(w.given)
	w.evaluate()
}

// refresh linearises the equations in the middle of a window.
func (s *solver) refresh(w *window) bool {
	s.resolvent, s.debt = s.linearise(w.instant(s.problem, width/2)), 0
	s.work += s.cost.Work
	return s.resolvent != nil
}

// solve iterates from the window's increments. It keeps the resolvent of earlier windows while a new one would not pay.
func (s *solver) solve(w *window) outcome {
	s.begin(w)
	if r := s.resolvent; r != nil && math.Abs(math.Log(r.shift*w.Width()/w.shift)) < math.Log(shiftRange) && (s.fixed || s.debt < s.cost.Work) {
		guess := slices.Clone(w.z)
		if result := s.iterate(w); result == converged || s.fixed {
			return result
		}
		w.z = guess
		s.begin(w)
	}
	if !s.refresh(w) {
		return undefined
	}
	return s.iterate(w)
}

// correction returns the resolvent's at some values.
func (s *solver) correction(values [][]float64) []float64 {
	f := make([]float64, len(values[0]))
	s.r = s.Residual(s.r, values)
	s.resolvent.correct(f, s.r)
	s.work, s.debt = s.work+s.resolvent.work+callWork, s.debt+s.resolvent.work+callWork
	return f
}

// excess returns the largest correction of a field as a multiple of what may be left.
func (s *solver) excess(w *window, f []float64) (excess float64) {
	w.sizes = w.gauge.sizes(w.spreads, s.norms(w.z, s.resolvent.roots))
	allowed := w.gauge.allowed(w.sizes)
	for field, moved := range s.norms(f, s.resolvent.roots) {
		if !s.isIntegral(field) {
			excess = max(excess, moved/max(w.slack*allowed[field], iterationNoise*w.gauge.noise[field]))
		}
	}
	return excess
}

// stepsFor returns, by turn, what turns a correction into a step.
func (s *solver) stepsFor(w *window) [][]float64 {
	if shift := math.Round(64*s.resolvent.shift*w.Width()) / 64; shift != s.stepShift || w.scheme != s.stepScheme {
		s.steps, s.stepShift, s.stepScheme = nil, shift, w.scheme
		for _, share := range stepShares() {
			s.steps = append(s.steps, w.step(shift, share))
		}
	}
	return s.steps
}

// mixed returns some lanes with those of the fields that evolve, or of the others, multiplied by a matrix.
func (s *solver) mixed(x, matrix []float64, evolving bool) []float64 {
	return s.times(x, func(field int) []float64 {
		if s.evolves[field] != evolving {
			return nil
		}
		return matrix
	})
}

// smoothed returns a window's increments with no spike in the fields that do not evolve. A guess has none.
func (s *solver) smoothed(w *window) []float64 {
	if w.guess == nil {
		return s.mixed(w.z, w.smooth, false)
	}
	z := s.mixed(floats.SubTo(make([]float64, len(w.z)), w.z, w.guess), w.smooth, false)
	floats.Add(z, w.guess)
	return z
}

// iterate takes steps that are exact in turn for slow modes, for stiff ones and for those between.
func (s *solver) iterate(w *window) outcome {
	if w.probe {
		s.measureNoise(w)
	}
	steps, least, before, stalled := s.stepsFor(w), math.Inf(1), 0.0, 0
	for turn := 0; ; turn++ {
		w.iterations++
		f := s.correction(w.values)
		excess := s.excess(w, f)
		if stalled++; excess < leastGain*least {
			least, stalled = excess, 0
		}
		switch stuck := stalled >= maxStalled && excess > stalledExcess || turn == maxIterations; {
		case !expr.Finite(excess) && turn == 0:
			return undefined
		case stuck && excess*w.slack < nearError:
			return slow
		case stuck || !(excess < maxRise*least) && turn > 2 || !expr.Finite(excess):
			return diverged
		}
		done := excess <= 1 || stalled >= maxStalled
		step := s.mixed(f, steps[turn%len(steps)], true)
		if floats.Add(w.z, step); done {
			w.z, w.left = s.smoothed(w), lanes.One(step, last)
			floats.Scale(max(ratio(excess, before, mostLeft), leastLeft), w.left)
		}
		before = excess
		if w.evaluate(); done {
			return converged
		}
	}
}

// newton solves a window of one stage, for which the resolvent is the whole Jacobian.
func (s *solver) newton(w *window) outcome {
	s.begin(w)
	for range maxNewtonSteps {
		if !s.refresh(w) {
			return undefined
		}
		s.measureNoise(w)
		f := s.correction(w.values)
		excess := s.excess(w, f)
		if !expr.Finite(excess) {
			return undefined
		}
		if s.descend(w, f, excess); excess <= 1 {
			return converged
		}
	}
	return diverged
}

// descend takes as much of Newton's step as leaves a smaller correction, or else the least share.
func (s *solver) descend(w *window, step []float64, excess float64) {
	from, limits := w.z, s.norms(step, s.resolvent.roots)
	for share := 1.0; ; share /= 2 {
		w.z = floats.AddScaledTo(make([]float64, len(from)), from, share, step)
		w.evaluate()
		left := s.norms(s.correction(w.values), s.resolvent.roots)
		if excess <= 1 || share < leastDamping || floats.Norm(left, 2) < floats.Norm(limits, 2) {
			return
		}
	}
}
