package pde

import (
	"math"
	"slices"
)

// Interval arithmetic bounds an expression over a whole box, and so finds what sampling could miss: a small hole, a short
// stretch of wall, a narrow source. Rounding is not directed; callers leave slack.

// span is a closed interval. One of NaNs is empty, as where an expression is nowhere defined.
type span struct{ low, high float64 }

// box is a span for each axis.
type box []span

func (s span) width() float64       { return s.high - s.low }
func (s span) at(t float64) float64 { return s.low + t*(s.high-s.low) }
func (s span) holdsZero() bool      { return s.low <= 0 && s.high >= 0 }
func (s span) empty() bool          { return math.IsNaN(s.low) || math.IsNaN(s.high) }

func between(a, b float64) span { return span{min(a, b), max(a, b)} }

func (s span) hull(t span) span {
	if s.empty() {
		return t
	} else if t.empty() {
		return s
	}
	return span{min(s.low, t.low), max(s.high, t.high)}
}

func (s span) times(t span) span {
	product := func(a, b float64) float64 {
		if a == 0 || b == 0 {
			return 0 // Even against an infinite bound.
		}
		return a * b
	}
	a, b, c, d := product(s.low, t.low), product(s.low, t.high), product(s.high, t.low), product(s.high, t.high)
	return span{min(a, b, c, d), max(a, b, c, d)}
}

func (s span) inverse() span {
	switch {
	case s.low == 0:
		return span{1 / s.high, math.Inf(1)}
	case s.holdsZero():
		return span{math.Inf(-1), math.Inf(1)}
	}
	return span{1 / s.high, 1 / s.low}
}

func (s span) abs() span {
	if s.holdsZero() {
		return span{0, max(-s.low, s.high)}
	}
	return between(math.Abs(s.low), math.Abs(s.high))
}

// nonNegative is the part of a span on which a root or a logarithm is defined.
func (s span) nonNegative() span {
	if s.high >= 0 {
		s.low = max(s.low, 0)
	}
	return s
}

func (s span) power(t span) span {
	switch n := t.low; {
	case n != t.high:
		s = s.nonNegative()
		s = t.times(span{math.Log(s.low), math.Log(s.high)})
		return span{math.Exp(s.low), math.Exp(s.high)}
	case n < 0:
		return s.power(span{-n, -n}).inverse()
	case n != math.Trunc(n):
		s = s.nonNegative()
	case n/2 == math.Trunc(n/2):
		s = s.abs()
	}
	return span{power(s.low, t.low), power(s.high, t.low)}
}

// passes reports whether the span holds phase plus a multiple of period.
func (s span) passes(phase, period float64) bool {
	return math.Ceil((s.low-phase)/period) <= math.Floor((s.high-phase)/period)
}

func (s span) through(name string) span {
	f := unary(name)
	if f.shape == even {
		s = s.abs()
	} else if name == "sqrt" || name == "log" {
		s = s.nonNegative()
	}
	out := between(f.value(s.low), f.value(s.high))
	switch f.shape {
	case sine, cosine:
		peak := 0.0
		if f.shape == sine {
			peak = math.Pi / 2
		}
		if s.passes(peak, 2*math.Pi) {
			out.high = 1
		}
		if s.passes(peak+math.Pi, 2*math.Pi) {
			out.low = -1
		}
	case tangent:
		if s.passes(math.Pi/2, math.Pi) {
			return span{math.Inf(-1), math.Inf(1)}
		}
	}
	return out
}

// over bounds a curve by the Taylor coefficients of each piece that the span meets.
func (c *Curve) over(s span) span {
	out := span{math.NaN(), math.NaN()}
	if s.empty() {
		return out
	}
	first, last := c.find(s.low), c.find(s.high)
	for i := first; i <= last; i++ {
		part := span{c.Knots[i], c.Knots[i+1]}
		if i == first {
			part.low = s.low
		}
		if i == last {
			part.high = s.high
		}
		k, t, h := c.Coefficients[i], part.at(0.5)-c.Knots[i], part.width()/2
		reach := h * (math.Abs(k[1]+t*(2*k[2]+3*t*k[3])) + h*(math.Abs(k[2]+3*t*k[3])+h*math.Abs(k[3])))
		if !finite(reach) {
			return span{math.Inf(-1), math.Inf(1)}
		}
		middle := c.piece(i, part.at(0.5))
		out = out.hull(span{middle - reach, middle + reach})
	}
	return out
}

