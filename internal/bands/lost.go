package bands

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
)

// Lost describes an expression whose values are mostly no larger than their errors.
type Lost struct {
	Index int     // Among the expressions.
	Share float64 // Of the points.
	Error float64 // The median at those points.
}

// FindLost returns those of the expressions, which have these values at the points, that are mostly lost in their
// errors. It is quick: it refines them only if that is cheap, and a derivative is in doubt.
func (e *Errors) FindLost(points expr.Points, values [][]float64, es ...*expr.Expr) (lost []Lost, _ error) {
	errors, err := e.Of(points, es...)
	if err != nil {
		return nil, err
	}
	for i := range es {
		order := 0
		for _, leaf := range expr.Leaves(expr.OpField, es[i]) {
			order = max(order, leaf.Derivative.Order())
		}
		if !e.refined && order > 0 && e.work() <= quickWork &&
			(math.IsNaN(e.relative) || within(values[i], errors[i], significant*math.Pow(roughness, float64(order))).Share > 0.5) {
			if err := e.Refine(); err != nil {
				return nil, err
			}
			return e.FindLost(points, values, es...)
		}
		if l := within(values[i], errors[i], significant); l.Share > 0.5 {
			l.Index = i
			lost = append(lost, l)
		}
	}
	return lost, nil
}

// within describes the values that lie within a multiple of their errors of zero.
func within(values, errors []float64, multiple float64) Lost {
	var found []float64
	for i, v := range values {
		if math.Abs(v) < multiple*errors[i] {
			found = append(found, errors[i])
		}
	}
	if found == nil {
		return Lost{}
	}
	slices.Sort(found)
	return Lost{Share: float64(len(found)) / float64(len(values)), Error: found[len(found)/2]}
}
