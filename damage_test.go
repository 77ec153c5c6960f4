package gopinn_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
)

// damages are the ways in which a disk or a person spoils a file.
func damages(t *testing.T) map[string]func(path ...string) {
	return map[string]func(path ...string){
		"truncated": func(path ...string) {
			text := readText(t, path...)
			writeText(t, text[:len(text)/2], path...)
		},
		"emptied": func(path ...string) { writeText(t, "", path...) },
		"bit-flipped": func(path ...string) {
			data := []byte(readText(t, path...))
			data[len(data)-48] ^= 1
			writeText(t, string(data), path...)
		},
		"missing": func(path ...string) { require.NoError(t, os.Remove(filepath.Join(path...))) },
	}
}

func TestDamage(t *testing.T) {
	e, finished, interrupted := heatWith(t, ""), t.TempDir(), t.TempDir()
	whole := finish(t, e, finished).Stages[1]
	interruptAt(t, e, gopinn.Options{Out: interrupted}, "whole", 5)

	for name, damage := range damages(t) {
		t.Run(name+" newest checkpoint falls back", func(t *testing.T) {
			for _, dir := range []string{copyOf(t, interrupted), copyOf(t, finished)} {
				damage(dir, "checkpoints", "latest.ckpt")
				done := finish(t, e, dir)
				assert.Regexp(t, `latest.ckpt is (damaged|missing).*previous.ckpt`, done.notes)
				assert.NotContains(t, done.trained, "early")
				requireSameRun(t, finished, dir)
			}
		})
		t.Run(name+" checkpoints stop the run", func(t *testing.T) {
			dir := copyOf(t, interrupted)
			damage(dir, "checkpoints", "latest.ckpt")
			damage(dir, "checkpoints", "previous.ckpt")
			before := snapshot(t, dir)
			requireStatus(t, 1, attempt(t, e, gopinn.Options{Out: dir, Redo: true}, nil).err, "latest.ckpt", "previous.ckpt", "--fresh")
			assert.Equal(t, before, snapshot(t, dir))
			require.NoError(t, attempt(t, e, gopinn.Options{Out: dir, Fresh: true}, nil).err)
			requireSameRun(t, finished, dir)
		})
		for stage, file := range map[string]string{"": "model.safetensors", "whole": whole.File} {
			t.Run(name+" model never predicts "+stage, func(t *testing.T) {
				dir := copyOf(t, finished)
				damage(dir, file)
				s, err := gopinn.Open(dir)
				require.NoError(t, err)
				_, err = s.Predict(gopinn.Query{Grid: "x=3,t=3", Stage: stage})
				requireStatus(t, 1, err, file)

				done := finish(t, e, dir)
				assert.Contains(t, done.notes, file)
				assert.Equal(t, strings.Fields(stage), append([]string{}, done.trained...))
				assert.True(t, readText(t, finished, file) == readText(t, dir, file))
			})
		}
		t.Run(name+" history and result cost no training", func(t *testing.T) {
			dir := copyOf(t, interrupted)
			damage(dir, "result.json")
			writeText(t, "", dir, "history.csv")
			done := finish(t, e, dir)
			assert.Contains(t, done.notes, "history.csv has lost 25 of its rows")
			assert.True(t, readText(t, finished, "model.safetensors") == readText(t, dir, "model.safetensors"))
		})
	}

	t.Run("another run's model never predicts", func(t *testing.T) {
		dir := copyOf(t, finished)
		writeText(t, readText(t, dir, whole.File), dir, "model.safetensors")
		s, err := gopinn.Open(dir)
		require.NoError(t, err)
		_, err = s.Model("")
		requireStatus(t, 1, err, "not the model that this run trained")
	})
	t.Run("a model with no checkpoints or history is not written over", func(t *testing.T) {
		dir := copyOf(t, finished)
		require.NoError(t, os.RemoveAll(filepath.Join(dir, "checkpoints")))
		require.NoError(t, os.Remove(filepath.Join(dir, "history.csv")))
		before := snapshot(t, dir)
		requireStatus(t, 1, attempt(t, heatWith(t, "", "seed=1"), gopinn.Options{Out: dir}, nil).err, "latest.ckpt", "--fresh")
		assert.Equal(t, before, snapshot(t, dir))
	})
	t.Run("a result with no stages is damaged", func(t *testing.T) {
		dir := copyOf(t, finished)
		writeText(t, "{}", dir, "result.json")
		_, err := gopinn.Open(dir)
		requireStatus(t, 1, err, "result.json", "running the experiment again")
	})
	for _, file := range []string{"gopinn-manifest.json", "result.json"} {
		t.Run("a later format is refused by name in "+file, func(t *testing.T) {
			dir := copyOf(t, finished)
			writeText(t, `{"format": 99}`, dir, file)
			_, err := gopinn.Open(dir)
			requireStatus(t, 1, err, "format 99", "later release")
			requireStatus(t, 1, attempt(t, e, gopinn.Options{Out: dir, Fresh: true}, nil).err, "format 99")
		})
	}
}
