package discretise

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// Factor returns a formula of about unit size that vanishes on a ball's sphere, if the conditions hold every field at zero
// all over that. In many dimensions nearly all of a ball lies beside its sphere, and a network learns such a zero slowly.
func Factor(p *pde.Problem) string {
	if len(p.Domain.Balls) != 1 {
		return ""
	}
	ball := p.Domain.Balls[0]
	for field, f := range p.Fields {
		if len(f.Axes) < len(p.Domain.Axes) || !slices.ContainsFunc(p.Terms, func(t pde.Term) bool { return vanishes(p, &t, field) }) {
			return ""
		}
	}
	text := fmt.Sprint(ball.Radius * ball.Radius)
	for _, axis := range ball.Axes {
		text += " - " + p.Domain.Axes[axis].Name + "^2"
	}
	values := expr.Evaluate(expr.Values{Points: p.Domain.Sample(1024, 0)}, ball.Wall())[0]
	return fmt.Sprintf("%.2g*(%s)", math.Sqrt(float64(len(values)))/floats.Norm(values, 2), text)
}

// vanishes says that a term is "field = 0" on all of the sphere.
func vanishes(p *pde.Problem, t *pde.Term, field int) bool {
	if t.Kind != pde.Condition || t.Integral || !slices.ContainsFunc(t.Residuals, func(e *expr.Expr) bool { return e.ID() == expr.FieldValue(field, "").ID() }) {
		return false
	}
	return slices.ContainsFunc(p.Pieces(t), func(piece *geometry.Piece) bool {
		return piece.Sphere != nil && len(piece.Fixed)+len(piece.Limits)+len(piece.Surfaces) == 0
	})
}
