package run

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// How many points a model is scored on.
const (
	historyPoints = 1000
	finalPoints   = 20000
)

// Score is a model's distance from a reference, over all the fields that the reference gives.
type Score struct {
	RelL2   float64            `json:"rel_l2"` // ‖model − reference‖ / ‖reference‖.
	L1      float64            `json:"l1"`     // The mean of |model − reference|.
	ByField map[string]float64 `json:"rel_l2_by_field"`
}

// yardstick is a reference at fixed points. Scoring happens here, out of the reach of the stages.
type yardstick struct {
	problem *pde.Problem
	points  pde.Points
	fields  []int
	values  [][]float64
}

// newYardstick samples a stage's reference on a domain. It returns nil if that leaves nothing to compare with.
func newYardstick(s *experiments.Stage, domain *pde.Domain, n int) *yardstick {
	if s.Reference == nil {
		return nil
	}
	y := &yardstick{problem: s.Problem}
	if y.points, y.fields, y.values = s.Reference.Sample(domain, n); y.points.Len() == 0 || len(y.fields) == 0 {
		return nil
	}
	return y
}

// finalYardstick is on the stage's own domain, and has all the rows of a reference file.
func finalYardstick(s *experiments.Stage) *yardstick {
	if s.Reference == nil {
		return nil
	}
	if _, _, formula := s.Reference.At(s.Problem.Domain.Sample(1, 0)); !formula {
		return newYardstick(s, s.Problem.Domain, 0)
	}
	return newYardstick(s, s.Problem.Domain, finalPoints)
}

// measure returns the model's fields at the yardstick's points.
func (y *yardstick) measure(host *xla.Backend, m *models.Model) ([][]float64, error) {
	es := make([]*pde.Expr, len(y.fields))
	for i, field := range y.fields {
		es[i] = pde.FieldValue(field, "")
	}
	return losses.Predict(host, m, y.problem, y.points, es...)
}

// score returns nil for a nil yardstick.
func (y *yardstick) score(host *xla.Backend, m *models.Model) (*Score, error) {
	if y == nil {
		return nil, nil
	}
	got, err := y.measure(host, m)
	if err != nil {
		return nil, err
	}
	s := &Score{ByField: map[string]float64{}}
	var distance, size float64
	for i, want := range y.values {
		d, n := floats.Distance(got[i], want, 2), floats.Norm(want, 2)
		distance, size = math.Hypot(distance, d), math.Hypot(size, n)
		s.ByField[y.problem.Fields[y.fields[i]].Name] = d / n
		s.L1 += floats.Distance(got[i], want, 1) / float64(len(want)*len(y.values))
	}
	s.RelL2 = distance / size
	return s, nil
}
