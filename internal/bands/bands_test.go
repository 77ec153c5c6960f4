package bands_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

// Each problem has the solution U.
const (
	rod = `
domain.x = [0, 1]
define.U = "exp(x)*sin(7*x)"
equations.rod = "u_xx = U_xx"
conditions.ends = { at = "boundary", equation = "u = U" }
`
	plate = `
domain = { x = [0, 2], y = [0, 1] }
define.U = "300 + sin(3*x + y)/(1 + x^2 + 4*y^2)"
equations.plate = "laplace(u) = laplace(U)"
conditions.edges = { at = "boundary", equation = "u = U" }
`
	hole = `
domain = { x = [-1, 1], y = [-1, 1], inside = ["x^2 + y^2 >= 0.16"] }
define.U = "log((x - 0.1)^2 + y^2) + x*y"
equations.plate = "laplace(u) = 0"
conditions.edges = { at = "boundary", equation = "u = U" }
`
	front = `
domain = { x = [-1, 1], t = [0, 1] }
define.U = "0.5 - 0.5*tanh((x - 0.5*t + 0.2)/0.2)"
equations.burgers = "u_t + u*u_x = 0.05*u_xx"
conditions.given = { at = ["x = -1", "x = 1"], equation = "u = U" }
conditions.start = { at = "t = 0", equation = "u = U" }
`
	strung = `
domain = { x = [0, 1], t = [0, 2] }
define.U = "sin(pi*x)*cos(pi*t)"
equations.wave = "u_tt = u_xx"
conditions.ends = { at = ["x = 0", "x = 1"], equation = "u = 0" }
conditions.start = { at = "t = 0", equation = ["u = U", "u_t = 0"] }
`
	spring = `
domain.t = [0, 20]
define.U = "cos(t)"
equations.spring = "u_tt + u = 0"
conditions.start = { at = "t = 0", equation = ["u = 1", "u_t = 0"] }
`
	network = "model.kind = 'mlp'\n"
)

func solved(t *testing.T, text string, sets ...string) *gopinn.Solution {
	t.Helper()
	s, err := gopinn.Open(runtest.Solve(t, text, sets...).Dir)
	require.NoError(t, err)
	return s
}

// predicted returns some expressions at points that are spread over the domain.
func predicted(t *testing.T, s *gopinn.Solution, q gopinn.Query) *gopinn.Prediction {
	t.Helper()
	domain := s.Experiment.Problem.Domain
	q.Points = map[string][]float64{}
	for axis, column := range domain.Sample(4000, 7).X {
		q.Points[domain.Axes[axis].Name] = column
	}
	p, err := s.Predict(q)
	require.NoError(t, err)
	return p
}

// ratio returns the root mean square of a column's band over that of its distance from another.
func ratio(p *gopinn.Prediction, name, exact string) float64 {
	return floats.Norm(p.Column(name+"_se"), 2) / floats.Distance(p.Column(name), p.Column(exact), 2)
}

func TestBandsHaveTheSizeOfTheTrueErrors(t *testing.T) {
	for _, c := range []struct {
		name, text, axes string
		tolerance        float64
	}{
		{"patches/rod", rod, "x", 1e-4},
		{"patches/plate", plate, "xy", 1e-4},
		{"patches/plate near rounding", plate, "xy", 1e-12},
		{"patches/cut boxes", hole, "x", 1e-4},
		{"patches/small cut boxes", hole, "x", 1e-8},
		{"windows/spring", spring, "t", 1e-4},
		{"windows/front", front, "xt", 1e-4},
		{"windows/string near rounding", strung, "xt", 1e-12},
		{"network/rod", network + rod, "x", 1e-9},
		{"network/front", network + front, "xt", 1e-3},
	} {
		t.Run(c.name, func(t *testing.T) {
			q, names := gopinn.Query{Bands: true}, []string{""}
			for _, axis := range c.axes {
				for order := 1; order <= 4; order++ {
					names = append(names, "_"+strings.Repeat(string(axis), order))
				}
			}
			for _, name := range names {
				q.Expressions = append(q.Expressions, "u"+name, "U"+name)
			}
			p := predicted(t, solved(t, c.text, fmt.Sprint("tolerance=", c.tolerance)), q)
			for _, name := range names {
				r := ratio(p, "u"+name, "U"+name)
				t.Logf("u%s: %.2f", name, r)
				assert.True(t, 0.2 < r && r < 12, "the band of u%s is %.2g times its error", name, r)
			}
		})
	}
}

