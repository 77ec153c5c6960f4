package pde

import (
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// readPlace reads a condition's places, and checks that each has points and suits the condition.
func (r *reader) readPlace(key string, texts []string, needsNormal, integral bool) geometry.Place {
	place := geometry.Place{Text: texts}
	tooMany := func() { r.refuse(key, "a place is limited to %d separate pieces", geometry.MaxPieces) }
	if len(texts) > geometry.MaxPieces {
		tooMany()
	}
	for _, text := range texts {
		var clauses []*geometry.Clause
		r.within(source{key, text}, func(tree *syntax) { clauses = r.onShapes(r.clauses(tree), false) })
		if slices.ContainsFunc(clauses, func(c *geometry.Clause) bool { return !c.Boundary && len(c.Equations) == 0 }) {
			r.refuse(key, "%q is a region; a place is an equation or \"boundary\", which inequalities may narrow, as in \"y = 1 and x > 0\"", text)
		}
		if r.err != nil {
			return place
		}
		pieces := r.domain.Pieces(geometry.Place{Clauses: clauses})
		place.Clauses = append(place.Clauses, clauses...)
		switch {
		case len(pieces) > geometry.MaxPieces || len(place.Clauses) > geometry.MaxPieces:
			tooMany()
		case len(pieces) == 0 && clauses[0].Boundary && !r.domain.HasBoundary():
			r.refuse(key, "%q has no point: the boundary is that of space, less periodic sides, and this domain has none; name a place such as \"%s\"",
				text, r.domain.Axes[0].Equals(r.domain.Axes[0].Low, -1))
		case len(pieces) == 0:
			r.refuse(key, "%q has no point in the domain; check it against [domain], and write a bound such as 2*pi in the same way in both", text)
		case integral && slices.ContainsFunc(pieces, func(p *geometry.Piece) bool { return r.domain.AnySpace(p.Across()) || p.NarrowedInSpace() }):
			r.refuse(key, "an integral is over all of space, so its place may fix only time and parameters, as in \"t = 0\"; for part of space write integral(if(x < 0, u, 0))")
		case needsNormal && slices.ContainsFunc(pieces, func(p *geometry.Piece) bool { return !p.OnBoundary() }):
			r.refuse(key, "%q is not on the boundary, so it has no outward normal; write the derivative along a coordinate, such as u_x", text)
		}
	}
	return place
}

// clauses reads a place as a union of intersections.
func (r *reader) clauses(s *syntax) []*geometry.Clause {
	switch {
	case r.err != nil:
		return nil
	case s.kind == "or":
		return append(r.clauses(s.args[0]), r.clauses(s.args[1])...)
	case s.kind == "and":
		left, right := r.clauses(s.args[0]), r.clauses(s.args[1])
		var both []*geometry.Clause
		for _, a := range left {
			for _, b := range right {
				both = append(both, &geometry.Clause{Boundary: a.Boundary || b.Boundary, Equations: slices.Concat(a.Equations, b.Equations), Limits: slices.Concat(a.Limits, b.Limits)})
				if len(both) > geometry.MaxPieces || len(a.Equations)+len(a.Limits) > 2*MaxAxes {
					r.fail(s, "the place has too many parts; the limits are %d joined by \"or\", and %d by \"and\"", geometry.MaxPieces, 2*MaxAxes)
					return nil
				}
			}
		}
		return both
	case s.kind == "name" && s.text == "boundary":
		return []*geometry.Clause{{Boundary: true}}
	case r.namesShape(s):
		return []*geometry.Clause{r.shapeClause(s)}
	case s.kind == "=":
		return []*geometry.Clause{{Equations: []*expr.Expr{r.geometric(s, expr.Sub(r.scalar(s.args[0]), r.scalar(s.args[1])))}}}
	case binding(s.kind) == comparisonBinding:
		lesser, greater, orEqual := r.inequality(s)
		return []*geometry.Clause{{Limits: []geometry.Limit{{Level: geometry.NewLevel(r.geometric(s, expr.Sub(lesser, greater))), Strict: !orEqual}}}}
	}
	r.fail(s, "a place is \"boundary\", or an equation in the coordinates such as \"t = 0\"%s", Suggest(s.text, []string{"boundary"}))
	return nil
}

// geometric refuses an expression that cannot describe a set of points.
func (r *reader) geometric(s *syntax, e *expr.Expr) *expr.Expr {
	if e.Has(expr.OpField, expr.OpUnknown) && r.outputs == nil {
		return r.fail(s, noMovingBoundary)
	}
	if !e.OfCoordinates() {
		return r.fail(s, "only coordinates and constants can say where something is, not fields or unknowns")
	}
	if !e.Has(expr.OpCoordinate) {
		return r.fail(s, "this holds no coordinate; the coordinates are %s", r.domain.Names())
	}
	return r.located(s, e)
}

// walls reads inequalities that cut the domain.
func (r *reader) walls(s *syntax) []*expr.Expr {
	if s.kind == "and" {
		return append(r.walls(s.args[0]), r.walls(s.args[1])...)
	}
	return []*expr.Expr{r.region(s)}
}

// region returns an expression that is at most zero where inequalities hold.
func (r *reader) region(s *syntax) *expr.Expr {
	switch s.kind {
	case "and":
		return expr.Call("max", r.region(s.args[0]), r.region(s.args[1]))
	case "or":
		return expr.Call("min", r.region(s.args[0]), r.region(s.args[1]))
	}
	lesser, greater, _ := r.inequality(s)
	return r.geometric(s, expr.Sub(lesser, greater))
}
