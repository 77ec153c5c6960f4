package runtest_test

// Which kind of model a file gets, and how a network starts from patches.

import (
	"fmt"
	"math"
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
	"github.com/gopinn/gopinn/stages"
)

// rod is a steady problem that leaves the kind of model open.
const rod = `
tolerance = 1e-4
domain.x = [-1, 1]
equations.poisson = "-u_xx = pi^2*sin(pi*x)"
conditions.ends = { at = "boundary", equation = "u = 0" }
reference.u = "sin(pi*x)"
`

func TestCheckAndTheLogSayWhichKindIsTakenAndWhy(t *testing.T) {
	const fourth = "domain.r = { ball = 1, dim = 3 }"
	const evolving = `
domain.t = [0, 1]
fields = ["u", "v"]
equations.lag = "v_t = u - v"
conditions.start = { at = "t = 0", equation = "v = 0" }
`
	for _, c := range []struct {
		more, model, says string
	}{
		{"", "patches", "patches, since they suit a steady problem"},
		{"model.kind = 'patches'", "patches", "patches, as [model] asks"},
		{"model.kind = 'mlp'", "mlp", "a network, as [model] asks"},
		{"model.hidden = [6]", "mlp", "a network, since the file has [model]"},
		{"precision = 'float64'", "mlp", "a network, since the file has precision"},
		{"domain.t = [0, 1]", "patches", "patches over all of the time at once, since the problem has no derivative in time"},
		{evolving + "data.probes = { u = 'sin(pi*x)', points = 4 }", "patches", "all of the time at once, since the problem has time, and data or unknowns"},
		{evolving, "patches", "patches, window after window, since they suit an evolution"},
		{evolving + "model.kind = 'patches'", "patches", "patches, as [model] asks"},
		{evolving + "points.poisson = 32", "mlp", "a network, since the file has points"},
		{fourth, "mlp", "a network, since the problem has more than 3 coordinates"},
	} {
		e := runtest.Parse(t, rod+c.more, "accept=inf")
		assert.Contains(t, e.Explain(), c.says)
		done := runtest.Attempt(t, e, gopinn.Options{Out: t.TempDir()}, func(gopinn.Progress) bool { return true })
		assert.Equal(t, c.model, done.Model, c.says)
		assert.Contains(t, runtest.Read(t, done.Dir, "log.txt"), c.says)
		assert.NotContains(t, e.Explain()+done.Notes, "do not use")
	}
	requireRefusal(t, rod+fourth, []string{"model.kind=patches"}, "up to 3 coordinates", `kind = "mlp"`)
}

func TestPatchesSayWhichSettingsTheyDoNotUse(t *testing.T) {
	// No machine has the memory for this network on these points.
	e := runtest.Parse(t, rod, "model.kind=patches", "model.hidden=[2000, 2000]", "points.poisson=10000000", "weights.ends=3",
		`optimizer={method = "lbfgs", steps = 100000, memory = 100000}`, "resample=true", "precision=float32")
	const says = `patches do not use hidden, optimizer, points, weights, resample, precision = "float32"`
	require.NoError(t, gopinn.Check(e))
	assert.Contains(t, e.Explain(), says)
	assert.Zero(t, stages.Work(&e.Stages[0].Stage), "they do not sway the choice of a backend")
	done := runtest.Finish(t, e, t.TempDir())
	assert.Contains(t, done.Notes, says)
	runtest.RequireSameRun(t, runtest.Solve(t, rod).Dir, done.Dir)
}

// twoBranches has a solution near sin(πx), its opposite, and zero. With a = 1 it is a linear problem, pushed to one side.
const twoBranches = `
tolerance = 1e-5
domain.x = [0, 1]
constants = { side = 1, a = 0 }
equations.buckling = "u_xx + (1 - a)*(15*u - 7*u^3) = -a*side*pi^2*sin(pi*x)"
conditions.ends = { at = "boundary", equation = "u = 0" }
`

// A fresh network would find either buckled shape, or the straight one.
func TestPatchesTeachANetworkTheirSolution(t *testing.T) {
	const chain = `
model = { kind = "patches", hidden = [8, 8] }
points.buckling = 48
[[stages]]
name = "pushed"
constants.a = 1
[[stages]]
name = "taught"
kind = "adapt"
[[stages]]
name = "polished"
kind = "finetune"
optimizer.steps = 2
`
	for _, side := range []float64{1, -1} {
		e := runtest.Parse(t, twoBranches+chain, fmt.Sprint("constants.side=", side))
		require.NoError(t, gopinn.Check(e))
		done, dir := runtest.Finish(t, e, t.TempDir()), t.TempDir()
		assert.Contains(t, done.Notes, "taught: a fresh network, which the patches of pushed teach")
		assert.Equal(t, []string{"patches", "mlp", "mlp"}, []string{done.Stages[0].Model, done.Stages[1].Model, done.Model})
		assert.Equal(t, []int{8, 8}, modelOf(t, done.Dir, "").Networks[0].Hidden())
		assert.InDelta(t, side, predicted(t, done.Dir, gopinn.Query{Grid: "x=@0.5"}).Column("u")[0], 0.05)

		runtest.InterruptAt(t, e, gopinn.Options{Out: dir}, "taught", 3)
		runtest.Finish(t, e, dir)
		runtest.RequireSameRun(t, done.Dir, dir)
		opinion, _ := gopinn.Verify(t.Context(), dir, gopinn.Options{Backend: "go"})
		assert.Equal(t, "patches", opinion.Second.Model)
	}
}

