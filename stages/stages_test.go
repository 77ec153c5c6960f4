package stages

import (
	"context"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
)

type silent struct{}

func (silent) Step(Progress) error { return nil }
func (silent) Note(string)         {}
func (silent) Detail(string)       {}

func train(t *testing.T, p *pde.Problem, spec models.Spec, steps int) *State {
	st := &Stage{Name: "only", Kind: Pretrain, Problem: p, Accept: 1e-2, Model: spec, Final: true, Optimizers: []optim.Settings{{Steps: steps}}}
	s, err := Begin(st, nil)
	require.NoError(t, err)
	require.NoError(t, Train(context.Background(), testbed.Open(t, "go"), st, s, silent{}))
	return s
}

// A steep network cannot itself show the smooth function that the missing condition frees.
func TestAMissingConditionIsFoundWhateverTheNetwork(t *testing.T) {
	for _, spec := range []models.Spec{{}, {Kind: models.Mscale, Scales: []float64{1, 8, 16, 32}}} {
		verdict := train(t, testbed.Rod(t, "u_xx = u", []string{"x = 0", "u = 1"}), spec, 100).Outcome.Verdict
		assert.False(t, verdict.Passed)
		assert.Contains(t, verdict.Fault, "do not determine")
	}
}

// stopper ends the training at a step.
type stopper struct {
	silent
	at   int
	last *Progress
}

func (s stopper) Step(p Progress) error {
	if *s.last = p; p.Step == s.at {
		return context.Canceled
	}
	return nil
}

func TestStepsOnNewPointsResumeExactly(t *testing.T) {
	p := testbed.Problem(t, pde.Statement{
		Coordinates: testbed.Box("a:0:1", "b:0:1", "c:0:1", "d:0:1"),
		Equations:   []pde.Named{{Name: "fit", Text: "u + u_a = (1 + a)*b + c*d"}},
		Conditions:  []pde.ConditionStatement{{Name: "side", At: []string{"a = 0"}, Equations: []string{"u = c*d"}}},
	})
	st := &Stage{Name: "wide", Kind: Pretrain, Problem: p, Automatic: true, Model: models.Spec{Hidden: []int{500}}}
	b := testbed.Open(t, "go")
	run := func(stops ...int) (s *State, last Progress, points []float64) {
		s, err := Begin(st, nil)
		require.NoError(t, err)
		for _, at := range stops {
			require.ErrorIs(t, Train(t.Context(), b, st, s, stopper{at: at, last: &last}), context.Canceled)
			points = append(points, s.Network.Round.Points[0].X[0][0])
		}
		return s, last, points
	}
	unbroken, want, _ := run(6)
	resumed, got, points := run(2, 6)
	assert.Equal(t, unbroken.Model, resumed.Model)
	assert.Equal(t, want, got)
	assert.NotEqual(t, points[0], points[1])
	assert.Less(t, got.Loss, 1e-4)
}

func TestARunThatCannotFitInMemoryIsRefused(t *testing.T) {
	st := &Stage{Name: "huge", Kind: Pretrain, Problem: testbed.Rod(t, "u_x = u", []string{"x = 0", "u = 1"}), Points: map[string]int{"rod": 1 << 40}}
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
	for _, noise := range []float64{0.04, 0.05} {
		s := train(t, decay(t, "1", noise), models.Spec{Hidden: []int{6, 6}}, 60)
		// At the larger noise, ten points leave the solution itself uncertain by just over what is accepted.
		v := s.Outcome.Verdict
		require.True(t, v.Passed || noise == 0.05 && strings.HasPrefix(v.Fault, estimate.Unresolved+": the estimated error"), v.Fault)
		// On [0, 1], exp(-t) has a standard deviation of 0.181, and its derivative by k a mean square of 0.0808.
		spread := noise * 0.181 / math.Sqrt(10*0.0808)
		assert.InDelta(t, 1, s.Model.Unknowns()["k"], 3*spread)
		assert.InDelta(t, 0, math.Log2(s.Outcome.Verdict.StandardErrors["k"]/spread), 1)
	}
}

func TestALevelDoesNotHideAnError(t *testing.T) {
	p := testbed.Rod(t, "u_xx = -9*sin(3*x)", []string{"boundary", "u = 293 + sin(3*x)"})
	assert.False(t, train(t, p, models.Spec{Hidden: []int{6, 6}}, 2).Outcome.Verdict.Passed)
}
