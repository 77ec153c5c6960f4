package outputs

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// sizeOf returns the metric in which each side of a domain's box is 1.
func sizeOf(d *geometry.Domain) geometry.Metric {
	return func(_, axis int) float64 { return d.Axes[axis].High - d.Axes[axis].Low }
}

// on says that a point at this distance from a surface is on it.
func on(distance float64) bool { return math.Abs(distance) <= 2*geometry.Tolerance }

// holds says which points of one smooth part of a rule are in a clause. An equation must hold at all of them, so that no
// part of a wall is taken for another that it touches.
func holds(d *geometry.Domain, c *geometry.Clause, equations []*geometry.Level, points expr.Points) []bool {
	all := func(distances []float64) bool {
		return !slices.ContainsFunc(distances, func(v float64) bool { return !on(v) })
	}
	met := !slices.ContainsFunc(equations, func(l *geometry.Level) bool { return !all(l.Distances(points, sizeOf(d))) || crosses(l, points) })
	held := slices.Repeat([]bool{met}, points.Len())
	for _, limit := range c.Limits {
		distances := limit.Distances(points, sizeOf(d))
		edge := points.Normal != nil && all(distances)
		for i, distance := range distances {
			held[i] = held[i] && (edge && !limit.Strict || !edge && distance <= 0)
		}
	}
	return held
}

// crosses says that a surface, which may be a mere speck, lies across a level's zeros and not along them.
func crosses(l *geometry.Level, surface expr.Points) bool {
	_, gradient := l.Slopes(surface.Slice(0, 1))
	var along, length float64
	for k, axis := range l.Axes {
		along, length = along+gradient[k][0]*surface.Normal[axis][0], math.Hypot(length, gradient[k][0])
	}
	return math.Abs(along) < length/10
}

// withNormals gives normals to points of a piece. On the boundary they point out of the domain. On an inner surface
// they point to where the left side of its equation is the greater.
func withNormals(d *geometry.Domain, piece *geometry.Piece, points expr.Points) expr.Points {
	surface := slices.IndexFunc(piece.Equations, func(l *geometry.Level) bool { return d.AnySpace(l.Axes) })
	if piece.OnBoundary() || surface < 0 {
		return piece.WithNormals(points)
	}
	level := piece.Equations[surface]
	_, gradient := level.Slopes(points)
	points.Normal = expr.Zeros(len(d.Axes), points.Len())
	for i := range points.Len() {
		length := 0.0
		for k, axis := range level.Axes {
			if d.Axes[axis].Role == geometry.Space {
				points.Normal[axis][i], length = gradient[k][i], math.Hypot(length, gradient[k][i])
			}
		}
		for _, axis := range level.Axes {
			points.Normal[axis][i] /= length
		}
	}
	return points
}

// moved returns points that are moved along their normals, and a little askew, by a share of the coordinates' size.
func moved(d *geometry.Domain, points expr.Points, share float64) expr.Points {
	points.X = slices.Clone(points.X)
	size := 0.0
	for _, axis := range d.Space() {
		size = max(size, math.Abs(d.Axes[axis].Low), math.Abs(d.Axes[axis].High))
	}
	for k, axis := range d.Space() {
		a, askew := d.Axes[axis], 0.2/math.Sqrt(float64(k+1))
		points.X[axis] = slices.Clone(points.X[axis])
		for i, x := range points.X[axis] {
			direction := askew
			if points.Normal != nil {
				direction += points.Normal[axis][i]
			}
			points.X[axis][i] = min(max(x+share*size*direction, a.Low), a.High)
		}
	}
	return points
}

// projector moves points onto a piece.
type projector struct {
	*geometry.Piece
	domain   *geometry.Domain
	surfaces []*geometry.Level
	walls    []*geometry.Level // Each is at most zero on the piece.
}

func newProjector(d *geometry.Domain, piece *geometry.Piece, walls []*geometry.Level) *projector {
	p := &projector{Piece: piece, domain: d, surfaces: slices.Clone(piece.Surfaces), walls: slices.Clone(walls)}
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
				if distance > closest || k < len(p.surfaces) && distance < -closest {
					outside, off[i] = append(outside, i), true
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
