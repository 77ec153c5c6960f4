package pde

import (
	"math"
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
			held[axis] = held[axis] || t.Integral
		}
	}
	for _, t := range p.Terms {
		for _, leaf := range expr.Leaves(expr.OpField, t.Residuals...) {
			axes := leaf.Derivative.Axes()
			if leaf.Derivative == expr.Laplacian {
				axes = p.Domain.Space()
			}
			for _, i := range axes {
				if axis := p.Domain.Axes[i]; t.Kind == Equation && !held[i] && !axis.Periodic {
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

// checkRanges refuses a term that uses a table beyond its rows, where the table's argument is known before training.
func (p *Problem) checkRanges(t *Term) error {
	var v expr.Values
	for _, use := range expr.Leaves(expr.OpCurve, t.Residuals...) {
		c, argument := use.Curve, use.Args[0]
		if !argument.OfCoordinates() {
			continue
		}
		if v.Field == nil {
			v = p.trialValues(t)
		}
		// An if may keep the table from the points beyond it. Making it NaN there shows whether they reach the residual.
		slack, undefined := geometry.Tolerance*(c.High-c.Low), expr.Number(math.NaN())
		strict := expr.If(expr.Less(argument, expr.Number(c.Low-slack), false), undefined, expr.If(expr.Less(expr.Number(c.High+slack), argument, false), undefined, use))
		guarded := expr.Replace(func(e *expr.Expr) *expr.Expr {
			if e.ID() == use.ID() {
				return strict
			}
			return nil
		}, t.Residuals...)
		values := expr.Evaluate(v, expr.Sum(t.Residuals), expr.Sum(guarded), argument)
		worst, excess := -1, 0.0
		for i, a := range values[2] {
			if beyond := max(c.Low-a, a-c.High); beyond > excess && math.IsNaN(values[1][i]) && !math.IsNaN(values[0][i]) {
				worst, excess = i, beyond
			}
		}
		if worst >= 0 {
			return Invalid("at %s the table %s is wanted for %.10g, and its rows run from %.10g to %.10g; extend the table, or narrow [domain]",
				p.Domain.Describe(v.Points, worst), c.Name, values[2][worst], c.Low, c.High)
		}
	}
	return nil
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
