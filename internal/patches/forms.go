package patches

import (
	"slices"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// form is a residual, with its derivative by each field's derivative and each unknown that it holds.
type form struct {
	term     *pde.Term // Nil for a jump across a face.
	residual *expr.Expr
	leaves   []leaf
	unknowns []int
	needs    []int        // The fields without which it has no value anywhere.
	partials []*expr.Expr // The formulas of its slopes.
	linear   bool

	value   *expr.Program
	guessed *expr.Program // Its value at the first guess; nil for a jump.
	slopes  *expr.Program // By the leaves, and then by the unknowns.
}

// leaf is a derivative of a field.
type leaf struct {
	field  int
	orders legendre.Index
	rate   int // 1 for a rate of change.
}

// leafOf returns that of an expression's leaf. In the problem of a Space, fields past the last are rates of change.
func leafOf(p *pde.Problem, index int, d expr.Derivative) leaf {
	return leaf{index % len(p.Fields), legendre.Orders(d), index / len(p.Fields)}
}

func newForm(p *pde.Problem, term *pde.Term, residual *expr.Expr) *form {
	residual = p.Partials(residual)[0]
	f := &form{term: term, residual: residual, value: expr.Compile(residual)}
	var slopes []*expr.Expr
	for _, e := range expr.Leaves(expr.OpField, residual) {
		f.leaves, slopes = append(f.leaves, leafOf(p, e.Index, e.Derivative)), append(slopes, expr.PartialBy(residual, e))
	}
	for _, e := range expr.Leaves(expr.OpUnknown, residual) {
		f.unknowns, slopes = append(f.unknowns, e.Index), append(slopes, expr.PartialBy(residual, e))
	}
	f.partials, f.slopes, f.needs = slopes, expr.Compile(slopes...), p.Needs(residual)
	f.linear = !slices.ContainsFunc(slopes, func(e *expr.Expr) bool { return e.Has(expr.OpField, expr.OpUnknown) }) && !switches(residual)
	return f
}

// by returns the form with its slopes by only some fields, and by all of its unknowns or by none.
func (f *form) by(field func(int) bool, unknowns bool) *form {
	part := *f
	part.leaves, part.unknowns, part.partials = nil, nil, nil
	for k, l := range f.leaves {
		if field(l.field) {
			part.leaves, part.partials = append(part.leaves, l), append(part.partials, f.partials[k])
		}
	}
	if unknowns {
		part.unknowns, part.partials = f.unknowns, append(part.partials, f.partials[len(f.leaves):]...)
	}
	part.slopes = expr.Compile(part.partials...)
	return &part
}

// switches says that a field or an unknown chooses between formulas, which no slope shows.
func switches(residual *expr.Expr) (found bool) {
	expr.Walk(func(e *expr.Expr) {
		test, _ := e.Switch()
		found = found || test != nil && test.Has(expr.OpField, expr.OpUnknown)
	}, residual)
	return found
}

func (f *form) is(kind pde.TermKind) bool { return f.term != nil && f.term.Kind == kind }

// equationsOf returns the residuals of a problem's equations, with no Laplacian.
func equationsOf(p *pde.Problem) (equations []*expr.Expr) {
	for _, t := range p.Terms {
		if t.Kind == pde.Equation {
			equations = append(equations, t.Residuals...)
		}
	}
	return p.Partials(equations...)
}

// constantAlong returns by field the order 1 along each axis that it does not depend on, as if its equations said so.
func constantAlong(p *pde.Problem) []legendre.Index {
	orders := make([]legendre.Index, len(p.Fields))
	for field, f := range p.Fields {
		for axis := range p.Domain.Axes {
			if !slices.Contains(f.Axes, axis) {
				orders[field][axis] = 1
			}
		}
	}
	return orders
}

// ordersOf returns, by field, its highest derivative in the equations along each axis.
func ordersOf(p *pde.Problem) []legendre.Index {
	orders := constantAlong(p)
	for _, e := range expr.Leaves(expr.OpField, equationsOf(p)...) {
		l := leafOf(p, e.Index, e.Derivative)
		for axis, order := range l.orders {
			orders[l.field][axis] = max(orders[l.field][axis], order)
		}
	}
	return orders
}

// local says that a cell could meet the form alone, as it cannot data or an integral.
func (f *form) local() bool { return f.term == nil || f.term.Kind != pde.Data && !f.term.Integral }
