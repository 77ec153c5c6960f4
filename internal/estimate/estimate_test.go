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
)

// fit returns a network after so many steps of LM, and its estimator.
func fit(t *testing.T, p *pde.Problem, spec models.Spec, steps int) (*models.Model, Estimator) {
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

// trueError returns a model's distance from a formula, as a share of how much the formula varies.
func trueError(t *testing.T, c Estimator, m *models.Model, formula string) float64 {
	exact, err := c.Parse(formula)
	require.NoError(t, err)
	values, err := losses.Predict(c.backend, m, c.Problem, c.Domain.Sample(2000, 5), pde.FieldValue(0, ""), exact)
	require.NoError(t, err)
	return floats.Distance(values[0], values[1], 2) / math.Sqrt(2000) / stat.PopStdDev(values[1], nil)
}

func TestTheEstimateFollowsTheTrueError(t *testing.T) {
	p := testbed.Rod(t, "u_xx = u", []string{"x = 0", "u = 1"}, []string{"x = 1", "u = exp(1)"})
	for _, steps := range []int{6, 12, 60} {
		m, c := fit(t, p, models.Spec{Hidden: []int{8, 8}, Activation: "tanh"}, steps)
		a, err := c.Examine(m, Criteria{Accept: 1e-2})
		require.NoError(t, err)
		assert.InDelta(t, 0, math.Log(a.Error/trueError(t, c, m, "exp(x)")), math.Log(2), "after %d steps", steps)
	}
}

// A small network damps a fast oscillation, with a small residual and no way to show what it has lost.
func TestTheVerdictSeesWavesThatTheNetworkLacks(t *testing.T) {
	p := testbed.Rod(t, "u_xx + 80^2*u = 80^2", []string{"x = 0", "u = 1.05", "u_x = 0"})
	m, c := fit(t, p, models.Spec{Hidden: []int{8, 8}, Activation: "tanh"}, 30)
	truth := trueError(t, c, m, "1 + 0.05*cos(80*x)")
	alone, err := c.Assess(m, false)
	require.NoError(t, err)
	require.Less(t, alone.Error, truth/2)
	assert.Greater(t, c.withWaveErrors(alone.Measurements, m).Error, truth/2)
}

// Errors grow as exp(20x), which is more than one step over the whole rod can resolve.
func TestFastGrowthIsNoMissingCondition(t *testing.T) {
	determined := func(conditions ...string) (float64, bool) {
		p := testbed.Rod(t, "u_xx = 400*(u - sin(x)) - sin(x)", append([]string{"x = 0"}, conditions...))
		m, c := fit(t, p, models.Spec{Hidden: []int{8, 8}}, 40)
		return c.inWindows(m)
	}
	estimate, ok := determined("u = 0", "u_x = 1")
	require.True(t, ok)
	// The network keeps near sin(x), so a slope that is off by 1e-6 is an error of 1e-6·sinh(20x)/20, whose norm is 1.9.
	off, ok := determined("u = 0", "u_x = 1 + 1e-6")
	require.True(t, ok)
	assert.InDelta(t, 1.9/0.52, off, estimate+0.1)

	_, ok = determined("u = 0")
	assert.False(t, ok)
}
