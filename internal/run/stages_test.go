package run_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

func TestAnAbandonedStageDoesNotPassUnderAnotherAccept(t *testing.T) {
	const oneEnd = `
domain = { x = [0, 1] }
equations = { growth = "u_xx = u" }
conditions = { left = { at = "x = 0", equation = "u = 1" } }
model = { hidden = [6, 6] }
optimizer = { steps = 200 }
`
	anything := runtest.Parse(t, oneEnd, "accept=inf")
	want := runtest.Finish(t, anything, t.TempDir()).Dir

	abandoned := runtest.Attempt(t, runtest.Parse(t, oneEnd), gopinn.Options{Out: t.TempDir()}, nil)
	require.Equal(t, "the conditions do not determine the solution", abandoned.Stages[0].Stopped)
	assert.Empty(t, runtest.Attempt(t, runtest.Parse(t, oneEnd, "accept=0.5"), gopinn.Options{Out: abandoned.Dir}, nil).Trained)

	for _, dir := range []string{abandoned.Dir, openFixture(t, format1+"abandoned").Dir} {
		assert.Contains(t, runtest.Finish(t, anything, dir).Notes, "abandoned early")
		runtest.RequireSameRun(t, want, dir)
	}
}

// warming has data at all times, so a stage may take any part of them.
const warming = `
accept = inf
points = { decay = 32 }
optimizer = { method = "lm", steps = 20 }
domain = { t = [0, 20] }
equations = { decay = "u_t = (2 - u)/20" }
data = { probes = { u = "2 - exp(-t/20)", points = 16 } }
reference = { u = "2 - exp(-t/20)" }
model = { hidden = [5, 5] }
`

// moved trains on an early time and moves to a late one, with more stages after those.
func moved(train, more string) string {
	return warming + fmt.Sprintf(`stages = [
  { name = "early", kind = "pretrain", domain = { t = [0, 5] } },
  { name = "moved", kind = "finetune", train = %q, domain = { t = [10, 20] } },
  %s
]`, train, more)
}

func TestAStageAdaptsWhereItsSourceWasLastTrained(t *testing.T) {
	for _, train := range []string{"sigma", "last", "svd"} {
		t.Run(train, func(t *testing.T) {
			done := runtest.Solve(t, moved(train, `{ name = "late", kind = "adapt", domain = { t = [10, 20] } }`))
			assert.Less(t, done.RelL2, 1e-4)
		})
	}
}

func TestASourceThatWillNotDoIsRefusedBeforeAnyTraining(t *testing.T) {
	other := runtest.Solve(t, moved("sigma", "")).Dir
	for name, text := range map[string]string{
		"a stage": moved("svd", `{ name = "back", kind = "adapt", domain = { t = [0, 5] } }`),
		"a run": warming + fmt.Sprintf(`stages = [{ name = "first", kind = "pretrain" },
			{ name = "back", kind = "adapt", from = %q, domain = { t = [0, 5] } }]`, other),
	} {
		t.Run(name, func(t *testing.T) {
			const words = "from 0 to 5, does not overlap that of the stage it adapts, from 10 to 20"
			e := runtest.Parse(t, text)
			runtest.RequireStatus(t, 2, gopinn.Check(e), "stage back", words)
			done := runtest.Attempt(t, e, gopinn.Options{Out: t.TempDir()}, nil)
			runtest.RequireStatus(t, 2, done.Outcome, "stage back", words)
			assert.Empty(t, done.Trained)
		})
	}
}

// The steps run out just after a short time has been solved. On the whole time that network is worse than zero.
func TestAMarchThatIsCutOffEndsWithTheBestOnTheWholeTime(t *testing.T) {
	e := runtest.Parse(t, `
tolerance = 1e-3
points = { motion = 128 }
optimizer = { steps = 100 }
domain = { t = [0, 1] }
equations = { motion = "u_tt + 60^2*u = 0" }
conditions = { start = { at = "t = 0", equation = ["u = 1", "u_t = 0"] } }
reference = { u = "cos(60*t)" }
model = { hidden = [12, 12], kind = "mlp", activation = "tanh" }
`)
	done := runtest.Attempt(t, e, gopinn.Options{Out: t.TempDir()}, nil)
	runtest.RequireStatus(t, 3, done.Outcome)
	require.Contains(t, done.Notes, "adapting to")
	assert.Less(t, done.RelL2, 1.0)
}
