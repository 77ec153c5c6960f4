package stages

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
)

// symbolOf returns that of equations for these fields, on a square whose scaled coordinates are its own.
func symbolOf(t *testing.T, fields string, equations ...string) symbol {
	s := pde.Statement{Coordinates: testbed.Box("x:-1:1", "t:-1:1")}
	for i, text := range equations {
		s.Fields = append(s.Fields, pde.FieldStatement{Name: fields[i : i+1]})
		s.Equations = append(s.Equations, pde.Named{Name: "of_" + fields[i:i+1], Text: text})
	}
	p := testbed.Problem(t, s)
	unit := sizes(p, nil)
	return newSymbol(testbed.Open(t, "go"), p, newModel(p, (&Stage{Problem: p}).spec(), unit, 0), unit, 0)
}

func TestWavesAreFreeOnTheDispersionCurve(t *testing.T) {
	for name, c := range map[string]struct {
		symbol symbol
		omega  func(k float64) float64
	}{
		"transport":   {symbolOf(t, "u", "u_t + 3*u_x = 0"), func(k float64) float64 { return -3 * k }},
		"Airy":        {symbolOf(t, "u", "u_t + 0.01*u_xxx = 0"), func(k float64) float64 { return 0.01 * k * k * k }},
		"Schrödinger": {symbolOf(t, "ab", "a_t = -b_xx", "b_t = a_xx"), func(k float64) float64 { return k * k }},
	} {
		for _, k := range []float64{2, 7} {
			least, parts := c.symbol.resistance([]float64{k, c.omega(k)})
			assert.Less(t, math.Abs(least), 1e-12*parts, name)
			least, parts = c.symbol.resistance([]float64{k, 2 * c.omega(k)})
			assert.Greater(t, least, free*parts, name)
		}
		vectors, _ := c.symbol.easiest(300, 1.5)
		assert.Len(t, vectors, 300, name)
	}
}

func TestDiffusionCarriesNoWaves(t *testing.T) {
	for _, equation := range []string{"u_t = u_xx", "u_tt + u_xx = 0"} {
		vectors, _ := symbolOf(t, "u", equation).easiest(300, 1.5)
		assert.Empty(t, vectors, equation)
	}
}

// A small network damps a fast oscillation, with a small residual and no way to show what it has lost.
func TestTheVerdictSeesWavesThatTheNetworkLacks(t *testing.T) {
	p := rod(t, "u_xx + 80^2*u = 80^2", []string{"x = 0", "u = 1.05", "u_x = 0"})
	exact, err := p.Parse("1 + 0.05*cos(80*x)")
	require.NoError(t, err)
	s := train(t, p, models.Spec{Hidden: []int{8, 8}, Activation: "tanh"}, 30)
	b := testbed.Open(t, "go")
	values, err := losses.Predict(b, s.Model, p, p.Domain.Sample(2000, 5), pde.FieldValue(0, ""), exact)
	require.NoError(t, err)
	truth := distance(values[0], values[1]) / distance(values[1], nil)

	c := assessor{sampler: newSampler(p), backend: b, sizes: s.Sizes, seed: 0}
	alone := c.assess(s.Model, false)
	require.Less(t, alone.error, truth/2)
	assert.InEpsilon(t, truth, c.withWaveErrors(alone, s.Model).error, 0.1)
}
