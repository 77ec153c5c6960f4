package stages

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
)

// naturalWeights returns, by term and residual, one over the square of how far fields of these sizes move it.
func naturalWeights(p *pde.Problem, unknowns []models.Unknown, sizes []models.Output, fineness float64) (weights [][]float64) {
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

// trainingWeights are the natural weights with lengths that suit a model.
func trainingWeights(p *pde.Problem, m *models.Model, sizes []models.Output) [][]float64 {
	// With no time to carry errors along, a steady problem does better when its derivatives weigh less.
	fineness := 1.0
	if marchAxis(p) < 0 {
		fineness = 4
	}
	weights := naturalWeights(p, m.Constants, sizes, fineness)
	if !m.HasWaves() {
		return weights
	}
	// A condition on the slope of short waves would outweigh the equations so far as to lose them in its rounding.
	for i, fine := range naturalWeights(p, m.Constants, sizes, m.Networks[len(m.Networks)-1].Steepness()) {
		if p.Terms[i].Kind == pde.Condition {
			weights[i] = fine
		}
	}
	return weights
}

// weights returns the training weights. A stage that gives one gives them all: they are then plain factors of each
// term's mean square, and 1 where it is silent.
func (st *Stage) weights(p *pde.Problem, s *State) [][]float64 {
	weights := trainingWeights(p, s.Model, s.Sizes)
	for i, t := range p.Terms {
		for k := range weights[i] {
			if given, ok := st.Weights[t.Name]; ok {
				weights[i][k] = given
			} else if st.plainWeights() {
				weights[i][k] = 1
			} else if t.Kind == pde.Equation {
				weights[i][k] *= math.Pow(0.1, float64(s.Strategy.Eased))
			} else if t.Kind == pde.Data {
				weights[i][k] *= math.Pow(0.01, float64(s.Tightened))
			}
		}
	}
	return weights
}

func (st *Stage) plainWeights() bool {
	return slices.ContainsFunc(st.Problem.Terms, func(t pde.Term) bool {
		_, given := st.Weights[t.Name]
		return given
	})
}
