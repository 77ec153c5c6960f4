package run_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
	"github.com/gopinn/gopinn/internal/testbed/platform"
)

// patchRuns has, for files of testdata, words of the log that show the path which each is there to take.
func patchRuns() map[string]string {
	return map[string]string{
		"inclusion": "patches with", "layer": "raising the load", "hand-over": "trying a network", "forecast": "past the data",
		"swings": "window after window", "front": "window after window", "unstable": "starting again", "modes": "patches with", "obstacle": "patches with",
	}
}

func TestPatchesResumeFromAnyMoment(t *testing.T) {
	for name, words := range patchRuns() {
		t.Run(name, func(t *testing.T) {
			e, never := runtest.Testdata(t, name), endingAt(t, 0)
			unbroken, err := gopinn.Run(never, e, gopinn.Options{Out: t.TempDir(), Backend: "go"})
			require.NoError(t, err)
			require.Contains(t, runtest.Read(t, unbroken.Dir, "log.txt"), words)
			require.Greater(t, unbroken.Stages[0].Steps, 1, "there is nowhere to resume from")
			same := func(done *gopinn.Result) {
				runtest.RequireSameRun(t, unbroken.Dir, done.Dir)
				assert.Equal(t, unbroken.Verdict, done.Verdict)
			}

			// After each step,
			stepwise, dir := runtest.Turn{Outcome: context.Canceled}, t.TempDir()
			for errors.Is(stepwise.Outcome, context.Canceled) {
				stepwise = runtest.Attempt(t, e, gopinn.Options{Out: dir}, func(gopinn.Progress) bool { return true })
			}
			require.NoError(t, stepwise.Outcome)
			same(stepwise.Result)

			// and ever further into the steps, the estimates and the verdict.
			var done *gopinn.Result
			dir, turns := t.TempDir(), 0
			for looks, err := int64(1), error(context.Canceled); errors.Is(err, context.Canceled); looks, turns = looks+1+looks/3, turns+1 {
				done, err = gopinn.Run(endingAt(t, looks), e, gopinn.Options{Out: dir, Backend: "go"})
				require.True(t, err == nil || errors.Is(err, context.Canceled), "%v", err)
			}
			assert.Greater(t, turns, 5)
			same(done)
		})
	}
}

func TestTimeLimitsJudgePatchesAndChangeNothing(t *testing.T) {
	for _, name := range []string{"inclusion", "layer"} {
		t.Run(name, func(t *testing.T) {
			e, dir, early := runtest.Testdata(t, name), t.TempDir(), 0
			for ; ; early++ {
				done := runtest.Attempt(t, e, gopinn.Options{Out: dir, TimeLimit: 1}, nil)
				require.Contains(t, []int{0, 3}, gopinn.ExitStatus(done.Outcome), "%v", done.Outcome)
				require.Equal(t, "patches", done.Model)
				// On the way the patches solve an easier problem, and must not pass for this one.
				if assert.True(t, !done.Converged || done.NRMSE < 0.02, "turn %d passes with %g", early, done.NRMSE); !done.TimeLimitReached {
					break
				}
				require.Equal(t, "reached the time limit", done.Stages[0].Stopped)
			}
			assert.Greater(t, early, 1)
			runtest.RequireSameRun(t, runtest.Finish(t, e, t.TempDir()).Dir, dir)
		})
	}
}

func TestPatchesAreJudgedAgainWhenAcceptChanges(t *testing.T) {
	first := runtest.Finish(t, runtest.Testdata(t, "inclusion"), t.TempDir())
	model := runtest.Read(t, first.Dir, "model.safetensors")
	strict := runtest.Attempt(t, runtest.Testdata(t, "inclusion", "accept=1e-13"), gopinn.Options{Out: first.Dir}, nil)
	runtest.RequireStatus(t, 3, strict.Outcome, "above the 1.0e-13 accepted", "Lower tolerance")
	assert.Contains(t, strict.Notes, "judged again")
	assert.InEpsilon(t, first.EstimatedError, strict.EstimatedError, 0.5)

	again := runtest.Finish(t, runtest.Testdata(t, "inclusion"), first.Dir)
	assert.Empty(t, append(strict.Trained, again.Trained...))
	assert.True(t, model == runtest.Read(t, first.Dir, "model.safetensors"))
}

func TestAutoStartsXLAOnlyOnceANetworkTakesOver(t *testing.T) {
	platform.NeedXLA(t)
	done := runtest.Attempt(t, runtest.Testdata(t, "layer"), gopinn.Options{Out: t.TempDir(), Backend: "auto"}, nil)
	require.NoError(t, done.Outcome)
	assert.Equal(t, []string{"patches", "go"}, []string{done.Model, done.Backend})
	assert.NotContains(t, done.Notes, "backend cpu")

	done = runtest.Attempt(t, runtest.Testdata(t, "hand-over"), gopinn.Options{Out: t.TempDir(), Backend: "auto"}, nil)
	require.NoError(t, done.Outcome)
	assert.Equal(t, []string{"mlp", "cpu"}, []string{done.Model, done.Backend})
	assert.Regexp(t, `(?s)backend go.*backend cpu`, done.Notes)
}

func TestASecondOpinionOnPatchesHasOtherBoxes(t *testing.T) {
	for _, name := range []string{"inclusion", "layer"} {
		done := runtest.Finish(t, runtest.Testdata(t, name), t.TempDir())
		opinion, err := gopinn.Verify(t.Context(), done.Dir, gopinn.Options{Backend: "go", TimeLimit: 1}) // The network fails.
		require.NoError(t, err)
		assert.Equal(t, "patches", opinion.Second.Model)
		// Errors that are independent do not cancel.
		assert.InEpsilon(t, done.NRMSE+opinion.Second.NRMSE, opinion.Difference.NRMSE, 0.7, name)
	}

	early := runtest.Attempt(t, runtest.Testdata(t, "layer"), gopinn.Options{Out: t.TempDir(), TimeLimit: 1}, nil)
	_, err := gopinn.Verify(t.Context(), early.Dir, gopinn.Options{Backend: "go", TimeLimit: 1})
	runtest.RequireStatus(t, 3, err, "differ", "The run fails its own verdict")
}
