package estimate

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
)

func TestTheEquationsSpeakForANetworkWithNoWitness(t *testing.T) {
	const three = "w = 0|w = 1|x = 0|x = 1|y = 0|y = 1|z = 0"
	for name, c := range map[string]struct {
		equation, walls, lacking string
		error                    float64
	}{
		"all walls":           {"u_t = laplace(u) + u", "boundary", "", 1e-6},
		"a forgotten one":     {"u_t = laplace(u)", three, "z = 1", 1e-6},
		"an outflow":          {"u_t + u_z = 1e-4*laplace(u)", three, "", 1e-6},
		"a degenerate wall":   {"u_t = (1 - z)*u_zz + u_xx", three, "", 1e-6},
		"a seed that grows":   {"u_t = laplace(u) + 20*u", "boundary", "", 1e-7 * math.Exp(20)},
		"one that grows late": {"u_t = laplace(u) + 80*(t - 0.5)*u", "boundary", "", 1e-7 * math.Exp(10)},
	} {
		p := testbed.Problem(t, pde.Statement{
			Coordinates: testbed.Box("w:0:1", "x:0:1", "y:0:1", "z:0:1", "t:0:1"),
			Equations:   []pde.Named{{Name: "e", Text: c.equation}},
			Conditions: []pde.ConditionStatement{
				{Name: "start", At: []string{"t = 0"}, Equations: []string{"u = x"}},
				{Name: "walls", At: strings.Split(c.walls, "|"), Equations: []string{"u = x"}},
			},
		})
		m, estimator := trained(t, p, models.Spec{Hidden: []int{3}}, 1)
		got, err := estimator.Alone(m, Measurements{Error: 1e-6, Unmet: 1e-7})
		require.NoError(t, err)
		assert.Equal(t, c.lacking != "", got.Undetermined(), name)
		assert.Contains(t, got.Mode.Wall, c.lacking, name)
		assert.InEpsilon(t, c.error, got.Error, 1e-6, name)
	}
}
