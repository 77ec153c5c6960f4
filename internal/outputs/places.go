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

// holds says which points of one smooth part of a rule are in a clause. An equation must hold at all of them, and
// not across them, so that no speck of a wall is taken for another that it touches.
func holds(d *geometry.Domain, c *geometry.Clause, equations []*geometry.Level, points expr.Points) []bool {
	all := func(distances []float64) bool {
		return !slices.ContainsFunc(distances, func(v float64) bool { return !on(v) })
	}
	met := !slices.ContainsFunc(equations, func(l *geometry.Level) bool {
		return !all(l.Distances(points, sizeOf(d))) || math.Abs(alignment(l, points, 0)) < 0.1
	})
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

// alignment returns the cosine between a level's gradient and the normal at one of some points.
func alignment(l *geometry.Level, surface expr.Points, i int) float64 {
	_, gradient := l.Slopes(surface.Slice(i, i+1))
	var along, length float64
	for k, axis := range l.Axes {
		along, length = along+gradient[k][0]*surface.Normal[axis][i], math.Hypot(length, gradient[k][0])
	}
	return along / length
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

// reach returns how large the coordinates of space are, which their rounding goes by.
func reach(d *geometry.Domain) (size float64) {
	for _, axis := range d.Space() {
		size = max(size, math.Abs(d.Axes[axis].Low), math.Abs(d.Axes[axis].High))
	}
	return size
}

// inSpace is the metric of true lengths, in which time and the parameters do not move.
func inSpace(d *geometry.Domain) geometry.Metric {
	return func(_, axis int) float64 {
		if d.Axes[axis].Role == geometry.Space {
			return 1
		}
		return 0
	}
}

// nudged returns points that are moved back along their normals, and a little askew, and so lie on no joint.
func nudged(d *geometry.Domain, points expr.Points) expr.Points {
	points.X = slices.Clone(points.X)
	by := nudge * reach(d)
	for k, axis := range d.Space() {
		a, askew := d.Axes[axis], 0.2/math.Sqrt(float64(k+1))
		points.X[axis] = slices.Clone(points.X[axis])
		for i, x := range points.X[axis] {
			direction := askew
			if points.Normal != nil {
				direction += points.Normal[axis][i]
			}
			points.X[axis][i] = min(max(x-by*direction, a.Low), a.High)
		}
	}
	return points
}

// regionOf returns the level of the one region in which an expression has a value, or nil.
func (e *Evaluator) regionOf(of *expr.Expr) *geometry.Level {
	var region *expr.Expr
	for _, field := range e.problem.Needs(of) {
		if own := e.problem.Fields[field].Region; region == nil {
			region = own
		} else if own.ID() != region.ID() {
			return nil
		}
	}
	if region == nil {
		return nil
	}
	return geometry.NewLevel(region)
}

// intoRegion moves the points that are on the edge of an expression's region into it, and turns their normals out of it.
func (e *Evaluator) intoRegion(of *expr.Expr, points expr.Points) expr.Points {
	region, d := e.regionOf(of), e.problem.Domain
	if region == nil {
		return points
	}
	points = expr.Join(points)
	edge := indicesWhere(region.Distances(points, sizeOf(d)), on)
	if edge == nil {
		return points
	}
	some := points.Take(edge)
	region.Project(some, inSpace(d))
	put(points, edge, region.Shifted(some, -2*nudge*reach(d), inSpace(d)))
	for k, i := range edge {
		if points.Normal != nil && alignment(region, some, k) < -0.9 {
			for _, component := range points.Normal {
				component[i] = -component[i]
			}
		}
	}
	return points
}

func indicesWhere(values []float64, test func(float64) bool) (indices []int) {
	for i, v := range values {
		if test(v) {
			indices = append(indices, i)
		}
	}
	return indices
}
