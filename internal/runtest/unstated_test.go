package runtest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

const (
	anODE = "domain.t = [0, 3]\n"
	aRod  = "domain = { x = [0, 1], t = [0, 1] }\n"
)

// Each refusal names what was meant, and its advice, followed to the letter, gives the exact solution.
func TestEachWayRoundGivesTheRightAnswer(t *testing.T) {
	for _, c := range []struct {
		refusal  string
		typed    []string
		wayRound string
	}{
		{"cannot state a delay", []string{anODE + `equations.e = "u_t = -u(t - 1)"`, anODE + `equations.e = "u_t = -delay(u, 1)"`, aRod + `equations.e = "u_t = u_xx(x, t - 1)"`}, `
tolerance = 1e-5
fields = { u = ["t"], v = ["a", "t"] }
domain = { a = [0, 1], t = [0, 3] }
equations.past = "v_t + v_a = 0"
conditions.now = { at = "a = 0", equation = "v = u" }
conditions.law = { at = "a = 1", equation = "u_t = -v" }
conditions.start = { at = "t = 0", equation = ["u = 1", "v = 1"] }
reference.u = "1 - t + max(t - 1, 0)^2/2 - max(t - 2, 0)^3/6"`},

		{"cannot state a moving or free boundary", []string{
			`fields = { u = ["x", "t"], s = ["t"] }` + "\n" + `domain = { x = [0, "s"], t = [0, 1] }`,
			aRod + `conditions.front = { at = "u = 0", equation = "u_x = 1" }`,
		}, `
fields = { u = ["y", "t"], s = ["t"] }
domain = { y = [0, 1], t = [0, 1] }
equations.heat = "u_t - y*s_t/s*u_y = u_yy/s^2"
conditions.heated = { at = "y = 0", equation = "u = exp(t + 1) - 1" }
conditions.front = { at = "y = 1", equation = ["u = 0", "s_t = -u_y/s"] }
conditions.start = { at = "t = 0", equation = ["u = exp(1 - y) - 1", "s = 1"] }
reference = { s = "1 + t", u = "exp((1 + t)*(1 - y)) - 1" }`},

		{"an interval's ends are fixed", []string{`domain = { x = [0, "1 + t"], t = [0, 1] }`}, `
domain = { x = [0, 2], t = [0, 1], inside = ["x <= 1 + t"] }
equations.heat = "u_t = u_xx"
conditions.heated = { at = "x = 0", equation = "u = exp(t + 1) - 1" }
conditions.front = { at = "x = 1 + t", equation = "u = 0" }
conditions.start = { at = "t = 0", equation = "u = exp(1 - x) - 1" }
reference.u = "exp(1 + t - x) - 1"`},

		{"cannot state an integral with limits", []string{
			anODE + `equations.e = "u_t = -integral(exp(-2*(t - s))*u(s), s, 0, t)"`, aRod + `equations.e = "u_t = integrate(u, 0, x)"`,
		}, anODE + `
fields = ["u", "w"]
equations = { e = "u_t = -w", memory = "w_t = u - 2*w" }
conditions.start = { at = "t = 0", equation = ["u = 1", "w = 0"] }
reference.u = "(1 + t)*exp(-t)"`},

		{"is over space, and this problem has none", []string{anODE + `equations.e = "u_t = -integral(u)"`}, anODE + `
fields = ["u", "w"]
unknowns.c = 1
equations = { e = "u_t = -c", sum = "w_t = u" }
conditions.start = { at = "t = 0", equation = ["u = 1", "w = 0"] }
conditions.end = { at = "t = 3", equation = "w = c" }
reference.u = "1 - 6*t/11"`},

		{"cannot state an inequality", []string{aRod + `equations.e = "u >= 0"`}, `
domain.x = [0, 3]
equations.contact = "min(-u_xx + 1, u) = 0"
conditions.ends = { at = "boundary", equation = "u = if(x < 1, 2, 0)" }
reference.u = "max(2 - x, 0)^2/2"`},

		{"cannot fit the place of a jump", []string{
			anODE + `unknowns.c = 1` + "\n" + `equations.e = "u_t = if(t < c, 0, 1)"` + "\n" + `data.d = { u = "t", points = 9 }`,
			aRod + `unknowns.c = 0.5` + "\n" + `equations.e = "u_t = diff(if(x < c, 1, 2)*u_x, x)"`,
		}, anODE + `
unknowns.c = 1
equations.e = "u_t = (1 + tanh((t - c)/0.002))/2"
conditions.start = { at = "t = 0", equation = "u = 0" }
data.d = { u = "max(t - 2, 0)", points = 20 }
reference.u = "max(t - 2, 0) + 0.001*log(1 + exp(-abs(t - 2)/0.001))"`},

		{"cannot state a field's value at another point", []string{aRod + `equations.e = "u_t = u_xx - u(0.5, t)"`}, aRod + `
fields = { u = ["x", "t"], m = ["t"] }
equations.heat = "u_t = u_xx/pi^2 - m*sin(pi*x)"
conditions.start = { at = "t = 0", equation = "u = sin(pi*x)" }
conditions.ends = { at = "boundary", equation = "u = 0" }
conditions.probe = { at = "x = 0.5", equation = "m = u" }
reference.u = "sin(pi*x)*exp(-2*t)"`},
	} {
		for _, text := range c.typed {
			_, err := gopinn.Parse("typed", text)
			runtest.RequireStatus(t, 2, err, c.refusal)
			assert.NotContains(t, err.Error(), "product")
		}
		assert.Less(t, runtest.Solve(t, c.wayRound).RelL2, 1e-5, c.refusal)
	}
}

func TestAnObjectiveIsFoundOverAParameter(t *testing.T) {
	for _, typed := range []string{"[objective]\nJ = \"u\"", `minimize = "u"`, `outputs.J = "minimise(u)"`, `outputs.J = { value = "u", maximize = true }`} {
		_, err := gopinn.Parse("typed", anODE+"equations.e = \"u = t\"\n"+typed)
		runtest.RequireStatus(t, 2, err, "cannot state an objective")
	}
	// With q = k/pi^2 the cost is (q - 1)^2/2 + q^2/2.
	done := runtest.Solve(t, `
domain = { x = [0, 1], k = [0, 20], parameters = ["k"] }
equations.rod = "-u_xx = k*sin(pi*x)"
conditions.ends = { at = "boundary", equation = "u = 0" }
outputs = { J = "integral((u - sin(pi*x))^2) + k^2/(2*pi^4)", best = "minimum(J)" }`)
	assert.InDelta(t, 0.25, done.Outputs["best"], 1e-9)
}
