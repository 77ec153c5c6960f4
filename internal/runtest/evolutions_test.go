package runtest_test

// Evolutions with exact solutions, which patches solve window after window.

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
	"github.com/gopinn/gopinn/models"
)

// marched solves an evolution, which must be done in windows, to this error, and with an estimate that is near it.
func marched(t *testing.T, within float64, text string, sets ...string) runtest.Turn {
	t.Helper()
	return marchedAbove(t, within, 1e-13, text, sets...)
}

// marchedAbove is marched for a problem in which rounding alone may cause so much error.
func marchedAbove(t *testing.T, within, rounding float64, text string, sets ...string) runtest.Turn {
	t.Helper()
	done := runtest.Solve(t, text, sets...)
	require.NotNil(t, done.Stages[0].Evolution, done.Notes)
	t.Logf("error %.1e, estimated %.1e, in %d windows", done.NRMSE, done.EstimatedError, done.Stages[0].Evolution.Windows)
	assert.Less(t, done.NRMSE, within)
	assert.Less(t, done.NRMSE, 10*done.EstimatedError, "the estimate is too low")
	assert.Less(t, done.EstimatedError, 100*max(done.NRMSE, rounding), "the estimate is too high")
	return done
}

func windowsOf(t *testing.T, done runtest.Turn) []models.Window {
	t.Helper()
	return modelOf(t, done.Dir, "").Evolution().Windows
}

// assertEnds asserts that a window ends at each of some times.
func assertEnds(t *testing.T, done runtest.Turn, within float64, times ...float64) {
	t.Helper()
	for _, time := range times {
		nearest := math.Inf(1)
		for _, w := range windowsOf(t, done) {
			nearest = min(nearest, math.Abs(w.Span.High-time))
		}
		assert.LessOrEqual(t, nearest, within, "no window ends at %g", time)
	}
}

func valueAt(t *testing.T, done runtest.Turn, expression, point string) float64 {
	t.Helper()
	p := predicted(t, done.Dir, gopinn.Query{Grid: point, Expressions: []string{"0 + " + expression}})
	return p.Columns[len(p.Columns)-1][0]
}

// The rates are eight decades apart.
func TestStiffKinetics(t *testing.T) {
	done := marched(t, 1e-10, `
domain.t = [0, 5]
fields = ["a", "b"]
constants.fast = 1e8
equations = { a = "a_t = fast*(b^2 - a) - 2*b^2", b = "b_t = -b" }
conditions.start = { at = "t = 0", equation = ["a = 0", "b = 1"] }
reference = { a = "exp(-2*t) - exp(-fast*t)", b = "exp(-t)" }`)
	assert.InEpsilon(t, math.Exp(-4e-8)-math.Exp(-2), valueAt(t, done, "a", "t=@2e-8"), 1e-9)
	assert.Less(t, len(windowsOf(t, done)), 200)
}

// The values are the published ones, at t = 1e11 those of the Test Set for IVP Solvers.
func TestRobertsonsKinetics(t *testing.T) {
	done := runtest.Solve(t, `
domain.t = [0, 1e11]
fields = ["a", "b", "c"]
equations = { a = "a_t = -0.04*a + 1e4*b*c", b = "b_t = 0.04*a - 1e4*b*c - 3e7*b^2", c = "c_t = 3e7*b^2" }
conditions.start = { at = "t = 0", equation = ["a = 1", "b = 0", "c = 0"] }`)
	for field, want := range map[string][2]float64{
		"a": {0.7158270687, 0.2083340149701255e-7}, "b": {0.9185534765e-5, 0.8333360770334713e-13}, "c": {0.2841637457, 0.9999999791665050},
	} {
		assert.InEpsilon(t, want[0], valueAt(t, done, field, "t=@40"), 1e-8, field)
		assert.InEpsilon(t, want[1], valueAt(t, done, field, "t=@1e11"), 1e-8, field)
	}
	assert.Less(t, len(windowsOf(t, done)), 400)
}

func TestDecayOverTwentyDecadesAndRegrowth(t *testing.T) {
	for _, k := range []float64{46, 50} {
		done := marched(t, 1e-10, fmt.Sprintf(`
domain.t = [0, 2]
constants.k = %g
equations.growth = "u_t = 2*k*(t - 1)*u"
conditions.start = { at = "t = 0", equation = "u = 1" }
reference.u = "exp(k*t*(t - 2))"`, k))
		assert.InEpsilon(t, math.Exp(-k), valueAt(t, done, "u", "t=@1"), 1e-9)
	}
}

