package runtest_test

// Evolutions that fail, and what else is done with a run in windows.

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

// failed runs an evolution in windows, which must fail its verdict with these words.
func failed(t *testing.T, e *gopinn.Experiment, words ...string) runtest.Turn {
	t.Helper()
	done := runtest.Attempt(t, e, gopinn.Options{Out: t.TempDir()}, nil)
	runtest.RequireStatus(t, 3, done.Outcome, words...)
	require.NotNil(t, done.Stages[0].Evolution, done.Notes)
	return done
}

// The start is on the shortest periodic orbit (Viswanath, 2003), to the digits that a number holds. Each period
// multiplies an error by 4.71, so the orbit shows where the solution stops being right.
func TestChaosFailsAndSaysWhen(t *testing.T) {
	const period, z = 1.5586522107161747, 27
	done := failed(t, runtest.Parse(t, `
domain.t = [0, 60]
fields = ["x", "y", "z"]
equations = { x = "x_t = 10*(y - x)", y = "y_t = x*(28 - z) - y", z = "z_t = x*y - 8/3*z" }
conditions.start = { at = "t = 0", equation = ["x = -13.763610682134200", "y = -19.578751942451796", "z = 27"] }`), "chaos")
	said := regexp.MustCompile(`passes 0.01 at t = ([\d.]+)`).FindStringSubmatch(done.Fault)
	require.NotNil(t, said, done.Fault)
	when, err := strconv.ParseFloat(said[1], 64)
	require.NoError(t, err)
	lost := period
	for math.Abs(valueAt(t, done, "z", fmt.Sprint("t=@", lost))-z) < 0.01*z {
		lost += period
	}
	assert.Greater(t, lost, 25.0)
	assert.InDelta(t, lost, when, 3*period)
}

func TestABlowUpSaysWhenAndKeepsTheSolutionUntilThen(t *testing.T) {
	done := failed(t, runtest.Parse(t, `
domain.t = [0, 2]
equations.runaway = "u_t = 1 + u^2"
conditions.start = { at = "t = 0", equation = "u = 0" }`), "u blows up at t = 1.5708")
	assert.InDelta(t, math.Pi/2, done.Stages[0].Evolution.Reached, 1e-9)
	p := predicted(t, done.Dir, gopinn.Query{Points: map[string][]float64{"t": {1, 1.57, 1.58}}})
	assert.InEpsilonSlice(t, []float64{math.Tan(1), math.Tan(1.57)}, p.Column("u")[:2], 1e-8)
	assert.True(t, math.IsNaN(p.Column("u")[2]))
	assert.Equal(t, 1, p.NotReached)
	runtest.ReadReport(t, done.Dir)
}

func TestAMarchNamesTheWallThatLacksACondition(t *testing.T) {
	failed(t, runtest.Parse(t, coolingRod, "conditions.walls.at=x = 0"), "do not determine", "x = 4")
}

const heldRod = `
domain = { x = [0, 1], t = [0, 1] }
equations.rod = "u_t = u_xx"
conditions.start = { at = "t = 0", equation = "u = sin(pi*x)" }
conditions.walls = { at = "boundary", equation = "u = 0" }
`

func TestAMarchNamesTheMistakeInAProblem(t *testing.T) {
	const free, unmet = "the conditions do not determine the solution", "the equations and conditions are not met together"
	for name, c := range map[string]struct{ sets, words []string }{
		"the sign of the diffusion": {[]string{"equations.rod=u_t + u_xx = 0", "conditions.start.equation=u = x*(1 - x)"}, []string{"ill-posed forwards in time"}},
		"the outlet for the inlet": {
			[]string{"equations.rod=u_t + u_x = 0", "conditions.start.equation=u = sin(pi*x)^2", "conditions.walls.at=x = 1"}, []string{free, "x = 0"}},
		"two conditions for a third order": {
			[]string{"tolerance=1e-3", "domain.t=[0, 0.1]", "equations.rod=u_t + u_xxx = 0", "conditions.start.equation=u = sin(x)", "conditions.walls.equation=u = sin(x + t)"},
			[]string{free, "x = 1"}},
		"a flux besides a value": {[]string{"conditions.start.equation=u = 0", "conditions.flux={ at = 'x = 1', equation = 'u_x = 1' }"}, []string{unmet, "x = 1"}},
		"half a start":           {[]string{"conditions.start.at=t = 0 and x < 0.5"}, []string{free, "t = 0 has no condition on u near x = "}},
		"no initial rate":        {[]string{"equations.rod=u_tt = u_xx"}, []string{free, "t = 0 has no condition on u_t"}},
		"a surplus initial rate": {[]string{"conditions.rate={ at = 't = 0', equation = 'u_t = 0' }"}, []string{unmet, "the initial rate of change of u"}},
		"two starts":             {[]string{"conditions.again={ at = 't = 0', equation = 'u = 2*sin(pi*x)' }"}, []string{unmet, "contradicts another condition on the side t = 0"}},
	} {
		t.Run(name, func(t *testing.T) { failed(t, runtest.Parse(t, heldRod, c.sets...), c.words...) })
	}
}

