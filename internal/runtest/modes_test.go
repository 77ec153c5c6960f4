package runtest_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/runtest"
)

const (
	pi2       = math.Pi * math.Pi
	unitLine  = "x = [0, 1]"
	helmholtz = "-laplace(u) = k*u"
	fixed     = "boundary: u = 0"
)

// eigenproblem returns a file whose eigenvalue is k. Each condition is "place: equation", or an integral.
func eigenproblem(domain, unknown, equation string, conditions ...string) string {
	text := fmt.Sprintf("tolerance = 1e-7\n[domain]\n%s\n[unknowns]\nk = %s\n[equations]\ne = %q\n[conditions]\n", domain, unknown, equation)
	for i, condition := range conditions {
		if at, equation, placed := strings.Cut(condition, ": "); placed {
			text += fmt.Sprintf("c%d = { at = %q, equation = %q }\n", i, at, equation)
		} else {
			text += fmt.Sprintf("c%d = { equation = %q }\n", i, condition)
		}
	}
	return text
}

func TestModesAreKnownSpectra(t *testing.T) {
	const square, circle = unitLine + "\ny = [0, 1]", `x = [0, "2*pi"]` + "\n" + `periodic = ["x"]`
	for name, c := range map[string]struct {
		text string
		want []float64
	}{
		"repeats":       {eigenproblem(square, "{ modes = 5 }", helmholtz, fixed), []float64{2 * pi2, 5 * pi2, 5 * pi2, 8 * pi2, 10 * pi2}},
		"free edges":    {eigenproblem(square, "{ modes = 3 }", helmholtz, "boundary: u_n = 0"), []float64{0, pi2, pi2}},
		"start at one":  {eigenproblem(unitLine, `{ modes = 3, start = "(100*pi)^2" }`, helmholtz, fixed), []float64{99 * 99 * pi2, 1e4 * pi2, 101 * 101 * pi2}},
		"above a bound": {eigenproblem(unitLine, "{ modes = 2, min = 100 }", helmholtz, fixed), []float64{16 * pi2, 25 * pi2}},
		"no lowest":     {eigenproblem(unitLine, "{ modes = 2 }", "u_xx = k*u", fixed), []float64{-4 * pi2, -pi2}},
		"deep well":     {eigenproblem("x = [-9, 9]", "{ modes = 2 }", "-u_xx - 6e4*sech(100*x)^2*u = k*u", fixed), []float64{-4e4, -1e4}},
		"wall layer":    {eigenproblem(unitLine, "{ modes = 1 }", helmholtz, "x = 0: u = 0", "x = 1: u_x = 100*u"), []float64{-1e4}},
		"steklov":       {eigenproblem("x = { ball = 1, dim = 2 }", "{ modes = 4 }", "laplace(u) = 0", "boundary: u_n = k*u"), []float64{0, 1, 1, 2}},
		"free beam":     {eigenproblem(unitLine, "{ modes = 3 }", "u_xxxx = k^2*u", "boundary: u_xx = 0", "boundary: u_xxx = 0"), []float64{0, 0, 4.730040744862704 * 4.730040744862704}},
		"buckling":      {eigenproblem(unitLine, "{ modes = 1 }", "2e6*u_xxxx + k*u_xx = 0", fixed, "boundary: u_x = 0"), []float64{8e6 * pi2}},
		"tiny units":    {eigenproblem("x = [0, 1e-9]", "{ modes = 2 }", "-1e-38*u_xx = k*u", fixed), []float64{1e-20 * pi2, 4e-20 * pi2}},
		"a divisor":     {eigenproblem(unitLine, "{ modes = 2 }", "-u_xx = u/k", fixed), []float64{0.25 / pi2, 1 / pi2}},
		"unsymmetric":   {eigenproblem(unitLine, "{ modes = 2 }", "-u_xx + 20*u_x = k*u", fixed), []float64{100 + pi2, 100 + 4*pi2}},
		"complex field": {"complex = [\"u\"]\n" + eigenproblem(circle, "{ modes = 3 }", "-u_xx - i*u_x = k*u"), []float64{0, 0, 2}},
	} {
		t.Run(name, func(t *testing.T) {
			r := runtest.Solve(t, c.text).Result
			require.Len(t, r.Modes["k"], len(c.want))
			for i, want := range c.want {
				assert.InDelta(t, want, r.Modes["k"][i], 3*r.ModeErrors["k"][i], "mode %d", i+1)
				assert.Less(t, r.ModeErrors["k"][i], 1e-5*floats.Norm(c.want, math.Inf(1)))
			}
		})
	}
}

