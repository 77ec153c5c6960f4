package pde_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/internal/pdetest"
)

func TestTextsHaveTheirUsualValues(t *testing.T) {
	p, at := pdetest.Plane(t), expr.PointsOf(3, []float64{0.5, -0.25, 0.125})
	for text, want := range map[string]float64{
		"-x^2": -0.25, "2^3^2": 512, "2**-1*4": 2, "1/2/4": 0.125, "1 - 2 - 3": -4, "2*-x": -1, "+x": 0.5,
		"1e-3": 0.001, ".5E+1": 5, "2.*x": 1, "1e−3": 0.001, "x − y": 0.75, "λ·π": 3 * math.Pi, "x² + x⁻¹": 2.25,
		"ln(x)": math.Log(0.5), "u_max": 6, "min(x, y, t)": -0.25, "y^3": -1.0 / 64,
		"if(0 < x < 1, 1, 2)": 1, "if(0 < y < 1, 1, 2)": 2, "if(x ≥ 0.5 and y > 0 or t <= 0.125, 1, 2)": 1,
		"if(lambda > 3, 1/(lambda - 3), 7)": 7, "wave_xt": math.Sin(0.375), "diff(x^3*y, x, y, x)": 3,
		"laplace(x^2*y^2*t)": 0.078125, "div(x*grad(x^2) - grad(y^2)/2)": 1, "norm(grad(3*x + 4*y + t))": 5,
		"dot(grad(x*y), grad(x))": -0.25,
	} {
		assert.InDelta(t, want, pdetest.ValuesOf(t, p, text, at)[0], 1e-15, text)
	}
}

func TestMistakesArePointedAtWithTheirFix(t *testing.T) {
	p := pdetest.Plane(t)
	for _, c := range []struct {
		text   string
		column int
		fix    string
	}{
		{"2x", 2, "2*x"}, {"(x + 1)(y)", 8, "write *"}, {"u''", 2, "u_xx"}, {"λ + lamda", 5, `"lambda"`}, {"uxx", 1, `"u_xx"`},
		{"sinn(x)", 1, `"sin"`}, {"sin x", 5, "sin(x)"}, {"sin^2(x)", 4, "sin(x)^2"}, {"u(x, t)", 1, "no arguments"},
		{"x*(1 + y", 3, "never closed"}, {"x)", 2, "closes nothing"}, {"x +", 4, "ends"}, {"0,5*x", 2, "point"},
		{"u_z", 1, "x, y, t"}, {"lambda_x", 1, "constant"}, {"du/dx", 1, "u_x"}, {"e^x", 1, "exp"}, {"|u|", 1, "abs"},
		{"u_{xx}", 3, "round"}, {"np.sin(x)", 3, "prefix"}, {"(x < 0)*2", 4, "if("}, {"if(x == 0, 1, 2)", 6, "inequality"},
		{"diff(u, x, 2)", 12, "repeat"}, {"grad(u)", 1, "vector"}, {"div(u)", 5, "gradient"}, {"x + 1/0", 3, "division by zero"},
		{"1e999", 1, "64 bits"}, {"sin(x, y)", 1, "1 argument"}, {"u_xxxxxxxxxxxxx", 1, "limited to 12"}, {"Δu", 1, "laplace(u)"},
		{"2(x + 1)", 2, "2*(...)"}, {"sin(πx)", 5, "π*x"}, {"uu_x", 1, "u*u"}, {"T_t", 1, `fields = ["T"]`}, {"U_t", 1, `"u"`},
		{"(u^2)_x", 6, "diff("}, {"erfc(x)", 1, "1 - erf(x)"}, {"arcsin(x)", 1, "atan(x/"}, {"sin^", 5, "ends"},
		{strings.Repeat("(", 300) + "x", 201, "nested"},
	} {
		_, err := p.Parse(c.text)
		var input *pde.InputError
		require.ErrorAs(t, err, &input, c.text)
		assert.Equal(t, c.column, input.Column, c.text)
		assert.Contains(t, input.Message, c.fix, c.text)
	}
}

func TestAnErrorShowsItsKeyAndColumn(t *testing.T) {
	assert.Equal(t, "equations.e0: column 7: unknown name \"alpah\"; did you mean \"alpha\"?\n    u_t = alpah*u\n          ^",
		pdetest.Refusal(t, pdetest.Statement("t: 0, 1", "constant alpha: 1", "equation: u_t = alpah*u")))
}

