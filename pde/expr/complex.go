package expr

import (
	"math"
	"slices"
)

// Complex is a complex expression, as its two real parts. Its functions take their principal values.
type Complex struct{ Re, Im *Expr }

// Real returns a real expression as a complex one.
func Real(e *Expr) Complex { return Complex{e, Number(0)} }

func (z Complex) plus(w Complex) Complex { return Complex{Add(z.Re, w.Re), Add(z.Im, w.Im)} }

func (z Complex) scaled(by *Expr) Complex { return Complex{Mul(by, z.Re), Mul(by, z.Im)} }

// Conj returns the conjugate.
func (z Complex) Conj() Complex { return Complex{z.Re, Neg(z.Im)} }

// turned returns i times z, and unturned z over i.
func (z Complex) turned() Complex   { return Complex{Neg(z.Im), z.Re} }
func (z Complex) unturned() Complex { return Complex{z.Im, Neg(z.Re)} }

// Times returns z times w. The imaginary part of the likes of a*u*conj(u) comes out as exactly 0.
func (z Complex) Times(w Complex) Complex {
	a, b := Mul(z.Re, w.Im), Mul(z.Im, w.Re)
	product := Complex{Sub(Mul(z.Re, w.Re), Mul(z.Im, w.Im)), Add(a, b)}
	if opposite(a, b) {
		product.Im = Number(0)
	}
	return product
}

// opposite reports whether two products differ only in their signs and the order of their factors.
func opposite(a, b *Expr) bool {
	const most = 64 // A small graph can be a vast product.
	factorise := func(e *Expr) (number float64, factors []string) {
		number = 1
		for rest, steps := []*Expr{e}, 0; len(rest) > 0; steps++ {
			switch e, rest = rest[0], rest[1:]; {
			case e.Op == OpNumber:
				number *= e.Value
			case e.Op == OpNeg:
				number, rest = -number, append(rest, e.Args[0])
			case e.Op == OpMul && steps < most:
				rest = append(rest, e.Args...)
			case e.Op == OpDiv && steps < most:
				factors, rest = append(factors, "/"+e.Args[1].Key()), append(rest, e.Args[0])
			default:
				factors = append(factors, e.Key())
			}
		}
		slices.Sort(factors)
		return number, factors
	}
	m, f := factorise(a)
	n, g := factorise(b)
	return m == -n && slices.Equal(f, g)
}

// Over returns z divided by w.
func (z Complex) Over(w Complex) Complex {
	switch {
	case w.Im.IsZero():
		return Complex{Div(z.Re, w.Re), Div(z.Im, w.Re)}
	case w.Re.IsZero():
		return z.unturned().Over(Real(w.Im))
	}
	return z.Times(w.Conj()).Over(Real(w.SquaredAbs()))
}

// SquaredAbs returns the square of the modulus.
func (z Complex) SquaredAbs() *Expr { return Add(Square(z.Re), Square(z.Im)) }

// Abs returns the modulus.
func (z Complex) Abs() *Expr { return Call("sqrt", z.SquaredAbs()) }

// Arg returns the angle, from -π to π.
func (z Complex) Arg() *Expr { return Call("atan2", z.Im, z.Re) }

func polar(modulus, angle *Expr) Complex {
	part := func(name string) *Expr {
		e := Call(name, angle)
		if e.Op == OpNumber && math.Abs(e.Value) < 1e-15*math.Abs(angle.Value) { // So that exp(i*pi) is real.
			return Number(0)
		}
		return e
	}
	return Complex{part("cos"), part("sin")}.scaled(modulus)
}

// Pow returns z to the power w.
func (z Complex) Pow(w Complex) Complex {
	const mostFactors = 64
	n := w.Re.Value
	switch known := w.Re.Op == OpNumber && w.Im.IsZero(); {
	case known && n == math.Trunc(n) && n < 0 && n >= -mostFactors:
		return Real(Number(1)).Over(z.Pow(Real(Number(-n))))
	case known && n == math.Trunc(n) && n >= 0 && n <= mostFactors:
		power := Real(Number(1))
		for k := int(n); k > 0; k, z = k/2, z.Times(z) {
			if k%2 == 1 {
				power = power.Times(z)
			}
		}
		return power
	case w.Im.IsZero():
		return polar(Pow(z.SquaredAbs(), Div(w.Re, Number(2))), Mul(w.Re, z.Arg()))
	}
	return w.Times(z.log()).exp()
}

func (z Complex) exp() Complex { return polar(Call("exp", z.Re), z.Im) }

func (z Complex) log() Complex {
	return Complex{Mul(Number(0.5), Call("log", z.SquaredAbs())), z.Arg()}
}

// Call applies one of UnaryNames, and reports whether that has a complex form here.
func (z Complex) Call(name string) (Complex, bool) {
	of := func(z Complex, name string) Complex { w, _ := z.Call(name); return w }
	cos, sin, one := Call("cos", z.Im), Call("sin", z.Im), Real(Number(1))
	// Over cosh(z.Re), so that neither tanh nor sech overflows.
	cosh := Complex{cos, Mul(Call("tanh", z.Re), sin)}
	switch name {
	case "exp":
		return z.exp(), true
	case "log":
		return z.log(), true
	case "sqrt":
		return z.Pow(Real(Number(0.5))), true
	case "sinh":
		return Complex{Mul(Call("sinh", z.Re), cos), Mul(Call("cosh", z.Re), sin)}, true
	case "cosh":
		return Complex{Mul(Call("cosh", z.Re), cos), Mul(Call("sinh", z.Re), sin)}, true
	case "tanh":
		return Complex{Mul(Call("tanh", z.Re), cos), sin}.Over(cosh), true
	case "sech":
		return Real(Call("sech", z.Re)).Over(cosh), true
	case "sin", "tan":
		return of(z.turned(), name+"h").unturned(), true
	case "cos":
		return of(z.turned(), "cosh"), true
	case "atan":
		return one.plus(z.turned()).Over(one.plus(z.unturned())).log().unturned().scaled(Number(0.5)), true
	case "sign":
		return z.Over(Real(z.Abs())), true
	}
	return z, false
}
