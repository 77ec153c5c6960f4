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

// distanceAt returns the distance of a point and then its slopes, as Index counts them.
func (e *Expr) distanceAt(x, y, z float64) [4]float64 {
	point := shapes.Vector{x, y}
	if len(e.Args) == 3 {
		point[2] = z
	}
	distance, gradient := e.Shape.Distance(point)
	return [4]float64{distance, gradient[0], gradient[1], gradient[2]}
}

func (e *Expr) shapeAt(x, y, z float64) float64 { return e.distanceAt(x, y, z)[e.Index] }

// feet is distanceAt for the block of points that begins at from.
type feet struct {
	from   int
	values [][4]float64
}

// fillShape searches the facets once for a distance and all of its slopes.
func (b *Bound) fillShape(s *step, out []float64, from int) {
	id := Distance(s.Shape, s.Args...).id
	if b.feet == nil {
		b.feet = map[ID]*feet{}
	}
	if b.feet[id] == nil || b.feet[id].from != from {
		b.feet[id] = &feet{from, make([][4]float64, len(out))}
		for i := range out {
			b.feet[id].values[i] = s.distanceAt(b.slots[s.args[0]][i], b.slots[s.args[1]][i], b.slots[s.args[len(s.Args)-1]][i])
		}
	}
	for i := range out {
		out[i] = b.feet[id].values[i][s.Index]
	}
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
		return Span{-2 * diagonal, 2 * diagonal}
	}
	// Each distance is within a factor of 2 of the true one.
	distance, _ := s.Distance(shapes.Polygon{b.Low, b.High}.Centre())
	least := max((math.Abs(distance)-diagonal)/2, min(math.Abs(distance), 1e-12*s.Size()))
	return Between(math.Copysign(least, distance), 2*distance+math.Copysign(diagonal, distance))
}
