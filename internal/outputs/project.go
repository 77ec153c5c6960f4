package outputs

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// projector moves points onto a piece.
type projector struct {
	*geometry.Piece
	domain   *geometry.Domain
	surfaces []*geometry.Level
	walls    []*geometry.Level // Each is at most zero on the piece.
	// margin is how far within its limits a point must stay, so that it is not nudged over a joint there.
	margin float64
}

func newProjector(d *geometry.Domain, piece *geometry.Piece, walls []*geometry.Level) *projector {
	p := &projector{Piece: piece, domain: d, surfaces: slices.Clone(piece.Surfaces), walls: slices.Clone(walls)}
	for _, equation := range piece.Equations {
		if equation.Expr.Has(expr.OpShape) {
			p.surfaces = append(p.surfaces, equation)
		}
	}
	if piece.Sphere != nil {
		p.surfaces = append(p.surfaces, geometry.NewLevel(piece.Sphere.Wall()))
	}
	for _, limit := range piece.Limits {
		p.walls = append(p.walls, limit.Level)
	}
	return p
}

// project moves points onto the piece by turns onto each surface and into each wall, and says which have arrived.
func (p *projector) project(points expr.Points) []bool {
	const turns = 12
	metric := func(_, axis int) float64 {
		if _, fixed := p.Fixed[axis]; fixed {
			return 0
		}
		return sizeOf(p.domain)(0, axis)
	}
	arrived, moving := make([]bool, points.Len()), make([]int, points.Len())
	for i := range moving {
		moving[i] = i
	}
	for turn := 0; turn < turns && len(moving) > 0; turn++ {
		some := points.Take(moving)
		p.clamp(some)
		off := make([]bool, some.Len())
		for k, level := range slices.Concat(p.surfaces, p.walls) {
			var outside []int
			for i, distance := range level.Distances(some, sizeOf(p.domain)) {
				if distance > 0 || k < len(p.surfaces) && distance < 0 {
					outside, off[i] = append(outside, i), off[i] || math.Abs(distance) > closest
				}
			}
			if outside != nil {
				back := some.Take(outside)
				level.Project(back, metric)
				put(some, outside, back)
			}
		}
		put(points, moving, some)
		var still []int
		for i, point := range moving {
			if arrived[point] = !off[i]; off[i] {
				still = append(still, point)
			}
		}
		moving = still
	}
	for _, limit := range p.Limits {
		if edge := indicesWhere(limit.Distances(points, sizeOf(p.domain)), on); edge != nil && p.margin > 0 && p.domain.AnySpace(limit.Axes) {
			back := points.Take(edge)
			limit.Project(back, inSpace(p.domain))
			put(points, edge, limit.Shifted(back, -p.margin, inSpace(p.domain)))
		}
	}
	return arrived
}

// clamp moves points into the domain's box, and gives them the piece's fixed coordinates.
func (p *projector) clamp(points expr.Points) {
	for axis, a := range p.domain.Axes {
		low, high := a.Low, a.High
		if at, fixed := p.Fixed[axis]; fixed {
			low, high = at, at
		}
		for i, x := range points.X[axis] {
			points.X[axis][i] = min(max(x, low), high)
		}
	}
}

// put replaces the points at some indices.
func put(points expr.Points, indices []int, with expr.Points) {
	for axis, column := range with.X {
		for k, i := range indices {
			points.X[axis][i] = column[k]
		}
	}
}
