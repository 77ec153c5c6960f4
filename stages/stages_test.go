package stages

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
)

type silent struct{}

func (silent) Step(Progress) error { return nil }
func (silent) Note(string)         {}

// rod is a problem on [0, 1]. Each condition is a place and then its equations.
func rod(t *testing.T, equation string, conditions ...[]string) *pde.Problem {
	s := pde.Statement{Coordinates: testbed.Box("x:0:1"), Equations: []pde.Named{{Name: "rod", Text: equation}}}
	for i, c := range conditions {
		s.Conditions = append(s.Conditions, pde.ConditionStatement{Name: string(rune('a' + i)), At: c[:1], Equations: c[1:]})
	}
	return testbed.Problem(t, s)
}

func train(t *testing.T, p *pde.Problem, spec models.Spec, steps int) *State {
	st := &Stage{Name: "only", Kind: Pretrain, Problem: p, Accept: 1e-2, Model: spec, Final: true, Optimizers: []optim.Settings{{Steps: steps}}}
	s, err := Begin(st, nil)
	require.NoError(t, err)
	require.NoError(t, Train(context.Background(), testbed.Open(t, "go"), st, s, silent{}))
	return s
}

func TestTheEstimateFollowsTheTrueError(t *testing.T) {
	p := rod(t, "u_xx = u", []string{"x = 0", "u = 1"}, []string{"x = 1", "u = exp(1)"})
	exact, err := p.Parse("exp(x)")
	require.NoError(t, err)
	for _, steps := range []int{6, 12, 60} {
		s := train(t, p, models.Spec{Hidden: []int{8, 8}, Activation: "tanh"}, steps)
		values, err := losses.Predict(testbed.Open(t, "go"), s.Model, p, p.Domain.Sample(2000, 5), pde.FieldValue(0, ""), exact)
		require.NoError(t, err)
		truth := distance(values[0], values[1]) / distance(values[1], nil)
		assert.InDelta(t, 0, math.Log(s.Outcome.Verdict.EstimatedError/truth), math.Log(2), "after %d steps", steps)
	}
}

// A steep network cannot itself show the smooth function that the missing condition frees.
func TestAMissingConditionIsFoundWhateverTheNetwork(t *testing.T) {
	for _, spec := range []models.Spec{{}, {Kind: models.Mscale, Scales: []float64{1, 8, 16, 32}}} {
		verdict := train(t, rod(t, "u_xx = u", []string{"x = 0", "u = 1"}), spec, 100).Outcome.Verdict
		assert.False(t, verdict.Passed)
		assert.Contains(t, verdict.Fault, "do not determine")
	}
}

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
	got := sizes(p, nil)
	assert.InDelta(t, 300, got[0].Shift, 1e-9)
	assert.InDelta(t, 0, math.Log(got[0].Scale/10), math.Log(4))
	assert.InDelta(t, 0, math.Log(got[1].Scale/4e6), math.Log(8), "the flux is 4e6")

	forced := sizes(rod(t, "u_xx = 8e-9", []string{"boundary", "u = 0"}), nil)
	assert.InDelta(t, 0, math.Log(forced[0].Scale/1e-9), math.Log(8), "u peaks at 1e-9")
}

func TestAKinkIsAsSmoothAsTheEquationNeeds(t *testing.T) {
	for equation, want := range map[string][]float64{
		"u_x = if(x < 0.25, 1, 2)":  {0.5},
		"u_xx = if(x < 0.25, 1, 2)": {0.25},
		"u_xx = if(x < 2, 1, 2)":    nil,
		"u_xx = if(u < 0.25, 1, 2)": nil,
	} {
		p := rod(t, equation, []string{"boundary", "u = 0"})
		var got []float64
		for _, text := range features(p) {
			e, err := p.Parse(text)
			require.NoError(t, err)
			got = append(got, pde.Evaluate(pde.Values{Points: pde.Points{X: [][]float64{{0.75}}}}, e)[0]...)
		}
		assert.Equal(t, want, got, equation)
	}
}

