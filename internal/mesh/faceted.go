package mesh

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/shapes"
)

// exactDegree returns the degree of the polynomials that a rule among facets integrates exactly, for a patch of these degrees.
// It is that of a flux, since least squares would use any higher one to let the flux leak.
func exactDegree(degrees legendre.Index) int {
	const mostInThreeAxes = 8
	degree := max(slices.Max(degrees[:])-1, 4)
	if degrees[2] > 0 {
		return min(degree, mostInThreeAxes)
	}
	return degree
}

// facetedRule is rule with the facets too. On a side of the box it is parted at every vertex. Inside, that would take far
// too many points, so it may be parted only where a sheet begins or ends, and then needs to be calibrated.
func (r *region) facetedRule(b expr.Box, orders legendre.Index) *rule {
	const many = 64 // Fragments.
	q := r.rule(b, r.cuts, orders)
	if !r.faceted() {
		return q
	}
	q.slices = make([][]fragment, len(q.axes))
	if axis := slices.IndexFunc(b, func(s expr.Span) bool { return s.Width() == 0 }); axis >= 0 {
		q.slices[0] = r.traces(b, axis)
		return q
	}
	var facing shapes.Vector
	for i, s := range r.sheets() {
		for _, f := range s.fragments {
			f.sheet, facing = i, facing.Plus(f.Measure(), r.slopes(f.normal))
			q.slices[0] = append(q.slices[0], f)
		}
	}
	if len(r.passing(r.cuts)) > 0 {
		q.coarse = len(b) == 3 && len(q.slices[0]) > many
		return q
	}
	q.coarse, q.traces = len(b) == 3 || len(q.slices[0]) > many, make([][]trace, len(q.axes))
	slices.SortStableFunc(q.axes, func(a, b int) int { return cmp.Compare(facing[a], facing[b]) })
	return q
}

func (r *region) faceted() bool {
	return r.solids != nil || slices.ContainsFunc(r.marks, func(l *level) bool { return l.solid != nil })
}

// withVertices adds to the ends of an axis's parts where the slices of the facets have corners.
func (q *rule) withVertices(depth int, ends []float64) []float64 {
	axis, extents := q.axes[depth], map[int]expr.Span{}
	for _, f := range q.slices[depth] {
		for _, x := range f.Polygon {
			if own, known := extents[f.sheet]; !q.coarse || depth+1 == len(q.axes) {
				ends = append(ends, x[axis])
			} else if known {
				extents[f.sheet] = expr.Span{Low: min(own.Low, x[axis]), High: max(own.High, x[axis])}
			} else {
				extents[f.sheet] = expr.Span{Low: x[axis], High: x[axis]}
			}
		}
	}
	for _, s := range extents {
		ends = append(ends, s.Low, s.High)
	}
	slices.Sort(ends)
	line, slack := q.box[axis], q.slack(q.region.box, axis)
	kept := []float64{line.Low}
	for _, at := range ends {
		if at > kept[len(kept)-1]+slack && at < line.High-slack {
			kept = append(kept, at)
		}
	}
	return append(kept, line.High)
}

// slice gives the next depth what the facets have at the present node.
func (q *rule) slice(depth int) {
	axis, next := q.axes[depth], q.slices[depth+1][:0]
	for _, f := range q.slices[depth] {
		if f.Polygon = f.Slice(axis, q.x[axis]); f.Polygon != nil {
			next = append(next, f)
		}
	}
	q.slices[depth+1] = next
}

// addSheets adds the facets that bound a cell to its boundary or its faces, and makes its inside's rule exact for them.
func (c *builder) addSheets(cell *Cell, coarse bool) {
	patch := &c.patches[c.index]
	degree, orders := exactDegree(patch.Degrees), orders(patch.Degrees)
	var outward []expr.Points
	for _, s := range c.sheets() {
		side := slices.IndexFunc(s.states[:], func(s state) bool { return c.owns(s.sides, s.inside) })
		if side < 0 {
			continue
		}
		points := c.points(s, degree+1, slices.Max(orders[:])+1)
		for axis := range points.Normal {
			floats.Scale(float64(1-2*side), points.Normal[axis])
		}
		outward = append(outward, points)
		if beyond := s.states[1-side]; !beyond.inside && c.wanted.boundaries {
			cell.Boundary = append(cell.Boundary, c.surfaceOf(s, points))
		} else if other := c.sibling(beyond.sides); beyond.inside && c.wanted.faces && side == 0 && other >= 0 {
			c.faces = append(c.faces, Face{Surface: c.surfaceOf(s, points), Cells: [2]int{c.index, other}})
		}
	}
	enough, smooth := orders[0]*orders[1]*orders[2], len(c.passing(c.cuts)) > 0
	if len(c.box) == 2 {
		enough = 2 * orders[0] * orders[1]
	}
	switch {
	case cell.Inside.Len() == 0:
	case coarse && !smooth:
		cell.Inside = compressed(cell.Inside, enough, c.enclosed(outward, degree))
	case cell.Inside.Len() > 2*enough:
		cell.Inside = thinned(cell.Inside, -1, enough, degree)
	}
	cell.Collocation, cell.Whole = cell.Inside, cell.Whole && outward == nil && !coarse
}

