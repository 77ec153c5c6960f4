package expr

import (
	"math"
	"slices"
)

// RootFinder returns a function that finds the zeros of an expression along an axis, in ascending order, on the line
// through a point. It is for one goroutine.
func RootFinder(e *Expr, axis int) func(x []float64, within Span) []float64 {
	derivative := Along(e, axis)
	value, bound, boundSlope := Scalar(e), Enclose(e), Enclose(derivative)
	return func(point []float64, within Span) (roots []float64) {
		x, b := slices.Clone(point), make(Box, len(point))
		for i, v := range x {
			b[i] = Span{v, v}
		}
		f := func(t float64) float64 {
			x[axis] = t
			return value(x)
		}
		if derivative.Op == OpNumber { // So that "x = 0.3" gives just that number.
			if root := -f(0) / derivative.Value; !e.Has(OpIf) && root >= within.Low && root <= within.High {
				return []float64{Number(root).Value}
			}
		}
		budget := 20 << 10
		var search func(Span)
		search = func(s Span) {
			b[axis] = s
			if v := bound(b); budget == 0 || !v.HoldsZero() || v.Width() == 0 {
				return
			}
			budget--
			low, high := math.NaN(), math.NaN()
			if slope := boundSlope(b); slope.Low > 0 || slope.High < 0 {
				low, high = f(s.Low), f(s.High)
			}
			switch {
			case !math.IsNaN(low) && !math.IsNaN(high): // A square root may have no value at one end.
				if Between(low, high).HoldsZero() {
					roots = append(roots, RefineRoot(f, s.Low, s.High, low, high))
				}
			case s.Width() < 1e-12*within.Width():
				roots = append(roots, s.At(0.5))
			default:
				search(Span{s.Low, s.At(0.5)})
				search(Span{s.At(0.5), s.High})
			}
		}
		if search(within); budget == 0 {
			return roots // They are too many to find, and must not pass for a few.
		}
		return slices.CompactFunc(roots, func(a, b float64) bool { return math.Abs(a-b) < 2e-8*within.Width() })
	}
}

// RefineRoot closes in on a change of sign by the Illinois form of false position.
func RefineRoot(f func(float64) float64, a, b, fa, fb float64) float64 {
	for step := 0; step < 100 && fa != 0 && fb != 0; step++ {
		c := b - fb*(b-a)/(fb-fa)
		if !Finite(fb - fa) {
			c = (a + b) / 2
		}
		if c == a || c == b {
			return c
		}
		fc := f(c)
		if (fc < 0) == (fb < 0) {
			fa /= 2
		} else {
			a, fa = b, fb
		}
		b, fb = c, fc
	}
	if fa == 0 {
		return a
	}
	return b
}

// Kinks returns the expressions of the coordinates at whose zeros others change their formula.
func Kinks(es ...*Expr) []*Expr {
	var found []*Expr
	Walk(func(e *Expr) {
		if test, _ := e.Switch(); test != nil {
			found = append(found, test)
		} else if e.Name == "atan2" && Kinks(e.Args[0]) == nil { // Its cut. A y that switches may be zero on a whole region.
			found = append(found, e.Args[0])
		}
	}, es...)
	return slices.DeleteFunc(found, func(e *Expr) bool { return !e.OfCoordinates() || !e.Has(OpCoordinate) })
}

// Switch returns, for a node that chooses between two formulas, the expression whose sign decides, and the formulas
// where that is negative and positive. For any other node the test is nil.
func (e *Expr) Switch() (test *Expr, choices [2]*Expr) {
	if comparison, a, b := branches(e); comparison != nil && len(comparison.Args) == 2 {
		return Sub(comparison.Args[0], comparison.Args[1]), [2]*Expr{a, b}
	}
	switch e.Name {
	case "abs":
		return e.Args[0], [2]*Expr{Neg(e.Args[0]), e.Args[0]}
	case "sign":
		return e.Args[0], [2]*Expr{Number(-1), Number(1)}
	}
	return nil, choices
}
