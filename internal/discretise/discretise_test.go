package discretise

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/pde/expr"
)

func TestAKinkIsAsSmoothAsTheEquationNeeds(t *testing.T) {
	for equation, want := range map[string][]float64{
		"u_x = if(x < 0.25, 1, 2)":  {0.5},
		"u_xx = if(x < 0.25, 1, 2)": {0.25},
		"u_xx = if(x < 2, 1, 2)":    nil,
		"u_xx = if(u < 0.25, 1, 2)": nil,
	} {
		p := testbed.Rod(t, equation, []string{"boundary", "u = 0"})
		var got []float64
		for _, text := range features(p) {
			e, err := p.Parse(text)
			require.NoError(t, err)
			got = append(got, expr.Evaluate(expr.Values{Points: expr.Points{X: [][]float64{{0.75}}}}, e)[0]...)
		}
		assert.Equal(t, want, got, equation)
	}
}

func TestOnlyProblemsThatEvolveFromTheirStartMarch(t *testing.T) {
	assert.True(t, Evolves(testbed.Rod(t, "u_xx = u", []string{"x = 0", "u = 1", "u_x = 0"})))
	assert.False(t, Evolves(testbed.Rod(t, "u_xx = u", []string{"boundary", "u = 1"})))
	assert.False(t, Evolves(testbed.Rod(t, "u_x = u", []string{"x = 1", "u = 1"})))
}
