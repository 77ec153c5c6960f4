package pde_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
	"github.com/gopinn/gopinn/internal/windows"
)

const renewal = `
	domain = { a = [0, 1], t = [0, 2] }
	equations.ageing = "u_t + u_a = -u"
	conditions.births = { at = "a = 0", equation = "u = integral(2*u/(1 - exp(-2)))" }
	conditions.start = { at = "t = 0", equation = "u = exp(-2*a)" }
	reference.u = "exp(t - 2*a)"`

func TestIntegralsInEquations(t *testing.T) {
	requireExact(t, 1e-10, map[string]string{
		"at a wall": renewal,
		"as a divisor": `
			domain = { x = [-1, 1], y = [-1, 1], inside = ["x^2 + y^2 < 1"] }
			equations.vortices = "-laplace(u) = 4*pi*exp(u)/integral(exp(u))"
			conditions.rim = { at = "boundary", equation = "u = 0" }
			reference.u = "2*log(2/(1 + x^2 + y^2))"`,
		"conserved": `
			domain = { x = [0, 1], t = [0, 2] }
			equations.mixing = "u_t = u_xx + integral(u) - u"
			conditions.ends = { at = "boundary", equation = "u_x = 0" }
			conditions.start = { at = "t = 0", equation = "u = 1 + cos(pi*x)" }
			reference.u = "1 + cos(pi*x)*exp(-(1 + pi^2)*t)"`,
		"with a parameter": `
			domain = { x = [0, 1], k = [1, 2], parameters = ["k"] }
			equations.rod = "u_xx + k*integral(u) = exp(k)*(2*k/pi - pi^2*sin(pi*x))"
			conditions.ends = { at = "boundary", equation = "u = 0" }
			reference.u = "exp(k)*sin(pi*x)"`,
		"over all ages": `
			domain = { a = [0, inf], t = [0, 20] }
			equations.ageing = "u_t + u_a = -(0.1 + 0.05*integral(u))*u"
			conditions.births = { at = "a = 0", equation = "u = 0.5*integral(u)" }
			conditions.start = { at = "t = 0", equation = "u = exp(-a/2)" }
			reference.u = "4*exp(-a/2)/(1 + 3*exp(-0.4*t))"`,
		"normalising a start": `
			domain = { x = [-inf, inf], t = [0, 1] }
			equations.heat = "u_t = u_xx"
			conditions.start = { at = "t = 0", equation = "u = exp(-x^2)/integral(exp(-x^2))" }
			reference.u = "exp(-x^2/(1 + 4*t))/sqrt(pi*(1 + 4*t))"`,
	})
}

func TestAnEvolutionWithAnIntegralMarches(t *testing.T) {
	p := runtest.Parse(t, renewal).Problem
	assert.Empty(t, windows.Unsuited(p))
	assert.Len(t, p.Declared(), 1)
}

func TestAnIntegralThatIsCutOffTooSoonFails(t *testing.T) {
	done := runtest.Attempt(t, runtest.Parse(t, `
		domain = { x = [0, inf], t = [0, 1] }
		equations.decay = "u_t = -u*integral(u)"
		conditions.start = { at = "t = 0", equation = "u = 1/(1 + x)^2" }`), gopinn.Options{Out: t.TempDir()}, nil)
	runtest.RequireStatus(t, 3, done.Outcome, "dies away too slowly")
}

func TestAnIntegralOverAnInfiniteIntervalResumesExactly(t *testing.T) {
	e := runtest.Parse(t, `
		domain.x = [0, inf]
		equations.fin = "u_xx = u*integral(u)"
		conditions.root = { at = "x = 0", equation = "u = 1" }
		conditions.far = { at = "x = inf", equation = "u = 0" }
		reference.u = "exp(-x)"`)
	whole, parts := t.TempDir(), t.TempDir()
	assert.Less(t, runtest.Finish(t, e, whole).Stages[0].RelL2, 1e-9)
	runtest.InterruptAt(t, e, gopinn.Options{Out: parts}, "solve", 2)
	runtest.Finish(t, e, parts)
	runtest.RequireSameRun(t, whole, parts)
}
