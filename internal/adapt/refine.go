package adapt

import (
	"math"

	"github.com/gopinn/gopinn/pde"
)

// refine widens a network that is slow to improve, and ends the training if it is stuck and that no longer helps.
func (p Network) refine(o Observation, m Memory) (Decision, Memory) {
	isStuck, units := stuck(o, m), p.widening(o, m)
	slow := o.Step-m.Since >= patientSteps && m.gain() < slowGain
	hopeful := middling(m.Best.Score) && !o.noisy()
	if !isStuck && !slow || units == 0 && !o.stopped() && (!isStuck || hopeful && m.gain() > hopefulGain) {
		return Decision{}, m
	}
	e, request := rating(o, m)
	if e == nil {
		return ask(request), m
	}
	if m = m.estimated(o, e); e.Score > m.Best.Score/leastWideningGain {
		m.IdleWidenings++
	} else {
		m.IdleWidenings = 0
	}
	m.Best = m.Best.orBetter(o.Present, e.Score)
	if isStuck && (m.IdleWidenings >= mostIdleWidenings && !hopeful || units == 0) {
		return firstChange(o, m, p.noteShortMemory, p.restartWithSwish, p.giveUp)
	}
	return p.widen(o, m)
}

// middling says that an error is neither good enough nor too far off to refine.
func middling(score float64) bool { return score > acceptTrial && score < rejectTrial }

// widening returns how many units each hidden layer of the present network may gain.
func (p Network) widening(o Observation, m Memory) int {
	widened := int(widenedRatio * float64(o.Present.Model.Parameters()))
	if p.Given.Hidden != nil || widened > min(mostWidened, m.MostParameters) {
		return 0
	}
	return o.Present.Model.Networks[0].Hidden()[0] / unitsPerAdded
}

// noteShortMemory tells the user if only the lack of memory keeps the network from being widened.
func (p Network) noteShortMemory(o Observation, m Memory) (Decision, Memory) {
	if p.widening(o, m) == 0 && p.widening(o, Memory{MostParameters: mostWidened}) > 0 {
		return announce(nil, "there is too little memory to widen the network"), m
	}
	return Decision{}, m
}

func (p Network) widen(o Observation, m Memory) (Decision, Memory) {
	c := Widen{Units: p.widening(o, m)}
	c.Reweight = m.EquationWeightCuts < mostEquationWeightCuts && o.share(pde.Condition) > roughShare && !p.PlainWeights
	d := announceWidening(c, o, c.Units)
	if c.Reweight {
		m.EquationWeightCuts++
		d = d.then(announce(c, "the conditions miss most: weighting them ten times more"))
	}
	return d, m.afresh(o)
}

func announceWidening(c Change, o Observation, units int) Decision {
	hidden := o.Present.Model.Networks[0].Hidden()
	for i := range hidden {
		hidden[i] += units
	}
	return announce(c, "widened the network to %v", hidden)
}

// restartWithSwish starts again with the smoothest kind of network, once, if the error is far above the residual.
func (p Network) restartWithSwish(o Observation, m Memory) (Decision, Memory) {
	strays := m.Best.Score > max(strayError, strayRatio*math.Sqrt(o.HeldOut)) && m.Best.Score < rejectTrial
	if !strays || m.TriedSwish || p.Given.Activation != "" || m.work(o) > swishWork {
		return Decision{}, m
	}
	spec := p.Default
	spec.Activation, m.TriedSwish, m.IdleWidenings, m.EquationWeightCuts = "swish", true, 0, 0
	return announce(Restart{Spec: spec}, "the error is far above the residual: trying a swish network"), m.restarted(o)
}

func (p Network) giveUp(o Observation, m Memory) (Decision, Memory) { return p.stop(o, m, tooSlow) }
