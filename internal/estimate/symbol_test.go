package estimate

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/internal/testbed"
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
	unit := scales.Fields(p, nil)
	return newSymbol(testbed.Open(t, "go"), p, discretise.NewModel(p, discretise.CompleteSpec(p, models.Spec{}), unit, 0), unit, 0)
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
		assert.Len(t, c.symbol.easiest(300), 300, name)
	}
}

func TestDiffusionCarriesNoWaves(t *testing.T) {
	for _, equation := range []string{"u_t = u_xx", "u_tt + u_xx = 0"} {
		assert.Empty(t, symbolOf(t, "u", equation).easiest(300), equation)
	}
}