func TestAStageStartsFromARunOfPatches(t *testing.T) {
	const inverse = `
tolerance = 1e-5
domain.x = [0, 1]
unknowns.k = 1
equations.fin = "u_xx = k*u"
conditions.ends = { at = "boundary", equation = "u = exp(2*x)" }
data.probes = { u = "exp(2*x)", points = 5 }
reference.u = "exp(2*x)"
`
	source := runtest.Solve(t, inverse)
	require.Equal(t, "patches", source.Model)
	from := func(kind string) string {
		return inverse + fmt.Sprintf("[[stages]]\nkind = %q\nfrom = %q\n", kind, source.Dir)
	}

	e, dir := runtest.Parse(t, from("adapt")), t.TempDir()
	runtest.InterruptAt(t, e, gopinn.Options{Out: dir}, "adapt", 1)
	assert.InDelta(t, 4, modelOf(t, dir, "").Unknowns()["k"], 1, "it begins with the unknowns that the patches found")

	requireRefusal(t, from("finetune"), nil, "patches", `kind = "adapt"`, `kind = "mlp"`)
	requireRefusal(t, inverse+"model.kind = 'patches'"+pretrain+"[[stages]]\nkind = 'finetune'", nil, "stage finetune", `kind = "adapt"`)
	requireRefusal(t, from("adapt"), []string{`fields=["u", "v"]`, "equations.fin=u_xx = k*v", "accept=inf"}, "fields [u(x)]", "[u(x) v(x)]")
	requireRefusal(t, from("adapt"), []string{"domain.x=[2, 3]"}, "does not overlap", "use a pretrain stage")

	require.NoError(t, os.RemoveAll(source.Dir))
	done := runtest.Finish(t, e, dir)
	assert.Equal(t, "mlp", done.Model)
	assert.Less(t, done.NRMSE, 1e-4)
	assert.InEpsilon(t, 4, done.Unknowns["k"], 1e-4)
}

// Within a hole, the polynomials of the boxes that it cuts may be wild.
func TestPatchesTeachOnlyWhereTheyWereSolved(t *testing.T) {
	e := runtest.Parse(t, `
tolerance = 1e-3
constants.a = 0.6
domain = { x = [-1, 1], y = [-1, 1], inside = ["x^2 + y^2 >= a^2"] }
equations.laplace = "laplace(u) = 0"
conditions.walls = { at = "boundary", equation = "u = log(x^2 + y^2)" }
model.kind = "patches"
[[stages]]
name = "wide"
[[stages]]
kind = "adapt"
constants.a = 0.1`)
	dir := t.TempDir()
	runtest.InterruptAt(t, e, gopinn.Options{Out: dir}, "adapt", 1)
	state, err := stages.Begin(&e.Stages[1].Stage, modelOf(t, dir, "wide"))
	require.NoError(t, err)
	lesson := state.Network.Round.Teacher
	require.Greater(t, lesson.Len(), 150)
	for i, u := range lesson.Measured[0] {
		r := math.Hypot(lesson.X[0][i], lesson.X[1][i])
		require.GreaterOrEqual(t, r, 0.6)
		require.InDelta(t, 2*math.Log(r), u, 1e-2)
	}
}

// The text of this interface is too long to be shown whole.
func TestALongInterfaceIsStoredWhole(t *testing.T) {
	var sum []string
	for i := range 60 {
		sum = append(sum, fmt.Sprintf("sin(x/%v)/%v", 7+math.Sqrt(float64(i)), 100+math.Sqrt(float64(i))))
	}
	done := runtest.Solve(t, `
tolerance = 1e-5
domain = { x = [0, 1], y = [0, 1] }
define.s = "y - 0.4 - (`+strings.Join(sum, " + ")+`)"
equations.kink = "u = if(s < 0, -s, 2*s)"
reference.u = "if(s < 0, -s, 2*s)"`)
	require.NotEmpty(t, modelOf(t, done.Dir, "").Patches.Interfaces)
	misses := predicted(t, done.Dir, gopinn.Query{Grid: "x=30,y=30", Expressions: []string{"u - max(-s, 2*s)"}}).Columns[3]
	assert.InDeltaSlice(t, make([]float64, len(misses)), misses, 1e-6)
}

