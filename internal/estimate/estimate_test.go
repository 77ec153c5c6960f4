package estimate

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// trained returns a network after so many steps of LM, and its estimator.
func trained(t *testing.T, p *pde.Problem, spec models.Spec, steps int) (*models.Model, Estimator) {
	b, sampler, sizes := testbed.Open(t, "go"), discretise.NewSampler(p), scales.Fields(p, nil)
	m := discretise.NewModel(p, discretise.CompleteSpec(p, spec), sizes, 1)
	points := sampler.Draw(1, func(i int) int { return discretise.DefaultCount(p, &p.Terms[i]) })
	loss := losses.New(b, m, p, discretise.Terms(p, points, discretise.Weights(p, m, sizes)), false)
	defer loss.Free()
	lm, err := optim.New(optim.Settings{Steps: steps})
	require.NoError(t, err)
	s := lm.Init(loss, m.Theta())
	for s.Stop == optim.Running {
		lm.Step(loss, &s)
	}
	m.SetTheta(s.Theta)
	return m, New(b, sampler, sizes, 0)
}

// trueError returns a model's root-mean-square distance from a formula, and the formula's standard deviation.
func trueError(t *testing.T, c Estimator, m *models.Model, formula string) (distance, variation float64) {
	exact, err := c.Parse(formula)
	require.NoError(t, err)
	values, err := losses.Predict(c.backend, m, c.Problem, c.Domain.Sample(2000, 5), expr.FieldValue(0, ""), exact)
	require.NoError(t, err)
	return floats.Distance(values[0], values[1], 2) / math.Sqrt(2000), stat.PopStdDev(values[1], nil)
}

func TestTheEstimateFollowsTheTrueError(t *testing.T) {
	p := testbed.Rod(t, "u_xx = u", []string{"x = 0", "u = 1"}, []string{"x = 1", "u = exp(1)"})
	for _, steps := range []int{6, 12, 60} {
		m, c := trained(t, p, models.Spec{Hidden: []int{8, 8}, Activation: "tanh"}, steps)
		a, err := c.Assess(m, true)
		require.NoError(t, err)
		distance, variation := trueError(t, c, m, "exp(x)")
		assert.InDelta(t, 0, math.Log(a.Error*variation/distance), math.Log(2), "after %d steps", steps)
	}
}

// A smooth network loses heat at a re-entrant corner, and no plain step of least squares wins it back.
func TestTheEstimateSeesALeak(t *testing.T) {
	p := testbed.Problem(t, pde.Statement{
		Coordinates: testbed.Box("x:0:1", "y:0:1"),
		Inside:      []string{"y <= 0.2 or x <= 0.2"},
		Equations:   []pde.Named{{Name: "heat", Text: "laplace(u) = 0"}},
		Conditions: []pde.ConditionStatement{
			{Name: "base", At: []string{"y = 0"}, Equations: []string{"u_n = 1"}},
			{Name: "air", At: []string{"boundary and y > 0"}, Equations: []string{"u_n = -0.05*u"}},
		},
	})
	m, c := trained(t, p, models.Spec{Hidden: []int{8, 8}}, 60)
	// What enters through the base, of length 1, leaves through the rest, of length 3.
	air := p.Sample(&p.Terms[2], 2000, 5)
	values, err := losses.Predict(c.backend, m, p, air, expr.FieldValue(0, ""))
	require.NoError(t, err)
	truth := math.Abs(stat.Mean(values[0], nil) - 1/(3*0.05))

	a, err := c.Assess(m, false)
	require.NoError(t, err)
	s, _, err := c.linearise(c.sharpened(m))
	require.NoError(t, err)
	defer s.free()
	require.Less(t, s.fields.moved(s.gaussNewton())[0]*c.sizes[0].Scale, truth/2, "the plain step")
	assert.InEpsilon(t, truth, a.Error*a.variations[0]*c.sizes[0].Scale, 0.5)
}
