package patches

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/lsq/frontal"
	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// Refinement is what becomes of one patch.
type Refinement struct {
	Degrees legendre.Index
	Boxes   []expr.Box // Those that replace its box, if any do.
}

// LeastWidths returns by axis that of the smallest box.
func (s *Solver) LeastWidths() (widths []float64) {
	for axis := range s.whole {
		widths = append(widths, s.geometry.LeastWidth(axis))
	}
	return widths
}

// Refine returns nearly the same function on finer patches. The patches of one box are all split as the first of them
// that is split.
func (s *Solver) Refine(m *models.Model, refinements []Refinement) (*models.Model, error) {
	s.use(m)
	old, fine := m.Patches, *m.Patches
	fine.List = nil
	var boxes []expr.Box
	var degrees []legendre.Index
	for from, to := 0, 0; from < len(old.List); from = to {
		for to < len(old.List) && slices.Equal(old.List[to].Box, old.List[from].Box) {
			to++
		}
		if k := slices.IndexFunc(refinements[from:to], func(r Refinement) bool { return r.Boxes != nil }); k >= 0 {
			r := refinements[from+k]
			boxes, degrees = append(boxes, r.Boxes...), append(degrees, slices.Repeat([]legendre.Index{r.Degrees}, len(r.Boxes))...)
			continue
		}
		for i := from; i < to; i++ {
			fine.List = append(fine.List, old.Regraded(&old.List[i], refinements[i].Degrees))
		}
	}
	for i, parts := range s.geometry.Parts(boxes) {
		for _, patch := range parts {
			patch.Degrees = degrees[i]
			fine.List = append(fine.List, patch)
		}
	}
	y, err := s.systemOf(&fine)
	if err != nil {
		return nil, err
	}
	x, err := y.transfer(s.fieldsOf(m))
	if err != nil {
		return nil, err
	}
	next := m.Clone()
	next.Patches = fine.With(x)
	return next, nil
}

// Fields gives each field's values at some points.
type Fields func(expr.Points) ([][]float64, error)

func (s *Solver) fieldsOf(m *models.Model) Fields {
	var fields []*expr.Expr
	for field := range s.problem.Fields {
		fields = append(fields, expr.FieldValue(field, ""))
	}
	return func(points expr.Points) ([][]float64, error) { return m.EvaluatePatches(s.problem, points, fields...) }
}

// Fit returns a model on the same patches that is near some fields.
func Fit(b *xla.Backend, p *pde.Problem, m *models.Model, fields Fields) (*models.Model, error) {
	s, err := newSolver(b, p, mesh.NewGeometry(p), false)
	if err != nil {
		return nil, err
	}
	bare := *m.Patches
	bare.List = slices.Clone(bare.List)
	for i := range bare.List {
		bare.List[i].Coefficients = nil
	}
	y, err := s.newSystem(&bare)
	if err != nil {
		return nil, err
	}
	x, err := y.transfer(fields)
	if err != nil {
		return nil, err
	}
	fitted := m.Clone()
	fitted.Patches = bare.With(x)
	return fitted, nil
}

// transfer returns the coefficients that best fit some fields, on the cells that have none and on those that are cut.
// A cut cell's polynomial may be wild outside the domain, and a step could not take that back.
func (y *system) transfer(fields Fields) ([]float64, error) {
	x := make([]float64, y.firstUnknown())
	var fitted []*cell
	var points []expr.Points
	for i := range y.cells {
		if c := &y.cells[i]; c.Coefficients == nil || !c.Whole {
			fitted, points = append(fitted, c), append(points, c.Inside)
		} else {
			copy(x[c.first[0]:], slices.Concat(c.Coefficients...))
		}
	}
	if fitted == nil {
		return x, nil
	}
	values, err := fields(expr.Join(points...))
	if err != nil {
		return nil, err
	}
	starts := []int{0}
	for i, c := range fitted {
		starts = append(starts, starts[i]+c.Inside.Len())
	}
	xla.Parallel(len(fitted), func(i int) {
		for _, field := range fitted[i].fields() {
			copy(fitted[i].of(x, field), y.fitter(fitted[i], field)(values[field][starts[i]:starts[i+1]]))
		}
	})
	return x, nil
}

// fitter returns the way to the smoothest polynomial that has nearly some values inside a cell. That overwrites them.
func (y *system) fitter(c *cell, field int) func(values []float64) []float64 {
	const highestDamping, steepness = 1e-7, 8
	terms, roots := c.terms[field], c.roots
	table := legendre.NewTable(c.Frame, c.Degrees, c.Inside)
	var factor *frontal.Factor
	if !c.Whole {
		e := frontal.Element{Rows: appendRange(nil, 0, len(roots)), Columns: appendRange(nil, 0, len(terms)), Transposed: frontal.NewGeneral(len(terms), len(roots))}
		table.Add(func(term int) []float64 { return frontal.Row(e.Transposed, term) }, terms, legendre.Index{}, roots)
		damping, matrix := make([]float64, len(terms)), &frontal.Matrix{Rows: len(roots), Columns: len(terms), Elements: []frontal.Element{e}}
		for k, term := range terms {
			damping[k] = highestDamping * floats.Dot(roots, roots) * math.Pow(float64(term.Sum())/float64(slices.Max(c.Degrees[:])), steepness)
		}
		factor = frontal.NewPlan(matrix).Factor(y.backend, matrix, damping)
	}
	return func(values []float64) []float64 {
		level := stat.Mean(values, c.Inside.Weight)
		floats.AddConst(-level, values)
		floats.Mul(values, c.Inside.Weight)
		coefficients := table.Moments(terms, values)
		if factor != nil {
			coefficients = factor.Solve(coefficients)
		}
		coefficients[0] += level
		return coefficients
	}
}
