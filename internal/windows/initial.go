package windows

import (
	"fmt"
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
		if name := p.instant.Fields[field].Name; evolves && p.initial[field] == nil {
			if !p.leftFree(field, starts) {
				return "has no formula for the initial value of " + name
			}
			p.lacking = fmt.Sprintf("the side %s has no condition on %s", p.when(p.span.Low), name)
			if p.whole.Domain.Time() < 0 { // A lone coordinate may be a length, whose far end was meant to have one.
				p.lacking += fmt.Sprintf(", and the side %s has none in its place", p.when(p.span.High))
			}
			return ""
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

// leftFree says that nothing could settle a field's initial value: no condition, constraint or singularity.
func (p *problem) leftFree(field int, starts []pde.Term) bool {
	for f, evolves := range p.evolves {
		if !evolves && !slices.ContainsFunc(p.tests, func(t test) bool { return t.blend == f }) {
			return false
		}
	}
	for _, t := range starts {
		for _, leaf := range expr.Leaves(expr.OpField, p.at(expr.Number(p.span.Low), t.Residuals...)...) {
			if leaf.Index == field || leaf.Index >= p.fields() {
				return false
			}
		}
	}
	at, sloped := expr.Values{Points: p.probes(1), Field: func(int, expr.Derivative) []float64 { return []float64{1} }}, false
	at.Points.Measured = append([][]float64{{p.span.Low}}, slices.Repeat([][]float64{{1}}, len(p.tests))...)
	for _, residual := range p.allResiduals() {
		slope := expr.Evaluate(at, expr.PartialBy(residual, expr.FieldValue(field+p.fields(), "")))[0][0]
		if sloped = sloped || slope != 0 && expr.Finite(slope); residual.Has(expr.OpMeasured) && math.IsInf(expr.Evaluate(at, expr.PartialBy(residual, expr.FieldValue(field, "")))[0][0], 0) {
			return false
		}
	}
	return sloped
}

// probes returns so many points of space, or the one of a problem that has none.
func (p *problem) probes(n int) expr.Points {
	if p.ordinary() {
		return expr.Points{X: [][]float64{{0}}}
	}
	return p.instant.Domain.Sample(n, 0)
}

// when writes a time, as in "t = 0.25".
func (p *problem) when(t float64) string { return p.whole.Domain.Axes[p.axis].Equals(t, 6) }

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

// checkStart finds whether the initial values miss a condition, or some part of the domain lacks one.
func (p *problem) checkStart(starts []pde.Term) (unsuited string) {
	const probes, agreement = 256, 1e-6
	points := p.probes(probes)
	start, given := expr.Number(p.span.Low), map[int][]bool{}
	for field := range p.initial {
		for _, exists := range p.instant.Within(points, p.instant.Fields[field%p.fields()].Region) {
			given[field] = append(given[field], !exists)
		}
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
			for i, applies := range p.instant.Applies(residual, points) {
				if !applies {
					values[0][i], values[2][i] = 0, 0
				}
			}
			for i, holds := range values[0] {
				switch {
				case holds == 1 && !expr.Finite(values[1][i]):
					return "has an initial condition that no formula meets"
				case holds == 1 && math.Abs(values[1][i]) > agreement*slices.Max(values[2]):
					p.contradicted = t.Name
				}
				for _, leaf := range leaves {
					if holds == 1 && given[leaf.Index] != nil {
						given[leaf.Index][i] = true
					}
				}
			}
		}
	}
	for field, evolves := range p.evolves {
		if i := slices.Index(given[field], false); evolves && i >= 0 {
			p.lacking = fmt.Sprintf("the side %s has no condition on %s near %s", p.when(p.span.Low), p.instant.Fields[field].Name, p.instant.Domain.Describe(points, i))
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
