package runtest_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

// square is the unit square, with a network and a tolerance that take a moment.
const square = `
domain.x = [0, 1]
domain.y = [0, 1]
model.hidden = [8, 8]
tolerance = 1e-4
`

func TestCaseAnUndefinedTermIsNamed(t *testing.T) {
	for set, words := range map[string][]string{
		"equations.poisson=-u_xx = pi^2*sin(pi*x) + log(x - 2)": {"poisson", "x = "},
		"equations.poisson=-u_xx = sqrt(x)*u":                   {"poisson", "x = -"},
		"conditions.ends.equation=u = 1/(x - 1)":                {"ends", "x = 1"},
	} {
		requireRefusal(t, poisson, []string{set}, words...)
	}
}

func TestCaseAConditionWithNoPointsIsNamed(t *testing.T) {
	for _, place := range []string{`"x = 2"`, `"x^2 = 9"`, `"x = 1 and x < 0"`, `["x = 0", "x = 2"]`} {
		requireRefusal(t, poisson+"conditions.stray = { equation = 'u = 0', at = "+place+" }", nil, "stray")
	}
}

func TestCaseAnUnknownKeepsItsDigits(t *testing.T) {
	done := runtest.Solve(t, `
domain.t = [0, 10]
unknowns.k = 1
equations.decay = "u_t = -k*u"
conditions.start = { at = "t = 0", equation = "u = 1" }
data.probes = { u = "exp(-t/10)", points = 20 }
points.decay = 48
model.hidden = [8, 8]`)
	k := done.Unknowns["k"]
	assert.InEpsilon(t, 0.1, k, 1e-8)
	assert.Equal(t, k, opened(t, done.Dir).Result.Unknowns["k"], "result.json")
	assert.Equal(t, k, modelOf(t, done.Dir, "").Unknowns()["k"], "model.safetensors")
}

func TestCaseAnUnknownOnlyInACondition(t *testing.T) {
	forBothKinds(t, func(t *testing.T, kind string) {
		done := runtest.Solve(t, fmt.Sprintf(`
domain.x = [0, 1]
unknowns.c = 0
equations.fin = "u_xx = u"
conditions.root = { at = "x = 0", equation = "u_x = -c" }
conditions.tip = { at = "x = 1", equation = "u_x = 0" }
data.probe.file = %q
points.fin = 32
model.hidden = [6, 6]
tolerance = 1e-8`, runtest.Write(t, "x,u\n0,1\n", t.TempDir(), "probe.csv")), kind)
		assert.InEpsilon(t, math.Tanh(1), done.Unknowns["c"], 1e-7)
	})
}

func TestCaseAConditionAtOnePoint(t *testing.T) {
	forBothKinds(t, func(t *testing.T, kind string) {
		done := runtest.Solve(t, square+`
equations.laplace = "laplace(u) = 0"
conditions.walls = { at = "boundary", equation = "u_n = 0" }
conditions.corner = { at = "x = 0 and y = 0", equation = "u = 1" }
points = { laplace = 96, walls = 48 }
reference.u = "1"`, kind)
		assert.Less(t, done.RelL2, 3e-4)
	})
}

func TestCaseAnInitialVelocity(t *testing.T) {
	const wave = `
domain = { x = [0, 1], t = [0, 1] }
equations.wave = "u_tt = u_xx"
conditions.ends = { at = "boundary", equation = "u = 0" }
conditions.shape = { at = "t = 0", equation = "u = sin(pi*x)/2" }
conditions.velocity = { at = "t = 0", equation = "u_t = pi*sin(3*pi*x)" }
points = { wave = 256, ends = 64, shape = 32, velocity = 32 }
model.hidden = [12, 12]
tolerance = 1e-3
reference.u = "sin(pi*x)*cos(pi*t)/2 + sin(3*pi*x)*sin(3*pi*t)/3"`
	assert.Less(t, runtest.Solve(t, wave).RelL2, 3e-3)

	// A term whose data are zero suggests no size, and still needs a finite weight.
	for _, sets := range [][]string{
		{"conditions.velocity.equation=u_t = 0", "reference.u=sin(pi*x)*cos(pi*t)/2"},
		{"conditions.shape.equation=u = 0", "conditions.velocity.equation=u_t = pi*sin(pi*x)", "reference.u=sin(pi*x)*sin(pi*t)"},
	} {
		assert.Less(t, runtest.Solve(t, wave, sets...).RelL2, 3e-3, sets[0])
	}
}

