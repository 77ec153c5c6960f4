package optim_test

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/optim"
)

var (
	lm         = optim.Settings{Method: optim.LM, Steps: 200}
	lbfgs      = optim.Settings{Method: optim.LBFGS, Steps: 500, Memory: 10}
	descending = []optim.Settings{lm, lbfgs}
	all        = []optim.Settings{
		lm, lbfgs,
		{Method: optim.Adam, Steps: 1500, Rate: 0.1, Decay: 0.7, DecayEvery: 100},
		{Method: optim.RMSProp, Steps: 1500, Rate: 0.1, Decay: 0.7, DecayEvery: 25},
		{Method: optim.SGD, Steps: 1500, Rate: 0.01},
	}
)

// minimise returns every state of a run, having checked what holds for all methods.
func minimise(t *testing.T, settings optim.Settings, p *problem) []optim.State {
	t.Helper()
	method, err := optim.New(settings)
	require.NoError(t, err)
	states := []optim.State{method.Init(p, p.start)}
	for s := states[0]; s.Stop == optim.Running; states = append(states, s) {
		before := s
		method.Step(p, &s)
		if s.Step > before.Step && (settings.Method == optim.LM || settings.Method == optim.LBFGS) {
			require.Less(t, s.Loss, before.Loss)
		}
		r := p.Residuals(s.Theta)
		require.Equal(t, p.round([]float64{floats.Dot(r, r)}), p.round([]float64{s.Loss}), "the loss is that of Theta")
		for i, x := range s.Theta {
			require.True(t, p.layout.Low[i] <= x && x <= p.layout.High[i], "within bounds")
		}
	}
	require.Zero(t, p.alive, "every Jacobian is freed")
	return states
}

func last(states []optim.State) optim.State { return states[len(states)-1] }

func TestMethodsFindTheAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		problem func() *problem
		methods []optim.Settings
	}{"bowl": {bowl, all}, "fenced": {fenced, all}, "rosenbrock": {rosenbrock, descending}, "cliff": {cliff, descending}} {
		for _, settings := range c.methods {
			for _, single := range []bool{false, true} {
				t.Run(fmt.Sprint(name, "/", settings.Method, "/float32=", single), func(t *testing.T) {
					p, tolerance := c.problem(), 1e-7
					if p.single = single; single {
						tolerance = 1e-3
					}
					assert.InDeltaSlice(t, p.answer, last(minimise(t, settings, p)).Theta, tolerance)
				})
			}
		}
	}
}

func TestResumingIsExact(t *testing.T) {
	for _, settings := range all {
		settings.Steps = 30
		p := network()
		states := minimise(t, settings, p)
		require.Equal(t, optim.StepLimit, last(states).Stop)
		require.Equal(t, 30, last(states).Step)
		for i, want := range states[1:] {
			var saved bytes.Buffer
			var s optim.State
			require.NoError(t, gob.NewEncoder(&saved).Encode(states[i]))
			require.NoError(t, gob.NewDecoder(&saved).Decode(&s))
			method, err := optim.New(settings)
			require.NoError(t, err)
			method.Step(p, &s)
			require.Equal(t, want, s, settings.Method)
		}
	}
}

// A convex problem is solved exactly where the gradient vanishes or points out of the bounds.
func TestBoundedLeastSquaresIsOptimal(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 0))
		a, b := mat.NewDense(10, 8, normals(rng, 80)), normals(rng, 10)
		p := newProblem(normals(rng, 8), nil, func(x []float64) []float64 { return floats.SubTo(make([]float64, 10), product(a, x), b) })
		for i := range 6 {
			p.layout.Low[i], p.layout.High[i] = 0, 0.5
		}
		for _, settings := range descending {
			s := last(minimise(t, settings, p))
			_, gradient := p.Gradient(s.Theta)
			for i, x := range s.Theta {
				assert.InDelta(t, x, min(max(x-gradient[i], p.layout.Low[i]), p.layout.High[i]), 1e-5, "%s, seed %d", settings.Method, seed)
			}
		}
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	for _, settings := range descending {
		settings.Steps = 15
		for _, unit := range []float64{0x1p-60, 0x1p60} {
			p := network()
			p.residuals = func(x []float64) []float64 { return floats.ScaleTo(make([]float64, 40), unit, network().residuals(x)) }
			assert.InDeltaSlice(t, last(minimise(t, settings, network())).Theta, last(minimise(t, settings, p)).Theta, 1e-6)
		}
	}
}

func TestLMFollowsACurvedValley(t *testing.T) {
	assert.Less(t, last(minimise(t, optim.Settings{Method: optim.LM, Steps: 60}, network())).Loss, 1e-9)
}

func TestLMCarriesItsDampingOver(t *testing.T) {
	p := network()
	states := minimise(t, optim.Settings{Steps: 10}, p)
	p.start = states[5].Theta
	assert.Equal(t, last(states).Theta, last(minimise(t, optim.Settings{Steps: 5, Damping: states[5].Damping}, p)).Theta)
}

