package expr

import "slices"

// Calculus differentiates expressions. It remembers each result, so that work grows with the graph and not with the tree.
type Calculus struct {
	fields []Field
	space  []int
	known  map[request]*Expr
	zero   *Expr

	Limit int // On work, past which results are meaningless; 0 for none.
	Work  int
	Order int // The highest of any field's derivative so far.
}

// request is a derivative of a node: along an axis, or one of the two below.
type request struct {
	of ID
	by int
}

const (
	byLaplacian = -2
	byLeaf      = -3
)

// NewCalculus returns a calculus for these fields, whose Laplacian is over the axes of space.
func NewCalculus(fields []Field, space []int) *Calculus {
	return &Calculus{fields: fields, space: space, known: map[request]*Expr{}, zero: Number(0)}
}

// Exhausted reports whether the work has passed its limit.
func (c *Calculus) Exhausted() bool { return c.Limit > 0 && c.Work > c.Limit }

func (c *Calculus) remember(e *Expr, by int, work func() *Expr) *Expr {
	r := request{e.id, by}
	if c.known[r] == nil {
		if c.Work++; c.Exhausted() {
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
	case e.Op == OpSurface:
		return e.Surface.next[k]().Of(a, e.Args[1])
	case e.Op == OpShape:
		return e.shapeSlope(k)
	case e.Name == "atan2":
		return Div([2]*Expr{e.Args[1], Neg(a)}[k], Add(Square(e.Args[1]), Square(a)))
	case e.Op == OpCurve:
		return e.Curve.derivative().Of(a)
	}
	return unary(e.Name).slope(a, e)
}

// branches sees if, min and max alike: as a comparison and the two values that it chooses between.
func branches(e *Expr) (comparison, a, b *Expr) {
	switch {
	case e.Op == OpIf:
		return e.Args[0], e.Args[1], e.Args[2]
	case e.Name == "min":
		return Less(e.Args[0], e.Args[1], true), e.Args[0], e.Args[1]
	case e.Name == "max":
		return Less(e.Args[1], e.Args[0], true), e.Args[0], e.Args[1]
	}
	return nil, nil, nil
}

// chain applies the chain rule to a node, given the derivative d of its arguments.
func (c *Calculus) chain(e *Expr, d func(*Expr) *Expr) *Expr {
	if comparison, a, b := branches(e); comparison != nil {
		return If(comparison, d(a), d(b))
	}
	total := c.zero
	for k, a := range e.Args {
		if da := d(a); !da.IsZero() {
			total = Add(total, Mul(slope(e, k), da))
		}
	}
	return total
}

// Along returns the derivative along one axis.
func (c *Calculus) Along(e *Expr, axis int) *Expr {
	if !e.Has(OpField) && e.axes&(1<<(axis%64)) == 0 {
		return c.zero
	}
	return c.remember(e, axis, func() *Expr {
		switch {
		case e.Op == OpCoordinate && e.Index == axis:
			return Number(1)
		case e.Op == OpField && e.Derivative == Laplacian:
			return c.Along(c.secondDerivatives(FieldValue(e.Index, "")), axis)
		case e.Op == OpField && slices.Contains(c.fields[e.Index].Axes, axis):
			c.Order = max(c.Order, e.Derivative.Order()+1)
			return FieldValue(e.Index, Partial(append(e.Derivative.Axes(), axis)...))
		case e.Op == OpIntegral && slices.Contains(c.space, axis):
			return c.zero
		case e.Op == OpIntegral:
			return Integral(c.Along(e.Args[0], axis))
		}
		return c.chain(e, func(a *Expr) *Expr { return c.Along(a, axis) })
	})
}

func (c *Calculus) secondDerivatives(e *Expr) *Expr {
	return SumOver(c.space, func(i int) *Expr { return c.Along(c.Along(e, i), i) })
}

// Dot returns grad(a)·grad(b).
func (c *Calculus) Dot(a, b *Expr) *Expr {
	var terms []*Expr
	for _, i := range c.space {
		if da := c.Along(a, i); !da.IsZero() {
			terms = append(terms, Mul(da, c.Along(b, i)))
		}
	}
	c.Work += len(terms)
	return Sum(terms)
}

// Laplace returns the Laplacian by the chain rule, Δf(a) = f'(a) Δa + ∇f'(a)·∇a, which never asks a field for its Hessian.
func (c *Calculus) Laplace(e *Expr) *Expr {
	return c.remember(e, byLaplacian, func() *Expr {
		if e.Op == OpField && e.Derivative == "" && len(c.space) > 1 && containsAll(c.fields[e.Index].Axes, c.space) {
			return FieldValue(e.Index, Laplacian)
		}
		if len(e.Args) == 0 || e.Op == OpIntegral || len(c.space) < 2 {
			return c.secondDerivatives(e)
		}
		total := c.chain(e, c.Laplace)
		if comparison, _, _ := branches(e); comparison == nil {
			for k, a := range e.Args {
				if a.Has(OpCoordinate, OpField) {
					total = Add(total, c.Dot(slope(e, k), a))
				}
			}
		}
		return total
	})
}

func containsAll(set, members []int) bool {
	return !slices.ContainsFunc(members, func(i int) bool { return !slices.Contains(set, i) })
}

// Along returns the derivative along an axis of an expression of the coordinates.
func Along(e *Expr, axis int) *Expr { return NewCalculus(nil, nil).Along(e, axis) }

// PartialBy returns the derivative of e by one of its leaves, with all the others held fixed.
func PartialBy(e, leaf *Expr) *Expr {
	c := NewCalculus(nil, nil)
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
