package mesh

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/shapes"
)

// solid is a shape's surface in the axes of the boxes. A polygon in three axes is a prism, and a shape with one of its
// coordinates held is a cross-section.
type solid struct {
	*shapes.Surface
	coordinates []*expr.Expr
}

func (s *solid) same(other *solid) bool { return s.ID == other.ID }

func boundsOf(b expr.Box) (bounds shapes.Bounds) {
	for axis, s := range b {
		bounds.Low[axis], bounds.High[axis] = s.Low, s.High
	}
	return bounds
}

func boxOf(bounds shapes.Bounds, axes int) (b expr.Box) {
	for axis := range axes {
		b = append(b, expr.Span{Low: bounds.Low[axis], High: bounds.High[axis]})
	}
	return b
}

// own returns a point in the shape's own coordinates.
func (s *solid) own(x shapes.Vector) (own shapes.Vector) {
	for k, e := range s.coordinates {
		if own[k] = e.Value; e.Op == expr.OpCoordinate {
			own[k] = x[e.Index]
		}
	}
	return own
}

// vector is the inverse of own.
func (s *solid) vector(own shapes.Vector) (x shapes.Vector) {
	for k, e := range s.coordinates {
		if e.Op == expr.OpCoordinate {
			x[e.Index] = own[k]
		}
	}
	return x
}

// near visits the facets that may meet a box.
func (s *solid) near(b shapes.Bounds, visit func(facet int)) {
	s.Near(shapes.Bounds{Low: s.own(b.Low), High: s.own(b.High)}, visit)
}

// placed returns a facet or one of its sides in the axes of a box, across which it reaches if the shape is a prism.
func (s *solid) placed(p shapes.Polygon, b expr.Box) shapes.Polygon {
	var used [3]bool
	for k, e := range s.coordinates {
		if e.Op == expr.OpCoordinate {
			used[e.Index] = true
		} else {
			p = p.Slice(k, e.Value)
		}
	}
	for i := range p {
		p[i] = s.vector(p[i])
	}
	if axis := slices.Index(used[:len(b)], false); axis >= 0 {
		n := len(p)
		p = append(p[:n:n], p...)
		slices.Reverse(p[n:])
		for i := range n {
			p[i][axis], p[n+i][axis] = b[axis].Low, b[axis].High
		}
	}
	return p
}

// fragment is a part of a facet.
type fragment struct {
	shapes.Polygon
	normal shapes.Vector
	solid  *solid
	// Fragments that are joined within their box have one component, and those that are joined smoothly have one sheet.
	component, sheet int
}

// clipSolids returns the parts of the solids' facets in the box, but for those on its sides.
func (r *region) clipSolids() (fragments []fragment) {
	bounds, inner := boundsOf(r.box), boundsOf(r.grown(r.box, -1))
	for _, s := range r.solids {
		var near []int
		s.near(bounds, func(facet int) { near = append(near, facet) })
		first, index := len(fragments), make(map[int]int, len(near))
		facets, uncut := near[:0], make([]bool, 0, len(near))
		fragments = slices.Grow(fragments, len(near))
		for _, facet := range near {
			p := s.placed(s.Polygon(facet), r.box)
			within := len(p) > 0 && inner.With(p.Bounds()) == inner
			if !within {
				p = p.Within(bounds)
			}
			if len(p) >= len(r.box) && p.Measure() > 0 && (within || len(p.Within(inner)) > 0) {
				index[facet], facets, uncut = len(facets), append(facets, facet), append(uncut, within)
				fragments = append(fragments, fragment{Polygon: p, normal: s.vector(s.Normal(facet)).Unit(), solid: s})
			}
		}
		components, sheets := newPartition(len(facets)), newPartition(len(facets))
		for i, facet := range facets {
			for k := range s.Dimension {
				other, sharp := s.Beyond(facet, k)
				if other > facet {
					continue
				}
				if j, here := index[other]; here && (uncut[i] && len(r.box) == s.Dimension || len(s.placed(s.Side(facet, k), r.box).Within(inner)) > 0) {
					if components.join(i, j); !sharp {
						sheets.join(i, j)
					}
				}
			}
		}
		for i := range facets {
			fragments[first+i].component, fragments[first+i].sheet = first+components.find(i), first+sheets.find(i)
		}
	}
	return fragments
}

// partition is a forest of disjoint sets.
type partition []int

func newPartition(n int) partition {
	p := make(partition, n)
	for i := range p {
		p[i] = i
	}
	return p
}

func (p partition) find(i int) int {
	for p[i] != i {
		p[i], i = p[p[i]], p[i]
	}
	return i
}

func (p partition) join(i, j int) { p[p.find(i)] = p.find(j) }

