package adapt

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/models"
)

// Windows is the policy of patches that march in time. It sets how accurate each window is to be: less so if the march
// would take too long, and more so, from the start again, if the errors have grown too large by the end.
type Windows struct {
	Tolerance   float64 // 0 for none.
	Axes        int     // Besides time.
	MayHandOver bool    // A network may take over where windows fail.
	Abandon     bool    // End as soon as a condition proves to be missing.
	MostBytes   int     // That a factor, or all the windows, may take.
}

// WindowObservation is what has been measured of a march after a step.
type WindowObservation struct {
	Present  *models.Model
	Measured estimate.Measurements // Of the windows so far.
	// OutputError is the worst output's relative error. While OutputsPending, it must be asked for.
	OutputError    float64
	OutputsPending bool
	Accuracy       float64
	Windows        int
	Roughness      float64 // The share of the error that two more degrees leave.
	Finished       bool    // It has reached the end, or cannot.
	Defeated       bool    // It cannot, though another method might.
	Work, Left     float64 // Of this pass: done, and estimated to come.
	Bytes          int     // Of the next factor,
	Stored         int     // and of the windows so far.
}

// WindowMemory is what the Windows policy remembers.
type WindowMemory struct {
	Spent    float64 // The work of earlier passes.
	Loosened bool    // This pass has been.
	// Earlier is the last pass that reached the end, if any has, and Measured what was of it.
	Earlier  Candidate
	Measured estimate.Measurements

	Why string // Set if it was told to end.
}

// What the Windows policy changes.
type (
	// Loosen goes on with a larger error in each window.
	Loosen struct {
		isChange
		Accuracy float64
	}
	// MarchAgain begins again from the start.
	MarchAgain struct {
		isChange
		Accuracy float64
	}
)

// First returns the accuracy to begin with.
func (p Windows) First() float64 {
	if p.Tolerance > 0 {
		return min(max(p.Tolerance, bestAccuracy), worstAccuracy)
	}
	return firstAccuracies()[p.Axes]
}

// Reopens says that a march which has ended with this error of the fields should begin again, for an output with that
// one. It is as dear as the first, and so is not made for more digits that nobody has asked for.
func (p Windows) Reopens(fields, output, accept float64) bool {
	goal := cmp.Or(p.Tolerance, sixDigits)
	return fields <= goal && mostOutputLead*fields > goal && output > cmp.Or(p.Tolerance, accept)
}

// Next implements Policy.
func (p Windows) Next(o WindowObservation, m WindowMemory) (Decision, WindowMemory) {
	return firstChange(o, m, p.stop, p.conclude, p.afford)
}

// stop ends a march that should not go on.
func (p Windows) stop(o WindowObservation, m WindowMemory) (Decision, WindowMemory) {
	hopeless := o.Accuracy == worstAccuracy && o.Work > triedSeconds*workPerSecond && o.forecast() > hopelessSeconds*workPerSecond
	switch mode := o.Measured.Mode; {
	case m.Why != "":
		return p.finish(o, m, m.Why), m
	case mode.Free && p.Abandon:
		return Decision{Change: Finish{Why: "a condition is missing", Abandoned: true}}, m
	case o.Defeated && p.MayHandOver && m.Earlier.Model == nil:
		return announce(HandOver{}, "patches have failed, as %s; trying a network", o.Measured.Ended), m
	case o.Finished:
	case p.Tolerance == 0 && (m.Spent+o.Work > mostMarchSeconds*workPerSecond || hopeless):
		return p.finish(o, m, "it would take too long; set a tolerance to go on"), m
	case o.Stored > p.MostBytes:
		return p.finish(o, m, "more windows would not fit in memory"), m
	}
	return Decision{}, m
}

// finish ends with this pass, or with an earlier one if that got further or is better.
func (p Windows) finish(o WindowObservation, m WindowMemory, why string) Decision {
	if m.Earlier.Model != nil && (o.Measured.Ended != "" || !(o.Measured.Score() < m.Earlier.Score)) {
		return Decision{Change: Finish{Why: why, With: m.Earlier}}
	}
	return Decision{Change: Finish{Why: why}}
}

