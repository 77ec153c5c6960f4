package windows

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/pde/expr"
)

// stops are the times at which windows must end, since a formula of time switches there, or is narrow.
type stops struct {
	span  expr.Span
	known []float64                                   // Ascending.
	roots []func(x []float64, in expr.Span) []float64 // They may be too many to find at once.
}

// newStops returns a problem's, and its residuals at the times when they have narrow features.
func newStops(p *problem) (s *stops, shapes []*expr.Expr) {
	s = &stops{span: p.span}
	finder := func(e *expr.Expr) func([]float64, expr.Span) []float64 {
		return expr.RootFinder(p.at(expr.Coordinate(0), e)[0], 0)
	}
	seen := map[expr.ID]bool{}
	for _, test := range expr.Kinks(p.timed...) {
		if p.ofTimeAlone(test) && !seen[test.ID()] {
			seen[test.ID()], s.roots = true, append(s.roots, finder(test))
		}
	}
	for _, use := range expr.Leaves(expr.OpCurve, p.timed...) {
		for _, knot := range use.Curve.Knots {
			if p.ofTimeAlone(use.Args[0]) {
				s.known = append(s.known, finder(expr.Sub(use.Args[0], expr.Number(knot)))([]float64{0}, p.span)...)
			}
		}
	}
	for _, line := range mesh.GridLines(p.timed, 1) {
		if p.ofTimeAlone(line) {
			s.known = append(s.known, finder(line)([]float64{0}, p.span)...)
		}
	}
	for _, thin := range p.whole.Thinner(mesh.ThinShare) {
		during := expr.Span{Low: thin.Low[p.axis], High: thin.High[p.axis]}
		if during.Width() > 0 {
			s.known = append(s.known, during.Low, during.High)
		}
		if during.Width() > 0 && len(shapes) < mostShapes {
			shapes = append(shapes, p.at(expr.Number(during.At(0.5)), p.timed...)...)
		}
	}
	slices.Sort(s.known)
	return s, shapes
}

// after returns the first stop after a time, or the end. It begins by looking so far ahead.
func (s *stops) after(t, reach float64) float64 {
	from, stop := t+max(shortest(s.span, t), 1e-11*reach), s.span.High
	if i, _ := slices.BinarySearch(s.known, from); i < len(s.known) {
		stop = min(stop, s.known[i])
	}
	for ; s.roots != nil && from < stop; from, reach = from+reach, 4*reach {
		for _, roots := range s.roots {
			if found := roots([]float64{0}, expr.Span{Low: from, High: min(from+reach, stop)}); found != nil {
				stop = found[0]
			}
		}
	}
	if s.span.High-stop < shortest(s.span, stop) {
		return s.span.High
	}
	return stop
}

// ulp returns the gap between the numbers near a time.
func ulp(t float64) float64 { return math.Nextafter(math.Abs(t), math.Inf(1)) - math.Abs(t) }

// shortest returns the length of the shortest window at a time.
func shortest(span expr.Span, t float64) float64 {
	return max(leastLength*span.Width(), leastUlps*ulp(t))
}
