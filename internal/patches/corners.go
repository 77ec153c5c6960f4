package patches

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/pde/expr"
)

// Where a solution varies as r^λ about a corner, the error that the innermost patches cause far away falls only as
// p^(-4λ) with their degree. Where materials meet λ may be 0.1 or less, and their residual hardly shows it.

// measureCorners sets the Indicator.Corner of each patch that lies at such a corner. It returns, by patch, the error
// that is left far from it, in the fields' norm.
func (a *Assessment) measureCorners(solution []float64) []float64 {
	l, tree, left := a.rich, a.rich.patches.Tree(), make([]float64, len(a.Indicators))
	far, some := slices.Clone(a.step), false
	for i := range a.Indicators {
		in, c := &a.Indicators[i], &l.cells[i]
		if axes := in.GradedAxes(); len(axes) > 1 && in.Peak && in.Reduction > roughReduction {
			if exponent := l.exponent(solution, tree, i, axes, in.Nesting); exponent > -mostExponent/2 && exponent < mostExponent {
				in.Corner, some = cornerRemainder/max(exponent, leastExponent), true
				tree.Meeting(around(c.Box, nearCorner), func(j int) { clear(far[l.cells[j].first[0]:][:l.cells[j].size()]) })
			}
		}
	}
	if size := l.norm.of(far); some && size > 0 {
		dual, pulled := l.factor.Solve(l.norm.gram(far)), l.factor.Pull(l.factor.Push(a.step))
		for i, c := range l.cells {
			left[i] = a.Indicators[i].Corner * math.Abs(floats.Dot(dual[c.first[0]:][:c.size()], pulled[c.first[0]:][:c.size()])) / size
		}
	}
	return left
}

// GradedAxes returns those along which halving has led to one end of the box.
func (in *Indicator) GradedAxes() (axes []int) {
	for axis, nesting := range in.Nesting {
		if max(nesting, -nesting) >= cornerNesting {
			axes = append(axes, axis)
		}
	}
	return axes
}

// around returns a box with so many of its widths added on every side.
func around(b expr.Box, widths float64) (wider expr.Box) {
	for _, s := range b {
		wider = append(wider, expr.Span{Low: s.At(-widths), High: s.At(1 + widths)})
	}
	return wider
}

// exponent returns λ from the slopes at two points on the ray from a cell's corner through its middle. It passes over
// the fields that grow there by their nature, as a pressure does.
func (l *linear) exponent(x []float64, tree *expr.BoxTree, cell int, axes []int, nesting [legendre.MaxAxes]int) float64 {
	c := &l.cells[cell]
	slope := func(widths float64) (total float64) {
		point := c.Frame.Centre()
		for _, axis := range axes {
			corner := c.Box[axis].Low
			if nesting[axis] > 0 {
				corner = c.Box[axis].High
			}
			point[axis] = corner + 2*widths*(point[axis]-corner)
		}
		there := &l.cells[tree.Nearest(point, func(j int) bool { return l.cells[j].zone == c.zone && sameSides(l.cells[j].Sides, c.Sides) })]
		at := l.at(there, &site{points: expr.Points{X: slices.Collect(slices.Chunk(point, 1))}}, x)
		for _, field := range c.fields() {
			for _, axis := range axes {
				if size := l.norm.sizes[field]; l.local[cell][field] < 2*size {
					total = math.Hypot(total, at.Field(field, expr.Partial(axis))[0]*c.Box[axis].Width()/size)
				}
			}
		}
		return total
	}
	return 1 + math.Log(slope(nearCorner)/slope(1.5))/math.Log(nearCorner/1.5)
}

// sameSides says that no interface parts two patches.
func sameSides(a, b []int) bool {
	return slices.EqualFunc(a, b, func(s, t int) bool { return s*t >= 0 })
}