func TestCaseEachMeasurementMeetsItsOwnPoint(t *testing.T) {
	rows := []string{"x,u"}
	for i := range 20 {
		x := float64(i) / 19
		rows = append(rows, fmt.Sprint(x, ",", math.Sin(2*math.Pi*x)))
	}
	fit := func(rows []string) string {
		return fmt.Sprintf("domain.x = [0, 1]\nmodel.hidden = [8]\naccept = inf\ndata.samples.file = %q\n",
			runtest.Write(t, strings.Join(rows, "\n"), t.TempDir(), "samples.csv")) + optimizer("lm", 60) + pretrain
	}
	p := predicted(t, runtest.Solve(t, fit(rows)).Dir, gopinn.Query{Grid: "x=20", Expressions: []string{"sin(2*pi*x)"}})
	assert.InDeltaSlice(t, p.Column("sin(2*pi*x)"), p.Column("u"), 1e-5)

	rows[7] = "0.3"
	requireRefusal(t, fit(rows), nil, "samples.csv, line 8", "short")
}

func TestCasePeriodicInEveryDerivative(t *testing.T) {
	forBothKinds(t, func(t *testing.T, kind string) {
		done := runtest.Solve(t, square+`
domain.periodic = ["x"]
equations.poisson = "-laplace(u) = 1"
conditions.plates = { at = ["y = 0", "y = 1"], equation = "u = 0" }
points = { poisson = 128, plates = 48 }
reference.u = "y*(1 - y)/2"`, kind)
		assert.Less(t, done.RelL2, 3e-4)
		p := predicted(t, done.Dir, gopinn.Query{Grid: "x=2,y=@0.3", Expressions: []string{"u_x", "u_xx", "u_xxx"}})
		for _, column := range p.Columns[p.Axes:] {
			assert.InDelta(t, column[0], column[1], 1e-11)
		}
	})
}

func TestCaseAWallThatChangesInTime(t *testing.T) {
	done := runtest.Solve(t, `
domain = { x = [0, 1], t = [0, 1] }
define.wave = "exp(-x)*sin(2*t - x)"
equations.heat = "u_t = u_xx"
conditions.initial = { at = "t = 0", equation = "u = wave" }
conditions.walls = { at = "boundary", equation = "u = wave" }
points = { heat = 128, initial = 24, walls = 48 }
model.hidden = [8, 8]
tolerance = 1e-4
reference.u = "wave"`)
	assert.Less(t, done.RelL2, 3e-4)
}

func TestCaseNamesChangeNothing(t *testing.T) {
	forBothKinds(t, func(t *testing.T, kind string) {
		const fields = square + `
fields = ["FIRST", "SECOND"]
equations.bowl = "laplace(FIRST) = 4"
equations.saddle = "diff(SECOND, x, x) + SECOND_yy = 0"
conditions.walls = { at = "boundary", equation = ["FIRST = x^2 + y^2", "SECOND = x^2 - y^2"] }
points = { bowl = 64, saddle = 64, walls = 48 }
reference = { FIRST = "x^2 + y^2", SECOND = "x^2 - y^2" }`
		var first [][]float64
		// The later pairs sort the other way, look like derivatives, and begin alike.
		for _, names := range [][2]string{{"ab", "cd"}, {"yx", "xy"}, {"flow_rate", "flow"}} {
			done := runtest.Solve(t, strings.NewReplacer("FIRST", names[0], "SECOND", names[1]).Replace(fields), kind)
			assert.Less(t, max(done.ByField[names[0]], done.ByField[names[1]]), 3e-4)
			columns := predicted(t, done.Dir, gopinn.Query{Grid: "x=3,y=3"}).Columns
			if first == nil {
				first = columns
			}
			assert.Equal(t, first, columns, names)
		}
	})
}

func TestCaseHighDerivativesAreExact(t *testing.T) {
	const third = `
domain.x = [0, 1]
equations.third = "u_xxx = -pi^3*cos(pi*x)"
conditions.ends = { at = "boundary", equation = "u = 0" }
conditions.slope = { at = "x = 1", equation = "u_x = -pi" }
points.third = 32
model.hidden = [6, 6]
tolerance = 1e-6
reference.u = "sin(pi*x)"`
	forBothKinds(t, func(t *testing.T, kind string) { assert.Less(t, runtest.Solve(t, third, kind).RelL2, 3e-6) })

	// Whatever its weights, one neuron is b + a·tanh(w·x + c), whose derivatives are 1, 0, -2, 0, 16 times a·wⁿ at its centre.
	done := runtest.Solve(t, poisson+"model.activation = 'tanh'\n"+optimizer("sgd", 1)+pretrain, "model.hidden=[1]", "model.init=xavier")
	n := modelOf(t, done.Dir, "").Networks[0]
	w, a := n.Layers[0].Weight[0]/n.Inputs[0].Radius, n.Layers[1].Weight[0]*n.Outputs[0].Scale
	p := predicted(t, done.Dir, gopinn.Query{Points: map[string][]float64{"x": {n.Inputs[0].Centre - n.Layers[0].Bias[0]/w}},
		Expressions: []string{"u_x", "u_xx", "u_xxx", "u_xxxx", "u_xxxxx"}})
	got := slices.Concat(p.Columns[2:]...)
	for i := range got {
		got[i] /= a * math.Pow(w, float64(i+1))
	}
	require.InDeltaSlice(t, []float64{1, 0, -2, 0, 16}, got, 1e-12)
}
