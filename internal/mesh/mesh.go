package mesh

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/shapes"
)

// Mesh is the quadrature of some patches.
type Mesh struct {
	Cells []Cell // By patch.
	Faces []Face
}

// Cell is the domain's part of a patch's box. Weights are shares of the box, or of one of its sides.
type Cell struct {
	Inside expr.Points
	// Collocation is enough of those points to fit a polynomial. In three coordinates it is every other one.
	Collocation expr.Points
	Whole       bool      // Nothing cuts the box.
	Boundary    []Surface // With outward normals.
}

// Surface is points on a graph along an axis, with unit normals that have a component along every axis.
type Surface struct {
	expr.Points
	Axis int
	Flat bool

	across float64 // On facets, the one stretch of the box that all weights have; otherwise 0.
}

// Areas returns the true area of each point of a surface in a box.
func (s Surface) Areas(b expr.Box) []float64 {
	areas := floats.ScaleTo(make([]float64, s.Len()), b.Volume(), s.Weight)
	for i := range areas {
		across := s.across
		for axis := 0; axis < len(b) && s.across == 0; axis++ {
			across = math.Hypot(across, s.Normal[axis][i]*b[axis].Width())
		}
		areas[i] /= across
	}
	return areas
}

// Face is a surface between two cells, the first of which lies below it along its axis. Weights are shares of a side of
// the smaller box.
type Face struct {
	Surface
	Cells [2]int
	Shift float64 // What takes its points to the second cell: a period, or 0.
}

// orders returns how many Gauss points a side needs, for a least-squares fit of polynomials of these degrees. In three
// coordinates the fewest that will do are already many times the number of polynomials.
func orders(degrees legendre.Index) legendre.Index {
	more := 2
	if degrees[2] > 0 {
		more = 1
	}
	return legendre.Index{degrees[0] + more, degrees[1] + more, degrees[2] + more}
}

func add(p *expr.Points, x, normal []float64, weight float64) {
	if p.X == nil {
		p.X = make([][]float64, len(x))
		if normal != nil {
			p.Normal = make([][]float64, len(x))
		}
	}
	for axis, v := range x {
		p.X[axis] = append(p.X[axis], v)
	}
	for axis, v := range normal {
		p.Normal[axis] = append(p.Normal[axis], v)
	}
	p.Weight = append(p.Weight, weight)
}

// Parts returns a patch, with no degrees yet, for each part of each box that the domain has.
func (g *Geometry) Parts(boxes []expr.Box) [][]models.Patch {
	const order = 6
	patches := make([][]models.Patch, len(boxes))
	g.each(len(boxes), func(all levels, i int) {
		r := g.region(all, boxes[i])
		orders := legendre.Index{1, 1, 1}
		if len(r.cuts)+len(r.sheets()) > 0 {
			orders = legendre.Index{order, order, order}
		}
		var shares []float64
		var sides []int
		r.facetedRule(r.box, orders).where(func(x []float64) (inside bool) {
			sides, inside = r.sides(x)
			return inside
		}, func(x []float64, weight float64) {
			k := slices.IndexFunc(patches[i], func(p models.Patch) bool { return slices.Equal(p.Sides, sides) })
			if k < 0 {
				k, shares = len(shares), append(shares, 0)
				patches[i] = append(patches[i], models.Patch{Box: r.box, Sides: sides, Frame: slices.Repeat(expr.Box{{Low: math.NaN()}}, len(x))})
			}
			shares[k] += weight
			for axis, v := range x {
				patches[i][k].Frame[axis] = patches[i][k].Frame[axis].Hull(expr.Span{Low: v, High: v})
			}
		})
		for k, p := range patches[i] {
			for axis, s := range p.Frame {
				// The outermost of six Gauss points lie 3.4% from the ends.
				p.Frame[axis] = expr.Span{Low: max(s.At(-0.04), p.Box[axis].Low), High: min(s.At(1.04), p.Box[axis].High)}
				if whole(shares[k]) || p.Frame[axis].Width() == 0 {
					p.Frame[axis] = p.Box[axis]
				}
			}
		}
	})
	return patches
}

func whole(share float64) bool { return share > 1-1e-12 }

// Mesh returns the quadrature of patches, with enough points for their degrees.
func (g *Geometry) Mesh(p *models.Patches) *Mesh { return g.mesh(p, scope{true, true, true}) }

