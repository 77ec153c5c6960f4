package adapt

import (
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/models"
)

// Attempts lists the networks to try, in order. What the file fixes stays fixed.
func (p Network) Attempts() []models.Spec {
	specs := []models.Spec{p.Default}
	if p.Dimensions > 0 && p.Given.Hidden == nil && p.Given.Activation == "" && p.Given.Kind != models.Mscale {
		// A ball's radius varies so little in many dimensions that, once scaled, its derivatives would drown the coordinates'.
		ridges := p.Default
		ridges.Hidden, ridges.Features = []int{ridgeCount(p.Dimensions)}, append([]string{}, p.Given.Features...)
		specs = []models.Spec{ridges, p.Default}
	}
	if p.Given.Activation == "" {
		fronts := p.Default
		fronts.Activation = "tanh"
		if p.Given.Hidden == nil {
			fronts.Hidden = slices.Repeat([]int{min(p.Default.Hidden[0], frontWidth)}, frontLayers)
		}
		specs = append(specs, fronts)
	}
	for _, scales := range [][]float64{{1, 2, 4, 8}, {1, 8, 16, 32}} {
		if p.Given.Kind == "" && p.Default.Hidden[0] >= len(scales) {
			finer := p.Default
			finer.Kind, finer.Scales = models.Mscale, scales
			specs = append(specs, finer)
		}
	}
	return specs
}

// ridgeCount returns how many sines the first trial has: a cheap number, but if possible more than a quadratic needs.
func ridgeCount(dimensions int) int {
	each := dimensions + 2 // Parameters.
	cheap, needed := min(ridgesPerDimension*dimensions, ridgeParameters/each), int(leastRidgesPerDimension*float64(dimensions))
	return max(cheap, min(needed, mostRidgeParameters/each), fewestRidges)
}

// endTrial scores a network at the end of its trial, and keeps it, tries the next, or goes on with the best.
func (p Network) endTrial(o Observation, m Memory) (Decision, Memory) {
	specs := p.Attempts()
	ridges := p.Given.Hidden == nil && len(specs[m.Attempt].Hidden) == 1
	if units := p.widening(o, m); ridges && units > 0 && o.Present.Model.Parameters() < ridgeParameters &&
		o.HeldOut < fittedLoss && len(m.Readings) > 1 && m.lastGain() < headlongGain {
		// They have found their directions, and the units along each now cancel in a valley that LM can only creep along.
		return announceWidening(Widen{Units: units}, o, units), m.afresh(o)
	}
	// A deep network sees only as many directions as its first layer has units, and is no better bet if those are too few.
	if !stuck(o, m) && (ridges && (m.gain() >= ridgeGain || p.Default.Hidden[0] < p.Dimensions) || !ridges && o.Step-m.Since < trialSteps) {
		return Decision{}, m
	}
	e, request := rating(o, m)
	if e == nil {
		return ask(request), m
	}
	m = m.estimated(o, e)
	m.Best = m.Best.orBetter(o.Present, e.Score)
	if e.Undetermined && p.Abandon {
		return end(o, End{Why: "the conditions do not determine the solution", Abandoned: true}), m
	}
	reached := announce(nil, "a %s network reached an estimated error of %.1e", describe(specs[m.Attempt]), e.Score)
	if e.Score < acceptTrial && !ridges { // Those may be good, and yet far behind a deep network.
		m.Phase, m.Since = Refining, o.Step
		return reached, m
	}
	if m.Attempt++; m.Attempt < len(specs) && (specs[m.Attempt].Kind == specs[0].Kind || m.Best.Score > finerScalesAbove) {
		return reached.then(routine(Restart{Spec: specs[m.Attempt]}, "trying a %s network", describe(specs[m.Attempt]))), m.restarted(o)
	}
	d, m := p.goOn(o, m)
	return reached.then(d), m
}

// stuck says that the present network will not get much further.
func stuck(o Observation, m Memory) bool { return o.stopped() || m.gain() < leastGain }

// rating returns the estimate that ranks the present model among others, or else the request for it. That is
// thorough where the points are fitted well and the error stays large, since a condition may be missing.
func rating(o Observation, m Memory) (*Estimate, Request) {
	if o.HeldOut < fittedLoss && m.Estimate > looseRatio*math.Sqrt(o.HeldOut) {
		return o.Thorough, EstimateError{Thorough: true}
	}
	return o.Estimate, EstimateError{}
}

// goOn refines the best network or, if that is far from the solution, begins to march.
func (p Network) goOn(o Observation, m Memory) (Decision, Memory) {
	if m.Best.Score > rejectTrial && p.Time != nil {
		m.Phase, m.Reach, m.Stride = Marching, firstStride, firstStride
		return announce(Restart{Spec: p.Default}, "none is near: growing the time instead"), m.restarted(o)
	}
	m.Phase = Refining
	return announce(Restore{To: m.Best}, "going on with the best"), m.afresh(o)
}

// restarted returns the memory after a Restart.
func (m Memory) restarted(o Observation) Memory {
	m.Resizes = 0
	return m.afresh(o)
}

func describe(spec models.Spec) string {
	if spec.Kind == models.Mscale {
		return fmt.Sprintf("%v %s, scales %v,", spec.Hidden, spec.Activation, spec.Scales)
	}
	return fmt.Sprintf("%v %s", spec.Hidden, spec.Activation)
}
