package carve

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
	"github.com/gopinn/gopinn/pde/shapes"
)

const (
	touching    = geometry.Tolerance // A vertex so many steps of the grid from a surface is on it.
	reach       = 2                  // An edge that a surface crosses has both ends within so many steps of it.
	mostCreases = 2000               // A wall with more keeps its corners only to within a cell.
)

// Walls returns the expressions that cut a domain from its box.
func Walls(d *geometry.Domain) []*expr.Expr {
	walls := d.Inside()
	for _, b := range d.Balls {
		walls = append(walls, b.Wall())
	}
	return walls
}

// restrict returns an expression on the grid, as one of the free coordinates, which are numbered from 0.
func (m *Mesh) restrict(e *expr.Expr) *expr.Expr {
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpCoordinate {
			return nil
		} else if k := slices.Index(m.Axes, e.Index); k >= 0 {
			return expr.Coordinate(k)
		}
		return expr.Number(m.grid[e.Index][0])
	}, e)[0]
}

func (m *Mesh) metric(_, k int) float64 { return m.step[k] }

// sign returns the side of a surface that a distance from it gives. Where the surface is not defined is outside.
func sign(distance float64) int8 {
	switch {
	case math.Abs(distance) <= touching:
		return 0
	case distance < 0:
		return -1
	}
	return 1
}

// cut splits the cells at a wall, and drops those outside unless both sides are wanted.
func (m *Mesh) cut(wall *expr.Expr, both bool) {
	level := geometry.NewLevel(m.restrict(wall))
	distances := level.Distances(m.local(m.Vertices), m.metric)
	m.sharpen(wall, distances)
	distances = append(distances, level.Distances(m.local(m.Vertices[len(distances):]), m.metric)...)
	signs := make([]int8, len(distances))
	for i, distance := range distances {
		signs[i] = sign(distance)
		m.outer[i] = m.outer[i] || signs[i] == 0
	}
	value, corners := expr.Scalar(level.Expr), len(m.Axes)+1
	if m.Cells, signs = m.split(m.Cells, signs, value); both {
		return
	}
	m.Cells = slices.DeleteFunc(m.Cells, func(cell Cell) bool {
		var centre shapes.Vector
		for _, v := range cell[:corners] {
			if signs[v] != 0 {
				return signs[v] > 0
			}
			centre = centre.Plus(1/float64(corners), m.Vertices[v])
		}
		return value(centre[:]) > 0 && sign(level.Distances(m.local([]shapes.Vector{centre}), m.metric)[0]) > 0
	})
}

// split divides each edge whose ends have opposite signs at a zero of a function. It returns the cells, and the signs with
// those of the new vertices. All cells take their edges in one order, so that neighbours divide their common face alike.
func (m *Mesh) split(cells []Cell, signs []int8, value func([]float64) float64) ([]Cell, []int8) {
	type edge [2]int32
	roots, corners := map[edge]int32{}, len(m.Axes)+1
	for i := 0; i < len(cells); i++ {
		cell, low, high := &cells[i], -1, -1
		for k, v := range cell[:corners] {
			if s := signs[v]; s < 0 && (low < 0 || v < cell[low]) {
				low = k
			} else if s > 0 && (high < 0 || v < cell[high]) {
				high = k
			}
		}
		if low < 0 || high < 0 {
			continue
		}
		e := edge{cell[low], cell[high]}
		root, known := roots[e]
		if !known {
			root = int32(len(m.Vertices))
			roots[e], signs = root, append(signs, 0)
			m.Vertices, m.outer = append(m.Vertices, crossing(m.Vertices[e[0]], m.Vertices[e[1]], value)), append(m.outer, true)
		}
		other := *cell
		cell[low], other[high] = root, root
		cells, i = append(cells, other), i-1
	}
	return cells, signs
}

// crossing returns a zero of a function between a point where it is negative and one where it is not.
func crossing(a, b shapes.Vector, value func([]float64) float64) shapes.Vector {
	var x shapes.Vector
	along := b.Minus(a)
	f := func(share float64) float64 {
		x = a.Plus(share, along)
		if v := value(x[:]); !math.IsNaN(v) {
			return v
		}
		return 1
	}
	return a.Plus(expr.RefineRoot(f, 0, 1, f(0), f(1)), along)
}

// crease is a surface that passes through an edge or a corner of a wall, and the box in which it does.
type crease struct {
	level  *expr.Expr
	bounds *shapes.Bounds // Nil for everywhere.
}

