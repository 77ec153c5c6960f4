package run_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

func TestRunDirectory(t *testing.T) {
	dir := t.TempDir()
	done := runtest.Finish(t, runtest.Heat(t, ""), dir)

	var result map[string]any
	require.NoError(t, json.Unmarshal([]byte(runtest.Read(t, dir, "result.json")), &result))
	assert.Subset(t, result, map[string]any{"status": "finished", "converged": true, "backend": "go", "rel_l2": done.RelL2})
	for _, key := range []string{"estimated_error", "seconds", "unknowns", "standard_errors", "l1"} {
		assert.NotNil(t, result[key], key)
	}
	for _, key := range []string{"name", "kind", "steps", "seconds", "loss", "rel_l2", "parameters", "trainable"} {
		assert.NotNil(t, result["stages"].([]any)[0].(map[string]any)[key], key)
	}
	assert.True(t, strings.HasPrefix(runtest.Read(t, dir, "history.csv"), "stage,step,seconds,loss,rel_l2,heat,initial,walls,teacher\n"))

	s, err := gopinn.Open(dir)
	require.NoError(t, err)
	history, err := s.History()
	require.NoError(t, err)
	steps := map[string]int{}
	for _, row := range history.Rows {
		steps[row.Stage]++
		require.Equal(t, steps[row.Stage], row.Step, "one row an LM step")
	}
	for _, stage := range s.Result.Stages {
		assert.Equal(t, stage.Steps, steps[stage.Name])
	}
	// The first stage is scored on its own half of the time, and its history on the whole.
	assert.Greater(t, history.Rows[steps["early"]-1].RelL2, 3*s.Result.Stages[0].RelL2)

	p, err := s.Predict(gopinn.Query{Grid: "x=201,t=201"})
	require.NoError(t, err)
	var distance, size, sum float64
	for i, u := range p.Column("u") {
		exact := math.Sin(math.Pi*p.Column("x")[i]) * math.Exp(-0.1*math.Pi*math.Pi*p.Column("t")[i])
		distance, size, sum = math.Hypot(distance, u-exact), math.Hypot(size, exact), sum+math.Abs(u-exact)
	}
	assert.InEpsilon(t, distance/size, done.RelL2, 0.1)
	assert.InEpsilon(t, distance/math.Sqrt(float64(p.Len()))/stat.PopStdDev(p.Column("u"), nil), result["nrmse"], 0.1)
	assert.InEpsilon(t, sum/float64(p.Len()), done.L1, 0.1)
}

func TestTheLogSaysWhatAStageLeavesOut(t *testing.T) {
	e := runtest.Heat(t, "", `conditions.end={ at = "t = 1", equation = "u = sin(pi*x)*exp(-k*pi^2)" }`)
	dir := t.TempDir()
	runtest.InterruptAt(t, e, gopinn.Options{Out: dir}, "whole", 1)
	log := runtest.Read(t, dir, "log.txt")
	assert.Contains(t, log, "early: end is left out")
	assert.Equal(t, 1, strings.Count(log, "left out"))
}

func TestAnUnfinishedStageHasItsCounts(t *testing.T) {
	done := runtest.Attempt(t, runtest.Heat(t, ""), gopinn.Options{Out: t.TempDir()}, func(gopinn.Progress) bool { return true })
	const count = 3*8 + 9*8 + 9 // Two inputs, two layers of 8, one output.
	assert.Equal(t, []int{count, count}, []int{done.Stages[0].Parameters, done.Stages[0].Trainable})
}

func TestFinishedRunTrainsNothing(t *testing.T) {
	dir := t.TempDir()
	runtest.Finish(t, runtest.Heat(t, ""), dir)
	before := runtest.Snapshot(t, dir)
	again := runtest.Attempt(t, runtest.Heat(t, ""), gopinn.Options{Out: dir, Backend: "cpu"}, nil)
	require.NoError(t, again.Outcome)
	assert.Empty(t, again.Trained)
	assert.Equal(t, before, runtest.Snapshot(t, dir))

	stored, err := gopinn.Load(filepath.Join(dir, "experiment.toml"))
	require.NoError(t, err)
	assert.Empty(t, runtest.Finish(t, stored, dir).Trained)
	elsewhere := t.TempDir()
	runtest.Finish(t, stored, elsewhere)
	runtest.RequireSameRun(t, dir, elsewhere)
}

