package adapt

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/geometry"
)

// review is all that one decision depends on.
type review struct {
	Network
	Observation
	Memory Memory
}

// row is a review, as its difference from one at which all goes well, and what should come of it.
type row struct {
	given  func(*review)
	change Change
	says   string
	memory func(Memory) bool
}

var small = models.Spec{Hidden: []int{16, 16}, Activation: "sin"}

func candidate(t *testing.T, score float64, hidden ...int) Candidate {
	m, err := models.New(testbed.Rod(t, "u_x = u", []string{"x = 0", "u = 1"}), models.Spec{Hidden: hidden, Activation: "sin"}, 0)
	require.NoError(t, err)
	return Candidate{Model: m, Sizes: []models.Output{{Field: "u", Scale: 1}}, Score: score}
}

// healthy is step 100 of LM, with a loss that has fallen a hundredfold in 30 steps and is far from any goal.
func healthy(t *testing.T, phase Phase) review {
	return review{
		Network: Network{Default: small},
		Observation: Observation{
			Step: 100, OptimizerStep: 100, Round: 1, Present: candidate(t, 0, 16, 16), Loss: 1e-6, HeldOut: 1e-6, Spreads: []float64{1},
			Terms: []Term{
				{Name: "rod", Kind: pde.Equation, Loss: 9e-7, HeldOut: 9e-7, Points: 256, FirstPoints: 256, Residuals: 1},
				{Name: "end", Kind: pde.Condition, Loss: 1e-7, HeldOut: 1e-7, Points: 1, FirstPoints: 1, Residuals: 1, Fixed: true},
			},
		},
		Memory: Memory{Phase: phase, Since: 90, MostParameters: 8192, Readings: []Reading{{70, 1e-4}, {95, 2e-6}}},
	}
}

// gains has the held-out loss fall by only this factor in the last 30 steps.
func (r *review) gains(factor float64) {
	r.Memory.Readings = []Reading{{70, factor * r.HeldOut}, {95, r.HeldOut}}
}

func (r *review) estimates(score float64) {
	r.Estimate = &Estimate{Error: score, Score: score, Work: 1}
}

// check also holds each decision to what all have in common.
func check(t *testing.T, phase Phase, rows map[string]row) {
	for name, want := range rows {
		t.Run(name, func(t *testing.T) {
			r, untouched := healthy(t, phase), healthy(t, phase)
			if want.given != nil {
				want.given(&r)
				want.given(&untouched)
			}
			r.Memory.Readings = slices.Grow(r.Memory.Readings, 1)
			d, m := r.Next(r.Observation, r.Memory)
			require.Equal(t, want.change, d.Change)
			text := strings.Join(slices.Concat(d.Notes, d.Details), "\n")
			assert.Contains(t, text, want.says)
			assert.True(t, want.memory == nil || want.memory(m), "%+v", m)

			assert.Equal(t, untouched.Present, r.Present, "it writes into no argument")
			assert.Zero(t, r.Memory.Readings[:len(r.Memory.Readings)+1][len(r.Memory.Readings)])
			switch c := d.Change.(type) {
			case Request:
				assert.Equal(t, r.Memory, m, "a request leaves the memory as it was")
			case Finish: // The End before it was logged.
				assert.True(t, c.With.Model == nil || text != "")
			case Change:
				assert.NotEmpty(t, text, "every change is logged")
			}
		})
	}
}

func TestStopping(t *testing.T) {
	adamFirst := []optim.Settings{{Method: optim.Adam, Steps: 100}, {}}
	check(t, Training, map[string]row{
		"all is well": {memory: func(m Memory) bool { return m.Reviewed == 100 && m.HeldOut() == 1e-6 }},
		"slow":        {given: func(r *review) { r.gains(1.4) }, change: End{Why: tooSlow}},
		"fast enough": {given: func(r *review) { r.gains(1.6) }},
		"a plateau shorter than the window": {
			given: func(r *review) { r.Memory.Readings = []Reading{{75, 1e-6}, {95, 1e-6}} }},
		"the optimiser stops": {given: func(r *review) { r.Stop = optim.StepLimit }, change: End{Why: string(optim.StepLimit)}},
		"another optimiser follows": {
			given:  func(r *review) { r.Optimizers, r.Stop = adamFirst, optim.StepLimit },
			change: NextOptimizer{}, says: "adam stopped after 100 steps",
			memory: func(m Memory) bool { return m.Optimizer == 1 && m.Since == 100 && m.Readings == nil }},
		"adam may be slow":  {given: func(r *review) { r.Optimizers = adamFirst; r.gains(1) }},
		"the work is spent": {given: func(r *review) { r.Work, r.Memory.EstimateWork = 100, 40 }, change: End{Why: "spent the work allowed"}},
		"given steps have no budget": {
			given: func(r *review) { r.Work, r.Optimizers = 1000, []optim.Settings{{Steps: 500}} }},
	})
}

