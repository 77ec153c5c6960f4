package runtest_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

// The solution is 1/(x + 0.01), whose slope at x = 0 needs finer patches than its values do.
const steepEnd = `
	tolerance = 1e-4
	domain.x = [0, 1]
	equations.bend = "u_xx = 2/(x + 0.01)^3"
	conditions.ends = { at = "boundary", equation = "u = 1/(x + 0.01)" }
`

func TestANewOutputRefinesAFinishedRun(t *testing.T) {
	dir := t.TempDir()
	runtest.Finish(t, runtest.Parse(t, steepEnd), dir)
	model := runtest.Read(t, dir, "model.safetensors")

	easy := runtest.Finish(t, runtest.Parse(t, steepEnd+`outputs.length = "integral(1)"`), dir)
	assert.Empty(t, easy.Trained)
	assert.InDelta(t, 1, easy.Outputs["length"], 1e-14)
	assert.Equal(t, model, runtest.Read(t, dir, "model.safetensors"))

	e, stopped := runtest.Parse(t, steepEnd+`outputs.jerk = { at = "x = 0", value = "u_xxx" }`), runtest.Copy(t, dir)
	hard := runtest.Finish(t, e, dir)
	assert.NotEmpty(t, hard.Trained)
	assert.NotContains(t, hard.Outputs, "length")
	assert.InDelta(t, -6e8, hard.Outputs["jerk"], 3*hard.OutputErrors["jerk"])
	assert.Less(t, hard.OutputErrors["jerk"], 1e-4*6e8)
	assert.Empty(t, runtest.Finish(t, e, dir).Trained)

	runtest.InterruptAt(t, e, gopinn.Options{Out: stopped}, "solve", easy.Stages[0].Steps+1)
	assert.Equal(t, hard.Outputs, runtest.Finish(t, e, stopped).Outputs)
	runtest.RequireSameRun(t, dir, stopped)
}

func TestANewOutputMarchesAgain(t *testing.T) {
	const wave = `
		tolerance = 1e-4
		domain = { x = [0, "2*pi"], t = [0, 3], periodic = ["x"] }
		equations.transport = "u_t + u_x = 0"
		conditions.start = { at = "t = 0", equation = "u = exp(2*sin(x))" }
	`
	dir := t.TempDir()
	first := runtest.Finish(t, runtest.Parse(t, wave), dir)
	e, stopped := runtest.Parse(t, wave+`outputs.bend = { at = "x = 3 and t = 3", value = "u_xx" }`), runtest.Copy(t, dir)
	again := runtest.Finish(t, e, dir)
	assert.Less(t, again.EstimatedError, first.EstimatedError/3)
	assert.InDelta(t, 4, again.Outputs["bend"], 3*again.OutputErrors["bend"])

	runtest.InterruptAt(t, e, gopinn.Options{Out: stopped}, "solve", first.Stages[0].Steps+1)
	assert.Equal(t, again.Outputs, runtest.Finish(t, e, stopped).Outputs)
	runtest.RequireSameRun(t, dir, stopped)
}

func TestTheVerdictJudgesOutputs(t *testing.T) {
	attempt := func(text string, sets ...string) runtest.Turn {
		return runtest.Attempt(t, runtest.Parse(t, text, sets...), gopinn.Options{Out: t.TempDir()}, nil)
	}
	corner := attempt(`
		tolerance = 1e-3
		domain = { x = [-1, 1], y = [-1, 1], inside = ["x <= 0 or y >= 0"] }
		equations.torsion = "-laplace(u) = 1"
		conditions.edges = { at = "boundary", equation = "u = 0" }
		outputs = { stress = "maximum(norm(grad(u)))", volume = "integral(u)" }`)
	runtest.RequireStatus(t, 3, corner.Outcome, "stress is unbounded")
	assert.True(t, math.IsNaN(corner.Outputs["stress"]))
	assert.InDelta(t, 0.21407580268653, corner.Outputs["volume"], 3*corner.OutputErrors["volume"])

	runtest.RequireStatus(t, 3, attempt(steepEnd+`outputs.root = "integral(sqrt(u - 2))"`).Outcome, "root has no finite value")

	// A network whose field passes has too few digits for a high derivative.
	const rough = `
		domain.x = [0, 1]
		equations.wave = "u_xx = -36*sin(6*x)"
		conditions.ends = { at = "boundary", equation = "u = sin(6*x)" }
		model = { hidden = [6], activation = "tanh" }
		optimizer.steps = 40
	`
	require.NoError(t, attempt(rough).Outcome)
	runtest.RequireStatus(t, 3, attempt(rough+`outputs.high = "maximum(diff(u, x, x, x, x, x, x))"`).Outcome, "the output high")
}

