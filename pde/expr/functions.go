package expr

import "math"

// function is all that the package knows about a function of one argument.
type function struct {
	value func(float64) float64
	slope func(a, f *Expr) *Expr // The derivative at a, where the function is f.
	shape shape                  // For bounding it over an interval.
}

type shape int

const (
	monotone shape = iota
	even           // And monotone on each side of 0.
	sine
	cosine
	tangent
)

// unary looks up a function of one argument. To add one, give it a line here and in unaryNames.
func unary(name string) function {
	switch name {
	case "sin":
		return function{math.Sin, func(a, _ *Expr) *Expr { return Call("cos", a) }, sine}
	case "cos":
		return function{math.Cos, func(a, _ *Expr) *Expr { return Neg(Call("sin", a)) }, cosine}
	case "tan":
		return function{math.Tan, func(_, f *Expr) *Expr { return Add(Number(1), Square(f)) }, tangent}
	case "sinh":
		return function{math.Sinh, func(a, _ *Expr) *Expr { return Call("cosh", a) }, monotone}
	case "cosh":
		return function{math.Cosh, func(a, _ *Expr) *Expr { return Call("sinh", a) }, even}
	case "tanh":
		return function{math.Tanh, func(a, _ *Expr) *Expr { return Square(Call("sech", a)) }, monotone}
	case "sech":
		return function{sech, func(a, f *Expr) *Expr { return Neg(Mul(f, Call("tanh", a))) }, even}
	case "exp":
		return function{math.Exp, func(_, f *Expr) *Expr { return f }, monotone}
	case "log":
		return function{math.Log, func(a, _ *Expr) *Expr { return Div(Number(1), a) }, monotone}
	case "sqrt":
		return function{math.Sqrt, func(_, f *Expr) *Expr { return Div(Number(0.5), f) }, monotone}
	case "abs":
		return function{math.Abs, func(a, _ *Expr) *Expr { return Call("sign", a) }, even}
	case "sign":
		return function{sign, func(_, _ *Expr) *Expr { return Number(0) }, monotone}
	case "atan":
		return function{math.Atan, func(a, _ *Expr) *Expr { return Div(Number(1), Add(Number(1), Square(a))) }, monotone}
	case "erf":
		return function{math.Erf, func(a, _ *Expr) *Expr { return Mul(Number(2/math.SqrtPi), Call("exp", Neg(Square(a)))) }, monotone}
	}
	return function{}
}

// UnaryNames lists the functions of one argument.
const UnaryNames = "sin cos tan sinh cosh tanh sech exp log sqrt abs sign atan erf"

func sech(x float64) float64 { return 1 / math.Cosh(x) }

func sign(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

// power works out small whole powers by multiplication, which is several times faster than math.Pow.
func power(x, y float64) float64 {
	n := int(y)
	if float64(n) != y || n < -16 || n > 16 {
		return math.Pow(x, y)
	}
	result := 1.0
	for k := max(n, -n); k > 0; k, x = k/2, x*x {
		if k%2 == 1 {
			result *= x
		}
	}
	if n < 0 {
		return 1 / result
	}
	return result
}

// operation returns what a node does to the values of its arguments.
func (e *Expr) operation() func(a, b, c float64) float64 {
	switch e.Op {
	case OpAdd:
		return func(a, b, _ float64) float64 { return a + b }
	case OpSub:
		return func(a, b, _ float64) float64 { return a - b }
	case OpMul:
		return func(a, b, _ float64) float64 { return a * b }
	case OpDiv:
		return func(a, b, _ float64) float64 { return a / b }
	case OpNeg:
		return func(a, _, _ float64) float64 { return -a }
	case OpPow:
		return func(a, b, _ float64) float64 { return power(a, b) }
	case OpSurface:
		return func(a, b, _ float64) float64 { return e.Surface.At(a, b) }
	case OpCurve:
		curve := e.Curve
		return func(a, _, _ float64) float64 { return curve.At(a) }
	case OpShape:
		return e.shapeAt
	case OpLess:
		return func(a, b, _ float64) float64 { return truth(a < b, a, b) }
	case OpLessEqual:
		return func(a, b, _ float64) float64 { return truth(a <= b, a, b) }
	case OpIf:
		return pick
	}
	switch e.Name {
	case "atan2":
		return func(y, x, _ float64) float64 { return math.Atan2(y, x) }
	case "min":
		return func(a, b, _ float64) float64 { return min(a, b) }
	case "max":
		return func(a, b, _ float64) float64 { return max(a, b) }
	}
	f := unary(e.Name).value
	return func(a, _, _ float64) float64 { return f(a) }
}

// truth is 1 or 0, or NaN for a comparison of something undefined.
func truth(holds bool, a, b float64) float64 {
	switch {
	case holds:
		return 1
	case math.IsNaN(a) || math.IsNaN(b):
		return math.NaN()
	}
	return 0
}

func pick(holds, a, b float64) float64 {
	switch holds {
	case 1:
		return a
	case 0:
		return b
	}
	return math.NaN()
}

// Finite reports whether a number is neither NaN nor infinite.
func Finite(v float64) bool { return v-v == 0 }