func TestErrorsThatGrowBringATighterPass(t *testing.T) {
	done := marched(t, 1e-5, runtest.Read(t, "../../testdata/unstable.toml"))
	assert.Contains(t, done.Notes, "starting again")
	assert.Positive(t, modelOf(t, done.Dir, "").Evolution().Pass)
	assert.False(t, done.MissedTolerance())
}

func TestAWindowEndsWhereASourceSwitches(t *testing.T) {
	done := marched(t, 1e-11, `
domain.t = [0, 10]
equations.tank = "u_t = if(3 < t < 3.001, 1000, 0) - u"
conditions.start = { at = "t = 0", equation = "u = 0" }
reference.u = "1000*(exp(min(3.001 - t, 0)) - exp(min(3 - t, 0)))"`)
	assertEnds(t, done, 0, 3, 3.001)
}

func TestAWindowEndsAtEachRowOfATable(t *testing.T) {
	file := runtest.Write(t, "t,q\n0,1\n0.7,4\n1.1,-2\n2.5,0\n3,1\n6,2\n", t.TempDir(), "q.csv")
	done := marched(t, 1e-11, fmt.Sprintf(`
domain.t = [0, 5]
tables.q = { file = %q, of = "t", column = "q" }
equations.tank = "u_t + u = diff(q(t), t) + q(t)"
conditions.start = { at = "t = 0", equation = "u = 3" }
reference.u = "q(t) + 2*exp(-t)"`, file))
	assertEnds(t, done, 0, 0.7, 1.1, 2.5, 3)
}

// The logarithm of 20.001/19.999 is written as its series, which rounding spares. The plateau magnifies the rounding of
// its start 40,000 times, which only luck spares the error, so the estimate is held to that.
func TestAWindowEndsWhereWaterBeginsAndEndsFreezing(t *testing.T) {
	done := marchedAbove(t, 1e-9, 40001*0x1p-53, `
domain.t = [0, 120]
constants = { cold = "20*log(100/20.001)", frozen = "cold + 40*40001*(5e-5 + 5e-5^3/3)" }
equations.cool = "if(-0.001 < u < 0.001, 1 + 80/0.002, 1)*u_t = -0.05*(u + 20)"
conditions.start = { at = "t = 0", equation = "u = 80" }
reference.u = "if(t < cold, 100*exp(-t/20), if(t < frozen, 20.001*exp((cold - t)/20/40001), 19.999*exp((frozen - t)/20))) - 20"`)
	cold := 20 * math.Log(100/20.001)
	assertEnds(t, done, 1e-7, cold, cold+20*40001*math.Log(20.001/19.999))
}

func TestDryFrictionSticks(t *testing.T) {
	done := marched(t, 1e-10, runtest.Read(t, "../../testdata/friction.toml"))
	assertEnds(t, done, 1e-9, math.Pi, 2*math.Pi, 3*math.Pi)
	assert.InDelta(t, 0, valueAt(t, done, "u_t", "t=@14"), 1e-11)
}

// It has just the energy to reach the top.
func TestAPendulumKeepsItsLength(t *testing.T) {
	done := marched(t, 1e-7, `
domain.t = [0, 3]
fields = ["x", "y", "pull"]
equations = { across = "x_tt = -pull*x", up = "y_tt = -pull*y - 1", length = "x^2 + y^2 = 1" }
conditions.start = { at = "t = 0", equation = ["x = 0", "y = -1", "x_t = 2", "y_t = 0"] }
reference = { x = "2*tanh(t)*sech(t)", y = "2*tanh(t)^2 - 1", pull = "6*sech(t)^2 - 1" }`)
	assert.InDelta(t, 1, valueAt(t, done, "x^2 + y^2", "t=@3"), 1e-12)
}

func TestALoneCoordinateOfAnyNameIsMarchedAlong(t *testing.T) {
	done := marched(t, 1e-10, `
domain.x = [1, 30]
equations.euler = "x^2*u_xx + x*u_x + 25*u = 0"
conditions.start = { at = "x = 1", equation = ["u = 0", "u_x = 5"] }
reference.u = "sin(5*log(x))"`)
	assert.Equal(t, "x", done.Stages[0].Evolution.Coordinate)
}

