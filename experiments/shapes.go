package experiments

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gopinn/gopinn/internal/shapefile"
	"github.com/gopinn/gopinn/internal/table"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/shapes"
)

// shapes reads the [shapes], and gives the statement the coordinates that they bound.
func (l *loader) shapes(s *pde.Statement) {
	for _, n := range l.entries(l.root.get("shapes")) {
		if shape := l.shape(n); l.err == nil {
			s.Shapes = append(s.Shapes, pde.ShapeStatement{Name: n.key, Surfaces: shape.Surfaces(n.key)})
		}
	}
	if bounded, err := s.WithShapes(); err == nil { // Otherwise the problem says what is wrong.
		*s = bounded
	}
}

func (l *loader) shape(n *node) *shapes.Shape {
	const example = `{ polygon = [[0, 0], [1, 0], [0, 1]] } or { file = "part.msh" }`
	l.only(n, "polygon", "file")
	if file := l.fileOr(n, []string{"polygon"}); file != nil {
		path, text := l.copied(file)
		if l.err != nil {
			return nil
		}
		shape, err := shapefile.ParseIn(path, text, func(t *table.Table) { l.convert(file, filepath.Base(path), t) })
		l.check(file, err)
		return shape
	}
	polygon := l.need(n, "polygon", example)
	var corners [][2]float64
	for _, corner := range polygon.items() {
		if len(corner.items()) != 2 {
			l.expected(corner, "a corner as two numbers, such as [0, 1]")
			return nil
		}
		coordinate := func(k int) float64 {
			return l.number(corner.items()[k], "a finite number", func(v float64) bool { return v-v == 0 })
		}
		corners = append(corners, [2]float64{coordinate(0), coordinate(1)})
	}
	if l.err != nil {
		return nil
	}
	shape, err := shapefile.Polygon(corners)
	l.check(polygon, err)
	return shape
}

func (e *Experiment) explainShapes(x *explanation) {
	x.heading = "Shapes"
	for _, shape := range e.Problem.Shapes() {
		s := shape.Shape
		var extent []string
		for k, coordinate := range shape.Args {
			extent = append(extent, fmt.Sprintf("%s from %.7g to %.7g", e.Problem.Format(coordinate), s.Bounds.Low[k], s.Bounds.High[k]))
		}
		words := [][3]string{{"edges", "length", "area"}, {"triangles", "area", "volume"}}[s.Dimension-2]
		own, enclosed := s.Measures()
		size := fmt.Sprintf("%d %s of %s %.7g", len(s.Facets), words[0], words[1], own)
		if s.Closed {
			size = fmt.Sprintf("%s %.7g, within %s", words[2], enclosed, size)
		}
		x.row(s.Name, "%s; %s", size, strings.Join(extent, ", "))
	}
}
