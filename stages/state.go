package stages

import (
	"slices"

	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde/expr"
)

// State is all that a stage's next step depends on.
type State struct {
	Model *models.Model
	// Sizes holds, by field, the level and the size that the weights assume.
	Sizes    []models.Output
	Step     int
	Reported int // The last step that the observer saw.

	// Exactly one of these is set.
	Network *NetworkState
	Patches *PatchState
	Windows *WindowState
	Outcome *Outcome
}

// NetworkState is the part of a State that a network needs while it trains. Its slices are replaced, never written into.
type NetworkState struct {
	Source *models.Model // What a finetune stage began from.
	Lesson expr.Points   // What patches teach each fresh network, as a Round's Teacher.
	Round  Round

	Optim   optim.State // It has no Theta until the round begins.
	Damping float64     // LM's, carried into the round.
	Work    float64     // Spent on LM's steps.

	Memory adapt.Memory
}

// Round is a loss that stays fixed for some steps.
type Round struct {
	Number  int
	Began   int           // The stage's step when it did.
	Points  []expr.Points // By term of the problem.
	Weights [][]float64   // By term and residual.
	Teacher expr.Points   // With the teacher's fields as Measured; empty once it is released.
}

// Resumable says that the state has a model, and what training it needs.
func (s *State) Resumable() bool {
	return s.Model != nil && (s.Network != nil || s.Patches != nil || s.Windows != nil)
}

func (s *State) taughtByPatches() bool { return s.Network != nil && s.Network.Lesson.Len() > 0 }

// clone returns a state that stays as it is while this one trains on.
func (s *State) clone() *State {
	c := *s
	c.Model, c.Sizes = s.Model.Clone(), slices.Clone(s.Sizes)
	if s.Network != nil {
		c.Network = new(*s.Network)
	}
	if s.Patches != nil {
		c.Patches = new(*s.Patches)
	}
	if s.Windows != nil {
		c.Windows = new(*s.Windows)
	}
	return &c
}

// present returns a copy of the model.
func (s *State) present() adapt.Candidate {
	return adapt.Candidate{Model: s.Model.Clone(), Sizes: slices.Clone(s.Sizes)}
}

// take makes a copy of a candidate the model.
func (s *State) take(c adapt.Candidate) { s.Model, s.Sizes = c.Model.Clone(), slices.Clone(c.Sizes) }

// finish keeps only what a finished stage needs, and completes its outcome.
func (s *State) finish(o Outcome) {
	o.Steps, o.Parameters, o.Trainable = s.Step, s.Model.Parameters(), s.Model.Trainable()
	*s = State{Model: s.Model, Sizes: s.Sizes, Step: s.Step, Outcome: &o}
}
