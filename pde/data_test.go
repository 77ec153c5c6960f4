package pde

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

func table(n int, high float64, f func(float64) float64) TableStatement {
	t := TableStatement{Name: "q", X: floats.Span(make([]float64, n), 0, high)}
	for _, x := range t.X {
		t.Y = append(t.Y, f(x))
	}
	return t
}

func withTable(q TableStatement, lines ...string) Statement {
	s := state(lines...)
	s.Tables = []TableStatement{q}
	return s
}

func TestASmoothTableIsAccurate(t *testing.T) {
	q := table(50, 2*math.Pi, func(x float64) float64 { return math.Sin(x + 1.5) })
	slices.Reverse(q.X)
	slices.Reverse(q.Y)
	p, err := withTable(q, "t: 0, 2*pi", "equation: u = q(t)").Problem()
	require.NoError(t, err)
	points := p.Domain.Sample(1000, 0)
	assert.Less(t, largest(valuesOf(t, p, "q(t) - sin(t + 1.5)", points)), 1e-5)
	assert.Less(t, largest(valuesOf(t, p, "diff(q(t), t) - cos(t + 1.5)", points)), 1e-4)
}

func TestARoughTableDoesNotOvershoot(t *testing.T) {
	c, err := newCurve(table(12, 1, func(x float64) float64 { return truth(x > 0.3, 0, 0) + max(0, x-0.7) }))
	require.NoError(t, err)
	var values []float64
	for _, x := range floats.Span(make([]float64, 500), 0, 1) {
		values = append(values, math.Round(1e12*c.At(x)))
	}
	assert.True(t, slices.IsSorted(values))
	assert.InDelta(t, 1.3+9, c.At(10), 5, "it carries on straight")
}

func TestATableIsNotUsedBeyondItsRows(t *testing.T) {
	q := table(20, 0.9999, math.Exp)
	domain := []string{"x: 0, 2", "t: 0, 1"}
	for _, use := range []string{"at x = 0: u = q(t)", "equation: u = q(x*t/2)", "equation: u = q(2)"} {
		assert.Contains(t, refusal(t, withTable(q, append(domain, use)...)), "extend the table", use)
	}
	for _, use := range []string{"at x = 0.5: u = q(x)", "equation: u = if(t < 0.5, q(t), 0)", "equation: u_t = q(u)", "equation: u = q(0.9999*t)"} {
		_, err := withTable(q, append(domain, use)...).Problem()
		assert.NoError(t, err, use)
	}
	assert.Contains(t, refusal(t, withTable(TableStatement{"q", []float64{0, 0, 1}, []float64{1, 2, 3}}, domain...)), "tables.q: the table has several values at 0")
}

func TestSyntheticDataIsSeededAndAsNoisyAsAsked(t *testing.T) {
	s := state("x: 0, 1", "t: 0, 1")
	s.Data = []DataStatement{{Name: "probes", Values: []Named{{"u", "100*x"}}, Points: 4000, Noise: 0.01}}
	data := func(seed uint64) Points {
		s.Seed = seed
		p, err := s.Problem()
		require.NoError(t, err)
		return p.Sample(last(p), 0, 0)
	}
	points := data(1)
	assert.Equal(t, points, data(1))
	assert.NotEqual(t, points.Measured, data(2).Measured)
	noise := floats.AddScaledTo(make([]float64, 4000), points.Measured[0], -100, points.X[0])
	assert.InEpsilon(t, 1/math.Sqrt(12), stat.StdDev(noise, nil), 0.05)

	s.Data[0].Values[0].Text = "log(x - 0.5)"
	assert.Contains(t, refusal(t, s), "data.probes.u")
}

func TestMeasurementsFromColumns(t *testing.T) {
	s := state("x: 0, 1", "t: 0, 1", "field u: x, t", "field k: x", "equation: u_t = k*u")
	columns := map[string][]float64{"x": {0.1, 0.9}, "k": {3, 4}}
	s.Data = []DataStatement{{Name: "probes", Columns: columns, File: "k.csv", Lines: []int{2, 5}}}
	p, err := s.Problem()
	require.NoError(t, err)
	assert.Equal(t, "k - measured", p.Format(last(p).Residuals[0]))
	narrow := p.On(p.Domain.Narrow(0, 0.5, 1).Narrow(1, 0.5, 1))
	assert.Equal(t, [][]float64{{4}}, narrow.Sample(last(p), 0, 0).Measured)

	columns["x"][1] = 900
	assert.Contains(t, refusal(t, s), "k.csv, line 5")
	columns["u"] = columns["k"]
	assert.Contains(t, refusal(t, s), "no column for the coordinate t")
}
