package runtest_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/stages"
)

func TestTheAutomaticStageResumesAcrossItsDecisions(t *testing.T) {
	const oscillator = `
accept = inf
domain.t = [0, 1]
constants.w = 100
equations.motion = "u_tt + w^2*u = 0"
conditions.start = { at = "t = 0", equation = ["u = 1", "u_t = 0"] }
points.motion = 48
`
	for name, c := range map[string]struct {
		text      string
		decisions []string // Words of the log.
	}{
		"restarts and marching": {oscillator + "model.hidden = [4, 4]\noptimizer.steps = 480",
			[]string{"network reached", "scales", "growing the time", "adapting to", "released the teacher"}},
		"widening": {strings.Replace(poisson, "model.hidden = [6, 6]", "model = { kind = 'mlp', activation = 'tanh' }", 1) +
			"tolerance = 1e-15\noptimizer.steps = 160", []string{"widened"}},
	} {
		t.Run(name, func(t *testing.T) {
			e, unbroken, dir := runtest.Parse(t, c.text), t.TempDir(), t.TempDir()
			step, log, decided := 0, "", map[string]int{}
			_, err := gopinn.Run(t.Context(), e, gopinn.Options{Out: unbroken, Backend: "go",
				Progress: func(p gopinn.Progress) { step = p.Step },
				Note: func(text string) {
					log += fmt.Sprintln(step, text)
					for _, words := range c.decisions {
						if strings.Contains(text, words) && decided[words] == 0 {
							decided[words] = step
						}
					}
				}})
			require.NoError(t, err)
			require.Len(t, decided, len(c.decisions), "the problem no longer calls for each of %q:\n%s", c.decisions, log)

			// Stop just before each decision, and just after.
			near := func(p gopinn.Progress) bool {
				return slices.ContainsFunc(c.decisions, func(words string) bool { return p.Step == decided[words] || p.Step == decided[words]+1 })
			}
			for err = context.Canceled; errors.Is(err, context.Canceled); {
				err = runtest.Attempt(t, e, gopinn.Options{Out: dir}, near).Outcome
			}
			require.NoError(t, err)
			runtest.RequireSameRun(t, unbroken, dir)
		})
	}
}

func TestSingularValuesNeverGoNegative(t *testing.T) {
	const family = poisson + "constants.a = 1\n"
	const forced = "equations.poisson=-u_xx = a*pi^2*sin(pi*x)"
	base := runtest.Solve(t, family+optimizer("lm", 15)+pretrain, forced)
	start := modelOf(t, base.Dir, "").Restrict(models.Sigma).Networks[0].Layers[1]
	for _, method := range methods() {
		t.Run(method, func(t *testing.T) {
			settings := "optimizer = { method = '" + method + "', steps = 200, rate = 0.02 }"
			if method == optim.LM || method == optim.LBFGS {
				settings = optimizer(method, 20)
			}
			// The opposite forcing is most easily met by changing the signs of the singular values.
			e := runtest.Parse(t, family+fmt.Sprintf("[[stages]]\nkind = 'finetune'\ntrain = 'sigma'\nfrom = %q\n%s", base.Dir, settings), forced, "constants.a=-1")
			dir, least := t.TempDir(), math.Inf(1)
			rows := 0
			done := runtest.Attempt(t, e, gopinn.Options{Out: dir, CheckpointEvery: 1}, func(gopinn.Progress) bool {
				if rows++; rows > 1 { // The row before has been saved.
					layer := modelOf(t, dir, "").Networks[0].Layers[1]
					assert.Equal(t, start.U, layer.U)
					assert.Equal(t, start.V, layer.V)
					least = min(least, slices.Min(layer.Sigma))
				}
				return false
			})
			require.NoError(t, done.Outcome)
			least = min(least, slices.Min(done.Stages[0].Singular[0].After))
			assert.Zero(t, least, "some singular value reaches its bound, and none passes it")
		})
	}
}

func TestAMemberIsStoredAsWhatItTrained(t *testing.T) {
	text := poisson + optimizer("adam", 2) + pretrain
	for _, train := range []string{"sigma", "svd", "frozen", "last", "all"} {
		text += fmt.Sprintf("[[stages]]\nname = %[1]q\nkind = 'finetune'\ntrain = %[1]q\n", train)
	}
	done := runtest.Solve(t, text, "model.hidden=[20, 20]")
	for i, trained := range []int{20, 101, 81, 21, 481} {
		member := done.Stages[i+1]
		assert.Equal(t, trained, member.Trainable, member.Name)
		assert.InDelta(t, 8*trained+768, len(runtest.Read(t, done.Dir, member.File)), 768, member.Name)
	}
}

