package patches_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/internal/patches"
	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

const square = "domain = { x = [0, 1], y = [0, 1] }\n"

// bench is a problem, its solver and the present model.
type bench struct {
	*testing.T
	*patches.Solver
	problem *pde.Problem
	model   *models.Model
}

func begin(t *testing.T, text string) *bench {
	e, err := experiments.Parse("test", []byte("accept = inf\n"+text), "")
	require.NoError(t, err)
	b, prior := &bench{T: t, problem: e.Problem}, scales.Fields(e.Problem, scales.FirstGuesses(e.Problem))
	b.Solver, err = patches.New(testbed.Open(t, "go"), b.problem, prior)
	require.NoError(t, err)
	b.model, err = patches.Start(b.problem, prior, false)
	require.NoError(t, err)
	if f := b.model.Fit; f != nil { // No policy tightens it here.
		f.Slack, f.Held = 2e-4, false
	}
	return b
}

// refine gives every patch one degree, and halves along all axes the boxes that hold a point.
func (b *bench) refine(degree int, point ...float64) *bench {
	var refinements []patches.Refinement
	for _, patch := range b.model.Patches.List {
		r, holds := patches.Refinement{Boxes: []expr.Box{patch.Box}}, point != nil
		for axis, s := range patch.Box {
			r.Degrees[axis], holds = degree, holds && s.Low <= point[axis] && point[axis] <= s.High
			for i := range len(r.Boxes) {
				below, above := mesh.Cut(r.Boxes[i], axis, s.At(0.5))
				r.Boxes = append(r.Boxes, above)
				r.Boxes[i] = below
			}
		}
		if !holds {
			r.Boxes = nil
		}
		refinements = append(refinements, r)
	}
	var err error
	b.model, err = b.Refine(b.model, refinements)
	require.NoError(b, err)
	return b
}

func (b *bench) solve() *bench {
	for i, step := 0, (patches.Step{Left: 1}); i < 12 && !step.Exact && step.Left > 1e-11; i++ {
		var err error
		b.model, step, err = b.Step(b.model, patches.Attempt{Load: 1, Damping: 1, Wanted: 1e-13})
		require.NoError(b, err)
	}
	return b
}

// examine returns what is measured of the richer model, which becomes the present one.
func (b *bench) examine() estimate.Measurements {
	a, err := b.Assess(b.model, 1)
	require.NoError(b, err)
	m, err := b.Examine(a)
	require.NoError(b, err)
	b.model = a.Richer
	return m
}

func (b *bench) values(text string) []float64 {
	e, err := b.problem.Parse(text)
	require.NoError(b, err)
	values, err := b.model.EvaluatePatches(b.problem, b.problem.Domain.Sample(4000, 1), e)
	require.NoError(b, err)
	return values[0]
}

// miss returns how far u is from the definition exact, as a share of how much that varies.
func (b *bench) miss() float64 {
	misses := b.values("u - exact")
	return floats.Norm(misses, 2) / math.Sqrt(float64(len(misses))) / stat.StdDev(b.values("exact"), nil)
}

