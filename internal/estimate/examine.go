package estimate

import (
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/xla"
)

// Examine makes the measurements for a verdict: a thorough assessment, and more wherever that is known to mislead.
func (c Estimator) Examine(m *models.Model, criteria Criteria) (_ Measurements, err error) {
	defer xla.Recover(&err)
	a, err := c.Assess(m, true)
	if err != nil {
		return Measurements{}, err
	}
	if accept := criteria.Accept; a.Error > accept/nearAccept && a.Error < accept*nearAccept {
		dense := c
		dense.dense = true
		if a, err = dense.Assess(m, true); err != nil {
			return Measurements{}, err
		}
	}
	if a.Error <= criteria.Accept && (a.Undetermined() || a.Mode.Sensitivity > sensitive) {
		moved, err := c.inWindows(m)
		if err != nil {
			return Measurements{}, err
		}
		if moved != nil {
			a.Error, a.Mode.Bounded, a.Mode.Unresolved = max(a.Error, a.relative(moved)), true, false
		}
	}
	// Waves take a second or two, so a run that stopped at its tolerance has them only if it could fail.
	if a.Error <= criteria.Accept && a.Error > min(max(minErrorForWaves, 2*criteria.Tolerance), criteria.Accept/100) {
		moved, err := c.movedByWaves(m)
		if err != nil {
			return Measurements{}, err
		}
		a.Error = max(a.Error, a.relative(moved))
	}
	return a.Measurements, nil
}

// movedByWaves returns how far a step with waves to hand moves each field, or nil if the equations carry none.
// A network cannot bend into the waves that it has missed, so by itself it would not show them.
func (c Estimator) movedByWaves(m *models.Model) ([]float64, error) {
	waved, _ := c.WithWaves(c.sharpened(m), min(2*m.Parameters(), MaxAmplitudes/2), (ShortOverhang+LongOverhang)/2)
	if waved == nil {
		return nil, nil
	}
	s, _, err := c.linearise(m, waved)
	if err != nil {
		return nil, err
	}
	defer s.free()
	if s.invert == nil {
		return nil, nil
	}
	return s.fields.moved(s.gaussNewton()), nil
}
