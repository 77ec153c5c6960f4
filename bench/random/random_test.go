package random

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
	"github.com/gopinn/gopinn/pde/expr"
)

func TestTheSolutionMeetsEveryTermButAContradiction(t *testing.T) {
	flaws := map[Flaw]int{}
	for seed := range 100 {
		p := New(seed)
		require.Equal(t, p.Text, New(seed).Text)
		flaws[p.Flaw]++
		e, err := experiments.Parse("random", []byte(p.Text), ".", "accept=inf")
		require.NoError(t, err, "seed %d", seed)
		problem, unmet := e.Stages[0].Problem, 0
		for _, term := range problem.Terms {
			points := problem.Sample(&term, 16, 0)
			require.NotZero(t, points.Len(), "seed %d: %s", seed, term.Name)
			// residual is that of the solution times a factor.
			residual := func(factor float64) float64 {
				return floats.Norm(expr.Evaluate(expr.Values{Points: points, Field: func(field int, d expr.Derivative) []float64 {
					exact, err := problem.Parse(fmt.Sprintf("%v*%sexact", factor, problem.Fields[field].Name))
					require.NoError(t, err)
					return expr.Evaluate(expr.Values{Points: points}, problem.Differentiate(exact, d))[0]
				}}, term.Residuals...)[0], 2)
			}
			if !(residual(1) <= 1e-3*residual(1+1e-6)) {
				unmet++
			}
		}
		assert.Equal(t, map[Flaw]int{Contradicted: 1}[p.Flaw], unmet, "seed %d", seed)
	}
	assert.InDelta(t, 12.5, flaws[Removed], 7)
	assert.InDelta(t, 12.5, flaws[Contradicted], 7)
}

func TestTheQuadratureCountsANarrowPeak(t *testing.T) {
	const width = 1e-4
	p := Problem{axes: []axis{{origin: 5, unit: 2, size: 1, narrow: []float64{0.3}}, {unit: 1, size: 3}}}
	points, weights := p.Quadrature(50000)
	var values []float64
	for i, x := range points[0] {
		s := (x - 5.6) / (2 * width)
		values = append(values, math.Exp(-s*s)*points[1][i])
	}
	assert.InEpsilon(t, width*math.Sqrt(math.Pi)*1.5, stat.Mean(values, weights), 0.05)
}

func TestNamingTheSide(t *testing.T) {
	d := &draft{rng: rand.New(rand.NewPCG(0, 0)), length: 1e-6}
	d.axes = []axis{{name: "x", origin: -2e-6, unit: 1e-6, size: 1}, {name: "y", unit: 1e-6, size: 1}}
	d.circle("hole", 0.5, 0.5, 0.25, ">=")
	hole, right := d.walls[0], d.side("right", 0, 1, 1)
	for _, c := range []struct {
		bare    *wall
		message string
		named   bool
	}{
		{&right, "the boundary near x = -1e-06, y = 5e-07 has 0", true},
		{&right, `add a condition at "x = -1e-06".`, true},
		{&right, `add a condition at "boundary" or "x = -2e-06"`, false},
		{&right, "near y = 1e-06", false},
		{&hole, "near x = -1.5e-06, y = 7.5e-07", true},
		{&hole, "near x = -1.5e-06, y = 1e-06", false},
		{nil, "", true},
	} {
		d.bare = c.bare
		assert.Equal(t, c.named, d.NamesTheSide(c.message), c.message)
	}
}