// Cells returns only the insides of patches, or only their boundaries.
func (g *Geometry) Cells(list []models.Patch, boundaries bool) []Cell {
	return g.mesh(&models.Patches{List: list}, scope{insides: !boundaries, boundaries: boundaries}).Cells
}

// scope is what is wanted of a mesh.
type scope struct{ insides, boundaries, faces bool }

func (g *Geometry) mesh(p *models.Patches, wanted scope) *Mesh {
	m, tree := &Mesh{Cells: make([]Cell, len(p.List))}, p.Tree()
	faces := make([][]Face, len(p.List))
	g.each(len(p.List), func(all levels, i int) {
		c := builder{region: g.region(all, p.List[i].Box), all: all, patches: p.List, index: i, tree: tree, wanted: wanted}
		c.extent = narrowest(p.List[i].Frame, p.List[i].Frame)
		if m.Cells[i] = c.cell(); !wanted.faces {
			return
		}
		for axis := range c.box {
			c.across(axis)
		}
		for k, f := range c.faces {
			if f.Flat && c.faceted() {
				c.faces[k].Surface = c.thinnedSide(f.Surface, p.List[f.Cells[1]].Degrees)
			}
		}
		faces[i] = c.faces
	})
	m.Faces = slices.Concat(faces...)
	return m
}

func narrowest(a, b expr.Box) (widths []float64) {
	for axis := range a {
		widths = append(widths, min(a[axis].Width(), b[axis].Width()))
	}
	return widths
}

// builder makes one patch's cell, and the faces that it lies below.
type builder struct {
	*region
	all     levels
	patches []models.Patch
	tree    *expr.BoxTree
	index   int
	faces   []Face
	wanted  scope
}

// owns says that a point with these sides is the patch's.
func (c *builder) owns(sides []int, inside bool) bool {
	return inside && slices.Equal(sides, c.patches[c.index].Sides)
}

func (c *builder) cell() (cell Cell) {
	orders, coarse := orders(c.patches[c.index].Degrees), false
	if c.wanted.insides {
		q := c.facetedRule(c.box, orders)
		q.where(func(x []float64) bool { return c.owns(c.sides(x)) }, func(x []float64, weight float64) {
			if add(&cell.Inside, x, nil, weight); len(x) == 3 && !q.odd {
				add(&cell.Collocation, x, nil, 2*weight)
			}
		})
		coarse = q.coarse
	}
	if 3*cell.Collocation.Len() < cell.Inside.Len() {
		cell.Collocation = cell.Inside
	}
	cell.Whole = slices.Equal(c.patches[c.index].Frame, c.box) && whole(floats.Sum(cell.Inside.Weight))
	if len(c.sheets()) > 0 {
		c.addSheets(&cell, coarse)
	}
	if !c.wanted.boundaries {
		return cell
	}
	for axis, s := range c.box {
		cell.Boundary = slices.Concat(cell.Boundary, c.side(axis, s.Low, -1, orders), c.side(axis, s.High, 1, orders))
	}
	for k, l := range c.cuts {
		cell.Boundary = append(cell.Boundary, c.curved(l, c.cuts[:k], orders))
	}
	cell.Boundary = slices.DeleteFunc(cell.Boundary, func(s Surface) bool { return s.Len() == 0 })
	return cell
}

// side returns what is boundary of a side of the box, with a surface for each group of a shape.
func (c *builder) side(axis int, at, direction float64, orders legendre.Index) (surfaces []Surface) {
	normal := make([]float64, len(c.box))
	normal[axis] = direction
	outermost := at == c.whole[axis].Low || at == c.whole[axis].High
	beyond, entry := c.region, at
	if outermost && c.problem.Domain.Axes[axis].Periodic {
		if entry = c.whole[axis].Low; direction < 0 {
			entry = c.whole[axis].High
		}
		span := expr.Between(entry, entry+direction*c.box[axis].Width())
		beyond, outermost = c.Geometry.region(c.all, with(c.box, axis, span.Low, span.High)), false
	}
	if !outermost && beyond.walls == nil {
		return nil
	}
	marks := slices.DeleteFunc(slices.Clone(c.marks), func(l *level) bool { return l.solid == nil })
	y, labels, k := make([]float64, len(c.box)), []string{}, 0
	c.facetedRule(with(c.box, axis, at, at), orders).where(func(x []float64) bool {
		copy(y, x)
		y[axis] = entry
		if _, goesOn := beyond.beside(y, axis, direction); goesOn && !outermost || !c.owns(c.beside(x, axis, -direction)) {
			return false
		}
		var point shapes.Vector
		copy(point[:], x)
		label := c.label(marks, point)
		if k = slices.Index(labels, label); k < 0 {
			k, labels, surfaces = len(labels), append(labels, label), append(surfaces, Surface{Axis: axis, Flat: true})
		}
		return true
	}, func(x []float64, weight float64) { add(&surfaces[k].Points, x, normal, weight) })
	for k := 0; k < len(surfaces) && c.faceted(); k++ {
		surfaces[k] = c.thinnedSide(surfaces[k], legendre.Index{})
	}
	return surfaces
}

