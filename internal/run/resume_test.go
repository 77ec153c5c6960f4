package run_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
	"github.com/gopinn/gopinn/internal/testbed/platform"
)

func TestResumeFromEveryRow(t *testing.T) {
	methods, err := gopinn.Load("../../testdata/every-method.toml")
	require.NoError(t, err)
	single, err := gopinn.Parse("float32", decay, "precision=float32", "accept=inf", "model.hidden=[4]",
		`optimizer=[{method = "adam", steps = 40}, {method = "lbfgs", steps = 40}]`)
	require.NoError(t, err)
	automatic, err := gopinn.Parse("automatic", decay, "tolerance=1e-5")
	require.NoError(t, err)
	for _, e := range []*gopinn.Experiment{methods, single, automatic} {
		t.Run(e.Name, func(t *testing.T) {
			unbroken, dir := t.TempDir(), t.TempDir()
			runtest.Finish(t, e, unbroken)
			for err = context.Canceled; errors.Is(err, context.Canceled); {
				err = runtest.Attempt(t, e, gopinn.Options{Out: dir}, func(gopinn.Progress) bool { return true }).Outcome
			}
			require.NoError(t, err)
			runtest.RequireSameRun(t, unbroken, dir)

			s, err := gopinn.Open(dir)
			require.NoError(t, err)
			history, err := s.History()
			require.NoError(t, err)
			assert.True(t, slices.IsSortedFunc(history.Rows, func(a, b gopinn.Row) int { return int(1e6 * (a.Seconds - b.Seconds)) }),
				"seconds are summed over resumes")
		})
	}
}

func TestResumeOnAnotherBackend(t *testing.T) {
	platform.NeedXLA(t)
	for _, backends := range [][2]string{{"cpu", "go"}, {"go", "cpu"}} {
		dir := t.TempDir()
		runtest.InterruptAt(t, runtest.Heat(t, ""), gopinn.Options{Out: dir, Backend: backends[0]}, "whole", 5)
		done := runtest.Attempt(t, runtest.Heat(t, ""), gopinn.Options{Out: dir, Backend: backends[1]}, nil)
		require.NoError(t, done.Outcome)
		assert.Equal(t, []string{"whole", "polish"}, done.Trained)
		assert.Equal(t, backends[1], done.Backend)
		assert.Less(t, done.RelL2, 2e-3)
	}
}

func TestChangeIsRefused(t *testing.T) {
	dir := t.TempDir()
	runtest.InterruptAt(t, runtest.Heat(t, ""), gopinn.Options{Out: dir}, "whole", 5)
	before := runtest.Snapshot(t, dir)
	for set, shown := range map[string]string{
		"constants.k=0.2":                 "constants.k: was 0.1, is now 0.2",
		"seed=1":                          "seed: was 0, is now 1",
		"equations.heat=u_t = 2*k*u_xx":   "equations.heat",
		"stages.whole.optimizer.steps=31": "optimizer.steps: was 30, is now 31 (stage whole)",
	} {
		err := runtest.Attempt(t, runtest.Heat(t, "", set), gopinn.Options{Out: dir}, nil).Outcome
		runtest.RequireStatus(t, 2, err, "--redo", "--fresh")
		assert.Equal(t, 1, strings.Count(err.Error(), shown), "%v", err)
		assert.Equal(t, before, runtest.Snapshot(t, dir))
	}
	// A stage that has not begun may change.
	assert.Equal(t, []string{"whole", "polish"}, runtest.Finish(t, runtest.Heat(t, "", "stages.polish.train=last"), dir).Trained)
}

