package outputs

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// section is a reduction's place with some coordinates held: time, the parameters, and for a line in a solid one of
// space. Its own axes are the others.
type section struct {
	axes    []int // The whole problem's.
	domain  *geometry.Domain
	clauses []*geometry.Clause // Those that have points.
	pieces  []*geometry.Piece
	// formulas are the integrand and the equations. Where they switch, a rule must be parted.
	formulas []*expr.Expr
	parts    []*part // Made when first wanted.
}

// holding rewrites expressions with all coordinates but these axes as they are at a point.
func holding(axes []int, x []float64, es ...*expr.Expr) []*expr.Expr {
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpCoordinate {
			return nil
		}
		if own := slices.Index(axes, e.Index); own >= 0 {
			return expr.Coordinate(own)
		}
		return expr.Number(x[e.Index])
	}, es...)
}

// section returns that of a reduction at a moment, which it completes with what the place holds.
func (e *Evaluator) section(r *pde.Reduction, moment []float64) *section {
	d := e.problem.Domain
	s := &section{axes: d.Space()}
	if axis, at, found := planeOfLine(r, d); found {
		s.axes, moment[axis] = slices.DeleteFunc(s.axes, func(a int) bool { return a == axis }), at
	}
	formulas := []*expr.Expr{r.Of}
	for _, t := range e.problem.Terms {
		if t.Kind == pde.Equation {
			formulas = append(formulas, t.Residuals...)
			formulas = append(formulas, switchesAt(t.Place.Clauses)...)
		}
	}
	s.formulas = holding(s.axes, moment, formulas...)
	walls, clauses := holding(s.axes, moment, d.Inside()...), r.Place.Clauses
	if clauses == nil {
		clauses = []*geometry.Clause{{}}
	}
	key := fmt.Sprint(s.axes, r.Of.Key(), keys(walls), keys(expr.Kinks(s.formulas...)))
	var held []*geometry.Clause
	for _, c := range clauses {
		if c = e.holdClause(c, s.axes, moment); c != nil {
			held, key = append(held, c), fmt.Sprint(key, c.Boundary, keys(c.Equations), keys(switchesAt([]*geometry.Clause{c})))
		}
	}
	if e.sections[key] != nil {
		return e.sections[key]
	}
	e.sections[key], s.domain = s, s.domainOf(d, walls, moment)
	for _, c := range held {
		if len(s.axes) == 0 {
			s.clauses = append(s.clauses, c)
		} else if pieces := s.domain.Pieces(geometry.Place{Clauses: []*geometry.Clause{c}}); len(pieces) > 0 {
			s.clauses, s.pieces = append(s.clauses, c), append(s.pieces, pieces...)
		}
	}
	return s
}

// planeOfLine returns a coordinate that is fixed along all of a place, if that is a line in a solid.
func planeOfLine(r *pde.Reduction, d *geometry.Domain) (axis int, at float64, found bool) {
	pieces, space := r.Pieces(d), d.Space()
	if r.Kind == pde.Probe || len(space) != 3 || len(pieces) == 0 || pieces[0].Dimension != 1+len(d.Axes)-len(space)-len(r.Fixed) {
		return 0, 0, false
	}
	for _, axis := range slices.Sorted(maps.Keys(pieces[0].Fixed)) {
		at := pieces[0].Fixed[axis]
		if slices.Contains(space, axis) && !slices.ContainsFunc(pieces, func(p *geometry.Piece) bool { v, fixed := p.Fixed[axis]; return !fixed || v != at }) {
			return axis, at, true
		}
	}
	return 0, 0, false
}

func keys(es []*expr.Expr) (all []string) {
	for _, e := range es {
		all = append(all, e.Key())
	}
	return all
}

// switchesAt returns formulas that switch where the clauses' inequalities do.
func switchesAt(clauses []*geometry.Clause) (formulas []*expr.Expr) {
	field := expr.FieldValue(0, "")
	for _, c := range clauses {
		for _, limit := range c.Limits {
			formulas = append(formulas, expr.If(expr.Less(limit.Expr, expr.Number(0), false), field, expr.Neg(field)))
		}
	}
	return formulas
}

// holdClause returns what is left of a clause on some axes, or nil if the other coordinates rule it out.
func (e *Evaluator) holdClause(c *geometry.Clause, axes []int, x []float64) *geometry.Clause {
	held := &geometry.Clause{Boundary: c.Boundary}
	distance := func(l *geometry.Level) float64 {
		return l.Distances(expr.PointsOf(len(x), x), sizeOf(e.problem.Domain))[0]
	}
	for i, own := range holding(axes, x, c.Equations...) {
		if own.Has(expr.OpCoordinate) {
			held.Equations = append(held.Equations, own)
		} else if !on(distance(geometry.NewLevel(c.Equations[i]))) {
			return nil
		}
	}
	for _, limit := range c.Limits {
		if own := holding(axes, x, limit.Expr)[0]; own.Has(expr.OpCoordinate) {
			held.Limits = append(held.Limits, geometry.Limit{Level: geometry.NewLevel(own), Strict: limit.Strict})
		} else if distance(limit.Level) > geometry.Tolerance {
			return nil
		}
	}
	return held
}

// domainOf returns the section of a domain whose walls have become these.
func (s *section) domainOf(d *geometry.Domain, walls []*expr.Expr, x []float64) *geometry.Domain {
	var axes []geometry.Axis
	for _, axis := range s.axes {
		axes = append(axes, d.Axes[axis])
	}
	var balls []geometry.Ball
	for _, b := range d.Balls {
		own := geometry.Ball{Radius: b.Radius}
		for _, axis := range b.Axes {
			own.Axes = append(own.Axes, slices.Index(s.axes, axis))
		}
		if slices.Contains(own.Axes, -1) {
			walls = append(walls, holding(s.axes, x, b.Wall())...)
		} else {
			balls = append(balls, own)
		}
	}
	return geometry.NewDomain(axes, balls, slices.DeleteFunc(walls, func(e *expr.Expr) bool { return e.Op == expr.OpNumber && e.Value <= 0 }))
}

// lift returns the section's points as the whole problem's, at a moment.
func (s *section) lift(points expr.Points, moment []float64) expr.Points {
	n := points.Len()
	if n == 0 {
		return expr.Points{}
	}
	lifted := expr.Points{X: make([][]float64, len(moment)), Weight: points.Weight}
	if points.Normal != nil {
		lifted.Normal = make([][]float64, len(moment))
	}
	zeros := make([]float64, n)
	for axis, v := range moment {
		own := slices.Index(s.axes, axis)
		if own < 0 {
			lifted.X[axis] = slices.Repeat([]float64{v}, n)
		} else {
			lifted.X[axis] = points.X[own]
		}
		if lifted.Normal != nil {
			if lifted.Normal[axis] = zeros; own >= 0 {
				lifted.Normal[axis] = points.Normal[own]
			}
		}
	}
	return lifted
}

// separate returns the points of a section that has no others, each with a weight of 1. A probe takes only the first.
func (s *section) separate(moment []float64, first bool) (points expr.Points) {
	if len(s.axes) == 0 {
		points = expr.PointsOf(len(moment), moment)
		points.Weight = []float64{1}
		return points
	}
	for _, piece := range s.pieces {
		points = expr.Join(points, withNormals(s.domain, piece, piece.Probes))
	}
	if first {
		points = points.Slice(0, 1)
	}
	points.Weight = slices.Repeat([]float64{1}, points.Len())
	return s.lift(points, moment)
}
