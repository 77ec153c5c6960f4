package pde

import (
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/pde/expr"
)

// The rules here part each complex operation into real ones, which the rest of the reader works out.

func fromComplex(z expr.Complex) value { return value{scalar: z.Re, imaginary: &value{scalar: z.Im}} }

// realPart and imaginaryPart return those of a scalar or a vector.
func (v value) realPart() value { return value{scalar: v.scalar, gradients: v.gradients} }

func (v value) imaginaryPart() value {
	if v.imaginary != nil {
		return *v.imaginary
	}
	if v.scalar == nil {
		return value{}
	}
	return value{scalar: expr.Number(0)}
}

// isComplex says that the imaginary part is not plainly zero.
func (v value) isComplex() bool {
	im := v.imaginaryPart()
	return im.gradients != nil || im.scalar != nil && !im.scalar.IsZero()
}

// known is a part of a text whose value has been worked out.
func known(at *syntax, v value) *syntax {
	return &syntax{token: token{kind: "known", column: at.column}, known: &v}
}

func (r *reader) realOnly(s *syntax, v value) value {
	if v.isComplex() {
		return value{scalar: r.fail(s, "this is complex, and a real number is wanted here; take its re, im, abs or arg")}
	}
	return v.realPart()
}

func (r *reader) asComplex(s *syntax, v value) expr.Complex {
	return expr.Complex{Re: r.scalar(known(s, v.realPart())), Im: r.scalar(known(s, v.imaginaryPart()))}
}

// complexArithmetic is arithmetic on scalars and vectors that may be complex.
func (r *reader) complexArithmetic(s *syntax, a, b value) value {
	if a.imaginary == nil && b.imaginary == nil {
		return r.arithmetic(s, a, b)
	}
	if s.kind == "+" || s.kind == "-" {
		v := r.arithmetic(s, a.realPart(), b.realPart())
		v.imaginary = new(r.arithmetic(s, a.imaginaryPart(), b.imaginaryPart()))
		return v
	}
	operate := map[string]func(a, b expr.Complex) expr.Complex{"*": expr.Complex.Times, "/": expr.Complex.Over}[s.kind]
	if s.kind == "*" && b.scalar == nil {
		a, b = b, a
	}
	if b.scalar == nil {
		return r.arithmetic(s, a.realPart(), b.realPart()) // It says what is wrong.
	}
	if a.scalar != nil {
		v := fromComplex(operate(r.asComplex(s, a), r.asComplex(s, b)))
		if a.isComplex() && b.isComplex() && !v.isComplex() { // As u*conj(u) is.
			return v.realPart()
		}
		return v
	}
	v := value{imaginary: &value{}}
	add := func(to *value, factor, potential *expr.Expr) {
		if !factor.IsZero() {
			to.gradients = append(to.gradients, gradient{factor, potential})
		}
	}
	for k, part := range []value{a.realPart(), a.imaginaryPart()} {
		for _, g := range part.gradients {
			factor := [2]expr.Complex{expr.Real(g.factor), {Re: r.zero, Im: g.factor}}[k]
			factor = operate(factor, r.asComplex(s, b))
			add(&v, factor.Re, g.potential)
			add(v.imaginary, factor.Im, g.potential)
		}
	}
	return v
}

func (r *reader) power(s *syntax, a, b value) value {
	z, w := r.asComplex(s.args[0], a), r.asComplex(s.args[1], b)
	switch {
	case a.imaginary != nil || b.imaginary != nil || r.complex && isNegative(z.Re) && w.Re.Op == expr.OpNumber && w.Re.Value != math.Trunc(w.Re.Value):
		return fromComplex(z.Pow(w))
	case r.complex && z.Re.Name == "sqrt": // Unlike its root, abs(u)^2 has a derivative where u is 0.
		return value{scalar: expr.Pow(z.Re.Args[0], expr.Div(w.Re, expr.Number(2)))}
	}
	return value{scalar: expr.Pow(z.Re, w.Re)}
}

