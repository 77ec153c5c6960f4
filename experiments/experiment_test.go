package experiments_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/stages"
)

// heat has 11 lines. The tests state their own problems, since the shipped ones are tuned from time to time.
const heat = `[domain]
x = [-1, 1]
t = [0, 1]
[constants]
alpha = 0.1
[equations]
heat = "u_t = alpha*u_xx"
[conditions]
walls = { at = "boundary", equation = "u = 0" }
initial = { at = "t = 0", equation = "u = sin(pi*x)" }

`

const staged = `points = { heat = 500, teacher = 50 }
optimizer = { method = "adam", steps = 10, sigma = { method = "sgd" } }
` + heat + `[reference]
u = "exp(-alpha*pi^2*t)*sin(pi*x)"
[[stages]]
name = "early"
kind = "pretrain"
domain = { t = [0, "5*alpha"] }
[[stages]]
name = "whole"
kind = "adapt"
points = { walls = 20 }
optimizer = [{ method = "adam" }, { method = "lbfgs", steps = 1e2 }]
keep_teacher = true
[[stages]]
name = "other"
kind = "finetune"
from = "early"
constants = { alpha = 0.2 }
tolerance = 1e-5
`

func load(t testing.TB, name string, sets ...string) *experiments.Experiment {
	t.Helper()
	e, err := experiments.Load(name, sets...)
	require.NoError(t, err)
	return e
}

func parse(t *testing.T, text string, sets ...string) *experiments.Experiment {
	t.Helper()
	e, err := experiments.Parse("f.toml", []byte(text), t.TempDir(), sets...)
	require.NoError(t, err)
	return e
}

func decodeTOML(t *testing.T, text string, into any) {
	require.NoError(t, toml.Unmarshal([]byte(text), into))
}

