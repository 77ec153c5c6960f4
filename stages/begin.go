package stages

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// Begin returns the state before a stage's first step. A pretrain stage has no source.
func Begin(st *Stage, source *models.Model) (s *State, err error) {
	defer xla.Recover(&err)
	s = &State{}
	if st.Kind == Pretrain {
		s.fresh(st, st.Problem, st.spec())
		return s, nil
	}
	if err := source.Fits(st.Problem, st.Model); err != nil {
		return nil, fmt.Errorf("stage %s: %w", st.Name, err)
	}
	if st.Kind == Adapt {
		s.Model = source.Dense()
	} else {
		s.Model = source.Restrict(cmp.Or(st.Train, models.SVD))
	}
	s.Model.KeepUnknowns(scales.FirstGuesses(st.Problem))
	s.Model.MoveTo(st.Problem.Domain)
	s.Sizes = scales.Fields(st.Problem, s.Model.Constants)
	for i := range s.Sizes {
		size := &s.Sizes[i]
		old := s.Model.Output(size.Field)
		size.Correct(cmp.Or(old.Correction, 1))
		if math.Abs(math.Log2(size.Scale/old.Scale)) > 1.5 {
			s.Model.Rescale(*size)
		}
	}
	s.Round = st.firstRound(st.Problem, s)
	if st.Kind == Adapt {
		s.Round.Teacher = st.lesson(st.Problem, source, s.Model)
		return s, nil
	}
	s.Source = s.Model.Clone()
	return s, st.trainsSomething(len(s.Model.Theta()))
}

// fresh starts from random weights.
func (s *State) fresh(st *Stage, p *pde.Problem, spec models.Spec) {
	unknowns := scales.FirstGuesses(st.Problem)
	s.Sizes = scales.Fields(st.Problem, unknowns)
	s.Model = discretise.NewModel(p, spec, s.Sizes, discretise.Seed(st.Seed, "weights", s.Strategy.Attempt))
	s.Model.Constants = unknowns
	s.Round = st.firstRound(p, s)
}

// spec returns the stage's architecture.
func (st *Stage) spec() models.Spec { return discretise.CompleteSpec(st.Problem, st.Model) }

func (st *Stage) trainsSomething(trained int) error {
	if trained > 0 {
		return nil
	}
	return pde.Invalid(`stage %s: train = "sigma" needs at least two hidden layers: it trains the matrices between them`, st.Name)
}
