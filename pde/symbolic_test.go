package pde

import (
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

// smooth draws the text of a function that is smooth and moderate everywhere.
func smooth(t *rapid.T, depth int, leaves ...string) string {
	if depth == 0 {
		return rapid.SampledFrom(leaves).Draw(t, "leaf")
	}
	form := rapid.SampledFrom([]string{
		"(%s + %s)", "(%s - %s)", "(%s*%s)", "(%s/(2 + sin(%s)))", "(2 + cos(%s))^tanh(%s)", "(-%s^2 + atan(%s))", "sech(%s)*erf(%s)",
		"log(1 + %s^2)*sqrt(1 + %s^2)", "(tan(sin(%s)) - exp(cos(%s)))", "(sinh(sin(%s))*cosh(cos(%s)))", "(sin(%s)^3*(3 + sin(%s))^-1.5)",
		"min(sin(%s), 2 + cos(%s))", "if(x < 5, %s, %s)", "max(abs(2 + sin(%s)), sin(%s))",
	}).Draw(t, "form")
	return fmt.Sprintf(form, smooth(t, depth-1, leaves...), smooth(t, rapid.IntRange(0, depth-1).Draw(t, "depth"), leaves...))
}

func near(t require.TestingT, want, got, tolerance float64) {
	require.InDelta(t, want, got, tolerance*(1+math.Abs(want)))
}

func TestEachDerivativeIsTheSlopeOfTheOneBefore(t *testing.T) {
	p := plane(t)
	rapid.Check(t, func(r *rapid.T) {
		e := parse(t, p, smooth(r, 3, "x", "y", "t", "0.7"))
		x := p.Domain.Sample(1, rapid.Uint64().Draw(r, "seed")).at(0)
		for _, axis := range rapid.SliceOfN(rapid.IntRange(0, 2), 1, 4).Draw(r, "axes") {
			f := scalar(e)
			slope := func(h float64) float64 {
				return fd.Derivative(func(v float64) float64 {
					return f(slices.Replace(slices.Clone(x), axis, axis+1, v))
				}, x[axis], &fd.Settings{Formula: fd.Central, Step: h})
			}
			e = p.Differentiate(e, Partial(axis))
			near(r, (4*slope(1e-4)-slope(2e-4))/3, Evaluate(Values{Points: pointsOf(3, x)}, e)[0][0], 1e-7)
		}
	})
}

func TestOperatorsOnFieldsAgreeWithTheirComponents(t *testing.T) {
	p := plane(t)
	solution, points := parse(t, p, "sin(x + 2*y)*exp(t*x)/2"), p.Domain.Sample(3, 0)
	rapid.Check(t, func(r *rapid.T) {
		a, e := smooth(r, 1, "x", "u", "y"), smooth(r, 2, "x", "y", "t", "u")
		short := parse(t, p, fmt.Sprintf("div(%s*grad(%s))", a, e))
		long := parse(t, p, fmt.Sprintf("diff(%s*diff(%s, x), x) + diff(%[1]s*diff(%[2]s, y), y)", a, e))
		for _, leaf := range Leaves(OpField, short) {
			require.True(r, leaf.Derivative == Laplacian || leaf.Derivative.Order() < 2)
		}
		values := solvedBy(p, solution, points, short, long)
		for i := range points.Len() {
			near(r, values[1][i], values[0][i], 1e-11)
		}
	})
}

func TestSplitFormatAndPartialByKeepTheirMeaning(t *testing.T) {
	p := plane(t)
	points := p.Domain.Sample(1, 0)
	at := func(e *Expr, u float64) float64 {
		return Evaluate(Values{Points: points, Field: func(int, Derivative) []float64 { return []float64{u} }}, e)[0][0]
	}
	rapid.Check(t, func(r *rapid.T) {
		e := parse(t, p, smooth(r, 3, "x", "u", "t", "(-0.7)"))
		near(r, at(e, 0.3), at(parse(t, p, p.Format(e)), 0.3), 1e-13)
		near(r, (at(e, 0.3+1e-6)-at(e, 0.3-1e-6))/2e-6, at(PartialBy(e, FieldValue(0, "")), 0.3), 1e-7)

		formulas, columns := Split(e)
		require.False(r, formulas[0].Has(OpCoordinate))
		joined := Replace(func(e *Expr) *Expr {
			if e.Op == OpColumn {
				return columns[e.Index]
			}
			return nil
		}, formulas...)
		require.Equal(r, e.Key(), joined[0].Key())
	})
}

func TestBoundsHoldEveryValue(t *testing.T) {
	p := plane(t)
	rapid.Check(t, func(r *rapid.T) {
		e := parse(t, p, smooth(r, 3, "(4*x)", "y", "t", "0.7"))
		low := rapid.Float64Range(-1, 0.9).Draw(r, "low")
		d := p.Domain.Narrow(0, low, low+rapid.Float64Range(1e-3, 1).Draw(r, "width"))
		bound := enclose(e)(d.box())
		for _, v := range Evaluate(Values{Points: d.Sample(20, 0)}, e)[0] {
			require.True(r, v >= bound.low-1e-12 && v <= bound.high+1e-12, "%v is outside %v", v, bound)
		}
	})
}

func TestTheDerivativesThatATermNeeds(t *testing.T) {
	p := problem(t, "x: 0, 1", "y: 0, 1", "tau: 0, 1", "parameters: tau", "field u: x, y, tau", "field k: x", "equation: u = k")
	for text, want := range map[string]string{
		"k_y + k_tau": "0", "laplace(k)": "k_xx", "u_yx": "u_xy", "u_xtau": "diff(u, x, tau)", "laplace(u)": "laplace(u)",
		"div(k*grad(u))": "k*laplace(u) + k_x*u_x", "laplace(laplace(u))": "u_xxxx + u_xxyy + u_xxyy + u_yyyy",
	} {
		assert.Equal(t, want, p.Format(parse(t, p, text)), text)
	}
}

func ballProblem(t testing.TB, dim int) *Problem {
	return problem(t, fmt.Sprint("ball x: 1, ", dim), "t: 0, 1", "define a: 1 + norm(x)^2/2", "define exact: exp(norm(x)*sqrt(1 - t) + sin(pi/2*(1 - norm(x))^2.5))",
		"equation: u_t - div(a*grad(u)) = exact_t - div(a*grad(exact))", "at boundary: u = exact")
}

func TestCostIsLinearInDimension(t *testing.T) {
	size := func(dim int) int {
		p := ballProblem(t, dim)
		assert.Len(t, Leaves(OpField, p.Terms[0].Residuals...), dim+2)
		points := p.Domain.Sample(5, 0)
		for i, v := range valuesOf(t, p, "laplace(norm(x)^3)/norm(x)", points) {
			assert.InEpsilon(t, 3*(dim+1), v, 1e-12, i)
		}
		return len(compile(p.Terms[0].Residuals...).steps)
	}
	assert.Less(t, size(100), 11*size(10))
}

func TestAJumpUnderADerivativeIsRefused(t *testing.T) {
	with := func(text string) Statement {
		s := state("x: -1, 1", "y: -1e-9, 1e-9", "t: 0, 1", "unknown k1: 1", "unknown k2: 1", "define k: if(x < 0.3, 1, 10)",
			"define r2: x^2 + (1e9*y)^2", "equation: u = k1 + k2", "equation: u_t = "+text)
		s.Tables = []TableStatement{{"broken", []float64{-1, 0, 0, 1}, []float64{1, 1, 5, 5}}, {"ramp", []float64{-1, 0, 0.5, 1}, []float64{1, 1, 5, 5}},
			{"steep", []float64{-1, 0.2, 0.2001, 1}, []float64{1, 1, 5, 5}}}
		return s
	}
	for _, text := range []string{
		"diff(k*u_x, x)", "div(k*grad(u))", "k_x", "laplace(k*u)", "diff(abs(x)/x*u, x)", "diff(x/sqrt(x^2), x)", "diff(abs(x), x, x)",
		"laplace(max(x, 0.1))", "diff(min(u, 1), x, x)", "diff(abs(u), x, x)", "diff(atan(1/x)*u, x)", "diff(sign(sin(5*x))*u, x)",
		"div(if(u > 273.15, 1, 2)*grad(u))", "diff(if(x < 0, k1, k2)*u_x, x)", "diff(if(x < k1/2, 1, 2)*u_x, x)", "diff(if(t < 0.5, u, 0), t)",
		"diff(if(abs(x - 0.3) < 1e-5, 2, 1)*u_x, x)", "div(if(r2 < 1e-6, 2, 1)*grad(u))", "diff(if(y < 0, 1e-20, 2e-20)*u_y, y)",
		"diff(if(x < 0, 1, 1.001)*u_x, x)", "diff(if(exp(-1e6*x^2) > 0.5, 1, 2)*u_x, x)", "diff(if(x > 0.2 and x < 0.3 and t > 0.5, 1, 2)*u_x, x)",
		"diff(if(0.2 < x < 0.2001 and 0 < y < 1e-13 and 0.5 < t < 0.501, 1, 2)*u_x, x)", "diff(broken(x)*u_x, x)", "diff(steep(x)*u_x, x)", "diff(ramp(x), x, x, x)",
	} {
		_, err := with(text).Problem()
		assert.ErrorContains(t, err, "flux form", text)
	}
	for _, text := range []string{
		"k*u_xx", "diff(k*u_y, y)", "diff(k*u, t)", "diff(abs(x)*u_x, x)", "diff(abs(u)*u, x, x)", "diff(max(x, 0)^3, x, x, x)",
		"diff(if(x < 0.3, x, 0.3)*u_x, x)", "diff(if(x < 2, 1, 10)*u_x, x)", "diff(if(t > 0, 1, 0)*u, t)", "diff(u_x/u, x)", "diff(sin(x)/x, x, x)",
		"diff((exp(x) - 1)/x, x)", "laplace(sqrt(r2))", "div(abs(u_x)*grad(u))", "diff(tanh(1e4*x)*u, x)", "diff(sqrt(abs(x))*u, x)",
		"div(k*grad(if(x < 0.3, 10*(x - 0.3), x - 0.3)))", "diff(ramp(x)*u_x, x)", "broken(x)*u_xx", "diff(ramp(u)*u_x, x)",
	} {
		_, err := with(text).Problem()
		assert.NoError(t, err, text)
	}
	assert.Contains(t, refusal(t, with("k_x")), "jumps at x = 0.3,")
}

func BenchmarkHundredDimensions(b *testing.B) {
	for b.Loop() {
		ballProblem(b, 100)
	}
}
