package runtest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

// readings returns the key of a data file that has n values of u, from t = 0 to 2, with a noise of 0.05. It also returns
// their times and values.
func readings(t *testing.T, n int, u func(t float64) float64) (key string, times, values []float64) {
	rng, rows := rand.New(rand.NewPCG(1, 2)), []string{"t,u"}
	for i := range n {
		at := 2 * float64(i+1) / float64(n)
		times, values = append(times, at), append(values, u(at)+0.05*rng.NormFloat64())
		rows = append(rows, fmt.Sprint(at, ",", values[i]))
	}
	return fmt.Sprintf("data.d.file = %q\n", runtest.Write(t, strings.Join(rows, "\n"), t.TempDir(), "d.csv")), times, values
}

func tryFit(t *testing.T, text string) runtest.Turn {
	return runtest.Attempt(t, runtest.Parse(t, text), gopinn.Options{Out: t.TempDir()}, nil)
}

// With no initial values, u_tt = a + b·t is a regression on a cubic.
func TestAFitIsLeastSquaresOnTheExactModel(t *testing.T) {
	data, times, values := readings(t, 30, func(t float64) float64 { return 1 + t*t - t*t*t/3 })
	row := func(t float64) []float64 { return []float64{t * t / 2, t * t * t / 6, t, 1} }
	design, y := mat.NewDense(len(times), 4, nil), mat.NewVecDense(len(values), values)
	for i, at := range times {
		design.SetRow(i, row(at))
	}
	var best, misfit mat.VecDense
	var inverse mat.Dense
	require.NoError(t, best.SolveVec(design, y))
	misfit.MulVec(design, &best)
	misfit.SubVec(&misfit, y)
	inverse.Mul(design.T(), design)
	require.NoError(t, inverse.Inverse(&inverse))
	estimated := math.Sqrt(mat.Dot(&misfit, &misfit) / (30 - 4))

	for name, c := range map[string]struct {
		more               string
		end, noise, within float64
	}{"estimated": {"", 3, estimated, 1e-6}, "given": {"data.d.sigma = 0.1", 3, 0.1, 1e-6}, "network": {"model.hidden = [8]\naccept = 0.05", 2, estimated, 0.05}} {
		t.Run(name, func(t *testing.T) {
			done := tryFit(t, data+c.more+fmt.Sprintf(`
domain.t = [0, %[1]g]
unknowns = { a = 1, b = 1 }
equations.motion = "u_tt = a + b*t"
outputs.late = { at = "t = %[1]g", value = "u" }`, c.end))
			require.NoError(t, done.Outcome)
			variance, late := c.noise*c.noise, mat.NewVecDense(4, row(c.end))
			for i, a := range []string{"a", "b"} {
				assert.InDelta(t, best.AtVec(i), done.Unknowns[a], c.within)
				for j, b := range []string{"a", "b"} {
					assert.InEpsilon(t, variance*inverse.At(i, j), done.Covariance[a][b], 0.01)
				}
			}
			assert.InEpsilon(t, c.noise, done.Noise["d.u"], 1e-3)
			p, band := predicted(t, done.Dir, gopinn.Query{Grid: fmt.Sprint("t=@", c.end), Bands: true}), math.Sqrt(variance*mat.Inner(late, &inverse, late))
			assert.InDelta(t, mat.Dot(late, &best), p.Column("u")[0], c.within)
			assert.InEpsilon(t, band, p.Column("u_se")[0], 0.01)
			assert.InEpsilon(t, band, done.OutputErrors["late"], 0.01)
		})
	}
}

