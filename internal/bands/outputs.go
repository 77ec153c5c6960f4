package bands

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/outputs"
	"github.com/gopinn/gopinn/pde/expr"
)

// Outputs returns the problem's outputs. The error of each is as if those of all its points added up.
func (e *Errors) Outputs() ([]estimate.Output, error) {
	solution := outputs.New(e.host, e.problem).On(e.model)
	ofLeaves := func(points expr.Points, leaves ...*expr.Expr) ([][]float64, error) {
		all := slices.Clone(leaves)
		for _, leaf := range leaves {
			if leaf.Op == expr.OpField {
				leaf = expr.FieldValue(leaf.Index, "")
			}
			all = append(all, leaf)
		}
		errors, err := e.Of(points, all...)
		// The error that is carried from elsewhere varies at least as fast as its field does.
		for k := 0; k < len(leaves) && err == nil; k++ {
			if leaf := leaves[k]; leaf.Derivative != "" {
				wavenumber := solution.SizeOf(leaf, e.variations) / e.variations[leaf.Index]
				for i, carried := range errors[len(leaves)+k] {
					errors[k][i] = math.Hypot(errors[k][i], wavenumber*carried)
				}
			}
		}
		return errors, err
	}
	return solution.Outputs(outputs.Side(e.problem), e.variations, func(_ int, f outputs.Functional) (outputs.Error, error) {
		bound, err := f.Bound(ofLeaves)
		return outputs.Error{Numerical: outputMargin * bound}, err
	})
}