// kinds has a problem for each kind of row. All are nonlinear, and the solution of each is u = exact.
var kinds = map[string]string{
	"a system with a field of fewer coordinates": square + `
fields = { u = ["x", "y"], v = ["x", "y"], w = ["x"] }
define.exact = "exp(x)*sin(y)"
equations.a = "laplace(u) + u*v_x = exact*y"
equations.b = "laplace(v) + v_xy*u = exact + w - x^2"
equations.c = "w_xx + w^2 = 2 + x^4"
conditions.walls = { at = "boundary", equation = ["u = exact", "v = x*y"] }
conditions.ends = { at = ["x = 0", "x = 1"], equation = "w = x" }`,
	"unknowns and data": square + `
unknowns = { k = 1.5, c = 0.5 }
define.exact = "exp(x + y)"
equations.a = "laplace(u) = k*u"
conditions.walls = { at = "boundary", equation = "u = c*exact" }
data.probes = { u = "exact", points = 9 }`,
	"an eigenvalue and an integral": `
domain = { x = [0, 1] }
unknowns.k = 8
define.exact = "sin(pi*x)"
equations.a = "-u_xx = k*u"
conditions.walls = { at = "boundary", equation = "u = 0" }
conditions.size = { equation = "integral(u + u^2) = 2/pi + 0.5" }`,
	"periodic sides": `
domain = { x = [0, 1], y = [0, 1], periodic = ["x"] }
define.exact = "0.2*y^2*sin(2*pi*x + 0.3)"
equations.a = "laplace(u) - u^3 = laplace(exact) - exact^3"
conditions.walls = { at = "boundary", equation = "u = exact" }`,
	"cut cells and a condition at a point": `
domain = { x = [0, 1], y = [0, 1], inside = ["(x - 0.1)^2 + (y - 0.05)^2 >= 0.2"] }
define.exact = "0.3*exp(x)*sin(y)"
equations.a = "div((1 + u^2)*grad(u)) = div((1 + exact^2)*grad(exact))"
conditions.walls = { at = "boundary", equation = "u_n + u = diff(exact, n) + exact" }
conditions.point = { at = "x = 0.8 and y = 0.7", equation = "exp(u) = exp(exact)" }`,
	"a curved interface": square + `
define.s = "y - 0.3 - 0.4*x^2"
define.exact = "x + if(s < 0, s^2, 0)"
equations.a = "laplace(u) - u^3 = laplace(exact) - exact^3"
conditions.walls = { at = "boundary", equation = "u = exact" }`,
	"a coefficient that jumps across a curve": square + `
define.s = "y - 0.3 - 0.4*x^2"
define.k = "if(s < 0, 5, 1)"
define.exact = "if(s < 0, s/5, s)"
fields = ["u", "p", "q"]
equations = { a = "p_x + q_y - u^3 = -0.8 - exact^3", b = "p = k*u_x", c = "q = k*u_y" }
conditions.walls = { at = "boundary", equation = "u = exact" }`,
	"fourth order": square + `
define.exact = "exp(x)*sin(y)"
equations.a = "laplace(laplace(u)) + u^3 = exact^3"
conditions.walls = { at = "boundary", equation = ["u = exact", "u_n = diff(exact, n)"] }`,
	"three coordinates": `
domain = { x = [0, 1], y = [0, 1], z = [0, 1] }
define.exact = "x*y*z + x^2"
equations.a = "laplace(u) - u^2 = 2 - exact^2"
conditions.walls = { at = "boundary", equation = "u = exact" }`,
}

func TestTheJacobianIsTheSlopeOfTheResiduals(t *testing.T) {
	const h = 1e-5
	for name, text := range kinds {
		t.Run(name, func(t *testing.T) {
			b, rng := begin(t, text), rand.New(rand.NewPCG(1, 1))
			for range 2 { // First a box may lie on both sides of a periodic face, and then a face joins boxes of two sizes.
				x := append(b.refine(4).model.Patches.Coefficients(), b.model.UnknownValues()...)
				v, moved := make([]float64, len(x)), make([]float64, len(x))
				for i := range x {
					x[i], v[i] = x[i]+0.1*rng.NormFloat64(), rng.NormFloat64()/10
				}
				residual, push, err := b.Linearised(b.model, x, 0.7)
				require.NoError(t, err)
				want := residual(floats.AddScaledTo(moved, x, h, v))
				floats.Sub(want, residual(floats.AddScaledTo(moved, x, -h, v)))
				floats.Scale(1/(2*h), want)
				assert.True(t, floats.EqualApprox(want, push(v), 1e-5), "they differ by %g", floats.Distance(want, push(v), math.Inf(1)))
				b.refine(4, 0.9, 0.4, 0.1).refine(4, 0.9, 0.4, 0.1)
			}
		})
	}
}

