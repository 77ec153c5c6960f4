package pde

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// An integral in an equation, or beside what varies over space in a condition, becomes a field of time and the parameters
// alone. It comes after the declared fields, and has an integral condition of its own.

// mostIntegrals limits them. Each joins all the boxes.
const mostIntegrals = 32

// Declared returns the fields that the statement names.
func (p *Problem) Declared() []expr.Field { return p.Fields[:len(p.Fields)-p.Integrals()] }

// Integrals returns how many of the fields stand for integrals.
func (p *Problem) Integrals() (n int) {
	for _, t := range p.Terms {
		if t.Defining {
			n++
		}
	}
	return n
}

// withIntegralFields puts fields in place of an expression's integrals.
func (r *reader) withIntegralFields(key string, e *expr.Expr) *expr.Expr {
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		if !e.Has(expr.OpIntegral) {
			return e
		} else if e.Op != expr.OpIntegral {
			return nil
		}
		if k := slices.IndexFunc(r.integrals, func(f integralField) bool { return f.integral.ID() == e.ID() }); k >= 0 {
			return r.integrals[k].field
		}
		if known, ok := r.constantIntegral(e.Args[0]); ok {
			return expr.Number(known)
		}
		switch {
		case r.mixer != nil:
			r.refuse(key, "an integral in an equation cannot hold the derivative of something that jumps; give that a field of its own")
		case len(r.integrals) == mostIntegrals:
			r.refuse(key, "the equations hold more than %d different integrals; add some of them under one", mostIntegrals)
		default:
			field := expr.FieldValue(len(r.fields), "")
			axes := slices.DeleteFunc(r.domain.All(), func(axis int) bool { return slices.Contains(r.space, axis) })
			r.integrals = append(r.integrals, integralField{e, field})
			r.fields = append(r.fields, expr.Field{Name: fmt.Sprint("integral ", len(r.integrals)), Axes: axes})
			work := r.Work
			r.Calculus = newReader(r.scope).Calculus
			r.Work = work
			return field
		}
		return r.zero
	}, e)[0]
}

// volume is that of space.
func volume() *expr.Expr { return expr.Integral(expr.Number(1)) }

// mean reads a mean over space in an equation or a condition.
func (r *reader) mean(s *syntax) *expr.Expr {
	if slices.ContainsFunc(r.space, func(axis int) bool { return r.domain.Axes[axis].Infinite() }) {
		return r.fail(s, "an infinite domain has no mean; use integral(...)")
	}
	return expr.Div(r.integral(s), volume())
}

// constantIntegral works out the integral of a formula of space, as in a normalised initial value, if it has nothing narrow
// and two rules agree on it.
func (r *reader) constantIntegral(e *expr.Expr) (value float64, ok bool) {
	const nodes, agreement, thinShare = 1 << 14, 1e-12, 0.02
	d := r.domain
	if r.err != nil || !e.OfCoordinates() || len(r.space) > 3 || slices.ContainsFunc(d.All(), d.Moves) ||
		slices.ContainsFunc(expr.AxesOf(e), func(axis int) bool { return !slices.Contains(r.space, axis) }) {
		return 0, false
	}
	e = r.perCoordinates(r.mapped(e), r.space)
	if len(d.Interior()[0].Thin([]*expr.Expr{e}, thinShare, true)) > 0 {
		return 0, false
	}
	moment := geometry.Clause{}
	for axis, a := range d.Axes {
		if a.Role != geometry.Space {
			moment.Equations = append(moment.Equations, expr.Sub(expr.Coordinate(axis), expr.Number(a.Low)))
		}
	}
	var place geometry.Place
	if moment.Equations != nil {
		place.Clauses = []*geometry.Clause{&moment}
	}
	var sums []float64
	for _, n := range []int{nodes, []int{200, nodes / 2, nodes / 2}[len(r.space)-1]} {
		rule := d.Quadrature(place, expr.Kinks(e), n, 0)
		sums = append(sums, floats.Dot(rule.Weight, expr.Evaluate(expr.Values{Points: rule}, e)[0]))
	}
	return sums[0], math.Abs(sums[0]-sums[1]) < agreement*math.Abs(sums[0])
}

type integralField struct{ integral, field *expr.Expr }

// local says that a condition varies over space outside its integrals.
func (r *reader) local(e *expr.Expr) bool {
	if !e.Has(expr.OpIntegral) {
		return false
	}
	outside := expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpIntegral {
			return expr.Measured(0)
		}
		return nil
	}, e)[0]
	return outside.Has(expr.OpNormal) || r.domain.AnySpace(r.dependence(outside))
}

// definingTerms returns the conditions that give those fields their values.
func (r *reader) definingTerms(p *Problem) (terms []Term) {
	for _, f := range r.integrals {
		name := p.Fields[f.field.Index].Name
		terms = append(terms, Term{Name: name, Kind: Condition, Integral: true, Defining: true,
			Text: []string{p.Format(f.integral) + " = " + name}, Residuals: []*expr.Expr{r.pointwise("", expr.Sub(f.integral, f.field))}})
	}
	return terms
}

// LastShell is the outermost of a tail's shells in an integral that is Truncated.
const LastShell = 3

// truncated cuts an integrand off far along each tail where it would magnify a field's error there without bound: where its
// weight grows, or in an evolution, which feeds that error back, where its weight does not fall.
func (r *reader) truncated(p *Problem, t *Term, integrand *expr.Expr) *expr.Expr {
	const far = 1024
	least := 2.0
	if r.domain.Time() >= 0 {
		least = 0.5 / far
	}
	whole := integrand
	for axis, a := range r.domain.Axes {
		for _, side := range []float64{-1, 1} {
			if !a.Tails.Has(side) {
				continue
			}
			centre := r.domain.Box().Centre()
			at := p.arbitrary(expr.PointsOf(len(centre), centre, centre))
			at.Points.X[axis] = []float64{a.Tails.Along(side, 2), a.Tails.Along(side, 2*far)}
			at.Field = func(int, expr.Derivative) []float64 { return make([]float64, 2) }
			if slices.ContainsFunc(expr.Leaves(expr.OpField, whole), func(leaf *expr.Expr) bool {
				weights := expr.Evaluate(at, expr.PartialBy(whole, leaf))[0]
				return math.Abs(weights[1]) > least*math.Abs(weights[0])
			}) {
				beyond := expr.Mul(expr.Number(side), expr.Sub(expr.Coordinate(axis), expr.Number(a.Tails.Along(side, 1<<LastShell))))
				integrand, t.Truncated = expr.If(expr.Less(beyond, r.zero, false), integrand, r.zero), true
			}
		}
	}
	return integrand
}
