package stages

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/models"
)

// widened returns the same function with more units in each hidden layer. Those of the first are steeper, and sit
// where the worst term misses most.
func (n *network) widened(units int) *models.Model {
	m, seed := n.Model.Clone(), discretise.Seed(n.stage.Seed, "widen", n.Round.Number)
	held, term := n.heldOut.Residuals(n.Optim.Theta), 0
	squares := func(term int) []float64 { return discretise.Squares(n.heldOut.Of(held, term)) }
	for i := range n.sampler.Terms {
		if !n.sampler.Fixed(i) && floats.Sum(squares(i)) > floats.Sum(squares(term)) {
			term = i
		}
	}
	discretise.Sharpen(n.sampler.Problem, m, worst(n.heldOutPoints()[term], squares(term), units, seed), newSteepness, seed)
	rng := rand.New(rand.NewPCG(seed, 1))
	for i := range m.Networks {
		network := &m.Networks[i]
		if len(network.Hidden()) == 1 && !network.Waves() {
			network.Align(units)
		}
		for layer := 1; layer < len(network.Layers)-1; layer++ {
			network.Widen(rng, layer, slices.Repeat([][]float64{make([]float64, network.Layers[layer].In)}, units), 1)
		}
	}
	return m
}

// corrected returns the same function with a new network for its error.
func (n *network) corrected(size float64) *models.Model {
	p := n.sampler.Problem
	spec := discretise.CompleteSpec(p, models.Spec{Features: n.stage.Model.Features})
	fresh := discretise.NewModel(p, spec, n.Sizes, discretise.Seed(n.stage.Seed, "correction", len(n.Model.Networks)))
	for _, network := range fresh.Networks {
		floats.Scale(correctionSteepness, network.Layers[0].Weight)
		floats.Scale(correctionSteepness, network.Layers[0].Bias)
	}
	return n.Model.Corrected(fresh, size)
}
