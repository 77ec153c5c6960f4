package windows

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/patches"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// problem is an evolution, parted into its start and what holds at each instant after it.
type problem struct {
	whole *pde.Problem
	axis  int // Of time.
	span  expr.Span

	// instant is as a patches.Space takes it. Its measured columns are the time, and then the side of each of tests.
	// It is of first order in time: after the problem's own fields come their lower rates of change, and then the tests'.
	// An equation of second order, taken as it is, would leave the waves that its patches cannot resolve undamped.
	instant *pde.Problem
	chains  [][]int        // By the problem's field: the instant's fields for it and for those rates.
	evolves []bool         // By field: some residual has its rate of change.
	during  [][]*expr.Expr // By term: it holds while none of these, of the time as coordinate 0, is positive.
	timed   []*expr.Expr   // The whole problem's residuals that hold after the start, with the limits of their places.
	tests   []test
	driven  bool // The time stands in some residual.
	fixed   bool // The Jacobian is the same at all instants.

	initial map[int]*expr.Expr // By field of the instant.
	// lacking says which initial value is missing, and contradicted names an initial condition that the others belie.
	lacking, contradicted string
}

// Unsuited says what keeps a problem from being solved window after window, if anything does.
func Unsuited(p *pde.Problem) string {
	_, why := newProblem(p)
	return why
}

// TimeAxis returns the coordinate that a problem would march along, or -1. A lone one may have any name.
func TimeAxis(p *pde.Problem) int {
	if len(p.Domain.Axes) == 1 {
		return 0
	}
	return p.Domain.Time()
}

func newProblem(whole *pde.Problem) (_ *problem, unsuited string) {
	p, d := &problem{whole: whole, axis: TimeAxis(whole)}, whole.Domain
	switch {
	case p.axis < 0:
		return nil, "has no time"
	case len(d.Axes) > legendre.MaxAxes+1:
		return nil, fmt.Sprintf("has more than %d coordinates besides time", legendre.MaxAxes)
	case d.Axes[p.axis].Tails.Has(-1) || d.Axes[p.axis].Infinite() && d.Time() < 0: // Staying bounded may be a condition.
		return nil, "has no start or no end"
	case len(d.Axes) > 1 && patches.Check(whole) == nil && patches.HasObstacle(whole): // The nodes of a window would each need a factor.
		return nil, "has an obstacle"
	case d.Axes[p.axis].Periodic:
		return nil, "is periodic in time"
	case d.Moves(p.axis) || len(d.Axes) == 1 && len(d.Inside()) > 0:
		return nil, "has a domain that changes with time"
	case len(whole.Unknowns) > 0 || slices.ContainsFunc(whole.Terms, func(t pde.Term) bool { return t.Kind == pde.Data }):
		return nil, "has time, and data or unknowns"
	case slices.ContainsFunc(whole.Terms, func(t pde.Term) bool { return t.Integral && !t.Defining }):
		return nil, "has time and an integral"
	case whole.Integrals() > 0 && len(d.Space()) < len(d.Axes)-1:
		return nil, "has time, a parameter and an integral"
	case slices.ContainsFunc(whole.Fields, func(f expr.Field) bool { return !slices.Contains(f.Axes, p.axis) }):
		return nil, "has a field that does not depend on time"
	}
	if why := p.moving(); why != "" {
		return nil, why
	}
	p.span, p.instant = d.Box()[p.axis], &pde.Problem{Domain: p.space()}
	terms, starts, why := p.part()
	if why == "" {
		why = p.count()
	}
	if why != "" {
		return nil, why
	}
	p.addFields(terms)
	for _, t := range terms {
		p.add(t)
	}
	p.instant.Fluxes = p.at(expr.Measured(0), whole.Partials(whole.Fluxes...)...)
	p.addChains()
	p.freeze()
	p.evolves, p.fixed, p.driven = make([]bool, p.fields()), true, slices.ContainsFunc(p.timed, p.hasTime)
	for _, residual := range p.allResiduals() {
		for _, leaf := range expr.Leaves(expr.OpField, residual) {
			p.evolves[leaf.Index%p.fields()] = p.evolves[leaf.Index%p.fields()] || leaf.Index >= p.fields()
			p.fixed = p.fixed && !expr.PartialBy(residual, leaf).Has(expr.OpField, expr.OpMeasured)
		}
	}
	if !slices.Contains(p.evolves, true) {
		return nil, "has no derivative in time"
	}
	return p, p.solveStart(starts)
}

