package patches

import (
	"slices"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// form is a residual, with its derivative by each field's derivative and each unknown that it holds.
type form struct {
	term     *pde.Term // Nil for a jump across a face.
	residual *expr.Expr
	leaves   []leaf
	unknowns []int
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
	residual = models.Partials(p, residual)[0]
	f := &form{term: term, residual: residual, value: expr.Compile(residual)}
	var slopes []*expr.Expr
	for _, e := range expr.Leaves(expr.OpField, residual) {
		f.leaves, slopes = append(f.leaves, leafOf(p, e.Index, e.Derivative)), append(slopes, expr.PartialBy(residual, e))
	}
	for _, e := range expr.Leaves(expr.OpUnknown, residual) {
		f.unknowns, slopes = append(f.unknowns, e.Index), append(slopes, expr.PartialBy(residual, e))
	}
	f.slopes = expr.Compile(slopes...)
	f.linear = !slices.ContainsFunc(slopes, func(e *expr.Expr) bool { return e.Has(expr.OpField, expr.OpUnknown) }) && !switches(residual)
	return f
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
	return models.Partials(p, equations...)
}

// ordersOf returns, by field, its highest derivative in the equations along each axis. A field that does not depend on
// an axis is as if it obeyed a first-order equation along it.
func ordersOf(p *pde.Problem) []legendre.Index {
	orders := make([]legendre.Index, len(p.Fields))
	for field, f := range p.Fields {
		for axis := range p.Domain.Axes {
			if !slices.Contains(f.Axes, axis) {
				orders[field][axis] = 1
			}
		}
	}
	for _, e := range expr.Leaves(expr.OpField, equationsOf(p)...) {
		l := leafOf(p, e.Index, e.Derivative)
		for axis, order := range l.orders {
			orders[l.field][axis] = max(orders[l.field][axis], order)
		}
	}
	return orders
}

// jumps returns what must be continuous across a face whose normal lies in these axes, or the equations would hold
// a delta function there: each field's normal derivatives below its order. A field whose order depends on the
// direction, as a flux's component does, enters only through each equation's normal flux.
func jumps(p *pde.Problem, axes []int) (forms []*form) {
	orders, least := ordersOf(p), make([]int, len(p.Fields))
	for field := range p.Fields {
		least[field] = orders[field][slices.MinFunc(axes, func(a, b int) int { return orders[field][a] - orders[field][b] })]
		e := expr.FieldValue(field, "")
		for range least[field] {
			forms, e = append(forms, newForm(p, nil, e)), alongNormal(p, e, axes)
		}
	}
	for _, equation := range equationsOf(p) {
		var flux []*expr.Expr
		for _, e := range expr.Leaves(expr.OpField, equation) {
			along, field := e.Derivative.Axes(), leafOf(p, e.Index, "").field
			if len(along) > least[field] && orders[field][along[0]] > least[field] &&
				!slices.ContainsFunc(along, func(axis int) bool { return !slices.Contains(axes, axis) }) {
				lower := expr.FieldValue(e.Index, expr.Partial(along[1:]...))
				flux = append(flux, expr.Mul(expr.Normal(along[0]), expr.Mul(expr.PartialBy(equation, e), lower)))
			}
		}
		if flux != nil {
			forms = append(forms, newForm(p, nil, expr.Sum(flux)))
		}
	}
	return forms
}

// tangentialJumps returns the derivatives along a flat face that a mixed derivative puts into the flux across it.
// They follow from the other jumps, but their means do not follow from the others' means, and so the flux would leak.
func tangentialJumps(p *pde.Problem, across int) (forms []*form) {
	seen := map[leaf]bool{}
	for _, e := range expr.Leaves(expr.OpField, equationsOf(p)...) {
		orders := legendre.Orders(e.Derivative)
		for _, lower := range (legendre.Index{orders.Sum(), orders.Sum(), orders.Sum()}).Terms() {
			l := leaf{field: leafOf(p, e.Index, "").field, orders: lower}
			if lower[across] < orders[across] && lower[across] < lower.Sum() && lower[0] <= orders[0] && lower[1] <= orders[1] && lower[2] <= orders[2] && !seen[l] {
				seen[l], forms = true, append(forms, newForm(p, nil, expr.FieldValue(l.field, expr.Partial(lower.Axes()...))))
			}
		}
	}
	return forms
}

// alongNormal differentiates an expression that is linear in the fields along the normal, which it holds fixed.
func alongNormal(p *pde.Problem, e *expr.Expr, axes []int) *expr.Expr {
	return expr.SumOver(axes, func(axis int) *expr.Expr {
		return expr.Mul(expr.Normal(axis), expr.Replace(func(node *expr.Expr) *expr.Expr {
			if node.Op != expr.OpField {
				return nil
			}
			return p.Differentiate(node, expr.Partial(axis))
		}, e)[0])
	})
}
