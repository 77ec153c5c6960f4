package stages

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/pde"
)

// weights returns the training weights. A stage that gives one gives them all: they are then plain factors of each
// term's mean square, and 1 where it is silent.
func (st *Stage) weights(p *pde.Problem, s *State) [][]float64 {
	weights := discretise.Weights(p, s.Model, s.Sizes)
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
