package geometry_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
	"github.com/gopinn/gopinn/pde/internal/pdetest"
)

func TestSamplesAreEvenInManyDimensions(t *testing.T) {
	for _, dim := range []int{2, 3, 10, 100} {
		for _, sampling := range []string{"volume", "radius"} {
			p := pdetest.Problem(t, fmt.Sprintf("ball x: 2, %d, %s", dim, sampling), "t: 0, 1", "at boundary: u_n = 0")
			points := p.Domain.Sample(2000, 1)
			require.Equal(t, 2000, points.Len())
			assert.Equal(t, points.Slice(0, 500), p.Domain.Sample(500, 1))
			assert.NotEqual(t, points.X[0][0], p.Domain.Sample(1, 2).X[0][0])
			median := map[string]float64{"volume": 2 * math.Pow(0.5, 1/float64(dim)), "radius": 1}[sampling]
			assert.InDelta(t, 0.5, pdetest.ShareOf(t, p, fmt.Sprint("norm(x) < ", median), points), 0.003)
			assert.InDelta(t, 0.5, pdetest.ShareOf(t, p, fmt.Sprintf("x%d < 0", dim), points), 0.03)
			assert.Less(t, math.Abs(stat.Correlation(points.X[dim-1], points.X[dim-2], nil)), 0.08)

			sphere := p.Sample(pdetest.Last(p), 2000, 1)
			assert.Less(t, pdetest.Largest(pdetest.ValuesOf(t, p, "(2 - norm(x))^0.5", sphere)), 2e-7)
			assert.False(t, floats.HasNaN(pdetest.ValuesOf(t, p, "(2 - norm(x))^2.5", sphere)))
			assert.InDeltaSlice(t, pdetest.ValuesOf(t, p, "x2/2", sphere), sphere.Normal[1], 1e-14)
			assert.Equal(t, dim, p.Dimension(pdetest.Last(p)))
		}
	}
}

func TestPlacesHaveTheirExactAreas(t *testing.T) {
	for _, c := range []struct {
		area  float64
		lines []string
	}{
		{4*2 + 2*math.Pi*0.3, []string{"inside: x^2 + y^2 >= 0.09", "at boundary: u_n = 0"}},
		{2 * math.Pi, []string{"inside: x^2 + y^2 <= 1", "at boundary: u_n = 0"}},
		{4.84422411, []string{"inside: x^2 + 4*y^2 <= 1", "at boundary: u_n = 0"}},
		{8, []string{"inside: x <= 0 or y <= 0", "at boundary: u_n = 0"}},
		{4 + 2*math.Sqrt2, []string{"inside: x + y <= 0", "at boundary: u_n = 0"}},
		{4 * math.Sqrt2, []string{"inside: abs(x) + abs(y) <= 1", "at boundary: u_n = 0"}},
		{6, []string{"inside: x >= 0", "inside: y <= 1", "at boundary: u_n = 0"}},
		{8, []string{"at max(abs(x), abs(y)) = 1: u_n = 0"}},
		{4, []string{"periodic: x", "at boundary: u_n = 0"}},
		{3, []string{"at boundary and x > 0.5: u_n = 0"}},
		{math.Pi, []string{"inside: x^2 + y^2 >= 0.25", "at boundary and x^2 + y^2 = 0.25: u_n = 0"}},
		{math.Pi / 2, []string{"at x^2 + y^2 = 0.25 and y > 0: u = 0"}},
		{2 * math.Pi * 1e-4, []string{"at (x - 0.3)^2 + y^2 = 1e-8: u = 0"}},
		{1e-4, []string{"at y = 1 and 0.3 < x < 0.3001: u_n = 0"}},
		{4, []string{"at abs(x) = 0.5: u = 0"}},
		{4 * math.Pi, []string{"z: -1, 1", "inside: x^2 + y^2 + z^2 <= 1", "at boundary: u_n = 0"}},
		{6 * math.Pi, []string{"z: -1, 1", "inside: x^2 + y^2 <= 1", "at boundary: u_n = 0"}},
		{4 * math.Pi * math.Pi * 0.6 * 0.2, []string{"z: -1, 1", "inside: (sqrt(x^2 + y^2) - 0.6)^2 + z^2 <= 0.04", "at boundary: u_n = 0"}},
	} {
		p := pdetest.Problem(t, append([]string{"x: -1, 1", "y: -1, 1"}, c.lines...)...)
		area := 0.0
		for _, piece := range p.Pieces(pdetest.Last(p)) {
			area += piece.Area * math.Pow(2, float64(piece.Dimension))
		}
		assert.InEpsilon(t, c.area, area, 0.02, c.lines)
		points := p.Sample(pdetest.Last(p), 777, 3)
		require.Equal(t, 777, points.Len(), c.lines)
		assert.NotContains(t, p.Domain.Contains(points), false, c.lines)
		if points.Normal != nil {
			outside, inside := expr.Join(points), expr.Join(points)
			for axis, normal := range points.Normal {
				floats.AddScaled(outside.X[axis], 1e-7, normal)
				floats.AddScaled(inside.X[axis], -1e-7, normal)
			}
			assert.NotContains(t, p.Domain.Contains(outside), true, c.lines)
			assert.Greater(t, inside.Keep(p.Domain.Contains(inside)).Len(), 765, c.lines)
		}
	}
}

