package run

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/stages"
	"github.com/gopinn/gopinn/xla"
)

// BenchmarkScore times what a reference adds to each row of the history, and to the end of each stage.
func BenchmarkScore(b *testing.B) {
	e, err := experiments.Load("fw-longtime")
	require.NoError(b, err)
	stage := &e.Stages[0]
	state, err := stages.Begin(&stage.Stage, nil)
	require.NoError(b, err)
	host, err := xla.Open("go")
	require.NoError(b, err)
	defer host.Close()
	for _, n := range []int{historyPoints, finalPoints} {
		y := newYardstick(stage, e.Problem.Domain, n)
		b.Run(fmt.Sprint(n, " points"), func(b *testing.B) {
			for b.Loop() {
				_, err := y.score(b.Context(), host, state.Model)
				require.NoError(b, err)
			}
		})
	}
}

// The reference is given, and the solution is that plus an error, in a field of any level and unit.
func TestNRMSEIgnoresOffsetsAndUnits(t *testing.T) {
	for _, c := range []struct{ level, unit float64 }{{0, 1}, {293.15, 1}, {1e5, 1e3}, {-1, 1e-6}} {
		e, err := experiments.Parse("fields", []byte(`
			fields = ["p", "u", "v"]
			constants = { level = 0, unit = 1 }
			domain.t = [0, 1]
			equations = { p = "p_t = unit", u = "u_t = 2", v = "v_t = unit*(u_t - 2)" }
			conditions.start = { at = "t = 0", equation = ["p = level", "u = 0", "v = level"] }
			reference = { p = "level + unit*t", u = "2*t", v = "level" }`), ".",
			fmt.Sprint("constants.level=", c.level), fmt.Sprint("constants.unit=", c.unit))
		require.NoError(t, err)
		y := finalYardstick(&e.Stages[0])
		got := make([][]float64, 3)
		for i, miss := range []float64{0.1 * c.unit, 0.02, 1e-4 * c.unit} {
			got[i] = slices.Clone(y.values[i])
			floats.AddConst(miss, got[i])
		}
		s := y.compare(got, nil)
		// The standard deviation of t is 1/√12.
		assert.InEpsilon(t, 0.1*math.Sqrt(12), s.NRMSE, 0.01, "%v", c)
		assert.InEpsilon(t, 0.01*math.Sqrt(12), s.NRMSEByField["u"], 0.01, "%v", c)
		// The constant v has the natural size of the parts of its equation, which is of the order of the unit.
		assert.InDelta(t, -4, math.Log10(s.NRMSEByField["v"]), 1, "%v", c)
		assert.InEpsilon(t, 0.02/math.Sqrt(4.0/3), s.ByField["u"], 0.01, "the relative L2 error keeps its meaning")
	}
}

func TestAnEarlierResultHasNoNRMSE(t *testing.T) {
	r, err := ReadResult("../../testdata/formats/1/finished")
	require.NoError(t, err)
	assert.True(t, math.IsNaN(r.NRMSE) && math.IsNaN(r.Stages[0].NRMSE))
}