func TestAFitSaysWhatTheDataCannotTell(t *testing.T) {
	const decay = "domain.t = [0, 2]\nconditions.start = { at = 't = 0', equation = 'u = 4' }\nequations.e = 'u_t = -k*(u - room)'\n"
	cooling := func(n int, room float64) string {
		data, _, _ := readings(t, n, func(t float64) float64 { return room + (4-room)*math.Exp(-2*t) })
		return decay + data
	}
	for name, c := range map[string]struct{ text, fault, remark string }{
		"a wrong model":     {text: cooling(100, 1) + "constants.room = 0\nunknowns.k = 1", fault: "does not fit the data"},
		"for a network":     {text: cooling(100, 1) + "constants.room = 0\nunknowns.k = 1\nmodel.hidden = [8]", fault: "does not fit the data"},
		"that is accepted":  {text: cooling(100, 1) + "constants.room = 0\nunknowns.k = 1\naccept = 1", remark: "does not quite fit"},
		"too small a sigma": {text: cooling(20, 1) + "unknowns = { k = 1, room = 2 }\ndata.d.sigma = 0.001", fault: "times its sigma"},
		"a free field": {text: "model.kind = 'patches'\nfields = ['u', 'v']\ndomain = { x = [0, 1], y = [0, 1] }\nequations = { a = 'u_x + u_y = 0', b = 'v_x + v_y = 0' }\n" +
			"conditions.inflow = { at = 'x = 0 or y = 0', equation = 'v = x - y' }\ndata.d = { u = 'x - y', points = 6 }", fault: "do not determine the solution"},
		"too few rows": {text: cooling(1, 1) + "unknowns = { k = 1, room = 2 }", fault: "there are only 1"},
		"no spare row": {text: cooling(1, 0) + "constants.room = -1\nunknowns.k = 1", remark: "no standard errors"},
		"a bound":      {text: cooling(20, 0) + "constants.room = 0\nunknowns.k = { start = 1, max = 1.9 }", remark: "k rests on its bound"},
	} {
		t.Run(name, func(t *testing.T) {
			done := tryFit(t, c.text)
			assert.Equal(t, c.fault == "", done.Converged, done.Fault)
			assert.Contains(t, done.Fault, c.fault)
			assert.Contains(t, strings.Join(done.Remarks, "\n"), c.remark)
		})
	}
}

// An enzyme binds in a hundredth of a second, and then works for minutes.
func TestAStiffFitFollowsReadingsOverManyDecades(t *testing.T) {
	const model = `
fields = ["S", "C", "P"]
domain.t = [0, 1000]
equations = { s = "S_t = off*C - on*S*(0.1 - C)", c = "C_t = on*S*(0.1 - C) - (off + turn)*C", p = "P_t = turn*C" }
conditions.start = { at = "t = 0", equation = ["S = 1", "C = 0", "P = 0"] }
`
	truth, rows := runtest.Solve(t, model+"constants = { on = 100, off = 50, turn = 0.5 }"), []string{"t,S"}
	for i := range 24 {
		at := math.Pow(10, float64(i)/4-3)
		rows = append(rows, fmt.Sprint(at, ",", predicted(t, truth.Dir, gopinn.Query{Grid: fmt.Sprint("t=@", at)}).Column("S")[0]))
	}
	done := tryFit(t, model+fmt.Sprintf("tolerance = 1e-6\nunknowns = { on = 50, off = 20, turn = 1 }\ndata.d.file = %q", runtest.Write(t, strings.Join(rows, "\n"), t.TempDir(), "d.csv")))
	require.NoError(t, done.Outcome)
	assert.Equal(t, "patches", done.Model)
	assert.InDeltaMapValues(t, map[string]float64{"on": 100, "off": 50, "turn": 0.5}, done.Unknowns, 1e-3)
}

