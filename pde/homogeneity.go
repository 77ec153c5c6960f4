package pde

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde/expr"
)

// homogeneityProbes is at how many points a term is tried.
const homogeneityProbes = 256

// arbitrary returns a value for a field's derivative that cancels no other's.
func arbitrary(field int, d expr.Derivative) float64 {
	value := 2 + math.Sin(float64(1+field))/2
	for _, c := range []byte(d) {
		value = 2 + math.Sin(value*float64(3+c))
	}
	return value
}

// size returns a condition as a Size, or nil if it is not one number that grows as a power of the fields.
func (p *Problem) size(t *Term, residual, rest *expr.Expr) *Size {
	single := t.Integral && len(t.Place.Clauses) == 0 || !t.Integral && p.Dimension(t) == 0 && p.Sample(t, 2, 0).Len() == 1
	if t.Kind != Condition || !single || residual.Has(expr.OpUnknown) {
		return nil
	}
	var parts []*expr.Expr // By Euler's theorem, their sum is the degree times the homogeneous part.
	for _, leaf := range expr.Leaves(expr.OpField, residual) {
		parts = append(parts, expr.Mul(leaf, expr.PartialBy(residual, leaf)))
	}
	degree, found := p.degree(t, expr.Sum(parts), expr.OpField)
	if !found || degree <= 0 {
		return nil
	}
	return &Size{Term: t, Part: expr.Div(expr.Sum(parts), expr.Number(degree)), Rest: rest, Degree: degree}
}

// degree returns the power to which an expression grows with the unknown or with the fields, if it is homogeneous in them.
func (p *Problem) degree(t *Term, e *expr.Expr, in expr.Op) (degree float64, found bool) {
	const fraction = 12
	points, program := p.Sample(t, homogeneityProbes, 0), expr.Compile(e)
	at := func(factor float64) []float64 {
		v := expr.Values{Points: points, Unknowns: []float64{1}}
		if in == expr.OpUnknown {
			v.Unknowns[0], factor = factor, 1
		}
		v.Field = func(field int, d expr.Derivative) []float64 {
			return slices.Repeat([]float64{factor * arbitrary(field, d)}, points.Len())
		}
		return slices.Clone(program.Run(v)[0])
	}
	unit := at(1)
	size := floats.Norm(unit, 2)
	degree = math.Round(fraction*math.Log2(floats.Norm(at(2), 2)/size)) / fraction
	for _, factor := range []float64{1e-9, 0.3, 1e9} {
		values := at(factor)
		if floats.Scale(math.Pow(factor, -degree), values); !(floats.Distance(values, unit, 2) < 1e-9*size) {
			return 0, false
		}
	}
	return degree, true
}

// commutesWithI says that the fields are complex, and that multiplying them by i changes no term's sum of squares.
func (p *Problem) commutesWithI() bool {
	for field, f := range p.Fields {
		if len(p.Fields)%2 == 1 || f.Imaginary != (field%2 == 1) {
			return false
		}
	}
	for i := range p.Terms {
		points := p.Sample(&p.Terms[i], homogeneityProbes, 0)
		size := func(value func(field int, d expr.Derivative) float64) float64 {
			v := expr.Values{Points: points, Unknowns: []float64{1}, Field: func(field int, d expr.Derivative) []float64 {
				return slices.Repeat([]float64{value(field, d)}, points.Len())
			}}
			return floats.Norm(slices.Concat(expr.Evaluate(v, p.Terms[i].Residuals...)...), 2)
		}
		turned := size(func(field int, d expr.Derivative) float64 { return float64(2*(field%2)-1) * arbitrary(field^1, d) })
		if math.Abs(turned-size(arbitrary)) > 1e-9*turned {
			return false
		}
	}
	return true
}

// pinned says that some condition holds at a point or on a line that is no wall.
func (p *Problem) pinned() bool {
	for i := range p.Terms {
		if t := &p.Terms[i]; t.Kind == Condition && !t.Integral {
			for _, piece := range p.Pieces(t) {
				inner := !piece.OnBoundary() && p.Regions() == nil
				for axis, at := range piece.Fixed {
					inner = inner && at != p.Domain.Axes[axis].Low && at != p.Domain.Axes[axis].High
				}
				if piece.Dimension < len(p.Domain.Axes)-1 || inner && len(p.Domain.Inside()) == 0 {
					return true
				}
			}
		}
	}
	return false
}
