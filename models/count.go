package models

import (
	"slices"

	"github.com/gopinn/gopinn/pde"
)

// Count returns the parameters of the model that New would make, and how many of them train after Restrict. It makes
// no weights, so it suits a model that may not fit in memory.
func Count(p *pde.Problem, spec Spec, train Train) (parameters, trained int, err error) {
	m := &Model{Train: train, Constants: FirstGuesses(p)}
	for _, fields := range groups(p) {
		inputs, err := inputsFor(p, fields[0].Axes, spec.Features)
		if err != nil {
			return 0, 0, err
		}
		n := Network{TrainScales: spec.TrainScales}
		widths := slices.Concat([]int{len(inputs)}, spec.Hidden, []int{len(fields)})
		for i, out := range widths[1:] {
			n.Layers = append(n.Layers, Layer{In: widths[i], Out: out})
		}
		m.Networks = append(m.Networks, n)
	}
	trained = len(m.Constants)
	for _, b := range m.slots() {
		hidden := b.Layer > 0 && b.Layer < len(spec.Hidden)
		switch {
		case !b.Trained:
		case b.Part == Weight:
			trained += b.Shape[0] * b.Shape[1]
		case b.Part == Bias, b.Part == Scale && b.Layer == 0, b.Part == Values && hidden:
			trained += b.Shape[0]
		}
	}
	return m.Parameters(), trained, nil
}
