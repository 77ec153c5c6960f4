package mesh

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// region is what cuts one box. It is for one goroutine.
type region struct {
	*Geometry
	box        expr.Box
	walls      []*level  // Those that may be positive in the box or beside it.
	interfaces []*level  // By curved switch, seam and region; nil for one that does not matter here.
	cuts       []*level  // The smooth parts of both.
	solids     []*solid  // The faceted ones.
	marks      []*level  // The parts of the geometry's that are near.
	extent     []float64 // By axis, the width over which the polynomials to be integrated vary; nil if unknown.

	clip func() []fragment // It calls clipSolids once.
}

func (g *Geometry) region(all levels, b expr.Box) *region {
	r, near := &region{Geometry: g, box: b, interfaces: make([]*level, len(g.curved)+len(g.seams))}, g.grown(b, 2)
	for _, wall := range g.walls {
		if l := all.of(wall); !(l.bound(near).High < 0) {
			r.walls, r.cuts = append(r.walls, l), all.branches(l, near, r.cuts)
		}
	}
	for k, f := range g.curved {
		if g.matters(all, f, near) {
			r.interfaces[k] = all.of(f.zero)
			r.cuts = all.branches(r.interfaces[k], near, r.cuts)
		}
	}
	for _, l := range r.cuts {
		if l.solid != nil && l.solid.Closed && !slices.ContainsFunc(r.solids, l.solid.same) {
			r.solids = append(r.solids, l.solid)
		}
	}
	r.cuts = slices.DeleteFunc(r.cuts, func(l *level) bool { return l.solid != nil })
	r.clip = sync.OnceValue(r.clipSolids)
	for _, e := range g.marks {
		r.marks = all.branches(all.of(e), near, r.marks)
	}
	for k, s := range g.seams {
		if r.parted(all, k, near) {
			r.interfaces[len(g.curved)+k] = all.of(s.zero)
		}
	}
	for _, e := range g.regions {
		r.interfaces = append(r.interfaces, all.of(e))
	}
	return r
}

// sides returns the sign at a point of each interface that cuts the box, and whether the point is in the domain.
func (r *region) sides(x []float64) (sides []int, inside bool) {
	if slices.ContainsFunc(r.walls, func(wall *level) bool { return !(wall.value(x) <= 0) }) {
		return nil, false
	}
	sides = make([]int, len(r.interfaces))
	for k, l := range r.interfaces {
		if l != nil {
			sides[k] = int(math.Copysign(1, l.value(x)))
		}
	}
	return sides, true
}

// beside is sides just below a point along an axis, or just above it.
func (r *region) beside(x []float64, axis int, direction float64) (sides []int, inside bool) {
	on := x[axis]
	defer func() { x[axis] = on }()
	x[axis] += direction * r.slack(r.box, axis)
	return r.sides(x)
}

// crosses says that a level has one sign just below a point along an axis, and the other just above it.
func (r *region) crosses(l *level, x []float64, axis int) bool {
	on, slack := x[axis], r.slack(r.box, axis)
	defer func() { x[axis] = on }()
	x[axis] = on - slack
	below := l.value(x)
	x[axis] = on + slack
	return below*l.value(x) < 0
}

// trace is a level with the axes that a rule has not yet reached held at the ends of a box.
type trace struct {
	*level
	box expr.Box
}

// rule is an iterated Gauss rule on a box or on one of its sides. Each axis is parted where a cut crosses it, or where
// one enters or leaves through the ends of the later axes, so that the integrand is smooth on each part.
type rule struct {
	*region
	box    expr.Box
	axes   []int     // From the outermost in.
	traces [][]trace // By depth.
	orders legendre.Index
	x      []float64
	steep  bool // The cuts may cross all of the box within a short part of an outer axis.
	odd    bool // The sum of the present node's indices is.

	slices [][]fragment // By depth, what the facets have where the earlier axes stand; nil if none are near.
	coarse bool         // It is not parted at all of their corners.
	wanted func(x []float64) bool
}

// rule returns that of a box within the region's. Its innermost axis is the one along which the cuts are the best graphs.
func (r *region) rule(b expr.Box, cuts []*level, orders legendre.Index) *rule {
	q := &rule{region: r, box: b, orders: orders, x: b.Centre()}
	for axis, s := range b {
		if s.Width() > 0 {
			q.axes = append(q.axes, axis)
		}
	}
	var traces []trace
	var graphs []*level
	for _, l := range cuts {
		if l.bound(b).HoldsZero() {
			if traces = append(traces, trace{l, b}); !l.flat() || len(cuts) == 1 {
				graphs = append(graphs, l)
			}
		}
	}
	if graphs != nil {
		heights := commonHeights(graphs, b)
		_, most := graphs[0].rises(b)
		q.steep = !isGraph(heights)
		slices.SortStableFunc(q.axes, func(a, b int) int { return cmp.Or(cmp.Compare(heights[a], heights[b]), cmp.Compare(most[a], most[b])) })
	}
	q.traces = make([][]trace, len(q.axes))
	for depth, axis := range slices.Backward(q.axes) {
		var outer []trace
		for _, t := range traces {
			if !slices.Contains(t.axes, axis) {
				outer = append(outer, t)
				continue
			}
			q.traces[depth] = append(q.traces[depth], t)
			for _, end := range []float64{b[axis].Low, b[axis].High} {
				if side := with(t.box, axis, end, end); t.bound(side).HoldsZero() {
					outer = append(outer, trace{t.level, side})
				}
			}
		}
		traces = outer
	}
	return q
}

