package stages

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// Begin returns the state before a stage's first step. A pretrain stage has no source. One that may take any kind
// takes a network if patches cannot tile its domain.
func Begin(st *Stage, source *models.Model) (s *State, err error) {
	defer xla.Recover(&err)
	if st.BeginsWithPatches() {
		s = &State{}
		if err = s.beginPatches(st); err == nil {
			return s, nil
		}
		if _, refused := errors.AsType[*pde.InputError](err); !refused || !st.mayHandOver() {
			return nil, err
		}
	}
	s = &State{}
	if err := s.beginNetwork(st, source); err != nil {
		return nil, err
	}
	return s, nil
}

// mayHandOver says that a network may take over from patches. It could not without fields for the fluxes that jump.
func (st *Stage) mayHandOver() bool { return st.AnyKind && st.Problem.Fluxes == nil }

// beginNetwork starts the training of a network at the state's step.
func (s *State) beginNetwork(st *Stage, source *models.Model) (err error) {
	n := &NetworkState{Memory: adapt.Memory{Phase: adapt.Training, Reviewed: s.Step, Since: s.Step}}
	s.Network = n
	if source != nil {
		if err := CheckSource(st, source); err != nil {
			return err
		}
	}
	teacher := source
	if st.Kind == Pretrain {
		if teacher, err = st.nearestMode(); err != nil {
			return err
		}
	}
	switch {
	case teacher == nil:
		s.randomise(st, st.Problem, st.firstSpec(), scales.FirstGuesses(st.Problem))
	case teacher.Patches != nil:
		found := models.Model{Constants: slices.Clone(teacher.Constants)}
		found.KeepUnknowns(scales.FirstGuesses(st.Problem))
		s.randomise(st, st.Problem, st.firstSpec(), found.Constants)
	default:
		s.inherit(st, source)
		teacher = s.Model
	}
	s.resetRound(st, st.Problem)
	switch {
	case st.Kind != Finetune && teacher != nil:
		n.Round.Teacher, err = st.teacherPoints(st.Problem, cmp.Or(source, teacher).TrainedOn(), teacher)
		if teacher.Patches != nil {
			n.Lesson = n.Round.Teacher
		}
	case st.Kind == Finetune:
		n.Source = s.Model.Clone()
	}
	if st.searches(s) {
		n.Memory.Phase, n.Memory.MostParameters = adapt.Trying, AffordableParameters()
	}
	return err
}

// randomise makes a new network for a part of the stage's problem.
func (s *State) randomise(st *Stage, p *pde.Problem, spec models.Spec, unknowns []models.Unknown) {
	s.Sizes = scales.Fields(st.Problem, unknowns)
	s.Model = discretise.NewModel(p, spec, s.Sizes, discretise.Seed(st.Seed, "weights", s.Network.Memory.Attempt))
	s.Model.Constants = unknowns
}

// inherit takes another stage's function, scaled for this stage's problem.
func (s *State) inherit(st *Stage, source *models.Model) {
	s.Model = source.Restrict(st.train())
	s.Model.Fit = nil
	s.Model.KeepUnknowns(scales.FirstGuesses(st.Problem))
	s.Model.MoveTo(st.Problem.Domain)
	s.Sizes = scales.Fields(st.Problem, s.Model.Constants)
	for i := range s.Sizes {
		size := &s.Sizes[i]
		old := s.Model.Output(size.Field)
		size.Correct(cmp.Or(old.Correction, 1))
		// A size need only be roughly right, so a near one is no change.
		if math.Abs(math.Log2(size.Scale/old.Scale)) > 1.5 {
			s.Model.Rescale(*size)
		}
	}
}

// spec returns the architecture of the stage's network.
func (st *Stage) spec() models.Spec {
	spec := discretise.CompleteSpec(st.Problem, st.Model.ForNetwork())
	if st.manyDimensions() > 0 && st.Model.Hidden == nil {
		spec.Factor = discretise.Factor(st.Problem)
	}
	return spec
}

// firstSpec returns that of the first network that the stage tries.
func (st *Stage) firstSpec() models.Spec {
	return adapt.Network{Given: st.Model, Default: st.spec(), Dimensions: st.manyDimensions()}.Attempts()[0]
}

// manyDimensions returns those of space, if the stage searches for a network in more of them than patches serve, or else 0.
func (st *Stage) manyDimensions() int {
	if n := len(st.Problem.Domain.Space()); st.Automatic && n > legendre.MaxAxes {
		return n
	}
	return 0
}

// train returns what the stage trains.
func (st *Stage) train() models.Train {
	if st.Kind == Finetune {
		return cmp.Or(st.Train, models.SVD)
	}
	return models.All
}
