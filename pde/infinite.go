package pde

import (
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// Texts are read in positions. On a domain with tails they are then rewritten in its coordinates, so that solvers see a
// finite problem, and seek a solution that is bounded.

// growth says that a field grows with this slope along one tail. A model holds only what is left without that.
type growth struct {
	field int
	end
	slope *expr.Expr
}

// Value returns the expression of a field, which is what a model holds unless the field grows towards infinity.
func (p *Problem) Value(field int) *expr.Expr { return p.scope.mapped(expr.FieldValue(field, "")) }

// bound reads an end of an interval.
func (r *reader) bound(key, text string) float64 {
	e := r.zero
	r.within(source{key, text}, func(tree *syntax) { e = r.scalar(tree) })
	if e.Op == expr.OpNumber && math.IsInf(e.Value, 0) && strings.Contains(text, "inf") {
		return e.Value
	}
	return r.number(key, text)
}

// settled says that an expression of the coordinates keeps its sign along each tail, so that it needs no rewriting to serve as a test.
func (s *scope) settled(e *expr.Expr) bool {
	v := survey{box: s.domain.Box(), axes: slices.Clone(s.domain.Axes)}
	for axis, a := range v.axes {
		v.box[axis] = expr.Span{Low: a.Tails.Position(a.Low), High: a.Tails.Position(a.High)}
		v.axes[axis].Low, v.axes[axis].High = v.box[axis].Low, v.box[axis].High
	}
	for axis, a := range v.axes {
		beyond := func(part *expr.Expr) bool { return math.Ldexp(1, v.reach(part, axis)+1) > a.Tails.Length }
		if a.Infinite() && slices.ContainsFunc(smoothParts([]*expr.Expr{e}), beyond) {
			return false
		}
	}
	return true
}

// located returns the level of a wall, a place or a region in the domain's coordinates. It may say that a coordinate is infinite.
func (r *reader) located(s *syntax, e *expr.Expr) *expr.Expr {
	axes := expr.AxesOf(e)
	if numbers := expr.Leaves(expr.OpNumber, e); len(numbers) == 1 && math.IsInf(numbers[0].Value, 0) && len(axes) == 1 && len(expr.Compile(e).Steps) == 3 {
		a, x := r.domain.Axes[axes[0]], expr.Coordinate(axes[0])
		side, rising := math.Copysign(1, numbers[0].Value), expr.Along(e, axes[0])
		if r.survey == nil && !a.Tails.Has(side) {
			return r.fail(s, "the domain does not reach %s; for that, end the interval there in [domain]", a.Equals(numbers[0].Value, 6))
		}
		return expr.Mul(rising, expr.Sub(x, expr.Number(a.End(side))))
	}
	switch e = r.defined(s, e); {
	case r.survey != nil:
		r.survey.levels = append(r.survey.levels, e)
	case !r.domain.Infinite() || r.settled(e):
	case len(axes) == 1:
		slope := expr.Along(e, axes[0])
		if slope.Op != expr.OpNumber {
			return r.mapped(e)
		}
		x := expr.Coordinate(axes[0])
		root := -substituted(e, x, r.zero).Value / slope.Value
		return expr.Mul(slope, expr.Sub(x, expr.Number(r.domain.Axes[axes[0]].Tails.Coordinate(root))))
	default:
		return r.fail(s, "on an infinite interval, a curved or slanting surface must stay near the origin, and one that runs to infinity "+
			"must lie along the axes; cut the interval at a finite length, or use coordinates that follow the surface")
	}
	return e
}

// mapped rewrites an expression of positions in the domain's coordinates.
func (s *scope) mapped(e *expr.Expr) *expr.Expr {
	if !s.domain.Infinite() {
		return e
	}
	done := map[expr.ID]*expr.Expr{}
	var rewrite func(*expr.Expr) *expr.Expr
	rewrite = func(e *expr.Expr) (out *expr.Expr) {
		if done[e.ID()] != nil {
			return done[e.ID()]
		}
		switch test, choices := e.Switch(); {
		case e.Op == expr.OpCoordinate:
			out = s.domain.Axes[e.Index].Position(e)
		case e.Op == expr.OpField:
			out = s.mappedField(e.Index, e.Derivative)
		case test != nil && test.OfCoordinates() && s.settled(test): // Solvers know a switch by its test.
			comparison := expr.Less(test, expr.Number(0), false)
			if e.Op == expr.OpIf {
				comparison = e.Args[0]
			}
			out = expr.If(comparison, rewrite(choices[0]), rewrite(choices[1]))
		default:
			args := slices.Clone(e.Args)
			for i, a := range args {
				args[i] = rewrite(a)
			}
			out = e.WithArgs(args)
		}
		done[e.ID()] = out
		return out
	}
	return rewrite(e)
}

// mappedField applies the chain rule to a field, or to what stands in for a flux.
func (s *scope) mappedField(field int, d expr.Derivative) *expr.Expr {
	if d == expr.Laplacian {
		return expr.SumOver(s.domain.Space(), func(axis int) *expr.Expr { return s.mappedField(field, expr.Partial(axis, axis)) })
	}
	// The stand-in is the calculus's last field.
	c := expr.NewCalculus(append(slices.Clip(s.fields), expr.Field{Axes: s.domain.All()}), nil)
	own := min(field, len(s.fields))
	e := expr.FieldValue(own, "")
	along := func(e *expr.Expr, axes []int) *expr.Expr {
		for _, axis := range axes {
			e = expr.Mul(s.domain.Axes[axis].Shrinkage(expr.Coordinate(axis)), c.Along(e, axis))
		}
		return e
	}
	e = along(e, d.Axes())
	for _, g := range s.growths {
		a, x, axes := s.domain.Axes[g.axis], expr.Coordinate(g.axis), d.Axes()
		switch k := slices.Index(axes, g.axis); {
		case g.field != field:
		case d == "":
			e = expr.Add(e, expr.Mul(g.slope, a.Excess(x, g.side)))
		case k >= 0:
			e = expr.Add(e, expr.Mul(g.slope, along(a.ExcessSlope(x, g.side), slices.Delete(axes, k, k+1))))
		}
	}
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpField && e.Index == own {
			return expr.FieldValue(field, e.Derivative)
		}
		return nil
	}, e)[0]
}