// roots returns where the traces cross the line along the axis at this depth, away from its ends.
func (q *rule) roots(depth int) (roots []float64) {
	axis := q.axes[depth]
	slack := q.slack(q.region.box, axis)
	for _, t := range q.traces[depth] {
		for _, later := range q.axes[depth+1:] {
			q.x[later] = t.box[later].Low
		}
		roots = append(roots, t.along(axis).roots(q.x, expr.Span{Low: q.box[axis].Low + slack, High: q.box[axis].High - slack})...)
	}
	slices.Sort(roots)
	return slices.CompactFunc(roots, func(a, b float64) bool { return math.Abs(a-b) < slack })
}

// withTurns adds to the ends of an axis's parts where a cut turns back, and so the roots along the next axis change in
// number. It finds one in each part, which is enough for the tip of a cusp.
func (q *rule) withTurns(depth int, ends []float64) []float64 {
	const margin, halvings = 1e-3, 20
	count := func(at float64) int {
		q.x[q.axes[depth]] = at
		return len(q.roots(depth + 1))
	}
	for i := range len(ends) - 1 {
		part := expr.Span{Low: ends[i], High: ends[i+1]}
		low, high := part.At(margin), part.At(1-margin)
		if first := count(low); first != count(high) {
			for range halvings {
				if middle := (low + high) / 2; count(middle) == first {
					low = middle
				} else {
					high = middle
				}
			}
			ends = append(ends, low)
		}
	}
	slices.Sort(ends)
	return ends
}

// nodes sets x to each node of the axes from one depth to before another, and visits it with its share of them.
func (q *rule) nodes(depth, end int, weight float64, visit func(weight float64)) {
	if depth == end {
		visit(weight)
		return
	}
	axis := q.axes[depth]
	line, odd := q.box[axis], q.odd
	ends := slices.Concat([]float64{line.Low}, q.roots(depth), []float64{line.High})
	if q.steep && depth+2 == len(q.axes) {
		ends = q.withTurns(depth, ends)
	}
	least, innermost := 3, depth+1 == len(q.axes)
	if q.slices != nil {
		ends, least = q.withVertices(depth, ends), max(4, (q.orders[axis]+1)/2)
	}
	for i := range len(ends) - 1 {
		part, order := expr.Span{Low: ends[i], High: ends[i+1]}, q.orders[axis]
		share := part.Width() / line.Width()
		if q.x[axis] = part.At(0.5); innermost && q.wanted != nil && !q.wanted(q.x) {
			continue
		}
		// Gauss points crowd towards the ends, so a short part has its due with the root of its share of them.
		if !innermost && q.extent != nil && !q.steep {
			order = min(order, max(least, int(math.Ceil(float64(order)*math.Sqrt(part.Width()/q.extent[axis])))))
		}
		nodes, weights := q.gauss(order)
		for k, t := range nodes {
			q.x[axis] = part.At(t)
			q.odd = odd != (k%2 == 1)
			if q.slices != nil && !innermost {
				q.slice(depth)
			}
			q.nodes(depth+1, end, weight*share*weights[k], visit)
		}
	}
}

// where visits the nodes that pass a test. Among facets, whose distance is dear, it tests only the middle of each part of
// the innermost axis.
func (q *rule) where(wanted func(x []float64) bool, visit func(x []float64, weight float64)) {
	if q.slices != nil {
		q.wanted = wanted
	}
	q.nodes(0, len(q.axes), 1, func(weight float64) {
		if q.slices != nil || wanted(q.x) {
			visit(q.x, weight)
		}
	})
}

// surface visits the nodes on a level's zeros in the box. Their weights are shares of a side of the box, as if that
// were a cube. The level is a graph along the axis.
func (r *region) surface(l *level, orders legendre.Index, visit func(x, gradient []float64, axis int, weight float64)) {
	q := r.rule(r.box, []*level{l}, orders)
	last := len(q.axes) - 1
	axis := q.axes[last]
	q.nodes(0, last, 1, func(weight float64) {
		for _, root := range q.roots(last) {
			q.x[axis] = root
			gradient, steepness := l.gradient(q.x), 0.0
			for a, slope := range gradient {
				steepness = math.Hypot(steepness, slope*r.box[a].Width())
			}
			if stretch := steepness / math.Abs(gradient[axis]*r.box[axis].Width()); expr.Finite(stretch) {
				visit(q.x, gradient, axis, weight*stretch)
			}
		}
	})
}

// gaussRules keeps the rules on [0, 1], by order.
type gaussRules struct{ rules sync.Map }

func (g *gaussRules) gauss(order int) (nodes, weights []float64) {
	rule, found := g.rules.Load(order)
	if !found {
		nodes, weights = geometry.Gauss(order, expr.Span{Low: 0, High: 1})
		rule, _ = g.rules.LoadOrStore(order, [2][]float64{nodes, weights})
	}
	return rule.([2][]float64)[0], rule.([2][]float64)[1]
}
