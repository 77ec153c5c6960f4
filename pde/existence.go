package pde

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
)

// Needs returns the fields with a region without which none of some residuals has a value anywhere. One that stands in
// only one branch of an if is not among them.
func (p *Problem) Needs(residuals ...*expr.Expr) (fields []int) {
	for field, f := range p.Fields {
		if f.Region == nil {
			continue
		}
		needs := map[expr.ID]bool{}
		expr.Walk(func(e *expr.Expr) {
			needed := func(e *expr.Expr) bool { return needs[e.ID()] }
			switch {
			case e.Op == expr.OpField:
				needs[e.ID()] = e.Index%len(p.Fields) == field
			case e.Op == expr.OpIf && !e.Args[0].Has(expr.OpField):
				needs[e.ID()] = needed(e.Args[1]) && needed(e.Args[2])
			default:
				needs[e.ID()] = slices.ContainsFunc(e.Args, needed)
			}
		}, residuals...)
		if !slices.ContainsFunc(residuals, func(e *expr.Expr) bool { return !needs[e.ID()] }) {
			fields = append(fields, field)
		}
	}
	return fields
}

// Applies reports for each point whether the fields that a residual needs exist there.
func (p *Problem) Applies(residual *expr.Expr, points expr.Points) []bool {
	var regions []*expr.Expr
	for _, field := range p.Needs(residual) {
		regions = append(regions, p.Fields[field].Region)
	}
	return p.Within(points, regions...)
}

// Extended returns the problem with each field existing everywhere, as a network's does.
func (p *Problem) Extended() *Problem {
	q := *p
	q.Fields = slices.Clone(p.Fields)
	for i := range q.Fields {
		q.Fields[i].Region = nil
	}
	return &q
}

// SampleField returns n points, spread evenly over where a field exists.
func (p *Problem) SampleField(field, n int, seed uint64) expr.Points {
	if region := p.Fields[field].Region; region != nil {
		return p.Domain.SamplePieces(p.Domain.Pieces(RegionPlace(region)), n, seed, nil)
	}
	return p.Domain.Sample(n, seed)
}

// SampleFields returns n points of the domain, and then a few for each field that has a region, however small that is.
func (p *Problem) SampleFields(n int, seed uint64) expr.Points {
	sets := []expr.Points{p.Domain.Sample(n, seed)}
	for field, f := range p.Fields {
		if f.Region != nil {
			sets = append(sets, p.SampleField(field, n/16, seed))
		}
	}
	return expr.Join(sets...)
}

// Existing returns those of a field's values at some points that lie where it exists.
func (p *Problem) Existing(field int, points expr.Points, values []float64) []float64 {
	return expr.Points{X: [][]float64{values}}.Keep(p.Within(points, p.Fields[field].Region)).X[0]
}

// Evaluator gives expressions at points where some fields exist.
type Evaluator func(points expr.Points, fields []int, es []*expr.Expr) ([][]float64, error)

// ByRegion evaluates expressions with each field NaN where it does not exist. It asks for each field that has a region
// apart, since on an edge two of them come from different sides.
func (p *Problem) ByRegion(points expr.Points, unknowns []float64, es []*expr.Expr, evaluate Evaluator) ([][]float64, error) {
	if p.FieldRegions(es...) == nil || points.Len() == 0 {
		return evaluate(points, nil, es)
	}
	known := map[expr.ID][]float64{}
	for field, f := range p.Fields {
		leaves := slices.DeleteFunc(expr.Leaves(expr.OpField, es...), func(e *expr.Expr) bool { return e.Index != field })
		if len(leaves) == 0 {
			continue
		}
		in := p.Within(points, f.Region)
		values, err := evaluate(points.Keep(in), []int{field}, leaves)
		if err != nil {
			return nil, err
		}
		for k, leaf := range leaves {
			known[leaf.ID()] = scatter(values[k], in)
		}
	}
	return expr.Evaluate(expr.Values{Points: points, Unknowns: unknowns, Field: func(field int, d expr.Derivative) []float64 {
		return known[expr.FieldValue(field, d).ID()]
	}}, es...), nil
}

// scatter puts values at the places that are marked, and NaN at the others.
func scatter(values []float64, marked []bool) []float64 {
	all := slices.Repeat([]float64{math.NaN()}, len(marked))
	for i, ok := range marked {
		if ok {
			all[i], values = values[0], values[1:]
		}
	}
	return all
}

// checkExistence refuses a term that needs a field where that does not exist. A condition holds wherever in its place
// its fields exist, and needs only some such point.
func (r *reader) checkExistence(p *Problem, t *Term) {
	if p.FieldRegions(t.Residuals...) == nil {
		return
	}
	for k, residual := range t.Residuals {
		points := t.Data
		if t.Kind != Data {
			points = p.Domain.SamplePieces(p.Pieces(t), 4096, 0, nil)
		}
		if applies := p.Applies(residual, points); t.Kind == Condition && !t.Integral && slices.Contains(applies, true) {
			points = points.Keep(applies)
		}
		at := p.arbitrary(points)
		defined := expr.Evaluate(at, residual)[0]
		confined, _ := p.ByRegion(at.Points, at.Unknowns, []*expr.Expr{residual}, func(points expr.Points, _ []int, es []*expr.Expr) ([][]float64, error) {
			return expr.Evaluate(p.arbitrary(points), es...), nil
		})
		for i, v := range confined[0] {
			if !math.IsNaN(v) || math.IsNaN(defined[i]) {
				continue
			}
			for _, leaf := range expr.Leaves(expr.OpField, residual) {
				if f := p.Fields[leaf.Index]; !p.Within(points.Slice(i, i+1), f.Region)[0] {
					r.refuse(t.key(), "%q needs %s at %s, where it does not exist: a field exists only where its equations hold",
						t.Text[min(k, len(t.Text)-1)], f.Name, p.Domain.Describe(points, i))
					return
				}
			}
		}
		if t.Kind == Data || p.Dimension(t) < len(p.Domain.Axes)-1 {
			r.checkOneSide(p, t, residual, points)
		}
	}
}

// checkOneSide refuses a residual at single points or on a line whose fields only touch there.
func (r *reader) checkOneSide(p *Problem, t *Term, residual *expr.Expr, points expr.Points) {
	needs := p.Needs(residual)
	if len(needs) > 1 && slices.Contains(p.OnEdge(points, p.FieldRegions(residual)...), true) && !slices.Contains(p.Applies(residual, p.probes()), true) {
		r.refuse(t.key(), "%s and %s exist in different regions, and can be joined only on a surface between them", p.Fields[needs[0]].Name, p.Fields[needs[1]].Name)
	}
}
