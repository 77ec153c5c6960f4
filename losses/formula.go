package losses

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gopinn/gopinn/pde/expr"
)

// formula is a term's residuals and their partial derivatives, as arithmetic on the network's outputs.
type formula struct {
	residuals []*expr.Expr
	leaves    []*expr.Expr   // The fields' derivatives and the unknowns that appear.
	partials  [][]*expr.Expr // By residual, then by leaf.
	columns   []*expr.Expr   // What training cannot change: computed once, in Go.

	// Numbers are inputs, and key tells formulas apart by all else.
	numbers []float64
	number  map[string]int
	key     string
}

func newFormula(residuals []*expr.Expr) *formula {
	f := &formula{number: map[string]int{}}
	f.residuals, f.columns = expr.Split(residuals...)
	f.leaves = append(expr.Leaves(expr.OpField, f.residuals...), expr.Leaves(expr.OpUnknown, f.residuals...)...)
	for _, r := range f.residuals {
		var partials []*expr.Expr
		for _, leaf := range f.leaves {
			partials = append(partials, expr.PartialBy(r, leaf))
		}
		f.partials = append(f.partials, partials)
	}

	var key strings.Builder
	seen := map[string]int{}
	var describe func(e *expr.Expr) int
	describe = func(e *expr.Expr) int {
		id := e.Key()
		if i, found := seen[id]; found {
			return i
		}
		var args []int
		for _, a := range e.Args {
			args = append(args, describe(a))
		}
		fmt.Fprintf(&key, "%d %d %q %s %v", e.Op, e.Index, e.Derivative, e.Name, args)
		switch e.Op {
		case expr.OpNumber:
			f.number[id], f.numbers = len(f.numbers), append(f.numbers, e.Value)
		case expr.OpCurve, expr.OpSurface:
			key.WriteString(id)
		case expr.OpPow:
			fmt.Fprint(&key, wholePower(e))
		}
		seen[id] = len(seen)
		return seen[id]
	}
	for _, e := range slices.Concat(f.residuals, slices.Concat(f.partials...)) {
		fmt.Fprintf(&key, "=%d,%t;", describe(e), e.IsZero())
	}
	f.key = key.String()
	return f
}

// wholePower returns a power's exponent if it is a small whole number, and otherwise 0.
func wholePower(e *expr.Expr) int {
	if n := e.Args[1]; n.Op == expr.OpNumber && n.Value == math.Trunc(n.Value) && math.Abs(n.Value) <= 16 {
		return int(n.Value)
	}
	return 0
}

// lowering turns expressions into graph nodes, each of the shape of one row of points.
type lowering struct {
	leaf func(e *expr.Expr) *graph.Node
	done map[string]*graph.Node
}

func (l lowering) node(e *expr.Expr) *graph.Node {
	id := e.Key()
	if l.done[id] == nil {
		l.done[id] = l.build(e)
	}
	return l.done[id]
}

func (l lowering) build(e *expr.Expr) *graph.Node {
	arg := func(i int) *graph.Node { return l.node(e.Args[i]) }
	switch e.Op {
	case expr.OpAdd:
		return graph.Add(arg(0), arg(1))
	case expr.OpSub:
		return graph.Sub(arg(0), arg(1))
	case expr.OpMul:
		return graph.Mul(arg(0), arg(1))
	case expr.OpDiv:
		return graph.Div(arg(0), arg(1))
	case expr.OpNeg:
		return graph.Neg(arg(0))
	case expr.OpPow:
		if n := wholePower(e); n != 0 {
			return power(arg(0), n)
		}
		return graph.Pow(arg(0), arg(1))
	case expr.OpLess:
		return graph.LessThan(arg(0), arg(1))
	case expr.OpLessEqual:
		return graph.LessOrEqual(arg(0), arg(1))
	case expr.OpIf:
		return graph.Where(arg(0), arg(1), arg(2))
	case expr.OpCurve:
		return curve(e.Curve, arg(0))
	case expr.OpSurface:
		return surface(e.Surface, arg(0), arg(1))
	case expr.OpCall:
		return call(e.Name, arg)
	}
	return l.leaf(e)
}

func power(x *graph.Node, n int) *graph.Node {
	if n < 0 {
		return graph.Reciprocal(power(x, -n))
	}
	product := x
	for range n - 1 {
		product = graph.Mul(product, x)
	}
	return product
}

func call(name string, arg func(int) *graph.Node) *graph.Node {
	x := arg(0)
	cosh := func() *graph.Node { return graph.MulScalar(graph.Add(graph.Exp(x), graph.Exp(graph.Neg(x))), 0.5) }
	switch name {
	case "sin":
		return graph.Sin(x)
	case "cos":
		return graph.Cos(x)
	case "tan":
		return graph.Div(graph.Sin(x), graph.Cos(x))
	case "sinh":
		return graph.MulScalar(graph.Sub(graph.Expm1(x), graph.Expm1(graph.Neg(x))), 0.5)
	case "cosh":
		return cosh()
	case "tanh":
		return graph.Tanh(x)
	case "sech":
		return graph.Reciprocal(cosh())
	case "exp":
		return graph.Exp(x)
	case "log":
		return graph.Log(x)
	case "sqrt":
		return graph.Sqrt(x)
	case "abs":
		return graph.Abs(x)
	case "sign":
		return graph.Sign(x)
	case "min":
		return graph.Min(x, arg(1))
	case "max":
		return graph.Max(x, arg(1))
	case "atan":
		return graph.Atan2(x, graph.OnesLike(x))
	case "atan2":
		return graph.Atan2(x, arg(1))
	case "erf":
		return graph.Erf(x)
	}
	panic(fmt.Errorf("the function %s has no graph", name))
}

// curve evaluates a piecewise polynomial, whose end pieces run on for ever.
func curve(c *expr.Curve, x *graph.Node) *graph.Node {
	pieces := len(c.Coefficients)
	column := func(values []float64) *graph.Node { return graph.Reshape(graph.ConstAs(x, values), pieces, 1) }
	starts := append([]float64{math.Inf(-1)}, c.Knots[1:pieces]...)
	ends := append(slices.Clone(c.Knots[1:pieces]), math.Inf(1))
	inside := graph.LogicalAnd(graph.LessOrEqual(column(starts), x), graph.LessThan(x, column(ends)))
	offset := graph.Sub(x, column(c.Knots[:pieces]))
	sum := graph.ZerosLike(offset)
	for k := len(c.Coefficients[0]) - 1; k >= 0; k-- {
		coefficients := make([]float64, pieces)
		for i, piece := range c.Coefficients {
			coefficients[i] = piece[k]
		}
		sum = graph.Add(graph.Mul(sum, offset), column(coefficients))
	}
	return graph.ReshapeLike(graph.ReduceSum(graph.Where(inside, sum, graph.ZerosLike(sum)), 0), x)
}
