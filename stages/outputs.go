package stages

import (
	"context"

	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/internal/bands"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// withOutputs adds the outputs to the measurements of a model whose solver has no dual solution to judge them by.
func withOutputs(m estimate.Measurements, host *xla.Backend, model *models.Model, p *pde.Problem) (estimate.Measurements, error) {
	if len(p.Outputs) == 0 {
		return m, nil
	}
	errors, err := bands.New(host, model, p, m.Score())
	if err != nil {
		return m, err
	}
	_ = errors.Refine() // Where it fails, the verdict does too, and the rough errors will do.
	m.Outputs, err = errors.Outputs(m.Profile)
	return m, err
}

// Reopen returns a state in which a finished stage goes on, if some outputs of its verdict need finer patches or windows.
// Otherwise it returns nil.
func Reopen(ctx context.Context, b *xla.Backend, st *Stage, s *State, outputs []estimate.Output) (reopened *State, err error) {
	v := s.Outcome.Verdict
	if e := s.Model.Evolution(); e != nil && st.windowPolicy().Reopens(v.EstimatedError, estimate.WorstOutput(outputs), st.Accept) {
		again := &State{Step: s.Step, Reported: s.Step}
		if err := again.beginWindows(st); err != nil {
			return nil, err
		}
		again.Model.Evolution().Pass, again.Windows.Reviewed = e.Pass+1, s.Step
		return again, nil
	}
	if s.Model.Patches == nil || s.Model.Evolution() != nil || !(adapt.Patches{Tolerance: st.Tolerance}).Reopens(v.EstimatedError, estimate.WorstOutput(outputs)) {
		return nil, nil
	}
	next := &State{Sizes: s.Sizes, Step: s.Step, Reported: s.Step, Patches: &PatchState{Reviewed: s.Step, Memory: adapt.ReopenedPatchMemory(s.Model, v.EstimatedError)}}
	err = b.Do(ctx, func(b *xla.Backend) error {
		solver, err := newSolver(b, st, s)
		if err == nil {
			next.Model, err = solver.Plain(s.Model)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return next, nil
}
