package stages

import (
	"slices"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/pde"
)

// Marching solves a short time first, and adapts the network to a longer one again and again. Strides are shares of
// the whole time. A reach is solved below that estimated error, and has at most marchSteps to get there.
const (
	firstStride, shortestStride, longestStride = 1.0 / 16, 1.0 / 128, 1.0 / 6

	solved     = 3e-4
	marchSteps = 90
)

func (s Strategy) marching() bool { return s.Reach > 0 }

// narrow returns as much of a problem's time as has been reached.
func (s Strategy) narrow(p *pde.Problem) *pde.Problem {
	if !s.marching() {
		return p
	}
	axis := discretise.EvolutionAxis(p)
	a := p.Domain.Axes[axis]
	return p.On(p.Domain.Narrow(axis, a.Low, a.Low+s.Reach*(a.High-a.Low)))
}

// march extends the time once the part that has been reached is solved, and steps back if it went too far.
func (t *trainer) march(taken int, stuck bool) bool {
	s, late := &t.Strategy, stuck || taken >= marchSteps
	if !late && (taken%15 != 0 || t.Round.Teacher.Len() > 0 || t.Pace.latest() > 1e-5) {
		return false
	}
	score := t.estimate(false).Score()
	switch {
	case score < solved && taken <= 15:
		s.Stride = min(1.5*s.Stride, longestStride)
	case score < solved:
	case !late:
		return false
	case score > lost && s.Anchor.Model != nil && s.Stride > shortestStride:
		t.Model, t.Sizes, s.Reach, s.Stride = s.Anchor.Model, s.Anchor.Sizes, s.Anchor.Score, s.Stride/2
		t.note("that was too far")
	case score > lost && s.Anchor.Model == nil && s.Reach > shortestStride:
		s.Reach, s.Stride = s.Reach/4, s.Stride/4
		t.note("starting again, on less of the time")
		t.restart(t.stage.spec())
		return true
	case score > lost && !t.canWiden():
		t.stop("could not follow the solution through time")
		return true
	default:
		t.widen()
	}
	s.Anchor = Candidate{t.Model.Clone(), slices.Clone(t.Sizes), s.Reach}
	if s.Reach += s.Stride; s.Reach > 1-s.Stride/4 {
		s.Reach, s.Anchor = 0, Candidate{}
	}
	t.adaptTo(s.narrow(t.stage.Problem))
	return true
}

// adaptTo moves on to a longer time, with the present model as teacher.
func (t *trainer) adaptTo(p *pde.Problem) {
	axis, source, old := p.Domain.Axes[discretise.EvolutionAxis(p)], t.Model.Clone(), t.Round
	t.note("adapting to %s = %.4g", axis.Name, axis.High)
	t.Model.MoveTo(p.Domain)
	t.Round = t.stage.firstRound(p, t.State)
	for i, term := range p.Terms { // The points that resampling found are still worth having.
		if first, points := t.Round.Points[i].Len(), old.Points[i]; term.Kind == pde.Equation && points.Len() > first {
			found := points.Slice(first, points.Len())
			t.Round.Points[i] = pde.Join(t.Round.Points[i], found.Keep(p.Domain.Contains(found)))
		}
	}
	t.Round.Teacher, t.Pace.Resized = t.stage.lesson(p, source, t.Model), 0
	t.newPhase()
}