// cooling leaves its domain to be given.
const cooling = `
tolerance = 1e-8
define.exact = "exp(-t)*sin(x + 1)"
equations.heat = "u_t = u_xx"
conditions.start = { at = "t = 0", equation = "u = sin(x + 1)" }
conditions.walls = { at = "boundary", equation = "u = exact" }
reference.u = "exact"
`

const coolingRod = cooling + "domain = { x = [0, 4], t = [0, 2] }\n"

func TestTimeMayBeDeclaredFirst(t *testing.T) {
	first, second := marched(t, 1e-8, cooling+"domain = { t = [0, 2], x = [0, 4] }"), marched(t, 1e-8, coolingRod)
	for _, done := range []runtest.Turn{first, second} {
		assert.InDelta(t, -math.Exp(-0.3)*math.Cos(2.5), valueAt(t, done, "u_xt", "x=@1.5,t=@0.3"), 1e-6)
	}
}

// Each is wrong outside its time.
func TestAConditionHoldsOnlyForItsTime(t *testing.T) {
	done := marched(t, 1e-8, coolingRod+`
conditions.held = { at = "x = 0 and t < 0.7", equation = "u = exact + if(t > 0.7, 1, 0)" }
conditions.heated = { at = "x = 0 and t >= 0.7", equation = "u_x = diff(exact, x) + if(t < 0.7, 1, 0)" }`, "conditions.walls.at=x = 4")
	assertEnds(t, done, 0, 0.7)
}

// A stirred bath takes the heat that leaves a rod.
func TestAFieldOfTimeAlone(t *testing.T) {
	marched(t, 1e-8, `
tolerance = 1e-8
domain = { x = [0, 1], t = [0, 2] }
fields = { u = ["x", "t"], bath = ["t"] }
equations.heat = "u_t = u_xx"
conditions.start = { at = "t = 0", equation = ["u = sin(x)", "bath = sin(1)"] }
conditions.cold = { at = "x = 0", equation = "u = 0" }
conditions.wet = { at = "x = 1", equation = ["u = bath", "bath_t = -tan(1)*u_x"] }
reference = { u = "exp(-t)*sin(x)", bath = "exp(-t)*sin(1)" }`)
}

func TestAStartThatDisagreesWithAWall(t *testing.T) {
	done := marched(t, 1e-6, `
tolerance = 1e-6
domain = { x = [0, 1], t = [0, 0.01] }
equations.heat = "u_t = u_xx"
conditions.start = { at = "t = 0", equation = "u = 0" }
conditions.walls = { at = "boundary", equation = "u = 1 - x" }
reference.u = "1 - erf(x/sqrt(4*t + 1e-300))"`)
	assert.InDelta(t, math.Erfc(0.5), valueAt(t, done, "u", "x=@0.001,t=@1e-6"), 1e-3)
}

func TestBoxesFollowAFrontAndMergeBehindIt(t *testing.T) {
	windows := windowsOf(t, marched(t, 1e-6, runtest.Read(t, "../../testdata/front.toml"), "tolerance=1e-6"))
	widthAt := func(w models.Window, x float64) float64 {
		return w.List[slices.IndexFunc(w.List, func(p models.Patch) bool { return p.Box[0].Low <= x && x <= p.Box[0].High })].Box[0].Width()
	}
	first, last := windows[0], windows[len(windows)-1]
	assert.GreaterOrEqual(t, widthAt(last, 0.2), 4*widthAt(first, 0.2))
	assert.GreaterOrEqual(t, widthAt(first, 0.8), 4*widthAt(last, 0.8))
}

func TestAStringKeepsItsPhaseForTenPeriods(t *testing.T) {
	done := marched(t, 1e-7, `
tolerance = 1e-7
domain = { x = [0, 1], t = [0, 20] }
equations.wave = "u_tt = u_xx"
conditions.start = { at = "t = 0", equation = ["u = sin(pi*x)", "u_t = pi*sin(2*pi*x)"] }
conditions.ends = { at = "boundary", equation = "u = 0" }
reference.u = "sin(pi*x)*cos(pi*t) + sin(2*pi*x)*sin(2*pi*t)/2"`)
	assert.InDelta(t, math.Pi, valueAt(t, done, "u_t", "x=@0.25,t=@20"), 1e-5)
	assert.Len(t, modelOf(t, done.Dir, "").Patches.Fields, 1, "its rate is no field of the answer")
}

