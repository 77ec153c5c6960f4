package shapefile

import (
	"fmt"
	"math"

	"github.com/gopinn/gopinn/pde/shapes"
)

type vector = [3]float64

func minus(a, b vector) vector { return vector{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }

// along returns a + s·b.
func along(a vector, s float64, b vector) vector {
	return vector{a[0] + s*b[0], a[1] + s*b[1], a[2] + s*b[2]}
}

func dot(a, b vector) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

func cross(a, b vector) vector {
	return vector{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}

func norm(a vector) float64 { return math.Sqrt(dot(a, a)) }

// usable is false for NaN too.
func usable(p vector) bool { return max(math.Abs(p[0]), math.Abs(p[1]), math.Abs(p[2])) <= maxPosition }

func place(p vector, dimension int) string {
	if dimension == 2 {
		return fmt.Sprintf("(%.7g, %.7g)", p[0], p[1])
	}
	return fmt.Sprintf("(%.7g, %.7g, %.7g)", p[0], p[1], p[2])
}

// normal points outwards. Its length is an edge's, or twice a triangle's area.
func normal(s *shapes.Shape, f shapes.Facet) vector {
	edge := minus(s.Vertices[f[1]], s.Vertices[f[0]])
	if s.Dimension == 2 {
		return vector{edge[1], -edge[0], 0}
	}
	return cross(edge, minus(s.Vertices[f[2]], s.Vertices[f[0]]))
}

func reversed(f shapes.Facet) shapes.Facet { return shapes.Facet{f[1], f[0], f[2]} }

type box struct{ low, high vector }

func boxOf(points ...vector) box {
	b := box{points[0], points[0]}
	for _, p := range points[1:] {
		b = b.with(box{p, p})
	}
	return b
}

func (b box) with(c box) box {
	for k := range b.low {
		b.low[k], b.high[k] = min(b.low[k], c.low[k]), max(b.high[k], c.high[k])
	}
	return b
}

func (b box) grown(by float64) box {
	return box{along(b.low, -by, vector{1, 1, 1}), along(b.high, by, vector{1, 1, 1})}
}

func (b *box) meets(c *box) bool {
	return b.low[0] <= c.high[0] && c.low[0] <= b.high[0] && b.low[1] <= c.high[1] && c.low[1] <= b.high[1] &&
		b.low[2] <= c.high[2] && c.low[2] <= b.high[2]
}

// rounding is the distance below which two of these points are one, in double precision.
func rounding(points []vector) float64 {
	b := boxOf(points...)
	return 1e-11*norm(minus(b.high, b.low)) + 1e-15*max(norm(b.low), norm(b.high))
}
