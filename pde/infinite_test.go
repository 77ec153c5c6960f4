package pde_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
	"github.com/gopinn/gopinn/pde/internal/pdetest"
)

func TestATailMapsBothWays(t *testing.T) {
	a := geometry.Axis{Low: math.Inf(-1), High: math.Inf(1)}.WithTails(3)
	position, x := a.Position(expr.Coordinate(0)), expr.Coordinate(0)
	rapid.Check(t, func(t *rapid.T) {
		want := math.Sinh(rapid.Float64Range(-12, 12).Draw(t, "distance"))
		s := []float64{a.Tails.Coordinate(want)}
		assert.InDelta(t, want, a.Tails.Position(s[0]), 1e-10*math.Abs(want))
		assert.InDelta(t, want, expr.Scalar(position)(s), 1e-10*math.Abs(want))
		assert.InDelta(t, 1, expr.Scalar(expr.Mul(expr.Along(position, 0), a.Shrinkage(x)))(s), 1e-9)
	})
	assert.Equal(t, a.High, a.Tails.Coordinate(math.Inf(1)))
}

func TestTheCoreIsSizedByTheProblem(t *testing.T) {
	for length, lines := range map[float64][]string{
		1e-9: {"equation: u_xx = u/1e-18"},
		0.06: {"t: 0, 3600", "equation: u_t = 1e-6*u_xx"},
		500:  {"t: 0, 100", "equation: u_t + 5*u_x = 1e-3*u_xx"},
		70:   {"equation: u_xx = u - exp(-(x - 70)^2)"},
		1e4:  {"equation: u_xx = u", "at x = 1e4: u = 1"},
		1:    {"equation: u_xx = (1 + 1e-12*x)*u"},
	} {
		reach := pdetest.Problem(t, append([]string{"x: 0, inf"}, lines...)...).Domain.Core().Axes[0].High
		assert.True(t, reach > length && reach <= 8*length, "%v: %g", lines, reach)
	}
}

func requireExact(t *testing.T, bound float64, problems map[string]string) {
	t.Helper()
	for name, text := range problems {
		t.Run(name, func(t *testing.T) { assert.Less(t, runtest.Solve(t, text).Stages[0].RelL2, bound) })
	}
}

func TestSolutionsOnInfiniteIntervals(t *testing.T) {
	requireExact(t, 1e-9, map[string]string{
		"a half-space": `
			domain = { x = [0, inf], t = [0, 3600] }
			equations.heat = "u_t = 1e-6*u_xx"
			conditions.face = { at = "x = 0", equation = "u = 400" }
			conditions.start = { at = "t = 0", equation = "u = 300" }
			reference.u = "400 - 100*erf(x/sqrt(4e-6*t))"`,
		"outside a sphere": `
			domain.r = [0.01, inf]
			equations.laplace = "u_rr + 2*u_r/r = 0"
			conditions.ends = { at = "boundary", equation = "u = 0.01/r" }
			reference.u = "0.01/r"`,
		"a front": `
			domain.z = [-inf, inf]
			unknowns.c = 0.1
			equations.nagumo = "u_zz + c*u_z + u*(1 - u)*(u - 0.25) = 0"
			conditions.behind = { at = "z = -inf", equation = "u = 1" }
			conditions.ahead = { at = "z = inf", equation = "u = 0" }
			conditions.middle = { at = "z = 0", equation = "u = 0.5" }
			reference.u = "1/(1 + exp(z/sqrt(2)))"`,
		"a soliton": `
			domain.x = [-inf, inf]
			unknowns.mu = -0.3
			equations.nls = "-u_xx/2 - u^3 = mu*u"
			conditions.norm.equation = "integral(u^2) = 2"
			conditions.crest = { at = "x = 0", equation = "u_x = 0" }
			reference.u = "sech(x)"`,
		"two materials": `
			domain.x = [-inf, 0]
			equations.fin = "diff(if(x > -1, 1, 4)*u_x, x) = u"
			conditions.root = { at = "x = 0", equation = "u = 1" }
			reference.u = "if(x > -1, cosh(1 + x) + 2*sinh(1 + x), exp((1 + x)/2))/(cosh(1) + 2*sinh(1))"`,
		"all of time": `
			domain.t = [0, inf]
			equations.growth = "u_t = u*(1 - u)"
			conditions.start = { at = "t = 0", equation = "u = 0.1" }
			reference.u = "1/(1 + 9*exp(-t))"`,
	})
}

