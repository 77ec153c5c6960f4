package pde

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
)

// A symbolic derivative drops the spike that a jump should give. So an equation that differentiates something that jumps
// is read a second time, with a field standing in for each such flux. That mixed form shows what must be continuous.

// FirstFlux is the index of the field that stands in for the first of Problem.Fluxes.
const FirstFlux = 1 << 16

// mostFluxes limits them.
const mostFluxes = 256

// mixer collects the fluxes while equations are read again.
type mixer struct {
	problem *Problem
	fluxes  []*standIn
	// shared is the region of the equation being read, if another region has an equation for one of its fields. All its
	// fluxes then count, and each is paired with the like one of the other region.
	shared *Term
	counts map[string]int // Of like fluxes so far, by region.
}

// standIn is a flux, with its formula in each region that has it.
type standIn struct {
	key      string
	formulas []*expr.Expr
	terms    []*Term // Nil for a formula that holds everywhere.
}

// continuous returns what is to be differentiated in place of a scalar. It is typed as a flux if it stands in diff(...).
func (r *reader) continuous(s *syntax, e *expr.Expr, axes []int, typed bool) *expr.Expr {
	f := flux{source: r.source, column: s.column, axes: axes, scalar: e}
	if !r.standsIn(f, typed && e.Has(expr.OpField) && (e.Op != expr.OpField || e.Derivative != "")) {
		return e
	}
	return r.mixer.standIn(r, e, axes)
}

// mixedDivergence returns the divergence of a vector whose components have stand-ins, or nil if they need none.
func (r *reader) mixedDivergence(s *syntax, gradients []gradient) *expr.Expr {
	f := flux{source: r.source, column: s.column, axes: r.space, gradients: gradients}
	if !r.standsIn(f, s.text == "div") {
		return nil
	}
	components := r.components(f)
	return expr.SumOver(r.space, func(axis int) *expr.Expr {
		return r.Along(r.mixer.standIn(r, components[slices.Index(r.space, axis)], []int{axis}), axis)
	})
}

// standsIn says that a flux needs a stand-in. In the first reading none does, and it is kept for checkJumps.
func (r *reader) standsIn(f flux, typed bool) bool {
	if r.mixer == nil {
		r.fluxes = append(r.fluxes, f)
		return false
	}
	return typed && r.mixer.shared != nil || r.jump(f, r.mixer.problem.Unknowns, (*expr.Expr).OfCoordinates) != ""
}

// standIn returns the field that stands in for a flux which is differentiated along some axes.
func (m *mixer) standIn(r *reader, e *expr.Expr, axes []int) *expr.Expr {
	key := e.Key()
	if m.shared != nil {
		var leaves []string
		for _, leaf := range highest(e) {
			if r.scope.fields[leaf.Index].Imaginary { // A complex coefficient brings in both parts, and a real one does not.
				leaf = expr.FieldValue(leaf.Index-1, leaf.Derivative)
			}
			leaves = append(leaves, leaf.Key())
		}
		key = fmt.Sprint(axes, slices.Compact(slices.Sorted(slices.Values(leaves))))
		m.counts[key+m.shared.Region().Key()]++
		key += fmt.Sprint(m.counts[key+m.shared.Region().Key()])
	}
	k := slices.IndexFunc(m.fluxes, func(f *standIn) bool { return f.key == key })
	if k < 0 {
		k, m.fluxes = len(m.fluxes), append(m.fluxes, &standIn{key: key})
	}
	if k >= mostFluxes {
		r.refuse("equations", "they differentiate more than %d things that jump", mostFluxes)
		return e
	}
	m.fluxes[k].formulas, m.fluxes[k].terms = append(m.fluxes[k].formulas, e), append(m.fluxes[k].terms, m.shared)
	return expr.FieldValue(len(m.problem.Fields)+k, "")
}

