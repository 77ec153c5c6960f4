package mesh

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/shapes"
)

// Facets are integrated in any box, so the tiling follows them only to make the solution easier: it has faces through
// their sharp corners and edges, and halves a box in which they turn far, or leave a cell in two pieces.

// detailed says that a box is large enough to be cut for the sake of a shape.
func (t *tiler) detailed(b expr.Box, axes []int) bool {
	axis := t.longest(b, axes)
	return t.length(axis, b[axis].Width()) > t.detail
}

// crease is a sharp corner or edge of a surface, or a point at which another crosses it.
type crease struct {
	shapes.Bounds
	on, other surface
}

// creasePlanes returns the most central of the planes in which some creases lie.
func (t *tiler) creasePlanes(b expr.Box, faceted, smooth []surface) []plane {
	type level struct {
		axis int
		at   float64
	}
	var levels []level
	creases := map[level][]crease{}
	for i, s := range faceted {
		if !t.detailed(b, s.axes) {
			continue
		}
		for _, c := range t.creases(b, s, slices.Concat(faceted[:i], smooth)) {
			for axis := range b {
				if l := (level{axis, c.Low[axis]}); c.High[axis]-l.at <= t.slack(b, axis) && t.within(b, axis, l.at) {
					if creases[l] = append(creases[l], c); len(creases[l]) == 1 {
						levels = append(levels, l)
					}
				}
			}
		}
	}
	thinner := func(l level) float64 { return t.length(l.axis, min(l.at-b[l.axis].Low, b[l.axis].High-l.at)) }
	slices.SortStableFunc(levels, func(l, m level) int { return cmp.Compare(thinner(m), thinner(l)) })
	for _, l := range levels {
		in := func(part expr.Box) bool {
			near := boundsOf(t.grown(part, 2))
			return slices.ContainsFunc(creases[l], func(c crease) bool {
				own := boxOf(c.Bounds, len(b))
				return near.Meets(&c.Bounds) && t.passes(c.on, own) && t.passes(c.other, own)
			})
		}
		if in(b) {
			return []plane{{l.axis, l.at, in}}
		}
	}
	return nil
}

// creases returns those of a surface in a box. Crossings are sought only for a polygon.
func (t *tiler) creases(b expr.Box, s surface, others []surface) (creases []crease) {
	near := t.grown(b, 2)
	bounds := boundsOf(near)
	others = slices.DeleteFunc(others, func(other surface) bool {
		return s.solid.Dimension > 2 || len(s.axes) < 2 || other.solid != nil && other.solid.Conforms(s.solid.Surface) ||
			slices.ContainsFunc(other.axes, func(axis int) bool { return !slices.Contains(s.axes, axis) })
	})
	add := func(own shapes.Polygon, other surface) {
		// A crease that only touches the box along its length is no concern of it.
		if p := s.solid.placed(own, b).Within(bounds); len(p) > 0 && (len(b) < 3 || p.Measure() > 100*t.slack(b, t.longest(b, s.axes))) {
			creases = append(creases, crease{p.Bounds(), s, other})
		}
	}
	s.solid.near(bounds, func(facet int) {
		for k := range s.solid.Dimension {
			if other, sharp := s.solid.Beyond(facet, k); sharp && other < facet {
				add(s.solid.Side(facet, k), s)
			}
		}
		for _, other := range others {
			for _, x := range edgeCrossings(s.solid, facet, other.level, len(b)) {
				add(shapes.Polygon{x}, other)
			}
		}
	})
	return creases
}

// edgeCrossings returns the points, in a polygon's own coordinates, at which one of its edges crosses a level or leaves it.
func edgeCrossings(s *solid, facet int, l *level, axes int) (points []shapes.Vector) {
	const parts = 32
	edge := s.Polygon(facet)
	bounds := shapes.Polygon{s.vector(edge[0]), s.vector(edge[1])}.Bounds().Grown(1e-12 * s.Size())
	span := l.bound(boxOf(bounds, axes))
	if !span.HoldsZero() {
		return nil
	}
	at := func(t float64) shapes.Vector { return edge[0].Plus(t, edge[1].Minus(edge[0])) }
	value := func(t float64) float64 {
		x := s.vector(at(t))
		if v := l.value(x[:axes]); math.Abs(v) > 1e-12*max(span.Width(), s.Size()*l.steepness(x[:axes])) {
			return v
		}
		return 0
	}
	for k := range parts {
		from, to := float64(k)/parts, float64(k+1)/parts
		switch a, b := value(from), value(to); {
		case a*b < 0:
			points = append(points, at(expr.RefineRoot(value, from, to, a, b)))
		case a != 0 && b == 0 && (to == 1 || value(to+1.0/parts) != 0):
			points = append(points, at(to))
		case a == 0 && b != 0 && from == 0:
			points = append(points, edge[0])
		}
	}
	return points
}

