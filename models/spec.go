package models

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/internal/jet"
	"github.com/gopinn/gopinn/pde"
)

// Spec describes a model's architecture. What is left zero is chosen by the stage that builds it.
type Spec struct {
	Kind       string    // mlp, mscale or patches.
	Hidden     []int     // The width of each hidden layer.
	Activation string    // tanh, swish, sin or relu3.
	Scales     []float64 // For mscale: the first layer's units are shared out among these factors.
	// TrainScales lets the scales train.
	TrainScales bool
	// Init is "xavier" for the papers' Xavier weights with zero biases.
	Init string
	// Features are expressions of the coordinates that the network receives beside them, such as norm(x).
	// Nil leaves the choice to the stage, and empty is none.
	Features []string
	Factor   string // As a Model's. No file gives it.
}

// The kinds of model, and the one initialisation that has a name.
const (
	Patched = "patches"
	MLP     = "mlp"
	Mscale  = "mscale"
	Xavier  = "xavier"
)

// Train names the parameters that train.
type Train string

// The choices of what trains. Unknowns train under all of them.
const (
	Sigma  Train = "sigma"  // The hidden matrices' singular values.
	SVD    Train = "svd"    // Those, the first and last layers, and the biases.
	Frozen Train = "frozen" // The same without the singular values.
	Last   Train = "last"   // The last layer.
	All    Train = "all"
	// Correction is the latest networks that correct the others. No file can ask for it.
	Correction Train = "correction"
)

func activations() map[string]jet.Function {
	return map[string]jet.Function{"tanh": jet.Tanh, "swish": jet.Swish, "sin": jet.Sin, "relu3": jet.ReLU3}
}

// Activation returns the function of that name, or nil.
func Activation(name string) jet.Function {
	if name == wave {
		return jet.Waves
	}
	return activations()[name]
}

// ForNetwork returns the spec of a stage that has a network, whose kind is left open if the file asks for patches.
func (s Spec) ForNetwork() Spec {
	if s.Kind == Patched {
		s.Kind = ""
	}
	return s
}

// Validate refuses settings that do not exist or would be ignored.
func (s Spec) Validate() error {
	for _, c := range []struct {
		key, value string
		choices    []string
	}{
		{"kind", s.Kind, []string{MLP, Mscale, Patched}},
		{"activation", s.Activation, slices.Sorted(maps.Keys(activations()))},
		{"init", s.Init, []string{Xavier}},
	} {
		if c.value != "" && !slices.Contains(c.choices, c.value) {
			return pde.Invalid("%s %q is not one of: %s", c.key, c.value, strings.Join(c.choices, ", "))
		}
	}
	switch {
	case slices.ContainsFunc(s.Hidden, func(width int) bool { return width < 1 }):
		return pde.Invalid("hidden needs a width of at least 1 for each layer")
	case s.Kind != Mscale && (len(s.Scales) > 0 || s.TrainScales):
		return pde.Invalid(`scales and train_scales need kind = "mscale"`)
	case slices.ContainsFunc(s.Scales, func(a float64) bool { return !(a > 0) || math.IsInf(a, 0) }):
		return pde.Invalid("scales must be positive and finite")
	case len(s.Hidden) > 0 && len(s.Scales) > s.Hidden[0]:
		return pde.Invalid("there are %d scales for a first layer of %d units: widen it", len(s.Scales), s.Hidden[0])
	}
	return nil
}