// It may have been meant as a problem with two ends, or with one start.
func TestBothEndsOfALoneCoordinateAreNamed(t *testing.T) {
	failed(t, runtest.Parse(t, `
domain.x = [0, 2]
equations.fin = "u_xx = u"
conditions.root = { at = "x = 0", equation = "u = 1" }`), "the side x = 0 has no condition on u_x", "the side x = 2 has none")
}

func TestAConditionTooManyAtTheEndOfAStiffDecay(t *testing.T) {
	const decay = `
domain.t = [0, 1]
equations.decay = "u_t + 1e6*sinh(u - sin(t)) = cos(t)"
conditions.start = { at = "t = 0", equation = "u = 0" }
conditions.end = { at = "t = 1", equation = "u = sin(t)" }`
	runtest.Solve(t, decay)
	done := runtest.Attempt(t, runtest.Parse(t, decay, "conditions.end.equation=u = 0.5"), gopinn.Options{Out: t.TempDir()}, nil)
	runtest.RequireStatus(t, 3, done.Outcome, "not met together", "t = 1 have 2 conditions")
}

func TestAFinalValueBesidesTheInitialOnes(t *testing.T) {
	done := runtest.Attempt(t, runtest.Parse(t, heldRod+`
conditions.rate = { at = "t = 0", equation = "u_t = 0" }
conditions.end = { at = "t = 1", equation = "u = 0" }`, "equations.rod=u_tt = u_xx"), gopinn.Options{Out: t.TempDir()}, nil)
	runtest.RequireStatus(t, 3, done.Outcome, "not met together", "have 3 conditions between them, and the equations take 2")
	assert.Equal(t, "patches", done.Model)
}

func TestAnInitialRateThatTheEquationGivesIsAccepted(t *testing.T) {
	marched(t, 1e-8, coolingRod+`conditions.rate = { at = "t = 0", equation = "u_t = -sin(x + 1)" }`)
}

func TestPatchesTakeAllOfTheTimeOfAFinalValue(t *testing.T) {
	done := runtest.Solve(t, `
domain.t = [0, 1]
equations.decay = "u_t = -u"
conditions.end = { at = "t = 1", equation = "u = 1" }
reference.u = "exp(1 - t)"`)
	assert.Equal(t, "patches", done.Model)
	assert.Nil(t, done.Stages[0].Evolution)
	assert.Less(t, done.NRMSE, 1e-10)
}

// The second wave has sunk to 3e-12 of its size, and a third would be lost in rounding.
func TestHeatRunBackwardsFails(t *testing.T) {
	done := runtest.Attempt(t, runtest.Parse(t, heldRod+`
conditions.end = { at = "t = 0.3", equation = "u = exp(-pi^2*0.3)*sin(pi*x) + exp(-9*pi^2*0.3)*sin(3*pi*x)" }`,
		"domain.t=[0, 0.3]", "conditions.start=false"), gopinn.Options{Out: t.TempDir()}, nil)
	runtest.RequireStatus(t, 3, done.Outcome, "the conditions do not determine the solution")
	assert.Equal(t, "patches", done.Model)
}

func TestAMarchNamesThePressureThatLacksAGauge(t *testing.T) {
	failed(t, runtest.Parse(t, vortex, "conditions.gauge=false"), "do not determine", "p ")
}

func TestAnInitialValueThatContradictsTheEquations(t *testing.T) {
	const follower = `
domain.t = [0, 2]
fields = ["u", "v"]
constants.first = 4
equations = { decay = "u_t = -v", square = "v = u^2" }
conditions.start = { at = "t = 0", equation = ["u = 2", "v = first"] }
reference = { u = "2/(1 + 2*t)", v = "4/(1 + 2*t)^2" }`
	marched(t, 1e-9, follower)
	failed(t, runtest.Parse(t, follower, "constants.first=5"), "the initial value of v contradicts the equations", "leave it out")
}