// creases returns those of a wall that may meet the grid: where its formula changes, and the planes that bisect the sharp
// edges of its shapes.
func (m *Mesh) creases(wall *expr.Expr) (creases []crease) {
	for _, kink := range expr.Kinks(m.restrict(wall)) {
		creases = append(creases, crease{level: kink})
	}
	for _, shape := range expr.Shapes(wall) {
		s := shape.Shape
		if slices.ContainsFunc(shape.Args, func(e *expr.Expr) bool { return e.Op != expr.OpCoordinate }) {
			continue
		}
		for i := range len(s.Facets) * s.Dimension {
			facet, k := i/s.Dimension, i%s.Dimension
			other, sharp := s.Beyond(facet, k)
			if !sharp || other < facet || len(creases) > mostCreases {
				continue
			}
			side, normal := s.Side(facet, k), s.Normal(facet).Minus(s.Normal(other))
			// An acute wedge is thinner than a cell for some way from its edge.
			steps := min(max(2*normal.Length()/s.Normal(facet).Plus(1, s.Normal(other)).Length()-1, 1), 10)
			if bounds, meets := m.around(side.Bounds(), shape.Args, steps); meets {
				plane := expr.Number(0)
				for j, x := range shape.Args {
					plane = expr.Add(plane, expr.Mul(expr.Number(normal[j]), expr.Sub(x, expr.Number(side[0][j]))))
				}
				creases = append(creases, crease{m.restrict(plane), &bounds})
			}
		}
	}
	return creases
}

// around returns what lies within so many steps of a box in some coordinates, and whether the grid's slice meets the box.
func (m *Mesh) around(b shapes.Bounds, coordinates []*expr.Expr, steps float64) (near shapes.Bounds, meets bool) {
	near = near.Grown(math.Inf(1))
	for j, x := range coordinates {
		if k := slices.Index(m.Axes, x.Index); k >= 0 {
			near.Low[k], near.High[k] = b.Low[j]-steps*m.step[k], b.High[j]+steps*m.step[k]
		} else if at := m.grid[x.Index][0]; at < b.Low[j] || at > b.High[j] {
			return near, false
		}
	}
	return near, true
}

// sharpen splits the cells near a wall along its creases, so that cutting them leaves its corners sharp.
func (m *Mesh) sharpen(wall *expr.Expr, distances []float64) {
	creases := m.creases(wall)
	if creases == nil || len(creases) > mostCreases {
		return
	}
	isNear := func(v int32) bool { return !(math.Abs(distances[v]) > reach) }
	var vertices []int32
	for v := range int32(len(distances)) {
		if isNear(v) {
			vertices = append(vertices, v)
		}
	}
	var cells []Cell
	m.Cells = slices.DeleteFunc(m.Cells, func(cell Cell) bool {
		near := slices.ContainsFunc(cell[:len(m.Axes)+1], isNear)
		if near {
			cells = append(cells, cell)
		}
		return near
	})
	signs, everywhere := make([]int8, len(m.Vertices)), shapes.Bounds{}.Grown(math.Inf(1))
	for _, c := range creases {
		var chosen []int32
		var places []shapes.Vector
		for _, v := range vertices {
			if x := m.Vertices[v]; cmp.Or(c.bounds, &everywhere).Meets(&shapes.Bounds{Low: x, High: x}) {
				chosen, places = append(chosen, v), append(places, x)
			}
		}
		clear(signs)
		for i, distance := range geometry.NewLevel(c.level).Distances(m.local(places), m.metric) {
			signs[chosen[i]] = sign(distance)
		}
		from := len(signs)
		cells, signs = m.split(cells, signs, expr.Scalar(c.level))
		for v := from; v < len(signs); v++ {
			vertices = append(vertices, int32(v))
		}
	}
	m.Cells = append(m.Cells, cells...)
}

// settle brings back within the walls any new vertex that lies on a chord of one, and so beyond it.
func (m *Mesh) settle(walls []*expr.Expr, from int) {
	var fresh []int
	seen := make([]bool, len(m.Vertices))
	for i := 0; i < len(m.Cells) && from < len(seen); i++ {
		for _, v := range m.Cells[i] {
			if int(v) >= from && !seen[v] {
				fresh, seen[v] = append(fresh, int(v)), true
			}
		}
	}
	for round := 0; round < 40 && fresh != nil; round++ {
		var moved []int
		places := make([]shapes.Vector, len(fresh))
		for i, v := range fresh {
			places[i] = m.Vertices[v]
		}
		points := m.local(places)
		for _, wall := range walls {
			level := geometry.NewLevel(m.restrict(wall))
			for i, distance := range level.Distances(points, m.metric) {
				if distance > touching {
					level.Project(points.Slice(i, i+1), m.metric)
					for k, axis := range m.Axes {
						values := m.grid[axis]
						points.X[k][i] = min(max(points.X[k][i], values[0]), values[len(values)-1])
						m.Vertices[fresh[i]][k] = points.X[k][i]
					}
					moved = append(moved, fresh[i])
				}
			}
		}
		slices.Sort(moved)
		fresh = slices.Compact(moved)
	}
}
