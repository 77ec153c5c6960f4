package adapt

import (
	"slices"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde/geometry"
)

// Network is the policy of a stage that trains a network. Its fields are what the stage asks for.
type Network struct {
	Optimizers []optim.Settings // LM if empty.
	Tolerance  float64          // 0 for none.

	Fresh        bool // The network begins with random weights.
	KeepTeacher  bool
	Resample     bool // The equations get new points at intervals.
	GivenPoints  bool // The file gives some term's count of points.
	Correctable  bool // Nothing but the equations and conditions limits its accuracy.
	PlainWeights bool // The file gives the terms' weights.

	// The rest matters only to a search, which a Memory begins in the phase Trying.
	Given, Default models.Spec    // What the file fixes of the network, and that with the rest chosen.
	Time           *geometry.Axis // The axis to march along; nil unless the problem evolves from its start.
	Dimensions     int            // Of space, if they are more than three; otherwise 0.
	// Abandon ends the search if the conditions prove not to determine the solution.
	Abandon bool
}

var _ Policy[Observation, Memory] = Network{}

// Next reviews the training.
func (p Network) Next(o Observation, m Memory) (Decision, Memory) {
	switch {
	case m.Phase == Ending:
		return firstChange(o, m, p.chooseBest, p.keepStart, finish)
	case p.Optimizer(m).Method != optim.LM:
		return firstChange(o, m, read, p.flatten, p.stopAtLimit, p.releaseTeacher, p.stopWithOptimizer, p.meetGoal, p.resample)
	}
	return firstChange(o, m, read, p.flatten, p.stopAtLimit, p.releaseTeacher, p.leaveAsItWas, p.meetGoal, p.resize, p.meetNoise, p.correct, p.search,
		p.resample, p.stopWithOptimizer, p.stopWhenSlow)
}

// Optimizer returns the settings of the one that is running.
func (p Network) Optimizer(m Memory) optim.Settings {
	if len(p.Optimizers) == 0 {
		return optim.Settings{}.WithDefaults()
	}
	return p.Optimizers[m.Optimizer].WithDefaults()
}

// Intervals are numbers of steps.
type Intervals struct{ Report, Review, Resample int }

// Intervals says how often training is looked at. However few steps it is allowed, an optimiser is reviewed halfway.
func (p Network) Intervals(m Memory) Intervals {
	every, settings := Intervals{otherReport, otherReview, otherResample}, p.Optimizer(m)
	if settings.Method == optim.LM {
		every = Intervals{lmReport, lmReview, lmResample}
	}
	if half := (settings.Steps + 1) / 2; half > 0 {
		every.Review, every.Resample = min(every.Review, half), min(every.Resample, half)
	}
	return every
}

// read remembers the held-out loss.
func read(o Observation, m Memory) (Decision, Memory) {
	m.Reviewed, m.Readings = o.Step, append(slices.Clip(m.Readings), Reading{o.Step, o.HeldOut})
	return Decision{}, m
}

// search is the rule of the automatic stage's phase.
func (p Network) search(o Observation, m Memory) (Decision, Memory) {
	switch m.Phase {
	case Trying:
		return p.endTrial(o, m)
	case Marching:
		return p.march(o, m)
	case Refining:
		return p.refine(o, m)
	}
	return Decision{}, m
}
