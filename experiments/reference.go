package experiments

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/internal/table"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// Reference is a known solution. It is for scoring, and is kept apart from all that training sees.
type Reference struct {
	Unknowns map[string]float64 // The true values, where they are given.

	fields      []int
	expressions []*expr.Expr // One for each of the fields,
	rows        expr.Points  // or else a file's rows, with the fields' values as Measured.
}

// scoringSeed is not an experiment's seed, so that all runs are scored on the same points.
const scoringSeed = 0x5c0e_5eed_0f_a11

// defaultScoringPoints is the size of a sample of expressions, if none is asked for.
const defaultScoringPoints = 10_000

// Sample returns points of d, the fields that the reference covers, and for each of those its values. For expressions
// they are always the same n points. For a file they are its rows inside d, thinned to n if n is above 0.
// There are no fields if the reference gives only unknowns.
func (r *Reference) Sample(d *geometry.Domain, n int) (p expr.Points, fields []int, values [][]float64) {
	if len(r.fields) == 0 {
		return p, nil, nil
	}
	if r.expressions != nil {
		if n <= 0 {
			n = defaultScoringPoints
		}
		p = d.Sample(n, scoringSeed)
		fields, values, _ = r.At(p)
		return p, fields, values
	}
	p = r.rows.Keep(d.Contains(r.rows))
	p = p.Take(thin(p.Len(), n))
	return expr.Points{X: p.X}, r.fields, p.Measured
}

// At returns the fields that the reference covers, and their values at any points. Only expressions can do that.
func (r *Reference) At(p expr.Points) (fields []int, values [][]float64, ok bool) {
	if r.expressions == nil {
		return nil, nil, false
	}
	return r.fields, expr.Evaluate(expr.Values{Points: p}, r.expressions...), true
}

// thin returns at most n of so many rows, or all if n is 0. It takes one at random from each of n equal runs of rows:
// a fixed stride could fall on a single line of a grid.
func thin(total, n int) (kept []int) {
	if n <= 0 || n > total {
		n = total
	}
	random := rand.New(rand.NewPCG(scoringSeed, 0))
	for k := range n {
		from, to := k*total/n, (k+1)*total/n
		kept = append(kept, from+random.IntN(to-from))
	}
	return kept
}

// reference reads [reference] for the problem at the top of the file.
func (l *loader) reference(s pde.Statement, p *pde.Problem) *Reference {
	n := l.root.get("reference")
	fields := slices.Concat(s.FieldNames(), slices.DeleteFunc(slices.Clone(s.Complex), func(name string) bool { return l.root.get("unknowns", name) != nil }))
	l.only(n, slices.Concat(fields, l.root.get("unknowns").keys(), []string{"file"})...)
	file := l.fileOr(n, fields)
	r := l.referenceValues(p)
	if file == nil || l.err != nil {
		return r
	}
	path := file.string()
	t := l.measurements(file, s, table.Columns{Optional: s.FieldNames(), Gaps: p.Regions() != nil})
	for i, field := range p.Fields {
		if t.Values[field.Name] == nil {
			continue
		}
		r.fields, r.rows.Measured = append(r.fields, i), append(r.rows.Measured, t.Values[field.Name])
		for _, axis := range field.Axes {
			if name := p.Domain.Axes[axis].Name; t.Values[name] == nil {
				l.fail(file, "%s has no column %s, which %s depends on; add it", path, name, field.Name)
			}
		}
	}
	r.rows.X = t.Select(s.AxisNames()...)
	for i, axis := range p.Domain.Axes {
		if r.rows.X[i] == nil { // No field of the file depends on it, so any value will do.
			r.rows.X[i] = slices.Repeat([]float64{(axis.Low + axis.High) / 2}, t.Len())
		}
	}
	for k, field := range r.fields {
		if slices.ContainsFunc(p.Existing(field, r.rows, r.rows.Measured[k]), math.IsNaN) {
			l.fail(file, "%s has a gap in %s where that exists; mend or delete the row", path, p.Fields[field].Name)
		}
	}
	if r.rows = p.Domain.Coordinates(r.rows); l.err == nil && !slices.Contains(p.Domain.Contains(r.rows), true) {
		l.fail(file, "no row of %s lies inside the domain; check its units and the names of its columns", path)
	}
	return r
}

// referenceValues reads the expressions of [reference], with a problem's constants.
func (l *loader) referenceValues(p *pde.Problem) *Reference {
	table := l.root.get("reference")
	if len(table.keys()) == 0 || l.err != nil {
		return nil
	}
	r := &Reference{Unknowns: map[string]float64{}}
	for _, unknown := range p.Unknowns {
		if n := l.entryOf(table, unknown.Name); n != nil {
			v, err := p.Constant(l.textOf(p, n, unknown.Name))
			l.check(n, err)
			r.Unknowns[unknown.Name] = v
		}
	}
	withTrueValues := func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpUnknown {
			if v, ok := r.Unknowns[p.Unknowns[e.Index].Name]; ok {
				return expr.Number(v)
			}
		}
		return nil
	}
	for i, field := range p.Fields {
		n := l.entryOf(table, field.Name)
		if n == nil {
			continue
		}
		e, err := p.Parse(l.textOf(p, n, field.Name))
		if l.check(n, err); l.err != nil {
			return nil
		}
		e = expr.Replace(withTrueValues, e)[0]
		l.checkKnown(p, i, n, e)
		r.fields, r.expressions = append(r.fields, i), append(r.expressions, e)
	}
	return r
}

// checkKnown refuses a reference that cannot be evaluated.
func (l *loader) checkKnown(p *pde.Problem, field int, n *node, e *expr.Expr) {
	if unknowns := expr.Leaves(expr.OpUnknown, e); len(unknowns) > 0 {
		l.fail(n, "it depends on the unknown %s; give its true value in [reference] too", p.Unknowns[unknowns[0].Index].Name)
		return
	}
	if e.Has(expr.OpField) {
		l.fail(n, "a reference cannot depend on a field; write it in the coordinates and constants")
		return
	}
	points := p.SampleField(field, 128, scoringSeed)
	for i, v := range expr.Evaluate(expr.Values{Points: points}, e)[0] {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			l.fail(n, "it is %v at %s; it must be finite all over the domain", v, p.Domain.Describe(points, i))
			return
		}
	}
}

// constant reads a number, or an expression of a problem's constants.
func (l *loader) constant(p *pde.Problem, n *node) float64 {
	v, err := p.Constant(l.expression(n))
	l.check(n, err)
	return v
}
