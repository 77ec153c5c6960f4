package fit

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// column returns n measurements of t, from 0 to 1, with this misfit.
func column(set string, n int, misfit func(t float64) float64) Column {
	c, at := Column{Term: &pde.Term{Name: set, Column: "u"}}, make([]float64, n)
	for i := range at {
		at[i] = float64(i) / float64(n)
		c.Misfit = append(c.Misfit, misfit(at[i]))
	}
	c.Points = expr.Points{X: [][]float64{at}, Measured: [][]float64{at, slices.Repeat([]float64{1}, n)}}
	return c
}

func TestOnlyAPatternIsSystematic(t *testing.T) {
	rng, d := rand.New(rand.NewPCG(0, 0)), &geometry.Domain{Axes: []geometry.Axis{{Name: "t", High: 1}}}
	for range 300 {
		n := 10 + rng.IntN(300)
		assert.Zero(t, column("d", n, func(float64) float64 { return rng.NormFloat64() }).systematic(d).Share)
		assert.Zero(t, column("d", n, func(t float64) float64 { return math.Exp(-8*t) * rng.NormFloat64() }).systematic(d).Share)
	}
	hidden := column("d", 4000, func(t float64) float64 { return 0.02*math.Sin(20*t) + 0.05*rng.NormFloat64() })
	assert.InEpsilon(t, 0.02/math.Sqrt2*math.Sqrt(12), hidden.systematic(d).Share, 0.2)
	assert.Positive(t, column("d", 20, func(t float64) float64 { return t*t - 0.3 }).systematic(d).Share)
}

func TestASetHasOneLevelOfNoiseUnlessItsColumnsClearlyDiffer(t *testing.T) {
	level := func(set string, size, used float64) Column {
		c := column(set, 20, func(float64) float64 { return size })
		c.Used = used
		return c
	}
	for name, c := range map[string]struct {
		columns []Column
		want    []float64
	}{
		"alike":          {[]Column{level("a", 3, 0), level("a", 4, 0)}, []float64{math.Sqrt(12.5), math.Sqrt(12.5)}},
		"unlike":         {[]Column{level("a", 1, 0), level("a", 4, 0)}, []float64{1, 4}},
		"two sets":       {[]Column{level("a", 3, 0), level("b", 4, 0)}, []float64{3, 4}},
		"rows are taken": {[]Column{level("a", 1, 15)}, []float64{2}},
		"all are taken":  {[]Column{level("a", 0, 20), level("b", 4, 0)}, []float64{4, 4}},
	} {
		assert.InDeltaSlice(t, c.want, Noise(c.columns), 1e-12, name)
	}
	assert.True(t, math.IsNaN(Noise([]Column{level("a", 0, 20)})[0]))
}

func TestAStepKeepsToItsLimits(t *testing.T) {
	p, free := Reduced{R: mat.NewDense(2, 2, []float64{1, 1, 0, 1}), Unseen: 1e-9}, Limits{math.Inf(-1), math.Inf(1), 1}
	assert.InDeltaSlice(t, []float64{1, 9}, p.Step([]float64{-10, -9}, []Limits{free, free}, false), 1e-9)
	assert.InDeltaSlice(t, []float64{6, 4}, p.Step([]float64{-10, -9}, []Limits{free, {-1, 4, 1}}, false), 1e-9)
	assert.LessOrEqual(t, slices.Max(p.Step([]float64{-10, -9}, []Limits{free, free}, true)), float64(mostGrowth))
}
