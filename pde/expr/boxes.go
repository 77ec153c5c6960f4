package expr

import (
	"math"
	"slices"
)

// Feasible returns a test of whether all the expressions can be at most zero somewhere in a part of the whole box.
func Feasible(whole Box, es ...*Expr) func(Box) bool {
	bounds, slacks := make([]func(Box) Span, len(es)), make([]float64, len(es))
	for i, e := range es {
		bounds[i] = Enclose(e)
		if s := bounds[i](whole); Finite(s.Width()) {
			slacks[i] = 1e-14 * s.Width()
		}
	}
	return func(b Box) bool {
		for i, bound := range bounds {
			if low := bound(b).Low; low > slacks[i] || math.IsNaN(low) {
				return false
			}
		}
		return true
	}
}

// Shrink cuts from each end of the axes what the test rules out.
func Shrink(whole Box, axes []int, possible func(Box) bool) Box {
	b := slices.Clone(whole)
	for _, axis := range slices.Concat(axes, axes) {
		trim := func(end, other float64) float64 {
			for out, in := end, other; ; {
				middle := (out + in) / 2
				if b[axis] = Between(end, middle); middle == out || middle == in || math.Abs(in-out) < 1e-14*whole[axis].Width() {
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
		s.Low = trim(s.Low, s.High)
		s.High = trim(s.High, s.Low)
		b[axis] = s
	}
	return b
}

// Cover halves a box along each of the axes in turn, keeping the cells that the test does not rule out, until there are
// more than enough of them or they are tiny. The cells are of one size, and neighbours in the list are mostly near.
func Cover(whole Box, axes []int, enough int, possible func(Box) bool) []Box {
	cells := []Box{whole}
	for depth := 0; depth < 36*len(axes) && len(cells) <= enough; depth++ {
		axis := axes[depth%len(axes)]
		var halves []Box
		for _, cell := range cells {
			s := cell[axis]
			for _, half := range []Span{{s.Low, s.At(0.5)}, {s.At(0.5), s.High}} {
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

// Volume returns the product of the box's widths.
func (b Box) Volume() float64 {
	volume := 1.0
	for _, s := range b {
		volume *= s.Width()
	}
	return volume
}

// Share returns the part of a whole that a box fills, along the axes on which it has any width.
func (b Box) Share(whole Box) float64 {
	share := 1.0
	for axis, s := range b {
		if s.Width() > 0 {
			share *= s.Width() / whole[axis].Width()
		}
	}
	return share
}
