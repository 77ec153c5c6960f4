package adapt

// addWaves goes on from the best network with waves added, if the equations carry any.
func (p Network) addWaves(o Observation, m Memory) (Decision, Memory) {
	switch {
	case !p.MayAddWaves || o.noisy():
		return Decision{}, m
	case o.Waves == nil:
		return ask(FindWaves{Beside: m.Best, Far: m.Best.Score > rejectTrial}), m
	case o.Waves.Model == nil:
		return routine(nil, "the equations carry no waves"), m
	case o.Waves.Model.Parameters() > m.MostParameters:
		return announce(nil, "the equations carry waves, but there is too little memory to add them"), m
	}
	m.Phase, m.EquationWeightCuts = FittingWaves, 0
	return announce(AddWaves{Waves: *o.Waves}, "the equations carry waves: adding %d to the network", o.Waves.Model.Widest()/2), m.afresh(o)
}

// addWavesOnce adds them the first time that widening gains nothing while the error is middling.
func (p Network) addWavesOnce(o Observation, m Memory) (Decision, Memory) {
	if m.IdleWidenings == 0 || m.TriedWaves || !middling(m.Best.Score) {
		return Decision{}, m
	}
	m.TriedWaves = true
	return p.addWaves(o, m)
}

// endWaves ends the training of waves as soon as it slows, since its steps are dear. Unless they did well, the search
// goes on without them.
func (p Network) endWaves(o Observation, m Memory) (Decision, Memory) {
	if !o.stopped() && (len(m.Readings) < leastWavesReadings || m.lastGain() > leastGain) {
		return Decision{}, m
	}
	m, known := m.scored(o)
	if !known {
		return ask(EstimateError{}), m
	}
	reached, next := announce(nil, "with waves the estimated error is %.1e", m.Estimate), p.goOn
	m.BestWithWaves = m.BestWithWaves.orBetter(o.Present, m.Estimate)
	// Noisy data may have changed the weights since, and left no network to go back to.
	if m.Best.Model == nil || m.Estimate < min(m.Best.Score/leastWavesGain, acceptWaves) {
		next = p.giveUp
	}
	d, m := next(o, m)
	return reached.then(d), m
}