func TestACurvedWallIsSampledByArcLengthInAnyUnits(t *testing.T) {
	for _, unit := range []string{"1", "1e-9", "1e7"} {
		p := pdetest.Problem(t, "constant L: "+unit, "x: -3*L, 3*L", "y: -L, L", "t: 0, 3e9", "define g: (x/L/2)^2 + (2*y/L)^2",
			"inside: g >= 1", "at g = 1: u_n = 0")
		points := p.Sample(pdetest.Last(p), 4000, 0)
		assert.Less(t, pdetest.Largest(pdetest.ValuesOf(t, p, "g - 1", points)), 2e-14)
		assert.False(t, floats.HasNaN(pdetest.ValuesOf(t, p, "sqrt(g - 1)", points)))
		assert.InDeltaSlice(t, pdetest.ValuesOf(t, p, "-g_x/norm(grad(g))", points), points.Normal[0], 1e-14)
		assert.Zero(t, pdetest.Largest(points.Normal[2]))
		arc := func(from float64) (length float64) {
			angles, weights := geometry.Gauss(60, expr.Span{Low: from, High: math.Pi / 2})
			for i, a := range angles {
				length += weights[i] * math.Hypot(2*math.Sin(a), 0.5*math.Cos(a))
			}
			return length
		}
		assert.InDelta(t, arc(math.Pi/3)/arc(0), pdetest.ShareOf(t, p, "abs(x) < L", points), 0.004)
		assert.InDelta(t, 0.25, pdetest.ShareOf(t, p, "x < 0 and t < 1.5e9", points.Slice(0, 400)), 0.015)

		size, err := p.Constant("L")
		require.NoError(t, err)
		edge := expr.PointsOf(3, []float64{size * (2 - 1e-9), 0, -1}, []float64{size * (2 - 1e-7), 0, 0}, []float64{size * (3 + 1e-7), 0, 0}, []float64{size * 3, 0, -10})
		assert.Equal(t, []bool{true, false, false, false}, p.Domain.Contains(edge))
	}
}

func TestAPieceGivesItsOwnPointsAndNormals(t *testing.T) {
	p := pdetest.Problem(t, "x: 0, 2", "y: 0, 1", "at x = 2; x = 1: u = 0")
	pieces := p.Pieces(pdetest.Last(p))
	require.Len(t, pieces, 2)
	wall, cut := pieces[0], pieces[1]
	assert.Equal(t, map[int]float64{0: 2}, wall.Fixed)
	assert.True(t, wall.OnBoundary())
	assert.False(t, cut.OnBoundary())
	points := wall.Sample(3, 0)
	assert.Equal(t, [][]float64{{1, 1, 1}, {0, 0, 0}}, points.Normal)
	assert.NotContains(t, wall.Holds(points), false)
	assert.NotContains(t, cut.Holds(points), true)
	assert.Nil(t, cut.Sample(3, 0).Normal)
}

func TestASmallHoleGetsAFairShare(t *testing.T) {
	p := pdetest.Problem(t, "x: 0, 2", "y: 0, 1", "inside: (x - 0.7)^2 + (y - 0.4)^2 >= 1e-8", "at boundary: u = 0")
	points := p.Sample(pdetest.Last(p), 400, 0)
	assert.InDelta(t, 0.09, pdetest.ShareOf(t, p, "abs(x - 0.7) + abs(y - 0.4) < 1e-3", points), 0.01)
	assert.InDelta(t, 2, pdetest.ShareOf(t, p, "y <= 0", points)/pdetest.ShareOf(t, p, "x <= 0", points), 0.1)
}

