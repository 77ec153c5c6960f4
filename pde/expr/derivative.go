package expr

import "slices"

// Derivative names a derivative of a field. It is comparable, and "" is the value itself.
type Derivative string

// Laplacian is the sum of the second derivatives over space, carried as one channel. It appears only where there are two
// or more space axes and the field depends on them all.
const Laplacian Derivative = "\x00"

// Partial returns the derivative by each of the axes in turn, in any order.
func Partial(axes ...int) Derivative {
	runes := make([]rune, len(axes))
	for i, axis := range axes {
		runes[i] = rune(axis + 1)
	}
	slices.Sort(runes)
	return Derivative(runes)
}

// Axes returns the axes of a partial derivative in ascending order, with repeats. The Laplacian has none.
func (d Derivative) Axes() []int {
	if d == Laplacian {
		return nil
	}
	var axes []int
	for _, r := range string(d) {
		axes = append(axes, int(r)-1)
	}
	return axes
}

// Order returns the number of differentiations.
func (d Derivative) Order() int {
	if d == Laplacian {
		return 2
	}
	return len(d.Axes())
}

// Field is an unknown function of some of the axes.
type Field struct {
	Name string
	Axes []int // In ascending order.
	// Region is negative where the field exists. It is nil if that is everywhere.
	Region *Expr
	// Imaginary says that it is the imaginary part of a complex field, whose real part is the field before it.
	Imaginary bool
}
