package stages

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/pde"
)

// resetRound gives the round the points that training on a problem begins with, and no teacher but patches that are kept.
func (s *State) resetRound(st *Stage, p *pde.Problem) {
	s.Network.Round = Round{
		Number: s.Network.Round.Number + 1, Began: s.Step, Weights: st.weights(p, s),
		Points: discretise.NewSampler(p).Draw(discretise.Seed(st.Seed, "training"), func(i int) int { return st.count(p, &p.Terms[i]) }),
	}
	if st.KeepTeacher {
		s.Network.Round.Teacher = s.Network.Lesson
	}
}

// count returns how many points a term trains on at first.
func (st *Stage) count(p *pde.Problem, t *pde.Term) int {
	if given, ok := st.Points[t.Name]; ok {
		return given
	}
	return discretise.DefaultCount(p, t)
}

// weights returns the training weights. A stage that gives one gives them all: they are then plain factors of each
// term's mean square, and 1 where it is silent.
func (st *Stage) weights(p *pde.Problem, s *State) [][]float64 {
	weights, m := discretise.Weights(p, s.Model, s.Sizes), s.Network.Memory
	for i, t := range p.Terms {
		for k := range weights[i] {
			if given, ok := st.Weights[t.Name]; ok {
				weights[i][k] = given
			} else if st.plainWeights() {
				weights[i][k] = 1
			} else if t.Kind == pde.Equation {
				weights[i][k] *= math.Pow(adapt.EquationWeightCut, float64(m.EquationWeightCuts))
			} else if t.Kind == pde.Data {
				weights[i][k] *= math.Pow(adapt.DataWeightCut, float64(m.DataWeightCuts))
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