func TestReferenceNeverReachesTraining(t *testing.T) {
	for name, text := range map[string]string{"staged": runtest.Read(t, "../../testdata/heat.toml"), "automatic": "tolerance = 1e-4\n" + decay} {
		t.Run(name, func(t *testing.T) {
			before, after, _ := strings.Cut(text, "[reference]\n")
			_, after, _ = strings.Cut(after, "\n")
			var models []string
			for _, text := range []string{text, before + after} {
				e, err := gopinn.Parse("problem", text)
				require.NoError(t, err)
				done := runtest.Finish(t, e, t.TempDir())
				assert.Equal(t, e.Reference == nil, !strings.Contains(runtest.Read(t, done.Dir, "result.json"), "rel_l2"))
				models = append(models, runtest.Read(t, done.Dir, "model.safetensors"))
			}
			assert.True(t, models[0] == models[1])
		})
	}
}

// decay has no model and no stages, and its precision asks for a network. So the automatic stage searches for one.
const decay = `
precision = "float64"
[domain]
t = [0, 2]
[equations]
decay = "u_t = -u"
[conditions]
start = { at = "t = 0", equation = "u = 1" }
[reference]
u = "exp(-t)"
`

func TestTitleReferenceAndAcceptTrainNothing(t *testing.T) {
	dir := t.TempDir()
	first := runtest.Finish(t, runtest.Heat(t, ""), dir)
	model := runtest.Read(t, dir, "model.safetensors")

	done := runtest.Finish(t, runtest.Heat(t, "", "title=Other", "reference.u=2*sin(pi*x)*exp(-k*pi^2*t)"), dir)
	assert.Empty(t, done.Trained)
	assert.InDelta(t, 0.5, done.RelL2, 0.01)
	assert.Equal(t, "Other", done.Title)

	for range 2 {
		done = runtest.Attempt(t, runtest.Heat(t, "", "accept=1e-12"), gopinn.Options{Out: dir}, nil)
		runtest.RequireStatus(t, 3, done.Outcome, "polish", "fails its verdict")
		assert.Empty(t, done.Trained)
		assert.Equal(t, gopinn.Finished, done.Status)
		assert.NotEmpty(t, done.Advice)
	}
	assert.Equal(t, first.EstimatedError, runtest.Finish(t, runtest.Heat(t, ""), dir).EstimatedError)
	assert.True(t, model == runtest.Read(t, dir, "model.safetensors"))
}

const members = `
[[stages]]
name = "slow"
kind = "finetune"
from = "whole"
train = "sigma"
constants = { k = 0.099 }
optimizer = { method = "lm", steps = 5 }

[[stages]]
name = "fast"
kind = "finetune"
from = "whole"
train = "sigma"
constants = { k = 0.101 }
optimizer = { method = "lm", steps = 5 }
`

func TestFamilySharesItsBases(t *testing.T) {
	done := runtest.Finish(t, runtest.Heat(t, members), t.TempDir())
	files := runtest.Snapshot(t, done.Dir)
	slow, fast := done.Stages[3], done.Stages[4]
	assert.Equal(t, slow.SharedFile, fast.SharedFile)
	assert.NotEqual(t, slow.File, fast.File)
	assert.Len(t, files[fast.File], fast.Bytes)
	assert.Less(t, fast.Bytes, 8*fast.Trainable+1024)
	assert.Len(t, fast.Singular[0].After, 8)
	stored, err := os.ReadDir(filepath.Join(done.Dir, filepath.Dir(fast.File)))
	require.NoError(t, err)
	assert.Len(t, stored, len(done.Stages)+1)

	// A wider network makes the checkpoint no larger but for its singular values: it holds no copy of a model.
	wide := runtest.Finish(t, runtest.Heat(t, members, "model.hidden=[16, 16]"), t.TempDir())
	for _, name := range []string{"latest.ckpt", "previous.ckpt"} {
		assert.InDelta(t, len(files["checkpoints/"+name]), len(runtest.Read(t, wide.Dir, "checkpoints", name)), 3*2*8*9+100)
	}
}