// mix gives the equations their mixed forms, if they need any.
func (r *reader) mix(p *Problem) {
	if r.err != nil || !r.jumped && p.Regions() == nil {
		return
	}
	m := &mixer{problem: p, counts: map[string]int{}}
	stored := func(es ...*expr.Expr) []*expr.Expr {
		return expr.Replace(func(e *expr.Expr) *expr.Expr {
			if e.Op == expr.OpField && e.Index >= len(p.Fields) {
				return expr.FieldValue(e.Index-len(p.Fields)+FirstFlux, e.Derivative)
			}
			return nil
		}, es...)
	}
	for i := range p.Terms {
		t := &p.Terms[i]
		if t.Kind != Equation {
			continue
		}
		again := r.rereader(m)
		if m.shared = nil; slices.ContainsFunc(p.Terms, t.sharesWith) {
			m.shared = t
		}
		var mixed []*expr.Expr
		for _, text := range t.Text {
			mixed = append(mixed, again.readEquation(Named{t.Name, text}).Residuals...)
		}
		if r.note(again.err); slices.ContainsFunc(expr.Leaves(expr.OpField, mixed...), func(e *expr.Expr) bool { return e.Index >= len(p.Fields) }) {
			t.Mixed = stored(mixed...)
		}
	}
	for _, f := range m.fluxes {
		r.checkPairs(p, f)
		formula := f.formulas[0]
		for k, t := range f.terms {
			if t != nil {
				formula = expr.If(expr.Less(t.Region(), r.zero, false), f.formulas[k], formula)
			}
		}
		p.Fluxes = append(p.Fluxes, stored(r.withIntegralFields("equations", formula))[0])
	}
	r.checkCurved(p)
	r.checkShared(p)
}

// rereader returns a reader that has worked out no definition yet, and knows the stand-ins.
func (r *reader) rereader(m *mixer) *reader {
	names := *r.scope
	names.symbols = maps.Clone(names.symbols)
	for name, sym := range names.symbols {
		if sym.kind == defineSymbol {
			names.symbols[name] = new(*sym)
			names.symbols[name].value = nil
		}
	}
	names.fields = slices.Concat(names.fields, slices.Repeat([]expr.Field{{Axes: r.domain.All()}}, mostFluxes))
	again := newReader(&names)
	again.mixer = m
	return again
}

// governs says that a term is an equation for one of some fields.
func (t *Term) governs(fields []int) bool {
	return t.Kind == Equation && slices.ContainsFunc(t.Residuals, func(e *expr.Expr) bool {
		return slices.ContainsFunc(governed(e), func(field int) bool { return slices.Contains(fields, field) })
	})
}

// sharesWith says that two equations hold in different regions, and are for one field.
func (t *Term) sharesWith(other Term) bool {
	return t.Region() != nil && other.Region() != nil && t.Region().ID() != other.Region().ID() &&
		slices.ContainsFunc(t.Residuals, func(e *expr.Expr) bool { return other.governs(governed(e)) })
}

const joinYourself = "write each as div(k*grad(u)), or give each region a field of its own and join the two with a condition"

// checkPairs refuses a flux that one region's equation has for a field, and another's lacks or has with the other sign.
func (r *reader) checkPairs(p *Problem, f *standIn) {
	first := f.terms[0]
	if first == nil {
		return
	}
	for _, other := range p.Terms {
		if first.sharesWith(other) && other.governs(governed(f.formulas[0])) &&
			!slices.ContainsFunc(f.terms, func(t *Term) bool { return t.Region().ID() == other.Region().ID() }) {
			r.refuse(other.key(), "it shares a field with %s, and has no flux like that one's, so it is not clear what is continuous between them; %s", first.key(), joinYourself)
		}
	}
	slope := func(k int) float64 {
		e := f.formulas[k]
		return expr.Evaluate(p.arbitrary(p.Sample(f.terms[k], 1, 0)), expr.PartialBy(e, highest(f.formulas[0])[0]))[0][0]
	}
	for k, t := range f.terms {
		if f.formulas[0].Has(expr.OpField) && slope(0)*slope(k) < 0 {
			r.refuse(t.key(), "its flux has the other sign than that of %s, with which it shares a field; %s", first.key(), joinYourself)
		}
	}
}

// checkShared refuses two regions' equations for one field that have no fluxes to pair, and yet unlike coefficients. Nothing
// would say whether its slope is continuous between them, or a flux is.
func (r *reader) checkShared(p *Problem) {
	for _, t := range p.Terms {
		for _, other := range p.Terms {
			if t.Mixed != nil || other.Mixed != nil || !t.sharesWith(other) {
				continue
			}
			own, others := expr.Sum(p.Partials(t.Residuals...)), expr.Sum(p.Partials(other.Residuals...))
			for _, leaf := range highest(own) {
				a, b := expr.PartialBy(own, leaf), expr.PartialBy(others, leaf)
				if axes := leaf.Derivative.Axes(); len(axes) > 1 && p.Domain.AnySpace(axes) && a.ID() != b.ID() && a.ID() != expr.Neg(b).ID() {
					r.refuse(t.key(), "it shares a field with %s, whose coefficient of %s is another, so it is not clear what is continuous between them; %s",
						other.key(), p.Format(leaf), joinYourself)
				}
			}
		}
	}
}