func TestEachKindOfRowLeadsToTheExactSolution(t *testing.T) {
	for name, text := range kinds {
		t.Run(name, func(t *testing.T) {
			b, degree := begin(t, text), 9
			if len(b.problem.Domain.Axes) == 3 {
				degree = 3
			}
			m := b.refine(degree, 0.9, 0.4, 0.1).solve().examine()
			assert.Less(t, b.miss(), 1e-6)
			assert.Less(t, m.Score(), 1e-5)
			assert.False(t, m.Undetermined())
		})
	}
}

func dirichlet(domain, exact string) string {
	return fmt.Sprintf(`%s
define.exact = "%s"
equations.a = "laplace(u) = laplace(exact)"
conditions.walls = { at = "boundary", equation = "u = exact" }`, domain, exact)
}

func TestTheEstimateIsNearTheTrueError(t *testing.T) {
	const corner = `
domain = { x = [-1, 1], y = [-1, 1], inside = ["x <= 0 or y >= 0"] }
define.exact = "(x^2 + y^2)^(1/3)*cos(4/3*atan((x + y)/(sqrt(2*x^2 + 2*y^2) + y - x)))"
equations.a = "laplace(u) = 0"
conditions.walls = { at = "boundary", equation = "u = exact" }`
	for name, c := range map[string]struct {
		text           string
		degree, levels int // Of halving towards the origin.
	}{
		"a wave":                {dirichlet(square, "sin(7*x + 1)*cos(5*y)"), 10, 0},
		"a wave on more boxes":  {dirichlet(square, "sin(7*x + 1)*cos(5*y)"), 7, 2},
		"a near pole":           {dirichlet(square, "log((x + 0.2)^2 + (y + 0.1)^2)"), 8, 1},
		"a layer":               {dirichlet("domain = { x = [0, 1] }", "exp(-40*x)"), 8, 2},
		"a hole":                {dirichlet(`domain = { x = [0, 1], y = [0, 1], inside = ["(x - 0.4)^2 + (y - 0.55)^2 >= 0.04"] }`, "log((x - 0.4)^2 + (y - 0.55)^2)"), 7, 0},
		"a corner":              {corner, 6, 1},
		"a corner that is fine": {corner, 6, 6},
	} {
		t.Run(name, func(t *testing.T) {
			b := begin(t, c.text).refine(c.degree)
			for range c.levels {
				b.refine(c.degree, 0, 0)
			}
			estimated := b.solve().examine().Error
			assert.Greater(t, estimated, b.miss()/3)
			assert.Less(t, estimated, 3*b.miss())
		})
	}
}

func TestWhatTheConditionsLeaveFreeIsFound(t *testing.T) {
	const laplace = square + `equations.a = "laplace(u) = 0"` + "\n"
	for name, c := range map[string]struct {
		text string
		free bool
	}{
		"all walls":         {laplace + `conditions.walls = { at = "boundary", equation = "u = x*y" }`, false},
		"a forgotten wall":  {laplace + `conditions.walls = { at = ["x = 0", "x = 1", "y = 0"], equation = "u = x*y" }`, true},
		"fluxes alone":      {laplace + `conditions.walls = { at = "boundary", equation = "u_n = n_x" }`, true},
		"fluxes and a mean": {laplace + `conditions = { walls = { at = "boundary", equation = "u_n = n_x" }, mean = { equation = "integral(u) = 0" } }`, false},
		"a resonance":       {square + `equations.a = "laplace(u) + 2*pi^2*u = 2*pi^2*x"` + "\n" + `conditions.walls = { at = "boundary", equation = "u = x" }`, true},
		"near a resonance":  {square + `equations.a = "laplace(u) + 19.73*u = 19.73*x"` + "\n" + `conditions.walls = { at = "boundary", equation = "u = x" }`, false},
	} {
		t.Run(name, func(t *testing.T) {
			m := begin(t, c.text).solve().examine()
			assert.Equal(t, c.free, m.Undetermined(), "%+v", m.Mode)
		})
	}
}

