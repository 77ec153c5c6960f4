package report_test

import (
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

func TestEachKindOfProblemHasItsFigures(t *testing.T) {
	for source, want := range map[string][]string{
		"two-materials":   {"u against x"},
		"plate-hole":      {"Deformed by (u, v)", "field of peak(x, y)"},
		"bracket":         {"T on the surface", "T(x, y) at z = 2", "T(y, z) at x = 3"},
		"chain-10d":       {"u(x1, x3) at x2 = -0.4, x4…x10 = -0.4"},
		"stokes-cylinder": {"Streamlines of (u, v)", "p(x, y)", "v against x", "p − reference", "residual of mass"},
		"../bench/problems/time/cooled-block.toml": {"u(x, y) at z = 0.3, t = 0.5", "u on the surface at t = 1", "u(y, z) at x = 0.3, t = 1", "residual of heat over the whole domain"},
		"heat-range":       {"u(x, t) at nu = 0.275", "u against x at t = 1"},
		"conductivity":     {"k against x", "sensors: u against t", "k − reference"},
		"fw-inverse-noisy": {"probes: fitted against measured u", "probes: u − measured at each point"},
		"burgers":          {"u − reference at the file's points"},
		"allen-cahn-10d":   {"u against radius along x1", "half: u against radius along x1", "Singular values of net0.layer1", "Error against time"},
	} {
		t.Run(source, func(t *testing.T) {
			_, titles := runtest.ReadReport(t, runtest.RunBriefly(t, t.TempDir(), source))
			assert.Subset(t, titles, append(want, "Each term of the loss against time"))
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
	rms, err := strconv.ParseFloat(regexp.MustCompile(`(?s)"u − reference".*?mean square (?:<[^>]*>)?([^,]*)`).FindStringSubmatch(page)[1], 64)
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

// boxesIn counts the boxes or ticks in a figure.
func boxesIn(t *testing.T, page, title string) int {
	_, figure, found := strings.Cut(page, `<figure data-title="`+title)
	require.True(t, found, title)
	figure, _, _ = strings.Cut(figure, "</figure>")
	path := regexp.MustCompile(`<path d="([^"]*)" class="boxes" display="none"`).FindStringSubmatch(figure)
	if assert.Equal(t, path != nil, strings.Contains(figure, `<input type="checkbox"`)); path == nil {
		return 0
	}
	return strings.Count(path[1], "M")
}

func TestAReportShowsTheBoxesOfPatches(t *testing.T) {
	// The source switches on these planes, and the solution needs no more boxes than they make.
	const slabs = `
tolerance = 1e-6
domain.x = [0, 1]
define.exact = "max(x - 0.4, 0)^2 + max(x - 0.7, 0)^2"
equations.poisson = "laplace(u) = if(x > 0.4, 2, 0) + if(x > 0.7, 2, 0)"
conditions.walls = { at = "boundary", equation = "u = exact" }
`
	for _, c := range []struct {
		more  string
		boxes map[string]int
	}{
		{"", map[string]int{"u against x": 4, "residual of poisson": 0}},
		{"domain.y = [0, 1]", map[string]int{"u(x, y)": 3, "u against x": 0}},
		{"domain.y = [0, 1]\ndomain.z = [0, 1]", map[string]int{"u(x, y) at": 3, "u(y, z) at": 1}},
	} {
		page, _ := runtest.ReadReport(t, runtest.Solve(t, slabs+c.more).Dir)
		assert.Regexp(t, `<dt>Model</dt><dd>patches: 3, of degree \d+<`, page)
		for title, want := range c.boxes {
			assert.Equal(t, want, boxesIn(t, page, title), title)
		}
	}
	page, _ := runtest.ReadReport(t, runtest.RunBriefly(t, t.TempDir(), "heat"))
	assert.Zero(t, boxesIn(t, page, "u(x, t)"))
}

func TestAReportShowsWindows(t *testing.T) {
	const heat = "domain.t = [0, 1]\nequations.heat = 'u_t = 1'\nconditions.start = { at = 't = 0', equation = 'u = 0' }\nreference.u = 't'\n"
	const rod, plate = "domain.x = [0, 1]\n", "domain.x = [0, 1]\ndomain.y = [0, 1]\n"
	early := []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5} // With 1, 1, 2, 2 and 3 patches.
	for _, c := range []struct {
		space   string
		borders []float64
		boxes   map[string]int
	}{
		{"", early, map[string]int{"u against t": 6, "Length of the windows against t": 0}},
		{rod, early, map[string]int{"u(x, t)": 9, "Patches in a window against t": 0}},
		{plate, early, map[string]int{"u(x, y) at t = 0\"": 1, "u(x, y) at t = 0.25": 2, "u(x, y) at t = 0.5": 3, "u(x, t)": 9}},
		{plate + "domain.z = [0, 1]\n", early[:3], map[string]int{"u(y, z) at x = 0.3, t = 0.2": 1}},
	} {
		page, _ := runtest.ReadReport(t, runtest.Projected(t, c.space+heat, c.borders, "t").Dir)
		assert.Contains(t, page, "there is no solution past t = 0.")
		for title, want := range c.boxes {
			assert.Equal(t, want, boxesIn(t, page, title), title)
		}
	}

	page, _ := runtest.ReadReport(t, runtest.Projected(t, rod+heat, floats.Span(make([]float64, 2049), 0, 1), "t").Dir)
	assert.NotContains(t, page, "no solution")
	assert.InDelta(t, 600, boxesIn(t, page, "u(x, t)"), 400)
	page, _ = runtest.ReadReport(t, runtest.Projected(t, rod+heat, nil, "t").Dir)
	assert.Contains(t, page, "there is no solution yet")
}

func TestAReportStatesTheEquationsOfRegions(t *testing.T) {
	page, _ := runtest.ReadReport(t, runtest.Solve(t, `domain.x = [0, 1]
equations.near = { at = "x < 0.5", equation = "u_xx = 1" }
equations.far = { at = "x > 0.5", equation = "u_xx = 2" }
conditions.ends = { at = "boundary", equation = "u = 0" }`).Dir)
	assert.Regexp(t, `(?s)Equations</dt>.*>near<.*Domain</dt>`, page)
	assert.NotContains(t, page, "against steps", "one step makes no chart")
}