func TestBlasiusGrowsWithTheSlopeThatIsAsked(t *testing.T) {
	const shear, displacement = 0.332057336215196, 1.7207876575205
	for _, equations := range []string{`
		fields = ["f"]
		equations.blasius = "f_xxx + f*f_xx/2 = 0"
		conditions.far = { at = "x = inf", equation = "f_x = 1" }`, `
		fields = ["f", "g"]
		equations = { speed = "f_x = g", blasius = "g_xx + f*g_x/2 = 0" }
		conditions.far = { at = "x = inf", equation = "g = 1" }`,
	} {
		dir := t.TempDir()
		r := runtest.Finish(t, runtest.Parse(t, equations+`
			domain.x = [0, inf]
			conditions.wall = { at = "x = 0", equation = ["f = 0", "f_x = 0"] }
			outputs = { shear = { at = "x = 0", value = "f_xx" }, displacement = { at = "x = 100", value = "x - f" } }`), dir)
		assert.InDelta(t, shear, r.Outputs["shear"], 1e-10)
		assert.InDelta(t, displacement, r.Outputs["displacement"], 1e-9)
		s, err := gopinn.Open(dir)
		require.NoError(t, err)
		p, err := s.Predict(gopinn.Query{Points: map[string][]float64{"x": {1000}}})
		require.NoError(t, err)
		assert.InDelta(t, 1000-displacement, p.Column("f")[0], 1e-8)
	}
}

func TestModesOutputsAndDataReachInfinity(t *testing.T) {
	r := runtest.Solve(t, `
		domain.x = [-inf, inf]
		unknowns.E = { modes = 3 }
		equations.oscillator = "-u_xx + x^2*u = E*u"`)
	assert.InDeltaSlice(t, []float64{1, 3, 5}, r.Modes["E"], 1e-10)

	file := runtest.Write(t, "x,u\n0.5,0.8607079764250578\n2,0.5488116360940264\n30,0.00012340980408667956\n", t.TempDir(), "u.csv")
	r = runtest.Solve(t, `
		domain.x = [0, inf]
		unknowns.k = 1
		equations.fin = "u_xx = k^2*u"
		conditions.root = { at = "x = 0", equation = "u = 1" }
		data.probes.file = '`+filepath.ToSlash(file)+`'
		outputs = { moment = "integral(x*u)", slow = "integral(1/(1 + x^2))" }`)
	assert.InDelta(t, 0.3, r.Unknowns["k"], 1e-9)
	assert.InDelta(t, 1/0.09, r.Outputs["moment"], 1e-6)
	assert.InDelta(t, math.Pi/2, r.Outputs["slow"], 1e-9)
}

func TestALimitThatIsNotReachedFails(t *testing.T) {
	done := runtest.Attempt(t, runtest.Parse(t, `
		domain.x = [0, inf]
		equations.fin = "u_xx = u"
		conditions.ends = { at = "boundary", equation = "u = 1" }`), gopinn.Options{Out: t.TempDir()}, nil)
	runtest.RequireStatus(t, 3, done.Outcome, "not met together")
}

func TestWhatInfiniteIntervalsCannotState(t *testing.T) {
	for words, lines := range map[string][]string{
		"does not reach x = -inf": {"at x = -inf: u = 0"},
		"grows without bound":     {"at x = inf: u = x"},
		"can only be zero":        {"at x = inf: u_xx = 1"},
		"time needs finite":       {"t: 0, inf"},
		"must stay near":          {"y: 0, inf", "inside: y < x"},
	} {
		assert.Contains(t, pdetest.Refusal(t, pdetest.Statement(append([]string{"x: 0, inf", "equation: u_xx = u"}, lines...)...)), words)
	}
	assert.Contains(t, pdetest.Refusal(t, pdetest.WithTable(pdetest.Table(5, 1e3, math.Sqrt), "x: 0, inf", "equation: u_xx = u - q(x)")), "extend the table")
}
