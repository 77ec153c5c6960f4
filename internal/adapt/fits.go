package adapt

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/patches"
	"github.com/gopinn/gopinn/models"
)

// Refit goes on from a model, and fits it in another way.
type Refit struct {
	isChange
	From *models.Model
	With models.Fit
}

// Shoot begins a fit again from its first guesses, with equations that have this slack and with the unknowns held.
type Shoot struct {
	isChange
	Slack float64
}

// fitRules are those of the Patches policy for a problem with data. It begins with loose equations and the unknowns
// held, takes in the slack until they are firm, weighs the data by their noise, and goes on past the last of them. Then
// it refines the patches and takes in more slack, whichever causes more error.
func (p Patches) fitRules() []rule[PatchObservation, PatchMemory] {
	return []rule[PatchObservation, PatchMemory]{p.descend, p.record, p.shoot, p.reweigh, p.resolve, p.tighten, p.forecast, p.stop, p.refine}
}

// descend takes steps until the fit has settled, and shortens a stride into the forecast if it does not.
func (p Patches) descend(o PatchObservation, m PatchMemory) (Decision, PatchMemory) {
	s, f, wanted, most := o.Step, *o.Present.Fit, max(m.Next.Wanted, negligibleStep), maxFitSteps
	if !patches.Firm(&f) {
		wanted, most = wantedWhileLoose, maxLooseSteps
	} else if m.Anchor.Model != nil {
		wanted, most = wantedOnTheWay, maxLooseSteps
	}
	left, slow := s.Left, m.Steps > 0 && s.Length > m.Length
	if m.Steps > 0 && s.Damping == 1 {
		left *= min(2*s.Length/m.Length, 1)
	}
	settled := left <= wanted || s.Length < roundedStep && (slow || s.Damping < 1)
	m.Steps, m.Length, m.Next.Damping, m.Work = m.Steps+1, s.Length, min(1, 2*s.Damping), m.Work+s.Work
	hard := m.Anchor.Model != nil && m.Stride > 1 && s.Damping < hardStride
	if !settled && !hard && s.Damping > 0 && m.Steps < most && m.Work < mostPatchSeconds*workPerSecond {
		return routine(Continue{}, "took %.2g of a step of %.1e", s.Damping, s.Length), m
	}
	m.Next.Damping = 1
	switch {
	case !settled && m.Anchor.Model != nil && m.Stride > 1:
		m.Stride /= 2
		return p.stride(o, m)
	case math.IsInf(s.Length, 1):
		return p.end(o, m, "the residuals are not finite"), m
	case f.Held && !m.Shooting:
		f.Held = false
		return routine(Refit{From: o.Present, With: f}, "the fields follow the data; freeing the unknowns"), m
	case !settled && patches.Firm(&f):
		if m.Unsettled++; m.Unsettled > mostUnsettled {
			return p.end(o, m, "the fit does not settle"), m
		}
	}
	return Decision{}, m
}

// shoot begins again where loose equations have led astray, as they do if the first patches are far too coarse. It solves
// the equations at the first guesses by strides, as if all were a forecast, and only then frees the unknowns.
func (p Patches) shoot(o PatchObservation, m PatchMemory) (Decision, PatchMemory) {
	f := o.Present.Fit
	if m.Shooting || !patches.Firm(f) || m.Unsettled+m.Stalls == 0 || o.Estimate.Error < lostFit || len(p.Problem.Unknowns) == 0 || slices.Max(f.Roughness) > 0 {
		return Decision{}, m
	}
	again := NewPatchMemory()
	again.Shooting, again.Work, again.FirstWork, again.Next.Wanted = true, m.Work, m.FirstWork, wantedOnTheWay
	return routine(Shoot{Slack: firmSlack}, "the fit is lost; solving the equations at the first guesses"), again
}

// resolve takes in the first slack. Patches that cannot meet the equations would pull the unknowns to where they can, so
// those are refined first.
func (p Patches) resolve(o PatchObservation, m PatchMemory) (Decision, PatchMemory) {
	e, f := o.Estimate, *o.Present.Fit
	if e.Fit == nil || patches.Firm(&f) && f.Left == 0 && !f.Held {
		return Decision{}, m
	}
	resolved := resolvedWhileLoose
	if f.Held {
		resolved = resolvedWhileHeld
	} else if patches.Firm(&f) {
		resolved = wantedOnTheWay
	} else if len(p.Problem.Domain.Axes) > 1 { // What the data pull from the equations would pass for a singularity everywhere.
		resolved = roughlyResolved
	}
	if e.Fit.Change > resolved && m.Rounds < mostRounds {
		refinements, growth := p.mark(o.Present.Patches, e.Indicators, leastAimedGain)
		if growth > 1 && math.Pow(growth, costExponent)*float64(e.Cost.Bytes) <= float64(p.MostBytes) && m.Work < mostPatchSeconds*workPerSecond/2 {
			m.Rounds++
			return Decision{Change: Refine{Patches: refinements}}, m
		}
	}
	switch {
	case patches.Firm(&f):
		return Decision{}, m
	case f.Slack < nearlyFirm:
		return tightened(o.Present, firmSlack, m)
	}
	return tightened(o.Present, f.Slack/slackStride, m)
}

