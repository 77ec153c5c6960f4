package run_test

import (
	"context"
	"errors"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/run"
	"github.com/gopinn/gopinn/internal/runtest"
)

// counted is a context that ends when it is looked at for the nth time, which stands for a moment of a run.
type counted struct {
	context.Context
	cancel func()
	looks  atomic.Int64
	n      int64
}

func endingAt(t *testing.T, n int64) *counted {
	ctx, cancel := context.WithCancel(t.Context())
	return &counted{Context: ctx, cancel: cancel, n: n}
}

func (c *counted) Err() error {
	if c.looks.Add(1) == c.n {
		c.cancel()
	}
	return c.Context.Err()
}

// What is left of this run is a step with waves, an estimate, the verdict and the score.
func TestARunStopsInsideAStepOrAVerdict(t *testing.T) {
	const fixture = format1 + "waves-interrupted"
	resume := func(ctx context.Context, progress func(gopinn.Progress)) (*gopinn.Result, error) {
		s := openFixture(t, fixture)
		return gopinn.Run(ctx, s.Experiment, gopinn.Options{Out: s.Dir, Backend: "go", Progress: progress})
	}
	never, rows := endingAt(t, 0), []int64{}
	unbroken, err := resume(never, func(gopinn.Progress) { rows = append(rows, never.looks.Load()) })
	require.NoError(t, err)
	require.Greater(t, rows[0], int64(20), "it looks at the context all through a step")
	last := rows[len(rows)-1]
	after := never.looks.Load() - last
	require.Greater(t, after, int64(20), "and all through the verdict")

	for _, moment := range []int64{rows[0] / 2, last + after/8, last + after/2, last + after - 10} {
		stopped, err := resume(endingAt(t, moment), nil)
		require.ErrorIs(t, err, context.Canceled)
		require.Equal(t, gopinn.Interrupted, stopped.Status)

		s, err := gopinn.Open(stopped.Dir)
		require.NoError(t, err)
		done := runtest.Finish(t, s.Experiment, s.Dir)
		runtest.RequireSameRun(t, unbroken.Dir, s.Dir)
		assert.Equal(t, unbroken.EstimatedError, done.EstimatedError)
		assert.Equal(t, unbroken.RelL2, done.RelL2)
	}
}

// A step that is cut off must leave nothing of itself in the state, whatever the optimiser.
func TestARunResumesFromInsideAnyStep(t *testing.T) {
	e, err := gopinn.Load("../../testdata/every-method.toml")
	require.NoError(t, err)
	never := endingAt(t, 0)
	unbroken, err := gopinn.Run(never, e, gopinn.Options{Out: t.TempDir(), Backend: "go"})
	require.NoError(t, err)

	// Each turn gets a little further than the last, so that it cannot be stuck in one long verdict.
	dir, turns := t.TempDir(), 0
	for err = context.Canceled; errors.Is(err, context.Canceled); turns++ {
		_, err = gopinn.Run(endingAt(t, never.looks.Load()*int64(turns+1)/100), e, gopinn.Options{Out: dir, Backend: "go"})
	}
	require.NoError(t, err)
	assert.Greater(t, turns, 10)
	runtest.RequireSameRun(t, unbroken.Dir, dir)
}

func TestARunThatIsToldToStopWaitsOnlyAWhileForItsReport(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	dir, notes := t.TempDir(), ""
	note := func(text string) { notes += text }
	run.TryReport(ctx, 0, dir, func() ([]byte, error) {
		<-t.Context().Done()
		return []byte("late"), nil
	}, note)
	assert.Contains(t, notes, "gopinn report")
	assert.NoFileExists(t, filepath.Join(dir, "report.html"))

	run.TryReport(ctx, time.Hour, dir, func() ([]byte, error) { return []byte("in time"), nil }, note)
	assert.Equal(t, "in time", runtest.Read(t, dir, "report.html"))
}
