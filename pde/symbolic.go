package pde

import "slices"

// calculus differentiates expressions. It remembers each result, so that work grows with the graph and not with the tree.
type calculus struct {
	fields []Field
	space  []int
	known  map[request]*Expr
	zero   *Expr

	limit int // On work, past which results are meaningless; 0 for none.
	work  int
	order int // The highest of any field's derivative so far.
}

// request is a derivative of a node: along an axis, or one of the two below.
type request struct {
	of digest
	by int
}

const (
	byLaplacian = -2
	byLeaf      = -3
)

func newCalculus(fields []Field, space []int) *calculus {
	return &calculus{fields: fields, space: space, known: map[request]*Expr{}, zero: Number(0)}
}

func (c *calculus) exhausted() bool { return c.limit > 0 && c.work > c.limit }

func (c *calculus) remember(e *Expr, by int, work func() *Expr) *Expr {
	r := request{e.id, by}
	if c.known[r] == nil {
		if c.work++; c.exhausted() {
			return c.zero
		}
		c.known[r] = work()
	}
	return c.known[r]
}

// slope returns the derivative of a node by its argument k.
func slope(e *Expr, k int) *Expr {
	a := e.Args[0]
	switch {
	case e.Op == OpAdd, e.Op == OpSub && k == 0:
		return Number(1)
	case e.Op == OpSub, e.Op == OpNeg:
		return Number(-1)
	case e.Op == OpMul:
		return e.Args[1-k]
	case e.Op == OpDiv && k == 0:
		return Div(Number(1), e.Args[1])
	case e.Op == OpDiv:
		return Neg(Div(e, e.Args[1]))
	case e.Op == OpPow && k == 0:
		return Mul(e.Args[1], Pow(a, Sub(e.Args[1], Number(1))))
	case e.Op == OpPow:
		return Mul(e, Call("log", a))
	case e.Op == OpCurve:
		return e.Curve.derivative().of(a)
	}
	return unary(e.Name).slope(a, e)
}

// branches sees if, min and max alike: as a comparison and the two values that it chooses between.
func branches(e *Expr) (comparison, a, b *Expr) {
	switch {
	case e.Op == OpIf:
		return e.Args[0], e.Args[1], e.Args[2]
	case e.Name == "min":
		return less(e.Args[0], e.Args[1], true), e.Args[0], e.Args[1]
	case e.Name == "max":
		return less(e.Args[1], e.Args[0], true), e.Args[0], e.Args[1]
	}
	return nil, nil, nil
}

// chain applies the chain rule to a node, given the derivative d of its arguments.
func (c *calculus) chain(e *Expr, d func(*Expr) *Expr) *Expr {
	if comparison, a, b := branches(e); comparison != nil {
		return choose(comparison, d(a), d(b))
	}
	total := c.zero
	for k, a := range e.Args {
		if da := d(a); !da.IsZero() {
			total = Add(total, Mul(slope(e, k), da))
		}
	}
	return total
}

// along returns the derivative along one axis.
func (c *calculus) along(e *Expr, axis int) *Expr {
	if !e.Has(OpField) && e.axes&(1<<(axis%64)) == 0 {
		return c.zero
	}
	return c.remember(e, axis, func() *Expr {
		switch {
		case e.Op == OpCoordinate && e.Index == axis:
			return Number(1)
		case e.Op == OpField && e.Derivative == Laplacian:
			return c.along(c.secondDerivatives(FieldValue(e.Index, "")), axis)
		case e.Op == OpField && slices.Contains(c.fields[e.Index].Axes, axis):
			c.order = max(c.order, e.Derivative.Order()+1)
			return FieldValue(e.Index, Partial(append(e.Derivative.Axes(), axis)...))
		case e.Op == opIntegral && slices.Contains(c.space, axis):
			return c.zero
		case e.Op == opIntegral:
			return integral(c.along(e.Args[0], axis))
		}
		return c.chain(e, func(a *Expr) *Expr { return c.along(a, axis) })
	})
}

func (c *calculus) secondDerivatives(e *Expr) *Expr {
	return sumOver(c.space, func(i int) *Expr { return c.along(c.along(e, i), i) })
}

// dot returns grad(a)·grad(b).
func (c *calculus) dot(a, b *Expr) *Expr {
	var terms []*Expr
	for _, i := range c.space {
		if da := c.along(a, i); !da.IsZero() {
			terms = append(terms, Mul(da, c.along(b, i)))
		}
	}
	c.work += len(terms)
	return sum(terms)
}

// laplace returns the Laplacian by the chain rule, Δf(a) = f'(a) Δa + ∇f'(a)·∇a, which never asks a field for its Hessian.
func (c *calculus) laplace(e *Expr) *Expr {
	return c.remember(e, byLaplacian, func() *Expr {
		if e.Op == OpField && e.Derivative == "" && len(c.space) > 1 && containsAll(c.fields[e.Index].Axes, c.space) {
			return FieldValue(e.Index, Laplacian)
		}
		if len(e.Args) == 0 || e.Op == opIntegral || len(c.space) < 2 {
			return c.secondDerivatives(e)
		}
		total := c.chain(e, c.laplace)
		if comparison, _, _ := branches(e); comparison == nil {
			for k, a := range e.Args {
				if a.Has(OpCoordinate, OpField) {
					total = Add(total, c.dot(slope(e, k), a))
				}
			}
		}
		return total
	})
}

func containsAll(set, members []int) bool {
	return !slices.ContainsFunc(members, func(i int) bool { return !slices.Contains(set, i) })
}

// Differentiate returns a derivative of an expression. Unlike Parse, it does not look for jumps.
func (p *Problem) Differentiate(e *Expr, d Derivative) *Expr {
	c := newCalculus(p.Fields, p.Domain.Space())
	if d == Laplacian {
		return c.laplace(e)
	}
	for _, axis := range d.Axes() {
		e = c.along(e, axis)
	}
	return e
}

// PartialBy returns the derivative of e by one of its leaves, with all the others held fixed.
func PartialBy(e, leaf *Expr) *Expr {
	c := newCalculus(nil, nil)
	var d func(*Expr) *Expr
	d = func(e *Expr) *Expr {
		switch {
		case e.id == leaf.id:
			return Number(1)
		case !e.Has(leaf.Op):
			return c.zero
		}
		return c.remember(e, byLeaf, func() *Expr { return c.chain(e, d) })
	}
	return d(e)
}
