package runtest_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gopinn/gopinn/internal/runtest"
)

func TestObstaclesAreAsGoodAsEstimated(t *testing.T) {
	const line = "x = [-1, 1]"
	for name, c := range map[string]struct {
		domain, walls, equation, exact string
		tolerance                      float64
	}{
		"a kink in contact": {line, `"boundary"`, "max(u_xx, 1 - 3*abs(x - 0.2) - u)", "min((x + 1)/1.2, (1 - x)/0.8)", 1e-6},
		"two obstacles":     {line, `"boundary"`, "max(min(-u_xx - 100*sign(x), u + 1), u - 1)", "sign(x)*(1 - 50*max(abs(abs(x) - 0.5) - 0.5 + sqrt(0.02), 0)^2)", 1e-6},
		"nonlinear":         {"x = [-2, 2]", `"boundary"`, "min(-diff(u_x/sqrt(1 + u_x^2), x), u - 1 + x^2)", "if(abs(x) < 2 - sqrt(3), 1 - x^2, (4 - 2*sqrt(3))*(2 - abs(x)))", 1e-6},
		"two materials": {line, `"boundary"`, "min(-diff(if(x < -0.8, 1, 2)*u_x, x) + 20, u + 1)",
			"-1 + if(x < -0.8, 10*(x + 0.6)^2 - 0.2, 5*max(abs(x) - 0.6, 0)^2)", 1e-6},
		"a round contact": {line + "\ny = [-1, 1]", `"boundary"`, "min(4 - laplace(u), u)", "max(x^2 + y^2, 0.25) - 0.25 - 0.25*log(4*max(x^2 + y^2, 0.25))", 1e-3},
		"a moving edge":   {"x = [0, 2]\nt = [0, 1]", `["boundary", "t = 0"]`, "min(u_t - u_xx + 1, u)", "exp(max(0.3 + t - x, 0)) - 1 - max(0.3 + t - x, 0)", 1e-3},
	} {
		t.Run(name, func(t *testing.T) {
			r := runtest.Solve(t, fmt.Sprintf("tolerance = %g\n[domain]\n%s\n[equations]\ne = \"%s = 0\"\n[conditions]\nc = { at = %s, equation = \"u = %s\" }\n[reference]\nu = %[5]q",
				c.tolerance, c.domain, c.equation, c.walls, c.exact)).Result
			assert.Equal(t, "patches", r.Model)
			assert.LessOrEqual(t, r.EstimatedError, c.tolerance)
			assert.Less(t, r.NRMSE, 3*r.EstimatedError)
		})
	}
}
