package scales

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/pde"
)

func TestSizesComeFromConditionsForcingAndBalance(t *testing.T) {
	p := testbed.Problem(t, pde.Statement{
		Coordinates: testbed.Box("x:0:0.002"),
		Fields:      []pde.FieldStatement{{Name: "T"}, {Name: "q"}},
		Equations:   []pde.Named{{Name: "fourier", Text: "q = -400*T_x"}, {Name: "balance", Text: "q_x = 0"}},
		Conditions: []pde.ConditionStatement{
			{Name: "cold", At: []string{"x = 0"}, Equations: []string{"T = 290"}},
			{Name: "hot", At: []string{"x = 0.002"}, Equations: []string{"T = 310"}},
		},
	})
	got := Fields(p, nil)
	assert.InDelta(t, 300, got[0].Shift, 1e-9)
	assert.InDelta(t, 0, math.Log(got[0].Scale/10), math.Log(4))
	assert.InDelta(t, 0, math.Log(got[1].Scale/4e6), math.Log(8), "the flux is 4e6")

	forced := Fields(testbed.Rod(t, "u_xx = 8e-9", []string{"boundary", "u = 0"}), nil)
	assert.InDelta(t, 0, math.Log(forced[0].Scale/1e-9), math.Log(8), "u peaks at 1e-9")
}

func TestAnExponentialOfOneFieldDoesNotSizeAnother(t *testing.T) {
	p := testbed.Problem(t, pde.Statement{
		Coordinates: testbed.Box("x:0:1"),
		Fields:      []pde.FieldStatement{{Name: "u"}, {Name: "v"}},
		Equations:   []pde.Named{{Name: "a", Text: "u_xx + v = 200*sin(9*x)"}, {Name: "b", Text: "v_xx = sinh(v) + u"}},
		Conditions:  []pde.ConditionStatement{{Name: "ends", At: []string{"boundary"}, Equations: []string{"u = x", "v = x"}}},
	})
	for _, got := range Fields(p, nil) {
		assert.Less(t, got.Scale, 1e3, "%s stays below 3", got.Field)
	}
}
