package run_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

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

func verified(t *testing.T, dir string, o gopinn.Options) (*gopinn.Opinion, error) {
	t.Helper()
	o.Backend = "go"
	opinion, err := gopinn.Verify(t.Context(), dir, o)
	require.NotNil(t, opinion, "%v", err)
	return opinion, err
}

const bentRod = `
domain.x = [0, 1]
equations.rod = "u_xx = -49*sin(7*x)"
conditions.ends = { at = "boundary", equation = "u = sin(7*x)" }
reference.u = "sin(7*x)"
`

func TestVerifyTakesTheOtherKind(t *testing.T) {
	for name, c := range map[string]struct{ text, first, second string }{
		"patches check a network": {bentRod + "model.kind = 'mlp'", "mlp", "patches"},
		"windows check a network": {twoFields, "mlp", "patches"},
		"a network checks":        {bentRod, "patches", "mlp"},
	} {
		t.Run(name, func(t *testing.T) {
			o, err := verified(t, runtest.Solve(t, c.text, "tolerance=1e-5").Dir, gopinn.Options{})
			require.NoError(t, err)
			assert.Equal(t, []string{c.first, c.second, ""}, []string{o.First.Model, o.Second.Model, o.Fallback})
			assert.GreaterOrEqual(t, o.Digits(), 4)
			assert.InDelta(t, -math.Log10(o.Difference.NRMSE)-0.5, o.Digits(), 0.5)
		})
	}
}

func TestAPoorNetworkDoesNotDecide(t *testing.T) {
	for words, c := range map[string]struct {
		text  string
		limit time.Duration
	}{
		"far less accurate":     {bentRod, time.Hour},
		"fails its own verdict": {strings.ReplaceAll(strings.ReplaceAll(bentRod, "49", "3600"), "7*x", "60*x"), 1},
	} {
		t.Run(words, func(t *testing.T) {
			done := runtest.Solve(t, c.text)
			for range 2 {
				o, err := verified(t, done.Dir, gopinn.Options{TimeLimit: c.limit})
				require.NoError(t, err)
				assert.Contains(t, o.Fallback, words)
				assert.Equal(t, []string{"patches", "mlp"}, []string{o.Second.Model, o.Other.Second.Model})
				assert.GreaterOrEqual(t, o.Digits(), 10)
				assert.InEpsilon(t, o.Other.Second.L1, o.Other.Difference.L1, 0.05, "it compares the network that was judged")
			}
		})
	}
}

func TestAnotherNetworkChecksWhatPatchesCannot(t *testing.T) {
	const fourCoordinates = `
tolerance = 1e-3
model.hidden = [4]
domain = { x = [0, 1], y = [0, 1], z = [0, 1], w = [0, 1] }
equations.level = "u = x + y + z + w"
`
	o, err := verified(t, runtest.Solve(t, fourCoordinates).Dir, gopinn.Options{})
	require.NoError(t, err)
	assert.Equal(t, "mlp", o.Second.Model)
	assert.Contains(t, o.Fallback, "more than 3 coordinates")
	assert.NotEqual(t, o.First.Stages[0].Parameters, o.Second.Stages[0].Parameters)
}

func TestPatchesFindAConditionThatANetworkLacks(t *testing.T) {
	const openSide = `
model.hidden = [6]
optimizer = { method = "lm", steps = 30 }
domain = { x = [0, 1], y = [0, 1] }
equations.plate = "laplace(u) = 0"
conditions.walls = { at = ["x = 0", "y = 0", "y = 1"], equation = "u = x + y" }
`
	done := runtest.Attempt(t, runtest.Parse(t, openSide), gopinn.Options{Out: t.TempDir()}, nil)
	_, err := verified(t, done.Dir, gopinn.Options{})
	runtest.RequireStatus(t, 3, err, "patches find", "x = 1")
}

func TestARunOfTheFirstReleaseIsVerified(t *testing.T) {
	o, err := verified(t, runtest.Copy(t, format1+"automatic-finished"), gopinn.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"mlp", "patches"}, []string{o.First.Model, o.Second.Model})
}

func TestAnotherNetworkChecksWherePatchesFail(t *testing.T) {
	beyondReach := runtest.Parse(t, bentRod, "model.kind=mlp", "tolerance=1e-3", "accept=1e-17")
	done := runtest.Attempt(t, beyondReach, gopinn.Options{Out: t.TempDir()}, nil)
	o, _ := verified(t, done.Dir, gopinn.Options{})
	assert.Contains(t, o.Fallback, "the patches fail their own verdict")
	require.NotNil(t, o.Other)
	assert.Equal(t, []string{"mlp", "mlp", "patches"}, []string{o.First.Model, o.Second.Model, o.Other.Second.Model})
	assert.FileExists(t, filepath.Join(done.Dir, "verify", "fallback", "result.json"))
}