// checkCurved refuses second derivatives, other than a Laplacian, of what jumps across a curved surface. The conditions
// there would need its curvature.
func (r *reader) checkCurved(p *Problem) {
	for _, t := range p.Terms {
		for _, leaf := range expr.Leaves(expr.OpField, t.Mixed...) {
			if leaf.Index >= FirstFlux && len(slices.Compact(leaf.Derivative.Axes())) > 1 &&
				slices.ContainsFunc(expr.Kinks(p.Fluxes[leaf.Index-FirstFlux]), func(e *expr.Expr) bool { return len(expr.AxesOf(e)) > 1 }) {
				r.refuse(t.key(), "it takes a mixed derivative of what jumps across a curved or slanting surface; give each region a field of its own, and join the two with conditions")
			}
		}
	}
}

// WithFluxFields returns the problem in its mixed form, for a network: each flux that jumps is a field after the others,
// with an equation of its own.
func (p *Problem) WithFluxFields() *Problem {
	q := *p
	q.Fields, q.Terms, q.Fluxes = slices.Clone(p.Fields), slices.Clone(p.Terms), nil
	asFields := func(es ...*expr.Expr) []*expr.Expr {
		return expr.Replace(func(e *expr.Expr) *expr.Expr {
			if e.Op == expr.OpField && e.Index >= FirstFlux {
				return expr.FieldValue(e.Index-FirstFlux+len(p.Fields), e.Derivative)
			}
			return nil
		}, es...)
	}
	for i, t := range p.Terms {
		if t.Mixed != nil {
			q.Terms[i].Residuals, q.Terms[i].Mixed = asFields(t.Mixed...), nil
		}
	}
	for k, flux := range asFields(p.Fluxes...) {
		f := expr.Field{Name: fmt.Sprint("flux ", k+1), Axes: p.Domain.All()}
		f.Region, _ = q.regionOf(func(residual *expr.Expr) bool {
			return slices.ContainsFunc(expr.Leaves(expr.OpField, residual), func(e *expr.Expr) bool { return e.Index == len(q.Fields) })
		})
		t := Term{Name: f.Name, Kind: Equation, Residuals: []*expr.Expr{expr.Sub(expr.FieldValue(len(q.Fields), ""), flux)}}
		if f.Region != nil {
			t.Place = RegionPlace(f.Region)
		}
		q.Fields = append(q.Fields, f)
		t.Text = []string{f.Name + " = " + q.Format(flux)}
		q.Terms = append(q.Terms, t)
	}
	return &q
}

// Remarks returns a sentence for each equation that is solved as typed, but may have been meant as a balance of fluxes.
func (p *Problem) Remarks() (remarks []string) {
	r := newReader(p.scope)
	for _, t := range p.Terms {
		residuals := t.Residuals
		if t.Mixed != nil {
			residuals = t.Mixed
		}
		for _, leaf := range expr.Leaves(expr.OpField, residuals...) {
			axes := leaf.Derivative.Axes()
			if leaf.Derivative == expr.Laplacian {
				axes = r.space
			}
			if t.Kind != Equation || leaf.Index >= FirstFlux || leaf.Derivative.Order() < 2 || !p.Domain.AnySpace(axes) {
				continue
			}
			coefficient := expr.PartialBy(expr.Sum(residuals), leaf)
			where := r.jump(flux{axes: axes, scalar: coefficient}, p.Unknowns, (*expr.Expr).OfCoordinates)
			if where != "" {
				name := p.Fields[leaf.Index].Name
				remarks = append(remarks, fmt.Sprintf("%s: the coefficient of %s jumps %s. As typed, the slope of %s is continuous there; "+
					"if it is the flux that should be, write div(k*grad(%[4]s))", t.key(), p.Format(leaf), where, name))
				break
			}
		}
	}
	return remarks
}
