package estimate

import (
	"slices"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// Examine makes the measurements for a verdict: a thorough assessment, and one with waves if that might have missed some.
func (c Estimator) Examine(m *models.Model, criteria Criteria) (_ Measurements, err error) {
	defer xla.Recover(&err)
	a, err := c.Assess(m, true)
	if err != nil {
		return Measurements{}, err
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
	if len(c.Domain.Axes) > 3 || m.HasWaves() {
		return nil, nil
	}
	waved := c.sharpened(m)
	network, _ := m.Find(slices.MaxFunc(c.Fields, func(f, g expr.Field) int { return len(f.Axes) - len(g.Axes) }).Name)
	symbol := newSymbol(c.backend, c.Problem, waved, c.sizes, network)
	vectors := symbol.easiest(min(2*m.Parameters(), maxAmplitudes, MaxParameters*9/10-waved.Parameters()) / (2 * symbol.fields))
	if len(vectors) == 0 {
		return nil, nil
	}
	waved.AddWaves(network, c.Domain, symbol.axes, vectors)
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
