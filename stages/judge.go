package stages

import (
	"context"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/xla"
)

// Judge adds the verdict to a finished stage. If ctx ends first it soon returns that error.
func Judge(ctx context.Context, b *xla.Backend, st *Stage, s *State) error {
	var verdict *Verdict
	finished := s.clone()
	err := b.Do(ctx, func(b *xla.Backend) (err error) {
		l, err := newLearner(b, st, finished)
		if err == nil {
			verdict, err = st.judge(ctx, l)
		}
		return err
	})
	if err == nil {
		s.Outcome.Verdict = verdict
	}
	return err
}

// CutShort says that a stage was abandoned under another Accept, and would have trained on under this one.
func CutShort(st *Stage, s *State) bool {
	return !st.abandons() && (s.Outcome != nil && s.Outcome.Abandoned || s.Network != nil && s.Network.Memory.Abandoned)
}

func (st *Stage) judge(ctx context.Context, l learner) (*Verdict, error) {
	criteria := estimate.Criteria{Accept: st.Accept, Tolerance: st.Tolerance, Advice: st.advice(l)}
	measured, err := l.examine(ctx, criteria)
	if err != nil {
		return nil, err
	}
	verdict := estimate.Decide(measured, criteria)
	return &verdict, nil
}

// advice says how a stage might be solved better.
func (st *Stage) advice(l learner) string {
	if _, marched := l.(*marcher); marched {
		return "Set a tolerance, so that the windows are made tighter. If small errors grow fast, as in chaos, shorten the time."
	}
	if _, patched := l.(*refiner); patched {
		if st.Tolerance > st.Accept {
			return "Lower tolerance below accept, so that the patches are refined further."
		}
		if st.Problem.HasData() {
			return "Give better first guesses, or set a tolerance below accept, so that the patches are refined further."
		}
		return `Smooth any source or condition that makes the solution unbounded there, or try a network, with kind = "mlp" under [model].`
	}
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
