package discretise

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// CompleteSpec returns an architecture with what it leaves open chosen by the problem's size.
func CompleteSpec(p *pde.Problem, spec models.Spec) models.Spec {
	if spec.Hidden == nil {
		width := min(12+4*max(len(p.Domain.Axes)-1, 1)+2*(len(p.Fields)-1), 28)
		spec.Hidden = slices.Repeat([]int{max(width, len(spec.Scales))}, 3)
	}
	spec.Activation = cmp.Or(spec.Activation, "sin")
	if spec.Features == nil {
		spec.Features = features(p)
	}
	if spec.Kind == models.Mscale && spec.Scales == nil {
		spec.Scales = []float64{1, 2, 4, 8}
	}
	return spec
}

// NewModel returns a random model whose fields have these sizes.
func NewModel(p *pde.Problem, spec models.Spec, sizes []models.Output, seed uint64) *models.Model {
	m := must(models.New(p, spec, seed))
	for _, size := range sizes {
		network, unit := m.Find(size.Field)
		m.Networks[network].Outputs[unit] = size
	}
	return m
}

// Sharpen adds to each network a first-layer unit at each centre, that many times as steep as those that it has.
func Sharpen(p *pde.Problem, m *models.Model, centres expr.Points, factor float64, seed uint64) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for i := range m.Perceptrons() {
		n := &m.Networks[i]
		inputs, scaled := losses.Inputs(p, *n, centres), make([][]float64, centres.Len())
		for _, input := range inputs {
			for j, v := range input {
				scaled[j] = append(scaled[j], v)
			}
		}
		n.Widen(rng, 0, scaled, factor*n.Steepness())
	}
}

// must panics at an error that only a fault of the program or its backend can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
