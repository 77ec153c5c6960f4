package geometry

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/pde/expr"
)

// slicer integrates over a cut box one axis at a time. The last axis is split at the roots of the cuts. Each earlier one is
// split where the slices beyond it change their make-up, so that the integrand is smooth on every panel.
type slicer struct {
	whole expr.Box
	axes  []int
	cuts  []cut
	walls int // So many of the first cuts are at most zero in the domain. The rest are only kinks.
	work  int
	x     []float64 // The point at which the earlier axes stand.
}

// cut is a surface at which panels end.
type cut struct {
	roots    func([]float64, expr.Span) []float64 // Along the last axis.
	value    func([]float64) float64
	possible func(expr.Box) bool // Whether it can pass through a box.
}

// panel is a stretch of an axis. Its signature says which cuts bound what lies in it, and is "" if nothing does.
type panel struct {
	expr.Span
	signature string
}

// sliver is the share of an axis below which a panel is an accident of rounding, as where a circle touches a side.
const sliver = 1e-7

// slicingLimit bounds the roots found and the nodes made for one rule.
const slicingLimit = 2_000_000

func newSlicer(d *Domain, walls, breaks []*expr.Expr) *slicer {
	s := &slicer{whole: d.Box(), axes: d.Space(), walls: len(walls), x: make([]float64, len(d.Axes))}
	for _, e := range slices.Concat(walls, breaks) {
		s.cuts = append(s.cuts, cut{expr.RootFinder(e, s.axes[len(s.axes)-1]), expr.Scalar(e), expr.Feasible(s.whole, e, expr.Neg(e))})
	}
	return s
}

// rule returns the nodes and weights, with about order nodes along each axis, or none if that is too much work.
func (s *slicer) rule(order int) expr.Points {
	var nodes [][]float64
	var weights []float64
	var descend func(depth int, weight float64)
	descend = func(depth int, weight float64) {
		if depth == len(s.axes) {
			s.work += 10
			nodes, weights = append(nodes, slices.Clone(s.x)), append(weights, weight)
			return
		}
		panels, length := s.panels(depth), 0.0
		for _, p := range panels {
			length += p.Width()
		}
		for _, p := range panels {
			ts, ws := Gauss(max(order/3, int(float64(order)*math.Sqrt(p.Width()/length))), expr.Span{Low: 0, High: 1})
			for i, t := range ts {
				if depth+1 < len(s.axes) && len(s.cuts) > 0 {
					// A chord grows like a square root from where a wall turns, and this substitution makes that smooth.
					t, ws[i] = (1-math.Cos(math.Pi*t))/2, ws[i]*math.Pi/2*math.Sin(math.Pi*t)
				}
				s.x[s.axes[depth]] = p.At(t)
				descend(depth+1, weight*ws[i]*p.Width())
			}
		}
	}
	if descend(0, 1); s.work > slicingLimit {
		return expr.Points{}
	}
	rule := expr.PointsOf(len(s.x), nodes...)
	rule.Weight = weights
	return rule
}

// panels returns the stretches of an axis that lie in the domain.
func (s *slicer) panels(depth int) []panel {
	if s.work > slicingLimit {
		return nil
	}
	if depth == len(s.axes)-1 {
		return s.chords()
	}
	axis := s.axes[depth]
	line := s.whole[axis]
	signature := func(t float64) string {
		s.x[axis] = t
		var b strings.Builder
		for _, p := range s.panels(depth + 1) {
			b.WriteString("(" + p.signature + ")")
		}
		return b.String()
	}
	var panels []panel
	start := line.Low
	end := func(at float64, signature string) {
		if last := len(panels) - 1; last >= 0 && (panels[last].signature == signature || at-start < sliver*line.Width()) {
			panels[last].High, start = at, at
		} else if at-start >= sliver*line.Width() {
			panels, start = append(panels, panel{expr.Span{Low: start, High: at}, signature}), at
		}
	}
	var bisect func(a, b float64, left, right string)
	bisect = func(a, b float64, left, right string) {
		if left == right {
			return
		}
		middle := (a + b) / 2
		if b-a < 1e-11*line.Width() {
			end(middle, left)
			return
		}
		between := signature(middle)
		bisect(a, middle, left, between)
		bisect(middle, b, between, right)
	}
	stations := s.stations(depth)
	left := signature(stations[0])
	for i, t := range stations[1:] {
		right := signature(t)
		bisect(stations[i], t, left, right)
		left = right
	}
	end(line.High, left)
	return slices.DeleteFunc(panels, func(p panel) bool { return p.signature == "" })
}

// stations returns where to look along an axis: evenly, and through the middle of each cut, however small it is.
func (s *slicer) stations(depth int) []float64 {
	axis := s.axes[depth]
	line, slice := s.whole[axis], slices.Clone(s.whole)
	for _, earlier := range s.axes[:depth] {
		slice[earlier] = expr.Span{Low: s.x[earlier], High: s.x[earlier]}
	}
	stations := []float64{line.At(sliver), line.At(1 - sliver)}
	for i := range 16 {
		stations = append(stations, line.At((float64(i)+0.47)/16))
	}
	for _, c := range s.cuts {
		if c.possible(slice) {
			extent := expr.Shrink(slice, []int{axis}, c.possible)[axis]
			stations = append(stations, extent.At(0.11), extent.At(0.501), extent.At(0.87))
		}
	}
	slices.Sort(stations)
	return stations
}

// chords returns the stretches of the last axis, between roots of the cuts, that lie in the domain.
func (s *slicer) chords() []panel {
	type mark struct {
		at  float64
		cut int
	}
	axis := s.axes[len(s.axes)-1]
	line := s.whole[axis]
	marks := []mark{{line.Low, -1}, {line.High, -1}}
	for k, c := range s.cuts {
		for _, root := range c.roots(s.x, expr.Span{Low: line.At(1e-14), High: line.At(1 - 1e-14)}) {
			marks = append(marks, mark{root, k})
		}
	}
	s.work += len(marks)
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.at, b.at) })
	// Cuts that coincide must not take turns to be first.
	for i := 1; i < len(marks); i++ {
		if marks[i].at-marks[i-1].at < 1e-13*line.Width() {
			marks[i-1].cut = min(marks[i-1].cut, marks[i].cut)
			marks, i = slices.Delete(marks, i, i+1), i-1
		}
	}
	var chords []panel
	for i, to := range marks[1:] {
		from := marks[i]
		s.x[axis] = (from.at + to.at) / 2
		// The side of each cut tells of those that run along the last axis, and so have no root on it.
		sides := make([]byte, len(s.cuts))
		for k, c := range s.cuts {
			if sides[k] = '+'; c.value(s.x) <= 0 {
				sides[k] = '-'
			}
		}
		if !slices.Contains(sides[:s.walls], '+') {
			chords = append(chords, panel{expr.Span{Low: from.at, High: to.at}, fmt.Sprint(from.cut, to.cut, string(sides))})
		}
	}
	return chords
}
