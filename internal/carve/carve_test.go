package carve_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/carve"
	"github.com/gopinn/gopinn/internal/runtest"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/shapes"
)

// measures returns a mesh's volume, and that of its boundary, which is too large if two cells do not conform.
func measures(t *testing.T, m *carve.Mesh) (volume, boundary float64) {
	dim := len(m.Axes)
	for _, cell := range m.Cells {
		edges := [3]shapes.Vector{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
		for k := range dim {
			edges[k] = m.Vertices[cell[k+1]].Minus(m.Vertices[cell[0]])
		}
		size := edges[0].Cross(edges[1]).Dot(edges[2]) / math.Gamma(float64(dim+1))
		require.Greater(t, size, -1e-5, "a cell is inside out")
		volume += size
	}
	for _, face := range m.Boundary() {
		var polygon shapes.Polygon
		for _, v := range face[:dim] {
			polygon = append(polygon, m.Vertices[v])
		}
		boundary += polygon.Measure()
	}
	return volume, boundary
}

func TestAMeshFillsItsDomain(t *testing.T) {
	const pi = math.Pi
	along := floats.Span(make([]float64, 24), -1, 1)
	square, cube := carve.Grid{along, along, {0}}, carve.Grid{along, along, along}
	for _, c := range []struct {
		inside                   string
		grid                     carve.Grid
		volume, boundary, within float64
	}{
		{`"x <= 0 or y >= 0"`, square, 3, 8, 1e-12},
		{`"abs(x - 0.02) <= 0.01 or y <= 0", "y <= 0.5"`, square, 2.01, 7, 1e-12}, // A fin thinner than a cell.
		{`"x^2 + y^2 >= 0.25", "x^2 + y^2 <= 1"`, square, 0.75 * pi, 3 * pi, 2e-3},
		{`"x^2 + y^2 >= 0.25", "x + y <= 0"`, square, 2 - pi/8, 3 + 2*math.Sqrt2 + pi/2, 2e-3},
		{`"x^2 + y^2 + z^2 <= 1"`, carve.Grid{along, {0.6}, along}, 0.64 * pi, 1.6 * pi, 3e-3},
		{`"x^2 + y^2 + z^2 <= 1", "z >= 0"`, cube, 2 * pi / 3, 3 * pi, 5e-3},
		{`"x <= 0 or y <= 0 or z <= 0"`, cube, 7, 24, 1e-12},
	} {
		t.Run(c.inside, func(t *testing.T) {
			d := runtest.Parse(t, "domain = { x = [-1, 1], y = [-1, 1], z = [-1, 1], inside = ["+c.inside+"] }\n"+
				"equations.e = 'laplace(u) = 1'\nconditions.c = { at = 'boundary', equation = 'u = 0' }").Problem.Domain
			m := carve.New(c.grid, carve.Walls(d)...)
			m.Divide(expr.Sub(expr.Coordinate(0), expr.Number(0.123)), carve.Walls(d)...)
			m.Compact()
			volume, boundary := measures(t, m)
			assert.InEpsilon(t, c.volume, volume, c.within)
			assert.InEpsilon(t, c.boundary, boundary, c.within)
			assert.NotContains(t, d.Contains(m.Points(m.Vertices)), false)
		})
	}
}

func TestAShapeKeepsItsCorners(t *testing.T) {
	corners := [][3]float64{{0.11, 0.13}, {0.93, 0.21}, {0.52, 0.45}, {0.37, 0.88}}
	dart := &shapes.Shape{Dimension: 2, Vertices: corners, Boundary: []shapes.Facet{{0, 1}, {1, 2}, {2, 3}, {3, 0}}}
	surface, along := dart.Surfaces("dart")[0], floats.Span(make([]float64, 41), 0, 1)
	m := carve.New(carve.Grid{along, along}, expr.Distance(surface, expr.Coordinate(0), expr.Coordinate(1)))
	perimeter, area := surface.Measures()
	volume, boundary := measures(t, m)
	assert.InEpsilon(t, area, volume, 1e-3)
	assert.InEpsilon(t, perimeter, boundary, 5e-3)
	loops := m.Loops()
	require.Len(t, loops, 1)
	for _, corner := range corners {
		nearest := math.Inf(1)
		for _, x := range loops[0] {
			nearest = min(nearest, x.Minus(corner).Length())
		}
		assert.Less(t, nearest, 1e-9, corner)
	}
}