func TestTheGoal(t *testing.T) {
	check(t, Training, map[string]row{
		"may be met": {given: func(r *review) { r.Tolerance = 1e-3 }, change: EstimateError{}},
		"is met":     {given: func(r *review) { r.Tolerance = 1e-3; r.estimates(9e-4) }, change: End{Why: goalMet}},
		"is missed": {
			given:  func(r *review) { r.Tolerance = 1e-3; r.estimates(2e-3) },
			memory: func(m Memory) bool { return m.Estimate == 2e-3 && m.EstimatedAt == 1e-6 && m.EstimateWork == 1 }},
		"is not met by NaN": {given: func(r *review) { r.Tolerance = 1e-3; r.estimates(math.NaN()) }},
		"is not met by a residual that no step would mend": {
			given: func(r *review) { r.Tolerance, r.Estimate = 1e-3, &Estimate{Error: 1e-5, Score: 0.1} }},
		"was missed at nearly this loss": {
			given: func(r *review) { r.Tolerance, r.Memory.Estimate, r.Memory.EstimatedAt = 1e-3, 1.1e-3, 1.5e-6 }},
		"was missed long ago": {
			given:  func(r *review) { r.Tolerance, r.Memory.Estimate, r.Memory.EstimatedAt = 1e-3, 1, 1 },
			change: EstimateError{}},
		"is nine digits at first": {given: func(r *review) { r.HeldOut = 1e-18; r.gains(5); r.estimates(1e-7) }},
		"eases with the work":     {given: func(r *review) { r.HeldOut, r.Work = 1e-18, 50; r.gains(5); r.estimates(1e-7) }, change: End{Why: goalMet}},
		"eases only so far":       {given: func(r *review) { r.HeldOut, r.Work = 1e-18, 130; r.gains(5); r.estimates(1e-6) }},
		"eases further in many dimensions": {
			given:  func(r *review) { r.HeldOut, r.Work, r.Dimensions = 1e-18, 50, 10; r.gains(5); r.estimates(1e-5) },
			change: End{Why: goalMet}},
		"waits while digits come quickly": {given: func(r *review) { r.HeldOut, r.Work = 1e-18, 50; r.estimates(1e-7) }},
	})
}

func TestCorrections(t *testing.T) {
	stuck := func(r *review) {
		r.Correctable, r.Tolerance, r.HeldOut, r.Stop = true, 1e-11, 1e-18, optim.Stalled
		r.estimates(4e-9)
	}
	ends := End{Why: string(optim.Stalled)}
	check(t, Training, map[string]row{
		"at rounding":       {given: stuck, change: Correct{Error: 4e-9}, says: "error of 4.0e-09"},
		"far from rounding": {given: func(r *review) { stuck(r); r.HeldOut = 1e-10 }, change: ends},
		"with data":         {given: func(r *review) { stuck(r); r.Correctable = false }, change: ends},
		"after the last": {change: ends, given: func(r *review) {
			stuck(r)
			first := r.Present.Model
			r.Present.Model = first.Corrected(first, 1e-8).Corrected(first, 1e-10)
		}},
	})
}

func TestFlatteningAndTheTeacher(t *testing.T) {
	notFinite := func(r *review) { r.Step, r.Fresh, r.Stop = 0, true, optim.NotFinite }
	taught := func(r *review) { r.Teacher = true }
	check(t, Training, map[string]row{
		"a new network is flattened": {given: notFinite, change: Flatten{}},
		"but only once":              {given: func(r *review) { notFinite(r); r.Round = 2 }, change: End{Why: string(optim.NotFinite)}},
		"a trained one is not":       {given: func(r *review) { notFinite(r); r.Fresh = false }, change: End{Why: string(optim.NotFinite)}},

		"the teacher goes after ten steps": {given: taught, change: ReleaseTeacher{}, memory: func(m Memory) bool { return m.Readings == nil }},
		"and not before":                   {given: func(r *review) { taught(r); r.Memory.Since = 95 }},
		"or if it is to be kept":           {given: func(r *review) { taught(r); r.KeepTeacher = true }},
		"or before the last optimiser":     {given: func(r *review) { taught(r); r.Optimizers = []optim.Settings{{}, {}} }},
		"it goes halfway through adam": {
			given:  func(r *review) { taught(r); r.Optimizers = []optim.Settings{{Method: optim.Adam, Steps: 200}} },
			change: ReleaseTeacher{}},
	})
}

