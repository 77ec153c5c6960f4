package expr_test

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

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/internal/pdetest"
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
	p := pdetest.Plane(t)
	rapid.Check(t, func(r *rapid.T) {
		e := pdetest.Parse(t, p, smooth(r, 3, "x", "y", "t", "0.7"))
		x := p.Domain.Sample(1, rapid.Uint64().Draw(r, "seed")).At(0)
		for _, axis := range rapid.SliceOfN(rapid.IntRange(0, 2), 1, 4).Draw(r, "axes") {
			f := expr.Scalar(e)
			slope := func(h float64) float64 {
				return fd.Derivative(func(v float64) float64 {
					return f(slices.Replace(slices.Clone(x), axis, axis+1, v))
				}, x[axis], &fd.Settings{Formula: fd.Central, Step: h})
			}
			e = p.Differentiate(e, expr.Partial(axis))
			near(r, (4*slope(1e-4)-slope(2e-4))/3, expr.Evaluate(expr.Values{Points: expr.PointsOf(3, x)}, e)[0][0], 1e-7)
		}
	})
}

func TestOperatorsOnFieldsAgreeWithTheirComponents(t *testing.T) {
	p := pdetest.Plane(t)
	solution, points := pdetest.Parse(t, p, "sin(x + 2*y)*exp(t*x)/2"), p.Domain.Sample(3, 0)
	rapid.Check(t, func(r *rapid.T) {
		a, e := smooth(r, 1, "x", "u", "y"), smooth(r, 2, "x", "y", "t", "u")
		short := pdetest.Parse(t, p, fmt.Sprintf("div(%s*grad(%s))", a, e))
		long := pdetest.Parse(t, p, fmt.Sprintf("diff(%s*diff(%s, x), x) + diff(%[1]s*diff(%[2]s, y), y)", a, e))
		for _, leaf := range expr.Leaves(expr.OpField, short) {
			require.True(r, leaf.Derivative == expr.Laplacian || leaf.Derivative.Order() < 2)
		}
		values := pdetest.SolvedBy(p, solution, points, short, long)
		for i := range points.Len() {
			near(r, values[1][i], values[0][i], 1e-11)
		}
	})
}

func TestSplitFormatAndPartialByKeepTheirMeaning(t *testing.T) {
	p := pdetest.Plane(t)
	points := p.Domain.Sample(1, 0)
	at := func(e *expr.Expr, u float64) float64 {
		return expr.Evaluate(expr.Values{Points: points, Field: func(int, expr.Derivative) []float64 { return []float64{u} }}, e)[0][0]
	}
	rapid.Check(t, func(r *rapid.T) {
		e := pdetest.Parse(t, p, smooth(r, 3, "x", "u", "t", "(-0.7)"))
		near(r, at(e, 0.3), at(pdetest.Parse(t, p, p.Format(e)), 0.3), 1e-13)
		near(r, (at(e, 0.3+1e-6)-at(e, 0.3-1e-6))/2e-6, at(expr.PartialBy(e, expr.FieldValue(0, "")), 0.3), 1e-7)

		formulas, columns := expr.Split(e)
		require.False(r, formulas[0].Has(expr.OpCoordinate))
		joined := expr.Replace(func(e *expr.Expr) *expr.Expr {
			if e.Op == expr.OpColumn {
				return columns[e.Index]
			}
			return nil
		}, formulas...)
		require.Equal(r, e.Key(), joined[0].Key())
	})
}

func TestBoundsHoldEveryValue(t *testing.T) {
	p := pdetest.Plane(t)
	rapid.Check(t, func(r *rapid.T) {
		e := pdetest.Parse(t, p, smooth(r, 3, "(4*x)", "y", "t", "0.7"))
		low := rapid.Float64Range(-1, 0.9).Draw(r, "low")
		d := p.Domain.Narrow(0, low, low+rapid.Float64Range(1e-3, 1).Draw(r, "width"))
		bound := expr.Enclose(e)(d.Box())
		for _, v := range expr.Evaluate(expr.Values{Points: d.Sample(20, 0)}, e)[0] {
			require.True(r, v >= bound.Low-1e-12 && v <= bound.High+1e-12, "%v is outside %v", v, bound)
		}
	})
}

func TestTheDerivativesThatATermNeeds(t *testing.T) {
	p := pdetest.Problem(t, "x: 0, 1", "y: 0, 1", "tau: 0, 1", "parameters: tau", "field u: x, y, tau", "field k: x", "equation: u = k")
	for text, want := range map[string]string{
		"k_y + k_tau": "0", "laplace(k)": "k_xx", "u_yx": "u_xy", "u_xtau": "diff(u, x, tau)", "laplace(u)": "laplace(u)",
		"div(k*grad(u))": "k*laplace(u) + k_x*u_x", "laplace(laplace(u))": "u_xxxx + u_xxyy + u_xxyy + u_yyyy",
	} {
		assert.Equal(t, want, p.Format(pdetest.Parse(t, p, text)), text)
	}
}

func TestCostIsLinearInDimension(t *testing.T) {
	size := func(dim int) int {
		p := pdetest.BallProblem(t, dim)
		assert.Len(t, expr.Leaves(expr.OpField, p.Terms[0].Residuals...), dim+2)
		points := p.Domain.Sample(5, 0)
		for i, v := range pdetest.ValuesOf(t, p, "laplace(norm(x)^3)/norm(x)", points) {
			assert.InEpsilon(t, 3*(dim+1), v, 1e-12, i)
		}
		return expr.Compile(p.Terms[0].Residuals...).Len()
	}
	assert.Less(t, size(100), 11*size(10))
}

func BenchmarkHundredDimensions(b *testing.B) {
	for b.Loop() {
		pdetest.BallProblem(b, 100)
	}
}
