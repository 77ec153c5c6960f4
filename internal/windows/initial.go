package windows

import (
	"maps"
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// solveStart finds formulas for the initial values, from conditions that each give one in terms of those before it.
func (p *problem) solveStart(starts []pde.Term) (unsuited string) {
	start, n := expr.Number(p.span.Low), p.fields()
	p.initial = map[int]*expr.Expr{}
	for known := -1; known < len(p.initial); {
		known = len(p.initial)
		found := maps.Clone(p.initial)
		for _, t := range starts {
			for _, residual := range p.at(start, t.Residuals...) {
				if field, value := solved(p.withInitial(residual)); value != nil {
					found[field] = p.within(t, value, found[field])
				}
			}
		}
		p.initial = found
	}
	for field, evolves := range p.evolves {
		if evolves && p.initial[field] == nil {
			return "has no formula for the initial value of " + p.instant.Fields[field].Name
		}
	}
	for index, value := range p.initial {
		field := index % n
		outside := func(axis int) bool { return !slices.Contains(p.instant.Fields[field].Axes, axis) }
		if index >= 2*n || slices.ContainsFunc(expr.AxesOf(value), outside) {
			return "has more initial conditions than its equations take"
		}
	}
	return p.checkStart(starts)
}

// solved returns the one field of a residual and the value that makes it zero, if the residual is linear in it.
func solved(residual *expr.Expr) (field int, value *expr.Expr) {
	leaves := expr.Leaves(expr.OpField, residual)
	if len(leaves) != 1 || leaves[0].Derivative != "" {
		return 0, nil
	}
	slope := expr.PartialBy(residual, leaves[0])
	if slope.Has(expr.OpField) {
		return 0, nil
	}
	rest := expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpField {
			return expr.Number(0)
		}
		return nil
	}, residual)[0]
	return leaves[0].Index, expr.Neg(expr.Div(rest, slope))
}

// withInitial puts into an instant's expression the initial values that are known.
func (p *problem) withInitial(e *expr.Expr) *expr.Expr {
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpField || p.initial[e.Index] == nil {
			return nil
		}
		return p.instant.Differentiate(p.initial[e.Index], e.Derivative)
	}, e)[0]
}

// within returns a value in the place of an initial condition, and another, if there is one, outside it.
func (p *problem) within(t pde.Term, value, elsewhere *expr.Expr) *expr.Expr {
	for _, limit := range t.Place.Clauses[0].Limits {
		if elsewhere != nil {
			value = expr.If(expr.Less(p.at(expr.Number(p.span.Low), limit.Expr)[0], expr.Number(0), !limit.Strict), value, elsewhere)
		}
	}
	return value
}

// checkStart says whether the initial values miss a condition, or some part of the domain lacks one.
func (p *problem) checkStart(starts []pde.Term) (unsuited string) {
	const probes, agreement = 256, 1e-9
	points := expr.Points{X: [][]float64{{0}}}
	if !p.ordinary() {
		points = p.instant.Sample(&pde.Term{Kind: pde.Equation}, probes, 0)
	}
	start, given := expr.Number(p.span.Low), map[int][]bool{}
	for field := range p.initial {
		given[field] = make([]bool, points.Len())
	}
	for _, t := range starts {
		inside := expr.Number(1)
		for _, limit := range t.Place.Clauses[0].Limits {
			inside = expr.If(expr.Less(p.at(start, limit.Expr)[0], expr.Number(0), !limit.Strict), inside, expr.Number(0))
		}
		for _, residual := range p.at(start, t.Residuals...) {
			leaves, size := expr.Leaves(expr.OpField, residual), expr.Number(0)
			for _, leaf := range leaves {
				size = expr.Add(size, expr.Call("abs", expr.Mul(leaf, expr.PartialBy(residual, leaf))))
			}
			values := expr.Evaluate(expr.Values{Points: points}, inside, p.withInitial(residual), p.withInitial(size))
			for i, holds := range values[0] {
				if holds == 1 && !(math.Abs(values[1][i]) <= agreement*slices.Max(values[2])) {
					return "has initial conditions that no formula meets together"
				}
				for _, leaf := range leaves {
					if holds == 1 {
						given[leaf.Index][i] = true
					}
				}
			}
		}
	}
	for _, held := range given {
		if slices.Contains(held, false) {
			return "lacks an initial value in a part of its domain"
		}
	}
	return ""
}

// initialValues returns those that are given, in the order of their fields.
func (p *problem) initialValues() (fields []int, values []*expr.Expr) {
	for _, field := range slices.Sorted(maps.Keys(p.initial)) {
		fields, values = append(fields, field), append(values, p.initial[field])
	}
	return fields, values
}
