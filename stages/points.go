package stages

import (
	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/pde"
)

// count returns how many points a term trains on at first.
func (st *Stage) count(p *pde.Problem, t *pde.Term) int {
	if given, ok := st.Points[t.Name]; ok {
		return given
	}
	return discretise.DefaultCount(p, t)
}

// firstRound returns the round that training on a problem begins with.
func (st *Stage) firstRound(p *pde.Problem, s *State) Round {
	return Round{
		Number:  s.Round.Number + 1,
		Points:  discretise.NewSampler(p).Draw(discretise.Seed(st.Seed, "training"), func(i int) int { return st.count(p, &p.Terms[i]) }),
		Weights: st.weights(p, s),
	}
}