// reweigh gives the data the weights that their noise calls for, once that matters more than the numerical error.
func (p Patches) reweigh(o PatchObservation, m PatchMemory) (Decision, PatchMemory) {
	e, f := o.Estimate, o.Present.Fit
	if e.Fit == nil || m.Reweighs >= mostReweighs || m.Anchor.Model != nil || f.Held {
		return Decision{}, m
	}
	better, ratios, moved := e.Fit.Better, []float64(nil), false
	for k, noise := range f.Noise {
		ratios = append(ratios, better.Noise[k]/noise)
	}
	for field, roughness := range f.Roughness {
		moved = moved || roughness > 0 && math.Abs(math.Log(better.Roughness[field]/roughness/ratios[0])) > math.Log(otherRoughness)
	}
	if moved = moved || slices.Max(ratios) > otherNoise*slices.Min(ratios); !moved || e.Noise < e.Fit.Change/30 {
		return Decision{}, m
	}
	m.Reweighs, m.Least = m.Reweighs+1, 0
	return routine(Refit{From: o.Present, With: *better}, "weighing the data by a noise of %.3g, and the fields by a roughness of %.3g", better.Noise, better.Roughness), m
}

// forecast goes on past the data, by strides that grow while they are easy.
func (p Patches) forecast(o PatchObservation, m PatchMemory) (Decision, PatchMemory) {
	if o.Present.Fit.Left == 0 || o.Estimate.Fit == nil {
		m.Anchor = Candidate{}
		if f := *o.Present.Fit; f.Held && f.Left == 0 {
			f.Held, m.Unsettled, m.Least = false, 0, 0
			return routine(Refit{From: o.Present, With: f}, "the equations are solved; freeing the unknowns"), m
		}
		return Decision{}, m
	}
	if m.Steps <= maxNewtonSteps && m.Rounds == 0 {
		m.Stride *= 2
	}
	m.Anchor, m.Stride = Candidate{Model: o.Present}, max(m.Stride, 1)
	return p.stride(o, m)
}

// stride goes on from the anchor by so many of the times at which its boxes end.
func (p Patches) stride(_ PatchObservation, m PatchMemory) (Decision, PatchMemory) {
	from := m.Anchor.Model
	f := *from.Fit
	stops := slices.DeleteFunc(patches.Stops(p.Problem, from.Patches), func(left float64) bool { return left >= f.Left })
	m.Stride, m.Rounds, m.Least = min(m.Stride, len(stops)), 0, 0
	f.Left = stops[m.Stride-1]
	return routine(Refit{From: from, With: f}, "going on past the data, to %.4g before the end", f.Left), m
}

// tighten takes in more slack where the equations are so sensitive that the data still bend them.
func (p Patches) tighten(o PatchObservation, m PatchMemory) (Decision, PatchMemory) {
	e, f := o.Estimate.Fit, *o.Present.Fit
	if e == nil || !e.Yielding || f.Slack < leastSlack {
		return Decision{}, m
	}
	return tightened(o.Present, f.Slack/math.Sqrt(slackStride), m)
}

func tightened(from *models.Model, slack float64, m PatchMemory) (Decision, PatchMemory) {
	f := *from.Fit
	f.Slack, m.Rounds, m.Least = slack, 0, 0
	return routine(Refit{From: from, With: f}, "tightening the equations to a slack of %.2g", slack), m
}

// belowNoise returns the error that is as good as none beside what the data's noise causes. A tolerance asks for more, but
// of an unknown function only while finer patches gain.
func (p Patches) belowNoise(o PatchObservation, m PatchMemory) float64 {
	noise := min(o.Estimate.Noise, mostNoise)
	switch {
	case p.Problem == nil || math.IsNaN(noise):
		return 0
	case slices.Max(o.Present.Fit.Roughness) > 0 && (p.Tolerance == 0 || m.Stalls > 0):
		return belowSmoothedNoise * noise
	case p.Tolerance > 0:
		return 0
	case m.Work > patientSeconds*workPerSecond:
		return belowNoise * noise
	}
	return min(belowNoise*noise, fineFit)
}
