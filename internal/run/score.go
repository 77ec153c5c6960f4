package run

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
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

	// NRMSE is the worst field's root mean square error over its standard deviation. Unlike the figures above, it
	// does not change with a field's offset or unit.
	NRMSE        float64            `json:"nrmse"`
	NRMSEByField map[string]float64 `json:"nrmse_by_field"`

	// NotReached counts the points at times for which the model has no solution. In the figures above each is wrong by
	// the reference's root mean square, and RelL2Reached leaves them out.
	NotReached   int     `json:"not_reached,omitzero"`
	RelL2Reached float64 `json:"rel_l2_reached,omitzero"`
}

// yardstick is a reference at fixed points. Scoring happens here, out of the reach of the stages.
type yardstick struct {
	problem *pde.Problem
	points  expr.Points
	fields  []int
	values  [][]float64
	sizes   []float64 // How much each field varies. Without them a score has no NRMSE.
}

// newYardstick samples a stage's reference on a domain. It returns nil if that leaves nothing to compare with.
func newYardstick(s *experiments.Stage, domain *geometry.Domain, n int) *yardstick {
	if s.Reference == nil {
		return nil
	}
	y := &yardstick{problem: s.Problem}
	if y.points, y.fields, y.values = s.Reference.Sample(domain, n); y.points.Len() == 0 || len(y.fields) == 0 {
		return nil
	}
	return y
}

// finalYardstick is on the stage's own domain, has all the rows of a reference file, and gives the NRMSE too.
func finalYardstick(s *experiments.Stage) *yardstick {
	if s.Reference == nil {
		return nil
	}
	n := finalPoints
	if _, _, formula := s.Reference.At(s.Problem.Domain.Sample(1, 0)); !formula {
		n = 0
	}
	y := newYardstick(s, s.Problem.Domain, n)
	if y == nil {
		return nil
	}
	natural := scales.Fields(s.Problem, scales.FirstGuesses(s.Problem))
	for i, values := range y.values {
		y.sizes = append(y.sizes, referenceVariation(s.Problem.Existing(y.fields[i], y.points, values), natural[y.fields[i]].Scale))
	}
	return y
}

// referenceVariation returns a field's standard deviation. If that is only rounding, its natural size stands in: how
// much the problem's equations and conditions suggest that it varies.
func referenceVariation(values []float64, natural float64) float64 {
	if mean, size := stat.PopMeanStdDev(values, nil); size > max(1e-13*math.Abs(mean), 1e-10*natural) {
		return size
	}
	return natural
}

// measure returns the model's fields at the yardstick's points.
func (y *yardstick) measure(ctx context.Context, host *xla.Backend, m *models.Model) ([][]float64, error) {
	es := make([]*expr.Expr, len(y.fields))
	for i, field := range y.fields {
		es[i] = y.problem.Value(field)
	}
	var values [][]float64
	if err := host.Do(ctx, func(host *xla.Backend) (err error) {
		values, err = losses.Predict(host, m, y.problem, y.points, es...)
		return err
	}); err != nil {
		return nil, err
	}
	return values, nil
}

// score returns nil for a nil yardstick.
func (y *yardstick) score(ctx context.Context, host *xla.Backend, m *models.Model) (*Score, error) {
	if y == nil {
		return nil, nil
	}
	got, err := y.measure(ctx, host, m)
	if err != nil {
		return nil, err
	}
	return y.compare(got, m.Reached(y.problem, y.points)), nil
}

// compare scores the values of the fields at the yardstick's points, of which only some may have been reached.
func (y *yardstick) compare(got [][]float64, reached []bool) *Score {
	all := slices.Repeat([]bool{true}, y.points.Len())
	if !slices.Contains(reached, false) {
		return y.distances(got, all)
	}
	filled := make([][]float64, len(got))
	for i, want := range y.values {
		own := y.existing(i, all, want)[0]
		size := floats.Norm(own, 2) / math.Sqrt(float64(len(own)))
		filled[i] = slices.Clone(got[i])
		for j := range want {
			if !reached[j] {
				filled[i][j] = want[j] + size
			}
		}
	}
	s, known := y.distances(filled, all), expr.Points{X: y.values}.Keep(reached)
	s.NotReached, s.RelL2Reached = len(reached)-known.Len(), math.NaN()
	if known.Len() > 0 {
		s.RelL2Reached = y.distances(got, reached).RelL2
	}
	return s
}

// existing returns some columns at those of the marked points where one of the yardstick's fields exists.
func (y *yardstick) existing(i int, marked []bool, columns ...[]float64) [][]float64 {
	kept := y.problem.Within(y.points, y.problem.Fields[y.fields[i]].Region)
	for j := range kept {
		kept[j] = kept[j] && marked[j]
	}
	return expr.Points{X: columns}.Keep(kept).X
}

// distances scores the values at the marked points.
func (y *yardstick) distances(all [][]float64, marked []bool) *Score {
	s := &Score{ByField: map[string]float64{}, NRMSEByField: map[string]float64{}}
	var distance, size float64
	for i := range y.values {
		own := y.existing(i, marked, all[i], y.values[i])
		got, want := own[0], own[1]
		name, count := y.problem.Fields[y.fields[i]].Name, float64(len(want))
		d, n := floats.Distance(got, want, 2), floats.Norm(want, 2)
		distance, size = math.Hypot(distance, d), math.Hypot(size, n)
		s.ByField[name] = d / n
		if y.sizes != nil {
			s.NRMSEByField[name] = d / math.Sqrt(count) / y.sizes[i]
			s.NRMSE = max(s.NRMSE, s.NRMSEByField[name])
		}
		s.L1 += floats.Distance(got, want, 1) / float64(len(want)*len(y.values))
	}
	s.RelL2 = distance / size
	return s
}
