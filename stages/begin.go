package stages

import (
	"cmp"
	"fmt"
	"math"
	"slices"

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
	s.Model.KeepUnknowns(firstGuesses(st.Problem))
	s.Model.MoveTo(st.Problem.Domain)
	s.Sizes = sizes(st.Problem, s.Model.Constants)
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
	unknowns := firstGuesses(st.Problem)
	s.Sizes = sizes(st.Problem, unknowns)
	s.Model = newModel(p, spec, s.Sizes, seedOf(st.Seed, "weights", s.Strategy.Attempt))
	s.Model.Constants = unknowns
	s.Round = st.firstRound(p, s)
}

// newModel returns a random model whose fields have these sizes.
func newModel(p *pde.Problem, spec models.Spec, sizes []models.Output, seed uint64) *models.Model {
	m := must(models.New(p, spec, seed))
	for _, size := range sizes {
		network, unit := m.Find(size.Field)
		m.Networks[network].Outputs[unit] = size
	}
	return m
}

// spec returns the stage's architecture, with what it leaves open chosen by the problem's size.
func (st *Stage) spec() models.Spec {
	spec, p := st.Model, st.Problem
	if spec.Hidden == nil {
		width := min(12+4*max(len(p.Domain.Axes)-1, 1)+2*(len(p.Fields)-1), 28)
		spec.Hidden = slices.Repeat([]int{max(width, len(spec.Scales))}, 3)
	}
	spec.Activation = cmp.Or(spec.Activation, "sin")
	if spec.Features == nil {
		spec.Features = features(p)
	}
	if spec.Kind == models.Mscale && spec.Scales == nil {
		spec.Scales = []float64{1, 2, 4, 8}
	}
	return spec
}

func (st *Stage) trainsSomething(trained int) error {
	if trained > 0 {
		return nil
	}
	return pde.Invalid(`stage %s: train = "sigma" needs at least two hidden layers: it trains the matrices between them`, st.Name)
}

// fieldValues returns an expression for each field.
func fieldValues(p *pde.Problem) (values []*pde.Expr) {
	for i := range p.Fields {
		values = append(values, pde.FieldValue(i, ""))
	}
	return values
}
