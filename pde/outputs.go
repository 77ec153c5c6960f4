package pde

import (
	"maps"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// OutputStatement is a quantity that is wanted of the solution, on the union of the places At or else on the domain.
type OutputStatement struct {
	Name  string
	At    []string
	Value string
}

// Output is an OutputStatement, understood.
type Output struct {
	OutputStatement
	Reduction int // Which of the problem's gives its value.
}

// ReductionKind says how an expression's values at a place become one.
type ReductionKind string

// The kinds of reduction. Those but Probe are the names of functions.
const (
	Probe    ReductionKind = "probe"    // The value at the one point of space that the place has.
	Integral ReductionKind = "integral" // Over the place's part of space.
	Mean     ReductionKind = "mean"     // The same.
	Maximum  ReductionKind = "maximum"  // Over all of the place, time and parameters included.
	Minimum  ReductionKind = "minimum"  // The same.
)

func isReduction(name string) bool {
	return slices.Contains([]ReductionKind{Integral, Mean, Maximum, Minimum}, ReductionKind(name))
}

// Reduction makes of an expression a number, or a function of time and parameters.
type Reduction struct {
	Kind  ReductionKind
	Of    *expr.Expr     // In it, expr.Measured(k) stands for an earlier reduction k.
	Place geometry.Place // With no clauses it is the whole domain.

	Axes  []int           // The time and parameters that it varies along.
	Fixed map[int]float64 // Those that its place fixes.
}

// Extremum says that it is a maximum or a minimum.
func (r *Reduction) Extremum() bool { return r.Kind == Maximum || r.Kind == Minimum }

// Pieces returns those of its place in a domain.
func (r *Reduction) Pieces(d *geometry.Domain) []*geometry.Piece {
	if len(r.Place.Clauses) == 0 {
		return d.Interior()
	}
	return d.Pieces(r.Place)
}

// outputReader is what a reader needs for texts that may hold reductions and the names of outputs.
type outputReader struct {
	problem *Problem
	read    []bool // By output.
	place   geometry.Place
}

// readOutputs gives a problem its outputs and their reductions.
func (p *Problem) readOutputs(statements []OutputStatement) error {
	r := newReader(p.scope)
	r.outputs = &outputReader{problem: p}
	if len(statements) > MaxOutputs {
		return invalidAt("outputs", "there are %d outputs, and the limit is %d; gopinn predict gives the values at many points", len(statements), MaxOutputs)
	}
	for _, s := range p.realOutputs(statements) {
		// An output may be named after the field, definition or unknown that it reports, which keeps the name in texts.
		if sym := r.find(s.Name); sym != nil && (sym.value == nil || sym.value.scalar != nil && sym.value.scalar.OfCoordinates()) {
			return invalidAt("outputs."+s.Name, "%q is both an output and %s (%s); rename one of them", s.Name, sym.kind, sym.source.key)
		}
		p.Outputs = append(p.Outputs, Output{OutputStatement: s})
	}
	r.outputs.read = make([]bool, len(p.Outputs))
	for i := range p.Outputs {
		r.output(&syntax{}, i)
	}
	if r.err == nil && len(p.CurveAxes()) > MaxCurveAxes {
		return invalidAt("outputs", "they vary with more than %d parameters; fix some with at = \"...\"", MaxCurveAxes)
	}
	r.checkJumps(p.Unknowns)
	return r.err
}

// CurveAxes returns the time and parameters that any output varies with.
func (p *Problem) CurveAxes() (axes []int) {
	for _, o := range p.Outputs {
		axes = append(axes, p.Reductions[o.Reduction].Axes...)
	}
	slices.Sort(axes)
	return slices.Compact(axes)
}

// outputNamed returns the index of an output that texts may use here, or -1.
func (r *reader) outputNamed(name string) int {
	if r.outputs == nil {
		return -1
	}
	return slices.IndexFunc(r.outputs.problem.Outputs, func(o Output) bool { return greek.Replace(o.Name) == greek.Replace(name) })
}

// output returns what stands for an output, and reads it if this is its first use.
func (r *reader) output(at *syntax, i int) *expr.Expr {
	o, outer := &r.outputs.problem.Outputs[i], r.outputs.place
	switch first := slices.Index(r.pending, o.Name); {
	case r.outputs.read[i]:
	case first >= 0:
		return r.fail(at, "the output is circular: %s -> %s", strings.Join(r.pending[first:], " -> "), o.Name)
	default:
		key := "outputs." + o.Name
		r.pending, r.outputs.place = append(r.pending, o.Name), r.readOutputPlace(key+".at", o.At)
		r.within(source{key, o.Value}, func(tree *syntax) {
			e := r.reducible(tree)
			if e.Op != expr.OpMeasured || !slices.Equal(r.outputs.problem.Reductions[e.Index].Place.Text, o.At) {
				e = r.reduce(tree, Probe, e, r.outputs.place)
			}
			o.Reduction = e.Index
		})
		r.pending, r.outputs.place, r.outputs.read[i] = r.pending[:len(r.pending)-1], outer, true
	}
	if r.err != nil {
		return r.zero
	}
	return expr.Measured(o.Reduction)
}

// readOutputPlace reads places and regions.
func (r *reader) readOutputPlace(key string, texts []string) geometry.Place {
	place := geometry.Place{Text: texts}
	for _, text := range texts {
		var clauses []*geometry.Clause
		r.within(source{key, text}, func(tree *syntax) { clauses = r.onShapes(r.clauses(tree), true) })
		pieces := r.domain.Pieces(geometry.Place{Clauses: clauses})
		if place.Clauses = append(place.Clauses, clauses...); max(len(pieces), len(place.Clauses)) > geometry.MaxPieces {
			r.refuse(key, "a place is limited to %d separate pieces", geometry.MaxPieces)
		} else if len(pieces) == 0 {
			r.refuse(key, "%q has no point in the domain; check it against [domain], and write a bound such as 2*pi in the same way in both", text)
		}
	}
	return place
}

// reducible reads a scalar, in which any integral that a definition holds is over the whole domain.
func (r *reader) reducible(s *syntax) *expr.Expr {
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpIntegral {
			return r.reduce(s, Integral, e.Args[0], geometry.Place{})
		}
		return nil
	}, r.defined(s, r.scalar(s)))[0]
}

