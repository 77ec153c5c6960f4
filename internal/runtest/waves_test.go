package runtest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

// fastOscillator has 48 periods, and a network far too small for them.
func fastOscillator(t *testing.T) *gopinn.Experiment {
	e, err := gopinn.Parse("fast", `
domain = { t = [0, 1] }
equations = { motion = "u_tt + 300^2*u = 0" }
conditions = { start = { at = "t = 0", equation = ["u = 1", "u_t = 0"] } }
reference = { u = "cos(300*t)" }
model = { hidden = [4], kind = "mlp", activation = "tanh" }
tolerance = 1e-3
`)
	require.NoError(t, err)
	e.Stages[0].Amplitudes = 600
	return e
}

func TestWavesSolveWhatANetworkCannot(t *testing.T) {
	e, unbroken, dir := fastOscillator(t), t.TempDir(), t.TempDir()
	done := runtest.Finish(t, e, unbroken)
	assert.Contains(t, done.Notes, "the equations carry waves")
	assert.Less(t, done.RelL2, 1e-3)

	runtest.InterruptAt(t, e, gopinn.Options{Out: dir}, "solve", done.Stages[0].Steps-1)
	runtest.Finish(t, e, dir)
	runtest.RequireSameRun(t, unbroken, dir)

	opinion, err := gopinn.Verify(t.Context(), dir, gopinn.Options{Backend: "go"})
	require.NoError(t, err)
	assert.Less(t, opinion.Difference.RelL2, 2e-3)
}
