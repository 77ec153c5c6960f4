package patches

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// layers returns Indicator.Layers. Where a u″ + b u′ dominates an equation across a wall, a solution may vary as
// exp(-bx/a). If that grows towards a wall that gives the field a value, there is a layer, and until boxes resolve it the
// solution is wrong everywhere, so that no residual points to it.
func (y *system) layers(c *cell, x []float64) (layers [legendre.MaxAxes][2]float64) {
	for _, s := range c.sites {
		axis := flatAxis(s.points)
		if axis < 0 || y.problem.Domain.Axes[axis].AtInfinity(s.points.X[axis][0]) || !slices.ContainsFunc(s.parts, func(p part) bool { return p.is(pde.Condition) }) {
			continue
		}
		at, outward := y.at(c, s, x), s.points.Normal[axis][0]
		for _, equation := range c.equations {
			slopes := equation.slopes.Run(at)
			for k, top := range equation.leaves {
				lower := top
				lower.orders[axis]--
				next := slices.Index(equation.leaves, lower)
				if top.orders[axis] < 2 || top.orders.Sum() > top.orders[axis] || next < 0 || !s.holds(leaf{field: top.field}) {
					continue
				}
				end := &layers[axis][int(outward+1)/2]
				for i, a := range slopes[k] {
					if rate := -outward * slopes[next][i] / a; expr.Finite(rate) {
						*end = max(*end, rate*c.Box[axis].Width())
					}
				}
			}
		}
	}
	return layers
}

// flatAxis returns the axis along which all the normals lie, or -1.
func flatAxis(points expr.Points) int {
	return slices.IndexFunc(points.Normal, func(normal []float64) bool {
		return !slices.ContainsFunc(normal, func(v float64) bool { return math.Abs(v) != 1 })
	})
}

func (s *site) holds(l leaf) bool {
	return slices.ContainsFunc(s.parts, func(p part) bool { return slices.Contains(p.leaves, l) })
}
