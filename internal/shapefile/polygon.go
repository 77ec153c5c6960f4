package shapefile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/table"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/shapes"
)

// Polygon makes a shape of its corners, in either direction. A corner may be repeated in a row, and the first at the end.
// Every fault is a [pde.InputError].
func Polygon(points [][2]float64) (*shapes.Shape, error) {
	corners := make([]vector, len(points))
	for i, p := range points {
		corners[i] = vector{p[0], p[1]}
	}
	shape, err := polygon(corners)
	if err != nil {
		return nil, pde.Invalid("%v", err)
	}
	return shape, nil
}

func readOutline(name string, text []byte, convert func(*table.Table)) (*shapes.Shape, error) {
	t, err := table.Read(name, bytes.NewReader(text), table.Columns{Required: []string{"x", "y"}, Optional: []string{"z"}, InOrder: true})
	if err != nil {
		return nil, err
	}
	convert(t)
	corners, z := make([]vector, t.Len()), t.Values["z"]
	for i := range corners {
		if z != nil && z[i] != z[0] {
			return nil, pde.Invalid("%s, line %d: z changes, but an outline lies in the plane of x and y; "+
				"keep only those two columns, or name them in a header", name, t.Lines[i])
		}
		corners[i] = vector{t.Values["x"][i], t.Values["y"][i]}
	}
	return polygon(corners)
}

func polygon(points []vector) (*shapes.Shape, error) {
	tooFew := errors.New("a polygon needs at least three different corners")
	switch i := slices.IndexFunc(points, func(p vector) bool { return !usable(p) }); {
	case i >= 0:
		return nil, fmt.Errorf("corner %d is %s; give finite numbers, below %g", i+1, place(points[i], 2), maxPosition)
	case len(points) < 3:
		return nil, tooFew
	case len(points) > MaxFacets+1:
		return nil, tooManyFacets()
	}
	distance := rounding(points)
	same := func(a, b vector) bool { return norm(minus(a, b)) <= distance }
	points = slices.CompactFunc(points, same)
	if same(points[0], points[len(points)-1]) {
		points = points[:len(points)-1]
	}
	if len(points) < 3 {
		return nil, tooFew
	}
	s := &shapes.Shape{Dimension: 2, Vertices: points, Boundary: make([]shapes.Facet, len(points))}
	area := 0.0
	for i := range points {
		s.Boundary[i] = shapes.Facet{int32(i), int32((i + 1) % len(points))}
		area += dot(normal(s, s.Boundary[i]), minus(points[i], points[0]))
	}
	if c, found, _ := findContact(s, nil); found {
		edge := func(f shapes.Facet) string { return place(points[f[0]], 2) + " to " + place(points[f[1]], 2) }
		return nil, fmt.Errorf("the polygon crosses or touches itself at %s, where the edge from %s meets that from %s; "+
			"list the corners in order round the outline, and make a hole a shape of its own", place(c.at, 2), edge(c.f), edge(c.g))
	}
	if math.Signbit(area) {
		slices.Reverse(points[1:])
	}
	return s, nil
}