// reduction reads a call of maximum, minimum, mean or integral.
func (r *reader) reduction(s *syntax) *expr.Expr {
	if r.outputs == nil && s.text == string(Mean) && r.takes(s, 1, "mean(u)") {
		return r.mean(s)
	}
	if r.outputs == nil {
		return r.fail(s, "%s(...) can be used only in [outputs] and in predict --expr; max and min compare values at a point, and an equation may hold an integral or a mean", s.text)
	}
	if len(s.args) > 1 && (s.text == string(Maximum) || s.text == string(Minimum)) {
		return r.fail(s, "%s takes 1 argument, and is over the whole place; to compare values at a point write %s(a, b)", s.text, s.text[:3])
	}
	if !r.takes(s, 1, s.text+"(u)") {
		return r.zero
	}
	return r.reduce(s, ReductionKind(s.text), r.reducible(s.args[0]), r.outputs.place)
}

// reduce adds a reduction to the problem, unless it has it, and returns what stands for it.
func (r *reader) reduce(s *syntax, kind ReductionKind, of *expr.Expr, place geometry.Place) *expr.Expr {
	p := r.outputs.problem
	if r.err != nil {
		return r.zero
	}
	if of.Has(expr.OpNormal) {
		place.Clauses = r.onShapes(place.Clauses, false)
	}
	made := Reduction{Kind: kind, Of: of, Place: place, Fixed: map[int]float64{}}
	pieces := made.Pieces(r.domain)
	of = r.mappedIntegrand(s, &made, pieces)
	if k := slices.IndexFunc(p.Reductions, func(other Reduction) bool {
		return other.Kind == kind && other.Of.ID() == of.ID() && slices.Equal(other.Place.Text, place.Text)
	}); k >= 0 {
		return expr.Measured(k)
	}
	if !made.Extremum() {
		r.findAxes(s, &made, pieces)
	}
	r.checkReduction(s, &made, pieces)
	if made.Of = of; r.err == nil && of.Has(expr.OpCurve, expr.OpSurface) {
		r.note(under(r.source.key, p.checkRanges(&Term{Residuals: []*expr.Expr{of}, Place: place})))
	}
	p.Reductions = append(p.Reductions, made)
	return expr.Measured(len(p.Reductions) - 1)
}

// Varies is Dependence for an expression that may hold reductions and the normal.
func (p *Problem) Varies(e *expr.Expr) []int {
	axes := p.Dependence(e)
	for _, leaf := range expr.Leaves(expr.OpMeasured, e) {
		axes = append(axes, p.Reductions[leaf.Index].Axes...)
	}
	if e.Has(expr.OpNormal) {
		axes = append(axes, p.Domain.Space()...)
	}
	return slices.Compact(slices.Sorted(slices.Values(axes)))
}

