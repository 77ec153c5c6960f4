package report

import (
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/internal/vectors"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/shapes"
)

// vectorFigures draws a velocity or a displacement, at each time if it evolves.
func (v *view) vectorFigures(vector vectors.Vector) (figures []*figure) {
	var components []quantity
	var names []string
	var squares []*expr.Expr
	for _, field := range vector.Fields {
		q := v.field(field)
		components, names, squares = append(components, q), append(names, q.name), append(squares, expr.Square(q.expr))
	}
	size := quantity{name: "(" + strings.Join(names, ", ") + ")", axes: components[0].axes, expr: expr.Call("sqrt", expr.Sum(squares))}
	if vector.Kind == vectors.Displacement && len(components) == 3 {
		return v.deformedSolid(size, components)
	}
	planes := v.instants(v.planes(size.axes)[0], size.axes)
	var maps []*heatmap
	var scales []*colouring
	for _, p := range planes {
		m, cells := v.blankMap(size, p, v.resolution(size, len(planes)))
		values := v.columns(cells, size.expr, components[0].expr, components[1].expr)
		if m.values = values[0]; vector.Kind == vectors.Velocity {
			m.streamlines = streamlines(m, values[1], values[2])
		}
		maps, scales = append(maps, m), append(scales, &m.colouring)
	}
	shareScale(false, scales...)
	title, caption := "Streamlines of "+size.name, "The colour is the speed."
	if vector.Kind == vectors.Displacement {
		title, caption = "Deformed by "+size.name, "The colour is the size of the displacement. The red outline shows it "+times(v.deform(maps, planes, components))
	} else if len(components) == 3 {
		caption += " The lines follow the two components in this plane."
	}
	for i, p := range planes {
		figures = append(figures, newFigure(title+v.where(p.at, size.axes, p.a, p.b), caption, maps[i]))
	}
	return figures
}

// magnification returns a round factor that makes the largest displacement plain on a body of some size, or 1 if it is already.
func magnification(largest, size float64) float64 {
	if factor := roundStep(0.05 * size / largest); expr.Finite(factor) && !(factor < 1 && largest < size/4) {
		return factor
	}
	return 1
}

func times(factor float64) string {
	if factor == 1 {
		return "at its true size."
	}
	return "at " + plain(factor, 6) + " times its true size."
}

// deform gives each map its deformed outline, and all of them a frame that holds those. It returns their magnification.
func (v *view) deform(maps []*heatmap, planes []plane, components []quantity) float64 {
	frame := maps[0].frame
	factor := magnification(maps[0].high, math.Sqrt(max(frame[0].Width(), frame[1].Width())*math.Sqrt(frame[0].Width()*frame[1].Width())))
	for i, m := range maps {
		p, places := planes[i], slices.Concat(m.loops...)
		points := p.at.repeat(len(places))
		points.X[p.a], points.X[p.b] = make([]float64, len(places)), make([]float64, len(places))
		for j, place := range places {
			points.X[p.a][j], points.X[p.b][j] = place[0], place[1]
		}
		shift, j := v.columns(points, components[0].expr, components[1].expr), 0
		for _, loop := range m.loops {
			var moved polyline
			for _, place := range loop {
				if place = place.Plus(factor, shapes.Vector{shift[0][j], shift[1][j]}); expr.Finite(place[0] + place[1]) {
					moved = append(moved, place)
					frame[0], frame[1] = frame[0].Hull(expr.Between(place[0], place[0])), frame[1].Hull(expr.Between(place[1], place[1]))
				}
				j++
			}
			m.deformed = append(m.deformed, moved)
		}
	}
	margin := 0.03 * min(frame[0].Width(), frame[1].Width())
	for _, m := range maps {
		for k, span := range frame {
			m.frame[k] = expr.Span{Low: span.Low - margin, High: span.High + margin}
		}
	}
	return factor
}

// deformedSolid draws the surface of a body in three dimensions where a displacement takes it.
func (v *view) deformedSolid(size quantity, components []quantity) []*figure {
	body, points, at := v.solid(size, false)
	values := v.columns(points, size.expr, components[0].expr, components[1].expr, components[2].expr)
	body.values = values[0]
	shareScale(false, &body.colouring)
	bounds := shapes.Polygon(body.vertices).Bounds()
	factor := magnification(body.high, bounds.High.Minus(bounds.Low).Length())
	body.vertices = slices.Clone(body.vertices)
	for i := range body.vertices {
		if expr.Finite(values[0][i]) {
			body.vertices[i] = body.vertices[i].Plus(factor, shapes.Vector{values[1][i], values[2][i], values[3][i]})
		}
	}
	return []*figure{newFigure("Deformed by "+size.name+v.where(at, size.axes, v.domain.Space()...),
		"The colour is the size of the displacement. The shape shows it "+times(factor), body)}
}
