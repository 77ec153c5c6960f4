package runtest_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

const notched = `
shapes.part.polygon = [[0, 0], [2, 0.3], [1.2, 0.9], [1.9, 1.7], [-0.3, 1.2]]
shapes.hole.polygon = [[0.3, 0.4], [0.8, 0.5], [0.4, 0.8]]
domain.inside = ["part", "not hole"]
`

const harmonic = `
define.exact = "exp(x)*sin(y)"
equations.potential = "laplace(u) = 0"
conditions.outer = { at = "part", equation = "u = exact" }
conditions.inner = { at = "hole", equation = "u_n = diff(exact, n)" }
reference.u = "exact"
outputs.area = "integral(1)"
outputs.rim = { at = "hole", value = "integral(1)" }
`

func TestBothKindsSolveInAPolygonWithAHole(t *testing.T) {
	for kind, tolerance := range map[string]string{"patches": "1e-9", "mlp": "1e-3"} {
		done := runtest.Solve(t, notched+harmonic, "model.kind="+kind, "tolerance="+tolerance)
		assert.Less(t, done.NRMSE, 2*done.Tolerance, kind)
		assert.InDelta(t, 2.28-0.095, done.Outputs["area"], 1e-12, kind)
		assert.InDelta(t, math.Hypot(0.5, 0.1)+0.5+math.Hypot(0.1, 0.4), done.Outputs["rim"], 1e-12, kind)
	}
}

func TestAnIntegralOverAPolygonHoldsAtOneParameter(t *testing.T) {
	done := runtest.Solve(t, `
shapes.part.polygon = [[0, 0], [1, 0], [0, 1]]
domain = { a = [1, 2], parameters = ["a"], inside = ["part"] }
define.exact = "a*(x^2 + y^2)"
unknowns.c = 2
equations.poisson = "laplace(u) = 4*a*c"
conditions.wall = { at = "part", equation = "u = c*exact" }
conditions.level = { at = "a = 1.5", equation = "integral(u) = 0.25" }
reference.u = "exact"`, "tolerance=1e-8")
	assert.Less(t, done.NRMSE, 1e-8)
}

func TestWindowsMarchInAPolygon(t *testing.T) {
	done := runtest.Solve(t, `
shapes.part.polygon = [[0, 0], [1, 0], [0, 1]]
domain = { t = [0, 0.02], inside = ["part"] }
define.mode = "sin(2*pi*x)*sin(pi*y) + sin(pi*x)*sin(2*pi*y)"
equations.heat = "u_t = laplace(u)"
conditions.start = { at = "t = 0", equation = "u = mode" }
conditions.wall = { at = "part", equation = "u = 0" }
reference.u = "exp(-5*pi^2*t)*mode"`, "tolerance=1e-6")
	assert.Less(t, done.NRMSE, 2e-6)
}

// The layers are in series, so the flux is 1/(0.5/1 + 0.5/1000), and the good conductor is held by the poor one alone.
func TestAShapeIsAMaterialAndARunKeepsItsFile(t *testing.T) {
	dir := t.TempDir()
	outline := runtest.Write(t, "x,y\n0.5,0\n1,0\n1,1\n0.5,1\n", dir, "copper.csv")
	path := runtest.Write(t, `
shapes.copper.file = "copper.csv"
domain = { x = [0, 1], y = [0, 1] }
equations.heat = "div(if(not copper, 1, 1000)*grad(u)) = 0"
conditions.cold = { at = "x = 0", equation = "u = 0" }
conditions.hot = { at = "x = 1 and copper", equation = "u = 1" }
conditions.sides = { at = ["y = 0", "y = 1"], equation = "u_n = 0" }
outputs.mean = { at = "copper", value = "mean(u_x)" }`, dir, "layers.toml")
	run := func() runtest.Turn {
		e, err := gopinn.Load(path)
		require.NoError(t, err)
		return runtest.Attempt(t, e, gopinn.Options{Out: filepath.Join(dir, "run")}, nil)
	}
	done := run()
	require.NoError(t, done.Outcome)
	assert.InEpsilon(t, 1/500.5, done.Outputs["mean"], 1e-8)
	runtest.Write(t, "x,y\n0.6,0\n1,0\n1,1\n0.6,1\n", outline)
	runtest.RequireStatus(t, 2, run().Outcome, "shapes.copper.file")
	require.NoError(t, os.Remove(outline))
	assert.InEpsilon(t, 250/500.5, valueAt(t, done, "u", "x=@0.25,y=@0.5"), 1e-8)
}

func TestARunAmongFacetsResumesExactly(t *testing.T) {
	e, err := gopinn.Load("../../bench/problems/engineering/wire-mesh.toml", "tolerance=1e-3")
	require.NoError(t, err)
	whole, broken := runtest.Finish(t, e, t.TempDir()), t.TempDir()
	assert.InDelta(t, 14.1531, whole.Outputs["rise"], 3*whole.OutputErrors["rise"])
	runtest.InterruptAt(t, e, gopinn.Options{Out: broken}, "solve", 1)
	runtest.RequireSameRun(t, whole.Dir, runtest.Finish(t, e, broken).Dir)
}

func TestWhatAShapeCannotMeanIsRefused(t *testing.T) {
	const bracket = "shapes.part.file = \"shipped:bracket.msh\"\nequations.heat = \"laplace(u) = 0\"\n"
	for text, words := range map[string]string{
		`domain.inside = ["part"]` + "\n" + `conditions.c = { at = "part.inlet", equation = "u = 0" }`: "the groups are part.",
		`domain.inside = ["prat"]`:                                      "the shapes are part",
		`domain.inside = ["not part"]`:                                  "no shape bounds x",
		`domain.inside = ["part", "part.top"]`:                          "has no inside",
		`domain.inside = ["part"]` + "\n" + `define.k = "2*part"`:       "if(part, 1, 0)",
		`domain.inside = ["part"]` + "\n" + `shapes.b.polygon = [1, 2]`: "two numbers",
	} {
		requireRefusal(t, bracket+text, nil, words)
	}
}
