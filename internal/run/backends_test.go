package run_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/run"
	"github.com/gopinn/gopinn/internal/runtest"
	"github.com/gopinn/gopinn/internal/testbed/platform"
	"github.com/gopinn/gopinn/xla"
)

func TestRunsOnOnePoolCompileOnceAndEndAsTheyWouldAlone(t *testing.T) {
	platform.NeedXLA(t)
	var pool xla.Pool
	defer pool.Close()
	b, err := pool.Open("cpu")
	require.NoError(t, err)
	defer b.Close()

	var compiled []int
	var last run.Options
	for _, seed := range []string{"seed=1", "seed=2"} {
		last = run.Options{Out: t.TempDir()}
		e := runtest.Heat(t, "", seed)
		_, err := run.Prepare(t.Context(), e, last)
		require.NoError(t, err)
		result, err := run.Prepared(t.Context(), &pool, e.Name, last)
		require.NoError(t, err)
		assert.Equal(t, "cpu", result.Backend)
		compiled = append(compiled, b.Graphs.Compiled())
	}
	assert.Positive(t, compiled[0])
	assert.Equal(t, compiled[0], compiled[1])

	alone := t.TempDir()
	require.NoError(t, runtest.Attempt(t, runtest.Heat(t, "", "seed=2"), run.Options{Out: alone, Backend: "cpu"}, nil).Outcome)
	assert.True(t, runtest.Read(t, alone, "model.safetensors") == runtest.Read(t, last.Out, "model.safetensors"))
}
