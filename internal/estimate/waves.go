package estimate

import (
	"slices"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
)

const (
	// MaxAmplitudes limits the amplitudes of waves beside a network.
	MaxAmplitudes = 4000
	// Waves with a longer period fit the domain's edges better, and as many of them span fewer frequencies. A short one
	// will do where they only correct a network.
	ShortOverhang, LongOverhang = 1.15, 1.5
)

// WithWaves returns a model with at most so many amplitudes of waves beside the network that has the most coordinates,
// and about the trace of their JᵀJ. It returns nil if the equations carry no waves.
func (c Estimator) WithWaves(m *models.Model, amplitudes int, overhang float64) (waved *models.Model, trace float64) {
	if len(c.Domain.Axes) > 3 || m.HasWaves() {
		return nil, 0
	}
	network, _ := m.Find(slices.MaxFunc(c.Fields, func(f, g expr.Field) int { return len(f.Axes) - len(g.Axes) }).Name)
	symbol := newSymbol(c.backend, c.Problem, m, c.sizes, network)
	vectors, trace := symbol.easiest(min(amplitudes, MaxParameters*9/10-m.Parameters())/(2*symbol.fields), overhang)
	if len(vectors) == 0 {
		return nil, 0
	}
	waved = m.Clone()
	waved.AddWaves(network, c.Domain, symbol.axes, vectors)
	return waved, trace
}