func TestFinetuningAnUnchangedProblemNeverEndsWorse(t *testing.T) {
	text := poisson + "reference.u = 'sin(pi*x)'\n" + pretrain + optimizer("lm", 40) + "\n"
	for _, train := range []string{"sigma", "svd", "last", "all"} {
		for _, method := range methods() {
			text += fmt.Sprintf("[[stages]]\nname = '%s-%s'\nkind = 'finetune'\nfrom = 'base'\ntrain = %q\n%s\n", train, method, train, optimizer(method, 10))
		}
	}
	// Too few points to pin the network down: the training loss falls, and the error grows.
	text += "[[stages]]\nname = 'overfit'\nkind = 'finetune'\nfrom = 'base'\ntrain = 'all'\npoints.poisson = 3\n" + optimizer("lm", 10)
	done := runtest.Solve(t, text)
	for _, member := range done.Stages[1:] {
		// A stage goes by its estimate of the error, which is not exact.
		assert.LessOrEqual(t, member.RelL2, 1.1*done.Stages[0].RelL2, "%s: %s", member.Name, member.Stopped)
	}
}

func TestAnAdaptStageReleasesItsTeacher(t *testing.T) {
	for _, settings := range []string{optimizer("lm", 20), optimizer("lbfgs", 300), optimizer("adam", 300), optimizer("adam", 100)} {
		done := runtest.Solve(t, poisson+settings+pretrain+"domain.x = [-0.5, 0.5]\n"+optimizer("lm", 5)+`
[[stages]]
name = "released"
kind = "adapt"
[[stages]]
name = "kept"
kind = "adapt"
from = "base"
keep_teacher = true`, "points.teacher=16")
		released, kept := rowsOf(t, done, "released"), rowsOf(t, done, "kept")
		assert.Contains(t, released[0].Terms, stages.Teacher, settings)
		assert.NotContains(t, released[len(released)-1].Terms, stages.Teacher, settings)
		assert.Contains(t, kept[len(kept)-1].Terms, stages.Teacher, settings)
		// The teacher had its walls in the wrong place, so it can only hold the stage back.
		assert.Less(t, done.Stages[1].Loss, done.Stages[2].Loss, settings)
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	// No tolerance is given, since stopping at one would make any two runs alike.
	const rod = `
fields = ["T"]
constants = { metre = 1, second = 1, kelvin = 1, factor = 1, L = "0.1*metre", alpha = "1e-5*metre^2/second" }
domain = { x = [0, "L"], t = [0, "100*second"] }
define.exact = "kelvin*(300 + 40*cos(pi*x/(2*L))*exp(-alpha*t*(pi/(2*L))^2))"
equations.heat = "factor*T_t = factor*alpha*T_xx"
conditions.initial = { at = "t = 0", equation = "T = exact" }
conditions.insulated = { at = "x = 0", equation = "T_x/factor = 0" }
conditions.held = { at = "x = L", equation = "T = 300*kelvin" }
points = { heat = 96, initial = 24, insulated = 16, held = 16 }
model.hidden = [6, 6]
optimizer.steps = 25
reference.T = "exact"` + pretrain
	plain := runtest.Solve(t, rod).RelL2
	require.Less(t, plain, 1e-4)
	for _, set := range []string{"factor=1e6", "factor=1e-6", "metre=1000", "second=1e-6", "kelvin=1000"} {
		assert.InDelta(t, math.Log10(plain), math.Log10(runtest.Solve(t, rod, "constants."+set).RelL2), 1, set)
	}
}

func TestAFailureSaysWhatKindItIs(t *testing.T) {
	for name, words := range map[string][]string{
		"contradiction": {"not met together", "Check that the conditions agree"},
		"one-end":       {"do not determine the solution", "Add the condition"},
		"too-few-steps": {"the estimated error is", "the residual is largest in", "Allow more steps"},
		"two-for-one":   {"cannot determine", "Add measurements"},
	} {
		t.Run(name, func(t *testing.T) {
			e, err := gopinn.Load("../../bench/problems/failing/"+name+".toml", "model.hidden=[6, 6]")
			require.NoError(t, err)
			done := runtest.Attempt(t, e, gopinn.Options{Out: t.TempDir()}, nil)
			runtest.RequireStatus(t, 3, done.Outcome, words...)
			assert.False(t, done.Converged)
		})
	}
}

func TestPatchesSayWhatKindAFailureIs(t *testing.T) {
	for name, c := range map[string]struct {
		more  string
		words []string
	}{
		"contradiction": {`conditions.ends = { at = "boundary", equation = ["u = 0", "u_x = 1"] }`, []string{"not met together", "have 4 conditions between them", "one too many"}},
		"one end":       {`conditions.ends = { at = "x = 0", equation = "u = 0" }`, []string{"do not determine the solution", "Add the condition"}},
		"two for one": {`conditions.ends = { at = "boundary", equation = "u = (a + b)*x" }
unknowns = { a = 1, b = 2 }
data.probes = { u = "x^2/2 + x", points = 8 }`, []string{"cannot determine", "Add measurements"}},
	} {
		t.Run(name, func(t *testing.T) {
			e := runtest.Parse(t, "domain.x = [0, 1]\nmodel.kind = 'patches'\nequations.bowl = 'u_xx = 1'\n"+c.more)
			done := runtest.Attempt(t, e, gopinn.Options{Out: t.TempDir()}, nil)
			runtest.RequireStatus(t, 3, done.Outcome, c.words...)
			assert.NotContains(t, done.Fault, "network")
		})
	}
}
