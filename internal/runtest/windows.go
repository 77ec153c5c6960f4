package runtest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/internal/testbed"
)

// Projected returns a finished run of an experiment's text, whose answer is the projection of a formula on windows of t
// between these times. So its errors are known, whatever the solver does.
func Projected(t *testing.T, text string, borders []float64, formula string) Turn {
	t.Helper()
	e := Parse(t, text, "accept=inf", "model={hidden = [2]}", `optimizer=[{method = "adam", steps = 1}]`)
	dir, err := rundir.Lock(Finish(t, e, t.TempDir()).Dir)
	require.NoError(t, err)
	c, _, err := dir.Checkpoint()
	require.NoError(t, err)
	c.Stages[0].Stored, err = dir.Store(c.Stages[0].Name, testbed.Projected(t, e.Problem, "t", borders, 2, formula))
	require.NoError(t, err)
	require.NoError(t, dir.Settle(c))
	require.NoError(t, dir.Close())
	done := Attempt(t, e, gopinn.Options{Out: dir.Path}, nil)
	require.NoError(t, done.Outcome)
	_, err = gopinn.Report(dir.Path)
	require.NoError(t, err)
	return done
}
