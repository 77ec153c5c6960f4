package report_test

import (
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

func TestEachKindOfProblemHasItsFigures(t *testing.T) {
	for source, want := range map[string][]string{
		"two-materials":    {"u against x"},
		"stokes-cylinder":  {"p(x, y)", "v against x", "p − reference", "residual of mass"},
		"cooled-block":     {"u(x, y) at z = 0.3, t = 0.5", "u(y, z) at x = 0.3, t = 1", "residual of heat over the whole domain"},
		"heat-range":       {"u(x, t) at nu = 0.275", "u against x at t = 1"},
		"conductivity":     {"k against x", "sensors: u against t", "k − reference"},
		"fw-inverse-noisy": {"probes: fitted against measured u", "probes: u − measured at each point"},
		"burgers":          {"u − reference at the file's points"},
		"allen-cahn-10d":   {"u against radius along x1", "half: u against radius along x1", "Singular values of net0.layer1"},
	} {
		t.Run(source, func(t *testing.T) {
			_, titles := runtest.ReadReport(t, runtest.RunBriefly(t, t.TempDir(), source))
			assert.Subset(t, titles, append(want, "Each term of the loss against time", "Error against time"))
		})
	}
}

func TestAReportFollowsItsRun(t *testing.T) {
	dir := t.TempDir()
	const title = `<script>alert("x")</script> & {{.}}`
	e := runtest.Heat(t, "", "title="+strconv.Quote(title))
	runtest.InterruptAt(t, e, gopinn.Options{Out: dir}, "whole", 3)
	_, err := gopinn.Report(dir) // A run that has been told to stop waits only a second for its report.
	require.NoError(t, err)
	page, titles := runtest.ReadReport(t, dir)
	assert.Regexp(t, `(?s)Unfinished.*step 3 of stage whole.*not begun`, page)
	assert.Contains(t, titles, "u(x, t)")
	assert.NotContains(t, page, "<script>alert")
	assert.Contains(t, page, "<h1>"+html.EscapeString(title)+"</h1>")

	done := runtest.Finish(t, e, dir)
	page, _ = runtest.ReadReport(t, dir)
	assert.Regexp(t, `(?s)passes its verdict.*<math>.*t in \[0, 0.5\]`, page)
	// The picture's own error, on a grid, against the run's, on scattered points.
	rms, err := strconv.ParseFloat(regexp.MustCompile(`(?s)"u − reference".*?mean square ([^,]*)`).FindStringSubmatch(page)[1], 64)
	require.NoError(t, err)
	const sizeOfU = 0.467
	assert.InEpsilon(t, done.RelL2*sizeOfU, rms, 0.1)

	require.NoError(t, os.Remove(filepath.Join(dir, "report.html")))
	path, err := gopinn.Report(dir)
	require.NoError(t, err)
	assert.True(t, page == runtest.Read(t, path), "the command draws what the run drew")

	runtest.Attempt(t, runtest.Heat(t, "", "accept=1e-12"), gopinn.Options{Out: dir}, nil)
	page, _ = runtest.ReadReport(t, dir)
	assert.Contains(t, page, "Do not trust")

	runtest.Write(t, "damaged", dir, "model.safetensors")
	_, err = gopinn.Report(dir)
	runtest.RequireStatus(t, 1, err, "model.safetensors is damaged")
	assert.Regexp(t, `(?s)could not be drawn: \S*model.safetensors is damaged.*Error against time`, runtest.Read(t, path))
}

func TestARunOutlivesItsReport(t *testing.T) {
	dir := t.TempDir()
	done := runtest.Attempt(t, runtest.Heat(t, ""), gopinn.Options{Out: dir}, func(gopinn.Progress) bool {
		assert.NoError(t, os.MkdirAll(filepath.Join(dir, "report.html", "in the way"), 0o777))
		return false
	})
	require.NoError(t, done.Outcome)
	assert.Contains(t, done.Notes, "warning: could not draw the report")
	result, err := gopinn.ReadResult(dir)
	require.NoError(t, err)
	assert.True(t, result.Converged)
}

func BenchmarkReport(b *testing.B) {
	e, err := gopinn.Load("fw-longtime", "tolerance=1e-4")
	require.NoError(b, err)
	result, err := gopinn.Run(b.Context(), e, gopinn.Options{Out: b.TempDir()})
	require.NoError(b, err)
	for b.Loop() {
		_, err := gopinn.Report(result.Dir)
		require.NoError(b, err)
	}
}
