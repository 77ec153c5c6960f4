package pde_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/internal/pdetest"
)

func TestAJumpUnderADerivativeIsAFluxOrIsRefused(t *testing.T) {
	with := func(text string) pde.Statement {
		s := pdetest.Statement("x: -1, 1", "y: -1e-9, 1e-9", "t: 0, 1", "unknown k1: 1", "unknown k2: 1", "define k: if(x < 0.3, 1, 10)",
			"define r2: x^2 + (1e9*y)^2", "equation: u = k1 + k2", "equation: u_t = "+text)
		s.Tables = []pde.TableStatement{{Name: "broken", X: []float64{-1, 0, 0, 1}, Y: []float64{1, 1, 5, 5}}, {Name: "ramp", X: []float64{-1, 0, 0.5, 1}, Y: []float64{1, 1, 5, 5}},
			{Name: "steep", X: []float64{-1, 0.2, 0.2001, 1}, Y: []float64{1, 1, 5, 5}}}
		return s
	}
	for _, text := range []string{
		"diff(k*u_x, x)", "div(k*grad(u))", "laplace(k*u)", "diff(abs(x)/x*u, x)", "diff(sign(sin(5*x))*u, x)",
		"diff(if(x < 0, k1, k2)*u_x, x)", "diff(if(t < 0.5, u, 0), t)",
		"diff(if(abs(x - 0.3) < 1e-5, 2, 1)*u_x, x)", "div(if(r2 < 1e-6, 2, 1)*grad(u))", "diff(if(y < 0, 1e-20, 2e-20)*u_y, y)",
		"diff(if(x < 0, 1, 1.001)*u_x, x)", "diff(if(exp(-1e6*x^2) > 0.5, 1, 2)*u_x, x)", "diff(if(x > 0.2 and x < 0.3 and t > 0.5, 1, 2)*u_x, x)",
		"diff(if(0.2 < x < 0.2001 and 0 < y < 1e-13 and 0.5 < t < 0.501, 1, 2)*u_x, x)", "diff(broken(x)*u_x, x)", "diff(steep(x)*u_x, x)",
	} {
		p, err := with(text).Problem()
		if assert.NoError(t, err, text) {
			assert.NotEmpty(t, p.Fluxes, text)
			assert.Empty(t, p.Remarks(), text)
		}
	}
	for cause, texts := range map[string][]string{
		"is a spike":           {"k_x", "diff(abs(x), x, x)", "laplace(max(x, 0.1))", "diff(ramp(x), x, x, x)"},
		"itself to be found":   {"diff(min(u, 1), x, x)", "diff(abs(u), x, x)", "div(if(u > 273.15, 1, 2)*grad(u))"},
		"cannot fit the place": {"diff(if(x < k1/2, 1, 2)*u_x, x)"},
		"write the jump with":  {"diff(x/sqrt(x^2), x)", "diff(atan(1/x)*u, x)"},
	} {
		for _, text := range texts {
			assert.Contains(t, pdetest.Refusal(t, with(text)), cause, text)
		}
	}
	for _, text := range []string{
		"k*u_xx", "diff(k*u_y, y)", "diff(k*u, t)", "diff(abs(x)*u_x, x)", "diff(abs(u)*u, x, x)", "diff(max(x, 0)^3, x, x, x)",
		"diff(if(x < 0.3, x, 0.3)*u_x, x)", "diff(if(x < 2, 1, 10)*u_x, x)", "diff(if(t > 0, 1, 0)*u, t)", "diff(u_x/u, x)", "diff(sin(x)/x, x, x)",
		"diff((exp(x) - 1)/x, x)", "laplace(sqrt(r2))", "div(abs(u_x)*grad(u))", "diff(tanh(1e4*x)*u, x)", "diff(sqrt(abs(x))*u, x)",
		"div(k*grad(if(x < 0.3, 10*(x - 0.3), x - 0.3)))", "diff(ramp(x)*u_x, x)", "broken(x)*u_xx", "diff(ramp(u)*u_x, x)",
	} {
		p, err := with(text).Problem()
		if assert.NoError(t, err, text) {
			assert.Empty(t, p.Fluxes, text)
			assert.Equal(t, strings.HasSuffix(text, "*u_xx"), len(p.Remarks()) == 1, text)
		}
	}
	assert.Contains(t, pdetest.Refusal(t, with("k_x")), "jumps at x = 0.3,")
}
