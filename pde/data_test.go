package pde_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/internal/pdetest"
)

func TestATableIsNotUsedBeyondItsRows(t *testing.T) {
	q := pdetest.Table(20, 0.9999, math.Exp)
	domain := []string{"x: 0, 2", "t: 0, 1"}
	for _, use := range []string{"at x = 0: u = q(t)", "equation: u = q(x*t/2)", "equation: u = q(2)"} {
		assert.Contains(t, pdetest.Refusal(t, pdetest.WithTable(q, append(domain, use)...)), "extend the table", use)
	}
	for _, use := range []string{"at x = 0.5: u = q(x)", "equation: u = if(t < 0.5, q(t), 0)", "equation: u_t = q(u)", "equation: u = q(0.9999*t)"} {
		_, err := pdetest.WithTable(q, append(domain, use)...).Problem()
		assert.NoError(t, err, use)
	}
	assert.Contains(t, pdetest.Refusal(t, pdetest.WithTable(pde.TableStatement{Name: "q", X: []float64{0, 0, 1}, Y: []float64{1, 2, 3}}, domain...)), "tables.q: the table has several values at 0")
}

func TestSyntheticDataIsSeededAndAsNoisyAsAsked(t *testing.T) {
	s := pdetest.Statement("x: 0, 1", "t: 0, 1")
	s.Data = []pde.DataStatement{{Name: "probes", Values: []pde.Named{{Name: "u", Text: "100*x"}}, Points: 4000, Noise: 0.01}}
	data := func(seed uint64) expr.Points {
		s.Seed = seed
		p, err := s.Problem()
		require.NoError(t, err)
		return p.Sample(pdetest.Last(p), 0, 0)
	}
	points := data(1)
	assert.Equal(t, points, data(1))
	assert.NotEqual(t, points.Measured, data(2).Measured)
	noise := floats.AddScaledTo(make([]float64, 4000), points.Measured[0], -100, points.X[0])
	assert.InEpsilon(t, 1/math.Sqrt(12), stat.StdDev(noise, nil), 0.05)

	s.Data[0].Values[0].Text = "log(x - 0.5)"
	assert.Contains(t, pdetest.Refusal(t, s), "data.probes.u")
}

func TestMeasurementsFromColumns(t *testing.T) {
	s := pdetest.Statement("x: 0, 1", "t: 0, 1", "field u: x, t", "field k: x", "equation: u_t = k*u")
	columns := map[string][]float64{"x": {0.1, 0.9}, "k": {3, 4}}
	s.Data = []pde.DataStatement{{Name: "probes", Columns: columns, File: "k.csv", Lines: []int{2, 5}}}
	p, err := s.Problem()
	require.NoError(t, err)
	assert.Equal(t, "k - measured", p.Format(pdetest.Last(p).Residuals[0]))
	narrow := p.On(p.Domain.Narrow(0, 0.5, 1).Narrow(1, 0.5, 1))
	assert.Equal(t, [][]float64{{4}}, narrow.Sample(pdetest.Last(p), 0, 0).Measured)

	columns["x"][1] = 900
	assert.Contains(t, pdetest.Refusal(t, s), "k.csv, line 5")
	columns["u"] = columns["k"]
	assert.Contains(t, pdetest.Refusal(t, s), "no column for the coordinate t")
}
