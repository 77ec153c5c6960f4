package shapefile

import (
	"fmt"
	"slices"
)

// cellComplex holds the faces of a mesh's cells, each turned outwards from its cell.
type cellComplex struct {
	faces []face
	first []int32 // Element i has the faces from first[i] up to first[i+1].
	owner []int32 // The element of each face.
	twin  []int32 // The same face of the cell on its other side, or none.
	in    []bool  // Scratch, by element.
}

func (m *mesh) connect(cells []int32, dimension int) (*cellComplex, error) {
	c := &cellComplex{first: make([]int32, len(m.elements)+1), in: make([]bool, len(m.elements))}
	room := len(cells) * len(m.elements[cells[0]].faces)
	c.faces, c.owner = make([]face, 0, room), make([]int32, 0, room)
	for i, rest := 0, cells; i < len(m.elements); i++ {
		if len(rest) > 0 && rest[0] == int32(i) {
			c.addFaces(m, rest[0])
			rest = rest[1:]
		}
		c.first[i+1] = int32(len(c.faces))
	}
	c.twin = slices.Repeat([]int32{none}, len(c.faces))
	for set := range alike(c.faces, len(m.vertices)) {
		if len(set) > 2 {
			return nil, fmt.Errorf("cells overlap at %s; %s", place(m.vertices[c.faces[set[0]][0]], dimension), join)
		}
		if len(set) == 2 {
			c.twin[set[0]], c.twin[set[1]] = set[1], set[0]
		}
	}
	return c, c.orient(m, cells, dimension)
}

// addFaces allows for repeated corners, as where a hexahedron stands for a prism.
func (c *cellComplex) addFaces(m *mesh, cell int32) {
	e := m.elements[cell]
	corners := m.cornersOf(e)
	for _, local := range e.faces {
		f, n := face{none, none, none, none}, 0
		for _, k := range local {
			if !slices.Contains(f[:n], corners[k]) {
				f[n] = corners[k]
				n++
			}
		}
		if n >= e.dimension {
			c.faces, c.owner = append(c.faces, f), append(c.owner, cell)
		}
	}
}

func (c *cellComplex) turn(cell int32) {
	for i := c.first[cell]; i < c.first[cell+1]; i++ {
		slices.Reverse(c.faces[i].corners())
	}
}

// orient has each cell agree with its neighbours, and each connected part have a positive volume. A cell's own volume
// would not do: it may be flat, or turned inside out but for its curved sides.
func (c *cellComplex) orient(m *mesh, cells []int32, dimension int) error {
	reached := make([]bool, len(m.elements))
	for _, seed := range cells {
		if reached[seed] {
			continue
		}
		part, origin, volume := []int32{seed}, m.vertices[m.nodes[m.elements[seed].first]], 0.0
		reached[seed] = true
		for k := 0; k < len(part); k++ {
			for i := c.first[part[k]]; i < c.first[part[k]+1]; i++ {
				if c.twin[i] == none {
					volume += cone(m.vertices, c.faces[i].corners(), origin)
					continue
				}
				next, agrees := c.owner[c.twin[i]], opposite(c.faces[i], c.faces[c.twin[i]])
				if !agrees && reached[next] {
					return fmt.Errorf("the cells are twisted at %s; mesh the part again", place(m.vertices[c.faces[i][0]], dimension))
				}
				if !agrees {
					c.turn(next)
				}
				if !reached[next] {
					reached[next], part = true, append(part, next)
				}
			}
		}
		for k := 0; k < len(part) && volume < 0; k++ {
			c.turn(part[k])
		}
	}
	return nil
}

// cone is in proportion to the signed volume between a face and a point.
func cone(vertices []vector, corners []int32, apex vector) (volume float64) {
	at := func(k int) vector { return minus(vertices[corners[k]], apex) }
	if len(corners) == 2 {
		return cross(at(0), at(1))[2]
	}
	for k := 2; k < len(corners); k++ {
		volume += dot(at(0), cross(at(k-1), at(k)))
	}
	return volume
}

// boundary returns the faces of some cells that have none of them on the other side.
func (c *cellComplex) boundary(cells []int32) (faces []face) {
	for _, cell := range cells {
		c.in[cell] = true
	}
	for _, cell := range cells {
		for i := c.first[cell]; i < c.first[cell+1]; i++ {
			if c.twin[i] == none || !c.in[c.owner[c.twin[i]]] {
				faces = append(faces, c.faces[i])
			}
		}
	}
	for _, cell := range cells {
		c.in[cell] = false
	}
	return faces
}
