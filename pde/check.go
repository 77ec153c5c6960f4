package pde

import (
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// checkUse refuses a field or an unknown that nothing would determine.
func (p *Problem) checkUse() error {
	var all []*expr.Expr
	for _, t := range p.Terms {
		all = append(all, t.Residuals...)
	}
	used := func(op expr.Op, n int) int {
		seen := make([]bool, n)
		for _, leaf := range expr.Leaves(op, all...) {
			seen[leaf.Index] = true
		}
		return slices.Index(seen, false)
	}
	if i := used(expr.OpField, len(p.Fields)); i >= 0 {
		return invalidAt("fields", "%s appears in no equation, condition or data; give it an equation, or take it out", p.Fields[i].Name)
	}
	if i := used(expr.OpUnknown, len(p.Unknowns)); i >= 0 {
		return invalidAt("unknowns."+p.Unknowns[i].Name, "it appears in no equation or condition, so nothing can determine it; use it, or take it out")
	}
	return nil
}

// Determined refuses the plain case of a problem without a unique solution: a forward problem that has no condition,
// periodicity or data along a coordinate that its equations differentiate by. Subtler cases are left to the verdict.
func (p *Problem) Determined() error {
	if len(p.Unknowns) > 0 {
		return nil
	}
	held := make([]bool, len(p.Domain.Axes))
	for _, t := range p.Terms {
		if t.Kind == Data {
			return nil
		}
		for _, piece := range p.Domain.Pieces(t.Place) {
			for _, axis := range piece.Across() {
				held[axis] = true
			}
		}
		for _, axis := range p.Domain.Space() {
			held[axis] = held[axis] || t.Integral && !t.Defining
		}
	}
	for _, t := range p.Terms {
		for _, leaf := range expr.Leaves(expr.OpField, t.Residuals...) {
			axes := leaf.Derivative.Axes()
			if leaf.Derivative == expr.Laplacian {
				axes = p.Domain.Space()
			}
			for _, i := range axes {
				if axis := p.Domain.Axes[i]; t.Kind == Equation && !held[i] && !axis.Periodic && !axis.Infinite() {
					return undetermined(&t, axis)
				}
			}
		}
	}
	return nil
}

func undetermined(t *Term, axis geometry.Axis) error {
	const cause = "it differentiates by %s, and no condition, periodicity or data holds the solution along %[1]s, so training would reach a tiny loss and a wrong answer; "
	const anyway = " (accept = inf runs it anyway)"
	if axis.Role == geometry.Space {
		return invalidAt(t.key(), cause+"add a condition at \"boundary\" or \"%[1]s = %[2]g\", or set periodic = [%[1]q]"+anyway, axis.Name, axis.Low)
	}
	return invalidAt(t.key(), cause+"add an initial condition at \"%[1]s = %[2]g\""+anyway, axis.Name, axis.Low)
}

// trialValues returns points of a term that reach to its edges, with arbitrary values for the fields.
func (p *Problem) trialValues(t *Term) expr.Values {
	var sets []expr.Points
	if t.Kind == Data {
		sets = append(sets, t.Data)
	} else {
		for _, piece := range p.Pieces(t) {
			sets = append(sets, piece.Extremes())
		}
	}
	return p.arbitrary(expr.Join(sets...))
}

// arbitrary returns some points with arbitrary values for the fields.
func (p *Problem) arbitrary(points expr.Points) expr.Values {
	v, arbitrary := expr.Values{Points: points}, slices.Repeat([]float64{0.618}, points.Len())
	v.Points.Measured, v.Points.Normal = slices.Repeat([][]float64{arbitrary}, max(len(points.Measured), 1)), slices.Repeat([][]float64{arbitrary}, len(p.Domain.Axes))
	v.Field = func(int, expr.Derivative) []float64 { return arbitrary }
	for _, u := range p.Unknowns {
		v.Unknowns = append(v.Unknowns, u.Start)
	}
	return v
}