func TestPlacesThatAreFiniteSets(t *testing.T) {
	for place, want := range map[string][][]float64{
		"x = 0.3 and y = 0":                {{0.3}, {0}},
		"x^2 = 0.25 and y = x":             {{-0.5, 0.5}, {-0.5, 0.5}},
		"x + y = 1 and x - 2*y = 0.25":     {{0.75}, {0.25}},
		"boundary and y = 0":               {{-1, 1}, {0, 0}},
		"x = 1 + 1e-10 and sin(pi*y) = 1":  {{1}, {0.5}},
		"x = 0 and y = 0; x = 1 and y = 1": {{0, 1}, {0, 1}},
	} {
		p := pdetest.Problem(t, "x: -1, 1", "y: -1, 1", "at "+place+": u = 0")
		points := p.Sample(pdetest.Last(p), 100, 0)
		assert.Zero(t, p.Dimension(pdetest.Last(p)), place)
		require.Equal(t, len(want[0]), points.Len(), place)
		assert.InDeltaSlice(t, want[0], points.X[0], 1e-8, place)
		assert.InDeltaSlice(t, want[1], points.X[1], 1e-7, place)
	}
}

func TestEdgesIncludeTheirEndsWhereAConditionCanHold(t *testing.T) {
	p := pdetest.Problem(t, "x: 0, 1", "y: 0, 1", "at y = 1: u = x", "at x = 0; x = 1: u = 0", "at y = 0 and x > 0.5: u_y = 1/(1 - x)")
	lid := p.Sample(&p.Terms[0], 50, 0).X[0]
	assert.Contains(t, lid, 0.0)
	assert.NotContains(t, lid, 1.0, "the wall says 0 there")
	floor := p.Sample(pdetest.Last(p), 50, 0).X[0]
	assert.Greater(t, floats.Min(floor), 0.5+geometry.Tolerance)
	assert.Less(t, floats.Max(floor), 1.0)
}

func TestTheBoundaryMovesWithANarrowedDomain(t *testing.T) {
	p := pdetest.Problem(t, "x: -5, 5", "t: 0, 20", "at x = 5: u = 0", "at boundary: u_n = 0")
	narrow := p.On(p.Domain.Narrow(0, -1, 2).Narrow(1, 0, 5))
	assert.Zero(t, narrow.Sample(&p.Terms[0], 10, 0).Len())
	walls := narrow.Sample(pdetest.Last(p), 100, 0)
	assert.Equal(t, pdetest.ValuesOf(t, p, "if(x < 0, -1, 2)", walls), walls.X[0])
	assert.Equal(t, pdetest.ValuesOf(t, p, "sign(x)", walls), walls.Normal[0])
	assert.Equal(t, 5.0, floats.Max(walls.X[1]))
	assert.Equal(t, 20.0, floats.Max(p.Sample(pdetest.Last(p), 100, 0).X[1]))
}

func TestShellsAndMovingWalls(t *testing.T) {
	p := pdetest.Problem(t, "ball x: 1, 6", "inside: norm(x) >= 0.5", "at norm(x) = 1: u = 0", "at boundary: u_n = 0")
	assert.Less(t, pdetest.Largest(pdetest.ValuesOf(t, p, "sqrt(1 - norm(x))", p.Sample(&p.Terms[0], 300, 0))), 1e-7)
	points := p.Sample(pdetest.Last(p), 300, 0)
	assert.InDeltaSlice(t, pdetest.ValuesOf(t, p, "if(norm(x) < 0.7, -2, 1)*x1", points), points.Normal[0], 1e-14)
	assert.Greater(t, pdetest.ShareOf(t, p, "norm(x) < 0.7", points), 0.15)

	p = pdetest.Problem(t, "x: 0, 2e-6", "t: 0, 1e4", "inside: x <= 1e-6*sqrt(1 + t/1e4)", "at boundary: u_n = 0")
	points = p.Sample(pdetest.Last(p), 300, 0)
	assert.InDeltaSlice(t, pdetest.ValuesOf(t, p, "if(x > 0, 1, -1)", points), points.Normal[0], 1e-15)
	assert.InDelta(t, 0.5, pdetest.ShareOf(t, p, "x > 0", points), 0.02)
}

