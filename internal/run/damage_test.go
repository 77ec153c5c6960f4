package run_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

// damages are the ways in which a disk or a person spoils a file.
func damages(t *testing.T) map[string]func(path ...string) {
	return map[string]func(path ...string){
		"truncated": func(path ...string) {
			text := runtest.Read(t, path...)
			runtest.Write(t, text[:len(text)/2], path...)
		},
		"emptied": func(path ...string) { runtest.Write(t, "", path...) },
		"bit-flipped": func(path ...string) {
			data := []byte(runtest.Read(t, path...))
			data[len(data)-48] ^= 1
			runtest.Write(t, string(data), path...)
		},
		"missing": func(path ...string) { require.NoError(t, os.Remove(filepath.Join(path...))) },
	}
}

func TestDamage(t *testing.T) {
	e, finished, interrupted := runtest.Heat(t, ""), t.TempDir(), t.TempDir()
	whole := runtest.Finish(t, e, finished).Stages[1]
	runtest.InterruptAt(t, e, gopinn.Options{Out: interrupted}, "whole", 5)

	for name, damage := range damages(t) {
		t.Run(name+" newest checkpoint falls back", func(t *testing.T) {
			for _, dir := range []string{runtest.Copy(t, interrupted), runtest.Copy(t, finished)} {
				damage(dir, "checkpoints", "latest.ckpt")
				done := runtest.Finish(t, e, dir)
				assert.Regexp(t, `latest.ckpt is (damaged|missing).*previous.ckpt`, done.Notes)
				assert.NotContains(t, done.Trained, "early")
				runtest.RequireSameRun(t, finished, dir)
			}
		})
		t.Run(name+" checkpoints stop the run", func(t *testing.T) {
			dir := runtest.Copy(t, interrupted)
			damage(dir, "checkpoints", "latest.ckpt")
			damage(dir, "checkpoints", "previous.ckpt")
			before := runtest.Snapshot(t, dir)
			runtest.RequireStatus(t, 1, runtest.Attempt(t, e, gopinn.Options{Out: dir, Redo: true}, nil).Outcome, "latest.ckpt", "previous.ckpt", "--fresh")
			assert.Equal(t, before, runtest.Snapshot(t, dir))
			require.NoError(t, runtest.Attempt(t, e, gopinn.Options{Out: dir, Fresh: true}, nil).Outcome)
			runtest.RequireSameRun(t, finished, dir)
		})
		for stage, file := range map[string]string{"": "model.safetensors", "whole": whole.File} {
			t.Run(name+" model never predicts "+stage, func(t *testing.T) {
				dir := runtest.Copy(t, finished)
				damage(dir, file)
				s, err := gopinn.Open(dir)
				require.NoError(t, err)
				_, err = s.Predict(gopinn.Query{Grid: "x=3,t=3", Stage: stage})
				runtest.RequireStatus(t, 1, err, file)

				done := runtest.Finish(t, e, dir)
				assert.Contains(t, done.Notes, file)
				assert.Equal(t, strings.Fields(stage), append([]string{}, done.Trained...))
				assert.True(t, runtest.Read(t, finished, file) == runtest.Read(t, dir, file))
			})
		}
		t.Run(name+" history and result cost no training", func(t *testing.T) {
			dir := runtest.Copy(t, interrupted)
			damage(dir, "result.json")
			runtest.Write(t, "", dir, "history.csv")
			done := runtest.Finish(t, e, dir)
			assert.Contains(t, done.Notes, "history.csv has lost 25 of its rows")
			assert.True(t, runtest.Read(t, finished, "model.safetensors") == runtest.Read(t, dir, "model.safetensors"))
		})
	}

	t.Run("another run's model never predicts", func(t *testing.T) {
		dir := runtest.Copy(t, finished)
		runtest.Write(t, runtest.Read(t, dir, whole.File), dir, "model.safetensors")
		s, err := gopinn.Open(dir)
		require.NoError(t, err)
		_, err = s.Model("")
		runtest.RequireStatus(t, 1, err, "not the model that this run trained")
	})
	t.Run("a model with no checkpoints or history is not written over", func(t *testing.T) {
		dir := runtest.Copy(t, finished)
		require.NoError(t, os.RemoveAll(filepath.Join(dir, "checkpoints")))
		require.NoError(t, os.Remove(filepath.Join(dir, "history.csv")))
		before := runtest.Snapshot(t, dir)
		runtest.RequireStatus(t, 1, runtest.Attempt(t, runtest.Heat(t, "", "seed=1"), gopinn.Options{Out: dir}, nil).Outcome, "latest.ckpt", "--fresh")
		assert.Equal(t, before, runtest.Snapshot(t, dir))
	})
	t.Run("a result with no stages is damaged", func(t *testing.T) {
		dir := runtest.Copy(t, finished)
		runtest.Write(t, "{}", dir, "result.json")
		_, err := gopinn.Open(dir)
		runtest.RequireStatus(t, 1, err, "result.json", "running the experiment again")
	})
	for _, file := range []string{"gopinn-manifest.json", "result.json"} {
		t.Run("a later format is refused by name in "+file, func(t *testing.T) {
			dir := runtest.Copy(t, finished)
			runtest.Write(t, `{"format": 99}`, dir, file)
			_, err := gopinn.Open(dir)
			runtest.RequireStatus(t, 1, err, "format 99", "later release")
			runtest.RequireStatus(t, 1, runtest.Attempt(t, e, gopinn.Options{Out: dir, Fresh: true}, nil).Outcome, "format 99")
		})
	}
}
