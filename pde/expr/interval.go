package expr

import "math"

// Interval arithmetic bounds an expression over a whole box, and so finds what sampling could miss: a small hole, a short
// stretch of wall, a narrow source. Rounding is not directed; callers leave slack.

// Span is a closed interval. One of NaNs is empty, as where an expression is nowhere defined.
type Span struct{ Low, High float64 }

// Box is a span for each axis.
type Box []Span

// Width returns the span's length.
func (s Span) Width() float64 { return s.High - s.Low }

// At returns the point a share t of the way along.
func (s Span) At(t float64) float64 { return s.Low + t*(s.High-s.Low) }

// HoldsZero reports whether 0 is in the span.
func (s Span) HoldsZero() bool { return s.Low <= 0 && s.High >= 0 }

// Empty reports whether the span has no point.
func (s Span) Empty() bool { return math.IsNaN(s.Low) || math.IsNaN(s.High) }

// Between returns the span of two numbers in either order.
func Between(a, b float64) Span { return Span{min(a, b), max(a, b)} }

// Hull returns the least span that holds both.
func (s Span) Hull(t Span) Span {
	if s.Empty() {
		return t
	} else if t.Empty() {
		return s
	}
	return Span{min(s.Low, t.Low), max(s.High, t.High)}
}

func (s Span) times(t Span) Span {
	product := func(a, b float64) float64 {
		if a == 0 || b == 0 {
			return 0 // Even against an infinite bound.
		}
		return a * b
	}
	a, b, c, d := product(s.Low, t.Low), product(s.Low, t.High), product(s.High, t.Low), product(s.High, t.High)
	return Span{min(a, b, c, d), max(a, b, c, d)}
}

func (s Span) inverse() Span {
	switch {
	case s.Low == 0:
		return Span{1 / s.High, math.Inf(1)}
	case s.HoldsZero():
		return Span{math.Inf(-1), math.Inf(1)}
	}
	return Span{1 / s.High, 1 / s.Low}
}

func (s Span) abs() Span {
	if s.HoldsZero() {
		return Span{0, max(-s.Low, s.High)}
	}
	return Between(math.Abs(s.Low), math.Abs(s.High))
}

// nonNegative is the part of a span on which a root or a logarithm is defined.
func (s Span) nonNegative() Span {
	if s.High >= 0 {
		s.Low = max(s.Low, 0)
	}
	return s
}

func (s Span) power(t Span) Span {
	switch n := t.Low; {
	case n != t.High:
		s = s.nonNegative()
		s = t.times(Span{math.Log(s.Low), math.Log(s.High)})
		return Span{math.Exp(s.Low), math.Exp(s.High)}
	case n < 0:
		return s.power(Span{-n, -n}).inverse()
	case n != math.Trunc(n):
		s = s.nonNegative()
	case n/2 == math.Trunc(n/2):
		s = s.abs()
	}
	return Span{power(s.Low, t.Low), power(s.High, t.Low)}
}

// passes reports whether the span holds phase plus a multiple of period.
func (s Span) passes(phase, period float64) bool {
	return math.Ceil((s.Low-phase)/period) <= math.Floor((s.High-phase)/period)
}

func (s Span) through(name string) Span {
	f := unary(name)
	if f.shape == even {
		s = s.abs()
	} else if name == "sqrt" || name == "log" {
		s = s.nonNegative()
	}
	out := Between(f.value(s.Low), f.value(s.High))
	switch f.shape {
	case sine, cosine:
		peak := 0.0
		if f.shape == sine {
			peak = math.Pi / 2
		}
		if s.passes(peak, 2*math.Pi) {
			out.High = 1
		}
		if s.passes(peak+math.Pi, 2*math.Pi) {
			out.Low = -1
		}
	case tangent:
		if s.passes(math.Pi/2, math.Pi) {
			return Span{math.Inf(-1), math.Inf(1)}
		}
	}
	return out
}

