package estimate

import (
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/xla"
)

// Examine makes the measurements for a verdict: a thorough assessment, and more wherever that is known to mislead.
func (c Estimator) Examine(m *models.Model, criteria Criteria) (_ Measurements, err error) {
	defer xla.Recover(&err)
	a, accept := must(c.Assess(m, true)).Measurements, criteria.Accept
	// Beside a singularity, or in many dimensions, the step may run wild between its points.
	if a.Error > accept && a.Error < 10*accept {
		dense := c
		dense.dense = true
		a = must(dense.Assess(m, true)).Measurements
	}
	if a.Error <= accept && (a.Undetermined() || a.Mode.Sensitivity > sensitive) {
		if grown, determined := c.inWindows(m); determined {
			a.Error, a.Mode.Growth, a.Mode.Unresolved = max(a.Error, grown), true, false
		}
	}
	// Waves take a second or two, so a run that stopped at its tolerance has them only if it could fail.
	if a.Error <= accept && a.Error > min(max(1e-6, 2*criteria.Tolerance), accept/100) {
		a = c.withWaveErrors(a, m)
	}
	return a, nil
}

// withWaveErrors raises an assessment's errors to what a step finds with waves to hand, if the equations carry any.
// A network cannot bend into the waves that it has missed, so by itself it would not show them.
func (c Estimator) withWaveErrors(a Measurements, m *models.Model) Measurements {
	waved, _ := c.WithWaves(c.sharpened(m), min(2*m.Parameters(), MaxAmplitudes/2), (ShortOverhang+LongOverhang)/2)
	if waved == nil {
		return a
	}
	s, _ := c.linearise(m, waved)
	defer s.free()
	if s.solve != nil {
		a.Error = max(a.Error, c.relative(s, s.step()))
	}
	return a
}