func TestChangedDataFileIsRefused(t *testing.T) {
	home, dir := t.TempDir(), t.TempDir()
	file := runtest.Write(t, decay+"[data]\nprobes = { file = 'probes.csv' }\n", home, "decay.toml")
	run := func(data string, redo bool) runtest.Turn {
		runtest.Write(t, data, home, "probes.csv")
		e, err := gopinn.Load(file, "tolerance=1e-3")
		require.NoError(t, err)
		return runtest.Attempt(t, e, gopinn.Options{Out: dir, Redo: redo}, nil)
	}
	const first, second = "t,u\n1,0.367879\n", "t,u\n1,0.367880\n"
	require.NoError(t, run(first, false).Outcome)
	runtest.RequireStatus(t, 2, run(second, false).Outcome, "data.probes")
	assert.Equal(t, first, runtest.Read(t, dir, "probes.csv"))
	require.NoError(t, run(second, true).Outcome)
	assert.Equal(t, second, runtest.Read(t, dir, "probes.csv"))
}

func TestEarlierStagesAreReused(t *testing.T) {
	dir := t.TempDir()
	runtest.Finish(t, runtest.Heat(t, ""), dir)
	runtest.Write(t, "mine", dir, "notes.txt")
	runtest.Write(t, "mine", dir, "checkpoints", "models", "notes.txt")
	for _, c := range []struct {
		name    string
		e       *gopinn.Experiment
		options gopinn.Options
		trained []string
	}{
		{"appended", runtest.Heat(t, members), gopinn.Options{}, []string{"slow", "fast"}},
		{"the last changed", runtest.Heat(t, members, "stages.fast.train=last"), gopinn.Options{Redo: true}, []string{"fast"}},
		{"removed", runtest.Heat(t, ""), gopinn.Options{Redo: true}, nil},
		{"a source changed", runtest.Heat(t, "", "stages.whole.optimizer.steps=32"), gopinn.Options{Redo: true}, []string{"whole", "polish"}},
		{"fresh", runtest.Heat(t, "", "stages.whole.optimizer.steps=32"), gopinn.Options{Fresh: true}, []string{"early", "whole", "polish"}},
	} {
		if c.options.Redo {
			runtest.RequireStatus(t, 2, runtest.Attempt(t, c.e, gopinn.Options{Out: dir}, nil).Outcome)
		}
		c.options.Out = dir
		done := runtest.Attempt(t, c.e, c.options, nil)
		require.NoError(t, done.Outcome, c.name)
		assert.Equal(t, c.trained, done.Trained, c.name)
		assert.NotContains(t, done.Notes, "warning", c.name)
		unbroken := runtest.Finish(t, c.e, t.TempDir()).Dir
		runtest.RequireSameRun(t, unbroken, dir)
		assert.Len(t, runtest.Snapshot(t, dir), len(runtest.Snapshot(t, unbroken))+2, "%s: the user's files stay, and no old model does", c.name)
	}
}

func TestRedoKeepsTheOtherMembers(t *testing.T) {
	dir := t.TempDir()
	runtest.Finish(t, runtest.Heat(t, members), dir)
	done := runtest.Attempt(t, runtest.Heat(t, members, "stages.slow.constants.k=0.0995"), gopinn.Options{Out: dir, Redo: true}, nil)
	require.NoError(t, done.Outcome)
	assert.Equal(t, []string{"slow"}, done.Trained)
}

func TestUsersFilesAreNeverReplaced(t *testing.T) {
	for _, name := range []string{"experiment.toml", "result.json", "history.csv", "log.txt", "model.safetensors", "report.html", "checkpoints"} {
		dir := t.TempDir()
		runtest.Write(t, "mine", dir, name)
		runtest.RequireStatus(t, 2, runtest.Attempt(t, runtest.Heat(t, ""), gopinn.Options{Out: dir, Fresh: true}, nil).Outcome, name)
		assert.Equal(t, map[string]string{name: "mine"}, runtest.Snapshot(t, dir))
	}
}

