package vectors_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gopinn/gopinn/internal/runtest"
	"github.com/gopinn/gopinn/internal/vectors"
)

func TestTheEquationsSayWhichFieldsAreVectors(t *testing.T) {
	const navier = "laplace(a) + 2*(a_xx + b_xy) = %s; laplace(b) + 2*(a_xy + b_yy) = %s"
	for _, c := range []struct{ name, fields, equations, want string }{
		{"Stokes", "p b a", "laplace(a) = p_x; laplace(b) = p_y; a_x = -b_y", "velocity a b"},
		{"Stokes by its stress", "a b p", fmt.Sprintf(navier, "p_x", "p_y") + "; a_x + b_y = 0", "velocity a b"},
		{"axisymmetric", "a b p", "laplace(a) = p_x; laplace(b) = p_y; diff(x*a, x)/x + b_y = 0", "velocity a b"},
		{"Burgers", "b a", "a_t + a*a_x + b*a_y = laplace(a); b_t + a*b_x + b*b_y = laplace(b)", "velocity a b"},
		{"shallow water", "h a b", "h_t + diff(h*a, x) + diff(h*b, y) = 0; a_t + h_x = 0; b_t + h_y = 0", "velocity a b"},
		{"potential flow", "u v", "u_x + v_y = 0; u_y = v_x", "velocity u v"},
		{"elasticity", "b a", fmt.Sprintf(navier, "a_tt", "b_tt"), "displacement a b"},
		{"thermoelasticity", "T a b", fmt.Sprintf(navier, "T_x", "T_y") + "; T_t = laplace(T)", "displacement a b"},
		{"a rubber", "a b p", fmt.Sprintf(navier, "p_x", "p_y") + "; a_x + b_y = -p/1000", "displacement a b"},
		{"two at odds, of which one has the usual names", "u v w", "u_x + v_y = 1; w_x + u_y = 0; laplace(w) = 1", "velocity u v"},
		{"stresses", "a b c", "a_x + b_y = 0; b_x + c_y = 0; laplace(a + c) = 1", ""},
		{"reaction and diffusion", "u v", "u_t = laplace(u) - u*v^2; v_t = laplace(v) + u*v^2", ""},
		{"Maxwell", "E u v", "E_t = v_x - u_y; u_t = -E_y; v_t = E_x", ""},
		{"curl curl", "u v", "v_xy - u_yy = u; u_xy - v_xx = v", ""},
		{"a thick plate", "a b w", fmt.Sprintf(navier, "5*(a + w_x)", "5*(b + w_y)") + "; laplace(w) + a_x + b_y = 1", ""},
		{"a stream function", "psi w", "laplace(psi) = -w; psi_y*w_x - psi_x*w_y = laplace(w)", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			fields := strings.Fields(c.fields)
			text := "fields = ['" + strings.Join(fields, "', '") + "']\ndomain = { x = [1, 2], y = [0, 1], t = [0, 1] }\n"
			for i, equation := range strings.Split(c.equations, "; ") {
				text += fmt.Sprintf("equations.e%d = '%s'\nconditions.c%[1]d = { at = ['boundary', 't = 0'], equation = '%[3]s = x' }\n", i, equation, fields[i])
			}
			p := runtest.Parse(t, text).Problem
			var got []string
			for _, v := range vectors.Find(p, nil) {
				got = append(got, string(v.Kind))
				for _, field := range v.Fields {
					got = append(got, p.Fields[field].Name)
				}
			}
			assert.Equal(t, c.want, strings.Join(got, " "))
		})
	}
}
