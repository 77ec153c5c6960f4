package pde

import (
	"maps"
	"math"
	"slices"
)

// flatWalls returns the sides of the box that bound space, each at most zero within.
func (d *Domain) flatWalls() []*Expr {
	var walls []*Expr
	for _, i := range d.Space() {
		a, radius := d.Axes[i], math.Inf(1)
		for _, b := range d.Balls {
			if slices.Contains(b.Axes, i) {
				radius = b.Radius
			}
		}
		if !a.Periodic && a.Low > -radius {
			walls = append(walls, Sub(Number(a.Low), Coordinate(i)))
		}
		if !a.Periodic && a.High < radius {
			walls = append(walls, Sub(Coordinate(i), Number(a.High)))
		}
	}
	return walls
}

// spatialWalls returns the sides of the box and the inequalities that bound space. Balls are apart.
func (d *Domain) spatialWalls() []*Expr {
	return append(d.flatWalls(), slices.DeleteFunc(d.Inside(), func(e *Expr) bool { return !d.anySpace(axesOf(e)) })...)
}

// sides returns the pieces of the spatial boundary on which a clause holds.
func (d *Domain) sides(c *clause) []*piece {
	var found []*piece
	for _, wall := range d.spatialWalls() {
		equations := append([]*Expr{wall}, c.equations...)
		parts := (&piece{domain: d, limits: c.limits, equations: levels(equations)}).solve(equations)
		if len(parts) > MaxPieces {
			return parts
		}
		for _, p := range parts {
			repeated := slices.ContainsFunc(found, func(q *piece) bool {
				return len(p.surfaces)+len(q.surfaces) == 0 && maps.Equal(p.fixed, q.fixed)
			})
			if !repeated && (len(c.limits) > 0 || !p.grazes()) {
				found = append(found, p)
			}
		}
	}
	for i := range d.Balls {
		found = append(found, (&piece{domain: d, sphere: &d.Balls[i], limits: c.limits, equations: levels(c.equations)}).solve(c.equations)...)
	}
	return found
}

// grazes reports whether a flat piece only touches the domain, like a side of the square around a disc.
func (p *piece) grazes() bool {
	return len(p.surfaces) == 0 && slices.ContainsFunc(p.free(), func(axis int) bool {
		return p.box[axis].width() < 1e-5*p.domain.size(0, axis)
	})
}

// allWalls returns every wall that bounds space.
func (d *Domain) allWalls() []*level {
	return cached(d, "walls", func() []*level {
		walls := d.spatialWalls()
		for _, b := range d.Balls {
			walls = append(walls, b.wall())
		}
		return levels(walls)
	})
}

// touches reports whether a point at this distance from a wall is on it.
func touches(distance float64) bool { return math.Abs(distance) <= 4*tolerance }

// findWalls notes the walls that the piece lies on, if all of it lies on some.
func (p *piece) findWalls() {
	probes := p.probes.Slice(0, min(p.probes.Len(), 64))
	on, counts := make([]bool, probes.Len()), map[*level]int{}
	for _, wall := range p.domain.allWalls() {
		for i, distance := range wall.distances(probes, p.domain.size) {
			if touches(distance) {
				on[i] = true
				counts[wall]++
			}
		}
	}
	if !slices.Contains(on, false) {
		p.walls = slices.Clone(p.domain.allWalls())
		slices.SortStableFunc(p.walls, func(a, b *level) int { return counts[b] - counts[a] })
	}
}

// withNormals adds the outward normals to points of the piece, if it is on the boundary. At a corner the normal is that of
// the piece's own wall.
func (p *piece) withNormals(points Points) Points {
	if p.walls == nil {
		return points
	}
	d := p.domain
	inSpace := func(_, axis int) float64 { return truth(d.Axes[axis].Role == Space, 0, 0) }
	points.Normal = zeros(len(d.Axes), points.Len())
	done := make([]bool, points.Len())
	for _, wall := range p.walls {
		if !slices.Contains(done, false) {
			break
		}
		_, gradient := wall.slopes(points)
		for i, distance := range wall.distances(points, d.size) {
			if !done[i] && touches(distance) {
				wall.climb(Points{X: points.Normal}, gradient, i, i, 1, inSpace)
				done[i] = true
			}
		}
	}
	return points
}
