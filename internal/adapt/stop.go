package adapt

import (
	"math"

	"github.com/gopinn/gopinn/optim"
)

const (
	tooSlow = "more steps no longer pay"
	// goalMet gives no figure, since the verdict's own estimate is the one that counts, and may be larger.
	goalMet = "the error seemed small enough"
)

// stop ends the optimiser that is running, and after the last one the training.
func (p Network) stop(o Observation, m Memory, why string) (Decision, Memory) {
	if p.lastOptimizer(m) {
		return end(o, End{Why: why}), m
	}
	d := announce(NextOptimizer{}, "%s stopped after %d steps: %s", p.Optimizer(m).Method, o.OptimizerStep, why)
	m.Optimizer, m.Since, m.Readings = m.Optimizer+1, o.Step, nil
	return d, m
}

func end(o Observation, e End) Decision { return routine(e, "ending at step %d: %s", o.Step, e.Why) }

func (p Network) lastOptimizer(m Memory) bool { return m.Optimizer+1 >= len(p.Optimizers) }

func (p Network) stopAtLimit(o Observation, m Memory) (Decision, Memory) {
	if o.Stop != optim.StepLimit {
		return Decision{}, m
	}
	return p.stop(o, m, string(o.Stop))
}

func (p Network) stopWithOptimizer(o Observation, m Memory) (Decision, Memory) {
	if !o.stopped() {
		return Decision{}, m
	}
	return p.stop(o, m, string(o.Stop))
}

// stopWhenSlow stops a stage that has nothing else to try.
func (p Network) stopWhenSlow(o Observation, m Memory) (Decision, Memory) {
	if m.Phase == Training && m.gain() < leastGain {
		return p.stop(o, m, tooSlow)
	}
	return Decision{}, m
}

// goal returns the estimated error at which to stop.
func (p Network) goal(o Observation, m Memory) float64 {
	if p.Tolerance > 0 {
		return p.Tolerance
	}
	work := m.work(o) / middleWork
	if p.Dimensions > 0 {
		return min(max(middleGoal*math.Pow(work, 4), firstManyGoal), lastManyGoal)
	}
	return min(max(middleGoal*(work*work), firstGoal), lastGoal)
}

// meetGoal ends the training if the estimated error is small enough, or its optimiser if the work is spent.
func (p Network) meetGoal(o Observation, m Memory) (Decision, Memory) {
	switch settings := p.Optimizer(m); {
	case settings.Method != optim.LM && p.Tolerance == 0:
		return Decision{}, m
	case settings.Steps == 0 && m.work(o) >= workBudget:
		return p.stop(o, m, "spent the work allowed")
	case m.Phase == Trying && m.Best.Model != nil && m.Best.Score <= p.goal(o, m):
		return end(o, End{Why: goalMet}), m
	case m.Phase == Marching || p.surelyShort(o, m):
		return Decision{}, m
	case p.Tolerance == 0 && len(m.Readings) > 1 && m.lastGain() > headlongGain && !o.stopped():
		return Decision{}, m
	case o.Estimate == nil:
		return ask(EstimateError{}), m
	}
	if m = m.estimated(o, o.Estimate); !(m.Estimate <= p.goal(o, m)) {
		return Decision{}, m
	}
	return end(o, End{Why: goalMet}), m
}

// surelyShort says that the held-out loss alone shows the goal not to be met.
func (p Network) surelyShort(o Observation, m Memory) bool {
	goal := p.goal(o, m)
	if m.EstimatedAt > 0 {
		fall := math.Sqrt(o.HeldOut / m.EstimatedAt)
		return fall > staleFall && fall*m.Estimate > goal || fall > freshFall && m.Estimate > goal
	}
	return !p.PlainWeights && leastErrorPerResidual*math.Sqrt(o.HeldOut) > goal
}

// chooseBest finishes a search on the whole domain, with the best model that it has seen there.
func (p Network) chooseBest(o Observation, m Memory) (Decision, Memory) {
	if m.Reach > 0 {
		m.Reach = 0
		return routine(Restore{To: o.Present}, "the march is unfinished: taking its network to the whole time"), m.afresh(o)
	}
	if m.Best.Model == nil {
		return Decision{}, m
	}
	m, known := m.scored(o)
	switch {
	case !known:
		return ask(EstimateError{}), m
	case m.Estimate <= max(m.Best.Score, p.goal(o, m)):
		return Decision{}, m
	}
	return routine(Finish{Why: m.Why, With: m.Best}, "keeping an earlier model, whose estimated error was %.1e", m.Best.Score), m
}

// leaveAsItWas finishes a finetune stage whose start is already as good as rounding lets it be, once a few steps have shown that.
func (p Network) leaveAsItWas(o Observation, m Memory) (Decision, Memory) {
	if o.Start.Model == nil || p.Tolerance > 0 || p.PlainWeights || !(o.StartHeldOut < roundedLoss) || o.HeldOut < o.StartHeldOut/leastGain {
		return Decision{}, m
	}
	const why = "its start is already at the limit of rounding, and it keeps those weights"
	return routine(Finish{Why: why, With: o.Start}, "ending at step %d: %s", o.Step, why), m.Ended(End{Why: why})
}

// keepStart finishes a finetune stage with the weights that it began from, if it has lost ground to them. Where the
// held-out losses are close they do not tell, and the estimated errors decide.
func (p Network) keepStart(o Observation, m Memory) (Decision, Memory) {
	switch {
	case o.Start.Model == nil || o.HeldOut <= o.StartHeldOut/clearGain:
		return Decision{}, m
	case !(o.HeldOut <= o.StartHeldOut):
	case o.Estimate == nil:
		return ask(EstimateError{}), m
	case o.StartEstimate == nil:
		return ask(EstimateStart{}), m
	case o.Estimate.Error <= o.StartEstimate.Error:
		return Decision{}, m
	}
	const kept = "it did not improve on its start, and keeps those weights"
	return routine(Finish{Why: m.Why + "; " + kept, With: o.Start}, kept), m
}

func finish(_ Observation, m Memory) (Decision, Memory) {
	return Decision{Change: Finish{Why: m.Why}}, m
}
