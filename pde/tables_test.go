package pde_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/runtest"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/internal/pdetest"
)

var square = []string{"x: 0, 1", "y: 0, 1", "equation: u = q(x, y)"}

// mapOf tabulates a function on a grid of n by n in the unit square, or at as many random points.
func mapOf(n int, scattered bool, f func(x, y float64) float64) pde.TableStatement {
	q, random := pde.TableStatement{Name: "q"}, rand.New(rand.NewPCG(1, 1))
	for _, k := range random.Perm(n * n) {
		x, y := float64(k/n)/float64(n-1), float64(k%n)/float64(n-1)
		if scattered {
			x, y = random.Float64(), random.Float64()
		}
		q.X, q.Second, q.Y = append(q.X, x), append(q.Second, y), append(q.Y, f(x, y))
	}
	return q
}

func problemWith(t *testing.T, q pde.TableStatement) *pde.Problem {
	t.Helper()
	p, err := pdetest.WithTable(q, square...).Problem()
	require.NoError(t, err)
	return p
}

func TestAMapFollowsASmoothFunctionAndItsSlopes(t *testing.T) {
	for scattered, bound := range map[bool]float64{false: 2e-5, true: 1e-3} {
		p := problemWith(t, mapOf(40, scattered, func(x, y float64) float64 { return math.Exp(x) * math.Sin(2+2*y) }))
		points := p.Domain.Narrow(0, 0.05, 0.95).Narrow(1, 0.05, 0.95).Sample(500, 0)
		for miss, factor := range map[string]float64{"%s": 1, "diff(%s, x)": 30, "diff(%s, y)": 30} {
			assert.Less(t, pdetest.Largest(pdetest.ValuesOf(t, p, fmt.Sprintf(miss, "q(x, y) - exp(x)*sin(2 + 2*y)"), points)), factor*bound, miss)
		}
	}
}

func TestARoughMapMeetsItsRowsAndStaysPositive(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, scattered := range []bool{false, true} {
		q := mapOf(12, scattered, func(_, _ float64) float64 { return math.Exp(3 * random.NormFloat64()) })
		p := problemWith(t, q)
		assert.InEpsilonSlice(t, q.Y, pdetest.ValuesOf(t, p, "q(x, y)", expr.Points{X: [][]float64{q.X, q.Second}}), 1e-9)
		assert.Greater(t, slices.Min(pdetest.ValuesOf(t, p, "q(x, y)", p.Domain.Sample(20_000, 0))), slices.Min(q.Y)/8)
	}
}

func TestAMapIsBoundedAndStored(t *testing.T) {
	p := problemWith(t, mapOf(9, false, func(x, y float64) float64 { return math.Sin(9 * x * y) }))
	e := pdetest.Parse(t, p, "diff(q(x, y), x)")
	for _, width := range []float64{0.01, 0.2, 0.7} {
		d := p.Domain.Narrow(0, 0.3, 0.3+width).Narrow(1, 0.2, 0.2+width)
		values, bound := expr.Evaluate(expr.Values{Points: d.Sample(500, 0)}, e)[0], expr.Enclose(e)(d.Box())
		assert.True(t, bound.Low <= floats.Min(values) && floats.Max(values) <= bound.High)
		assert.Less(t, bound.Width(), 3*(floats.Max(values)-floats.Min(values)))
	}
	text, err := json.Marshal(expr.FormulaOf(e))
	require.NoError(t, err)
	var stored expr.Formula
	require.NoError(t, json.Unmarshal(text, &stored))
	again, err := stored.Expr(2)
	require.NoError(t, err)
	assert.Equal(t, e.ID(), again.ID())
}

func TestBadMapsAreRefused(t *testing.T) {
	for words, q := range map[string]pde.TableStatement{
		"both 1 and 2 at (0, 0)": {X: []float64{0, 0, 1}, Second: []float64{0, 0, 1}, Y: []float64{1, 2, 3}},
		"on one line":            {X: []float64{0, 0.5, 1}, Second: []float64{0, 0.5, 1}, Y: []float64{1, 2, 3}},
		"as its second argument": {X: []float64{0, 0, 1, 1}, Second: []float64{0, 0.5, 0, 0.5}, Y: []float64{1, 2, 3, 4}},
	} {
		q.Name = "q"
		assert.Contains(t, pdetest.Refusal(t, pdetest.WithTable(q, square...)), words)
	}
}

func TestPatchesSeeAWallOneRowThick(t *testing.T) {
	const rows, wall = 200, 0.01
	text := "x,y,k\n"
	for k := range 2 * (rows + 1) {
		text += fmt.Sprintf("%v,%d,%v\n", float64(k/2)/rows, k%2, map[bool]float64{true: wall, false: 1}[k/2 == 83])
	}
	// On each side of that row, k is the cubic with no slope at either end.
	resistance := 1 - 2.0/rows
	for i := range 10_000 {
		s := (float64(i) + 0.5) / 10_000
		resistance += 2.0 / rows / 10_000 / (wall + (1-wall)*s*s*(3-2*s))
	}
	r := runtest.Solve(t, `
		tolerance = 1e-6
		domain = { x = [0, 1], y = [0, 1] }
		tables.k = { file = '`+filepath.ToSlash(runtest.Write(t, text, t.TempDir(), "k.csv"))+`', of = ["x", "y"], column = "k" }
		equations.darcy = "div(k(x, y)*grad(u)) = 0"
		conditions.ends = { at = ["x = 0", "x = 1"], equation = "u = x" }
		conditions.sides = { at = ["y = 0", "y = 1"], equation = "u_n = 0" }
		outputs.flow = { at = "x = 1", value = "integral(u_x)" }`)
	assert.InEpsilon(t, 1/resistance, r.Outputs["flow"], 1e-5)
}
