package expr_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/internal/pdetest"
)

func TestASmoothTableIsAccurate(t *testing.T) {
	q := pdetest.Table(50, 2*math.Pi, func(x float64) float64 { return math.Sin(x + 1.5) })
	slices.Reverse(q.X)
	slices.Reverse(q.Y)
	p, err := pdetest.WithTable(q, "t: 0, 2*pi", "equation: u = q(t)").Problem()
	require.NoError(t, err)
	points := p.Domain.Sample(1000, 0)
	assert.Less(t, pdetest.Largest(pdetest.ValuesOf(t, p, "q(t) - sin(t + 1.5)", points)), 1e-5)
	assert.Less(t, pdetest.Largest(pdetest.ValuesOf(t, p, "diff(q(t), t) - cos(t + 1.5)", points)), 1e-4)
}

func TestARoughTableDoesNotOvershoot(t *testing.T) {
	q := pdetest.Table(12, 1, func(x float64) float64 { return (1+math.Copysign(1, x-0.3))/2 + max(0, x-0.7) })
	c, err := expr.NewCurve(q.Name, q.X, q.Y)
	require.NoError(t, err)
	var values []float64
	for _, x := range floats.Span(make([]float64, 500), 0, 1) {
		values = append(values, math.Round(1e12*c.At(x)))
	}
	assert.True(t, slices.IsSorted(values))
	assert.InDelta(t, 1.3+9, c.At(10), 5, "it carries on straight")
}
