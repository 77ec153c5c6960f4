package geometry

import (
	"maps"
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
)

// Piece is a part of a place that one rule can sample: some coordinates are fixed, some lie on a curved surface or on a
// ball's sphere, and the rest range freely. Points that break a limit or leave the domain are rejected.
type Piece struct {
	domain    *Domain
	Fixed     map[int]float64 // By axis.
	Sphere    *Ball           // The ball on whose surface it lies, if any.
	Surfaces  []*Level        // The equations that fixing coordinates did not settle.
	Equations []*Level        // All of them, as typed.
	Limits    []Limit

	// The rest is found by prepare.
	box       expr.Box
	tiling    *tiling // Of the one surface, if it has few enough axes.
	facets    *facets // Of the shape that it lies on, if any.
	bounding  *Level  // The wall that it must be a boundary on, in a domain with shapes.
	Dimension int
	Probes    expr.Points // Some of its points; all of them if its dimension is 0.
	yield     float64     // The share of candidates that are kept.
	Area      float64     // In the domain's units.
	walls     []*Level    // The domain's walls that it lies on, the most used first; nil if it is not on the boundary.
}

// Interior returns the whole domain as a piece, or none if it is empty.
func (d *Domain) Interior() []*Piece {
	return cached(d, "interior", func() []*Piece { return (&Piece{domain: d}).solve(nil) })
}

// Pieces returns the pieces of a place that have points in the domain.
func (d *Domain) Pieces(place Place) []*Piece {
	var all []*Piece
	for _, c := range place.Clauses {
		all = append(all, cached(d, c, func() []*Piece {
			if c.Boundary {
				return d.sides(c)
			}
			return (&Piece{domain: d, Limits: c.Limits, Equations: levels(c.Equations)}).solve(c.Equations)
		})...)
	}
	return all
}

// solve returns the parts of the piece on which equations hold, and which have points. More than MaxPieces are returned
// unprepared, only to be refused.
func (p *Piece) solve(equations []*expr.Expr) []*Piece {
	parts := p.branch(p.onFacets(equations))
	if len(parts) > MaxPieces {
		return parts
	}
	effort := patience / max(1, len(parts))
	return slices.DeleteFunc(parts, func(q *Piece) bool { return !q.prepare(effort) })
}

// patience is about how many coordinates are drawn in search of a piece's points before it is taken to have none.
const patience = 1 << 18

// branch fixes each coordinate that an equation holds alone, with a piece for each root.
func (p *Piece) branch(equations []*expr.Expr) []*Piece {
	d := p.domain
	equations = slices.DeleteFunc(p.Substitute(equations), func(e *expr.Expr) bool { return !e.Has(expr.OpCoordinate) })
	for i, e := range equations {
		axes := expr.AxesOf(e)
		if len(axes) > 1 {
			continue
		}
		axis, a := axes[0], d.Axes[axes[0]]
		slack := Tolerance * d.size(0, axis)
		var found []*Piece
		for _, root := range expr.RootFinder(e, axis)(make([]float64, len(d.Axes)), expr.Span{Low: a.Low - slack, High: a.High + slack}) {
			if root < a.Low+slack {
				root = a.Low
			} else if root > a.High-slack {
				root = a.High
			}
			q := *p
			q.Fixed = map[int]float64{axis: root}
			maps.Copy(q.Fixed, p.Fixed)
			if found = append(found, q.branch(slices.Delete(slices.Clone(equations), i, i+1))...); len(found) > MaxPieces {
				break
			}
		}
		return found
	}
	for _, e := range equations {
		// "boundary and x^2 + y^2 = 1" may name one surface twice.
		if !slices.ContainsFunc(p.Surfaces, func(s *Level) bool { return s.Expr.ID() == e.ID() || s.Expr.ID() == reversed(e).ID() }) {
			p.Surfaces = append(p.Surfaces, NewLevel(e))
		}
	}
	return []*Piece{p}
}

// reversed returns b - a for a - b.
func reversed(e *expr.Expr) *expr.Expr {
	if e.Op == expr.OpSub {
		return expr.Sub(e.Args[1], e.Args[0])
	}
	return expr.Neg(e)
}

// Substitute puts in the fixed coordinates.
func (p *Piece) Substitute(es []*expr.Expr) []*expr.Expr {
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		if v, ok := p.Fixed[e.Index]; ok && e.Op == expr.OpCoordinate {
			return expr.Number(v)
		}
		return nil
	}, es...)
}

// free returns the axes that are not fixed, time first: the early dimensions of a sequence are its most even.
func (p *Piece) free() []int {
	var axes []int
	for axis, a := range p.domain.Axes {
		if _, fixed := p.Fixed[axis]; !fixed && a.Role == Time {
			axes = slices.Insert(axes, 0, axis)
		} else if !fixed {
			axes = append(axes, axis)
		}
	}
	return axes
}

// Across returns the axes along which the piece holds a solution.
func (p *Piece) Across() []int {
	axes := slices.Collect(maps.Keys(p.Fixed))
	for _, s := range p.Surfaces {
		axes = append(axes, s.Axes...)
	}
	if p.facets != nil {
		axes = append(axes, p.facets.axes...)
	}
	if p.Sphere != nil {
		axes = append(axes, p.Sphere.Axes...)
	}
	return axes
}

// NarrowedInSpace reports whether an inequality on space cuts the piece.
func (p *Piece) NarrowedInSpace() bool {
	return slices.ContainsFunc(p.Limits, func(l Limit) bool { return p.domain.AnySpace(l.Axes) })
}

