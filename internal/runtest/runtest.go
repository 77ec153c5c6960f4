// Package runtest holds the tests that solve whole problems, and what all tests of whole runs share. They use gopinn
// as a Go program does.
package runtest

import (
	"context"
	"html"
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

// Read returns the content of a file.
func Read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}

// Write writes a file, and returns its path.
func Write(t *testing.T, text string, path ...string) string {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(path...), []byte(text), 0o644))
	return filepath.Join(path...)
}

// Heat returns testdata/heat.toml with more text at its end, and some keys overridden.
func Heat(t *testing.T, more string, sets ...string) *gopinn.Experiment {
	t.Helper()
	e, err := gopinn.Parse("heat", testdata(t, "heat")+more, sets...)
	require.NoError(t, err)
	return e
}

// Testdata returns an experiment of that folder, with some keys overridden.
func Testdata(t *testing.T, name string, sets ...string) *gopinn.Experiment {
	t.Helper()
	return Parse(t, testdata(t, name), sets...)
}

// testdata finds an experiment's text from the folder of any package.
func testdata(t *testing.T, name string) string {
	dir, err := os.Getwd()
	require.NoError(t, err)
	for ; dir != "/"; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return Read(t, dir, "testdata", name+".toml")
}

// Turn is what one call of Run did.
type Turn struct {
	*gopinn.Result
	Outcome error    // What Run returned.
	Trained []string // The stages that took steps.
	Notes   string
}

// Attempt runs on the Go backend unless o names another. It interrupts the run at the first step for which stop is true.
func Attempt(t *testing.T, e *gopinn.Experiment, o gopinn.Options, stop func(gopinn.Progress) bool) (done Turn) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if o.Backend == "" {
		o.Backend = "go"
	}
	o.Note = func(text string) { done.Notes += text + "\n" }
	o.Progress = func(p gopinn.Progress) {
		if !slices.Contains(done.Trained, p.Stage) {
			done.Trained = append(done.Trained, p.Stage)
		}
		if stop != nil && stop(p) {
			cancel()
		}
	}
	done.Result, done.Outcome = gopinn.Run(ctx, e, o)
	return done
}

// Finish runs an experiment in dir to its end, which must be a pass.
func Finish(t *testing.T, e *gopinn.Experiment, dir string) Turn {
	t.Helper()
	done := Attempt(t, e, gopinn.Options{Out: dir}, nil)
	require.NoError(t, done.Outcome)
	return done
}

// InterruptAt runs an experiment in dir up to a step of a stage.
func InterruptAt(t *testing.T, e *gopinn.Experiment, o gopinn.Options, stage string, step int) {
	t.Helper()
	done := Attempt(t, e, o, func(p gopinn.Progress) bool { return p.Stage == stage && p.Step >= step })
	require.ErrorIs(t, done.Outcome, context.Canceled)
	require.Equal(t, gopinn.Interrupted, done.Status)
}

var secondsColumn = regexp.MustCompile(`(?m)^([^,]*,[^,]*),[^,]*`)

// RequireSameRun compares two runs' models byte for byte, and their histories but for the times.
func RequireSameRun(t *testing.T, want, got string) {
	t.Helper()
	history := func(dir string) string { return secondsColumn.ReplaceAllString(Read(t, dir, "history.csv"), "$1") }
	require.Equal(t, history(want), history(got))
	require.True(t, Read(t, want, "model.safetensors") == Read(t, got, "model.safetensors"), "the models differ")
}

// Snapshot returns every file under dir by its relative path.
func Snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(path, dir+"/")] = Read(t, path)
		}
		return err
	}))
	return files
}

// Copy returns a new copy of a folder.
func Copy(t *testing.T, dir string) string {
	t.Helper()
	to := filepath.Join(t.TempDir(), "run")
	require.NoError(t, os.CopyFS(to, os.DirFS(dir)))
	return to
}

// RequireStatus requires an error with this exit status and these words.
func RequireStatus(t *testing.T, status int, err error, words ...string) {
	t.Helper()
	require.Equal(t, status, gopinn.ExitStatus(err), "%v", err)
	for _, word := range words {
		require.ErrorContains(t, err, word)
	}
}

// RunBriefly runs an experiment with a small network for a few steps, whatever its verdict, and returns dir.
func RunBriefly(t *testing.T, dir, source string, sets ...string) string {
	t.Helper()
	e, err := gopinn.Load(source, append([]string{"model={hidden = [6, 6]}"}, sets...)...)
	require.NoError(t, err)
	for i := range e.Stages {
		s := &e.Stages[i]
		s.Automatic, s.Resample, s.Points = false, false, map[string]int{}
		s.Optimizers = Heat(t, "").Stages[2].Optimizers
		for _, term := range s.Problem.Terms {
			s.Points[term.Name] = 64
		}
	}
	done := Attempt(t, e, gopinn.Options{Out: dir}, nil)
	require.Contains(t, []int{0, 3}, gopinn.ExitStatus(done.Outcome), "%v", done.Outcome)
	return dir
}

// ReadReport returns a report, in which nothing may be missing, and the titles of its figures.
func ReadReport(t *testing.T, dir string) (page string, titles []string) {
	t.Helper()
	page = Read(t, dir, "report.html")
	require.Empty(t, regexp.MustCompile(`(could not be drawn|class="missing"|ZgotmplZ|%!\w\(|[ ,LM"]NaN\b).{0,200}`).FindString(page))
	for _, match := range regexp.MustCompile(`<figure data-title="([^"]*)"`).FindAllStringSubmatch(page, -1) {
		titles = append(titles, html.UnescapeString(match[1]))
	}
	return page, titles
}

// Parse reads an experiment from its text.
func Parse(t *testing.T, text string, sets ...string) *gopinn.Experiment {
	t.Helper()
	e, err := gopinn.Parse("case", text, sets...)
	require.NoError(t, err)
	return e
}

// Solve runs an experiment's text to its end, which must be a pass.
func Solve(t *testing.T, text string, sets ...string) Turn {
	t.Helper()
	return Finish(t, Parse(t, text, sets...), t.TempDir())
}