func TestOnlyProblemsThatEvolveFromTheirStartMarch(t *testing.T) {
	assert.True(t, canMarch(rod(t, "u_xx = u", []string{"x = 0", "u = 1", "u_x = 0"})))
	assert.False(t, canMarch(rod(t, "u_xx = u", []string{"boundary", "u = 1"})))
	assert.False(t, canMarch(rod(t, "u_x = u", []string{"x = 1", "u = 1"})))
}

func TestARunThatCannotFitInMemoryIsRefused(t *testing.T) {
	st := &Stage{Name: "huge", Kind: Pretrain, Problem: rod(t, "u_x = u", []string{"x = 0", "u = 1"}), Points: map[string]int{"rod": 1 << 40}}
	require.ErrorContains(t, Check(st), "use fewer points")
	st.Points["rod"] = 1000
	require.NoError(t, Check(st))

	st.Optimizers = []optim.Settings{{Method: optim.LBFGS, Memory: 1e9, Steps: 1e9}}
	require.ErrorContains(t, Check(st), "of memory")
	st.Optimizers, st.Model.Hidden = nil, []int{1e6, 1e6} // Its weights alone could not be made.
	require.ErrorContains(t, Check(st), "1000004000001 parameters")
}

// decay is u' = -k·u with k = 1/duration, a first guess of zero, and ten measurements.
func decay(t *testing.T, duration string, noise float64) *pde.Problem {
	return testbed.Problem(t, pde.Statement{
		Coordinates: testbed.Box("t:0:" + duration),
		Unknowns:    []pde.UnknownStatement{{Name: "k", Start: "0"}},
		Equations:   []pde.Named{{Name: "decay", Text: "u_t = -k*u"}},
		Conditions:  []pde.ConditionStatement{{Name: "start", At: []string{"t = 0"}, Equations: []string{"u = 1"}}},
		Data:        []pde.DataStatement{{Name: "probes", Values: []pde.Named{{Name: "u", Text: "exp(-t/" + duration + ")"}}, Points: 10, Noise: noise}},
	})
}

func TestAnUnknownThatStartsAtZeroIsFoundInAnyUnits(t *testing.T) {
	for duration, k := range map[string]float64{"1e-7": 1e7, "1": 1, "1e9": 1e-9} {
		s := train(t, decay(t, duration, 0), models.Spec{Hidden: []int{6, 6}}, 60)
		assert.InEpsilon(t, k, s.Model.Unknowns()["k"], 1e-6)
	}
}

func TestNoisyDataAreNoContradiction(t *testing.T) {
	s := train(t, decay(t, "1", 0.05), models.Spec{Hidden: []int{6, 6}}, 60)
	require.True(t, s.Outcome.Verdict.Passed, s.Outcome.Verdict.Fault)
	assert.InDelta(t, 1, s.Model.Unknowns()["k"], 3*s.Outcome.Verdict.StandardErrors["k"])
}

func TestALevelDoesNotHideAnError(t *testing.T) {
	p := rod(t, "u_xx = -9*sin(3*x)", []string{"boundary", "u = 293 + sin(3*x)"})
	assert.False(t, train(t, p, models.Spec{Hidden: []int{6, 6}}, 2).Outcome.Verdict.Passed)
}

// Errors grow as exp(20x), which is more than one step over the whole rod can resolve.
func TestFastGrowthIsNoMissingCondition(t *testing.T) {
	determined := func(conditions ...string) (float64, bool) {
		p := rod(t, "u_xx = 400*(u - sin(x)) - sin(x)", append([]string{"x = 0"}, conditions...))
		s := train(t, p, models.Spec{Hidden: []int{8, 8}}, 40)
		return assessor{sampler: newSampler(p), backend: testbed.Open(t, "go"), sizes: s.Sizes, seed: 0}.inWindows(s.Model)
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