func TestAnExpressionCarriesTheErrorsOfItsParts(t *testing.T) {
	const twins = `
fields = ["u", "v"]
domain.x = [0, 1]
equations = { first = "u_xx = -49*sin(7*x)", second = "v_xx = -49*sin(7*x)" }
conditions.ends = { at = "boundary", equation = ["u = sin(7*x)", "v = sin(7*x)"] }
`
	p := predicted(t, solved(t, twins, "tolerance=1e-4"), gopinn.Query{Bands: true, Expressions: []string{"exp(3*u)", "u - v", "sqrt(u)", "sin(x)"}})
	for i, u := range p.Column("u")[:200] {
		se := p.Column("u_se")[i]
		assert.InEpsilon(t, 3*math.Exp(3*u)*se, p.Column("exp(3*u)_se")[i], 1e-3)
		assert.InEpsilon(t, math.Hypot(se, p.Column("v_se")[i]), p.Column("u - v_se")[i], 1e-3, "alike errors are not taken to cancel")
		assert.Equal(t, u < 0, math.IsNaN(p.Column("sqrt(u)_se")[i]))
		assert.Less(t, p.Column("sin(x)_se")[i], 1e-15)
	}
}

func TestAnUnknownHasABand(t *testing.T) {
	const mode = `
domain.x = [0, 1]
unknowns.k = 8
define.K = "pi^2 + 0*x"
equations.mode = "u_xx + k*u = 0"
conditions.ends = { at = "boundary", equation = "u = 0" }
conditions.slope = { at = "x = 0", equation = "u_x = 1" }
`
	s := solved(t, network+mode, "tolerance=1e-3", "model.hidden=[3]")
	r := ratio(predicted(t, s, gopinn.Query{Bands: true, Expressions: []string{"k", "K"}}), "k", "K")
	assert.True(t, 0.5 < r, "%g", r)
}

func TestWindowsFollowASolutionThatDecays(t *testing.T) {
	const decay = `
domain.t = [0, 1]
define.U = "exp(-25*t)"
equations.decay = "u_t = -25*u"
conditions.start = { at = "t = 0", equation = "u = 1" }
`
	p, err := solved(t, decay, "tolerance=1e-4").Predict(gopinn.Query{Grid: "t=0.6:1:50", Bands: true, Expressions: []string{"U"}})
	require.NoError(t, err)
	assert.Empty(t, p.Warnings)
	assert.Less(t, floats.Max(p.Column("u_se")), 1e-2*floats.Max(p.Column("u")))
	assert.Greater(t, ratio(p, "u", "U"), 0.2)
}

func TestABandDoesNotVanishWhereAFieldPassesThroughZero(t *testing.T) {
	p, err := solved(t, spring, "tolerance=1e-12").Predict(gopinn.Query{Grid: "t=5:15:500", Bands: true})
	require.NoError(t, err)
	assert.Greater(t, floats.Min(p.Column("u_se")), 0.5*floats.Sum(p.Column("u_se"))/500)
}

func TestAColumnThatIsLostInItsErrorIsNamed(t *testing.T) {
	// The fourth derivative of a cubic is zero, and that of this solution is below 1e-6.
	const nearlyCubic = `
domain.x = [0, 1]
define.U = "x^3 - x + 1e-7*exp(x)"
equations.rod = "u_xx = U_xx"
conditions.ends = { at = "boundary", equation = "u = U" }
`
	for kind, c := range map[string]struct{ text, lost string }{
		"network": {network + nearlyCubic, "u_xxxx"},
		"patches": {hole, "laplace(u)"},
		"windows": {strung, "u_tt - u_xx"},
	} {
		t.Run(kind, func(t *testing.T) {
			s := solved(t, c.text, "tolerance=1e-4")
			for _, bands := range []bool{false, true} {
				p := predicted(t, s, gopinn.Query{Bands: bands, Expressions: []string{"u_x", c.lost, "u_xx", "0*x"}})
				require.Len(t, p.Warnings, 1)
				assert.Contains(t, p.Warnings[0], "points "+c.lost+" is smaller than its numerical error")
			}
		})
	}
}

func TestARunOfTheFirstReleaseHasBands(t *testing.T) {
	for _, name := range []string{"automatic-finished", "automatic-interrupted", "waves-finished"} {
		s, err := gopinn.Open("../../testdata/formats/1/" + name)
		require.NoError(t, err)
		p := predicted(t, s, gopinn.Query{Bands: true})
		points := s.Experiment.Problem.Domain.Sample(4000, 7)
		_, exact, _ := s.Experiment.Stages[0].Reference.At(points)
		r := floats.Norm(p.Column("u_se"), 2) / floats.Distance(p.Column("u"), exact[0], 2)
		assert.True(t, 0.2 < r && r < 5, "%s: %g", name, r)
	}
}