// perCoordinates turns a density by position along some axes into one by their coordinates.
func (s *scope) perCoordinates(e *expr.Expr, axes []int) *expr.Expr {
	for _, axis := range axes {
		e = expr.Div(e, s.domain.Axes[axis].Shrinkage(expr.Coordinate(axis)))
	}
	return e
}

// mapTerms rewrites a problem in its domain's coordinates.
func (r *reader) mapTerms(p *Problem) {
	if r.err != nil || !r.domain.Infinite() {
		return
	}
	const mostOrder = 5
	if r.Order > mostOrder {
		r.refuse("equations", "on an infinite interval a derivative's order is limited to %d; give a lower derivative a field of its own", mostOrder)
	}
	for i := range p.Terms {
		r.readLimits(&p.Terms[i])
	}
	r.inferGrowths(p)
	p.Terms = slices.DeleteFunc(p.Terms, func(t Term) bool { return len(t.Residuals) == 0 })
	all := func(es []*expr.Expr) (out []*expr.Expr) {
		for _, e := range es {
			out = append(out, r.mapped(e))
		}
		return out
	}
	p.Fluxes = all(p.Fluxes)
	for i := range p.Terms {
		t := &p.Terms[i]
		t.unmapped, t.Residuals, t.Mixed = t.Residuals, all(t.Residuals), all(t.Mixed)
		for k := 0; k < len(t.Residuals) && t.Kind == Equation; k++ {
			factor := r.evenness(p, t.Residuals[k])
			if t.Residuals[k] = expr.Mul(factor, t.Residuals[k]); t.Mixed != nil {
				t.Mixed[k] = expr.Mul(factor, t.Mixed[k])
			}
		}
		for k := 0; k < len(t.Residuals) && t.Integral; k++ {
			integrand, outside := substituted(t.Residuals[k], expr.Measured(0), r.zero), expr.PartialBy(t.Residuals[k], expr.Measured(0))
			if t.Defining {
				integrand = r.truncated(p, t, integrand)
			}
			t.Residuals[k] = expr.Add(r.perCoordinates(integrand, r.space), expr.Mul(outside, expr.Measured(0)))
		}
		r.note(under(t.key(), p.checkRanges(t)))
	}
}

func substituted(e, leaf, value *expr.Expr) *expr.Expr {
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.ID() == leaf.ID() {
			return value
		}
		return nil
	}, e)[0]
}

// AsTyped returns a term's residuals in positions, for a reader.
func (t *Term) AsTyped() []*expr.Expr {
	if t.unmapped != nil {
		return t.unmapped
	}
	return t.Residuals
}

// mappedIntegrand returns what a reduction is of, in the domain's coordinates.
func (r *reader) mappedIntegrand(s *syntax, made *Reduction, pieces []*geometry.Piece) *expr.Expr {
	e := r.mapped(made.Of)
	for _, axis := range r.space {
		a := r.domain.Axes[axis]
		along := slices.DeleteFunc(slices.Clone(pieces), func(p *geometry.Piece) bool { _, fixed := p.Fixed[axis]; return fixed })
		if !a.Infinite() || len(along) == 0 || made.Kind != Integral && made.Kind != Mean {
			continue
		}
		far := func(p *geometry.Piece) bool {
			return slices.ContainsFunc(p.Extremes().X[axis], func(s float64) bool { return a.Tails.Position(s) != s })
		}
		switch {
		case !slices.ContainsFunc(along, far):
		case made.Kind == Mean:
			r.fail(s, "a mean cannot be taken far along an infinite interval; take the integral, and divide it by the length that you mean")
		default:
			// A side across the axis, which the place may have too, is not stretched.
			stretched := r.perCoordinates(e, []int{axis})
			if len(along) < len(pieces) {
				stretched = expr.If(expr.Less(expr.Number(0.5), expr.Call("abs", expr.Normal(axis)), false), e, stretched)
			}
			e = stretched
		}
	}
	return e
}
