package models

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde/geometry"
)

// The methods here change a model and leave its function as it is, to rounding.

// MoveTo records that the model is trained on another domain, and scales the inputs to that if the first layer trains.
func (m *Model) MoveTo(d *geometry.Domain) {
	m.Domain = Bounds(d)
	for network, n := range m.Networks {
		if !m.trains(network, 0, Weight) {
			continue
		}
		l := n.Layers[0]
		for i, old := range n.Inputs {
			axis := slices.IndexFunc(d.Axes, func(a geometry.Axis) bool { return a.Name == old.Expression })
			if axis < 0 || old.Feature {
				continue
			}
			n.Inputs[i] = coordinateInput(d.Axes[axis])
			for unit := range l.Out {
				l.Bias[unit] += l.Weight[unit*l.In+i] * (n.Inputs[i].Centre - old.Centre) / old.Radius
				l.Weight[unit*l.In+i] *= n.Inputs[i].Radius / old.Radius
			}
		}
	}
}

// Rescale gives a field another shift and scale, if the last layer trains.
func (m *Model) Rescale(to Output) {
	network, unit := m.Find(to.Field)
	n := &m.Networks[network]
	if !m.trains(network, len(n.Layers)-1, Weight) {
		return
	}
	l, old := n.Layers[len(n.Layers)-1], n.Outputs[unit]
	floats.Scale(old.Scale/to.Scale, l.Weight[unit*l.In:][:l.In])
	l.Bias[unit] = (l.Bias[unit]*old.Scale + (old.Shift - to.Shift)) / to.Scale
	n.Outputs[unit] = to
}

// Corrected returns the model with the networks of another added to it, which alone then train. They begin at zero, and
// have the size of this share of each field's.
func (m *Model) Corrected(by *Model, share float64) *Model {
	c := m.Dense()
	c.Train = Correction
	for _, n := range by.Clone().Networks {
		for i, o := range n.Outputs {
			n.Outputs[i] = Output{Field: o.Field, Scale: share * m.Output(o.Field).Scale}
		}
		clear(n.Layers[len(n.Layers)-1].Weight)
		n.Corrects = true
		c.Networks = append(c.Networks, n)
	}
	return c
}

// KeepUnknowns makes the model's unknowns these. The ones that it had keep their values.
func (m *Model) KeepUnknowns(next []Unknown) {
	for _, old := range m.Constants {
		if i := slices.IndexFunc(next, func(u Unknown) bool { return u.Name == old.Name }); i >= 0 {
			next[i] = old
		}
	}
	m.Constants = next
}

// Steepness returns the root mean square length of the first layer's rows, scales included.
func (n *Network) Steepness() float64 {
	l, sum := n.Layers[0], 0.0
	for unit := range l.Out {
		length := floats.Norm(l.Weight[unit*l.In:][:l.In], 2)
		if l.Scale != nil {
			length *= l.Scale[unit]
		}
		sum += length * length
	}
	return math.Sqrt(sum / float64(l.Out))
}

// Widen adds units to a hidden layer of an unfactored network, one for each centre: a point in the layer's inputs,
// where the unit turns over about that steeply. The next layer ignores them until training makes it listen.
func (n *Network) Widen(rng *rand.Rand, layer int, centres [][]float64, steepness float64) {
	l, next := &n.Layers[layer], &n.Layers[layer+1]
	for _, centre := range centres {
		l.addUnit(rng, centre, steepness)
		if l.Scale != nil {
			l.Scale = append(l.Scale, 1)
		}
	}
	var padded []float64
	for row := range slices.Chunk(next.Weight, next.In) {
		padded = append(append(padded, row...), make([]float64, len(centres))...)
	}
	l.Out += len(centres)
	next.Weight, next.In = padded, l.Out
}

// Align turns the last units of a network of one hidden layer, which it still ignores, to the directions of its strongest.
// Its error varies along those, and in many dimensions a random direction is square to them all.
func (n *Network) Align(units int) {
	first, last := n.Layers[0], n.Layers[1]
	weakness, order := make([]float64, first.Out), make([]int, first.Out)
	for i, w := range last.Weight {
		weakness[i%last.In] -= w * w
	}
	floats.ArgsortStable(weakness, order)
	row := func(unit int) []float64 { return first.Weight[unit*first.In:][:first.In] }
	for k, strong := range order[:units] {
		w := row(first.Out - units + k)
		floats.ScaleTo(w, floats.Norm(w, 2)/floats.Norm(row(strong), 2), row(strong))
	}
}
