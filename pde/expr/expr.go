package expr

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/shapes"
)

// Op is the kind of an expression's node.
type Op int

// The kinds of node. Those before OpAdd are leaves.
const (
	OpNumber     Op = iota // Value.
	OpCoordinate           // Points.X[Index].
	OpNormal               // Points.Normal[Index].
	OpMeasured             // Points.Measured[Index].
	OpColumn               // Column Index of those that Split took out.
	OpUnknown              // Unknown constant Index.
	OpField                // Derivative of field Index.
	OpAdd
	OpSub
	OpMul
	OpDiv
	OpNeg
	OpPow
	OpCall      // The function Name of Args.
	OpCurve     // Curve at Args[0].
	OpSurface   // Surface at Args.
	OpIf        // Args[1] where Args[0] holds, else Args[2]. Args[0] is always an OpLess or an OpLessEqual.
	OpLess      // Only as the first argument of OpIf.
	OpLessEqual // The same.
	OpShape     // The distance of the point Args from Shape or, if Index is not 0, its slope along Args[Index-1].
	OpIntegral  // Over space. No term of a problem holds one.
)

// Expr is a node of an immutable graph of arithmetic. Build one with this package's constructors, never as a literal.
type Expr struct {
	Op         Op
	Args       []*Expr
	Value      float64         // For OpNumber.
	Index      int             // For the other leaves.
	Derivative Derivative      // For OpField.
	Name       string          // For OpCall: sin cos tan sinh cosh tanh sech exp log sqrt abs sign min max atan atan2 erf.
	Curve      *Curve          // For OpCurve.
	Surface    *Surface        // For OpSurface.
	Shape      *shapes.Surface // For OpShape.

	id  ID     // Equal for equal structure.
	ops uint32 // A bit for each Op in the graph below.
	// axes has bit i%64 set if the graph holds coordinate i, so that derivatives can pass over most of a long sum.
	axes uint64
}

// ID is equal for expressions of equal structure.
type ID [16]byte

// seal completes a new node.
func seal(e Expr) *Expr {
	e.ops, e.axes = 1<<e.Op, 0
	if e.Op == OpCoordinate {
		e.axes = 1 << (e.Index % 64)
	}
	b := append(make([]byte, 0, 128), byte(e.Op))
	b = binary.LittleEndian.AppendUint64(b, math.Float64bits(e.Value))
	b = binary.LittleEndian.AppendUint32(b, uint32(e.Index))
	b = append(append(b, e.Derivative...), e.Name...)
	if e.Curve != nil {
		b = append(b, e.Curve.id[:]...)
	}
	if s := e.Surface; s != nil {
		b = append(append(b, s.grid[:]...), byte(s.Orders[0]), byte(s.Orders[1]))
	}
	if e.Shape != nil {
		b = append(b, e.Shape.ID[:]...)
	}
	args := e.Args
	if (e.Op == OpAdd || e.Op == OpMul) && bytes.Compare(args[0].id[:], args[1].id[:]) > 0 {
		args = []*Expr{args[1], args[0]}
	}
	for _, a := range args {
		b = append(b, a.id[:]...)
		e.ops |= a.ops
		e.axes |= a.axes
	}
	sum := sha256.Sum256(b)
	copy(e.id[:], sum[:])
	return &e
}

// ID returns a hash of the expression's structure, to compare or to use as a map's key.
func (e *Expr) ID() ID { return e.id }

// Key returns the ID as text.
func (e *Expr) Key() string { return hex.EncodeToString(e.id[:]) }

// IsZero reports whether the expression is the number 0.
func (e *Expr) IsZero() bool { return e.is(0) }

func (e *Expr) is(v float64) bool { return e.Op == OpNumber && e.Value == v }

// Has reports whether the expression holds a node of any of these kinds.
func (e *Expr) Has(ops ...Op) bool {
	for _, op := range ops {
		if e.ops&(1<<op) != 0 {
			return true
		}
	}
	return false
}

// OfCoordinates reports whether the coordinates alone give an expression its value.
func (e *Expr) OfCoordinates() bool {
	return !e.Has(OpField, OpUnknown, OpNormal, OpMeasured, OpColumn, OpIntegral)
}

// Walk visits each distinct node once, after its arguments.
func Walk(visit func(*Expr), es ...*Expr) {
	seen := map[ID]bool{}
	var descend func(*Expr)
	descend = func(e *Expr) {
		if seen[e.id] {
			return
		}
		seen[e.id] = true
		for _, a := range e.Args {
			descend(a)
		}
		visit(e)
	}
	for _, e := range es {
		descend(e)
	}
}

// Leaves returns the distinct nodes of one kind, in the order in which they first appear.
func Leaves(op Op, es ...*Expr) []*Expr {
	var leaves []*Expr
	Walk(func(e *Expr) {
		if e.Op == op {
			leaves = append(leaves, e)
		}
	}, es...)
	return leaves
}

// Order returns that of the highest derivative of a field in the expression.
func (e *Expr) Order() (order int) {
	for _, leaf := range Leaves(OpField, e) {
		order = max(order, leaf.Derivative.Order())
	}
	return order
}

// AxesOf returns the axes whose coordinates appear in the expressions, in ascending order.
func AxesOf(es ...*Expr) []int {
	var axes []int
	for _, leaf := range Leaves(OpCoordinate, es...) {
		axes = append(axes, leaf.Index)
	}
	slices.Sort(axes)
	return axes
}

// Replace rebuilds expressions from the top down. Where with returns an expression, that stands in for the node.
func Replace(with func(*Expr) *Expr, es ...*Expr) []*Expr {
	done := map[ID]*Expr{}
	var all func([]*Expr) []*Expr
	all = func(es []*Expr) []*Expr {
		out := make([]*Expr, len(es))
		for i, e := range es {
			if done[e.id] == nil {
				r := with(e)
				if r == nil {
					r = e.WithArgs(all(e.Args))
				}
				done[e.id] = r
			}
			out[i] = done[e.id]
		}
		return out
	}
	return all(es)
}

// Split takes out of the expressions all that training cannot change. Each largest subexpression that is free of fields
// and unknowns, and is not a number or a comparison, becomes an OpColumn that indexes columns.
func Split(es ...*Expr) (formulas, columns []*Expr) {
	formulas = Replace(func(e *Expr) *Expr {
		if e.Op == OpNumber || e.Op == OpLess || e.Op == OpLessEqual || e.Has(OpField, OpUnknown) {
			return nil
		}
		columns = append(columns, e)
		return seal(Expr{Op: OpColumn, Index: len(columns) - 1})
	}, es...)
	return formulas, columns
}
