// Package shapes holds polygons and polyhedra, as users' files give them, and answers what geometry asks of them.
package shapes

// Facet is an edge, whose third vertex is unused, or a triangle. It indexes a shape's vertices.
type Facet [3]int32

// Shape is a region of two or three dimensions, given by its closed boundary. The inside is to the left of an edge, and
// a triangle runs anticlockwise as seen from outside.
type Shape struct {
	Dimension int
	Vertices  [][3]float64
	Boundary  []Facet
	Groups    []Group
}

// Group is a named part of a shape.
type Group struct {
	Name string
	// Dimension is the shape's for a region, whose Facets are its closed boundary, and one less for a surface.
	Dimension int
	Facets    []Facet
}
