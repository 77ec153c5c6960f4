package run_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

func TestVerify(t *testing.T) {
	for _, c := range []struct {
		name   string
		sets   []string
		status int
	}{
		{"a good run", []string{"tolerance=1e-5"}, 0},
		{"too few steps", []string{"tolerance=1e-5", "optimizer.method=adam", "optimizer.steps=10"}, 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			e, err := gopinn.Parse("decay", decay, c.sets...)
			require.NoError(t, err)
			done := runtest.Attempt(t, e, gopinn.Options{Out: t.TempDir()}, nil)
			before := runtest.Snapshot(t, done.Dir)
			opinion, err := gopinn.Verify(t.Context(), done.Dir, gopinn.Options{Backend: "go"})
			runtest.RequireStatus(t, c.status, err)
			assert.NotEqual(t, done.Stages[0].Parameters, opinion.Second.Stages[0].Parameters)
			// The triangle inequality, with room for the different points.
			assert.InDelta(t, done.RelL2, opinion.Difference.RelL2, 1.2*opinion.Second.RelL2+0.05*done.RelL2)
			assert.Positive(t, opinion.Difference.RelL2)
			assert.Subset(t, runtest.Snapshot(t, done.Dir), before)
		})
	}
}

// twoFields has a field p that stays near a level, and beside it a field u whose rate is k.
const twoFields = `
tolerance = 1e-5
model.kind = "mlp"
fields = ["p", "u"]
constants = { level = 0, unit = 1, k = 1 }
domain.t = [0, 1]
equations = { rise = "p_t = unit", decay = "u_t = -k*u" }
conditions.start = { at = "t = 0", equation = ["p = level", "u = 1"] }
`

func TestVerifySeesASmallFieldBesideALargeOne(t *testing.T) {
	dir := t.TempDir()
	runtest.Attempt(t, runtest.Parse(t, twoFields, "constants.level=1e5", "optimizer={method='adam',steps=10}"), gopinn.Options{Out: dir}, nil)
	_, err := gopinn.Verify(t.Context(), dir, gopinn.Options{Backend: "go"})
	runtest.RequireStatus(t, 3, err, "differ")
}

func TestVerifyAgreesOnAFieldThatIsConstant(t *testing.T) {
	for _, level := range []string{"0", "300"} {
		done := runtest.Solve(t, twoFields, "equations.rise=p_t = u_t + u", "constants.level="+level)
		_, err := gopinn.Verify(t.Context(), done.Dir, gopinn.Options{Backend: "go"})
		assert.NoError(t, err, level)
	}
}

func TestVerifyLeavesAnotherRunAlone(t *testing.T) {
	dir := runtest.Solve(t, decay, "tolerance=1e-4").Dir
	other := runtest.Finish(t, runtest.Heat(t, ""), filepath.Join(dir, "verify")).Dir
	refused := func() {
		t.Helper()
		before := runtest.Snapshot(t, other)
		for _, fresh := range []bool{false, true} {
			_, err := gopinn.Verify(t.Context(), dir, gopinn.Options{Backend: "go", Fresh: fresh})
			runtest.RequireStatus(t, 2, err, other, "move it")
			assert.True(t, assert.ObjectsAreEqual(before, runtest.Snapshot(t, other)))
		}
	}
	refused()
	require.NoError(t, os.Remove(filepath.Join(other, "experiment.toml")))
	refused()

	require.NoError(t, os.RemoveAll(other))
	for _, fresh := range []bool{false, false, true} {
		_, err := gopinn.Verify(t.Context(), dir, gopinn.Options{Backend: "go", Fresh: fresh})
		assert.NoError(t, err, "its own second solve is no obstacle")
	}
}
