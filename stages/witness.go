package stages

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/patches"
	"github.com/gopinn/gopinn/internal/windows"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// witness solves a network's problem again with patches, which do not share its blind spots, and says how far apart
// the two are. It returns nil if no patches can state the problem.
//
// Patches begin from the network, and so keep to the same solution where there are several. They fit any data anew. Failing
// that they march if they can, with any unknowns as the network found them.
func (n *network) witness(ctx context.Context, accept float64) (w *estimate.Witness, err error) {
	p := n.stage.Problem
	if p.HasData() && Unsuited(p) == "" {
		if w, err = n.solveAgain(ctx, p, accept); err != nil || w != nil && w.Sound() && !w.Undetermined() {
			return w, err
		}
	}
	switch forward := p.With(n.Model.UnknownValues()); {
	case windows.Unsuited(forward) == "":
		w, err = n.solveAgain(ctx, forward, accept)
	case Unsuited(p) == "" && !p.HasData():
		w, err = n.solveAgain(ctx, p, accept)
	}
	if w != nil && w.Undetermined() && p.HasData() {
		return nil, err // The data settle what the conditions leave open, or else a network's smoothness does.
	}
	return w, err
}

// solveAgain returns the witness of a problem, or nil if patches refuse it.
func (n *network) solveAgain(ctx context.Context, p *pde.Problem, accept float64) (*estimate.Witness, error) {
	st := &Stage{Kind: Pretrain, Problem: p, Model: models.Spec{Kind: models.Patched}, Tolerance: estimate.WitnessTolerance(accept), Accept: accept}
	fields := func(m *models.Model) func(expr.Points) ([][]float64, error) {
		return func(points expr.Points) ([][]float64, error) {
			return losses.Predict(n.backend.Host(), m, n.stage.Problem, points, discretise.FieldValues(p)...)
		}
	}
	t := unsaved(ctx, n.backend, st)
	err := t.state.beginPatches(st)
	if err == nil && t.state.Patches != nil {
		t.state.Model.Constants, t.state.Model.Spectrum = slices.Clone(n.Model.Constants), nil
		t.state.Model, err = patches.Fit(n.backend, p, t.state.Model, fields(n.Model))
	}
	if err == nil {
		err = t.loopWithinBudget()
	}
	w := &estimate.Witness{}
	if err == nil {
		w.Measurements, err = t.learner.examine(ctx, estimate.Criteria{})
	}
	if _, refused := errors.AsType[*pde.InputError](err); refused {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if f := t.state.Model.Fit; w.Noisy() { // The network takes its bands.
		n.Model.Fit = &models.Fit{Deviations: f.Deviations, Witness: t.state.Model.Patches}
	}
	return w, w.Compare(p, n.Sizes, fields(n.Model), fields(t.state.Model))
}

// unsaved returns the trainer of a stage of patches that only serves a network.
func unsaved(ctx context.Context, b *xla.Backend, st *Stage) *trainer {
	t := &trainer{stage: st, backend: b, state: &State{}, ctx: ctx, published: &State{}}
	t.observer = budget{t.state}
	return t
}

func (t *trainer) loopWithinBudget() error {
	err := t.loop(nil)
	if errors.Is(err, errSpent) {
		return t.loop(adapt.End{Why: err.Error()})
	}
	return err
}

var errSpent = errors.New("it has spent the work allowed")

// budget is the observer that ends a witness which has taken long enough.
type budget struct{ *State }

func (b budget) Step(Progress) error {
	work := math.Inf(1)
	if b.Patches != nil {
		work = b.Patches.Memory.Work
	} else if b.Windows != nil {
		work = b.Windows.Memory.Spent + b.Windows.March.Work
	}
	if work > adapt.WitnessWork {
		return errSpent
	}
	return nil
}

func (budget) Note(string)   {}
func (budget) Detail(string) {}