// A flash heats one face of a slab, and the other is read. The first patches cannot see so short a pulse.
func TestAFitThatIsLostSolvesAtItsFirstGuesses(t *testing.T) {
	const diffusivity, pulse = 1.25, 0.01
	rows := []string{"x,t,T"}
	for i := range 25 {
		at, value := 0.04*float64(i+1), 1.0
		for n := 1.0; n < 30; n++ {
			rate := diffusivity * n * n * math.Pi * math.Pi
			value += 2 * math.Cos(n*math.Pi) * (math.Exp(-rate*(at-pulse)) - math.Exp(-rate*at)) / (rate * pulse)
		}
		rows = append(rows, fmt.Sprint("1,", at, ",", value))
	}
	done := tryFit(t, fmt.Sprintf(`
fields = ["T"]
tolerance = 5e-3
domain = { x = [0, 1], t = [0, 1] }
unknowns = { a = 2.5, heat = 0.5 }
equations.e = "T_t = a*T_xx"
conditions.start = { at = "t = 0", equation = "T = 0" }
conditions.front = { at = "x = 0", equation = "a*T_n = if(t < %[1]g, heat/%[1]g, 0)" }
conditions.rear = { at = "x = 1", equation = "T_n = 0" }
data.d.file = %[2]q`, pulse, runtest.Write(t, strings.Join(rows, "\n"), t.TempDir(), "d.csv")))
	require.NoError(t, done.Outcome)
	assert.InDeltaMapValues(t, map[string]float64{"a": diffusivity, "heat": 1}, done.Unknowns, 3*5e-3)
}

// Two rates in a row cannot swing as these readings do. They come nearest where they are equal, and may change places.
func TestAFitThatEndsOnAFoldNamesItsUnknowns(t *testing.T) {
	data, _, _ := readings(t, 20, func(t float64) float64 { return 4 * math.Exp(-2*t) * math.Sin(t) })
	done := tryFit(t, data+`
fields = ["u"]
domain.t = [0, 2]
unknowns = { a = 1, b = 3 }
equations.e = "u_tt + (a + b)*u_t + a*b*u = 0"
conditions.start = { at = "t = 0", equation = ["u = 0", "u_t = 4"] }`)
	assert.Equal(t, "the data cannot determine a or b", done.Fault)
	assert.Equal(t, "patches", done.Model)
}

// v can be scaled at the cost of gain, and u does not notice.
func TestTheScaleOfAHiddenFieldLeavesTheOtherUnknownsDetermined(t *testing.T) {
	data, _, _ := readings(t, 40, func(t float64) float64 { return 4 * math.Exp(-t) * math.Cos(5*t) })
	const model = "fields = ['u', 'v']\ndomain.t = [0, 3]\nunknowns.damping = 1\nunknowns.stiffness = 20\nequations = { a = 'u_t = gain*v', b = 'v_t = -damping*v - stiffness*u/gain' }\n"
	pinned, free := tryFit(t, data+model+"constants.gain = 2"), tryFit(t, data+model+"unknowns.gain = 2")
	require.NoError(t, pinned.Outcome)
	assert.Equal(t, "the data cannot determine gain", free.Fault)
	assert.InEpsilon(t, 2, free.Unknowns["gain"], 1e-6)
	for _, name := range []string{"damping", "stiffness"} {
		assert.InEpsilon(t, pinned.Unknowns[name], free.Unknowns[name], 1e-5)
		assert.InEpsilon(t, pinned.StandardErrors[name], free.StandardErrors[name], 1e-3)
	}
}

func TestWhatIsFreeIsSmoothedAndHasABand(t *testing.T) {
	for name, c := range map[string]struct{ text, grid, field, truth string }{
		"a source": {`
fields = ["u", "f"]
domain.t = [0, 6]
equations.e = "u_t = f - u"
data.d = { u = "sin(t)", points = 200, noise = 0.03 }`, "t=41", "f", "sin(t) + cos(t)"},
		"an initial profile": {`
domain = { x = [0, 1], t = [0, 1] }
equations.e = "u_t = u_xx/10"
conditions.ends = { at = "boundary", equation = "u = 0" }
data.d = { u = "sin(pi*x)*exp(-pi^2*t/10)", points = 200, noise = 0.03 }`, "x=0.1:0.9:17,t=@0", "u", "sin(pi*x)"},
	} {
		t.Run(name, func(t *testing.T) {
			done := runtest.Solve(t, c.text)
			require.Equal(t, "patches", done.Model)
			p, outside := predicted(t, done.Dir, gopinn.Query{Grid: c.grid, Bands: true, Expressions: []string{c.truth}}), 0
			for i, band := range p.Column(c.field + "_se") {
				assert.Less(t, band, 0.15)
				if math.Abs(p.Column(c.field)[i]-p.Column(c.truth)[i]) > 2.5*band {
					outside++
				}
			}
			assert.LessOrEqual(t, outside, p.Len()/10)
		})
	}
}

