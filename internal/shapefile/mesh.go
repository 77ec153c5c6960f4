package shapefile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/pde/shapes"
)

// mesh is elements of all dimensions. Those of the highest are its cells.
type mesh struct {
	vertices []vector
	elements []element
	nodes    []int32
	groups   []group // Their parts are elements.
	divided  bool    // A surface lies between two volumes of the drawing.
}

type element struct {
	*kind
	first int32 // Its place in the mesh's nodes.
}

func (m *mesh) cornersOf(e element) []int32 { return m.nodes[e.first:][:e.corners] }

// asFace is for an edge, a triangle or a quadrangle.
func (m *mesh) asFace(e element) face {
	f := face{none, none, none, none}
	copy(f[:], m.cornersOf(e))
	return f
}

func (m *mesh) shape() (*shapes.Shape, error) {
	dimension := 0
	for _, e := range m.elements {
		dimension = max(dimension, e.dimension)
	}
	if dimension < 2 {
		return nil, errors.New("the mesh has no triangles or other cells; mesh it in two or three dimensions, and if it has " +
			"physical groups, put its surfaces or volumes in one too, since gmsh saves only what is in a group")
	}
	cells := m.distinct(dimension)
	if dimension == 2 {
		b := boxOf(m.vertices[m.nodes[m.elements[cells[0]].first]])
		for _, c := range cells {
			for _, v := range m.cornersOf(m.elements[c]) {
				b = b.With(boxOf(m.vertices[v]))
			}
		}
		span, distance := minus(b.High, b.Low), 100*rounding([]vector{b.Low, b.High})
		if span[2] > distance && min(span[0], span[1]) <= distance {
			return nil, errors.New("the mesh is flat, but not in the plane of x and y; draw it there")
		}
		if span[2] > distance {
			return m.enclosure(cells)
		}
		for i := range m.vertices {
			m.vertices[i][2] = 0
		}
	}
	return m.solid(cells, dimension)
}

// distinct returns the cells, and has groups name only those: format 2 repeats an element for each of its groups.
func (m *mesh) distinct(dimension int) (cells []int32) {
	sorted := func(i int32) (corners [8]int32) {
		corners = [8]int32{3: none}
		slices.Sort(corners[:copy(corners[:], m.cornersOf(m.elements[i]))])
		return corners
	}
	var all []int32
	var keys []face
	original := make([]int32, len(m.elements))
	for i, e := range m.elements {
		if original[i] = int32(i); e.dimension == dimension {
			corners := sorted(int32(i))
			all, keys = append(all, int32(i)), append(keys, face(corners[:4]))
		}
	}
	for set := range alike(keys, len(m.vertices)) {
		if len(set) > 1 {
			first := map[[8]int32]int32{}
			for _, k := range slices.Backward(set) {
				first[sorted(all[k])] = all[k]
			}
			for _, k := range set {
				original[all[k]] = first[sorted(all[k])]
			}
		}
	}
	for i, g := range m.groups {
		for k, part := range g.parts {
			g.parts[k] = original[part]
		}
		slices.Sort(g.parts)
		m.groups[i].parts = slices.Compact(g.parts)
	}
	return slices.DeleteFunc(all, func(i int32) bool { return original[i] != i })
}

// enclosure reads a mesh with no volume as the surface of a solid.
func (m *mesh) enclosure(cells []int32) (*shapes.Shape, error) {
	if m.divided {
		return nil, errors.New("the drawing has volumes that touch, but the mesh has only their surfaces; " +
			"mesh it in three dimensions, and if it has physical groups, put the volumes in one too")
	}
	s, split := surface{groups: slices.DeleteFunc(m.groups, func(g group) bool { return g.dimension != 2 })}, m.newSplitter()
	for _, c := range cells {
		for s.Boundary = split.facets(s.Boundary, m.asFace(m.elements[c])); len(s.part) < len(s.Boundary); {
			s.part = append(s.part, c)
		}
	}
	s.Vertices = m.vertices
	shape, err := s.solid()
	if err != nil {
		return nil, fmt.Errorf("the mesh is not flat and has no volume elements, which gmsh saves only if they are in a physical group, "+
			"so it was read as the surface of a solid: %w", err)
	}
	return shape, nil
}

func (m *mesh) solid(cells []int32, dimension int) (*shapes.Shape, error) {
	c, err := m.connect(cells, dimension)
	if err == nil && m.weldBoundary(c) {
		c, err = m.connect(cells, dimension)
	}
	if err != nil {
		return nil, err
	}
	s, split := &shapes.Shape{Dimension: dimension}, m.newSplitter()
	outer := map[face]face{}
	for _, f := range c.boundary(cells) {
		if s.Boundary, outer[f.key()] = split.facets(s.Boundary, f), f; len(s.Boundary) > MaxFacets {
			return nil, tooManyFacets()
		}
	}
	for _, g := range m.groups {
		var faces []face
		switch g.dimension {
		case dimension:
			faces = c.boundary(g.parts)
		case dimension - 1:
			faces = m.facesOf(g, outer)
		}
		var facets []shapes.Facet
		for _, f := range faces {
			facets = split.facets(facets, f)
		}
		if facets != nil {
			s.Groups = append(s.Groups, shapes.Group{Name: g.name, Dimension: g.dimension, Facets: facets})
		}
	}
	if s.Vertices = m.vertices; s.Boundary == nil {
		return nil, errors.New("the mesh's cells enclose nothing")
	}
	// The cells have given the outside. Where the shells' nesting gives another, one part lies within another.
	turned, err := orient(compact(s))
	if turned != none {
		return nil, fmt.Errorf("the part at %s lies within another; %s", place(s.Vertices[s.Boundary[turned][0]], dimension), join)
	}
	return s, err
}

// facesOf returns a surface's faces, once each, and outwards where they lie on the outer boundary.
func (m *mesh) facesOf(g group, outer map[face]face) (faces []face) {
	seen := map[face]bool{}
	for _, part := range g.parts {
		f := m.asFace(m.elements[part])
		if outwards, found := outer[f.key()]; found {
			f = outwards
		}
		if !seen[f.key()] {
			seen[f.key()], faces = true, append(faces, f)
		}
	}
	return faces
}

// weldBoundary joins parts that were meshed apart but have their nodes in the same places, and reports whether there were any.
func (m *mesh) weldBoundary(c *cellComplex) bool {
	chosen := make([]bool, len(m.vertices))
	for i := range c.faces {
		if c.twin[i] == none {
			for _, v := range c.faces[i].corners() {
				chosen[v] = true
			}
		}
	}
	same, changed := weld(m.vertices, chosen, rounding(m.vertices))
	for i, v := range m.nodes {
		m.nodes[i] = same[v]
	}
	return changed
}
