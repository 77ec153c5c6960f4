package expr

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/shapes"
)

// Distance returns that from a surface, negative inside a closed one, of the point with these coordinates.
func Distance(s *shapes.Surface, coordinates ...*Expr) *Expr {
	return fold(Expr{Op: OpShape, Shape: s, Args: coordinates})
}

// Shapes returns the distinct distances from surfaces in some expressions.
func Shapes(es ...*Expr) []*Expr {
	return slices.DeleteFunc(Leaves(OpShape, es...), func(e *Expr) bool { return e.Index != 0 })
}

func (e *Expr) shapeAt(x, y, z float64) float64 {
	point := shapes.Vector{x, y}
	if len(e.Args) == 3 {
		point[2] = z
	}
	distance, gradient := e.Shape.Distance(point)
	if e.Index == 0 {
		return distance
	}
	return gradient[e.Index-1]
}

// shapeSlope takes a distance's gradient for constant, as it is beside each facet.
func (e *Expr) shapeSlope(k int) *Expr {
	if e.Index != 0 {
		return Number(0)
	}
	return fold(Expr{Op: OpShape, Shape: e.Shape, Index: k + 1, Args: e.Args})
}

// shapeOver bounds a distance over a box. It holds zero only if the surface meets the box.
func (e *Expr) shapeOver(spans ...Span) Span {
	if e.Index != 0 {
		return Span{-1, 1}
	}
	var b shapes.Bounds
	for k := range e.Args {
		b.Low[k], b.High[k] = spans[k].Low, spans[k].High
	}
	s, diagonal := e.Shape, b.High.Minus(b.Low).Length()
	if s.Meets(b) {
		return Span{-diagonal, diagonal}
	}
	distance, _ := s.Distance(shapes.Polygon{b.Low, b.High}.Centre())
	least := max(math.Abs(distance)-diagonal/2, min(math.Abs(distance), 1e-12*s.Size()))
	return Between(math.Copysign(least, distance), distance+math.Copysign(diagonal/2, distance))
}
