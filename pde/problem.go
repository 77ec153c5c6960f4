package pde

import (
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// Unknown is a constant to be found. A missing bound is infinite.
type Unknown struct {
	Name            string
	Start, Min, Max float64
	// An eigenvalue may ask for so many Modes: the Lowest, or else those nearest to Start.
	Modes  int
	Lowest bool
}

// TermKind says where a term holds.
type TermKind int

// The kinds of term.
const (
	Equation  TermKind = iota // Inside the domain.
	Condition                 // At a place.
	Data                      // At measured points.
)

// Term is a named list of residuals that should vanish on one set of points.
type Term struct {
	Name      string
	Kind      TermKind
	Text      []string       // Each residual as it was typed.
	Residuals []*expr.Expr   // Left minus right; for data there is one, a field or a definition minus Measured(0).
	Place     geometry.Place // For a condition, or an equation that holds in a region.
	Data      expr.Points    // For data: all of it, whatever the domain.
	Integral  bool           // The residuals vanish only when summed over each group of points, with their weights.
	Defining  bool           // It is the integral condition of a field that stands for an integral.
	Truncated bool           // That integral ends with the LastShell of some tail.
	// Mixed is an equation's residuals with a field standing in for each of Problem.Fluxes, or nil if it has none.
	Mixed []*expr.Expr

	// A data set has a term for each measured column, all with its Name. Each holds the rows in which it was measured.
	Column string    // The field or definition that is measured.
	Sigma  []float64 // The standard deviation of each row of Data; nil if it is not given.

	unmapped   []*expr.Expr // The residuals in positions, if the domain has tails.
	unmeasured []int        // The axes that a data file leaves out.
}

// Problem is a statement, understood. It does not change once made, and is safe for concurrent use.
type Problem struct {
	Domain   *geometry.Domain
	Fields   []expr.Field
	Unknowns []Unknown
	Terms    []Term
	// Fluxes are what the equations differentiate although a coefficient in it jumps. Each may hold the stand-ins of those before it.
	Fluxes []*expr.Expr

	Outputs    []Output
	Reductions []Reduction // Those that the outputs are made of.

	scope *scope
}

// On returns the same problem on a narrowed domain. The place "boundary" moves with it.
func (p *Problem) On(d *geometry.Domain) *Problem {
	q := *p
	q.Domain = d
	return &q
}

// Differentiate returns a derivative of an expression. Unlike Parse, it does not look for jumps.
func (p *Problem) Differentiate(e *expr.Expr, d expr.Derivative) *expr.Expr {
	c := expr.NewCalculus(p.Fields, p.Domain.Space())
	if d == expr.Laplacian {
		return c.Laplace(e)
	}
	for _, axis := range d.Axes() {
		e = c.Along(e, axis)
	}
	return e
}

// Partials rewrites expressions with each Laplacian as its second derivatives.
func (p *Problem) Partials(es ...*expr.Expr) []*expr.Expr {
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpField || e.Derivative != expr.Laplacian {
			return nil
		}
		return expr.SumOver(p.Domain.Space(), func(axis int) *expr.Expr { return expr.FieldValue(e.Index, expr.Partial(axis, axis)) })
	}, es...)
}

// With returns the forward problem that these values of the unknowns give, without the data and the integrals that were
// there to find them.
func (p *Problem) With(unknowns []float64) *Problem {
	q := *p
	known := func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpUnknown {
			return expr.Number(unknowns[e.Index])
		}
		return nil
	}
	q.Unknowns, q.Terms, q.Reductions, q.Fluxes = nil, nil, nil, expr.Replace(known, p.Fluxes...)
	for _, t := range p.Terms {
		if t.Kind != Data && (!t.Integral || t.Defining || len(unknowns) == 0) {
			if t.Residuals = expr.Replace(known, t.Residuals...); t.Mixed != nil {
				t.Mixed = expr.Replace(known, t.Mixed...)
			}
			q.Terms = append(q.Terms, t)
		}
	}
	for _, r := range p.Reductions {
		r.Of = expr.Replace(known, r.Of)[0]
		q.Reductions = append(q.Reductions, r)
	}
	return &q
}