func TestResizing(t *testing.T) {
	spread := func(v float64) func(*review) { return func(r *review) { r.Spreads[0] = v } }
	check(t, Training, map[string]row{
		"far larger": {
			given: spread(10), change: Resize{Factors: []float64{10}}, says: "u varies by about 10",
			memory: func(m Memory) bool { return m.Resizes == 1 && m.Readings == nil }},
		"a little larger":       {given: spread(7)},
		"far smaller":           {given: spread(0.02), change: Resize{Factors: []float64{0.02}}},
		"lost in the residuals": {given: spread(0.005)},
		"with weights given":    {given: func(r *review) { r.Spreads[0], r.PlainWeights = 10, true; r.estimates(1) }},
		"a fifth time":          {given: func(r *review) { r.Spreads[0], r.Memory.Resizes = 10, 4 }},
	})
}

func TestResampling(t *testing.T) {
	overfits := func(r *review) { r.Terms[0].Loss = 1e-7 }
	more := func(most int) Change { return Resample{Terms: []MorePoints{{Term: 0, Add: 32, Most: most, Keep: 128}}} }
	check(t, Training, map[string]row{
		"a term overfits":                  {given: overfits, change: more(1024), says: "new points for rod"},
		"a large network's":                {given: func(r *review) { overfits(r); r.Present = candidate(t, 0, 80, 80) }, change: more(512)},
		"one with new points at each step": {given: func(r *review) { overfits(r); r.Dimensions, r.Present = 50, candidate(t, 0, 80, 80) }},
		"one that has more already":        {given: func(r *review) { overfits(r); r.Terms[0].Points = 5000 }, change: more(5000)},
		"one that hardly counts":           {given: func(r *review) { r.Terms[0].Loss, r.Terms[0].HeldOut = 1e-9, 1e-8 }},
		"one whose count is given":         {given: func(r *review) { overfits(r); r.Terms[0].Given = true }},
		"one that cannot grow":             {given: func(r *review) { r.Terms[1].Loss, r.Terms[1].HeldOut = 1e-9, 5e-7 }},
		"twice at one step":                {given: func(r *review) { overfits(r); r.RoundBegan = 100 }},
		"the stage asks":                   {given: func(r *review) { r.Resample, r.Terms[0].Given = true, true }, change: more(256)},
		"but it is too soon":               {given: func(r *review) { r.Resample, r.RoundBegan = true, 80 }},
	})
}

func TestRidgesSufficeForAQuadraticWhileTheirJacobianFits(t *testing.T) {
	for dimensions, units := range map[int]int{5: 60, 10: 120, 30: 46, 100: 150, 1000: 31} {
		p := Network{Default: models.Spec{Hidden: []int{28}, Features: []string{"norm(x)"}}, Dimensions: dimensions}
		assert.Equal(t, models.Spec{Hidden: []int{units}, Features: []string{}}, p.Attempts()[0])
	}
}

func TestDampingRisesAfterAStepThatFitsItsPoints(t *testing.T) {
	before := optim.State{Loss: 1, Damping: 3}
	assert.InDelta(t, 1, RedrawnDamping(before, optim.State{Loss: 0.5, Damping: 1}), 0)
	assert.InDelta(t, 6, RedrawnDamping(before, optim.State{Loss: 1e-3, Damping: 1}), 0)
}

