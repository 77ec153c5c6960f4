package stages

import (
	"context"
	"errors"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/patches"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// solver is what a refiner needs of a patches.Solver or a patches.ModeSolver.
type solver interface {
	Step(*models.Model, patches.Attempt) (*models.Model, patches.Step, error)
	Assess(m *models.Model, load float64) (*patches.Assessment, error)
	Reassess(*models.Model) (*patches.Assessment, error)
	Examine(*patches.Assessment) (estimate.Measurements, error)
	Refine(*models.Model, []patches.Refinement) (*models.Model, error)
	Plain(*models.Model) (*models.Model, error)
	Refit(m *models.Model, f *models.Fit) (*models.Model, error)
	Restart(*models.Model) *models.Model
	LeastWidths() []float64
}

func newSolver(b *xla.Backend, st *Stage, s *State) (solver, error) {
	if s.Model.Spectrum == nil {
		return patches.New(b, st.Problem, s.Sizes)
	}
	return patches.NewModeSolver(b, st.Problem)
}

// seeksModes says that the problem is a linear one for a list of eigenvalues, or for the one nearest to a guess.
func (st *Stage) seeksModes() bool {
	_, err := st.Problem.Pencil()
	return err == nil
}

// HasTeacher says that the stage's loss may have that term.
func (st *Stage) HasTeacher() bool {
	return st.Kind == Adapt || st.Kind == Pretrain && !st.BeginsWithPatches() && st.seeksModes()
}

// checkModes refuses to seek a list of modes with a network.
func (st *Stage) checkModes() error {
	if st.Problem.Modes() == 0 || st.BeginsWithPatches() {
		return nil
	}
	const instead = `give the eigenvalue a start in place of modes, and add a condition such as "integral(u^2) = 1"`
	if why := Unsuited(st.Problem); why != "" {
		return pde.Invalid("only patches find a list of modes, and the problem %s. For one mode from a network, %s", why, instead)
	}
	return pde.Invalid("only patches find a list of modes: leave out [model], [[stages]], optimizer, points, weights, resample and precision. "+
		"For one mode from a network, %s", instead)
}

// nearestMode returns rough patches of the mode whose eigenvalue is nearest to the first guess, to teach a new network,
// which would otherwise drift to a smoother one. It returns nil for any other problem, or if patches cannot find it.
func (st *Stage) nearestMode() (*models.Model, error) {
	const roughly = 1e-4
	if !st.seeksModes() || Unsuited(st.Problem) != "" {
		return nil, nil
	}
	host, err := xla.Open("go")
	if err != nil {
		return nil, err
	}
	defer host.Close()
	t := unsaved(context.Background(), host, &Stage{Kind: Pretrain, Problem: st.Problem, Model: models.Spec{Kind: models.Patched}, Tolerance: roughly, Accept: st.Accept})
	if err = t.state.beginPatches(t.stage); err == nil {
		err = t.loopWithinBudget()
	}
	if _, refused := errors.AsType[*pde.InputError](err); refused || err == nil && (len(t.state.Model.Modes()) == 0 || t.state.Outcome.Abandoned) {
		return nil, nil
	}
	return t.state.Model, err
}