func TestExperimentInItsOwnRunDirectory(t *testing.T) {
	dir, text := t.TempDir(), runtest.Read(t, "../../testdata/heat.toml")
	run := func(text string, sets ...string) runtest.Turn {
		e, err := gopinn.Load(runtest.Write(t, text, dir, "experiment.toml"), sets...)
		require.NoError(t, err)
		done := runtest.Attempt(t, e, gopinn.Options{Out: dir, Redo: true}, nil)
		assert.Equal(t, text, runtest.Read(t, dir, "experiment.toml"))
		return done
	}
	require.NoError(t, run(text).Outcome)
	assert.Equal(t, []string{"slow", "fast"}, run(text+members).Trained)
	runtest.RequireStatus(t, 2, run(text, "seed=1").Outcome, "experiment.toml", "--out")

	_, err := gopinn.Open(dir)
	runtest.RequireStatus(t, 1, err, "has changed since it was run")
}

func TestSecondRunIsRefusedAtOnce(t *testing.T) {
	dir := t.TempDir()
	var second error
	runtest.Attempt(t, runtest.Heat(t, ""), gopinn.Options{Out: dir}, func(gopinn.Progress) bool {
		second = runtest.Attempt(t, runtest.Heat(t, ""), gopinn.Options{Out: dir, Fresh: true}, nil).Outcome
		return true
	})
	assert.ErrorIs(t, second, gopinn.ErrInUse)
	runtest.RequireStatus(t, 1, second, dir)
	runtest.Finish(t, runtest.Heat(t, ""), dir)
}

func TestNewNeverReplaces(t *testing.T) {
	path, err := gopinn.New(filepath.Join(t.TempDir(), "mine"), "")
	require.NoError(t, err)
	e, err := gopinn.Load(path)
	require.NoError(t, err)
	require.NoError(t, gopinn.Check(e))

	require.NoError(t, os.WriteFile(path, []byte("edited"), 0o644))
	_, err = gopinn.New(path, "fw-longtime")
	runtest.RequireStatus(t, 2, err, "exists")
	assert.Equal(t, "edited", runtest.Read(t, path))
}

// elsewhere returns a new folder on another file system than that of t.TempDir.
func elsewhere(t *testing.T) string {
	dir, err := os.MkdirTemp("/dev/shm", "gopinn")
	if err != nil {
		t.Skip("there is no second file system to write to: ", err)
	}
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	return dir
}

func TestCheckpointsMayLieOnAnotherFileSystem(t *testing.T) {
	changed := runtest.Heat(t, "", "stages.polish.optimizer.steps=4")
	want := runtest.Finish(t, changed, t.TempDir()).Dir
	for _, folder := range []string{"checkpoints", "checkpoints/models"} {
		dir, far := runtest.Finish(t, runtest.Heat(t, ""), t.TempDir()).Dir, elsewhere(t)
		link := filepath.Join(dir, folder)
		require.NoError(t, os.CopyFS(far, os.DirFS(link)))
		require.NoError(t, os.RemoveAll(link))
		require.NoError(t, os.Symlink(far, link))

		done := runtest.Attempt(t, changed, gopinn.Options{Out: dir, Redo: true}, nil)
		require.NoError(t, done.Outcome, folder)
		assert.Equal(t, []string{"polish"}, done.Trained)
		runtest.RequireSameRun(t, want, dir)
	}
}

func TestWhatAUserAddsToTheHistoryIsKept(t *testing.T) {
	dir := runtest.Finish(t, runtest.Heat(t, ""), t.TempDir()).Dir
	history := runtest.Read(t, dir, "history.csv")
	runtest.Write(t, history+"# the run for figure 2\n", dir, "history.csv")
	assert.Contains(t, runtest.Finish(t, runtest.Heat(t, ""), dir).Notes, "history-edited-1.csv")
	assert.Equal(t, history+"# the run for figure 2\n", runtest.Read(t, dir, "history-edited-1.csv"))
	assert.Equal(t, history, runtest.Read(t, dir, "history.csv"))
	assert.NotContains(t, runtest.Finish(t, runtest.Heat(t, ""), dir).Notes, "edited")
}