func TestNoise(t *testing.T) {
	// noise has a hundred measurements hold this share of a loss that has ceased to fall.
	noise := func(r *review, share, loss float64) {
		r.Loss, r.HeldOut = loss, loss
		r.Terms = []Term{{Kind: pde.Data, Loss: share * loss, HeldOut: share * loss, Points: 100, Residuals: 1, Fixed: true}}
		r.gains(100)
	}
	check(t, Training, map[string]row{
		"is suspected": {given: func(r *review) { noise(r, 0.95, 1e-6) }, change: EstimateError{}},
		"is all that is left": {
			given:  func(r *review) { noise(r, 0.95, 1e-6); r.estimates(1e-3) },
			change: End{Why: "more steps would only fit the noise in the data"}},
		"bends the equations": {
			given: func(r *review) {
				noise(r, 0.6, 1e-3)
				r.estimates(1e-3)
				r.Memory.Best = r.Present
			},
			change: Reweight{}, memory: func(m Memory) bool { return m.DataWeightCuts == 1 && m.Best.Model == nil }},
		"has been weighted down twice": {given: func(r *review) { noise(r, 0.6, 1e-3); r.Memory.DataWeightCuts = 2 }},
		"is a network that is lost":    {given: func(r *review) { noise(r, 0.95, 1e-6); r.estimates(0.5) }},
		"is a misfit that still falls": {given: func(r *review) { noise(r, 0.95, 1e-6); r.HeldOut = 5e-7 }},
	})
}

func TestTrials(t *testing.T) {
	ends := func(r *review, score float64) { r.Memory.Since = 20; r.estimates(score) }
	last := func(r *review, score float64) { ends(r, score); r.Memory.Attempt = 3 }
	loose := func(r *review) {
		r.Memory.Since, r.HeldOut, r.Memory.Estimate, r.Memory.EstimatedAt = 20, 1e-14, 0.1, 1e-14
	}
	fronts := models.Spec{Hidden: []int{16, 16, 16, 16, 16}, Activation: "tanh"}
	finer := models.Spec{Hidden: small.Hidden, Activation: "sin", Kind: models.Mscale, Scales: []float64{1, 2, 4, 8}}
	ridges := func(heldOut, lastGain float64, units int) func(*review) {
		return func(r *review) {
			r.Dimensions, r.Present, r.HeldOut = 5, candidate(t, 0, units), heldOut
			r.Memory.Readings = []Reading{{70, 1}, {95, lastGain * heldOut}}
		}
	}
	check(t, Trying, map[string]row{
		"ridges that creep near the solution": {given: ridges(1e-15, 2, 60), change: Widen{Units: 15}, says: "widened the network to [75]"},
		"ridges that gain slowly":             {given: func(r *review) { ridges(1e-6, 2, 60)(r); r.gains(3) }, change: EstimateError{}},
		"but see what no deep network would":  {given: func(r *review) { ridges(1e-6, 2, 60)(r); r.gains(3); r.Dimensions = 40 }},
		"ridges that gain quickly":            {given: ridges(1e-15, 10, 60)},
		"ridges that are far from it":         {given: ridges(1e-6, 2, 60)},
		"ridges that are many already":        {given: ridges(1e-15, 2, 500)},
		"one goes on":                         {},
		"one has its time":                    {given: func(r *review) { r.Memory.Since = 20 }, change: EstimateError{}},
		"one is stuck":                        {given: func(r *review) { r.gains(1) }, change: EstimateError{}},
		"a good one is kept": {
			given: func(r *review) { ends(r, 1e-6) }, says: "[16 16] sin network reached an estimated error of 1.0e-06",
			memory: func(m Memory) bool { return m.Phase == Refining && m.Best.Score == 1e-6 }},
		"depth is next": {given: func(r *review) { ends(r, 1e-4) }, change: Restart{Spec: fronts}},
		"then finer scales": {
			given: func(r *review) { ends(r, 0.1); r.Memory.Attempt = 1 }, change: Restart{Spec: finer},
			memory: func(m Memory) bool { return m.Attempt == 2 && m.Since == 100 && m.EstimatedAt == 0 }},
		"unless an earlier one has found its way": {
			given:  func(r *review) { ends(r, 0.1); r.Memory.Attempt, r.Memory.Best = 1, candidate(t, 1e-4, 4) },
			change: Restore{To: candidate(t, 1e-4, 4)}, memory: func(m Memory) bool { return m.Phase == Refining }},
		"what the file fixes stays": {
			given:  func(r *review) { ends(r, 0.1); r.Given = models.Spec{Activation: "sin", Kind: models.MLP} },
			change: Restore{To: candidate(t, 0.1, 16, 16)}},
		"none is near, so a march": {
			given:  func(r *review) { last(r, 0.1); r.Time = &geometry.Axis{} },
			change: Restart{Spec: small}, memory: func(m Memory) bool { return m.Phase == Marching && m.Reach == 1.0/16 }},

		"a condition may be missing": {given: loose, change: EstimateError{Thorough: true}},
		"and is": {
			given:  func(r *review) { loose(r); r.Abandon, r.Thorough = true, &Estimate{Score: 0.1, Undetermined: true} },
			change: End{Why: "the conditions do not determine the solution", Abandoned: true}},
		"but anything is accepted": {
			given:  func(r *review) { loose(r); r.Thorough = &Estimate{Score: 0.1, Undetermined: true} },
			change: Restart{Spec: fronts}},
	})
}