// constraints returns expressions that are at most zero on the piece: its own, and those of these walls.
func (p *Piece) constraints(walls []*Level) []*expr.Expr {
	var es []*expr.Expr
	for _, s := range p.Surfaces {
		es = append(es, s.Expr, expr.Neg(s.Expr))
	}
	for _, l := range p.Limits {
		es = append(es, l.Expr)
	}
	return append(es, expressions(walls)...)
}

// prepare finds the piece's extent, area and walls, and reports whether it has any point.
func (p *Piece) prepare(effort int) bool {
	d := p.domain
	p.box = d.Box()
	for axis, v := range p.Fixed {
		p.box[axis] = expr.Span{Low: v, High: v}
	}
	p.Dimension = max(0, len(p.free())-len(p.Surfaces)-int(indicator(p.Sphere != nil))-int(indicator(p.facets != nil)))
	constraints := p.constraints(d.inside)
	possible := expr.Feasible(d.Box(), constraints...)
	shuts := func(l Limit) bool { return l.Strict && expr.Enclose(l.Expr)(p.box).Low >= 0 } // As y > 0 does the side y = 0.
	if !possible(p.box) || slices.ContainsFunc(p.Limits, shuts) {
		effort = 0 // A point may still be within the tolerance.
	} else if axes := p.constrained(constraints); len(axes) <= 8 {
		p.box = expr.Shrink(p.box, axes, possible)
	}
	if len(p.Surfaces) == 1 && len(p.Surfaces[0].Axes) <= 4 && p.Sphere == nil && p.facets == nil {
		if p.tiling = p.findTiling(); p.tiling == nil {
			return false
		}
	} else if len(p.Surfaces) > 0 {
		effort = 0
	}
	draw, tried := p.stream(0), 0
	for n := 256; tried == 0 || tried*len(d.Axes) < effort && p.Probes.Len() < 16; n *= 2 {
		p.Probes, tried = expr.Join(p.Probes, draw(n)), tried+n
	}
	if p.Probes.Len() == 0 {
		return false
	}
	p.yield = float64(p.Probes.Len()) / float64(tried)
	p.Area = p.yield * p.candidateArea()
	if p.Dimension == 0 {
		p.Probes = d.distinct(p.Probes, p.free())
	}
	p.findWalls()
	return true
}

// constrained returns the free axes that any of the constraints involves.
func (p *Piece) constrained(constraints []*expr.Expr) []int {
	involved := expr.AxesOf(constraints...)
	return slices.DeleteFunc(p.free(), func(axis int) bool { return !slices.Contains(involved, axis) })
}

// distinct drops each point that agrees with an earlier one along the axes.
func (d *Domain) distinct(p expr.Points, axes []int) expr.Points {
	var kept []int
	for i := range p.Len() {
		differs := func(j int) bool {
			return slices.ContainsFunc(axes, func(a int) bool { return math.Abs(p.X[a][i]-p.X[a][j]) > 1e-7*d.size(0, a) })
		}
		if !slices.ContainsFunc(kept, func(j int) bool { return !differs(j) }) {
			kept = append(kept, i)
		}
	}
	return p.Take(kept)
}

// Holds reports for each point whether it is on the piece.
func (p *Piece) Holds(points expr.Points) []bool {
	d := p.domain
	in := d.Contains(points)
	for _, e := range p.Equations {
		for i, distance := range e.Distances(points, d.size) {
			in[i] = in[i] && math.Abs(distance) <= 2*Tolerance
		}
	}
	for _, l := range p.Limits {
		for i, distance := range l.Distances(points, d.size) {
			in[i] = in[i] && (distance < -Tolerance || !l.Strict && distance <= Tolerance)
		}
	}
	if p.Sphere != nil {
		for i, r := range p.Sphere.radii(points) {
			in[i] = in[i] && r >= p.Sphere.Radius*(1-2*Tolerance)
		}
	}
	return in
}

// Extremes returns points of the piece, among them some on the faces and corners of its box.
func (p *Piece) Extremes() expr.Points {
	sets, free := []expr.Points{p.Probes}, p.free()
	for round := range 4 {
		pushed := expr.Join(p.Probes)
		for i := range pushed.Len() {
			for k, axis := range free {
				if round >= 2 || k == i%len(free) {
					pushed.X[axis][i] = p.box[axis].At(float64((round + round/2*(i>>(k%8))) % 2))
				}
			}
		}
		sets = append(sets, pushed.Keep(p.Holds(pushed)))
	}
	return expr.Join(sets...)
}

// Within returns the part of the piece that lies in a box, or nil if there is none.
func (p *Piece) Within(lows, highs []float64) *Piece {
	limits := slices.Clone(p.Limits)
	for axis, a := range p.domain.Axes {
		low, high := lows[axis], highs[axis]
		if p.box[axis].Low > high || p.box[axis].High < low {
			return nil
		}
		if low < high && (low > a.Low || high < a.High) {
			limits = append(limits, Limit{Level: NewLevel(expr.Sub(expr.Number(low), expr.Coordinate(axis)))}, Limit{Level: NewLevel(expr.Sub(expr.Coordinate(axis), expr.Number(high)))})
		}
	}
	part := &Piece{domain: p.domain, Fixed: p.Fixed, Sphere: p.Sphere, facets: p.facets, bounding: p.bounding, Surfaces: p.Surfaces, Equations: p.Equations, Limits: limits}
	if !part.prepare(patience) {
		return nil
	}
	return part
}