// Finer patches move this coefficient by more than is accepted, though by far less than its band.
func TestNoiseThatAFunctionFollowsIsNoErrorOfThePatches(t *testing.T) {
	done := runtest.Solve(t, `
fields = { u = ["x", "y", "t"], a = ["x", "y"] }
domain = { x = [-1, 1], y = [-1, 1], t = [0, 1] }
define.true_u = "exp(-t)*sin(pi*x)*sin(pi*y)"
define.true_a = "2 + 0.7*sin(2*x + 1)*cos(3*y)*(1 - x^2)*(1 - y^2)"
equations.e = "u_t - div(a*grad(u)) = -true_u - div(true_a*grad(true_u))"
conditions.initial = { at = "t = 0", equation = "u = true_u" }
conditions.edges = { at = "boundary", equation = ["u = 0", "a = 2"] }
data.d = { u = "true_u", points = 2500, noise = 0.3 }`)
	require.Equal(t, "patches", done.Model)
	p := predicted(t, done.Dir, gopinn.Query{Grid: "x=-0.9:0.9:7,y=-0.9:0.9:7,t=@0", Bands: true, Expressions: []string{"true_a"}})
	for i, band := range p.Column("a_se") {
		assert.Less(t, band, 0.2)
		assert.InDelta(t, p.Column("true_a")[i], p.Column("a")[i], 3*band)
	}
}

// A cubic that the conditions force on a function leaves it no freer.
func TestRoughnessThatConditionsForceIsNotFreedom(t *testing.T) {
	band := func(source string) float64 {
		done := runtest.Solve(t, fmt.Sprintf(`
fields = ["u", "f"]
domain.x = [0, 1]
define.true_f = %q
equations.e = "u_x = f - true_f + 1"
conditions.start = { at = "x = 0", equation = "u = 0" }
conditions.ends = { at = "boundary", equation = ["f = true_f", "f_x = true_f_x", "f_xx = true_f_xx"] }
data.d = { u = "x", points = 200, noise = 0.1 }`, source))
		return predicted(t, done.Dir, gopinn.Query{Grid: "x=@0.5", Bands: true}).Column("f_se")[0]
	}
	assert.InEpsilon(t, band("1 + x"), band("1 + x + 20*(x - 0.5)^3"), 0.1)
}

// The initial value misses the wall's condition, so no box in that corner can meet its rows.
func TestAFitIsNotPulledByASuddenStart(t *testing.T) {
	const diffusivity, transfer = 0.01, 30
	for wall, u := range map[string]func(x, depth float64) float64{
		"u = 1": func(x, depth float64) float64 { return math.Erfc(x / 2 / depth) },
		fmt.Sprintf("u_n = %d*(1 - u)", transfer): func(x, depth float64) float64 {
			return math.Erfc(x/2/depth) - math.Exp(transfer*(x+transfer*depth*depth))*math.Erfc(x/2/depth+transfer*depth)
		},
	} {
		rows := []string{"x,t,u"}
		for i := range 30 {
			x, at := 0.05*float64(1+i%3), 0.1*float64(1+i/3)
			rows = append(rows, fmt.Sprint(x, ",", at, ",", u(x, math.Sqrt(diffusivity*at))))
		}
		done := tryFit(t, fmt.Sprintf(`
tolerance = 1e-4
model.kind = "patches"
domain = { x = [0, 1], t = [0, 1] }
unknowns.a = 0.05
equations.heat = "u_t = a*u_xx"
conditions.start = { at = "t = 0", equation = "u = 0" }
conditions.near = { at = "x = 0", equation = %q }
conditions.far = { at = "x = 1", equation = "u_x = 0" }
data.d.file = %q`, wall, runtest.Write(t, strings.Join(rows, "\n"), t.TempDir(), "d.csv")))
		require.NoError(t, done.Outcome, wall)
		assert.InEpsilon(t, diffusivity, done.Unknowns["a"], 1e-4, wall)
	}
}