func TestEveryGaussRuleIsExactForALine(t *testing.T) {
	for order := 1; order <= 400; order++ {
		assert.InDelta(t, 2, floats.Dot(geometry.Gauss(order, expr.Span{Low: 0, High: 2})), 1e-13, order)
	}
}

func TestIntegralsAreOfHighOrder(t *testing.T) {
	square, cube := []string{"x: -1, 1", "y: -1, 1"}, []string{"x: -1, 1", "y: -1, 1", "z: -1, 1"}
	for _, c := range []struct {
		domain, more []string
		solution     string
		tolerance    float64
		most         int
	}{
		{[]string{"x: 0, 2"}, []string{"at: 2*integral(u^2) - integral(x)/2 = exp(4) - 2"}, "exp(x)", 1e-12, 300},
		{[]string{"x: 0, 2"}, []string{"at: integral(if(x < 0.7, u, 0)) = exp(0.7) - 1"}, "exp(x)", 1e-13, 400},
		{square, []string{"at: integral(u) = 4*sinh(1)*sin(3)/3"}, "exp(x)*cos(3*y)", 1e-13, 1100},
		{square, []string{"inside: x^2 + y^2 <= 1", "at: integral(u) = pi*(1 - exp(-1)) + pi*exp(0.2)"}, "exp(-x^2 - y^2) + exp(x + 0.2)*cos(y)", 1e-9, 1100},
		{square, []string{"inside: (x - 0.3)^2 + y^2 >= 0.04", "inside: (x + 0.6)^2 + (y - 0.5)^2 >= 1e-4", "at: integral(u) = 4 - pi*(0.04*1.3 + 1e-4*0.4)"}, "1 + x", 1e-9, 4000},
		{square, []string{"inside: abs(x) + abs(y) <= 1", "at: integral(u) = 1/3"}, "x^2", 1e-9, 2000},
		{square, []string{"inside: x <= 0 or y <= 0", "at: integral(u) = -0.5"}, "x", 1e-9, 2000},
		{cube, []string{"inside: x^2 + y^2 + z^2 <= 1", "at: integral(u) = 4*pi/15"}, "y^2", 1e-8, 4200},
		{[]string{"ball x: 1, 2"}, []string{"at: integral(u) = 2*pi"}, "exp(norm(x))", 1e-13, 1200},
		{[]string{"ball x: 2, 3"}, []string{"at: integral(u) = 4*pi*(2*cosh(2) - sinh(2))"}, "exp(x1)", 1e-11, 4200},
		{[]string{"ball x: 1, 6"}, []string{"at: integral(u) = pi^3/8"}, "norm(x)^2", 1e-3, 4200},
		{[]string{"ball x: 1, 6, radius"}, []string{"at: integral(u) = pi^3/8"}, "norm(x)^2", 1e-2, 4200},
		{[]string{"x: 0, 1", "t: 0, 1"}, []string{"at: t*diff(integral(u), t) = t*exp(t)/2"}, "x*exp(t)", 1e-13, 400},
		{[]string{"x: 0, 1", "t: 0, 1"}, []string{"at t = 0; t = 1: integral(u) = 0.5 + t"}, "x + t^2", 1e-13, 600},
		{[]string{"x: 0, 2", "t: 0, 1"}, []string{"inside: x <= 1 + t", "at: integral(u) = (1 + t)^2/2"}, "x", 1e-13, 400},
	} {
		p := pdetest.Problem(t, append(c.domain[:len(c.domain):len(c.domain)], c.more...)...)
		points := p.Sample(pdetest.Last(p), 200, 0)
		require.True(t, pdetest.Last(p).Integral)
		require.Positive(t, points.Group, c.more)
		assert.LessOrEqual(t, points.Len(), c.most, c.more)
		assert.NotContains(t, p.Domain.Contains(points), false, c.more)
		residual := pdetest.SolvedBy(p, pdetest.Parse(t, p, c.solution), points, pdetest.Last(p).Residuals...)[0]
		for i := 0; i < points.Len(); i += points.Group {
			assert.InDelta(t, 0, floats.Dot(residual[i:i+points.Group], points.Weight[i:i+points.Group]), c.tolerance, c.more)
		}
	}
}

