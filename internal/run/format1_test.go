package run_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

// format1 holds directories that the first release wrote.
const format1 = "../../testdata/formats/1/"

func TestTheRunsOfTheFirstReleaseGoOn(t *testing.T) {
	for name, want := range map[string]struct {
		trained    []string
		parameters int // Of the network that it had, and must go on with.
		note       string
		relL2      float64
	}{
		"automatic-finished":    {nil, 609, "nothing to train", 1e-4},
		"automatic-interrupted": {[]string{"solve"}, 609, "solve: resuming from step 3", 1e-4},
		"marching":              {[]string{"solve"}, 193, "adapting to t = 1\n", 1e-3},
		"waves-finished":        {nil, 614, "nothing to train", 1e-3},
		"waves-interrupted":     {[]string{"solve"}, 614, "solve: resuming from step 76", 1e-3},
		"family":                {[]string{"fast"}, 46, "fast: resuming from step 3", 1e-4},
		"refused":               {[]string{"late"}, 46, "late: released the teacher", 1e-2}, // Its domains were taken not to overlap.
	} {
		t.Run(name, func(t *testing.T) {
			s := openFixture(t, format1+name)
			done := runtest.Finish(t, s.Experiment, s.Dir)
			assert.Equal(t, want.trained, done.Trained)
			assert.Equal(t, want.parameters, done.Stages[len(done.Stages)-1].Parameters)
			assert.Contains(t, done.Notes, want.note)
			assert.NotContains(t, done.Notes, "warning")
			assert.Less(t, done.RelL2, want.relL2)
			assert.True(t, strings.HasPrefix(runtest.Read(t, s.Dir, "history.csv"), runtest.Read(t, format1+name, "history.csv")))
			if want.trained == nil {
				assert.True(t, runtest.Read(t, format1+name, "model.safetensors") == runtest.Read(t, s.Dir, "model.safetensors"))
			}
		})
	}
}

func TestASweepOfTheFirstReleaseGoesOn(t *testing.T) {
	dir, first := runtest.Copy(t, format1+"sweep"), map[string]int{}
	before, err := gopinn.OpenSweep(dir)
	require.NoError(t, err)
	assert.Equal(t, 2, before.Unfinished())

	after, err := gopinn.Sweep(t.Context(), "../../testdata/decay.toml", gopinn.SweepOptions{
		Out: dir, Backend: "go", Over: []string{"constants.c=1,2,3"},
		Progress: func(folder string, p gopinn.Progress) {
			if first[folder] == 0 {
				first[folder] = p.Step
			}
		},
	})
	require.NoError(t, err)
	assert.Equal(t, map[string]int{"001-c-2": 4, "002-c-3": 1}, first)
	for i, member := range after.Members {
		assert.InDelta(t, i+1, member.Result.Unknowns["k"], 1e-3)
	}
}

// The first release recorded no domain in a model, so it is taken from that run's experiment.
func TestAStageAdaptsAMovedRunOfTheFirstRelease(t *testing.T) {
	source := runtest.Copy(t, format1+"refused")
	text := runtest.Read(t, source, "experiment.toml")
	runtest.Write(t, text[:strings.LastIndex(text, "[[stages]]")], source, "experiment.toml")
	e, err := gopinn.Load(source + "/experiment.toml")
	require.NoError(t, err)
	require.Empty(t, runtest.Finish(t, e, source).Trained)

	stage := fmt.Sprintf(`stages = [{ name = "late", kind = "adapt", from = %q, domain = { t = [10, 20] } }]`, source)
	assert.Less(t, runtest.Solve(t, warming+stage).RelL2, 1e-2)
}
