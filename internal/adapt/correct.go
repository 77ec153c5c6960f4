package adapt

import "github.com/gopinn/gopinn/models"

// correct adds a network for the error of one that has many digits and gains no more. Its own steps are held back by the
// rounding of JᵀJ, and a new network's, in units of that error, are not.
func (p Network) correct(o Observation, m Memory) (Decision, Memory) {
	model := o.Present.Model
	slow := o.stopped() || o.Step-m.Since >= patientSteps && m.gain() < slowGain
	if p.Tolerance == 0 || !p.Correctable || !slow || !(o.HeldOut < roundedLoss) || m.Phase == Marching || !p.lastOptimizer(m) ||
		model.Train != models.All && model.Train != models.Correction || len(model.Networks) > mostCorrections*len(model.Perceptrons()) {
		return Decision{}, m
	}
	m, known := m.scored(o)
	if !known {
		return ask(EstimateError{}), m
	}
	if m.Phase != Training { // A search has found its network.
		m.Phase, m.Best = Training, m.Best.orBetter(o.Present, m.Estimate)
	}
	return announce(Correct{Error: m.Estimate}, "adding a network for the error of %.1e", m.Estimate), m.afresh(o)
}