func TestStatementsThatAreRefused(t *testing.T) {
	for _, c := range [][]string{
		{"both a constant and a coordinate", "constant x: 1"},
		{"both a definition and a constant", "constant λ: 1", "define lambda: 2"},
		{"already has a meaning", "constant pi: 3"},
		{"cannot be a name", "constant a-b: 3"},
		{"a -> b -> a", "define a: b + 1", "define b: a"},
		{"move it to [define]", "constant c: 2*x"},
		{"holds no field", "equation: x = 1"},
		{"holds no field", "equation: u = u"},
		{"needs an =", "equation: u_x + u"},
		{"one =", "equation: u = u_x = 0"},
		{"only on the boundary", "equation: u_n = 0"},
		{"v appears in no", "field u: x, y", "field v: x"},
		{"nothing can determine it", "unknown k: 1"},
		{"not a coordinate", "periodic: z"},
		{"lower bound first", "z: 1, 0"},
		{"limited to 256", "ball z: 1, 1000000000"},
		{"leave nothing", "inside: x^2 + y^2 <= -1"},
		{"leave nothing", "inside: x + y > 1", "inside: x + y < 0.5"},
		{"201 inequalities", "inside: x < 2" + strings.Repeat(" and x < 2", pde.MaxWalls)},
		{"moving or free boundary", "inside: u > 0"},
		{"no point", "at x = 2: u = 0"},
		{"no point", "at x = 0; y = 1 and x > 1: u = 0"},
		{"no point", "at x^2 + y^2 = 9: u = 0"},
		{"no point", "at x = 0 and x = 1: u = 0"},
		{"no point", "inside: x^2 + y^2 >= 0.25", "at x = 0 and y = 0: u = 0"},
		{"separate pieces", "at sin(1e9*x) = 0: u = 0"},
		{"has none", "periodic: x, y", "at boundary: u = 0"},
		{`did you mean "boundary"`, "at boundry: u = 0"},
		{"is a region", "at x > 0: u = 0"},
		{"no place", "at: u = 0"},
		{"no outward normal", "at x = 0.5: u_n = 0"},
		{"no outward normal", "t: 0, 1", "at t = 0: u_n = 0"},
		{"no outward normal", "periodic: x", "at x = 0: u_n = 0"},
		{"cannot be differentiated", "at x = 0: diff(u_n, y) = 0"},
		{"linear in its integrals", "at: sqrt(integral(u^2)) = 1"},
		{"linear in its integrals", "at: integral(u)*integral(x*u) = 1"},
		{"nothing may vary", "at: integral(u) = u"},
		{"only time and parameters", "at x = 0: integral(u) = 1"},
		{"steps to expand", "z: 0, 1", "define f: tan(exp(u*x)/(1 + u^y)^z)", "equation: f_xxxxyyyyzzzz = 0"},
	} {
		assert.Contains(t, pdetest.Refusal(t, pdetest.Statement(append([]string{"x: 0, 1", "y: 0, 1", "equation: laplace(u) = 0"}, c[1:]...)...)), c[0], c)
	}
}

func TestDefinitionsThatDoubleStaySmall(t *testing.T) {
	lines := []string{"x: 0, 1", "define f0: x*u", "equation: f60_xx = 0"}
	for i := range 60 {
		lines = append(lines, fmt.Sprintf("define f%d: sin(f%d)*f%[2]d", i+1, i))
	}
	p := pdetest.Problem(t, lines...)
	assert.Less(t, len(expr.Compile(p.Terms[0].Residuals...).Steps), 3000)
	assert.Less(t, len(p.Format(p.Terms[0].Residuals[0])), 4000)
}

func TestDetermined(t *testing.T) {
	wave := []string{"x: -5, 5", "t: 0, 1", "equation: u_t + u_x - u_xxt = u*u_xxx"}
	assert.ErrorContains(t, pdetest.Problem(t, append(wave, "at t = 0: u = 1")...).Determined(), "along x")
	assert.ErrorContains(t, pdetest.Problem(t, append(wave, "at boundary: u = 1")...).Determined(), `"t = 0"`)
	for _, lines := range [][]string{
		append(wave[:3:3], "at t = 0: u = 1", "at x = 5: u = 1"),
		append(wave[:3:3], "at t = 0: u = 1", "periodic: x"),
		{"t: 0, 1", "equation: u_tt = -u", "at t = 0: u = 1"},
		{"x: 0, 1", "t: 0, 1", "equation: u_t = -x*u", "at t = 0: u = 1"},
		{"ball x: 1, 5", "equation: laplace(u) = 1", "at boundary: u = 0"},
	} {
		assert.NoError(t, pdetest.Problem(t, lines...).Determined(), lines)
	}
}

func TestSyntaxIsAsTyped(t *testing.T) {
	tree, err := pde.ParseSyntax("-lambda")
	require.NoError(t, err)
	assert.Equal(t, &pde.Syntax{Kind: "-", Text: "-", Args: []*pde.Syntax{{Kind: "name", Text: "lambda"}}}, tree)
	assert.Equal(t, "λ u", pde.Letter("lambda")+" "+pde.Letter("u"))
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"u_t + λ*u*u_x", "-x²/2e-3", "if(0 < x <= y or u > 1, wave_xx, 1)", "div(abs(u)*grad(u))", "diff(min(x, y)/u, x, t)", "2x", "(("} {
		f.Add(text)
	}
	p := pdetest.Plane(f)
	f.Fuzz(func(t *testing.T, text string) {
		e, err := p.Parse(text)
		if err != nil {
			var input *pde.InputError
			require.ErrorAs(t, err, &input)
			require.NotEmpty(t, err.Error())
			return
		}
		require.Len(t, expr.Evaluate(expr.Values{Points: p.Domain.Sample(2, 0)}, e)[0], 2)
		if shown := p.Format(e); len(shown) < pde.MaxNesting {
			pdetest.Parse(t, p, shown)
		}
	})
}
