package patches

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// unknownFunctions returns the fields that are left when each equation takes one. It takes that of the most coordinates
// and the highest derivative. A condition on the slope of a field of one coordinate is its equation too.
func unknownFunctions(p *pde.Problem) (functions []int) {
	equations := equationsOf(p)
	if least, _ := p.Surplus(); least >= 0 || len(equations) >= len(p.Fields) {
		return nil
	}
	cost := expr.Zeros(len(equations), len(p.Fields))
	for k, equation := range equations {
		for _, e := range expr.Leaves(expr.OpField, equation) {
			cost[k][e.Index] = min(cost[k][e.Index], -float64(10*len(p.Fields[e.Index].Axes)+e.Derivative.Order()))
		}
	}
	var taken []int
	if len(cost) > 0 {
		taken = assign(cost)
	}
	for t := range p.Terms {
		for _, e := range expr.Leaves(expr.OpField, p.Terms[t].Residuals...) {
			if p.Terms[t].Kind == pde.Condition && e.Derivative.Order() > 0 && len(p.Fields[e.Index].Axes) == 1 && p.Dimension(&p.Terms[t]) > 0 &&
				!slices.ContainsFunc(expr.Leaves(expr.OpField, equations...), func(o *expr.Expr) bool { return o.Index == e.Index }) {
				taken = append(taken, e.Index)
			}
		}
	}
	for field := range p.Fields {
		if !slices.Contains(taken, field) {
			functions = append(functions, field)
		}
	}
	return functions
}

// smooth returns the forms whose mean square is a field's roughness. A wave as long
// as the domain has about the roughness of its amplitude.
func (s *Solver) smooth(field int) (forms []*form) {
	p, term := s.problem, &pde.Term{Kind: pde.Data}
	for _, orders := range (legendre.Index{smoothness, smoothness, smoothness}).Only(p.Fields[field].Axes).Terms() {
		factor := slopeShare
		if orders.Sum() == smoothness { // The multinomial coefficient makes it the same in every direction.
			factor = math.Sqrt(float64(combin.Binomial(smoothness, orders[0]) * combin.Binomial(smoothness-orders[0], orders[1])))
		} else if orders.Sum() != 1 {
			continue
		}
		for _, axis := range orders.Axes() {
			factor *= s.whole[axis].Width() / (2 * math.Pi)
		}
		forms = append(forms, newForm(p, term, expr.Mul(expr.Number(factor), expr.FieldValue(field, expr.Partial(orders.Axes()...)))))
	}
	return forms
}

// smoothOrders returns how many of a field's derivatives across a face must be continuous for it to have a roughness.
func (s *Solver) smoothOrders(field int, axes []int) int {
	if s.fitting == nil || field >= len(s.problem.Fields) || s.fitting.smoothers[field] == nil ||
		!slices.ContainsFunc(axes, func(axis int) bool { return slices.Contains(s.problem.Fields[field].Axes, axis) }) {
		return 0
	}
	return smoothness
}