func TestRefining(t *testing.T) {
	// stuckAt has a network stall, with this error and the best before it.
	stuckAt := func(r *review, score, best float64) {
		r.gains(1.01)
		r.estimates(score)
		r.Memory.Best = candidate(t, best, 8)
	}
	check(t, Refining, map[string]row{
		"a fast network":  {given: func(r *review) { r.Memory.Since = 0 }},
		"a slow, new one": {given: func(r *review) { r.gains(3) }},
		"a slow, old one": {given: func(r *review) { r.gains(3); r.Memory.Since = 40 }, change: EstimateError{}},
		"widening has paid": {
			given: func(r *review) { stuckAt(r, 1e-6, 1e-5); r.Memory.IdleWidenings = 1 }, change: Widen{Units: 4}, says: "[20 20]",
			memory: func(m Memory) bool { return m.IdleWidenings == 0 && m.Best.Score == 1e-6 }},
		"the conditions miss most": {
			given:  func(r *review) { stuckAt(r, 1e-6, 1e-5); r.Terms[1].Loss = 5e-7 },
			change: Widen{Units: 4, Reweight: true}, memory: func(m Memory) bool { return m.EquationWeightCuts == 1 }},
		"it has twice been idle": {
			given: func(r *review) { stuckAt(r, 1e-6, 1e-6); r.Memory.IdleWidenings = 1 }, change: End{Why: tooSlow}},
		"but the error is still large": {
			given: func(r *review) { stuckAt(r, 1e-3, 1e-3); r.Memory.IdleWidenings = 1 }, change: Widen{Units: 4}},
		"the file fixes the width": {given: func(r *review) { stuckAt(r, 1e-6, 1e-5); r.Given = small }, change: End{Why: tooSlow}},
		"the network is large":     {given: func(r *review) { stuckAt(r, 1e-6, 1e-5); r.Present = candidate(t, 0, 50, 50) }, change: End{Why: tooSlow}},
		"memory is short": {
			given:  func(r *review) { stuckAt(r, 1e-6, 1e-5); r.Memory.MostParameters = 400 },
			change: End{Why: tooSlow}, says: "too little memory"},
		"the error is far above the residual": {
			given:  func(r *review) { stuckAt(r, 9e-3, 9e-3); r.Given.Hidden = small.Hidden },
			change: Restart{Spec: models.Spec{Hidden: small.Hidden, Activation: "swish"}}, memory: func(m Memory) bool { return m.TriedSwish }},
	})
}

func TestMarching(t *testing.T) {
	// at has half of the time trained for so many steps, a quarter having been solved.
	at := func(r *review, steps int, score float64) {
		r.Time = &geometry.Axis{Name: "t", High: 8}
		m := &r.Memory
		m.Since, m.Reach, m.Stride, m.Anchor, m.AnchorReach = 100-steps, 0.5, 0.125, candidate(t, 0, 8), 0.375
		r.estimates(score)
	}
	present := candidate(t, 0, 16, 16)
	check(t, Marching, map[string]row{
		"between looks":                 {given: func(r *review) { at(r, 20, 1e-6) }},
		"a short time meets no goal":    {given: func(r *review) { at(r, 20, 1e-6); r.Tolerance = 1e-3 }},
		"not solved yet":                {given: func(r *review) { at(r, 30, 1e-3) }},
		"solved":                        {given: func(r *review) { at(r, 30, 1e-4) }, change: ExtendTime{From: present}, says: "t = 5"},
		"solved at once":                {given: func(r *review) { at(r, 15, 1e-4) }, change: ExtendTime{From: present}, says: "t = 5.333"},
		"too far":                       {given: func(r *review) { at(r, 90, 0.1) }, change: ExtendTime{From: candidate(t, 0, 8)}, says: "t = 3.5"},
		"nearly solved, so it is wider": {given: func(r *review) { at(r, 90, 1e-3) }, change: FindWider{Units: 4}},
		"the start fails": {
			given:  func(r *review) { at(r, 90, 0.1); r.Memory.Anchor = Candidate{} },
			change: Restart{Spec: small}, memory: func(m Memory) bool { return m.Reach == 0.125 }},
		"nothing is left to try": {
			given:  func(r *review) { at(r, 90, 0.1); r.Memory.Stride, r.Given = 1.0/128, small },
			change: End{Why: "could not follow the solution through time"}},
		"the end is near": {
			given: func(r *review) { at(r, 30, 1e-4); r.Memory.Reach = 0.86 }, change: ExtendTime{From: present}, says: "t = 8",
			memory: func(m Memory) bool { return m.Phase == Refining && m.Reach == 0 }},
	})
}