// conclude ends a march that is finished, or begins it again if its error is too large and a tighter one could be had.
func (p Windows) conclude(o WindowObservation, m WindowMemory) (Decision, WindowMemory) {
	if !o.Finished {
		return Decision{}, m
	}
	goal, score := p.Tolerance, o.Measured.Score()
	if goal == 0 {
		if goal = sixDigits; o.Work < cheapSeconds*workPerSecond && m.Earlier.Model == nil && o.Accuracy > cheapError {
			goal = cheapError
		}
	}
	aimed := score
	if o.Measured.Ended == "" && mostOutputLead*score > goal {
		if o.OutputsPending {
			return ask(EstimateError{}), m
		}
		aimed = max(score, min(OutputWeight(p.Tolerance)*o.OutputError, mostOutputLead*score))
	}
	accuracy := max(o.Accuracy*max(goal/aimed/marchMargin, mostTightening), bestAccuracy)
	work := m.Spent + o.Work*(1+math.Pow(o.Accuracy/accuracy, accuracyCost*float64(p.Axes+1)))
	switch {
	case o.Measured.Ended != "":
		return p.finish(o, m, "it can go no further"), m
	case aimed <= goal && p.Tolerance > 0:
		return p.finish(o, m, fmt.Sprintf("the estimated error is below %g", goal)), m
	case aimed <= goal:
		return p.finish(o, m, "it has reached the end"), m
	case o.Measured.Error < score || o.Measured.Mode.Free:
		return p.finish(o, m, "no windows would meet the equations and conditions together"), m
	case accuracy > o.Accuracy/marchMargin:
		return p.finish(o, m, "the errors grow from those of rounding"), m
	case m.Earlier.Model != nil && score > m.Earlier.Score/marchMargin && score < lostError:
		return p.finish(o, m, "tighter windows no longer lower the estimated error"), m
	case m.Loosened || p.Tolerance == 0 && p.affordable(o, work) > accuracy*marchMargin && score < failedPatches || p.Tolerance == 0 && work > mostMarchSeconds*workPerSecond:
		return p.finish(o, m, "more digits would take much longer; set a tolerance to ask for them"), m
	}
	m = WindowMemory{Spent: m.Spent + o.Work, Earlier: Candidate{Model: o.Present, Score: score}, Measured: o.Measured}
	return announce(MarchAgain{Accuracy: accuracy}, "the error has grown to an estimated %.1e; starting again with windows good to %.0e", aimed, accuracy), m
}

// afford loosens a march that would take too long, or too much memory.
func (p Windows) afford(o WindowObservation, m WindowMemory) (Decision, WindowMemory) {
	accuracy := min(marchMargin*o.Accuracy, worstAccuracy)
	slow := p.Tolerance == 0 && m.Earlier.Model == nil && p.affordable(o, o.forecast()) > o.Accuracy
	switch large := o.Bytes > p.MostBytes; {
	case large && accuracy == o.Accuracy:
		return p.finish(o, m, "finer patches would not fit in memory"), m
	case accuracy > o.Accuracy && (slow || large):
		m.Loosened = m.Loosened || large || accuracy > sixDigits
		return routine(Loosen{Accuracy: accuracy}, "the rest would cost too much; going on with windows good to %.0e", accuracy), m
	}
	return Decision{}, m
}

// forecast returns the work of the whole pass, as far as the windows so far can tell.
func (o WindowObservation) forecast() float64 {
	return min(o.Work+o.Left, o.Work*max(leastForecast, math.Pow(float64(o.Windows)/fewWindows, 3)))
}

// affordable returns the accuracy that is good enough for a march of this much work. Digits of a solution that stays
// rough are far dearer.
func (p Windows) affordable(o WindowObservation, work float64) (accuracy float64) {
	if o.Windows > roughWindows && o.Roughness > rough {
		work *= roughHaste
	}
	for _, step := range accuracies() {
		if work > step.seconds*workPerSecond {
			accuracy = step.error
		}
	}
	return accuracy
}