func TestEveryMemberMustPass(t *testing.T) {
	done := runtest.Attempt(t, runtest.Heat(t, members, "stages.slow.constants.k=3"), gopinn.Options{Out: t.TempDir()}, nil)
	runtest.RequireStatus(t, 3, done.Outcome, "stage slow")
	assert.False(t, done.Converged)
	assert.True(t, done.Stages[4].Converged)
}

func TestStageFromAnotherRun(t *testing.T) {
	source, dir := filepath.Join(t.TempDir(), "source"), t.TempDir()
	top, _, _ := strings.Cut(runtest.Read(t, "../../testdata/heat.toml"), "[[stages]]")
	member := func(sets ...string) *gopinn.Experiment {
		e, err := gopinn.Parse("member", top+"[[stages]]\nname = 'next'\nkind = 'finetune'\ntrain = 'all'\n"+
			"optimizer = { steps = 10 }\nfrom = '"+source+"'", append(sets, "constants.k=0.11")...)
		require.NoError(t, err)
		return e
	}
	runtest.InterruptAt(t, runtest.Heat(t, ""), gopinn.Options{Out: source}, "whole", 1)
	runtest.RequireStatus(t, 2, gopinn.Check(member()), "has not finished")
	runtest.Finish(t, runtest.Heat(t, ""), source)
	runtest.RequireStatus(t, 2, runtest.Attempt(t, member("model.hidden=[8, 9]"), gopinn.Options{Out: dir}, nil).Outcome, "9")
	runtest.RequireStatus(t, 2, runtest.Attempt(t, member(), gopinn.Options{Out: source, Fresh: true}, nil).Outcome, "write over")

	e, unbroken := member(), t.TempDir()
	runtest.Finish(t, e, unbroken)
	runtest.InterruptAt(t, e, gopinn.Options{Out: dir}, "next", 3)
	require.NoError(t, runtest.Attempt(t, runtest.Heat(t, "", "seed=1"), gopinn.Options{Out: source, Redo: true}, nil).Outcome)
	runtest.RequireStatus(t, 2, runtest.Attempt(t, e, gopinn.Options{Out: dir}, nil).Outcome, "is not the one that stage next started from")

	// The run's copy stands in for a run that has gone, and not for one that is there and gives no answer.
	runtest.InterruptAt(t, runtest.Heat(t, "", "seed=2"), gopinn.Options{Out: source, Redo: true}, "early", 1)
	runtest.RequireStatus(t, 2, runtest.Attempt(t, e, gopinn.Options{Out: dir}, nil).Outcome, "has not finished")

	misfit := member("model.hidden=[8, 9]")
	require.NoError(t, os.RemoveAll(source))
	runtest.RequireStatus(t, 2, runtest.Attempt(t, misfit, gopinn.Options{Out: dir, Redo: true}, nil).Outcome, "9")
	runtest.Finish(t, e, dir)
	runtest.RequireSameRun(t, unbroken, dir)
	s, err := gopinn.Open(dir)
	require.NoError(t, err)
	_, err = s.Predict(gopinn.Query{Grid: "x=3,t=3"})
	assert.NoError(t, err)
}

func TestUndeterminedUnknownIsNull(t *testing.T) {
	e, err := gopinn.Parse("product", `
optimizer = { steps = 40 }
[domain]
t = [0, 1]
[unknowns]
a = 1
b = 2
[equations]
decay = "u_t = -a*b*u"
[data]
probes = { u = "exp(-t)", points = 20, noise = 0.001 }
[model]
hidden = [6]`)
	require.NoError(t, err)
	done := runtest.Attempt(t, e, gopinn.Options{Out: t.TempDir()}, nil)
	require.NotNil(t, done.Result, "%v", done.Outcome)
	var raw struct {
		StandardErrors map[string]any `json:"standard_errors"`
		Undetermined   []string
	}
	require.NoError(t, json.Unmarshal([]byte(runtest.Read(t, done.Dir, "result.json")), &raw))
	assert.Equal(t, map[string]any{"a": nil, "b": nil}, raw.StandardErrors)
	assert.Equal(t, []string{"a", "b"}, raw.Undetermined)
	result, err := gopinn.ReadResult(done.Dir)
	require.NoError(t, err)
	assert.Equal(t, done.StandardErrors, result.StandardErrors)
}