func TestThinFeaturesAreFound(t *testing.T) {
	for source, core := range map[string]string{
		"exp(-((x - 0.3)/1e-4)^2)":                        "abs(x - 0.3) < 1e-4",
		"if(abs(x - 0.3) < 1e-4, 1, 0)":                   "abs(x - 0.3) < 1e-4",
		"if(x > 0.3 and x < 0.3001, u, 0)":                "0.3 < x < 0.3001",
		"if(x > 0.3, 1, 0) - if(x > 0.3001, 1, 0)":        "0.3 < x < 0.3001",
		"max(0, 1 - 1e4*abs(y - 0.7))":                    "abs(y - 0.7) < 1e-4",
		"u*tanh((x - 0.6)*1e5)":                           "abs(x - 0.6) < 2e-5",
		"1/(1e-10 + (x - 0.2)^2)":                         "abs(x - 0.2) < 3e-5",
		"exp(-x/1e-5)":                                    "x < 2e-5",
		"exp(-1e8*((x - 0.3)^2 + (y - 0.6)^2))":           "(x - 0.3)^2 + (y - 0.6)^2 < 4e-8",
		"sech(1e3*sqrt(x^2 + (y - 0.5)^2 + (t - 1)^2))":   "x^2 + (y - 0.5)^2 + (t - 1)^2 < 1e-5",
		"exp(-1e8*(x - 0.3)^2)*exp(-1e8*(y - 0.6)^2)":     "(x - 0.3)^2 + (y - 0.6)^2 < 4e-8",
		"if(abs(x - 0.3) < 1e-3 and abs(y) < 1e-3, 1, 0)": "abs(x - 0.3) < 1e-3 and y < 1e-3",
	} {
		p := pdetest.Problem(t, "x: 0, 1", "y: 0, 1", "t: 0, 1", "equation: u_t = "+source)
		best := 0.0
		for _, thin := range p.Thin() {
			assert.Equal(t, "e0", thin.Term)
			best = max(best, pdetest.ShareOf(t, p, core, p.SampleThin(thin, 200, 0)))
		}
		assert.Greater(t, best, 0.03, source)
	}

	p := pdetest.Problem(t, "x: 0, 1", "y: 0, 1", "at boundary: u_n = exp(-1e8*((x - 0.3)^2 + y^2))")
	thin := p.Thin()
	require.Len(t, thin, 1)
	points := p.SampleThin(thin[0], 50, 0)
	assert.InDelta(t, 1, pdetest.ShareOf(t, p, "abs(x - 0.3) < 1e-3 and y <= 0", points), 1e-9)
	assert.Equal(t, -50.0, floats.Sum(points.Normal[1]))
}

func TestSmoothProblemsHaveNothingThin(t *testing.T) {
	for _, source := range []string{
		"sin(pi*x)*exp(-t)", "exp(-20*((x - 0.5)^2 + y^2 + t^2))", "if(x < 0.3, 1, 10)", "abs(x) + max(y, 0) + abs(x - y)", "1/x + 1/sqrt(1 - t)",
		"sech(15*(x - t))^2", "1/(1 + 25*x^2)", "if(x < y, 1, if(x > y, 2, 3))", "exp(15*x - 10*t)", "if(x < 0.5, 1, 0) + if(x > 0.5, 1, 0)",
	} {
		assert.Empty(t, pdetest.Problem(t, "x: 0, 1", "y: 0, 1", "t: 0, 1", "equation: u_t = "+source, "at boundary; t = 0: u = "+source).Thin(), source)
	}
	assert.Empty(t, pdetest.BallProblem(t, 10).Thin())
}

func holes(b *testing.B) *pde.Problem {
	return pdetest.Problem(b, "x: -1, 1", "y: -1, 1", "inside: (x - 0.5)^2 + (y - 0.5)^2 >= 0.04", "inside: (x - 0.4)^2 + (y + 0.4)^2 >= 0.16",
		"equation: laplace(u) = exp(-1e8*(x^2 + y^2))", "at boundary: u_n = 0")
}

func BenchmarkGeometry(b *testing.B) {
	p, ball := holes(b), pdetest.BallProblem(b, 100)
	for name, work := range map[string]func(){
		"load":     func() { holes(b) },
		"interior": func() { p.Domain.Sample(4000, 0) },
		"boundary": func() { p.Sample(pdetest.Last(p), 4000, 0) },
		"sphere":   func() { ball.Sample(pdetest.Last(ball), 4000, 0) },
		"thin":     func() { p.Thin() },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
		})
	}
}
