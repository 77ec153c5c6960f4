package pde

import (
	"maps"
	"math"
	"slices"
)

// piece is a part of a place that one rule can sample: some coordinates are fixed, some lie on a curved surface or on a
// ball's sphere, and the rest range freely. Points that break a limit or leave the domain are rejected.
type piece struct {
	domain    *Domain
	fixed     map[int]float64
	sphere    *Ball    // The ball on whose surface it lies, if any.
	surfaces  []*level // The equations that fixing coordinates did not settle.
	equations []*level // All of them, as typed.
	limits    []limit

	// The rest is found by prepare.
	box       box
	patches   *patches // Of the one surface, if it has few enough axes.
	dimension int
	probes    Points   // Some of its points; all of them if its dimension is 0.
	yield     float64  // The share of candidates that are kept.
	area      float64  // In the domain's units.
	walls     []*level // The domain's walls that it lies on, the most used first; nil if it is not on the boundary.
}

// interior returns the whole domain as a piece, or none if it is empty.
func (d *Domain) interior() []*piece {
	return cached(d, "interior", func() []*piece { return (&piece{domain: d}).solve(nil) })
}

// pieces returns the pieces of a place that have points in the domain.
func (d *Domain) pieces(place Place) []*piece {
	var all []*piece
	for _, c := range place.clauses {
		all = append(all, cached(d, c, func() []*piece {
			if c.boundary {
				return d.sides(c)
			}
			return (&piece{domain: d, limits: c.limits, equations: levels(c.equations)}).solve(c.equations)
		})...)
	}
	return all
}

func (p *Problem) piecesOf(t *Term) []*piece {
	if len(t.Place.clauses) == 0 {
		return p.Domain.interior()
	}
	return p.Domain.pieces(t.Place)
}

// solve returns the parts of the piece on which equations hold, and which have points. More than MaxPieces are returned
// unprepared, only to be refused.
func (p *piece) solve(equations []*Expr) []*piece {
	parts := p.branch(equations)
	if len(parts) > MaxPieces {
		return parts
	}
	effort := patience / max(1, len(parts))
	return slices.DeleteFunc(parts, func(q *piece) bool { return !q.prepare(effort) })
}

// patience is about how many coordinates are drawn in search of a piece's points before it is taken to have none.
const patience = 1 << 18

// branch fixes each coordinate that an equation holds alone, with a piece for each root.
func (p *piece) branch(equations []*Expr) []*piece {
	d := p.domain
	equations = slices.DeleteFunc(p.substitute(equations), func(e *Expr) bool { return !e.Has(OpCoordinate) })
	for i, e := range equations {
		axes := axesOf(e)
		if len(axes) > 1 {
			continue
		}
		axis, a := axes[0], d.Axes[axes[0]]
		slack := tolerance * d.size(0, axis)
		var found []*piece
		for _, root := range rootFinder(e, axis)(make([]float64, len(d.Axes)), span{a.Low - slack, a.High + slack}) {
			if root < a.Low+slack {
				root = a.Low
			} else if root > a.High-slack {
				root = a.High
			}
			q := *p
			q.fixed = map[int]float64{axis: root}
			maps.Copy(q.fixed, p.fixed)
			if found = append(found, q.branch(slices.Delete(slices.Clone(equations), i, i+1))...); len(found) > MaxPieces {
				break
			}
		}
		return found
	}
	for _, e := range equations {
		// "boundary and x^2 + y^2 = 1" may name one surface twice.
		if !slices.ContainsFunc(p.surfaces, func(s *level) bool { return s.expr.id == e.id || s.expr.id == reversed(e).id }) {
			p.surfaces = append(p.surfaces, newLevel(e))
		}
	}
	return []*piece{p}
}

// reversed returns b - a for a - b.
func reversed(e *Expr) *Expr {
	if e.Op == OpSub {
		return Sub(e.Args[1], e.Args[0])
	}
	return Neg(e)
}

// substitute puts in the fixed coordinates.
func (p *piece) substitute(es []*Expr) []*Expr {
	return Replace(func(e *Expr) *Expr {
		if v, ok := p.fixed[e.Index]; ok && e.Op == OpCoordinate {
			return Number(v)
		}
		return nil
	}, es...)
}