func TestChoosingTheLastModel(t *testing.T) {
	best, start := candidate(t, 1e-3, 8), candidate(t, 0, 4)
	const kept = "; it did not improve on its start, and keeps those weights"
	check(t, Ending, map[string]row{
		"there is only one":  {given: func(r *review) { r.Memory.Why = "tired" }, change: Finish{Why: "tired"}},
		"there is another":   {given: func(r *review) { r.Memory.Best = best }, change: EstimateError{}},
		"which is worse":     {given: func(r *review) { r.Memory.Best = best; r.estimates(1e-4) }, change: Finish{}},
		"which is better":    {given: func(r *review) { r.Memory.Best = best; r.estimates(1e-2) }, change: Finish{With: best}},
		"this one is broken": {given: func(r *review) { r.Memory.Best = best; r.estimates(math.NaN()) }, change: Finish{With: best}},
		"an estimate of this loss is used again": {
			given: func(r *review) { r.Memory.Best, r.Memory.Estimate, r.Memory.EstimatedAt = best, 1e-4, 1e-6 }, change: Finish{}},
		"one of an earlier loss is not": {
			given: func(r *review) { r.Memory.Best, r.Memory.Estimate, r.Memory.EstimatedAt = best, 1e-12, 1e-7 }, change: EstimateError{}},
		"nor one of a short time": {
			given: func(r *review) {
				r.Memory.Best, r.Memory.Estimate, r.Memory.EstimatedAt, r.Memory.Reach = best, 1e-12, 1e-6, 0.25
			},
			change: Restore{To: candidate(t, 0, 16, 16)}, memory: func(m Memory) bool { return m.Reach == 0 && m.EstimatedAt == 0 }},

		"a finetune stage has clearly gained": {given: func(r *review) { r.Start, r.StartHeldOut = start, 1e-5 }, change: Finish{}},
		"has lost":                            {given: func(r *review) { r.Start, r.StartHeldOut = start, 1e-7 }, change: Finish{Why: kept, With: start}},
		"is close":                            {given: func(r *review) { r.Start, r.StartHeldOut = start, 2e-6; r.estimates(1e-3) }, change: EstimateStart{}},
		"and has the larger error": {
			given: func(r *review) {
				r.Start, r.StartHeldOut, r.StartEstimate = start, 2e-6, &Estimate{Error: 1e-4}
				r.estimates(1e-3)
			},
			change: Finish{Why: kept, With: start}},
	})
}

func TestAStageKeepsItsFirstReasonToEnd(t *testing.T) {
	m := Memory{Phase: Trying}.Ended(End{Why: "first", Abandoned: true}).Ended(End{Why: "second"})
	assert.Equal(t, Memory{Phase: Ending, Why: "first", Abandoned: true}, m)
}

func TestAnOptimiserIsReviewedHalfway(t *testing.T) {
	for settings, want := range map[optim.Settings]Intervals{
		{}:                                {1, 5, 25},
		{Steps: 5}:                        {1, 3, 3},
		{Method: optim.Adam, Steps: 5000}: {10, 100, 1000},
		{Method: optim.Adam, Steps: 100}:  {10, 50, 50},
	} {
		assert.Equal(t, want, Network{Optimizers: []optim.Settings{settings}}.Intervals(Memory{}), "%+v", settings)
	}
}
