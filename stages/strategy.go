package stages

import (
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
)

// Strategy is where an automatic stage stands in its search.
type Strategy struct {
	Attempt int
	// Reach is the share of the time that is being trained, and Stride its latest growth. Zero is all of the time.
	Reach, Stride float64
	Since         int       // The step at which the attempt, the reach or the network last changed.
	Chosen        bool      // The attempts are over, and the best is being refined.
	Idle          int       // Widenings in a row that gained nothing.
	Gentle        bool      // The last resort has been tried.
	Rippled       bool      // Waves have been tried beside the best network, once it stalled.
	Eased         int       // How many times the equations' weights have been cut to a tenth.
	Best, Waved   Candidate // The best model with no waves, and the best with them.
	// Anchor is the model of the last reach that was solved, whose Score is that reach.
	Anchor Candidate
}

// Candidate is a model that the stage may end with.
type Candidate struct {
	Model *models.Model
	Sizes []models.Output
	Score float64 // Lower is better.
}

// keep takes a copy of the state's model, if the candidate has none with a score as low.
func (c *Candidate) keep(s *State, score float64) {
	if c.Model == nil || score < c.Score {
		*c = Candidate{s.Model.Clone(), slices.Clone(s.Sizes), score}
	}
}

const (
	// An attempt has this many steps to show its worth. Below promising it is kept at once; above lost it is no start.
	trialSteps = 80
	promising  = 1e-5
	lost       = 1e-2
)

// steer is the automatic stage's review. It reports whether it changed or ended the round.
func (t *trainer) steer() bool {
	taken, stuck := t.Step-t.Strategy.Since, t.Optim.Stop != optim.Running || t.Pace.gain() < leastGain
	switch {
	case t.waving():
		return t.steerWaves()
	case t.Strategy.marching():
		return t.march(taken, stuck)
	case !t.Strategy.Chosen:
		return (stuck || taken >= trialSteps) && t.choose()
	case stuck || taken >= 60 && t.Pace.gain() < 4:
		return t.grow(stuck)
	}
	return false
}

// attempts lists the networks to try, in order. What the file fixes stays fixed.
func (st *Stage) attempts() []models.Spec {
	first := st.spec()
	specs := []models.Spec{first}
	if st.Model.Activation == "" {
		fronts := first
		fronts.Activation = "tanh"
		if st.Model.Hidden == nil { // Depth builds a front far more cheaply than width does.
			fronts.Hidden = slices.Repeat([]int{min(first.Hidden[0], 18)}, 5)
		}
		specs = append(specs, fronts)
	}
	for _, scales := range [][]float64{{1, 2, 4, 8}, {1, 8, 16, 32}} {
		if st.Model.Kind == "" && first.Hidden[0] >= len(scales) {
			waves := first
			waves.Kind, waves.Scales = models.Mscale, scales
			specs = append(specs, waves)
		}
	}
	return specs
}

// keepIfBest scores the present model, and keeps it if none before was better.
func (t *trainer) keepIfBest() estimate.Assessment {
	// Where the points are fitted well and the estimate stays poor, a condition may be missing.
	a := t.estimate(t.Pace.latest() < 1e-10 && t.Pace.Estimate > 1e3*math.Sqrt(t.Pace.latest()))
	t.Strategy.Best.keep(t.State, a.Score())
	return a
}

// choose ends an attempt: it keeps it, makes the next, or goes on with the best of them.
func (t *trainer) choose() bool {
	s, specs := &t.Strategy, t.stage.attempts()
	a := t.keepIfBest()
	score := a.Score()
	if a.Undetermined() && !math.IsInf(t.stage.Accept, 1) {
		t.stop("the conditions do not determine the solution")
		return true
	}
	t.note("a %s network reached an estimated error of %.1e", describe(specs[s.Attempt]), score)
	if score < promising {
		s.Chosen, s.Since = true, t.Step
		return false
	}
	s.Attempt++
	// Finer scales are worth a try only while no network has found its way: later they are slower to refine.
	if s.Attempt < len(specs) && (specs[s.Attempt].Kind == specs[0].Kind || s.Best.Score > lost/10) {
		t.restart(specs[s.Attempt])
		return true
	}
	if s.Chosen = true; s.Best.Score <= lost || !t.tryWaves() {
		t.goOn()
	}
	return true
}

// goOn refines the best network or, if that is far from the solution, begins to march.
func (t *trainer) goOn() {
	s := &t.Strategy
	if s.Best.Score > lost && discretise.Evolves(t.stage.Problem) {
		t.note("none is near: growing the time instead")
		s.Reach, s.Stride = firstStride, firstStride
		t.restart(t.stage.spec())
		return
	}
	t.note("going on with the best")
	t.Model, t.Sizes = s.Best.Model.Clone(), slices.Clone(s.Best.Sizes)
	t.Round = t.stage.firstRound(t.stage.Problem, t.State)
	t.newPhase()
}

// tryGentle starts again with the smoothest kind of network, once, if the error is far above the residual. Such a
// problem holds its solution loosely, and a network that can bend more only strays further.
func (t *trainer) tryGentle() bool {
	s := &t.Strategy
	strays := s.Best.Score > max(3e-8, 5*math.Sqrt(t.Pace.latest())) && s.Best.Score < lost
	if !strays || s.Gentle || t.stage.Model.Activation != "" || t.Pace.Work > budget/3 {
		return false
	}
	t.note("the error is far above the residual: trying a swish network")
	spec := t.stage.spec()
	spec.Activation, s.Gentle, s.Idle, s.Eased = "swish", true, 0, 0
	t.restart(spec)
	return true
}

func describe(spec models.Spec) string {
	if spec.Kind == models.Mscale {
		return fmt.Sprintf("%v %s, scales %v,", spec.Hidden, spec.Activation, spec.Scales)
	}
	return fmt.Sprintf("%v %s", spec.Hidden, spec.Activation)
}

func (t *trainer) restart(spec models.Spec) {
	t.fresh(t.stage, t.Strategy.narrow(t.stage.Problem), spec)
	t.Pace.Resized = 0
	t.newPhase()
}

// newPhase begins a round that has little to do with the one before.
func (t *trainer) newPhase() {
	t.nextRound()
	t.Strategy.Since, t.Damping, t.Pace.Readings, t.Pace.EstimatedAt = t.Step, 0, nil, 0
}

// settle ends the search on the whole domain, with the best model that it has seen there.
func (t *trainer) settle() {
	s := &t.Strategy
	if s.marching() {
		s.Reach = 0
		t.Model.MoveTo(t.stage.Problem.Domain)
		t.adopt(t.Model)
		t.Pace.EstimatedAt = 0
	}
	if s.Best.Model == nil || t.Pace.Estimate <= t.goal() {
		return
	}
	best := s.Best
	if s.Waved.Model != nil && s.Waved.Score < best.Score {
		best = s.Waved
	}
	if t.score() > best.Score {
		t.Sizes = best.Sizes
		t.adopt(best.Model)
	}
}