func folder[T string | []byte](t *testing.T, files map[string]T) string {
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func settingsOf(e *experiments.Experiment) (all []map[string]string) {
	for _, s := range e.Stages {
		all = append(all, s.Settings)
	}
	return all
}

// requireReloads checks that what an experiment saves is the same experiment, and saves the same again.
func requireReloads(t *testing.T, e *experiments.Experiment) {
	t.Helper()
	again := load(t, filepath.Join(folder(t, e.Files()), "experiment.toml"))
	require.Equal(t, settingsOf(e), settingsOf(again))
	require.Equal(t, e.Files(), again.Files())
	require.Equal(t, e.Explain(), again.Explain())
}

func TestAFileWithNoStagesIsOneAutomaticStage(t *testing.T) {
	e := parse(t, "resample = true\n"+heat+"[model]\nhidden = [8]\nfeatures = [\"x^2\"]\n")
	require.Len(t, e.Stages, 1)
	assert.Equal(t, stages.Stage{Name: "solve", Kind: stages.Pretrain, Problem: e.Problem, Accept: 1e-2, Automatic: true,
		Final: true, Resample: true, Model: models.Spec{Hidden: []int{8}, Features: []string{"x^2"}},
		Points: map[string]int{}, Weights: map[string]float64{}}, e.Stages[0].Stage)
	assert.Equal(t, "f", e.Name)
	assert.Equal(t, "x, t", e.Stages[0].Settings["domain"])
	assert.Equal(t, "heat, walls, initial", e.Stages[0].Settings["terms"])
	assert.Nil(t, e.Reference)
	requireReloads(t, e)
}

func TestStagesTakeTheRestFromTheTop(t *testing.T) {
	e := parse(t, staged)
	early, whole, other := e.Stages[0], e.Stages[1], e.Stages[2]
	assert.Equal(t, []bool{false, true, true}, []bool{early.Final, whole.Final, other.Final})
	assert.Equal(t, []string{"", "early", "early"}, []string{early.From, whole.From, other.From})
	assert.Equal(t, 0.5, early.Problem.Domain.Axes[1].High)
	assert.Equal(t, 1.0, whole.Problem.Domain.Axes[1].High)
	assert.Equal(t, map[string]int{"heat": 500}, early.Points)
	assert.Equal(t, map[string]int{"heat": 500, "walls": 20, "teacher": 50}, whole.Points)
	assert.Equal(t, []optim.Settings{{Method: "adam", Steps: 10, Rate: 1e-3}}, early.Optimizers)
	assert.Equal(t, 100, whole.Optimizers[1].Steps)
	assert.Equal(t, &optim.Sigma{Method: "sgd", Rate: 1e-3}, other.Optimizers[0].Sigma)
	assert.True(t, whole.KeepTeacher)
	assert.Equal(t, models.SVD, other.Train)
	assert.Equal(t, 1e-5, other.Tolerance)

	at := expr.Points{X: [][]float64{{0.5}, {1}}}
	_, top, _ := e.Reference.At(at)
	_, own, _ := other.Reference.At(at)
	assert.InDelta(t, 0.3727078388534379, top[0][0], 1e-15)
	assert.InDelta(t, top[0][0]*top[0][0], own[0][0], 1e-15)
	requireReloads(t, e)
}

func TestOverrides(t *testing.T) {
	e := parse(t, staged, "seed=9007199254740993", "title=A \"b\" = c", "constants.alpha=1/8", "model.hidden=[4, 4]",
		"stages.early.optimizer.steps=50", "stages.whole.optimizer.lbfgs.steps=7", "stages.2.optimizer.1.rate=0.5",
		"stages.other.train=sigma", "weights.heat=2", "reference=false", "precision=float32")
	early, whole := e.Stages[0], e.Stages[1]
	assert.Equal(t, uint64(9007199254740993), early.Seed)
	assert.Equal(t, `A "b" = c`, e.Title)
	assert.Equal(t, 0.625, early.Problem.Domain.Axes[1].High)
	assert.Equal(t, []int{4, 4}, early.Model.Hidden)
	assert.Equal(t, []optim.Settings{{Method: "adam", Steps: 50, Rate: 1e-3}}, early.Optimizers)
	assert.Equal(t, 10, e.Stages[2].Optimizers[0].Steps)
	assert.Equal(t, 0.5, whole.Optimizers[0].Rate)
	assert.Equal(t, 7, whole.Optimizers[1].Steps)
	assert.Equal(t, models.Sigma, e.Stages[2].Train)
	assert.True(t, early.Float32)
	assert.Nil(t, e.Reference)
	requireReloads(t, e)

	assert.Equal(t, settingsOf(parse(t, heat)), settingsOf(parse(t, heat, "model=false", "stages=false", "model.scales=false")))
	assert.False(t, parse(t, staged, "resample=true", "stages.early.resample=false").Stages[0].Resample)
	assert.Equal(t, 5, parse(t, heat, "stages.solve.optimizer.steps=5").Stages[0].Optimizers[0].Steps)
}

func TestSettingsFollowTrainingAlone(t *testing.T) {
	base := settingsOf(parse(t, staged))
	respelt := strings.NewReplacer("u_t = alpha*u_xx", " u_t=alpha * u_xx", "[-1, 1]", "[-1.0, 1e0] # rod",
		`at = "t = 0"`, `at = ["t=0"]`, "\n", "\r\n").Replace(staged)
	assert.Equal(t, base, settingsOf(parse(t, "\ufeff"+respelt)))
	assert.Equal(t, base, settingsOf(parse(t, staged+"[[stages]]\nkind = \"adapt\"\n"))[:3])
	for _, set := range []string{"title=x", "accept=0.5", "reference=false", "reference.u=x", "seed=0", "fields=u", "optimizer.rate=1e-3"} {
		assert.Equal(t, base, settingsOf(parse(t, staged, set)), set)
	}
	for _, set := range []string{"stages.other.train=all", "domain.t=[0, 2]", "stages.whole.weights.teacher=0"} {
		changed := settingsOf(parse(t, staged, "optimizer.sigma=false", set))
		assert.Equal(t, base[0], changed[0], set)
	}
	for _, set := range []string{"seed=1", "precision=float32", "tolerance=1e-3", "resample=true", "constants.alpha=0.11",
		"domain.x=[-1, 2]", `domain.inside=["x + t < 1.9"]`, "equations.heat=u_t = u_xx", "conditions.walls.at=x = 1",
		"model.activation=sin", "points.heat=7", "weights.walls=2", "optimizer.rate=0.1", "stages.early.domain.t=[0, 0.3]",
		`data.probes={ u = "x", points = 3 }`} {
		assert.NotEqual(t, base[0], parse(t, staged, set).Stages[0].Settings, set)
	}
}

func TestExtends(t *testing.T) {
	dir := folder(t, map[string]string{
		"base/base.toml": staged + "[data]\nprobes = { file = \"probes.csv\" }\n", "base/probes.csv": "x,t,u\n0,0.5,1\n",
		"child.toml": `extends = "base/base.toml"
optimizer = { method = "lm" }
[unknowns]
alpha = { start = 1, min = 0, max = inf }
[conditions]
initial = false
walls.equation = "u = 1"
[reference]
alpha = 0.1
[[stages]]
name = "only"
`,
		"a.toml": `extends = "b.toml"`, "b.toml": `extends = "./a.toml"`, "shipped.toml": `extends = "heat"`,
	})
	e := load(t, filepath.Join(dir, "child.toml"))
	require.Len(t, e.Stages, 1)
	s := e.Stages[0]
	assert.Equal(t, "heat, walls, probes", s.Settings["terms"])
	assert.Equal(t, "boundary", s.Settings["conditions.walls.at"])
	assert.Equal(t, "u=1", s.Settings["conditions.walls.equation"])
	assert.Equal(t, []optim.Settings{{Method: "lm"}}, s.Optimizers)
	assert.Equal(t, map[string]float64{"alpha": 0.1}, e.Reference.Unknowns)
	_, values, _ := e.Reference.At(expr.Points{X: [][]float64{{0.5}, {1}}})
	assert.InDelta(t, 0.3727078388534379, values[0][0], 1e-15)
	requireReloads(t, e)

	assert.Equal(t, settingsOf(load(t, "heat")), settingsOf(load(t, filepath.Join(dir, "shipped.toml"))))
	_, err := experiments.Load(filepath.Join(dir, "a.toml"))
	assert.ErrorContains(t, err, "in a circle")
}

func TestNamingTheDefaultMethodKeepsItsSettings(t *testing.T) {
	dir := folder(t, map[string]string{
		"base.toml":  "optimizer = { steps = 7 }\n" + heat,
		"child.toml": "extends = \"base.toml\"\noptimizer = { method = \"lm\", damping = 2 }",
	})
	assert.Equal(t, []optim.Settings{{Method: "lm", Steps: 7, Damping: 2}}, load(t, filepath.Join(dir, "child.toml")).Stages[0].Optimizers)
}

func TestAFileThatIsNamedTwiceCountsOnce(t *testing.T) {
	rows := "x,t,u,note\n" + strings.Repeat("0,0,1,"+strings.Repeat("-", 1<<19)+"\n", 130)
	dir := folder(t, map[string]string{"rows.csv": rows, "f.toml": "data.d.file = \"rows.csv\"\nreference.file = \"rows.csv\"\n" + heat})
	assert.Len(t, load(t, filepath.Join(dir, "f.toml")).Files(), 2)
}

func TestATitleIsExplainedAsItWasTyped(t *testing.T) {
	e, err := experiments.Parse("f.toml", []byte(heat), "", `title="a\\b\u001b\"c\""`)
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(e.Explain(), "a\\b \"c\"\n"), e.Explain())
}

