package pde

import "slices"

// Place is the set of points on which a condition holds: the union of what its texts describe.
type Place struct {
	Text    []string
	clauses []*clause
}

// clause is a set on which some equations and inequalities of the coordinates all hold.
type clause struct {
	boundary  bool
	equations []*Expr // Each is zero.
	limits    []limit
}

// limit is an inequality: its level is negative or, unless it is strict, zero.
type limit struct {
	*level
	strict bool
}

// readPlace reads a condition's places, and checks that each has points and suits the condition.
func (r *reader) readPlace(key string, texts []string, needsNormal, integral bool) Place {
	place := Place{Text: texts}
	tooMany := func() { r.refuse(key, "a place is limited to %d separate pieces", MaxPieces) }
	if len(texts) > MaxPieces {
		tooMany()
	}
	for _, text := range texts {
		var clauses []*clause
		r.within(source{key, text}, func(tree *syntax) { clauses = r.clauses(tree) })
		if slices.ContainsFunc(clauses, func(c *clause) bool { return !c.boundary && len(c.equations) == 0 }) {
			r.refuse(key, "%q is a region; a place is an equation or \"boundary\", which inequalities may narrow, as in \"y = 1 and x > 0\"", text)
		}
		if r.err != nil {
			return place
		}
		pieces := r.domain.pieces(Place{clauses: clauses})
		place.clauses = append(place.clauses, clauses...)
		switch {
		case len(pieces) > MaxPieces || len(place.clauses) > MaxPieces:
			tooMany()
		case len(pieces) == 0 && clauses[0].boundary && len(r.domain.sides(&clause{})) == 0:
			r.refuse(key, "%q has no point: the boundary is that of space, less periodic sides, and this domain has none; name a place such as \"%s\"",
				text, r.domain.Axes[0].equals(r.domain.Axes[0].Low, -1))
		case len(pieces) == 0:
			r.refuse(key, "%q has no point in the domain; check it against [domain], and write a bound such as 2*pi in the same way in both", text)
		case integral && slices.ContainsFunc(pieces, func(p *piece) bool { return r.domain.anySpace(p.across()) || p.narrowedInSpace() }):
			r.refuse(key, "an integral is over all of space, so its place may fix only time and parameters, as in \"t = 0\"; for part of space write integral(if(x < 0, u, 0))")
		case needsNormal && slices.ContainsFunc(pieces, func(p *piece) bool { return p.walls == nil }):
			r.refuse(key, "%q is not on the boundary, so it has no outward normal; write the derivative along a coordinate, such as u_x", text)
		}
	}
	return place
}

// clauses reads a place as a union of intersections.
func (r *reader) clauses(s *syntax) []*clause {
	switch {
	case r.err != nil:
		return nil
	case s.kind == "or":
		return append(r.clauses(s.args[0]), r.clauses(s.args[1])...)
	case s.kind == "and":
		left, right := r.clauses(s.args[0]), r.clauses(s.args[1])
		var both []*clause
		for _, a := range left {
			for _, b := range right {
				both = append(both, &clause{a.boundary || b.boundary, slices.Concat(a.equations, b.equations), slices.Concat(a.limits, b.limits)})
				if len(both) > MaxPieces || len(a.equations)+len(a.limits) > 2*MaxAxes {
					r.fail(s, "the place has too many parts; the limits are %d joined by \"or\", and %d by \"and\"", MaxPieces, 2*MaxAxes)
					return nil
				}
			}
		}
		return both
	case s.kind == "name" && s.text == "boundary":
		return []*clause{{boundary: true}}
	case s.kind == "=":
		return []*clause{{equations: []*Expr{r.geometric(s, Sub(r.scalar(s.args[0]), r.scalar(s.args[1])))}}}
	case binding(s.kind) == comparisonBinding:
		lesser, greater, orEqual := r.inequality(s)
		return []*clause{{limits: []limit{{newLevel(r.geometric(s, Sub(lesser, greater))), !orEqual}}}}
	}
	r.fail(s, "a place is \"boundary\", or an equation in the coordinates such as \"t = 0\"%s", Suggest(s.text, []string{"boundary"}))
	return nil
}

// geometric refuses an expression that cannot describe a set of points.
func (r *reader) geometric(s *syntax, e *Expr) *Expr {
	if !e.ofCoordinates() {
		return r.fail(s, "only coordinates and constants can say where something is, not fields or unknowns")
	}
	if !e.Has(OpCoordinate) {
		return r.fail(s, "this holds no coordinate; the coordinates are %s", r.domain.names())
	}
	return r.defined(s, e)
}

// walls reads inequalities that cut the domain.
func (r *reader) walls(s *syntax) []*level {
	if s.kind == "and" {
		return append(r.walls(s.args[0]), r.walls(s.args[1])...)
	}
	return []*level{newLevel(r.region(s))}
}

// region returns an expression that is at most zero where inequalities hold.
func (r *reader) region(s *syntax) *Expr {
	switch s.kind {
	case "and":
		return Call("max", r.region(s.args[0]), r.region(s.args[1]))
	case "or":
		return Call("min", r.region(s.args[0]), r.region(s.args[1]))
	}
	lesser, greater, _ := r.inequality(s)
	return r.geometric(s, Sub(lesser, greater))
}
