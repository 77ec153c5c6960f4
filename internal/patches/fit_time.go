package patches

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/fit"
	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// A forecast is left out of the fit, and then solved by strides. Newton's method would be lost on all of it at once.

// forecastAxis returns the coordinate that a fit may go on along, or -1.
func forecastAxis(p *pde.Problem) int {
	axis := p.Domain.Time()
	if len(p.Domain.Axes) == 1 {
		axis = 0
	}
	if axis < 0 || p.Domain.Axes[axis].Periodic {
		return -1
	}
	return axis
}

// measuredAlong returns the different values of a coordinate at which anything is measured, ascending.
func measuredAlong(p *pde.Problem, axis int) (at []float64) {
	for t := range p.Terms {
		if term := &p.Terms[t]; term.Kind == pde.Data {
			at = append(at, fit.Readings(p, term).X[axis]...)
		}
	}
	slices.Sort(at)
	return slices.Compact(at)
}

// tilesToFit halves the first boxes of a problem with data, until they can follow the measurements roughly.
func tilesToFit(p *pde.Problem, boxes []expr.Box) []expr.Box {
	for axis, whole := range p.Domain.Box() {
		at, width := measuredAlong(p, axis), whole.Width()/2
		if len(at) == 0 {
			break
		}
		if span := at[len(at)-1] - at[0]; len(p.Domain.Axes) == 1 && span > 0 {
			width = max(span/min(float64(len(at))/readingsPerBox, mostMeasuredBoxes), whole.Width()/mostFirstBoxes)
		}
		for i := 0; i < len(boxes); i++ {
			for boxes[i][axis].Width() > 1.01*width || len(p.Domain.Axes) == 1 && boxes[i][axis].Low == whole.Low && crowdsLow(at, boxes[i][axis]) {
				below, above := mesh.Cut(boxes[i], axis, boxes[i][axis].At(0.5))
				boxes = append(boxes, above)
				boxes[i] = below
			}
		}
	}
	return gradedToSuddenWalls(p, boxes)
}

// crowdsLow says that most of the readings in a span lie in its lower half, as they do where a start is fast.
func crowdsLow(at []float64, s expr.Span) bool {
	early, _ := slices.BinarySearch(at, s.At(0.5))
	all, _ := slices.BinarySearch(at, s.High)
	return early >= leastCrowd && float64(early) >= crowdedShare*float64(all)
}

// Stops returns the values that Fit.Left can have on some patches, descending: where no box lies across the time.
func Stops(p *pde.Problem, patches *models.Patches) (stops []float64) {
	axis := forecastAxis(p)
	if axis < 0 {
		return []float64{0}
	}
	var spans []expr.Span
	for _, patch := range patches.List {
		spans = append(spans, patch.Box[axis])
	}
	slices.SortFunc(spans, func(a, b expr.Span) int { return int(math.Copysign(1, a.Low-b.Low)) })
	reached := spans[0].High
	for _, span := range spans {
		if span.Low >= reached {
			stops = append(stops, p.Domain.Axes[axis].High-reached)
		}
		reached = max(reached, span.High)
	}
	return append(stops, 0)
}

// timeAfter returns the first of the Stops after some times, and after the beginning of every condition.
func timeAfter(p *pde.Problem, patches *models.Patches, times []float64) float64 {
	const probes = 64
	axis := forecastAxis(p)
	if axis < 0 || slices.ContainsFunc(p.Terms, func(t pde.Term) bool { return t.Integral && p.Domain.Time() < 0 }) {
		return 0
	}
	times = append(times, p.Domain.Axes[axis].Low)
	for t := range p.Terms {
		if points := p.Sample(&p.Terms[t], probes, 0); p.Terms[t].Kind == pde.Condition && points.Len() > 0 {
			times = append(times, slices.Min(points.X[axis]))
		}
	}
	stops, left := Stops(p, patches), p.Domain.Axes[axis].High-slices.Max(times)
	return stops[slices.IndexFunc(stops, func(stop float64) bool { return stop < left || stop == 0 })]
}

// waits says that a box lies in the time that is left.
func (s *Solver) waits(b expr.Box, left float64) bool {
	axis := forecastAxis(s.problem)
	return left > 0 && b[axis].At(0.5) > s.whole[axis].High-left
}

// leaveOutWaiting gives the volumes of the cells that wait to the others. Those cells still hold the first guess, which
// says nothing of the fields' sizes.
func (y *system) leaveOutWaiting(volumes []float64) {
	if y.fitting == nil {
		return
	}
	all := floats.Sum(volumes)
	active := slices.Clone(volumes)
	for i := range y.cells {
		if y.waits(y.cells[i].Box, y.fitting.Left) {
			active[i] = 0
		}
	}
	if sum := floats.Sum(active); sum > 0 { // A field may exist only in the time that is left.
		floats.ScaleTo(volumes, all/sum, active)
	}
}

// idle takes all weight from the rows of the cells that wait, which then stay as they are.
func (l *linear) idle() {
	for _, c := range l.cells {
		for _, s := range c.sites {
			for _, p := range s.parts {
				if l.waits(c.Box, l.fitting.Left) {
					l.weights[p.block] = 0
				}
			}
		}
	}
}

// Refit returns a model that is fitted in another way. In the time that it had left, the fields keep their last values.
func (s *Solver) Refit(m *models.Model, f *models.Fit) (*models.Model, error) {
	next, left := m.Clone(), m.Fit.Left
	if next.Fit = f; f.Left >= left {
		return next, nil
	}
	bare, axis := *m.Patches, forecastAxis(s.problem)
	bare.List = slices.Clone(bare.List)
	for i := range bare.List {
		if s.waits(bare.List[i].Box, left) {
			bare.List[i].Coefficients = nil
		}
	}
	s.latest = nil // A system has the coefficients that it was made with.
	s.use(next)
	y, err := s.systemOf(&bare)
	if err != nil {
		return nil, err
	}
	x, err := y.transfer(func(points expr.Points) ([][]float64, error) {
		for i, t := range points.X[axis] {
			points.X[axis][i] = min(t, s.whole[axis].High-left-s.geometry.LeastWidth(axis))
		}
		return s.fieldsOf(m)(points)
	})
	next.Patches = bare.With(x)
	return next, err
}