// surfaceOf returns a sheet's rule, from points that are weighted by area. Its weights stay in proportion to the areas, so
// that a mean is a true flux.
func (c *builder) surfaceOf(s sheet, points expr.Points) Surface {
	degrees := c.patches[c.index].Degrees
	_, normal, _ := s.moments()
	surface := Surface{Axis: s.axis, across: c.slopes(normal).Length()}
	surface.Points = thinned(points, s.axis, c.enoughOnSurface(degrees), exactDegree(degrees))
	surface.Weight = floats.ScaleTo(make([]float64, surface.Len()), surface.across/c.box.Volume(), surface.Weight)
	return surface
}

// thinnedSide returns a rule on a side of the box with fewer points, if facets have parted it often. Another patch there
// may have higher degrees.
func (c *builder) thinnedSide(s Surface, degrees legendre.Index) Surface {
	for axis, own := range c.patches[c.index].Degrees {
		degrees[axis] = max(degrees[axis], own)
	}
	s.Points = thinned(s.Points, s.Axis, c.enoughOnSurface(degrees), exactDegree(degrees)+1)
	return s
}

// enoughOnSurface returns the number of points that a surface of many facets keeps. Where they are only summed, and make no
// rows, a few thousand cost less than thinning them.
func (c *builder) enoughOnSurface(degrees legendre.Index) int {
	switch order := slices.Max(degrees[:]) + 2; {
	case !c.wanted.faces:
		return max(3000, 3*order*order)
	case degrees[2] > 0:
		return max(250, 3*order*order)
	default:
		return max(200, 16*order)
	}
}

// enclosed returns the integrals of polynomials over a cell, as shares of its box, from its boundary by the divergence
// theorem. They are the derivatives along the first axis of those of a higher degree.
func (c *builder) enclosed(outward []expr.Points, degree int) moments {
	frame, degrees := c.patches[c.index].Frame, legendre.Index{degree + 1, degree + 1, degree + 1}.Only([]int{0, 1, 2}[:len(c.box)])
	terms, scale := degrees.Terms(), frame[0].Width()/float64(2*degree)
	integrals := make([]float64, len(terms))
	flow := func(points expr.Points, factor float64, weights []float64) {
		if points.Len() > 0 {
			floats.AddScaled(integrals, factor*scale, legendre.NewTable(frame, degrees, points).Moments(terms, weights))
		}
	}
	for _, points := range outward {
		flow(points, 1/c.box.Volume(), floats.MulTo(make([]float64, points.Len()), points.Weight, points.Normal[0]))
	}
	for k, at := range []float64{c.box[0].Low, c.box[0].High} {
		var points expr.Points
		direction, order := float64(2*k-1), degree+2
		q := c.facetedRule(with(c.box, 0, at, at), legendre.Index{order, order, order})
		q.where(func(x []float64) bool { return c.owns(c.beside(x, 0, -direction)) }, func(x []float64, weight float64) { add(&points, x, nil, weight) })
		flow(points, direction/c.box[0].Width(), points.Weight)
	}
	m := moments{values: func(points expr.Points) [][]float64 {
		rows := expr.Zeros(len(terms), points.Len())
		legendre.NewTable(frame, degrees, points).Add(func(term int) []float64 { return rows[term] }, terms, legendre.Index{1}, slices.Repeat([]float64{scale}, points.Len()))
		return rows
	}, integrals: integrals}
	for _, s := range frame {
		m.rounding = max(m.rounding, 1e-15*float64(degree)*max(-s.Low, s.High)/s.Width())
	}
	for _, term := range terms {
		if m.degrees = append(m.degrees, term.Sum()-1); term[0] == 0 {
			m.degrees[len(m.degrees)-1] = math.MaxInt
		}
	}
	return m
}