// free returns the axes that are not fixed, time first: the early dimensions of a sequence are its most even.
func (p *piece) free() []int {
	var axes []int
	for axis, a := range p.domain.Axes {
		if _, fixed := p.fixed[axis]; !fixed && a.Role == Time {
			axes = slices.Insert(axes, 0, axis)
		} else if !fixed {
			axes = append(axes, axis)
		}
	}
	return axes
}

// across returns the axes along which the piece holds a solution.
func (p *piece) across() []int {
	axes := slices.Collect(maps.Keys(p.fixed))
	for _, s := range p.surfaces {
		axes = append(axes, s.axes...)
	}
	if p.sphere != nil {
		axes = append(axes, p.sphere.Axes...)
	}
	return axes
}

func (p *piece) narrowedInSpace() bool {
	return slices.ContainsFunc(p.limits, func(l limit) bool { return p.domain.anySpace(l.axes) })
}

// constraints returns expressions that are at most zero on the piece: its own, and those of these walls.
func (p *piece) constraints(walls []*level) []*Expr {
	var es []*Expr
	for _, s := range p.surfaces {
		es = append(es, s.expr, Neg(s.expr))
	}
	for _, l := range p.limits {
		es = append(es, l.expr)
	}
	return append(es, expressions(walls)...)
}

// prepare finds the piece's extent, area and walls, and reports whether it has any point.
func (p *piece) prepare(effort int) bool {
	d := p.domain
	p.box = d.box()
	for axis, v := range p.fixed {
		p.box[axis] = span{v, v}
	}
	p.dimension = max(0, len(p.free())-len(p.surfaces)-int(truth(p.sphere != nil, 0, 0)))
	constraints := p.constraints(d.inside)
	possible := feasible(d.box(), constraints...)
	if !possible(p.box) {
		effort = 0 // A point may still be within the tolerance.
	} else if axes := p.constrained(constraints); len(axes) <= 8 {
		p.box = shrink(p.box, axes, possible)
	}
	if len(p.surfaces) == 1 && len(p.surfaces[0].axes) <= 4 && p.sphere == nil {
		if p.patches = p.findPatches(); p.patches == nil {
			return false
		}
	} else if len(p.surfaces) > 0 {
		effort = 0
	}
	draw, tried := p.stream(0), 0
	for n := 256; tried == 0 || tried*len(d.Axes) < effort && p.probes.Len() < 16; n *= 2 {
		p.probes, tried = Join(p.probes, draw(n)), tried+n
	}
	if p.probes.Len() == 0 {
		return false
	}
	p.yield = float64(p.probes.Len()) / float64(tried)
	p.area = p.yield * p.candidateArea()
	if p.dimension == 0 {
		p.probes = d.distinct(p.probes, p.free())
	}
	p.findWalls()
	return true
}

// constrained returns the free axes that any of the constraints involves.
func (p *piece) constrained(constraints []*Expr) []int {
	involved := axesOf(constraints...)
	return slices.DeleteFunc(p.free(), func(axis int) bool { return !slices.Contains(involved, axis) })
}

// distinct drops each point that agrees with an earlier one along the axes.
func (d *Domain) distinct(p Points, axes []int) Points {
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

// holds reports for each point whether it is on the piece.
func (p *piece) holds(points Points) []bool {
	d := p.domain
	in := d.Contains(points)
	for _, e := range p.equations {
		for i, distance := range e.distances(points, d.size) {
			in[i] = in[i] && math.Abs(distance) <= 2*tolerance
		}
	}
	for _, l := range p.limits {
		for i, distance := range l.distances(points, d.size) {
			in[i] = in[i] && (distance < -tolerance || !l.strict && distance <= tolerance)
		}
	}
	if p.sphere != nil {
		for i, r := range p.sphere.radii(points) {
			in[i] = in[i] && r >= p.sphere.Radius*(1-2*tolerance)
		}
	}
	return in
}

// extremes returns points of the piece, among them some on the faces and corners of its box.
func (p *piece) extremes() Points {
	sets, free := []Points{p.probes}, p.free()
	for round := range 4 {
		pushed := Join(p.probes)
		for i := range pushed.Len() {
			for k, axis := range free {
				if round >= 2 || k == i%len(free) {
					pushed.X[axis][i] = p.box[axis].at(float64((round + round/2*(i>>(k%8))) % 2))
				}
			}
		}
		sets = append(sets, pushed.Keep(p.holds(pushed)))
	}
	return Join(sets...)
}
