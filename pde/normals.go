package pde

import (
	"math"
	"slices"
)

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
