package patches

import (
	"cmp"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// farOut returns the guess on an infinite domain, where each field must tend to its limits. If the problem cannot be
// linearised there, they are raised by a lopsided bump.
func (g guess) farOut(p *pde.Problem, prior []models.Output) guess {
	const offset = 0.3
	for field, rest := range g.values {
		g.profiles = append(g.profiles, cmp.Or(p.FarField(field, rest), expr.Number(rest)))
	}
	if !g.degenerate(p) {
		return g
	}
	for field, size := range prior {
		bump := expr.Number(size.Scale)
		for _, axis := range p.Fields[field].Axes {
			if a := p.Domain.Axes[axis]; a.Infinite() {
				bump = expr.Mul(bump, expr.Call("sech", expr.Sub(a.Distance(expr.Coordinate(axis)), expr.Number(offset))))
			}
		}
		g.profiles[field] = expr.Add(g.profiles[field], bump)
	}
	return g
}

// projected returns the coefficients of an expression of the coordinates on a patch's frame.
func projected(e *expr.Expr, patch *models.Patch, terms []legendre.Index) []float64 {
	var rules []line
	for axis, span := range patch.Frame {
		rules = append(rules, gauss(span, patch.Degrees[axis]+1))
	}
	at := product(rules)
	floats.Scale(1/floats.Sum(at.Weight), at.Weight)
	floats.Mul(at.Weight, expr.Evaluate(expr.Values{Points: at}, e)[0])
	return legendre.NewTable(patch.Frame, patch.Degrees, at).Moments(terms, at.Weight)
}

// unreached returns how far the equations are missed in the boxes at infinity, if that shows a limit which the solution
// does not tend to. However narrow such a box is, it holds most of the domain.
func (l *linear) unreached(r []float64) (largest float64) {
	const jump, least = 0.05, 0.03 // The residual that a jump of a field's size leaves at least, and the least jump that counts.
	for i := range l.cells {
		for axis, a := range l.problem.Domain.Axes {
			if s := l.cells[i].Box[axis]; a.AtInfinity(s.Low) || a.AtInfinity(s.High) {
				largest = max(largest, l.residualOf(&l.cells[i], r)/jump)
			}
		}
	}
	if largest < least {
		return 0
	}
	return largest
}
