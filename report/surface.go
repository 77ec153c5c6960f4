package report

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/carve"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/shapes"
)

// surface is triangles that face outwards.
type surface struct {
	vertices []shapes.Vector
	faces    []shapes.Facet
}

// surfaces draws a field of three axes of space on the surface of its body. A problem's first field is also drawn with the
// body cut open.
func (v *view) surfaces(q quantity) (figures []*figure) {
	space := v.domain.Space()
	if _, n := v.arrange(q.axes); n != 3 || len(space) != 3 {
		return nil
	}
	for i, name := range []string{" on the surface", ", cut open"} {
		if i == 0 || q.name == v.Problem.Fields[0].Name && v.wholeShape(q) == nil {
			body, points, at := v.solid(q, i > 0)
			body.values = v.values(q, points)
			figures = append(figures, newFigure(q.name+name+v.where(at, q.axes, space...), "", body))
		}
	}
	return figures
}

// wholeShape returns the shape that is the whole of a quantity's body, or nil.
func (v *view) wholeShape(q quantity) *shapes.Surface {
	walls, space := append(carve.Walls(v.domain), v.regions(q)...), v.domain.Space()
	if len(walls) != 1 || walls[0].Op != expr.OpShape || len(walls[0].Args) != 3 {
		return nil
	}
	s := walls[0].Shape
	for k, x := range walls[0].Args {
		a, slack := v.domain.Axes[space[k]], 1e-9*s.Size()
		if x.Op != expr.OpCoordinate || x.Index != space[k] || s.Bounds.Low[k] < a.Low-slack || s.Bounds.High[k] > a.High+slack {
			return nil
		}
	}
	return s
}

// solid returns the body on which q exists, with no values, its vertices as points, and a point with their other
// coordinates. One that is cut open lacks the quarter that faces the viewer.
func (v *view) solid(q quantity, open bool) (*solid, expr.Points, point) {
	space, at, body := v.domain.Space(), v.centre(), &solid{}
	var size shapes.Vector
	for k, axis := range space {
		body.axes[k], size[k] = v.domain.Axes[axis], v.domain.Axes[axis].High-v.domain.Axes[axis].Low
	}
	step := size.Length() / (0.3 * float64(v.resolution(q, 1)))
	if shape := v.wholeShape(q); shape != nil {
		body.surface = refined(surface{shape.Vertices, shape.Facets}, 1.5*step)
	} else {
		walls, steps := append(carve.Walls(v.domain), v.regions(q)...), map[int]int{}
		for k, axis := range space {
			steps[axis] = 2 * max(int(size[k]/step/2), 4)
		}
		if open {
			walls = append(walls, expr.Call("min", expr.Sub(expr.Number(part(body.axes[1], 0.5)), expr.Coordinate(space[1])),
				expr.Sub(expr.Coordinate(space[2]), expr.Number(part(body.axes[2], 0.5)))))
		}
		mesh := carve.New(v.grid(at, steps), walls...)
		body.surface = compact(surface{mesh.Vertices, mesh.Boundary()})
	}
	points := at.repeat(len(body.vertices))
	for k, axis := range space {
		points.X[axis] = make([]float64, len(body.vertices))
		for i, x := range body.vertices {
			points.X[axis][i] = x[k]
		}
	}
	return body, points, at
}

// compact returns a surface without the vertices that no face has.
func compact(s surface) (out surface) {
	index := make([]int32, len(s.vertices)) // One more than the new.
	for _, face := range s.faces {
		for k, v := range face {
			if index[v] == 0 {
				out.vertices = append(out.vertices, s.vertices[v])
				index[v] = int32(len(out.vertices))
			}
			face[k] = index[v] - 1
		}
		out.faces = append(out.faces, face)
	}
	return out
}

// refined halves the edges of a surface until none is longer than a step, so that values at its vertices show a field.
func refined(s surface, step float64) surface {
	s = surface{slices.Clone(s.vertices), slices.Clone(s.faces)}
	middles := map[[2]int32]int32{}
	for i := 0; i < len(s.faces); i++ {
		face, longest, k := s.faces[i], math.Inf(-1), 0
		for j := range face {
			if length := s.vertices[face[j]].Minus(s.vertices[face[(j+1)%3]]).Length(); length > longest {
				longest, k = length, j
			}
		}
		if longest <= step {
			continue
		}
		a, b := face[k], face[(k+1)%3]
		middle, known := middles[[2]int32{b, a}]
		if !known {
			middle = int32(len(s.vertices))
			middles[[2]int32{a, b}], s.vertices = middle, append(s.vertices, s.vertices[a].Plus(1, s.vertices[b]).Times(0.5))
		}
		s.faces[i][k], face[(k+1)%3] = middle, middle
		s.faces, i = append(s.faces, face), i-1
	}
	return s
}