func TestModeShapesAreAsGoodAsEstimated(t *testing.T) {
	r := runtest.Solve(t, eigenproblem(unitLine+"\ny = [0, 0.4]", "{ modes = 3 }", helmholtz, fixed), "tolerance=1e-4").Result
	s, err := gopinn.Open(r.Dir)
	require.NoError(t, err)
	p, err := s.Predict(gopinn.Query{Grid: "x=21,y=21", Mode: 3, Expressions: []string{"sqrt(10)*sin(3*pi*x)*sin(2.5*pi*y)", "k"}})
	require.NoError(t, err)
	assert.Less(t, floats.Distance(p.Columns[2], p.Columns[3], 2)/floats.Norm(p.Columns[3], 2), 3*r.EstimatedError)
	assert.InDelta(t, r.Modes["k"][2], p.Column("k")[0], 0)
	_, err = s.Predict(gopinn.Query{Grid: "x=2,y=2", Mode: 4})
	runtest.RequireStatus(t, 2, err, "no mode 4")

	numbers, _ := r.Numbers()
	assert.InDelta(t, r.Modes["k"][2], numbers["k_3"], 0)
	_, titles := runtest.ReadReport(t, r.Dir)
	assert.Contains(t, titles, "Mode 3: u")
	opinion, err := gopinn.Verify(context.Background(), r.Dir, gopinn.Options{Backend: "go"})
	require.NoError(t, err)
	assert.GreaterOrEqual(t, opinion.Digits(), 3)
}

func TestASingleEigenvalueIsTheNearest(t *testing.T) {
	for _, c := range []struct {
		guess, size string
		want        float64
	}{{"24", "integral(u^2) = 1", pi2}, {"25", "integral(u^2) = 1", 4 * pi2}, {"1000", "x = 0: u_x = 1", 100 * pi2}, {"55", "integral(u) = 1", 9 * pi2}} {
		r := runtest.Solve(t, eigenproblem(unitLine, c.guess, helmholtz, fixed, c.size)+"[outputs]\nsquare = \"integral(u^2)\"").Result
		assert.InEpsilon(t, c.want, r.Unknowns["k"], 1e-7, c.guess)
		assert.Nil(t, r.Modes)
		assert.InEpsilon(t, map[string]float64{"24": 1, "25": 1, "1000": 0.005 / pi2, "55": 9 * pi2 / 8}[c.guess], r.Outputs["square"], 1e-6)
	}
}

func TestANetworkIsTaughtTheNearestMode(t *testing.T) {
	e := runtest.Parse(t, eigenproblem(unitLine, "80", helmholtz, fixed, "integral(u^2) = 1"), "model.hidden=[12]", "tolerance=1e-3")
	r := runtest.Finish(t, e, t.TempDir()).Result
	assert.Equal(t, "mlp", r.Model)
	assert.InEpsilon(t, 9*pi2, r.Unknowns["k"], 1e-3)
}

func TestWhatHasNoListOfModesSaysWhy(t *testing.T) {
	for words, text := range map[string]string{
		"not linear in u": eigenproblem(unitLine, "{ modes = 2 }", "-u_xx + u^3 = k*u", fixed),
		"homogeneous":     eigenproblem(unitLine, "{ modes = 2 }", helmholtz, "boundary: u = 1"),
		"one power of k":  eigenproblem(unitLine, "{ modes = 2 }", "-u_xx = (k + k^2)*u", fixed),
		"have no time":    eigenproblem(unitLine+"\nt = [0, 1]", "{ modes = 2 }", "u_t - u_xx = k*u", fixed),
	} {
		_, err := experiments.Parse("f.toml", []byte(text), t.TempDir())
		runtest.RequireStatus(t, 2, err, words)
	}
	for words, text := range map[string]string{
		"are complex":      eigenproblem(unitLine+"\nperiodic = [\"x\"]", "{ modes = 3 }", "-u_xx + u_x = k*u"),
		"only 2 of the 3":  eigenproblem(unitLine, "{ modes = 3, max = 50 }", helmholtz, fixed),
		"k is not real":    eigenproblem(unitLine, "{ modes = 2 }", "-u_xx - 20*u = k^2*u", fixed),
		"do not determine": eigenproblem(unitLine, "{ modes = 2 }", helmholtz, "x = 0: u = 0"),
		"not met together": eigenproblem(unitLine, "{ modes = 2 }", helmholtz, fixed, "boundary: u_x = 0"),
	} {
		runtest.RequireStatus(t, 3, runtest.Attempt(t, runtest.Parse(t, text), gopinn.Options{Out: t.TempDir()}, nil).Outcome, words)
	}
	network := runtest.Parse(t, eigenproblem(unitLine, "{ modes = 2 }", helmholtz, fixed), "model.kind=mlp")
	runtest.RequireStatus(t, 2, runtest.Attempt(t, network, gopinn.Options{Out: t.TempDir()}, nil).Outcome, "only patches")
}