func TestLMRecoversFromAnyDamping(t *testing.T) {
	for _, damping := range []float64{1e-300, 1e300} {
		p := rosenbrock()
		p.single = true
		assert.InDeltaSlice(t, p.answer, last(minimise(t, optim.Settings{Damping: damping}, p)).Theta, 1e-4)
	}
}

func TestLBFGSKeepsGoingInFloat32(t *testing.T) {
	p := network()
	p.single = true
	states := minimise(t, lbfgs, p)
	s := last(states)
	assert.Less(t, s.Loss, 1e-4)
	assert.Len(t, states[50].History, lbfgs.Memory)
	assert.Less(t, p.gradients, 2*s.Step)
}

func TestLBFGSDropsASpoiltHistory(t *testing.T) {
	method, err := optim.New(lbfgs)
	require.NoError(t, err)
	p := bowl()
	s := method.Init(p, p.start)
	s.History = []optim.Pair{{S: []float64{1, 0}, Y: []float64{-1, 0}}}
	method.Step(p, &s)
	assert.Equal(t, 1, s.Step)
}

// Under a steady gradient each rule's step is known in closed form.
func TestFirstOrderRules(t *testing.T) {
	for method, want := range map[string]float64{optim.SGD: 6, optim.Adam: 1, optim.RMSProp: 10} {
		p := newProblem([]float64{3, 3}, nil, func(x []float64) []float64 { return x })
		p.layout.Singular[1] = true
		states := minimise(t, optim.Settings{Method: optim.Adam, Steps: 3, Rate: 1e-6, Decay: 0.5, DecayEvery: 2, Sigma: &optim.Sigma{Method: method, Rate: 1e-5}}, p)
		assert.InEpsilon(t, want*1e-5, 3-states[1].Theta[1], 1e-4, method)
		for i, step := range []float64{1e-6, 1e-6, 0.5e-6} {
			assert.InEpsilon(t, step, states[i].Theta[0]-states[i+1].Theta[0], 1e-4)
		}
		assert.Equal(t, 1+3, p.gradients)
	}
}

func TestReasonsToStop(t *testing.T) {
	constant := func(r float64) *problem {
		return newProblem([]float64{1}, nil, func([]float64) []float64 { return []float64{r} })
	}
	for _, settings := range all {
		assert.Equal(t, optim.ZeroLoss, last(minimise(t, settings, constant(0))).Stop)
		assert.Equal(t, optim.NotFinite, last(minimise(t, settings, constant(math.NaN()))).Stop)
	}
	for _, settings := range descending {
		assert.Equal(t, optim.Stalled, last(minimise(t, settings, constant(1))).Stop)
		assert.Equal(t, optim.Stalled, last(minimise(t, settings, fenced())).Stop)
	}
	s := last(minimise(t, optim.Settings{Method: optim.SGD, Rate: 1000}, cliff()))
	assert.Equal(t, optim.NotFinite, s.Stop)
	assert.Equal(t, cliff().start, s.Theta)
}

func TestBadSettingsAreRefusedByName(t *testing.T) {
	for want, settings := range map[string]optim.Settings{
		`method "newton" is unknown`:      {Method: "newton"},
		"steps is -1":                     {Steps: -1},
		"rate is not a setting of lbfgs":  {Method: optim.LBFGS, Rate: 0.1},
		"decay is not a setting of lm":    {Decay: 0.9},
		"memory is not a setting of adam": {Method: optim.Adam, Memory: 5},
		"damping is not a setting of sgd": {Method: optim.SGD, Damping: 1},
		"sigma is not a setting of lm":    {Sigma: &optim.Sigma{Method: optim.SGD}},
		`sigma.method is "lm"`:            {Method: optim.Adam, Sigma: &optim.Sigma{Method: optim.LM}},
		"rate is NaN":                     {Method: optim.Adam, Rate: math.NaN()},
		"decay is 2":                      {Method: optim.Adam, Decay: 2},
		"decay_every does nothing":        {Method: optim.Adam, DecayEvery: 5},
	} {
		_, err := optim.New(settings)
		assert.ErrorContains(t, err, want)
	}
}

func TestDefaultsAreValidAndFinal(t *testing.T) {
	for _, settings := range all {
		filled := optim.Settings{Method: settings.Method}.WithDefaults()
		assert.NoError(t, filled.Validate())
		assert.Equal(t, filled, filled.WithDefaults())
	}
}

func ExampleNew() {
	method, err := optim.New(optim.Settings{Method: optim.LM})
	if err != nil {
		panic(err)
	}
	objective := rosenbrock()
	state := method.Init(objective, []float64{-1.2, 1})
	for state.Stop == optim.Running {
		method.Step(objective, &state)
	}
	fmt.Printf("%.6f\n", state.Theta)
	// Output: [1.000000 1.000000]
}