// angles bounds atan2 over a box, by its corners unless the box lies across the cut.
func angles(y, x Span) Span {
	if math.Signbit(y.Low) && y.High >= 0 && x.Low <= 0 {
		return Span{-math.Pi, math.Pi}
	}
	return Between(math.Atan2(y.Low, x.Low), math.Atan2(y.Low, x.High)).Hull(Between(math.Atan2(y.High, x.Low), math.Atan2(y.High, x.High)))
}

// over bounds a curve by the Taylor coefficients of each piece that the span meets.
func (c *Curve) over(s Span) Span {
	out := Span{math.NaN(), math.NaN()}
	if s.Empty() {
		return out
	}
	first, last := c.find(s.Low), c.find(s.High)
	for i := first; i <= last; i++ {
		part := Span{c.Knots[i], c.Knots[i+1]}
		if i == first {
			part.Low = s.Low
		}
		if i == last {
			part.High = s.High
		}
		k, t, h := c.Coefficients[i], part.At(0.5)-c.Knots[i], part.Width()/2
		reach := h * (math.Abs(k[1]+t*(2*k[2]+3*t*k[3])) + h*(math.Abs(k[2]+3*t*k[3])+h*math.Abs(k[3])))
		if !Finite(reach) {
			return Span{math.Inf(-1), math.Inf(1)}
		}
		middle := c.Piece(i, part.At(0.5))
		out = out.Hull(Span{middle - reach, middle + reach})
	}
	return out
}

// Enclose returns a function that bounds an expression of the coordinates over a box. It is for one goroutine.
func Enclose(e *Expr) func(Box) Span {
	steps := Compile(e).Steps
	v := make([]Span, len(steps))
	return func(b Box) Span { return boundAll(steps, b, v) }
}

// boundAll bounds each step in v, and returns the last.
func boundAll(steps []step, b Box, v []Span) Span {
	for i := range steps {
		s := &steps[i]
		if s.Op == OpCoordinate {
			v[i] = b[s.Index]
		} else {
			v[i] = s.bound(v[s.args[0]], v[s.args[1]], v[s.args[2]])
		}
	}
	return v[len(v)-1]
}

// Negative reports whether the program's first expression is defined and below zero all over a box.
func (p *Program) Negative(b Box) bool {
	steps := p.Steps[:p.outputs[0]+1]
	v := make([]Span, len(steps))
	if !(boundAll(steps, b, v).High < 0) {
		return false
	}
	for i, s := range steps {
		root := s.Op == OpPow && (s.Args[1].Op != OpNumber || s.Args[1].Value != math.Trunc(s.Args[1].Value))
		if !Finite(v[i].Width()) || (root || s.Name == "sqrt" || s.Name == "log") && v[s.args[0]].Low < 0 {
			return false
		}
	}
	return true
}

func (s *step) bound(a, b, c Span) Span {
	switch s.Op {
	case OpNumber:
		return Span{s.Value, s.Value}
	case OpAdd:
		return Span{a.Low + b.Low, a.High + b.High}
	case OpSub:
		return Span{a.Low - b.High, a.High - b.Low}
	case OpNeg:
		return Span{-a.High, -a.Low}
	case OpMul:
		if s.args[0] == s.args[1] {
			a = a.abs()
			b = a
		}
		return a.times(b)
	case OpDiv:
		return a.times(b.inverse())
	case OpPow:
		return a.power(b)
	case OpSurface:
		return s.Surface.over(a, b)
	case OpCurve:
		return s.Curve.over(a)
	case OpShape:
		return s.shapeOver(a, b, c)
	case OpLess, OpLessEqual:
		return Span{s.apply(a.High, b.Low, 0), s.apply(a.Low, b.High, 0)}
	case OpIf:
		if a.Low == 1 {
			return b
		} else if a.High == 0 {
			return c
		}
		return b.Hull(c)
	}
	if s.Name == "atan2" {
		return angles(a, b)
	}
	if len(s.Args) == 2 { // min and max.
		return Span{s.apply(a.Low, b.Low, 0), s.apply(a.High, b.High, 0)}
	}
	return a.through(s.Name)
}