// moving says what moves that the boxes of a window could not follow.
func (p *problem) moving() (unsuited string) {
	if slices.ContainsFunc(p.whole.Regions(), p.hasTime) {
		return "has a region that changes with time"
	}
	moves := slices.ContainsFunc(expr.Kinks(p.whole.Fluxes...), func(e *expr.Expr) bool { return p.hasTime(e) && !p.ofTimeAlone(e) })
	for _, t := range p.whole.Terms {
		moves = moves || slices.ContainsFunc(expr.Leaves(expr.OpField, t.Mixed...), func(e *expr.Expr) bool {
			return e.Index >= pde.FirstFlux && slices.Contains(e.Derivative.Axes(), p.axis)
		})
	}
	if moves {
		return "has a coefficient under a derivative that jumps in time"
	}
	return ""
}

// fields returns how many the instant has.
func (p *problem) fields() int { return len(p.instant.Fields) }

// isIntegral says that a field stands for an integral. That may be constant or zero, so it is judged by the fields that it moves.
func (p *problem) isIntegral(field int) bool {
	return field >= len(p.whole.Declared()) && field < len(p.whole.Fields)
}

// addFields gives the instant all its fields, for some terms of the whole problem.
func (p *problem) addFields(terms []pde.Term) {
	var residuals []*expr.Expr
	for _, t := range terms {
		residuals = append(residuals, t.Residuals...)
	}
	for field, f := range p.whole.Fields {
		p.instant.Fields, p.chains = append(p.instant.Fields, expr.Field{Name: f.Name, Axes: p.spaceAxes(f.Axes)}), append(p.chains, []int{field})
		if f.Region != nil {
			p.instant.Fields[field].Region = p.at(nil, f.Region)[0]
		}
	}
	for _, leaf := range expr.Leaves(expr.OpField, residuals...) {
		for chain := &p.chains[leaf.Index]; len(*chain) < p.order(leaf); {
			f := p.instant.Fields[leaf.Index]
			f.Name += "_" + strings.Repeat(p.whole.Domain.Axes[p.axis].Name, len(*chain))
			*chain, p.instant.Fields = append(*chain, p.fields()), append(p.instant.Fields, f)
		}
	}
	p.findTests(residuals)
}

// order returns that of a field's derivative in time.
func (p *problem) order(leaf *expr.Expr) int {
	return leaf.Derivative.Order() - len(p.spaceAxes(leaf.Derivative.Axes()))
}

// addChains adds the equations that make fields of the rates of change.
func (p *problem) addChains() {
	for _, chain := range p.chains {
		for k, field := range chain[1:] {
			p.addEquation(field, expr.Sub(expr.FieldValue(chain[k]+p.fields(), ""), expr.FieldValue(field, "")))
		}
	}
}

// addEquation adds that of one of the instant's own fields.
func (p *problem) addEquation(field int, residual *expr.Expr) {
	f := p.instant.Fields[field]
	t := pde.Term{Name: f.Name, Kind: pde.Equation, Residuals: []*expr.Expr{residual}}
	if f.Region != nil {
		t.Place = pde.RegionPlace(f.Region)
	}
	p.instant.Terms, p.during = append(p.instant.Terms, t), append(p.during, nil)
}

// spaceAxes returns some of the whole problem's axes as an instant's.
func (p *problem) spaceAxes(axes []int) []int {
	kept := []int{}
	for _, axis := range axes {
		if axis > p.axis {
			kept = append(kept, axis-1)
		} else if axis < p.axis {
			kept = append(kept, axis)
		}
	}
	return kept
}

func (p *problem) space() *geometry.Domain {
	d := p.whole.Domain
	balls := slices.Clone(d.Balls)
	for i := range balls {
		balls[i].Axes = p.spaceAxes(balls[i].Axes)
	}
	return geometry.NewDomain(slices.Delete(slices.Clone(d.Axes), p.axis, p.axis+1), balls, p.at(nil, d.Inside()...))
}

// ordinary says that time is the only coordinate.
func (p *problem) ordinary() bool { return len(p.whole.Domain.Axes) == 1 }

// at rewrites expressions of the whole problem as an instant's, with something in place of the time.
func (p *problem) at(time *expr.Expr, es ...*expr.Expr) []*expr.Expr {
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		switch {
		case e.Op == expr.OpField && e.Index >= pde.FirstFlux:
			return expr.FieldValue(e.Index, expr.Partial(p.spaceAxes(e.Derivative.Axes())...))
		case e.Op == expr.OpField:
			chain := p.chains[e.Index]
			link := min(p.order(e), len(chain)-1)
			return expr.FieldValue(chain[link]+(p.order(e)-link)*p.fields(), expr.Partial(p.spaceAxes(e.Derivative.Axes())...))
		case e.Op == expr.OpCoordinate && e.Index == p.axis:
			return time
		case e.Op == expr.OpCoordinate && e.Index > p.axis:
			return expr.Coordinate(e.Index - 1)
		case e.Op == expr.OpNormal && e.Index > p.axis:
			return expr.Normal(e.Index - 1)
		}
		return nil
	}, es...)
}

