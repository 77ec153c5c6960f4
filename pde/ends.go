package pde

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// end is one at which an axis is infinite.
type end struct {
	axis int
	side float64
}

// endsOf returns those that a place is made of, or none if it has any other part.
func (r *reader) endsOf(place geometry.Place) (ends []end) {
	pieces := r.domain.Pieces(place)
	for _, piece := range pieces {
		for axis, a := range r.domain.Axes {
			if at, fixed := piece.Fixed[axis]; fixed && len(piece.Fixed) == 1 && a.AtInfinity(at) {
				ends = append(ends, end{axis, math.Copysign(1, a.Tails.Position(at))})
			}
		}
	}
	if len(ends) < len(pieces) {
		return nil
	}
	return ends
}

// readLimits takes out of a condition at infinity what it says of slopes alone. A bounded field has none there, so a slope of
// zero says nothing more, and another says how the field grows.
func (r *reader) readLimits(t *Term) {
	ends := r.endsOf(t.Place)
	if t.Kind != Condition || ends == nil {
		return
	}
	var residuals []*expr.Expr
	var texts []string
	for k, residual := range t.Residuals {
		kept := false
		for _, at := range ends {
			kept = !r.readLimit(t.key(), residual, at) || kept
		}
		if kept {
			residuals, texts = append(residuals, residual), append(texts, t.Typed(k))
		}
	}
	t.Residuals, t.Text = residuals, texts
}

// readLimit reports whether a residual is of slopes alone at one end.
func (r *reader) readLimit(key string, residual *expr.Expr, at end) bool {
	for _, axis := range r.space {
		normal := 0.0
		if axis == at.axis {
			normal = at.side
		}
		residual = substituted(residual, expr.Normal(axis), expr.Number(normal))
	}
	leaves, rest := expr.Leaves(expr.OpField, residual), residual
	for _, leaf := range leaves {
		if slices.Contains(leaf.Derivative.Axes(), at.axis) {
			rest = substituted(rest, leaf, r.zero)
		}
	}
	name := r.domain.Axes[at.axis].Name
	switch leaf, slope := prescribed(residual); {
	case rest.IsZero():
	case rest.Has(expr.OpField):
		if leaf, value := prescribed(rest); value != nil && value.Op == expr.OpNumber && leaf.Derivative == "" {
			r.limits = append(r.limits, limit{leaf.Index, at, value.Value})
		} else if value != nil && r.grows(value, at) {
			r.refuse(key, "this value grows without bound with %s; solve for the difference from it, or give the slope there, as in \"u_%[1]s = 1\"", name)
		}
		return false
	case leaf == nil || leaf.Derivative != expr.Partial(at.axis) || slope.Op != expr.OpNumber:
		r.refuse(key, "at infinity a derivative along %s can only be zero, or the first one a number; solve for the difference from what the field tends to", name)
	default:
		r.addGrowth(growth{leaf.Index, at, slope})
	}
	return true
}

func (r *reader) addGrowth(g growth) {
	if !slices.ContainsFunc(r.growths, func(other growth) bool { return other.field == g.field && other.end == g.end }) {
		r.growths = append(r.growths, g)
	}
}

// inferGrowths finds the slopes at infinity that an equation such as f_x = g makes of another field's limit.
func (r *reader) inferGrowths(p *Problem) {
	for _, l := range r.limits {
		for _, t := range p.Terms {
			for k := 0; k < len(t.Residuals) && t.Kind == Equation; k++ {
				leaf, slope := prescribed(substituted(t.Residuals[k], expr.FieldValue(l.field, ""), expr.Number(l.value)))
				if leaf != nil && leaf.Index != l.field && leaf.Derivative == expr.Partial(l.axis) && slope.Op == expr.OpNumber && !slope.IsZero() {
					r.addGrowth(growth{leaf.Index, l.end, slope})
				}
			}
		}
	}
}

// grows says that an expression is far larger at an end than in its tail.
func (r *reader) grows(e *expr.Expr, at end) bool {
	a, points := r.domain.Axes[at.axis], r.domain.Sample(2, 0)
	if points.Len() < 2 {
		return false
	}
	points = points.Take([]int{0, 0})
	points.X[at.axis] = []float64{a.End(at.side) - 1e-6*at.side*a.Tails.Length, a.End(at.side)}
	values := expr.Evaluate(expr.Values{Points: points}, r.mapped(e))[0]
	return math.Abs(values[1]) > 2*math.Abs(values[0]) || math.IsInf(values[1], 0)
}

// limit is the value that a condition gives a field at an end.
type limit struct {
	field int
	end
	value float64
}

// FarField returns a function that tends to what the conditions at infinity ask of a field, or nil if they ask nothing. It
// rises from a rest, or passes from one end's value to the other's.
func (p *Problem) FarField(field int, rest float64) (e *expr.Expr) {
	if !p.Domain.Infinite() {
		return nil
	}
	for axis, a := range p.scope.domain.Axes {
		values := map[float64]float64{} // By side.
		for _, l := range p.scope.limits {
			if l.field == field && l.axis == axis {
				values[l.side], e = l.value, expr.Number(l.value)
			}
		}
		if len(values) == 2 && values[-1] != values[1] {
			front := expr.Call("tanh", a.Distance(expr.Coordinate(axis)))
			return expr.Add(expr.Number((values[-1]+values[1])/2), expr.Mul(expr.Number((values[1]-values[-1])/2), front))
		}
	}
	for _, g := range p.scope.growths {
		if a := p.scope.domain.Axes[g.axis]; g.field == field && !a.Tails.Has(-g.side) {
			e = expr.Add(expr.Number(rest), expr.Mul(g.slope, expr.Sub(expr.Coordinate(g.axis), expr.Number(a.End(-g.side)))))
		}
	}
	return e
}
