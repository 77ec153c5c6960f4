package gopinn_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
)

func readText(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}

func writeText(t *testing.T, text string, path ...string) string {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(path...), []byte(text), 0o644))
	return filepath.Join(path...)
}

// heatWith returns testdata/heat.toml with more text at its end, and some keys overridden.
func heatWith(t *testing.T, more string, sets ...string) *gopinn.Experiment {
	t.Helper()
	e, err := gopinn.Parse("heat", readText(t, "testdata/heat.toml")+more, sets...)
	require.NoError(t, err)
	return e
}

// turn is what one call of Run did.
type turn struct {
	*gopinn.Result
	err     error
	trained []string // The stages that took steps.
	notes   string
}

// attempt runs on the Go backend unless o names another. It interrupts the run at the first step for which stop is true.
func attempt(t *testing.T, e *gopinn.Experiment, o gopinn.Options, stop func(gopinn.Progress) bool) (done turn) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if o.Backend == "" {
		o.Backend = "go"
	}
	o.Note = func(text string) { done.notes += text + "\n" }
	o.Progress = func(p gopinn.Progress) {
		if !slices.Contains(done.trained, p.Stage) {
			done.trained = append(done.trained, p.Stage)
		}
		if stop != nil && stop(p) {
			cancel()
		}
	}
	done.Result, done.err = gopinn.Run(ctx, e, o)
	return done
}

// finish runs an experiment in dir to its end, which must be a pass.
func finish(t *testing.T, e *gopinn.Experiment, dir string) turn {
	t.Helper()
	done := attempt(t, e, gopinn.Options{Out: dir}, nil)
	require.NoError(t, done.err)
	return done
}

// interruptAt runs an experiment in dir up to a step of a stage.
func interruptAt(t *testing.T, e *gopinn.Experiment, o gopinn.Options, stage string, step int) {
	t.Helper()
	done := attempt(t, e, o, func(p gopinn.Progress) bool { return p.Stage == stage && p.Step >= step })
	require.ErrorIs(t, done.err, context.Canceled)
	require.Equal(t, gopinn.Interrupted, done.Status)
}

var secondsColumn = regexp.MustCompile(`(?m)^([^,]*,[^,]*),[^,]*`)

// requireSameRun compares two runs' models byte for byte, and their histories but for the times.
func requireSameRun(t *testing.T, want, got string) {
	t.Helper()
	history := func(dir string) string { return secondsColumn.ReplaceAllString(readText(t, dir, "history.csv"), "$1") }
	require.Equal(t, history(want), history(got))
	require.True(t, readText(t, want, "model.safetensors") == readText(t, got, "model.safetensors"), "the models differ")
}

// snapshot returns every file under dir by its relative path.
func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(path, dir+"/")] = readText(t, path)
		}
		return err
	}))
	return files
}

func copyOf(t *testing.T, dir string) string {
	t.Helper()
	to := filepath.Join(t.TempDir(), "run")
	require.NoError(t, os.CopyFS(to, os.DirFS(dir)))
	return to
}

func requireStatus(t *testing.T, status int, err error, words ...string) {
	t.Helper()
	require.Equal(t, status, gopinn.ExitStatus(err), "%v", err)
	for _, word := range words {
		require.ErrorContains(t, err, word)
	}
}