func TestDataFilesAreCopiedApartAndHashed(t *testing.T) {
	files := map[string]string{
		"f.toml": staged + `[data]
a = { file = "a/probes.csv" }
b = { file = "b/Probes.csv" }
c = { file = "history.csv" }
d = { file = "experiment.toml" }
[tables]
inflow = { file = "a/probes.csv", of = "t", column = "u" }
`,
		"a/probes.csv": "x,t,u\n0,0,1\n0,1,2\n", "b/Probes.csv": "T;X;U\n0,5;0;2\n", "history.csv": "x,t,u\n0,0,3\n",
		"experiment.toml": "x,t,u\n0,0,4\n", "ref.csv": "x,t,u\n0,0.25,1\n0,0.75,2\n5,0,3\n",
	}
	dir := folder(t, files)
	e := load(t, filepath.Join(dir, "f.toml"), "reference.file="+filepath.Join(dir, "ref.csv"), "stages.whole.points.a=1")
	assert.Len(t, e.Files(), 6)
	assert.Equal(t, files["a/probes.csv"], string(e.Files()["probes.csv"]))
	assert.NotContains(t, e.Files(), "history.csv")
	assert.Equal(t, [][]float64{{0}, {0.5}}, e.Problem.Terms[4].Data.X)
	assert.Equal(t, 2, e.Problem.Terms[3].Data.Len())
	assert.Equal(t, 1, e.Stages[1].Problem.Terms[3].Data.Len())
	requireReloads(t, e)

	_, fields, values := e.Reference.Sample(e.Problem.Domain, 0)
	assert.Equal(t, []int{0}, fields)
	assert.Equal(t, [][]float64{{1, 2}}, values)
	_, _, values = e.Stages[0].Reference.Sample(e.Stages[0].Problem.Domain, 10)
	assert.Equal(t, [][]float64{{1}}, values)
	assert.Nil(t, e.Stages[2].Reference, "the file is the solution for other constants")

	assert.Equal(t, e.Stages[0].Settings, load(t, filepath.Join(folder(t, files), "f.toml")).Stages[0].Settings)
	files["history.csv"] = "x,t,u\n0,0,3.5\n"
	assert.NotEqual(t, e.Stages[0].Settings, load(t, filepath.Join(folder(t, files), "f.toml")).Stages[0].Settings)
}