// enclose returns a function that bounds an expression of the coordinates over a box. It is for one goroutine.
func enclose(e *Expr) func(box) span {
	steps := compile(e).steps
	v := make([]span, len(steps))
	return func(b box) span { return boundAll(steps, b, v) }
}

// boundAll bounds each step in v, and returns the last.
func boundAll(steps []step, b box, v []span) span {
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

// negative reports whether a level is defined and below zero all over a box.
func (l *level) negative(b box) bool {
	steps := l.program.steps[:l.program.outputs[0]+1]
	v := make([]span, len(steps))
	if !(boundAll(steps, b, v).high < 0) {
		return false
	}
	for i, s := range steps {
		root := s.Op == OpPow && (s.Args[1].Op != OpNumber || s.Args[1].Value != math.Trunc(s.Args[1].Value))
		if !finite(v[i].width()) || (root || s.Name == "sqrt" || s.Name == "log") && v[s.args[0]].low < 0 {
			return false
		}
	}
	return true
}

func (s *step) bound(a, b, c span) span {
	switch s.Op {
	case OpNumber:
		return span{s.Value, s.Value}
	case OpAdd:
		return span{a.low + b.low, a.high + b.high}
	case OpSub:
		return span{a.low - b.high, a.high - b.low}
	case OpNeg:
		return span{-a.high, -a.low}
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
	case OpCurve:
		return s.Curve.over(a)
	case OpLess, OpLessEqual:
		return span{s.apply(a.high, b.low, 0), s.apply(a.low, b.high, 0)}
	case OpIf:
		if a.low == 1 {
			return b
		} else if a.high == 0 {
			return c
		}
		return b.hull(c)
	}
	if len(s.Args) == 2 { // min and max.
		return span{s.apply(a.low, b.low, 0), s.apply(a.high, b.high, 0)}
	}
	return a.through(s.Name)
}

// feasible returns a test of whether all the expressions can be at most zero somewhere in a part of the whole box.
func feasible(whole box, es ...*Expr) func(box) bool {
	bounds, slacks := make([]func(box) span, len(es)), make([]float64, len(es))
	for i, e := range es {
		bounds[i] = enclose(e)
		if s := bounds[i](whole); finite(s.width()) {
			slacks[i] = 1e-14 * s.width()
		}
	}
	return func(b box) bool {
		for i, bound := range bounds {
			if low := bound(b).low; low > slacks[i] || math.IsNaN(low) {
				return false
			}
		}
		return true
	}
}

// shrink cuts from each end of the axes what the test rules out.
func shrink(whole box, axes []int, possible func(box) bool) box {
	b := slices.Clone(whole)
	for _, axis := range slices.Concat(axes, axes) {
		trim := func(end, other float64) float64 {
			for out, in := end, other; ; {
				middle := (out + in) / 2
				if b[axis] = between(end, middle); middle == out || middle == in || math.Abs(in-out) < 1e-14*whole[axis].width() {
					return out
				}
				if possible(b) {
					in = middle
				} else {
					out = middle
				}
			}
		}
		s := b[axis]
		s.low = trim(s.low, s.high)
		s.high = trim(s.high, s.low)
		b[axis] = s
	}
	return b
}

// cover halves a box along each of the axes in turn, keeping the cells that the test does not rule out, until there are
// more than enough of them or they are tiny. The cells are of one size, and neighbours in the list are mostly near.
func cover(whole box, axes []int, enough int, possible func(box) bool) []box {
	cells := []box{whole}
	for depth := 0; depth < 36*len(axes) && len(cells) <= enough; depth++ {
		axis := axes[depth%len(axes)]
		var halves []box
		for _, cell := range cells {
			s := cell[axis]
			for _, half := range []span{{s.low, s.at(0.5)}, {s.at(0.5), s.high}} {
				b := slices.Clone(cell)
				if b[axis] = half; possible(b) {
					halves = append(halves, b)
				}
			}
		}
		cells = halves
	}
	return cells
}