// traces returns where the facets, and the rims of groups, meet a part of a side of the box.
func (r *region) traces(side expr.Box, axis int) (traces []fragment) {
	at, slack, bounds := side[axis].Low, r.slack(r.box, axis), boundsOf(side)
	reach := with(side, axis, at-slack, at+slack)
	add := func(p shapes.Polygon, normal shapes.Vector) {
		for i := range p {
			if math.Abs(p[i][axis]-at) <= slack {
				p[i][axis] = at
			}
		}
		if len(p) >= len(side) {
			p = p.Slice(axis, at)
		}
		if p = p.Within(bounds); len(p) > 0 {
			traces = append(traces, fragment{Polygon: p, normal: normal})
		}
	}
	solids := slices.Clone(r.solids)
	for _, l := range r.marks {
		if l.solid != nil && !slices.ContainsFunc(solids, l.solid.same) {
			solids = append(solids, l.solid)
		}
	}
	for _, s := range solids {
		s.near(boundsOf(reach), func(facet int) {
			normal := s.vector(s.Normal(facet))
			add(s.placed(s.Polygon(facet), r.grown(r.box, 2)), normal)
			for k := 0; k < s.Dimension && !s.Closed; k++ {
				if other, _ := s.Beyond(facet, k); other < 0 {
					add(s.placed(s.Side(facet, k), r.grown(r.box, 2)), normal)
				}
			}
		})
	}
	return traces
}

// split returns the parts of a fragment on either side of a level's zeros.
func (r *region) split(f fragment, l *level) []shapes.Polygon {
	if l.solid == nil {
		return r.splitSmoothly(f.Polygon, l)
	}
	parts, s := []shapes.Polygon{f.Polygon}, l.solid
	if s.Conforms(f.solid.Surface) {
		return parts
	}
	slack := r.leastSlack()
	s.near(f.Bounds().Grown(slack), func(facet int) {
		other, normal := s.placed(s.Polygon(facet), r.box), s.vector(s.Normal(facet))
		if low, high := reach(other, f.normal, f.Polygon[0]); low > slack || high < -slack {
			return
		}
		bounds := other.Bounds().Grown(slack)
		for i, p := range parts {
			own := p.Bounds()
			if low, high := reach(p, normal, other[0]); low < -slack && high > slack && own.Meets(&bounds) {
				var above shapes.Polygon
				parts[i], above = halves(p, func(x shapes.Vector) float64 { return x.Minus(other[0]).Dot(normal) })
				parts = append(parts, above)
			}
		}
	})
	return parts
}

// splitSmoothly halves a polygon until a smooth level is nearly linear where it crosses.
func (r *region) splitSmoothly(p shapes.Polygon, l *level) []shapes.Polygon {
	const finest = 1.0 / 24
	bounds, longest, share := p.Bounds(), 0, 0.0
	value := func(x shapes.Vector) float64 { return l.value(x[:len(r.box)]) }
	if !l.bound(boxOf(bounds, len(r.box))).HoldsZero() || r.on(l, p.Centre()) && r.on(l, p[0]) && r.on(l, p[1]) {
		return []shapes.Polygon{p}
	}
	for _, axis := range l.axes {
		if own := (bounds.High[axis] - bounds.Low[axis]) / r.box[axis].Width(); own > share {
			longest, share = axis, own
		}
	}
	if share > finest && !l.linear() {
		below, above := halves(p, func(x shapes.Vector) float64 { return x[longest] - (bounds.Low[longest]+bounds.High[longest])/2 })
		return append(r.splitSmoothly(below, l), r.splitSmoothly(above, l)...)
	}
	beyond := func(sign float64) bool {
		return slices.ContainsFunc(p, func(x shapes.Vector) bool { return sign*value(x) > 0 && !r.on(l, x) })
	}
	if !beyond(-1) || !beyond(1) {
		return []shapes.Polygon{p}
	}
	below, above := halves(p, value)
	return []shapes.Polygon{below, above}
}

func halves(p shapes.Polygon, level func(shapes.Vector) float64) (below, above shapes.Polygon) {
	return p.Below(level), p.Below(func(x shapes.Vector) float64 { return -level(x) })
}

// reach returns how far a polygon's corners lie from a point along a direction, at least and at most.
func reach(p shapes.Polygon, direction, from shapes.Vector) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, x := range p {
		along := x.Minus(from).Dot(direction)
		low, high = min(low, along), max(high, along)
	}
	return low, high
}

func (r *region) leastSlack() float64 {
	least := math.Inf(1)
	for axis := range r.box {
		least = min(least, r.slack(r.box, axis))
	}
	return least
}

// on says that a point is on a level's zeros, to within the slack.
func (r *region) on(l *level, x shapes.Vector) bool {
	if l.solid != nil {
		return l.solid.Touches(l.solid.own(x), r.leastSlack())
	}
	rise := 0.0
	for _, axis := range l.axes {
		rise += math.Abs(l.along(axis).value(x[:len(r.box)])) * r.slack(r.box, axis)
	}
	return math.Abs(l.value(x[:len(r.box)])) <= rise
}
