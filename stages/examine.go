package stages

import "github.com/gopinn/gopinn/models"

// examine assesses a model thoroughly, and looks again wherever that assessment is known to mislead.
func (c assessor) examine(st *Stage, m *models.Model) assessment {
	a := c.assess(m, true)
	// Beside a singularity, or in many dimensions, the step may run wild between its points.
	if a.error > st.Accept && a.error < 10*st.Accept {
		dense := c
		dense.dense = true
		a = dense.assess(m, true)
	}
	if a.error <= st.Accept && (a.undetermined() || a.mode.sensitivity > leastLoose) {
		if grown, determined := c.inWindows(m); determined {
			a.sharpError *= max(grown/a.error, 1)
			a.error, a.grows, a.blind = max(a.error, grown), true, false
		}
	}
	// Waves take a second or two, so a run that stopped at its tolerance has them only if it could fail.
	if a.error <= st.Accept && a.error > min(max(1e-6, 2*st.Tolerance), st.Accept/100) {
		a = c.withWaveErrors(a, m)
	}
	return a
}

// withWaveErrors raises an assessment's errors to what a step finds with waves to hand, if the equations carry any.
// A network cannot bend into the waves that it has missed, so by itself it would not show them.
func (c assessor) withWaveErrors(a assessment, m *models.Model) assessment {
	waved, _ := c.withWaves(c.sharpened(m), min(2*m.Parameters(), mostAmplitudes/2), (shortOverhang+longOverhang)/2)
	if waved == nil {
		return a
	}
	s, _ := c.linearise(m, waved)
	defer s.free()
	if s.solve != nil {
		plain, sharp := c.relative(s, s.step())
		a.error, a.sharpError = max(a.error, plain), max(a.sharpError, sharp)
	}
	return a
}
