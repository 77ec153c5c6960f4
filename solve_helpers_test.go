package gopinn_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/models"
)

func parse(t *testing.T, text string, sets ...string) *gopinn.Experiment {
	t.Helper()
	e, err := gopinn.Parse("case", text, sets...)
	require.NoError(t, err)
	return e
}

// solve runs an experiment's text to its end, which must be a pass.
func solve(t *testing.T, text string, sets ...string) turn {
	t.Helper()
	return finish(t, parse(t, text, sets...), t.TempDir())
}

// requireRefusal requires that an experiment is bad input, with these words, before any training.
func requireRefusal(t *testing.T, text string, sets []string, words ...string) {
	t.Helper()
	e, err := gopinn.Parse("case", text, sets...)
	if err == nil {
		done := attempt(t, e, gopinn.Options{Out: filepath.Join(t.TempDir(), "run")}, func(gopinn.Progress) bool { return true })
		require.Empty(t, done.trained, "it is not refused")
		err = done.err
	}
	requireStatus(t, 2, err, words...)
}

func opened(t *testing.T, dir string) *gopinn.Solution {
	t.Helper()
	s, err := gopinn.Open(dir)
	require.NoError(t, err)
	return s
}

func predicted(t *testing.T, dir string, q gopinn.Query) *gopinn.Prediction {
	t.Helper()
	p, err := opened(t, dir).Predict(q)
	require.NoError(t, err)
	return p
}

func modelOf(t *testing.T, dir, stage string) *models.Model {
	t.Helper()
	m, err := opened(t, dir).Model(stage)
	require.NoError(t, err)
	return m
}

// rowsOf returns one stage's rows of the history.
func rowsOf(t *testing.T, done turn, stage string) []gopinn.Row {
	t.Helper()
	history, err := opened(t, done.Dir).History()
	require.NoError(t, err)
	rows := slices.DeleteFunc(history.Rows, func(r gopinn.Row) bool { return r.Stage != stage })
	require.NotEmpty(t, rows)
	return rows
}
