// Package carve fits a mesh of simplices to a domain, for pictures and exports. It starts from a grid, splits each edge that a
// wall crosses at the crossing, and drops what lies outside. The mesh is conforming, but may have slivers, and it misses
// a smooth feature that lies between the grid's points.
package carve

import (
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/shapes"
)

// Grid has the ascending values of each coordinate. One to three of them have more than one value, and are free.
type Grid [][]float64

// Cell is the vertices of a segment, a triangle or a tetrahedron, in positive orientation. The rest are 0.
type Cell [4]int32

// Mesh is simplices in the free coordinates of a grid.
type Mesh struct {
	Axes     []int           // The free coordinates.
	Vertices []shapes.Vector // Along Axes.
	Cells    []Cell

	grid  Grid
	step  shapes.Vector // The grid's mean spacing.
	outer []bool        // By vertex: it may be on the boundary.
}

// kuhn has Kuhn's simplices of a box for each dimension. Bit k of a corner says that it is at the high end of axis k.
var kuhn = [][]Cell{
	1: {{0, 1}},
	2: {{0, 1, 3}, {0, 3, 2}},
	3: {{0, 1, 3, 7}, {0, 3, 2, 7}, {0, 2, 6, 7}, {0, 6, 4, 7}, {0, 4, 5, 7}, {0, 5, 1, 7}},
}

// sides has the faces of a simplex for each dimension, oriented as in a shapes.Shape.
var sides = [][]shapes.Facet{
	1: {{0}, {1}},
	2: {{0, 1}, {1, 2}, {2, 0}},
	3: {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {0, 3, 2}},
}

// New returns the mesh of the part of a grid in which no wall is positive.
func New(grid Grid, walls ...*expr.Expr) *Mesh {
	m, n := &Mesh{grid: grid}, 1
	var stride [3]int
	for axis, values := range grid {
		if k := len(m.Axes); len(values) > 1 {
			m.step[k], stride[k] = (values[len(values)-1]-values[0])/float64(len(values)-1), n
			m.Axes, n = append(m.Axes, axis), n*len(values)
		}
	}
	var corners [8]int
	for c := range corners {
		corners[c] = c&1*stride[0] + c>>1&1*stride[1] + c>>2*stride[2]
	}
	simplices := kuhn[len(m.Axes)]
	m.Vertices, m.outer, m.Cells = make([]shapes.Vector, n), make([]bool, n), make([]Cell, 0, n*len(simplices))
	for i := range n {
		last := false
		for k, axis := range m.Axes {
			j := i / stride[k] % len(grid[axis])
			last = last || j == len(grid[axis])-1
			m.Vertices[i][k], m.outer[i] = grid[axis][j], m.outer[i] || last || j == 0
		}
		for s := 0; s < len(simplices) && !last; s++ {
			var cell Cell
			for k := range len(m.Axes) + 1 {
				cell[k] = int32(i + corners[simplices[s][k]])
			}
			m.Cells = append(m.Cells, cell)
		}
	}
	for _, wall := range walls {
		m.cut(wall, false)
	}
	m.settle(walls, n)
	return m
}

// Within returns the part of the mesh in which a wall is not positive.
func (m *Mesh) Within(wall *expr.Expr) *Mesh {
	part := *m
	part.Vertices, part.outer, part.Cells = slices.Clone(m.Vertices), slices.Clone(m.outer), slices.Clone(m.Cells)
	part.cut(wall, false)
	part.settle([]*expr.Expr{wall}, len(m.Vertices))
	return &part
}

// Divide splits the cells that the zeros of an expression cross, and keeps both sides. The mesh stays within the walls.
func (m *Mesh) Divide(e *expr.Expr, walls ...*expr.Expr) {
	n := len(m.Vertices)
	m.cut(e, true)
	m.settle(walls, n)
}

// Boundary returns the faces that only one cell has, in the order of the cells.
func (m *Mesh) Boundary() []shapes.Facet {
	dim := len(m.Axes)
	var faces []shapes.Facet
	count := map[shapes.Facet]int{}
	key := func(f shapes.Facet) shapes.Facet {
		slices.Sort(f[:dim])
		return f
	}
	for i := range m.Cells {
		cell := &m.Cells[i]
		if !m.outer[cell[0]] && !m.outer[cell[1]] {
			continue
		}
		for _, side := range sides[dim] {
			face, outer := shapes.Facet{}, true
			for k := range dim {
				face[k] = cell[side[k]]
				outer = outer && m.outer[face[k]]
			}
			if outer {
				faces = append(faces, face)
				count[key(face)]++
			}
		}
	}
	return slices.DeleteFunc(faces, func(f shapes.Facet) bool { return count[key(f)] > 1 })
}

// Loops returns the boundary of a mesh of two dimensions as closed lines, with the inside on their left.
func (m *Mesh) Loops() (loops [][]shapes.Vector) {
	edges, next := m.Boundary(), map[int32][]int32{}
	for _, e := range edges {
		next[e[0]] = append(next[e[0]], e[1])
	}
	for _, e := range edges {
		loop := []shapes.Vector{m.Vertices[e[0]]}
		for at := e[0]; len(next[at]) > 0; {
			next[at], at = next[at][1:], next[at][0]
			loop = append(loop, m.Vertices[at])
		}
		if len(loop) > 1 {
			loops = append(loops, loop)
		}
	}
	return loops
}

// Compact drops the vertices that no cell has.
func (m *Mesh) Compact() {
	index := make([]int32, len(m.Vertices))
	for _, cell := range m.Cells {
		for _, v := range cell[:len(m.Axes)+1] {
			index[v] = 1
		}
	}
	n := int32(0)
	for v, used := range index {
		m.Vertices[n], m.outer[n] = m.Vertices[v], m.outer[v]
		index[v], n = n, n+used
	}
	m.Vertices, m.outer = m.Vertices[:n], m.outer[:n]
	for i := range m.Cells {
		for k := range len(m.Axes) + 1 {
			m.Cells[i][k] = index[m.Cells[i][k]]
		}
	}
}

// Points gives all the grid's coordinates of some places along the free ones.
func (m *Mesh) Points(places []shapes.Vector) (p expr.Points) {
	for _, values := range m.grid {
		p.X = append(p.X, slices.Repeat(values[:1], len(places)))
	}
	for k, column := range m.local(places).X {
		p.X[m.Axes[k]] = column
	}
	return p
}

// local stores places by column.
func (m *Mesh) local(places []shapes.Vector) expr.Points {
	columns := expr.Zeros(len(m.Axes), len(places))
	for k, column := range columns {
		for i := range places {
			column[i] = places[i][k]
		}
	}
	return expr.Points{X: columns}
}