func (p *problem) hasTime(e *expr.Expr) bool { return slices.Contains(expr.AxesOf(e), p.axis) }

func (p *problem) ofTimeAlone(e *expr.Expr) bool {
	return e.OfCoordinates() && slices.Equal(expr.AxesOf(e), []int{p.axis})
}

// part returns the terms that hold after the start, and those that hold at it. Where a clause of a place has limits in
// time, or is the start, it has a term to itself.
func (p *problem) part() (terms, starts []pde.Term, unsuited string) {
	for _, t := range p.whole.Terms {
		if t.Residuals = p.whole.Partials(t.Residuals...); t.Defining {
			t.Residuals = expr.Replace(func(e *expr.Expr) *expr.Expr {
				if e.Op == expr.OpMeasured {
					return patches.InverseVolume()
				}
				return nil
			}, t.Residuals...)
		}
		on := func(clauses ...*geometry.Clause) pde.Term {
			part := t
			part.Place.Clauses = clauses
			return part
		}
		var always []*geometry.Clause
		for _, c := range t.Place.Clauses {
			switch timed := slices.ContainsFunc(c.Equations, p.hasTime); {
			case t.Kind == pde.Equation:
				always = append(always, c)
			case timed && !c.Boundary && len(c.Equations) == 1 && p.isStart(c.Equations[0]):
				starts = append(starts, on(c))
			case timed || p.ordinary() || !c.Boundary && len(c.Equations) == 0:
				return nil, nil, "has a condition that holds neither at the start nor on a wall"
			case slices.ContainsFunc(c.Limits, func(limit geometry.Limit) bool { return p.hasTime(limit.Expr) }):
				terms = append(terms, on(c))
			default:
				always = append(always, c)
			}
		}
		if always != nil || t.Kind == pde.Equation || t.Defining {
			terms = append(terms, on(always...))
		}
	}
	return terms, starts, ""
}

// add adds a term to the instant. Its residuals are zero beyond any limits in time.
func (p *problem) add(t pde.Term) {
	var during []*expr.Expr
	clauses := t.Place.Clauses
	t.Residuals, t.Place.Clauses = slices.Clone(t.Residuals), nil
	for _, c := range clauses {
		own := &geometry.Clause{Boundary: c.Boundary, Equations: p.at(nil, c.Equations...)}
		for _, limit := range c.Limits {
			if !p.hasTime(limit.Expr) {
				own.Limits = append(own.Limits, geometry.Limit{Level: geometry.NewLevel(p.at(nil, limit.Expr)[0]), Strict: limit.Strict})
				continue
			}
			for k, residual := range t.Residuals {
				t.Residuals[k] = expr.If(expr.Less(limit.Expr, expr.Number(0), !limit.Strict), residual, expr.Number(0))
			}
			if p.ofTimeAlone(limit.Expr) {
				during = append(during, p.at(expr.Coordinate(0), limit.Expr)...)
			}
		}
		t.Place.Clauses = append(t.Place.Clauses, own)
	}
	p.timed, t.Residuals = append(p.timed, t.Residuals...), p.at(expr.Measured(0), t.Residuals...)
	if t.Mixed != nil {
		t.Mixed = p.at(expr.Measured(0), p.whole.Partials(t.Mixed...)...)
	}
	p.instant.Terms, p.during = append(p.instant.Terms, t), append(p.during, during)
}

// isStart says that an equation of the coordinates holds at the start alone.
func (p *problem) isStart(e *expr.Expr) bool {
	if !p.ofTimeAlone(e) {
		return false
	}
	roots := expr.RootFinder(p.at(expr.Coordinate(0), e)[0], 0)([]float64{0}, expr.Span{Low: p.span.At(-geometry.Tolerance), High: p.span.High})
	return len(roots) == 1 && roots[0] <= p.span.At(geometry.Tolerance)
}

// allResiduals returns the instant's.
func (p *problem) allResiduals() (all []*expr.Expr) {
	for _, t := range p.instant.Terms {
		all = append(all, t.Residuals...)
	}
	return all
}

// count says what is amiss with the number of equations. A field of time alone may have a condition in place of one.
func (p *problem) count() (unsuited string) {
	least, most := p.whole.Surplus()
	for _, f := range p.whole.Declared() {
		if len(f.Axes) < len(p.whole.Domain.Axes) {
			least++
		}
	}
	switch {
	case least < 0:
		return "has fewer equations than fields"
	case most > 0:
		return "has more equations than fields"
	}
	return ""
}
