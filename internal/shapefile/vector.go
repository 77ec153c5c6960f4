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

type box = shapes.Bounds

func boxOf(points ...vector) box {
	b := box{Low: points[0], High: points[0]}
	for _, p := range points[1:] {
		b = b.With(box{Low: p, High: p})
	}
	return b
}

// rounding is the distance below which two of these points are one, in double precision.
func rounding(points []vector) float64 {
	b := boxOf(points...)
	return 1e-11*norm(minus(b.High, b.Low)) + 1e-15*max(norm(b.Low), norm(b.High))
}
