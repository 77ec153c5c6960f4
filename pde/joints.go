package pde

import (
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// joint says that a piece lies, in part at least, on the edge of a field of some residuals, and not on the boundary.
func (p *Problem) joint(piece *geometry.Piece, residuals []*expr.Expr) bool {
	return !piece.OnBoundary() && p.Domain.AnySpace(piece.Across()) && slices.Contains(p.OnEdge(piece.Probes, p.FieldRegions(residuals...)...), true)
}

// orient gives the normal its meaning in a condition between regions: it points out of the region of the first field
// that is differentiated along it. It reports whether the condition is such a one.
func (r *reader) orient(p *Problem, t *Term) bool {
	if p.Regions() == nil || r.err != nil {
		return false
	}
	pieces := p.Pieces(t)
	if pieces == nil || slices.ContainsFunc(pieces, func(piece *geometry.Piece) bool { return !p.joint(piece, t.Residuals) }) {
		return false
	}
	for k, residual := range t.Residuals {
		if !residual.Has(expr.OpNormal) {
			continue
		}
		derivatives := slices.DeleteFunc(expr.Leaves(expr.OpField, residual), func(leaf *expr.Expr) bool { return leaf.Derivative == "" })
		region := p.FieldRegions(slices.Concat(derivatives, []*expr.Expr{residual}, t.Residuals)...)[0]
		length := expr.Call("sqrt", r.Dot(region, region))
		t.Residuals[k] = expr.Replace(func(e *expr.Expr) *expr.Expr {
			if e.Op != expr.OpNormal {
				return nil
			}
			return expr.Div(r.Along(region, e.Index), length)
		}, residual)[0]
		if r.addsFluxes(p, t.Residuals[k], region, pieces[0].Probes) {
			r.refuse(t.key(), "between two regions n is one direction for both fields, out of the region of the first, so this sum would reverse the flux; "+
				`write that the fluxes are equal, as in "k1*u_n = k2*v_n"`)
		}
	}
	return true
}

// addsFluxes says that a residual is a sum, with one sign, of the normal derivatives of fields on both sides of an edge.
func (r *reader) addsFluxes(p *Problem, residual, region *expr.Expr, points expr.Points) bool {
	var signs []float64
	leaves := expr.Leaves(expr.OpField, residual)
	for _, leaf := range leaves {
		if leaf.Derivative.Order() != 1 {
			return false
		}
		along := expr.Mul(expr.PartialBy(residual, leaf), r.Along(region, leaf.Derivative.Axes()[0]))
		signs = append(signs, expr.Evaluate(p.arbitrary(points.Slice(0, 1)), along)[0][0])
	}
	return len(p.FieldRegions(residual)) > 1 && (slices.Min(signs) >= 0 || slices.Max(signs) <= 0)
}

// checkSides refuses a condition between regions with a coefficient that jumps there, and so has no one value.
func (r *reader) checkSides(p *Problem, t *Term) {
	for _, piece := range p.Pieces(t) {
		if t.Kind != Condition || !p.joint(piece, t.Residuals) {
			continue
		}
		expr.Walk(func(e *expr.Expr) {
			if test, _ := e.Switch(); e.Op == expr.OpIf && test != nil && test.OfCoordinates() && !slices.Contains(p.OnEdge(piece.Probes, test), false) {
				r.refuse(t.key(), "%s switches on this very surface, and has no one value there; write out each region's own value", p.Format(e))
			}
		}, t.Residuals...)
	}
}
