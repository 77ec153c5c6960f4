package scales

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
)

// Weights returns, by term and residual, one over the square of how far fields of these sizes move it.
func Weights(p *pde.Problem, unknowns []models.Unknown, sizes []models.Output, fineness float64) (weights [][]float64) {
	flat := slices.Clone(sizes)
	for i := range flat {
		flat[i].Scale = 0
	}
	for _, term := range probes(p, unknowns) {
		var byResidual []float64
		for _, b := range term {
			b.fineness = fineness
			varied := b.at(sizes)
			size := distance(varied, b.at(flat))
			if size == 0 { // Not defined for flat fields, or of the unknowns alone.
				size = distance(varied, nil)
			}
			if size == 0 {
				size = 1
			}
			if b.values.Points.Weight != nil { // An integral is its mean times the volume.
				size *= stat.Mean(b.values.Points.Weight, nil) * float64(b.values.Points.Group)
			}
			byResidual = append(byResidual, 1/(size*size))
		}
		weights = append(weights, byResidual)
	}
	return weights
}
