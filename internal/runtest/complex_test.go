package runtest_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

func TestAWaveEntersALossySlab(t *testing.T) {
	dir := t.TempDir()
	runtest.Write(t, "x,n_re,n_im\n0,2,0.3\n1,2,0.3\n", dir, "index.csv")
	done := runtest.Finish(t, runtest.Parse(t, fmt.Sprintf(`
complex = ["E"]
domain.x = [-1, 1]
units = { x = "m", E = "V/m" }
constants = { k = 5, m = "2 + 0.3*i", R = "(m - 1)/(m + 1)" }
tables.index = { file = %q, of = "x", column = "n" }
equations.wave = "diff(if(x < 0, 1, 1/m^2)*E_x, x) + k^2*E = 0"
conditions.left = { at = "x = -1", equation = "E_x + i*k*E = 2*i*k*exp(i*k*x)" }
conditions.right = { at = "x = 1", equation = "E_x = i*k*index(x)*E" }
outputs.face = { at = "x = 0", value = "E" }
outputs.reflectance = "abs(face - 1)^2"
reference.E = "if(x < 0, exp(i*k*x) + R*exp(-i*k*x), (1 + R)*exp(i*k*m*x))"
`, filepath.Join(dir, "index.csv"))), filepath.Join(dir, "run"))
	const m = 2 + 0.3i
	const r = (m - 1) / (m + 1)
	assert.Less(t, done.RelL2, 1e-10)
	assert.InDelta(t, imag(r), done.Outputs["face_im"], 1e-10)
	assert.InDelta(t, math.Pow(cmplx.Abs(r), 2), done.Outputs["reflectance"], 1e-10)

	s, err := gopinn.Open(filepath.Join(dir, "run"))
	require.NoError(t, err)
	runtest.Write(t, "x (cm)\n50\n", dir, "at.csv")
	p, err := s.Predict(gopinn.Query{File: filepath.Join(dir, "at.csv"), Expressions: []string{"E", "abs(E)", "E_x", "2*E"}})
	require.NoError(t, err)
	assert.Equal(t, []string{"x", "E_re", "E_im", "abs(E)", "E_x_re", "E_x_im", "re(2*E)", "im(2*E)"}, p.Names)
	want := (1 + r) * cmplx.Exp(2.5i*m)
	assert.InDelta(t, cmplx.Abs(want), p.Column("abs(E)")[0], 1e-9)
	assert.InDelta(t, imag(5i*m*want), p.Column("E_x_im")[0], 1e-8)
}

func TestComplexEvolutions(t *testing.T) {
	for name, text := range map[string]string{
		"a plane wave of the cubic Schrödinger equation": `
domain = { x = [0, "2*pi"], t = [0, 1], periodic = ["x"] }
equations.wave = "i*u_t + u_xx + abs(u)^2*u = 0"
conditions.start = { at = "t = 0", equation = "u = 2*exp(i*x)" }
reference.u = "2*exp(i*(x + 3*t))"`,
		"an imaginary part that is only rounding": `
domain.t = [0, 5]
equations.decay = "(2 + i)*u_t = -(2 + i)*u"
conditions.start = { at = "t = 0", equation = "u = 1" }
reference.u = "exp(-t)"`,
	} {
		assert.Less(t, runtest.Solve(t, `complex = ["u"]`+text).RelL2, 1e-8, name)
	}
}

func TestAtan2BoundsASectorAndGivesItsSolution(t *testing.T) {
	assert.Less(t, runtest.Solve(t, `
tolerance = 1e-5
domain = { x = [-1, 1], y = [-1, 1], inside = ["x^2 + y^2 <= 1", "abs(atan2(y, x)) <= 2.5"] }
define.exact = "(x^2 + y^2)^(pi/10)*cos(pi/5*atan2(y, x))"
equations.potential = "laplace(u) = 0"
conditions.edge = { at = "boundary", equation = "u = exact" }
reference.u = "exact"`).RelL2, 1e-4)
}

func TestAComplexFluxIsMatchedBetweenRegions(t *testing.T) {
	assert.Less(t, runtest.Solve(t, `
complex = ["V"]
domain.x = [0, 2]
equations.lossy = { at = "x < 1", equation = "diff((4 + i)*V_x, x) = 0" }
equations.clear = { at = "x > 1", equation = "diff(2*V_x, x) = 0" }
conditions.ends = { at = "boundary", equation = "V = x/2" }
reference.V = "if(x < 1, 2*x, 2 + (4 + i)*(x - 1))/(6 + i)"`).RelL2, 1e-10)
}

func TestAMeanStandsInAnEquationAndInACondition(t *testing.T) {
	assert.Less(t, runtest.Solve(t, `
domain.x = [0, 2]
unknowns.c = 1
equations.flow = "-u_xx = c*mean(u)"
conditions.walls = { at = "boundary", equation = "u = 0" }
conditions.rate = { equation = "mean(u) = 2" }
reference.u = "3*x*(2 - x)"`).RelL2, 1e-10)
}
