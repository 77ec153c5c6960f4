package stages

import (
	"fmt"
	"math"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/optim"
)

// Pace is how fast a stage is getting on, and what that has cost.
type Pace struct {
	Readings []Reading // Since the held-out loss last changed its meaning.
	Work     float64   // Spent on LM's steps and on estimates, in the units of losses.Loss.Work.
	Resized  int
	// The latest estimate of the error, and the held-out loss then.
	Estimate, EstimatedAt float64
}

// Reading is the loss at a step on points that are not trained on.
type Reading struct {
	Step    int
	HeldOut float64
}

const (
	// budget is the work after which LM gives up, unless it is given a number of steps.
	budget = 140.0
	// leastGain is the fall of the held-out loss, over a window of steps, that pays for them.
	leastGain = 1.5
)

// latest returns the last held-out loss, or NaN.
func (p Pace) latest() float64 {
	if len(p.Readings) == 0 {
		return math.NaN()
	}
	return p.Readings[len(p.Readings)-1].HeldOut
}

// gain returns by what factor the held-out loss fell over the last quarter of the steps, or the last 30 if that is more.
func (p Pace) gain() float64 {
	if len(p.Readings) == 0 {
		return math.Inf(1)
	}
	last := p.Readings[len(p.Readings)-1].Step
	from := last - max((last-p.Readings[0].Step)/4, 30)
	before, now := math.Inf(1), math.Inf(1)
	for _, c := range p.Readings {
		if c.HeldOut < now {
			now = c.HeldOut
		}
		if c.Step <= from {
			before = now
		}
	}
	if math.IsInf(now, 1) && p.Readings[0].Step <= from {
		return 1
	}
	return before / now
}

// goal returns the estimated error at which to stop. With no tolerance given it is nine digits while those come
// cheaply, and eases to a little under a millionth as the work mounts.
func (t *trainer) goal() float64 {
	if t.stage.Tolerance > 0 {
		return t.stage.Tolerance
	}
	work := t.Pace.Work / 5
	return min(max(1e-8*(work*work), 1e-9), 4e-7)
}

// goalMet ends the stage if the estimated error is small enough, or its optimiser if the work is spent.
func (t *trainer) goalMet() bool {
	settings := t.settings()
	if settings.Method != optim.LM && t.stage.Tolerance == 0 {
		return false
	}
	if settings.Steps == 0 && t.Pace.Work >= budget {
		t.stop("spent the work allowed")
		return true
	}
	if t.Strategy.marching() {
		return false
	}
	// An estimate costs a few steps, so it is made only where the held-out loss says that the goal may be met.
	held := t.Pace.latest()
	if fall := math.Sqrt(held / t.Pace.EstimatedAt); t.Pace.EstimatedAt > 0 {
		if fall > 0.01 && fall*t.Pace.Estimate > t.goal() || fall > 0.7 && t.Pace.Estimate > t.goal() {
			return false
		}
	} else if !t.stage.plainWeights() && 0.1*math.Sqrt(held) > t.goal() {
		return false
	}
	if t.estimate(false).Score() > t.goal() {
		return false
	}
	t.finish(fmt.Sprintf("the estimated error is below %.1g", t.goal()))
	return true
}

func (t *trainer) assessor() estimate.Estimator {
	return estimate.New(t.backend, t.problem, t.Sizes, discretise.Seed(t.stage.Seed, "estimate"))
}

// score returns the present weights' score, which a review may have estimated already.
func (t *trainer) score() float64 {
	if t.Pace.EstimatedAt != t.Pace.latest() {
		t.estimate(false)
	}
	return t.Pace.Estimate
}

// estimate assesses the present weights on the domain that is being trained.
func (t *trainer) estimate(thorough bool) estimate.Assessment {
	a := must(t.assessor().Assess(t.Model, thorough))
	t.Pace.Work += a.Work
	t.Pace.Estimate, t.Pace.EstimatedAt = a.Score(), t.Pace.latest()
	return a
}