func TestCurvesAreSavedDrawnAndPredicted(t *testing.T) {
	const rod = `
		domain = { x = [0, "pi"], t = [0, 2] }
		equations.heat = "u_t = u_xx"
		conditions = { start = { at = "t = 0", equation = "u = sin(x)" }, ends = { at = "boundary", equation = "u = 0" } }
	`
	dir, e := t.TempDir(), runtest.Parse(t, rod+`outputs = { held = "integral(u)", last = { at = "t = 2", value = "held" } }`)
	done := runtest.Finish(t, e, dir)
	assert.NotContains(t, done.Outputs, "held")
	assert.InDelta(t, 2*math.Exp(-2), done.Outputs["last"], 1e-10)
	s, err := gopinn.Open(dir)
	require.NoError(t, err)
	curves, err := s.Curves()
	require.NoError(t, err)
	require.Equal(t, []string{"t", "held", "held_error"}, curves.Names)
	for i, time := range curves.Column("t") {
		assert.InDelta(t, 2*math.Exp(-time), curves.Column("held")[i], 3*curves.Column("held_error")[i])
	}
	page, titles := runtest.ReadReport(t, dir)
	assert.Contains(t, titles, "held against t")
	assert.Contains(t, page, "0.270670566")

	p, err := s.Predict(gopinn.Query{Grid: "x=@1,t=@1", Expressions: []string{"u/held", "maximum(u)", "mean(u)"}, Bands: true})
	require.NoError(t, err)
	assert.InDelta(t, math.Sin(1)/2, p.Column("u/held")[0], 1e-10)
	assert.InDelta(t, 1, p.Column("maximum(u)")[0], 1e-10)
	assert.InDelta(t, 2/math.E/math.Pi, p.Column("mean(u)")[0], 10*p.Column("mean(u)_se")[0])

	own := runtest.Read(t, dir, "outputs.csv")
	runtest.Write(t, own+"my note\n", dir, "outputs.csv")
	runtest.Finish(t, e, dir)
	assert.Equal(t, own, runtest.Read(t, dir, "outputs.csv"))
	assert.Equal(t, own+"my note\n", runtest.Read(t, dir, "outputs-edited-1.csv"))
	runtest.Finish(t, runtest.Parse(t, rod), dir)
	assert.NoFileExists(t, filepath.Join(dir, "outputs.csv"))
}

func TestOutputsThatAreRefused(t *testing.T) {
	for output, want := range map[string]string{
		`a = "u"`:                                            "varies with x",
		`a = { at = "x = 0", value = "u" }`:                  "varies with y",
		`a = "integral(u_n)"`:                                "the normal exists only",
		`a = { at = "x = 3", value = "mean(u)" }`:            "no point in the domain",
		`a = { at = ["x = 0", "y > 0"], value = "mean(u)" }`: "differ in dimension",
		`a = { at = ["t = 0", "t = 1"], value = "mean(u)" }`: "more than one value of t",
		`a = "diff(integral(u), t)"`:                         "integral(u_t)",
		`a = "maximum(u, 0)"`:                                "max(a, b)",
		`x = "mean(u)"`:                                      "both an output and a coordinate",
		`"=a" = "mean(u)"`:                                   "choose another",
		"a = \"b\"\nb = \"a\"":                               "a -> b -> a",
		"a = 1\na_error = 2":                                 "estimated error of a",
	} {
		_, err := gopinn.Parse("refused", `
			domain = { x = [0, 1], y = [0, 1], t = [0, 1] }
			equations.decay = "u_t = -u"
			conditions.start = { at = "t = 0", equation = "u = x" }
			[outputs]
		`+output)
		runtest.RequireStatus(t, 2, err, want)
	}
}
