package runtest_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

// A network loses heat at the roots of the fins, and the air's 293.15 K is large beside all that it gets wrong.
func TestAWrongHeatSinkFailsAlikeInAnyUnits(t *testing.T) {
	solve := func(air, kelvin float64) runtest.Turn {
		e, err := gopinn.Load("../../bench/problems/steady/heat-sink.toml", "model.hidden=[8, 8]", "optimizer.steps=60", "accept=0.1",
			fmt.Sprintf("conditions.base.equation=200*T_n = 2e4*%g", kelvin),
			fmt.Sprintf("conditions.air.equation=-200*T_n = 100*(T - %g)", air))
		require.NoError(t, err)
		done := runtest.Attempt(t, e, gopinn.Options{Out: t.TempDir()}, nil)
		runtest.RequireStatus(t, 3, done.Outcome)
		return done
	}
	want := solve(293.15, 1)
	require.Greater(t, want.NRMSE, 1.0, "the network is no longer wrong")
	assert.Greater(t, want.EstimatedError, want.NRMSE/3)
	for _, c := range []struct{ air, kelvin float64 }{{0, 1}, {68, 1.8}, {293150, 1000}} {
		assert.InEpsilon(t, want.EstimatedError, solve(c.air, c.kelvin).EstimatedError, 0.01, "%+v", c)
	}
}

// The level leaves ten digits for the variation. Finer patches would only raise the rounding of a fourth derivative.
func TestRefinementEndsAtTheRoundingOfALargeLevel(t *testing.T) {
	done := runtest.Solve(t, `
		domain.x = [0, 1]
		define.exact = "1e6 + sin(30*x) + exp(-((x - 0.1)/0.01)^2)"
		equations.beam = "u_xxxx = laplace(laplace(exact))"
		conditions.ends = { at = "boundary", equation = ["u = exact", "u_x = diff(exact, x)"] }
		reference.u = "exact"`)
	assert.Less(t, done.NRMSE, 1e-8)
	assert.Less(t, modelOf(t, done.Dir, "solve").Parameters(), 1000)
}
