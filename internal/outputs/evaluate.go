package outputs

import (
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// Evaluator keeps what a problem's outputs need of its geometry, from one model to the next. It is for one goroutine.
type Evaluator struct {
	host     *xla.Backend
	problem  *pde.Problem
	switches bool // The equations change their formula somewhere in space.

	sections  map[string]*section
	rules     map[string][2]expr.Points // By cell.
	keptNodes int
}

// New returns the evaluator of a problem. Only a network needs the backend.
func New(host *xla.Backend, p *pde.Problem) *Evaluator {
	e := &Evaluator{host: host, problem: p, sections: map[string]*section{}, rules: map[string][2]expr.Points{}}
	for _, t := range p.Terms {
		if t.Kind == pde.Equation {
			e.switches = e.switches || len(t.Place.Clauses) > 0 || p.Domain.AnySpace(expr.AxesOf(expr.Kinks(t.Residuals...)...))
		}
	}
	return e
}

// Solution is a model whose reductions are being evaluated.
type Solution struct {
	*Evaluator
	// Doubt, if it is set, bounds an expression's error at those points at which the model is known to be unresolved.
	// It is zero at the others.
	Doubt func(expr.Points, *expr.Expr) ([]float64, error)

	model  *models.Model
	values map[string]float64 // By reduction and moment.
	latest []keyed            // By reduction. A sum's points are too many to keep for every moment.
	sizes  map[expr.ID]float64
}

type keyed struct {
	key string
	sum
}

// On returns the solution that a model is.
func (e *Evaluator) On(m *models.Model) *Solution {
	return &Solution{Evaluator: e, model: m, values: map[string]float64{}, latest: make([]keyed, len(e.problem.Reductions)), sizes: map[expr.ID]float64{}}
}

// check panics at an error, which the exported functions recover.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func (s *Solution) predict(points expr.Points, es ...*expr.Expr) [][]float64 {
	values, err := losses.Predict(s.host, s.model, s.problem, points, es...)
	check(err)
	return values
}

// momentOf returns the time and the parameters at which a point needs reduction k, and a key for those and k.
func (s *Solution) momentOf(k int, x []float64) (moment []float64, key string) {
	r := &s.problem.Reductions[k]
	moment = s.anyPoint()
	for _, axis := range r.Axes {
		moment[axis] = x[axis]
	}
	for axis, at := range r.Fixed {
		moment[axis] = at
	}
	return moment, fmt.Sprint(k, moment)
}

// anyPoint returns one of the domain that the model has reached.
func (s *Solution) anyPoint() []float64 {
	x := s.problem.Domain.Interior()[0].Probes.At(0)
	if e := s.model.Evolution(); e != nil {
		x[e.Axis] = s.problem.Domain.Axes[e.Axis].Low
	}
	return x
}

// sum returns reduction k at a point's time and parameters. It has no points where its place has none.
func (s *Solution) sum(k int, x []float64) sum {
	moment, key := s.momentOf(k, x)
	if s.latest[k].key == key {
		return s.latest[k].sum
	}
	found, r := sum{}, &s.problem.Reductions[k]
	if r.Extremum() {
		found = s.extremum(r)
	} else if s.within(moment) {
		found = s.overSpace(r, moment)
	}
	if s.latest[k], s.values[key] = (keyed{key, found}), found.total(); len(found.values) == 0 {
		s.values[key] = math.NaN()
	}
	return found
}

// within says that a moment is in the domain's box, which a stage may have narrowed.
func (s *Solution) within(moment []float64) bool {
	for axis, a := range s.problem.Domain.Axes {
		if moment[axis] < a.Low || moment[axis] > a.High {
			return false
		}
	}
	return true
}

func (s *Solution) value(k int, x []float64) float64 {
	_, key := s.momentOf(k, x)
	if _, known := s.values[key]; !known {
		s.sum(k, x)
	}
	return s.values[key]
}

// Measure returns the points with the value at each of every reduction that the expressions hold.
func (s *Solution) Measure(points expr.Points, es ...*expr.Expr) (_ expr.Points, err error) {
	defer xla.Recover(&err)
	return s.measured(points, es...), nil
}

func (s *Solution) measured(points expr.Points, es ...*expr.Expr) expr.Points {
	leaves := expr.Leaves(expr.OpMeasured, es...)
	if leaves == nil {
		return points
	}
	last := slices.MaxFunc(leaves, func(a, b *expr.Expr) int { return a.Index - b.Index }).Index
	points.Measured = slices.Repeat([][]float64{make([]float64, points.Len())}, last+1)
	for _, leaf := range leaves {
		column := make([]float64, points.Len())
		for i := range column {
			if s.sameMoment(leaf.Index, points, i) {
				column[i] = column[i-1]
			} else {
				column[i] = s.value(leaf.Index, points.At(i))
			}
		}
		points.Measured[leaf.Index] = column
	}
	return points
}

// sameMoment says that reduction k is the same at a point as at the one before it.
func (s *Solution) sameMoment(k int, points expr.Points, i int) bool {
	return i > 0 && !slices.ContainsFunc(s.problem.Reductions[k].Axes, func(axis int) bool { return points.X[axis][i] != points.X[axis][i-1] })
}

// evaluate returns an expression's values, the points as it took them, and whether all that it holds exists at each.
// On a surface where the formulas switch it takes the side that has its fields, or else the one behind the normal.
func (s *Solution) evaluate(of *expr.Expr, points expr.Points) (at expr.Points, values []float64, exists []bool) {
	if points.Len() == 0 {
		return points, nil, nil
	}
	// Fields of two regions meet on their joint, and each has its own side.
	if at = s.measured(points, of); s.switches && (s.problem.Needs(of) == nil || s.regionOf(of) != nil) {
		at = nudged(s.problem.Domain, s.intoRegion(of, at))
	}
	values, exists = s.predict(at, of)[0], slices.Repeat([]bool{true}, points.Len())
	var missing []int
	for i, v := range values {
		if math.IsNaN(v) {
			missing = append(missing, i)
		}
	}
	if missing != nil {
		leaves := s.predict(at.Take(missing), slices.Concat(expr.Leaves(expr.OpField, of), expr.Leaves(expr.OpMeasured, of))...)
		for k, i := range missing {
			exists[i] = !slices.ContainsFunc(leaves, func(leaf []float64) bool { return math.IsNaN(leaf[k]) })
		}
	}
	return at, values, exists
}