func TestEachWallHasItsConditionsCounted(t *testing.T) {
	const (
		cube   = `domain = { x = [-1, 1], y = [-1, 1], z = [-1, 1], inside = ["x^2 + y^2 >= 0.1"] }` + "\n"
		stokes = square + `fields = ["u", "v", "p"]
equations = { a = "laplace(u) = p_x", b = "laplace(v) = p_y", c = "u_x + v_y = 0" }
conditions.level = { at = "x = 0.5 and y = 0.5", equation = "p = 0" }
conditions.walls = { at = ["x = 0", "x = 1", "y = 0"], equation = ["u = 0", "v = 0"] }` + "\n"
		open = `conditions.walls = { at = ["x = 1", "y = 0", "y = 1"], equation = "u = y" }` + "\n"
	)
	for name, c := range map[string]struct{ text, want string }{
		"a forgotten bore": {cube + `equations.a = "laplace(u) = 0"
conditions.walls = { at = "boundary and x^2 + y^2 > 0.1", equation = "u = x*y" }`, "0 of the 1"},
		"a short gap": {square + `equations.a = "laplace(u) = 0"` + "\n" + open + `conditions.more = { at = "x = 0 and y < 0.97", equation = "u = y" }`, "0 of the 1"},
		"a plate with one condition": {square + `equations.a = "laplace(laplace(u)) = 1"
conditions.walls = { at = "boundary", equation = "u = 0" }`, "1 of the 2"},
		"a lid with one velocity":  {stokes + `conditions.lid = { at = "y = 1", equation = "v = 0" }`, "1 of the 2"},
		"a lid with both":          {stokes + `conditions.lid = { at = "y = 1", equation = ["u = x*(1 - x)", "v = 0"] }`, ""},
		"an axis":                  {square + `equations.a = "u_xx + u_x/x + u_yy = 0"` + "\n" + open, ""},
		"an axis, multiplied out":  {square + `equations.a = "x*laplace(u) + u_x = 0"` + "\n" + open, ""},
		"the end of a wave's path": {square + `equations.a = "u_xx = u_yy"` + "\n" + open + `conditions.more = { at = "x = 1", equation = "u_x = 0" }`, ""},
		"an outflow":               {square + `equations.a = "u_x + 1e-7*laplace(u) = 0"` + "\n" + open, ""},
	} {
		t.Run(name, func(t *testing.T) {
			wall := begin(t, c.text).solve().examine().Mode.Wall
			assert.Equal(t, c.want == "", wall == "", wall)
			assert.Contains(t, wall, c.want)
		})
	}
}

func TestASwitchThatOnlyTouchesZeroNeedsNoBoxes(t *testing.T) {
	b := begin(t, square+`equations.a = "laplace(u) = 0"
conditions.walls = { at = "boundary", equation = "u = sqrt(abs(sqrt((x + 1)^2 + y^2) + sqrt((x - 2)^2 + y^2) - 3))" }`)
	assert.Less(t, len(b.model.Patches.List), 10)
}

func TestUnknownsThatTradeAgainstEachOtherHaveNoStandardError(t *testing.T) {
	m := begin(t, `
domain = { x = [0, 1] }
unknowns = { a = 1, b = 1, c = 1 }
equations.rod = "u_xx = a + b"
conditions.walls = { at = "boundary", equation = "u = c*x" }
data.probes = { u = "2*x^2", points = 20, noise = 0.001 }`).solve().examine()
	assert.True(t, math.IsInf(m.Unknowns[0].StandardError, 1) && math.IsInf(m.Unknowns[1].StandardError, 1), "%+v", m.Unknowns)
	assert.InDelta(t, 2, m.Unknowns[2].Value, 4*m.Unknowns[2].StandardError)
	assert.Less(t, m.Unknowns[2].StandardError, 0.01)
}