func TestFromARunDirectory(t *testing.T) {
	dir := folder(t, map[string]string{"f.toml": heat + "[[stages]]\nkind = \"adapt\"\nfrom = \"runs/old\"\n", "runs/old/result.json": "{}"})
	e := load(t, filepath.Join(dir, "f.toml"))
	assert.Equal(t, filepath.Join(dir, "runs", "old"), e.Stages[0].FromRun)
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "runs")))
	requireReloads(t, e)
}

func TestNameCannotLeaveItsFolder(t *testing.T) {
	e, err := experiments.Parse("...toml", []byte(heat), "")
	require.NoError(t, err)
	assert.Equal(t, "experiment", e.Name)
}

func ExampleExperiment_Explain() {
	e, err := experiments.Parse("rod.toml", []byte(heat), ".", "constants.alpha=0.25")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Print(e.Explain())
	// Output:
	// rod
	//
	// Domain
	//   x  from -1 to 1 (space)
	//   t  from 0 to 1 (time)
	//
	// To be found
	//   u  a function of x, t
	//
	// Constants
	//   alpha  0.25
	//
	// Equation heat
	//   holds     inside the domain
	//   typed     u_t = alpha*u_xx
	//   residual  u_t - 0.25*u_xx
	//   uses      u_t, u_xx
	//
	// Condition walls
	//   holds     at boundary, a 1-dimensional set
	//   typed     u = 0
	//   residual  u
	//   uses      u
	//
	// Condition initial
	//   holds     at t = 0, a 1-dimensional set
	//   typed     u = sin(pi*x)
	//   residual  u - sin(pi*x)
	//   uses      u
	//
	// Stages
	//   solve  automatic: chooses what the file leaves open; passes at an estimated error of 0.01
	//          patches, window after window, since they suit an evolution in so few coordinates
}
