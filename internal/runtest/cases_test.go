package runtest_test

// The faults that users of PINN solvers commonly meet, each as a small case. Here are those of optimisers, settings and
// saved runs; cases_problems_test.go has those of stating a problem.

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
)

// poisson has the solution sin(πx). Its keys are dotted, so that any other can follow.
const poisson = `
domain.x = [-1, 1]
equations.poisson = "-u_xx = pi^2*sin(pi*x)"
conditions.ends = { at = "boundary", equation = "u = 0" }
points.poisson = 32
model.hidden = [6, 6]
accept = inf
`

const pretrain = "\n[[stages]]\nname = 'base'\nkind = 'pretrain'\n"

func methods() []string {
	return []string{optim.LM, optim.Adam, optim.LBFGS, optim.SGD, optim.RMSProp}
}

func optimizer(method string, steps int) string {
	return fmt.Sprintf("optimizer = { method = %q, steps = %d }", method, steps)
}

func TestCaseLBFGSGoesOnAfterAdam(t *testing.T) {
	done := runtest.Solve(t, poisson+`optimizer = [{ method = "adam", steps = 200 }, { method = "lbfgs", steps = 500 }]`+pretrain)
	stage, rows := done.Stages[0], rowsOf(t, done, "base")
	if stage.Steps < 700 {
		assert.Contains(t, []optim.Reason{optim.Stalled, optim.ZeroLoss}, optim.Reason(stage.Stopped))
	}
	adam := rows[slices.IndexFunc(rows, func(r gopinn.Row) bool { return r.Step == 200 })]
	assert.Less(t, stage.Loss, adam.Loss/100)
}

func TestCaseLBFGSNeverAcceptsAWorseStep(t *testing.T) {
	for _, precision := range []string{"float32", "float64"} {
		done := runtest.Solve(t, poisson+optimizer("lbfgs", 200)+pretrain, "precision="+precision)
		rows := rowsOf(t, done, "base")
		for i, row := range rows[1:] {
			require.LessOrEqual(t, row.Loss, rows[i].Loss, "%s, step %d", precision, row.Step)
		}
		assert.Less(t, done.Stages[0].Loss, 1e-3, precision)

		// This has no value beyond u = 1.01, and the descent runs into that wall.
		walled := func(steps int) gopinn.StageResult {
			e := runtest.Parse(t, poisson+optimizer("lbfgs", steps)+pretrain, "precision="+precision,
				"equations.poisson=-u_xx = pi^2*sin(pi*x) + log((1.01 - u)/(1.01 - sin(pi*x)))/100")
			done := runtest.Attempt(t, e, gopinn.Options{Out: t.TempDir()}, nil)
			require.Contains(t, []int{0, 3}, gopinn.ExitStatus(done.Outcome), "%v", done.Outcome)
			return done.Stages[0]
		}
		last := walled(200)
		assert.True(t, last.Loss < walled(1).Loss, "%s: the loss ends at %g", precision, last.Loss)
		assert.NotEqual(t, optim.NotFinite, optim.Reason(last.Stopped), precision)
	}
}

func TestCaseEveryOptimizerResumesHalfWay(t *testing.T) {
	for _, method := range methods() {
		t.Run(method, func(t *testing.T) {
			e, dir := runtest.Parse(t, poisson+optimizer(method, 100)+pretrain, "tolerance=1e-15"), t.TempDir()
			runtest.InterruptAt(t, e, gopinn.Options{Out: dir}, "base", 50)
			assert.Contains(t, runtest.Finish(t, e, dir).Notes, "resuming from step 50")
			runtest.RequireSameRun(t, runtest.Finish(t, e, t.TempDir()).Dir, dir)
		})
	}
}

func TestCaseTheLossIsThatOfTheSavedWeights(t *testing.T) {
	const weighted = poisson + "weights = { poisson = 1, ends = 1 }\n"
	for _, method := range methods() {
		done := runtest.Solve(t, weighted+optimizer(method, 23)+pretrain)
		rows := rowsOf(t, done, "base")
		last := rows[len(rows)-1]
		assert.Equal(t, last.Loss, done.Stages[0].Loss, method)
		u := predicted(t, done.Dir, gopinn.Query{Grid: "x=2"}).Column("u")
		assert.InEpsilon(t, (u[0]*u[0]+u[1]*u[1])/2, last.Terms["ends"], 1e-6, method)

		// A step too small to move them measures the saved weights on the same points.
		again := runtest.Solve(t, weighted+fmt.Sprintf("[[stages]]\nkind = 'finetune'\ntrain = 'all'\nfrom = %q\n", done.Dir)+
			"optimizer = { method = 'sgd', steps = 1, rate = 1e-300 }")
		assert.InEpsilon(t, again.Stages[0].Loss, done.Stages[0].Loss, 1e-6, method)
	}
}

func TestCaseASavedRunIsRestored(t *testing.T) {
	const variable = "GOPINN_TEST_RESTORE"
	values := func(dir string) string { return fmt.Sprint(predicted(t, dir, gopinn.Query{Grid: "x=5"}).Column("u")) }
	if dir := os.Getenv(variable); dir != "" { // This is the new process.
		fmt.Println(values(dir))
		return
	}
	done := runtest.Solve(t, poisson+"tolerance = 1e-4"+pretrain)
	assert.InDeltaSlice(t, []float64{0, -1, 0, 1, 0}, predicted(t, done.Dir, gopinn.Query{Grid: "x=5"}).Column("u"), 1e-3)

	process := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	process.Env = append(os.Environ(), variable+"="+runtest.Copy(t, done.Dir))
	printed, err := process.CombinedOutput()
	require.NoError(t, err, "%s", printed)
	assert.Contains(t, string(printed), values(done.Dir))

	const wider = "model.hidden=[6, 9]"
	requireRefusal(t, poisson+fmt.Sprintf("[[stages]]\nkind = 'adapt'\nfrom = %q", done.Dir), []string{wider}, "hidden", "[6 6]", "[6 9]")
	runtest.RequireStatus(t, 2, runtest.Attempt(t, runtest.Parse(t, poisson+"tolerance = 1e-4"+pretrain, wider), gopinn.Options{Out: done.Dir}, nil).Outcome, "model.hidden")
}

