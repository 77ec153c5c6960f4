package experiments

import (
	"github.com/gopinn/gopinn/internal/memory"
	"github.com/gopinn/gopinn/pde"
)

// The limits on an experiment. Those on its expressions are in pde.
const (
	maxFileBytes  = 1 << 20
	maxValues     = 20_000
	maxDepth      = 32
	maxExtends    = 16
	maxDataBytes  = 128 << 20  // All the data, reference and table files together.
	maxSynthetic  = 20_000_000 // The numbers in all synthetic data, which is made anew for a stage with its own constants.
	maxParameters = 10_000_000
	maxLayers     = 100
	maxScales     = 1000 // Where hidden is left out, each layer has a unit for each.
	maxStages     = 256
	maxPoints     = 10_000_000 // Of one term.
	maxCount      = 1_000_000_000
	maxName       = 64
)

func tooLarge(name string, limit int) error {
	return pde.Invalid("%s is past the limit of %d MiB; name the right file, or thin this one", name, limit>>20)
}

// needs refuses a key whose rows would take more bytes than there is room for.
func (r *reader) needs(n *node, bytes int) {
	if r.err != nil {
		return
	}
	if err := memory.Check(bytes); err != nil {
		r.fail(n, "this %v; use fewer points, or allow more memory", err)
	}
}
