//go:build integration

package runtest_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

// exportPython runs a program, whose assertions must hold, with the python3 that has numpy, meshio and safetensors.
func exportPython(t *testing.T, dir, program string) {
	t.Helper()
	cmd := exec.Command("python3", "-")
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(program)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

// exportDocs returns the Python of the manual that has these words in it.
func exportDocs(t *testing.T, page, words string) string {
	for _, block := range regexp.MustCompile("(?s)```python\n(.*?)```").FindAllStringSubmatch(runtest.Read(t, "../../docs", page), -1) {
		if strings.Contains(block[1], words) {
			return block[1]
		}
	}
	require.FailNow(t, "the manual has no Python with "+words)
	return ""
}

func exportAll(t *testing.T, run string, q gopinn.Query, dir string, names ...string) {
	t.Helper()
	s, err := gopinn.Open(run)
	require.NoError(t, err)
	p, err := s.Predict(q)
	require.NoError(t, err)
	for _, name := range names {
		require.NoError(t, gopinn.Export(p, filepath.Join(dir, name), false))
	}
}

func TestNumPyAndMeshioReadExports(t *testing.T) {
	dir := t.TempDir()
	run := runtest.RunBriefly(t, filepath.Join(dir, "run"), "../../bench/problems/time/cooled-block.toml", `domain.inside=["x + y <= 1.5"]`, "conditions.insulated=false", "accept=inf")
	expressions := []string{"u_x / 2", "x + 10*y + 100*z"}
	exportAll(t, run, gopinn.Query{Grid: "x=4,y=3,z=2,t=@1", Expressions: expressions}, dir, "box.csv", "box.npz", "box.vtk")
	exportAll(t, run, gopinn.Query{Grid: "x=@0.75,y=5,z=@0,t=3", Expressions: expressions}, dir, "slice.csv", "slice.npz", "slice.vtk")
	exportAll(t, run, gopinn.Query{Points: map[string][]float64{"x": {0.1, 2}, "y": {0.2, 0}, "z": {0.3, 0}, "t": {0.4, 0}}, Expressions: expressions},
		dir, "points.csv", "points.npz", "points.vtk")
	exportPython(t, dir, `
import meshio, numpy as np
from numpy.testing import assert_allclose, assert_array_equal as same
for name, shape, axes, cell in [("box", (4, 3, 2, 1), "xyz", "hexahedron"), ("slice", (1, 5, 1, 3), "yt", "quad"), ("points", (2,), "xyz", "vertex")]:
    header = open(name + ".csv").readline().strip().split(",")
    table, arrays, mesh = np.loadtxt(name + ".csv", delimiter=",", skiprows=1), np.load(name + ".npz"), meshio.read(name + ".vtk")
    assert list(arrays) == header == ["x", "y", "z", "t", "u", "u_x / 2", "x + 10*y + 100*z"], list(arrays)
    assert [c.type for c in mesh.cells] == [cell], mesh
    for j, column in enumerate(header):
        same(arrays[column], table[:, j].reshape(shape), strict=True)
        same(mesh.point_data[column.replace(" ", "")], arrays[column].ravel("F"))
    for k, axis in enumerate(axes):
        same(mesh.points[:, k], mesh.point_data[axis])
    x, y, z = arrays["x"], arrays["y"], arrays["z"]
    assert (x + y > 1.5).any()
    assert_allclose(arrays[header[-1]], np.where(x + y > 1.5, np.nan, x + 10*y + 100*z), 1e-14)
`)
}

func TestMeshioReadsASeriesThatFollowsTheShape(t *testing.T) {
	dir := t.TempDir()
	run := runtest.RunBriefly(t, filepath.Join(dir, "run"), "../../bench/problems/moving/pulsing-channel.toml", `domain.inside=["(x - 1 - t/4)^2 + (y - 0.6)^2 >= 0.16"]`)
	exportAll(t, run, gopinn.Query{Grid: "x=61,y=27,t=3", Mesh: true, Expressions: []string{"if(x < 9, x + 10*y + 100*t, 0)"}}, dir, "a&b.pvd")
	exportPython(t, dir, `
import meshio, numpy as np, xml.etree.ElementTree as xml
from numpy.testing import assert_allclose as close
members = [(float(e.get("timestep")), meshio.read(e.get("file"))) for e in xml.parse("a&b.pvd").iter("DataSet")]
assert [t for t, _ in members] == [0, 2, 4]
for t, mesh in members:
    (x, y, _), data = mesh.points.T, mesh.point_data
    a, b, c = mesh.points[mesh.cells_dict["triangle"].T]
    close(np.cross(b - a, c - a)[:, 2].sum() / 2, 3 * 1.3 - 0.16 * np.pi, 1e-3)
    close(np.hypot(x - 1 - t / 4, y - 0.6).min(), 0.4, 1e-9)
    close(data["if(x < 9, x + 10*y + 100*t, 0)"], x + 10 * y + 100 * t, 1e-14)
    close(data["velocity (u, v)"].T, [data["u"], data["v"], 0 * x], equal_nan=False)
`)
}

func TestTheManualsPythonEvaluatesAModel(t *testing.T) {
	dir := t.TempDir()
	heat := filepath.Join(dir, "runs/heat")
	runtest.Finish(t, runtest.Heat(t, ""), heat) // It ends factored.
	exportAll(t, heat, gopinn.Query{Grid: "x=101,t=51", Expressions: []string{"u_x"}}, dir, "heat.npz", "heat.vtk")
	program := exportDocs(t, "reports.md", "meshio") + exportDocs(t, "reports.md", "safe_open") + `
def check(run, name, axes, within=1e-12):
    want = np.load(name + ".npz")
    got = evaluate(run + "/model.safetensors", **{axis: want[axis] for axis in axes})
    assert set(got) == set(want) - set(axes) - {"u_x"}, got
    for field, values in got.items():
        inside = ~np.isnan(want[field])
        assert np.ptp(values) > 1e-6 and np.abs(values - want[field])[inside].max() < within, (run, field)
check("runs/heat", "heat", "xt")
`
	for name, c := range map[string]struct {
		source, grid, axes string
		sets               []string
	}{
		"periodic": {"heat", "x=9,t=5", "'xt'", []string{`domain.periodic=["x"]`, "conditions.walls=false", "model.activation=sin"}},
		"mscale":   {"heat", "x=9,t=5", "'xt'", []string{"model.kind=mscale", "model.scales=[1, 3]", "model.activation=swish"}},
		"networks": {"conductivity", "x=9,t=5", "'xt'", []string{"model.activation=relu3"}},
		"features": {"disc-eigenvalue", "x1=9,x2=5", "['x1', 'x2']", []string{`model.features=["norm(x)", "-x1^2"]`, "model.activation=tanh", "unknowns.lambda=5"}},
	} {
		exportAll(t, runtest.RunBriefly(t, filepath.Join(dir, name), c.source, c.sets...), gopinn.Query{Grid: c.grid}, dir, name+".npz")
		program += "check('" + name + "', '" + name + "', " + c.axes + ")\n"
	}
	require.NoError(t, os.CopyFS(filepath.Join(dir, "waves"), os.DirFS("../../testdata/formats/1/waves-finished")))
	exportAll(t, filepath.Join(dir, "waves"), gopinn.Query{Grid: "t=101"}, dir, "waves.npz")
	exportPython(t, dir, program+"check('waves', 'waves', 't', 1e-10)\n")
}

func TestTheManualsPythonEvaluatesPatches(t *testing.T) {
	dir := t.TempDir()
	shipped, err := gopinn.Load("two-materials")
	require.NoError(t, err)
	program := exportDocs(t, "runs.md", "safe_open") + `
def check(name, axes):
    want = np.load(name + ".npz")
    got = evaluate_patches(f"runs/{name}/model.safetensors", **{axis: want[axis] for axis in axes})
    assert set(got) == set(want) - set(axes), got
    for field, values in got.items():
        inside = ~np.isnan(want[field])
        assert np.ptp(values[inside]) > 1e-6, (name, field)
        assert np.abs(values - want[field])[inside].max() < 1e-12, (name, field)
`
	for name, e := range map[string]*gopinn.Experiment{
		"two-materials": shipped,
		"inclusion":     runtest.Testdata(t, "inclusion"),
		"contact":       runtest.Testdata(t, "regions/contact"),
		"bed": runtest.Parse(t, fmt.Sprintf(`
tolerance = 1e-4
fields = { u = ["x", "y"], k = ["y"] }
domain = { x = [0, 1], y = [0, 1], inside = ["x^2 + y^2 >= 0.1"] }
tables.bed = { file = %q, of = "x", column = "h" }
equations = { kink = "u = abs(y - bed(x) - sech(x)*erf(x)/9)", layer = "k = exp(-20*y)" }`,
			runtest.Write(t, "x,h\n0,0.5\n0.3,0.6\n0.7,0.64\n1,0.7\n", dir, "bed.csv"))),
		"block": runtest.Parse(t, `
tolerance = 1e-4
domain = { x = [0, 1], y = [0, 1], z = [0, 1] }
equations.given = "u = sin(5*x)*exp(y)*cos(z)"`),
	} {
		points, q := e.Problem.Domain.Sample(2000, 1), gopinn.Query{Points: map[string][]float64{}}
		axes := ""
		for i, axis := range e.Problem.Domain.Axes {
			q.Points[axis.Name], axes = points.X[i], axes+axis.Name
		}
		done := runtest.Finish(t, e, filepath.Join(dir, "runs", name))
		require.Equal(t, "patches", done.Model, name)
		exportAll(t, done.Dir, q, dir, name+".npz")
		program += fmt.Sprintf("check(%q, %q)\n", name, axes)
	}
	exportPython(t, dir, program)
}

func TestTheManualsPythonEvaluatesWindows(t *testing.T) {
	dir := t.TempDir()
	program, _, _ := strings.Cut(exportDocs(t, "runs.md", "def evaluate_list"), "print(")
	program += exportDocs(t, "runs.md", "def evaluate_windows")
	for i, c := range []struct{ domain, formula, grid string }{
		{"t = [0, 1]", "sin(9*t)", "t=21"},
		{"x = [0, 2], t = [0, 1], y = [1, 2]", "sin(9*t + x)*y", "x=0.1:1.9:4,t=21,y=3"},
	} {
		done := runtest.Projected(t, "domain = { "+c.domain+" }\nequations.rise = 'u_t = 1'\nconditions.start = { at = 't = 0', equation = 'u = 0' }",
			[]float64{0, 0.1, 0.25, 0.5, 0.8}, c.formula)
		exportAll(t, done.Dir, gopinn.Query{Grid: c.grid}, dir, fmt.Sprint(i, ".npz"))
		program += fmt.Sprintf("want = np.load('%d.npz')\nnp.testing.assert_allclose(evaluate_windows(%q, **want)['u'], want['u'].ravel(), 0, 1e-12)\n", i, done.Dir)
	}
	exportPython(t, dir, program)
}