// Waves keep every error, whether of the initial values, of a window or of its boxes.
func TestTheEstimateOfAWaveIsItsError(t *testing.T) {
	for _, tolerance := range []string{"1e-4", "1e-7", "1e-10"} {
		done := marched(t, 1e-4, `
domain = { x = [0, 1], t = [0, 2] }
define.wave = "1/(1 + 30*(x - t + 0.5)^2)"
equations.string = "u_tt = u_xx"
conditions.start = { at = "t = 0", equation = ["u = wave", "u_t = diff(wave, t)"] }
conditions.ends = { at = ["x = 0", "x = 1"], equation = "u = wave" }
reference.u = "wave"`, "tolerance="+tolerance)
		assert.InDelta(t, 0, math.Log2(done.EstimatedError/done.NRMSE), 1, tolerance)
	}
}

func TestAParameterAsACoordinate(t *testing.T) {
	marched(t, 1e-8, `
tolerance = 1e-8
domain = { t = [0, 3], k = [0.5, 4], parameters = ["k"] }
equations.logistic = "u_t = k*u*(1 - u)"
conditions.start = { at = "t = 0", equation = "u = 0.1" }
reference.u = "1/(1 + 9*exp(-k*t))"`)
}

func TestHeatInADisc(t *testing.T) {
	marched(t, 1e-6, `
tolerance = 1e-6
domain = { x = [-1, 1], y = [-1, 1], t = [0, 0.5], inside = ["x^2 + y^2 <= 1"] }
define.exact = "exp(-5*t)*sin(x + 1)*cos(2*y)"
equations.heat = "u_t = laplace(u)"
conditions.start = { at = "t = 0", equation = "u = exact" }
conditions.rim = { at = "boundary", equation = "u_n + u = diff(exact, n) + exact" }
reference.u = "exact"`)
}

// vortex is Taylor and Green's.
const vortex = `
tolerance = 1e-5
domain = { x = [0, 2], y = [0, 2], t = [0, 1] }
fields = ["u", "v", "p"]
define = { U = "-cos(x)*sin(y)*exp(-t/5)", V = "sin(x)*cos(y)*exp(-t/5)", P = "(2 - cos(2*x) - cos(2*y))*exp(-2*t/5)/4" }
equations.along = "u_t + u*u_x + v*u_y + p_x = laplace(u)/10"
equations.across = "v_t + u*v_x + v*v_y + p_y = laplace(v)/10"
equations.mass = "u_x + v_y = 0"
conditions.start = { at = "t = 0", equation = ["u = U", "v = V"] }
conditions.walls = { at = "boundary", equation = ["u = U", "v = V"] }
conditions.gauge = { at = "x = 0 and y = 0", equation = "p = 0" }
reference = { u = "U", v = "V", p = "P" }
`

func TestFlowWithAPressure(t *testing.T) {
	assert.InDelta(t, 0, valueAt(t, marched(t, 1e-5, vortex), "u_x + v_y", "x=@0.7,y=@1.2,t=@0.9"), 1e-5)
}

func TestHeatInACube(t *testing.T) {
	marched(t, 1e-4, `
tolerance = 1e-4
domain = { x = [0, 1], y = [0, 1], z = [0, 1], t = [0, 0.2] }
define.exact = "exp(-6*t)*sin(x + 1)*cos(2*y)*sin(z)"
equations.heat = "u_t = laplace(u)"
conditions.start = { at = "t = 0", equation = "u = exact" }
conditions.walls = { at = "boundary", equation = "u = exact" }
reference.u = "exact"`)
}

func TestAFieldThatHasVanishedAndWouldGrowAgainFails(t *testing.T) {
	const regrow = `
domain.t = [0, 2]
constants.k = 400
equations.e = "u_t = k*(t - 1)*u"
conditions.start = { at = "t = 0", equation = "u = 1" }
reference.u = "exp(k/2*t*(t - 2))"`
	marched(t, 1e-9, regrow)
	failed(t, runtest.Parse(t, regrow, "constants.k=4000"), "u has fallen too far to follow")
}