func TestAContradictionStaysUnmetOnFinerPatches(t *testing.T) {
	for source, contradicts := range map[string]bool{"4": false, "5": true} {
		b := begin(t, square+`equations.a = "laplace(u) = `+source+`"
conditions = { walls = { at = "boundary", equation = "u_n = 1" }, mean = { equation = "integral(u) = 0" } }`)
		for range 3 {
			unmet := b.refine(5, 0.3, 0.3).solve().examine().Unmet
			assert.True(t, contradicts && unmet > 5e-3 || !contradicts && unmet < 1e-10, "%s leaves %g", source, unmet)
		}
	}
}

func TestOffsetsAndUnitsChangeNothing(t *testing.T) {
	measure := func(origin, length, level, size float64) (miss float64, m estimate.Measurements) {
		b := begin(t, fmt.Sprintf(`
constants = { o = %e, l = %e, level = %e, size = %e }
domain = { x = ["o", "o + l"], y = ["o", "o + l"], inside = ["(x - o)^2 + (y - o)^2 >= 0.2*l^2"] }
define.exact = "level + size*log(((x - o)^2 + (y - o)^2)/l^2)"
equations.a = "laplace(u) = 0"
conditions.walls = { at = "boundary and x > o", equation = "u = exact" }
conditions.side = { at = "x = o", equation = "u_n = 0" }`, origin, length, level, size))
		m = b.refine(6).solve().examine()
		return b.miss(), m
	}
	miss, m := measure(0, 1, 0, 1)
	for _, c := range [][4]float64{{1000, 1, 0, 1}, {0, 1e-6, 0, 1}, {0, 1e5, 0, 1e-9}, {0, 1, 1e5, 1}, {-3e-3, 1e-5, 3e11, 1e9}} {
		otherMiss, other := measure(c[0], c[1], c[2], c[3])
		assert.InEpsilonSlice(t, []float64{miss, m.Error, m.Mode.Sensitivity}, []float64{otherMiss, other.Error, other.Mode.Sensitivity}, 0.05, c)
	}
}

func TestRefiningKeepsTheFunction(t *testing.T) {
	b := begin(t, kinds["a curved interface"]).refine(5).solve()
	before := b.values("u")
	assert.InDeltaSlice(t, before, b.refine(7, 0.5, 0.4).refine(7, 0.5, 0.4).values("u"), 1e-4)
}

func TestAnUnknownStopsAtItsBound(t *testing.T) {
	b := begin(t, `
domain = { x = [0, 1] }
unknowns.a = { start = 1, max = 3 }
define.exact = "1.5*x^2 + 0.5*x"
equations.rod = "u_xx = a"
conditions.walls = { at = "boundary", equation = "u = 2*x" }
data.probes = { u = "2*x^2", points = 20 }`)
	m := b.solve().examine()
	assert.Equal(t, 3.0, m.Unknowns[0].Value)
	assert.True(t, m.Unknowns[0].OnBound)
	assert.Less(t, b.miss(), 1e-6)
}

func TestTheTwoBanksOfASlitHavePatchesOfTheirOwn(t *testing.T) {
	for name, c := range map[string]struct{ inside, side string }{
		"straight": {"abs(y - 0.2 - 0.6*x) >= 1e-4", "y - 0.2 - 0.6*x"},
		"a notch":  {"y >= 0.2 + 0.61*x or y <= 0.2 + 0.59*x", "y - 0.2 - 0.6*x"},
		"an arc":   {"x^2 + y^2 <= 0.5 or x^2 + y^2 >= 0.501", "x^2 + y^2 - 0.5005"},
	} {
		b := begin(t, fmt.Sprintf(`
domain = { x = [0, 1], y = [0, 1], inside = ["%s"] }
define.exact = "if(%s < 0, x*y, 1 - x)"
equations.a = "laplace(u) = 0"
conditions.walls = { at = "boundary", equation = "u = exact" }`, c.inside, c.side))
		assert.Less(t, b.solve().miss(), 1e-8, name)
		assert.Less(t, b.refine(6, 0.5, 0.5).solve().miss(), 1e-8, name)
	}
}
