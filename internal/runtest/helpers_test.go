package runtest_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
	"github.com/gopinn/gopinn/models"
)

// requireRefusal requires that an experiment is bad input, with these words, before any training.
func requireRefusal(t *testing.T, text string, sets []string, words ...string) {
	t.Helper()
	e, err := gopinn.Parse("case", text, sets...)
	if err == nil {
		done := runtest.Attempt(t, e, gopinn.Options{Out: filepath.Join(t.TempDir(), "run")}, func(gopinn.Progress) bool { return true })
		require.Empty(t, done.Trained, "it is not refused")
		err = done.Outcome
	}
	runtest.RequireStatus(t, 2, err, words...)
}

// forBothKinds runs a test of a steady problem whose file describes a network, with the override for each kind of model.
func forBothKinds(t *testing.T, test func(t *testing.T, kind string)) {
	t.Run("network", func(t *testing.T) { test(t, "model.kind=mlp") })
	t.Run("patches", func(t *testing.T) { test(t, "model.kind=patches") })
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
func rowsOf(t *testing.T, done runtest.Turn, stage string) []gopinn.Row {
	t.Helper()
	history, err := opened(t, done.Dir).History()
	require.NoError(t, err)
	rows := slices.DeleteFunc(history.Rows, func(r gopinn.Row) bool { return r.Stage != stage })
	require.NotEmpty(t, rows)
	return rows
}
