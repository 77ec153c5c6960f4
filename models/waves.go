package models

import (
	"slices"
)

// wave is the activation of a network of waves: one layer of sines whose frequencies and phases never train. Its
// outputs add to those of the network that has the same fields.
const wave = "wave"

// Waves says that the network is one of waves.
func (n *Network) Waves() bool { return n.Activation == wave }

// HasWaves says that some network is one of waves.
func (m *Model) HasWaves() bool {
	return slices.ContainsFunc(m.Networks, func(n Network) bool { return n.Waves() })
}

// Perceptrons returns the model's own networks but those of waves and the corrections, which come last.
func (m *Model) Perceptrons() []Network {
	if i := slices.IndexFunc(m.Networks, func(n Network) bool { return n.Waves() || n.Corrects }); i >= 0 {
		return m.Networks[:i]
	}
	return m.Networks
}