func TestCaseFrozenParametersNeverMove(t *testing.T) {
	base := runtest.Solve(t, poisson+optimizer("lm", 5)+pretrain, "model.hidden=[4, 4, 4]")
	source := modelOf(t, base.Dir, "base")
	outer := "0.weight 0.bias 1.bias 2.bias 3.weight 3.bias"
	for train, free := range map[models.Train]string{
		"sigma": "1.sigma 2.sigma", "svd": outer + " 1.sigma 2.sigma", "frozen": outer,
		"last": "3.weight 3.bias", "all": outer + " 1.weight 2.weight",
	} {
		before := source.Restrict(train).Tensors()
		for _, method := range methods() {
			e, dir := runtest.Parse(t, poisson+fmt.Sprintf("[[stages]]\nkind = 'finetune'\ntrain = %q\nfrom = %q\n%s",
				train, base.Dir, optimizer(method, 4)), "model.hidden=[4, 4, 4]"), t.TempDir()
			// Look after the last step, and before the stage can go back to the weights that it began with.
			runtest.InterruptAt(t, e, gopinn.Options{Out: dir}, "finetune", 4)
			var moved []string
			for i, after := range modelOf(t, dir, "").Tensors() {
				require.Equal(t, before[i].Name, after.Name)
				if !slices.EqualFunc(before[i].Data, after.Data, func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }) {
					moved = append(moved, strings.TrimPrefix(after.Name, "net0.layer"))
				}
			}
			assert.ElementsMatch(t, strings.Fields(free), moved, "%s with %s", train, method)
		}
	}
}

func TestCaseNoSettingIsIgnored(t *testing.T) {
	const (
		adapt    = pretrain + "domain.x = [-0.5, 0.5]\n[[stages]]\nname = 'next'\nkind = 'adapt'\n"
		finetune = pretrain + "[[stages]]\nname = 'next'\nkind = 'finetune'\n"
		mscale   = "\nmodel.kind = 'mscale'\nmodel.scales = [1, 2]"
		decaying = "optimizer = { method = 'adam', steps = 20, decay = 0.5, decay_every = 5 }"
	)
	lm, adam, lbfgs := optimizer("lm", 30), optimizer("adam", 20), optimizer("lbfgs", 20)
	for _, c := range []struct {
		base             string
		changes, refused []string
	}{
		{lm + pretrain,
			[]string{"seed=1", "precision=float32", "tolerance=0.1", "resample=true", "points.poisson=33", "weights.ends=3",
				"optimizer.steps=29", "optimizer.damping=100", "model.hidden=[6, 5]", "model.activation=relu3", "model.kind=mscale",
				"model.init=xavier", `model.features=["x^2"]`, "stages.base.points.poisson=33", "stages.base.weights.ends=3"},
			[]string{"optimizer.rate=0.1", "optimizer.memory=3", "keep_teacher=true", "weights.teacher=2", "points.teacher=9",
				"stages.base.train=last", "points.nothing=3", "model.dropout=0.1"}},
		{lbfgs + pretrain, []string{"optimizer.memory=2"}, []string{"optimizer.rate=0.1", "optimizer.decay=0.5", "optimizer.damping=1"}},
		{adam + pretrain, []string{"optimizer.rate=0.01", "optimizer.method=rmsprop", "optimizer.method=sgd"},
			[]string{"optimizer.memory=3", "optimizer.decay_every=5", "optimizer.sigma.rate=0.1"}},
		{optimizer("adam", 300) + pretrain, []string{"resample=true"}, nil},
		{decaying + pretrain, []string{"optimizer.decay=0.6", "optimizer.decay_every=6"}, nil},
		{adam + "\nmodel.kind = 'mlp'" + pretrain, nil, []string{"model.scales=[1, 2]", "model.train_scales=true"}},
		{adam + mscale + pretrain, []string{"model.scales=[1, 3]", "model.train_scales=true"}, nil},
		{lm + adapt, []string{"keep_teacher=true", "weights.teacher=5", "points.teacher=9", "stages.base.domain.x=[-0.6, 0.6]"}, nil},
		{adam + finetune, []string{"stages.next.train=last", "optimizer.sigma.rate=0.01", "optimizer.sigma.method=sgd"}, nil},
	} {
		values := func(sets ...string) []float64 {
			return predicted(t, runtest.Solve(t, poisson+c.base, sets...).Dir, gopinn.Query{Grid: "x=4"}).Column("u")
		}
		unchanged := values()
		for _, set := range c.changes {
			assert.NotEqual(t, unchanged, values(set), "%s does nothing to\n%s", set, c.base)
		}
		for _, set := range c.refused {
			key, _, _ := strings.Cut(set, "=")
			t.Run(set, func(t *testing.T) {
				requireRefusal(t, poisson+c.base, []string{set}, key[strings.LastIndex(key, ".")+1:])
			})
		}
	}
}
