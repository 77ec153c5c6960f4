package geometry

import (
	"maps"
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
)

// flatWalls returns the sides of the box that bound space, each at most zero within.
func (d *Domain) flatWalls() []*expr.Expr {
	var walls []*expr.Expr
	for _, i := range d.Space() {
		a, radius := d.Axes[i], math.Inf(1)
		for _, b := range d.Balls {
			if slices.Contains(b.Axes, i) {
				radius = b.Radius
			}
		}
		shaped := d.shapesSpan(i)
		if !a.Periodic && a.Low > max(-radius, shaped.Low) {
			walls = append(walls, expr.Sub(expr.Number(a.Low), expr.Coordinate(i)))
		}
		if !a.Periodic && a.High < min(radius, shaped.High) {
			walls = append(walls, expr.Sub(expr.Coordinate(i), expr.Number(a.High)))
		}
	}
	return walls
}

// spatialWalls returns the sides of the box and the inequalities that bound space. Balls are apart.
func (d *Domain) spatialWalls() []*expr.Expr {
	return append(d.flatWalls(), slices.DeleteFunc(d.Inside(), func(e *expr.Expr) bool { return !d.AnySpace(expr.AxesOf(e)) })...)
}

// sides returns the pieces of the spatial boundary on which a clause holds.
func (d *Domain) sides(c *Clause) []*Piece {
	var found []*Piece
	for _, wall := range d.spatialWalls() {
		var pieces []*Piece
		for _, part := range parts(wall) {
			whole := &Piece{domain: d, Limits: c.Limits, Equations: levels(append([]*expr.Expr{wall}, c.Equations...))}
			if d.hasShapes() {
				whole.bounding = NewLevel(part)
			}
			pieces = append(pieces, whole.solve(append([]*expr.Expr{part}, c.Equations...))...)
		}
		if len(pieces) > MaxPieces {
			return pieces
		}
		for _, p := range pieces {
			repeated := slices.ContainsFunc(found, func(q *Piece) bool {
				return len(p.Surfaces)+len(q.Surfaces) == 0 && p.facets == nil && q.facets == nil && maps.Equal(p.Fixed, q.Fixed)
			})
			if !repeated && (len(c.Limits) > 0 || !p.grazes()) {
				found = append(found, p)
			}
		}
	}
	for i := range d.Balls {
		found = append(found, (&Piece{domain: d, Sphere: &d.Balls[i], Limits: c.Limits, Equations: levels(c.Equations)}).solve(c.Equations)...)
	}
	if d.hasShapes() && found != nil { // The rims of a group lie on other walls too.
		widest := slices.MaxFunc(found, func(a, b *Piece) int { return a.Dimension - b.Dimension }).Dimension
		found = slices.DeleteFunc(found, func(p *Piece) bool { return p.Dimension < widest })
	}
	return found
}

// grazes reports whether a flat piece only touches the domain, like a side of the square around a disc.
func (p *Piece) grazes() bool {
	return len(p.Surfaces) == 0 && slices.ContainsFunc(p.free(), func(axis int) bool {
		return p.box[axis].Width() < 1e-5*p.domain.size(0, axis)
	})
}

// allWalls returns every wall that bounds space.
func (d *Domain) allWalls() []*Level {
	return cached(d, "walls", func() []*Level {
		walls := d.spatialWalls()
		for _, b := range d.Balls {
			walls = append(walls, b.Wall())
		}
		return levels(walls)
	})
}

// touches reports whether a point at this distance from a wall is on it.
func touches(distance float64) bool { return math.Abs(distance) <= 4*Tolerance }

// findWalls notes the walls that the piece lies on, if all of it lies on some.
func (p *Piece) findWalls() {
	probes := p.Probes.Slice(0, min(p.Probes.Len(), 64))
	on, counts := make([]bool, probes.Len()), map[*Level]int{}
	for _, wall := range p.domain.allWalls() {
		for i, distance := range wall.Distances(probes, p.domain.size) {
			if touches(distance) {
				on[i] = true
				counts[wall]++
			}
		}
	}
	if !slices.Contains(on, false) {
		p.walls = slices.Clone(p.domain.allWalls())
		slices.SortStableFunc(p.walls, func(a, b *Level) int { return counts[b] - counts[a] })
	}
}

// WithNormals adds the outward normals to points of the piece, if it is on the boundary. At a corner the normal is that of
// the piece's own wall.
func (p *Piece) WithNormals(points expr.Points) expr.Points {
	if !p.OnBoundary() {
		return points
	}
	d := p.domain
	inSpace := func(_, axis int) float64 { return indicator(d.Axes[axis].Role == Space) }
	points.Normal = expr.Zeros(len(d.Axes), points.Len())
	done := make([]bool, points.Len())
	for _, wall := range p.walls {
		if !slices.Contains(done, false) {
			break
		}
		_, gradient := wall.Slopes(points)
		for i, distance := range wall.Distances(points, d.size) {
			if !done[i] && touches(distance) {
				wall.climb(expr.Points{X: points.Normal}, gradient, i, i, 1, inSpace)
				done[i] = true
			}
		}
	}
	return points
}

// HasBoundary reports whether anything bounds space. Periodic sides do not.
func (d *Domain) HasBoundary() bool { return len(d.sides(&Clause{})) > 0 }

// OnBoundary reports whether all of the piece is on the boundary of space, so that its points have normals.
func (p *Piece) OnBoundary() bool { return p.walls != nil }