// facetedAxes returns those along which a box should be halved for its facets.
func (t *tiler) facetedAxes(b expr.Box) (axes []int) {
	const mostSeams = 64
	for {
		r := t.region(t.all, b)
		if axes = turningAxes(r.clip(), len(b)); axes != nil {
			break
		}
		var gap *seam
		if axes, gap = r.gap(); gap == nil || len(t.seams) >= mostSeams || !r.between(r.clip(), *gap) {
			break
		}
		t.seams = append(t.seams, *gap)
	}
	if axes == nil || !t.detailed(b, axes) {
		return nil
	}
	return axes
}

// turningAxes returns those along which the normal varies, on any sheet that turns by more than about a third of a circle.
func turningAxes(fragments []fragment, n int) (axes []int) {
	const leastCosine, leastChange = 0.5, 0.5
	normals := map[int]shapes.Bounds{}
	for _, f := range fragments {
		own := shapes.Bounds{Low: f.normal, High: f.normal}
		if b, known := normals[f.sheet]; known {
			own = own.With(b)
		}
		normals[f.sheet] = own
	}
	for _, f := range fragments {
		b := normals[f.sheet]
		for axis := range n {
			if b.High[axis]-b.Low[axis] > leastChange && !slices.Contains(axes, axis) && f.normal.Dot(b.Low.Plus(1, b.High).Unit()) < leastCosine {
				axes = append(axes, axis)
			}
		}
	}
	return axes
}

// gap finds two sheets that face each other across a slot or a layer, with one cell behind both. It returns the axes
// along which they lie, and the plane between them if there is one.
func (r *region) gap() (axes []int, middle *seam) {
	const mostCosine = -0.3
	sheets := r.sheets()
	centres, normals := make([]shapes.Vector, len(sheets)), make([]shapes.Vector, len(sheets))
	for i, s := range sheets {
		centres[i], normals[i], _ = s.moments()
	}
	// behind returns the direction from one sheet away from another, and what lies that way.
	behind := func(i, j int) (shapes.Vector, state) {
		if centres[j].Minus(centres[i]).Dot(normals[i]) > 0 {
			return normals[i].Times(-1), sheets[i].states[0]
		}
		return normals[i], sheets[i].states[1]
	}
	for i, s := range sheets {
		for j, other := range sheets[:i] {
			away, bank := behind(i, j)
			alsoAway, otherBank := behind(j, i)
			if s.fragments[0].component == other.fragments[0].component || !bank.inside || !bank.equals(otherBank) || away.Dot(alsoAway) > mostCosine {
				continue
			}
			across, low, high := away.Minus(alsoAway).Unit(), math.Inf(-1), math.Inf(1)
			for axis := range r.box {
				if max(math.Abs(away[axis]), math.Abs(alsoAway[axis])) > 0.01 {
					axes = append(axes, axis)
				}
			}
			for _, f := range s.fragments {
				least, _ := reach(f.Polygon, across, shapes.Vector{})
				high = min(high, least)
			}
			for _, f := range other.fragments {
				_, most := reach(f.Polygon, across, shapes.Vector{})
				low = max(low, most)
			}
			return axes, planeSeam(across, (low+high)/2, len(r.box))
		}
	}
	return nil, nil
}

func planeSeam(normal shapes.Vector, offset float64, axes int) *seam {
	s := &seam{zero: expr.Number(-offset), normal: normal, offset: offset}
	for axis := range axes {
		s.zero = expr.Add(s.zero, expr.Mul(expr.Number(normal[axis]), expr.Coordinate(axis)))
	}
	return s
}

// between says that a plane seam has facets on both sides of it in the box, and lies outside the domain.
func (r *region) between(fragments []fragment, s seam) bool {
	var banks [2]shapes.Polygon
	slack, origin := r.leastSlack(), s.normal.Times(s.offset)
	for _, f := range fragments {
		switch low, high := reach(f.Polygon, s.normal, origin); {
		case low < -slack && high > slack:
			return false
		case low < -slack:
			banks[0] = append(banks[0], f.Centre())
		case high > slack:
			banks[1] = append(banks[1], f.Centre())
		}
	}
	if banks[0] == nil || banks[1] == nil || len(r.passing(r.cuts)) > 0 {
		return false
	}
	from, to := banks[0].Centre(), banks[1].Centre()
	x := from.Plus(origin.Minus(from).Dot(s.normal)/to.Minus(from).Dot(s.normal), to.Minus(from))
	_, inside := r.sides(x[:len(r.box)])
	return !inside
}

// partingPlanes returns by seam whether it is a plane that runs between two pieces of the box.
func (r *region) partingPlanes(all levels) []bool {
	return remembered(r, &r.knownSeams, func() []bool {
		parting := make([]bool, len(r.seams))
		for k, s := range r.seams {
			if s.wall != nil || !all.of(s.zero).bound(r.box).HoldsZero() {
				continue
			}
			parting[k] = r.between(r.clip(), s)
		}
		return parting
	})
}