func TestANetworkTakesOverFromWindowsUnlessPatchesAreAskedFor(t *testing.T) {
	const shock = `
tolerance = 1e-4
domain = { x = [-1, 1], t = [0, 0.5], periodic = ["x"] }
equations.burgers = "u_t + u*u_x = 0"
conditions.start = { at = "t = 0", equation = "u = -sin(pi*x)" }`
	done := runtest.Attempt(t, runtest.Parse(t, shock), gopinn.Options{Out: t.TempDir()}, func(p gopinn.Progress) bool { return p.Coordinate == "" })
	assert.Regexp(t, "too steep.*trying a network", done.Notes)
	assert.Equal(t, "mlp", done.Model)
	assert.Nil(t, done.Stages[0].Evolution)

	done = failed(t, runtest.Parse(t, shock, "model.kind=patches"), "too steep")
	assert.InDelta(t, 1/math.Pi, done.Stages[0].Evolution.Reached, 0.01)
}

func TestASecondOpinionOnAMarchIsAnotherMarch(t *testing.T) {
	done := runtest.Solve(t, coolingRod)
	opinion, err := gopinn.Verify(t.Context(), done.Dir, gopinn.Options{Backend: "go", TimeLimit: 1}) // The network fails.
	require.NoError(t, err)
	require.NotNil(t, opinion.Second.Stages[0].Evolution)
	assert.NotEqual(t, done.ModelChecksum, opinion.Second.ModelChecksum)
	assert.Less(t, opinion.Difference.NRMSE, 2e-8)
	assert.Greater(t, opinion.Difference.NRMSE, done.NRMSE/10)
}

func TestASweepOfMarches(t *testing.T) {
	dir := t.TempDir()
	file := runtest.Write(t, `
domain.t = [0, 1]
constants.a = 1
equations.runaway = "u_t = u^2"
conditions.start = { at = "t = 0", equation = "u = a" }
reference.u = "a/(1 - a*t)"`, dir, "runaway.toml")
	s, err := gopinn.Sweep(t.Context(), file, gopinn.SweepOptions{Out: filepath.Join(dir, "sweep"), Over: []string{"constants.a=-3,0.9,1.3"}, Jobs: 2})
	runtest.RequireStatus(t, 3, err)
	for _, m := range s.Members[:2] {
		assert.Zero(t, m.ExitStatus, m.Error)
		assert.Less(t, m.Result.NRMSE, 1e-10)
	}
	assert.Contains(t, s.Members[2].Error, fmt.Sprintf("blows up at t = %.6g", 1/1.3))
	runtest.ReadReport(t, s.Dir)
}

func TestWindowsTeachANetwork(t *testing.T) {
	e := runtest.Parse(t, coolingRod+`
model = { kind = "patches", hidden = [8, 8] }
points = { heat = 128, start = 32, walls = 32 }
stages = [{ name = "early", domain.t = [0, 1] }, { kind = "adapt", tolerance = 1e-3 }]`)
	done := runtest.Finish(t, e, t.TempDir())
	assert.Equal(t, 1.0, done.Stages[0].Evolution.Reached)
	assert.Less(t, done.Stages[0].NRMSE, 1e-8)
	assert.Contains(t, done.Notes, "a fresh network, which the patches of early teach")
	assert.Equal(t, "mlp", done.Model)
	assert.Less(t, done.NRMSE, 3e-3)
}

func TestAMarchGoesOnAfterItsTimeLimit(t *testing.T) {
	e, dir, reached := runtest.Testdata(t, "front"), t.TempDir(), []float64{0}
	for {
		done := runtest.Attempt(t, e, gopinn.Options{Out: dir, TimeLimit: 1}, nil)
		evolution := done.Stages[0].Evolution
		if !done.TimeLimitReached {
			require.NoError(t, done.Outcome)
			break
		}
		if evolution.Reached < evolution.Until {
			runtest.RequireStatus(t, 3, done.Outcome, "has reached only t = ")
			require.Greater(t, evolution.Reached, reached[len(reached)-1])
			reached = append(reached, evolution.Reached)
			assert.InDelta(t, 0, valueAt(t, done, "u - exact", fmt.Sprintf("x=@%g,t=@%g", 0.2+evolution.Reached/2, evolution.Reached)), 1e-4)
		}
	}
	assert.Greater(t, len(reached), 1)
	runtest.RequireSameRun(t, runtest.Finish(t, e, t.TempDir()).Dir, dir)
}
