package stages

import (
	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/xla"
)

// Judge adds the verdict to a finished stage.
func Judge(b *xla.Backend, st *Stage, s *State) (err error) {
	s.Outcome.Verdict, err = judge(b, st, s)
	return err
}

func judge(b *xla.Backend, st *Stage, s *State) (*Verdict, error) {
	criteria := estimate.Criteria{Accept: st.Accept, Tolerance: st.Tolerance, Advice: st.advice()}
	measured, err := estimate.New(b, discretise.NewSampler(st.Problem), s.Sizes, discretise.Seed(st.Seed, "verdict")).Examine(s.Model, criteria)
	if err != nil {
		return nil, err
	}
	verdict := estimate.Decide(measured, criteria)
	return &verdict, nil
}

// advice says how a stage might be solved better.
func (st *Stage) advice() string {
	for _, o := range st.Optimizers {
		if o.Steps > 0 {
			return "Allow more steps, or leave out [model], [[stages]] and optimizer, so that gopinn chooses them."
		}
	}
	if !st.Automatic {
		return "Give it a larger network or more points, or leave out [model] and [[stages]], so that gopinn chooses them."
	}
	return "If the solution is steep, fast or unbounded there, solve on a smaller domain or a shorter time, or use a classical solver."
}
