package models

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/geometry"
)

// wave is the activation of a network of waves: one layer of sines whose frequencies and phases never train. Its
// outputs add to those of the network that has the same fields.
const wave = "wave"

// Waves says that the network is one of waves.
func (n *Network) Waves() bool { return n.Activation == wave }

// AddWaves adds to a network's fields the sine and cosine of each wave vector, with no amplitude yet. The vectors are
// over these axes of the domain, each scaled to [-1, 1].
func (m *Model) AddWaves(network int, d *geometry.Domain, axes []int, vectors [][]float64) {
	n := Network{Activation: wave}
	for _, axis := range axes {
		n.Inputs = append(n.Inputs, coordinateInput(d.Axes[axis]))
	}
	for _, o := range m.Networks[network].Outputs {
		n.Outputs = append(n.Outputs, Output{Field: o.Field, Scale: o.Scale})
	}
	units, fields := 2*len(vectors), len(n.Outputs)
	first := Layer{In: len(axes), Out: units}
	for _, phase := range []float64{0, math.Pi / 2} {
		first.Weight = append(first.Weight, slices.Concat(vectors...)...)
		first.Bias = append(first.Bias, slices.Repeat([]float64{phase}, len(vectors))...)
	}
	n.Layers = []Layer{first, {In: units, Out: fields, Weight: make([]float64, fields*units), Bias: make([]float64, fields)}}
	m.Networks = append(m.Networks, n)
}

// HasWaves says that some network is one of waves.
func (m *Model) HasWaves() bool { return len(m.Perceptrons()) < len(m.Networks) }

// Perceptrons returns the model's own networks but those of waves, which come last.
func (m *Model) Perceptrons() []Network {
	if i := slices.IndexFunc(m.Networks, func(n Network) bool { return n.Waves() }); i >= 0 {
		return m.Networks[:i]
	}
	return m.Networks
}
