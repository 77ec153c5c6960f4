package expr

// Number returns a constant.
func Number(v float64) *Expr {
	if v == 0 {
		v = 0 // Not -0, which would hash differently.
	}
	return seal(Expr{Op: OpNumber, Value: v})
}

// Coordinate returns the coordinate along axis i.
func Coordinate(i int) *Expr { return seal(Expr{Op: OpCoordinate, Index: i}) }

// Normal returns the outward normal's component along axis i.
func Normal(i int) *Expr { return seal(Expr{Op: OpNormal, Index: i}) }

// Measured returns column i of the points' measurements.
func Measured(i int) *Expr { return seal(Expr{Op: OpMeasured, Index: i}) }

// UnknownValue returns unknown constant i.
func UnknownValue(i int) *Expr { return seal(Expr{Op: OpUnknown, Index: i}) }

// FieldValue returns a derivative of a field.
func FieldValue(field int, d Derivative) *Expr {
	return seal(Expr{Op: OpField, Index: field, Derivative: d})
}

// fold seals a node, or works it out if its arguments are all numbers.
func fold(e Expr) *Expr {
	var v [3]float64
	for i, a := range e.Args {
		if a.Op != OpNumber {
			return seal(e)
		}
		v[i] = a.Value
	}
	return Number(e.operation()(v[0], v[1], v[2]))
}

// Add returns a + b.
func Add(a, b *Expr) *Expr {
	switch {
	case a.IsZero():
		return b
	case b.IsZero():
		return a
	case b.Op == OpNeg:
		return Sub(a, b.Args[0])
	}
	return fold(Expr{Op: OpAdd, Args: []*Expr{a, b}})
}

// Sub returns a - b.
func Sub(a, b *Expr) *Expr {
	switch {
	case b.IsZero():
		return a
	case a.IsZero():
		return Neg(b)
	case a.id == b.id && a.Op != OpNumber:
		return Number(0)
	case b.Op == OpNeg:
		return Add(a, b.Args[0])
	}
	return fold(Expr{Op: OpSub, Args: []*Expr{a, b}})
}

// Mul returns a * b.
func Mul(a, b *Expr) *Expr {
	if b.Op == OpNumber && a.Op != OpNumber {
		a, b = b, a
	}
	switch {
	case b.Op == OpNumber:
	case a.IsZero():
		return a
	case a.is(1):
		return b
	case a.is(-1):
		return Neg(b)
	case a.Op == OpNumber && b.Op == OpNeg:
		return Mul(Neg(a), b.Args[0])
	case a.Op == OpNumber && b.Op == OpMul && b.Args[0].Op == OpNumber:
		return Mul(Mul(a, b.Args[0]), b.Args[1])
	}
	return fold(Expr{Op: OpMul, Args: []*Expr{a, b}})
}

// Div returns a / b.
func Div(a, b *Expr) *Expr {
	if b.is(1) || a.IsZero() && b.Op != OpNumber {
		return a
	}
	return fold(Expr{Op: OpDiv, Args: []*Expr{a, b}})
}

// Neg returns -a.
func Neg(a *Expr) *Expr {
	if a.Op == OpNeg {
		return a.Args[0]
	}
	return fold(Expr{Op: OpNeg, Args: []*Expr{a}})
}

// Pow returns a to the power b.
func Pow(a, b *Expr) *Expr {
	switch {
	case b.IsZero():
		return Number(1)
	case b.is(1):
		return a
	}
	return fold(Expr{Op: OpPow, Args: []*Expr{a, b}})
}

// Call applies one of the functions that Expr.Name lists: min, max and atan2 to two arguments, the others to one.
func Call(name string, args ...*Expr) *Expr {
	return fold(Expr{Op: OpCall, Name: name, Args: args})
}

// Less returns a < b, or a <= b.
func Less(a, b *Expr, orEqual bool) *Expr {
	if orEqual {
		return fold(Expr{Op: OpLessEqual, Args: []*Expr{a, b}})
	}
	return fold(Expr{Op: OpLess, Args: []*Expr{a, b}})
}

// If returns a where a comparison holds, and b elsewhere.
func If(comparison, a, b *Expr) *Expr {
	switch {
	case comparison.is(1) || a.id == b.id:
		return a
	case comparison.IsZero():
		return b
	}
	return seal(Expr{Op: OpIf, Args: []*Expr{comparison, a, b}})
}

// Square returns a².
func Square(a *Expr) *Expr { return Pow(a, Number(2)) }

// Sum adds in a balanced tree, which keeps long sums shallow.
func Sum(es []*Expr) *Expr {
	switch len(es) {
	case 0:
		return Number(0)
	case 1:
		return es[0]
	}
	half := (len(es) + 1) / 2
	return Add(Sum(es[:half]), Sum(es[half:]))
}

// SumOver adds term(i) for each i.
func SumOver(indices []int, term func(i int) *Expr) *Expr {
	terms := make([]*Expr, len(indices))
	for k, i := range indices {
		terms[k] = term(i)
	}
	return Sum(terms)
}

// WithArgs returns the same operation on other arguments, simplified.
func (e *Expr) WithArgs(args []*Expr) *Expr {
	if len(args) == 0 {
		return e
	}
	switch e.Op {
	case OpAdd:
		return Add(args[0], args[1])
	case OpSub:
		return Sub(args[0], args[1])
	case OpMul:
		return Mul(args[0], args[1])
	case OpDiv:
		return Div(args[0], args[1])
	case OpNeg:
		return Neg(args[0])
	case OpPow:
		return Pow(args[0], args[1])
	case OpIf:
		return If(args[0], args[1], args[2])
	case OpSurface:
		return e.Surface.Of(args[0], args[1])
	case OpCurve:
		return e.Curve.Of(args[0])
	case OpIntegral:
		return Integral(args[0])
	}
	return fold(Expr{Op: e.Op, Name: e.Name, Index: e.Index, Shape: e.Shape, Args: args})
}

// Integral returns the integral over space.
func Integral(e *Expr) *Expr {
	if e.IsZero() {
		return e
	}
	return seal(Expr{Op: OpIntegral, Args: []*Expr{e}})
}

// SquaredNorm returns the sum of the squares of some coordinates.
func SquaredNorm(axes []int) *Expr {
	return SumOver(axes, func(i int) *Expr { return Square(Coordinate(i)) })
}
