package run_test

import (
	"context"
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

// The shortest limit allows one step in each turn, so the run is ended once at each of its steps.
func TestTimeLimitsChangeNothingOfTheFinishedRun(t *testing.T) {
	e := runtest.Heat(t, "", "accept=inf", "stages.early.optimizer.steps=2", "stages.whole.optimizer.steps=2", "stages.polish.optimizer.steps=2")
	want, dir := runtest.Finish(t, e, t.TempDir()), t.TempDir()
	for turn := 1; ; turn++ {
		done := runtest.Attempt(t, e, gopinn.Options{Out: dir, TimeLimit: 1}, nil)
		require.NoError(t, done.Outcome)
		require.Equal(t, gopinn.Finished, done.Status)
		require.Equal(t, min(turn, 6), done.Stages[0].Steps+done.Stages[1].Steps+done.Stages[2].Steps)
		if require.Equal(t, turn <= 6, done.TimeLimitReached); !done.TimeLimitReached {
			break
		}
		s, err := gopinn.Open(dir)
		require.NoError(t, err)
		for _, stage := range done.Stages {
			_, err := s.Model(stage.Name)
			require.NoError(t, err, "turn %d, stage %s", turn, stage.Name)
		}
		page, _ := runtest.ReadReport(t, dir)
		require.Contains(t, page, "The time limit was reached")
		stored, err := os.ReadDir(filepath.Join(dir, "checkpoints/models"))
		require.NoError(t, err)
		require.LessOrEqual(t, len(stored), 4, "the models of earlier answers are removed")
	}
	runtest.RequireSameRun(t, want.Dir, dir)
}

// The first stage is right on its half of the time, which says little of the rest.
func TestAnEarlyAnswerIsJudgedOnTheLastStagesProblem(t *testing.T) {
	e, dir := runtest.Heat(t, "", "accept=1e-3"), t.TempDir()
	runtest.InterruptAt(t, e, gopinn.Options{Out: dir}, "early", 19)
	done := runtest.Attempt(t, e, gopinn.Options{Out: dir, TimeLimit: 1}, nil)
	runtest.RequireStatus(t, 3, done.Outcome, "stage polish", "run it again")
	assert.Equal(t, "mlp", done.Model)
	assert.Zero(t, done.Stages[2].Steps)
	assert.Greater(t, done.NRMSE, 2*done.Stages[0].NRMSE)
	assert.InEpsilon(t, done.NRMSE, done.EstimatedError, 0.5)
}

// The search begins its second trial from random weights, and the first is then the best so far.
func TestAnEarlyAnswerIsTheBestModelSoFar(t *testing.T) {
	e, dir := runtest.Parse(t, `
		domain.x = [0, 1]
		equations.poisson = "u_xx = -400*sin(20*x)"
		conditions.ends = { at = "boundary", equation = "u = sin(20*x)" }
		reference.u = "sin(20*x)"
		model.hidden = [4, 4]`), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := gopinn.Run(ctx, e, gopinn.Options{Out: dir, Backend: "go", Note: func(text string) {
		if strings.Contains(text, "network reached") {
			cancel()
		}
	}})
	require.ErrorIs(t, err, context.Canceled)
	done := runtest.Attempt(t, e, gopinn.Options{Out: dir, TimeLimit: 1}, nil)
	require.True(t, done.TimeLimitReached)
	s, err := gopinn.Open(dir)
	require.NoError(t, err)
	history, err := s.History()
	require.NoError(t, err)
	rows := history.Rows[len(history.Rows)-2:]
	require.Less(t, rows[0].RelL2, rows[1].RelL2/2)
	assert.InEpsilon(t, rows[0].RelL2, done.RelL2, 0.1)
}

func TestATimeLimitEndsTrainingThatHasNoOtherEnd(t *testing.T) {
	e := runtest.Heat(t, "", "accept=inf", "stages.early.optimizer={method='adam',steps=1000000000}")
	done := runtest.Attempt(t, e, gopinn.Options{Out: t.TempDir(), TimeLimit: time.Second}, nil)
	require.NoError(t, done.Outcome)
	assert.Equal(t, "reached the time limit", done.Stages[0].Stopped)
}

func TestAnInterruptDuringAnEarlyAnswerLosesNothing(t *testing.T) {
	e, dir := runtest.Heat(t, ""), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := gopinn.Run(ctx, e, gopinn.Options{Out: dir, Backend: "go", TimeLimit: 1, Note: func(text string) {
		if strings.Contains(text, "time limit") {
			cancel()
		}
	}})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, gopinn.Interrupted, result.Status)
	assert.Equal(t, gopinn.Pending, result.Stages[1].Status)
	runtest.RequireSameRun(t, runtest.Finish(t, e, t.TempDir()).Dir, runtest.Finish(t, e, dir).Dir)
}