// sibling returns the patch of the same box that has these sides, or -1.
func (c *builder) sibling(sides []int) int {
	found := -1
	c.tree.Meeting(c.box, func(j int) {
		if slices.Equal(c.patches[j].Box, c.box) && slices.Equal(c.patches[j].Sides, sides) {
			found = j
		}
	})
	return found
}

// curved returns what is boundary of a level's zeros, and adds what is interface to the faces. It leaves out what
// they share with those of earlier levels.
func (c *builder) curved(l *level, earlier []*level, orders legendre.Index) (boundary Surface) {
	c.surface(l, orders, func(x, normal []float64, axis int, weight float64) {
		if slices.ContainsFunc(earlier, func(other *level) bool { return c.crosses(other, x, axis) }) {
			return
		}
		below, in := c.beside(x, axis, -1)
		above, alsoIn := c.beside(x, axis, 1)
		floats.Scale(math.Copysign(1/floats.Norm(normal, 2), normal[axis]), normal)
		switch {
		case in && alsoIn && c.owns(below, in) && !c.owns(above, in):
			if j := c.sibling(above); j >= 0 {
				add(&c.face(j, Face{Surface: Surface{Axis: axis}}).Points, x, normal, weight)
			}
		case !alsoIn && c.owns(below, in):
			boundary.Axis = axis
			add(&boundary.Points, x, normal, weight)
		case !in && c.owns(above, alsoIn):
			boundary.Axis = axis
			floats.Scale(-1, normal)
			add(&boundary.Points, x, normal, weight)
		}
	})
	return boundary
}

// face returns the patch's face like this one with another patch, which it adds if there is none yet.
func (c *builder) face(other int, like Face) *Face {
	like.Cells = [2]int{c.index, other}
	i := slices.IndexFunc(c.faces, func(f Face) bool {
		return f.Cells == like.Cells && f.Axis == like.Axis && f.Flat == like.Flat && f.across == 0
	})
	if i < 0 {
		i, c.faces = len(c.faces), append(c.faces, like)
	}
	return &c.faces[i]
}

// across adds the faces on the upper side of the box along an axis.
func (c *builder) across(axis int) {
	at, beyond, normal := c.box[axis].High, c.box[axis].High, make([]float64, len(c.box))
	if normal[axis] = 1; at == c.whole[axis].High && c.problem.Domain.Axes[axis].Periodic {
		beyond = c.whole[axis].Low
	}
	c.tree.Meeting(with(c.box, axis, beyond, beyond), func(j int) {
		other, common := &c.patches[j], with(c.box, axis, at, at)
		if other.Box[axis].Low != beyond {
			return
		}
		shares, degrees := [2]float64{1, 1}, c.patches[c.index].Degrees
		for a, s := range other.Box {
			if degrees[a] = max(degrees[a], other.Degrees[a]); a == axis {
				continue
			}
			common[a] = expr.Span{Low: max(s.Low, c.box[a].Low), High: min(s.High, c.box[a].High)}
			if common[a].Width() < min(c.slack(c.box, a), c.slack(other.Box, a)) {
				return
			}
			shares = [2]float64{shares[0] * common[a].Width() / c.box[a].Width(), shares[1] * common[a].Width() / s.Width()}
		}
		neighbour, y := c.Geometry.region(c.all, other.Box), make([]float64, len(c.box))
		c.extent = narrowest(c.patches[c.index].Frame, other.Frame)
		c.facetedRule(common, orders(degrees)).where(func(x []float64) bool {
			copy(y, x)
			y[axis] = beyond
			sides, inside := neighbour.beside(y, axis, 1)
			return inside && slices.Equal(sides, other.Sides) && c.owns(c.beside(x, axis, -1))
		}, func(x []float64, weight float64) {
			face := c.face(j, Face{Surface: Surface{Axis: axis, Flat: true}, Shift: beyond - at})
			add(&face.Points, x, normal, weight*max(shares[0], shares[1]))
		})
	})
}