// findAxes sets the Axes and the Fixed of a reduction over space.
func (r *reader) findAxes(s *syntax, made *Reduction, pieces []*geometry.Piece) {
	depends := r.outputs.problem.Varies(made.Of)
	overSpace := made.Kind != Probe || r.domain.AnySpace(depends)
	for _, c := range made.Place.Clauses {
		depends = append(depends, expr.AxesOf(c.Equations...)...)
		for _, limit := range c.Limits {
			depends = append(depends, limit.Axes...)
		}
	}
	for axis, a := range r.domain.Axes {
		at, fixed := pieces[0].Fixed[axis]
		switch {
		case a.Role == geometry.Space:
		case slices.ContainsFunc(pieces, func(p *geometry.Piece) bool { v, also := p.Fixed[axis]; return also != fixed || v != at }):
			r.fail(s, "its place has more than one value of %s; give each an output of its own, or leave %[1]s out for a curve", a.Name)
		case fixed:
			made.Fixed[axis] = at
		case slices.Contains(depends, axis) || overSpace && r.domain.Moves(axis):
			made.Axes = append(made.Axes, axis)
		}
	}
}

// checkReduction refuses one that its place does not suit.
func (r *reader) checkReduction(s *syntax, made *Reduction, pieces []*geometry.Piece) {
	// The dimension of a piece's part of space, at one time.
	dimension := func(p *geometry.Piece) int {
		fixed := slices.DeleteFunc(slices.Collect(maps.Keys(p.Fixed)), func(axis int) bool { return slices.Contains(r.space, axis) })
		return p.Dimension - (len(r.domain.Axes) - len(r.space) - len(fixed))
	}
	some := func(test func(*geometry.Piece) bool) bool { return slices.ContainsFunc(pieces, test) }
	first := dimension(pieces[0])
	if made.Of.Has(expr.OpNormal) && some(func(p *geometry.Piece) bool { return !p.OnBoundary() && dimension(p) != len(r.space)-1 }) {
		r.fail(s, "the normal exists only on a boundary or a surface: give one, as in { at = \"boundary\", value = \"integral(u_n)\" }, or write a derivative such as u_x")
	}
	if !made.Extremum() && some(func(p *geometry.Piece) bool {
		return !p.OnBoundary() && dimension(p) > 0 && len(p.Equations) > 0 && p.Equations[0].Expr.Op == expr.OpShape && !p.Equations[0].Expr.Shape.Closed
	}) {
		r.fail(s, "its place lies within the domain and bounds no named region; in gmsh, make the region on one side of it a physical group")
	}
	switch {
	case made.Extremum():
	case made.Kind == Probe:
		for _, axis := range r.outputs.problem.Varies(made.Of) {
			if slices.Contains(r.space, axis) && !onePoint(pieces, axis, first) {
				r.fail(s, "this varies with %s, and an output is one number at a time: take its maximum, minimum, mean or integral, "+
					"or fix %[1]s with at = \"...\"; gopinn predict gives a profile", r.domain.Axes[axis].Name)
			}
		}
	case len(r.space) == 0:
		r.fail(s, `%s is over space, and this problem has none. For the integral of f over time, add a field w with the equation "w_t = f" `+
			`and the initial value 0, and take w at the end, as in { at = "t = 1", value = "w" }`, made.Kind)
	case some(func(p *geometry.Piece) bool { return dimension(p) != first }):
		r.fail(s, "the parts of its place differ in dimension, as a line and an area do; give each an output of its own")
	case first > 0 && first < len(r.space) && len(r.space) > 3:
		r.fail(s, "in more than 3 coordinates of space, %s is over the domain or a region, and not over a surface", made.Kind)
	case first > 0 && first < len(r.space)-1 && some(func(p *geometry.Piece) bool { return !r.domain.AnySpace(slices.Collect(maps.Keys(p.Fixed))) }):
		r.fail(s, "%s along a line needs one coordinate fixed, as in \"z = 0 and x^2 + y^2 = 1\"", made.Kind)
	}
}

// onePoint says that pieces, whose part of space has this dimension, have one value along an axis at each time.
func onePoint(pieces []*geometry.Piece, axis, dimension int) bool {
	first := pieces[0].Probes.X[axis][0]
	return len(pieces) == 1 && dimension == 0 && pieces[0].Dimension > 0 || !slices.ContainsFunc(pieces, func(p *geometry.Piece) bool {
		_, fixed := p.Fixed[axis]
		return !fixed && (p.Dimension > 0 || p.Probes.Len() > 1) || p.Probes.X[axis][0] != first
	})
}

// ParseReduced is Parse for a text that may hold reductions and the names of outputs. It returns the problem that has
// those reductions too.
func (p *Problem) ParseReduced(text string) (*Problem, *expr.Expr, error) {
	q, r, e := *p, newReader(p.scope), expr.Number(0)
	q.Reductions = slices.Clip(p.Reductions)
	r.outputs = &outputReader{problem: &q, read: slices.Repeat([]bool{true}, len(p.Outputs))}
	r.within(source{"", text}, func(tree *syntax) { e = r.reducible(tree) })
	e, err := r.checkParsed(p, text, r.mapped(e))
	return &q, e, err
}