func isNegative(e *expr.Expr) bool { return e.Op == expr.OpNumber && e.Value < 0 }

// complexCall reads a call whose arguments may be complex.
func (r *reader) complexCall(s *syntax) value {
	name := plainFunction(s.text)
	if r.isTable(s.text) {
		return r.call(s)
	}
	switch parts := PartsOf(s.text); {
	case r.isTable(parts[0]) && r.isTable(parts[1]):
		part := func(k int) *expr.Expr {
			return r.call(&syntax{token: token{"call", parts[k], s.column}, args: s.args}).scalar
		}
		return fromComplex(expr.Complex{Re: part(0), Im: part(1)})
	case slices.Contains([]string{"diff", "laplace", "div", "grad", "integral", "mean"}, name):
		return r.byParts(s, 0)
	case name == "if" && len(s.args) == 3:
		return r.byParts(s, 1, 2)
	case name == "dot" && len(s.args) == 2:
		return r.complexProduct(s, r.value(s.args[0]), r.value(s.args[1]))
	case name == "norm" && len(s.args) == 1 && r.find(s.args[0].text) == nil:
		v := r.value(s.args[0])
		return value{scalar: expr.Call("sqrt", r.complexProduct(s, v, r.conjugate(s, v)).scalar)}
	case !slices.Contains(strings.Fields(expr.UnaryNames+" re im real imag conj arg"), name) || !r.takes(s, 1, name+"(u)"):
		return r.call(s)
	}
	v := r.value(s.args[0])
	switch name {
	case "re", "real":
		return v.realPart()
	case "im", "imag":
		return v.imaginaryPart()
	case "conj":
		return r.conjugate(s, v)
	}
	z := r.asComplex(s.args[0], v)
	switch {
	case name == "arg":
		return value{scalar: z.Arg()}
	case v.imaginary == nil && (!isNegative(z.Re) || name != "sqrt" && name != "log"):
		return value{scalar: expr.Call(name, z.Re)}
	case name == "abs":
		return value{scalar: z.Abs()}
	}
	if w, ok := z.Call(name); ok {
		return fromComplex(w)
	}
	return value{scalar: expr.Call(name, r.scalar(known(s.args[0], v)))}
}

func (s *scope) isTable(name string) bool {
	return s.find(name) != nil && s.find(name).kind == tableSymbol
}

// byParts reads a call that is linear in some of its arguments.
func (r *reader) byParts(s *syntax, linear ...int) value {
	re, im, isComplex := &syntax{token: s.token, args: slices.Clone(s.args)}, &syntax{token: s.token, args: slices.Clone(s.args)}, false
	for _, k := range linear {
		v := r.value(s.args[k])
		re.args[k], im.args[k] = known(s.args[k], v.realPart()), known(s.args[k], v.imaginaryPart())
		isComplex = isComplex || v.isComplex()
	}
	v := r.call(re)
	if isComplex {
		v.imaginary = new(r.call(im))
	}
	return v
}

func (r *reader) conjugate(s *syntax, v value) value {
	if v.imaginary != nil {
		v.imaginary = new(r.arithmetic(&syntax{token: token{kind: "-", column: s.column}}, value{scalar: r.zero}, *v.imaginary))
	}
	return v
}

// complexProduct is dot, which conjugates neither vector.
func (r *reader) complexProduct(s *syntax, a, b value) value {
	dot := func(a, b value) *expr.Expr { return r.product(r.vector(known(s, a)), r.vector(known(s, b))) }
	ar, ai, br, bi := a.realPart(), a.imaginaryPart(), b.realPart(), b.imaginaryPart()
	if a.imaginary == nil && b.imaginary == nil {
		return value{scalar: dot(ar, br)}
	}
	return fromComplex(expr.Complex{Re: expr.Sub(dot(ar, br), dot(ai, bi)), Im: expr.Add(dot(ar, bi), dot(ai, br))})
}