func TestPredictGivesDerivativesOfPatches(t *testing.T) {
	done := runtest.Finish(t, runtest.Testdata(t, "inclusion"), t.TempDir())
	assert.Regexp(t, `^patches: \d+, of degrees \d+ to \d+$`, opened(t, done.Dir).Result.Stages[0].Describe())
	p := predicted(t, done.Dir, gopinn.Query{Grid: "x=-1:1.5:41,y=23", Expressions: []string{
		"u - exact", "u_y - if(s < a^2, -y/2, -a^2*y/(2*s))", "laplace(u) + if(s < a^2, 1, 0)"}})
	assert.Equal(t, 8*23, p.Outside)
	for k, within := range []float64{1e-6, 1e-4, 1e-2} {
		misses := p.Columns[3+k][:p.Len()-p.Outside]
		assert.InDeltaSlice(t, make([]float64, len(misses)), misses, within, p.Names[3+k])
	}
}

func TestASweepOverBothKinds(t *testing.T) {
	platform.NeedXLA(t)
	dir := t.TempDir()
	s, err := gopinn.Sweep(t.Context(), runtest.Write(t, rod, dir, "rod.toml"),
		gopinn.SweepOptions{Out: filepath.Join(dir, "sweep"), Over: []string{"model.kind=patches,mlp"}, Jobs: 2})
	require.NoError(t, err)
	for i, want := range [][]string{{"patches", "go"}, {"mlp", "cpu"}} {
		r := s.Members[i].Result
		assert.Equal(t, want, []string{r.Model, r.Backend})
		assert.Less(t, r.NRMSE, 1e-3)
	}
	runtest.ReadReport(t, filepath.Join(dir, "sweep"))

	// A member runs from the copy of its file, as a task on Slurm does, and that leaves the kind as open.
	s, err = gopinn.Sweep(t.Context(), filepath.Join(dir, "rod.toml"), gopinn.SweepOptions{Out: filepath.Join(dir, "open"), Over: []string{"seed=0,1"}})
	require.NoError(t, err)
	runtest.RequireSameRun(t, runtest.Solve(t, rod).Dir, filepath.Join(dir, "open", s.Members[1].Folder))
}

// The fresh network dips below zero, where the patches never went.
func TestPatchesTeachANetworkWhoseFirstLossIsNotFinite(t *testing.T) {
	done := runtest.Solve(t, `
tolerance = 1e-4
domain.x = [0, 1]
equations.growth = "u_xx = log(u) - log(0.01 + sin(pi*x)) - pi^2*sin(pi*x)"
conditions.ends = { at = "boundary", equation = "u = 0.01" }
reference.u = "0.01 + sin(pi*x)"
model = { kind = "patches", hidden = [6, 6] }
stages = [{ name = "solve" }, { kind = "adapt" }]`)
	assert.Contains(t, runtest.Read(t, done.Dir, "log.txt"), "flattening")
	assert.Less(t, done.NRMSE, 1e-3)
}

// A file of the first release took its network from the automatic run, and so gives no size.
func TestPatchesTeachEachTrialOfANetworkThatIsLeftOpen(t *testing.T) {
	source := runtest.Finish(t, runtest.Testdata(t, "layer"), t.TempDir())
	e := runtest.Parse(t, runtest.Read(t, "../../testdata/layer.toml")+
		fmt.Sprintf("points.burgers = 64\nstages = [{ kind = 'adapt', from = %q, optimizer.steps = 100 }]", source.Dir), "accept=inf")
	done, dir := runtest.Finish(t, e, t.TempDir()), t.TempDir()
	require.Contains(t, done.Notes, "network reached")
	taught := slices.DeleteFunc(rowsOf(t, done, "adapt"), func(r gopinn.Row) bool { return r.Terms[stages.Teacher] == 0 })
	second := taught[len(taught)-1].Step
	assert.Greater(t, second, len(taught), "the teacher comes back after its release")

	runtest.InterruptAt(t, e, gopinn.Options{Out: dir}, "adapt", 15)
	runtest.Finish(t, e, dir)
	runtest.RequireSameRun(t, done.Dir, dir)
}

func TestANetworkTakesWhatPatchesCannotTile(t *testing.T) {
	const chequers = `
domain = { x = [0, 1], y = [0, 1] }
equations.poisson = "laplace(u) = sign(sin(800*x)) + sign(sin(800*y))"
conditions.walls = { at = "boundary", equation = "u = 0" }
`
	done := runtest.Attempt(t, runtest.Parse(t, chequers), gopinn.Options{Out: t.TempDir()}, func(gopinn.Progress) bool { return true })
	assert.Equal(t, "mlp", done.Model)
	assert.Contains(t, done.Notes, "a network, since patches cannot tile")
	runtest.RequireStatus(t, 2, gopinn.Check(runtest.Parse(t, chequers, "model.kind=patches")), "boxes", `kind = "mlp"`)
}
