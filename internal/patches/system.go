package patches

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/lsq/frontal"
	"github.com/gopinn/gopinn/internal/memory"
	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// system is the rows and columns of the least-squares problem on some patches. Its columns are their coefficients and
// then the unknowns.
type system struct {
	*Solver
	patches *models.Patches
	cells   []cell
	blocks  []block
	borders []border
	pattern frontal.Matrix // With an element for each cell, and no entries.
	plan    *frontal.Plan
	bare    map[*site]wall // Those that have no condition, and that a fit smooths.
	instant *Instant       // Nil but in a Section.
}

// cell is a patch with its columns, and the sites of its rows.
type cell struct {
	*models.Patch
	mesh.Cell
	*zone
	terms      [][]legendre.Index // By field.
	first      []int              // The first column of each field, and then the end of the last.
	volume     float64            // Its box's, as a share of the domain.
	shares     []float64          // By field: its box's share of where that exists, or 0.
	roots      []float64          // Of the weights of its Inside.
	gapFactors []float64          // By obstacle, as of the last linearisation.
	sites      []*site            // The first is its inside.
}

// site is some points of a cell, at which it adds to some blocks.
type site struct {
	*quadrature
	points expr.Points
	sign   float64
	parts  []part

	beyond       *cell // On a face: the cell on its other side.
	pointsBeyond expr.Points
}

// part is what one form at one site adds to a block.
type part struct {
	*form
	block  int
	offset int // Of the block's rows among the element's.
}

// block is some rows that share a weight.
type block struct{ first, count int }

// newSystem numbers the rows and columns for patches of these boxes and degrees.
func (s *Solver) newSystem(p *models.Patches) (*system, error) {
	m := s.geometry.Mesh(p)
	y, volume, volumes := &system{Solver: s, patches: p, cells: make([]cell, len(p.List))}, 0.0, make([]float64, len(p.Fields))
	for i := range y.cells {
		c := &y.cells[i]
		c.Patch, c.Cell, c.zone, c.first = &p.List[i], m.Cells[i], s.zoneOf(&p.List[i]), []int{y.pattern.Columns}
		for field := range p.Fields {
			c.terms = append(c.terms, p.Terms(c.Patch, field))
			y.pattern.Columns += len(c.terms[field])
			c.first = append(c.first, y.pattern.Columns)
		}
		own := s.side(c.Box, -1) * floats.Sum(c.Inside.Weight)
		volume += own
		for _, field := range c.fields() {
			volumes[field] += own
		}
	}
	for i := range y.cells {
		c := &y.cells[i]
		c.volume, c.shares = s.side(c.Box, -1)/volume, make([]float64, len(p.Fields))
		for _, field := range c.fields() {
			c.shares[field] = s.side(c.Box, -1) / volumes[field]
		}
	}
	y.pattern.Columns += len(s.problem.Unknowns)
	y.addCells()
	y.addFaces(m.Faces)
	if err := y.addPlaces(); err != nil {
		return nil, err
	}
	if y.fitting != nil {
		y.addFit()
	}
	y.addElements()
	y.plan = frontal.NewPlan(&y.pattern)
	if err := memory.Check(y.cost().Bytes); err != nil {
		return nil, pde.Invalid("a step on %d patches %v: simplify the domain, or use a larger machine", len(p.List), err)
	}
	return y, nil
}

// newBlocks returns a part for each form, each with a new block of so many rows.
func (y *system) newBlocks(forms []*form, rows int) (parts []part) {
	for _, f := range forms {
		parts = append(parts, part{form: f, block: len(y.blocks)})
		y.blocks = append(y.blocks, block{y.pattern.Rows, rows})
		y.pattern.Rows, y.pattern.Loose = y.pattern.Rows+rows, append(y.pattern.Loose, make([]bool, rows)...)
	}
	return parts
}

func (c *cell) add(q *quadrature, points expr.Points, sign float64, parts []part) *site {
	c.sites = append(c.sites, &site{quadrature: q, points: points, sign: sign, parts: slices.Clone(parts)})
	return c.sites[len(c.sites)-1]
}

// addCells adds the equations inside each cell, and the conditions on its boundary.
func (y *system) addCells() {
	d, forms := y.problem.Domain, make([][][]*form, len(y.cells))
	xla.Parallel(len(y.cells), func(i int) {
		c := &y.cells[i]
		c.roots = roots(c.Inside.Weight)
		c.add(y.collocation(c.Collocation, c.Patch, -1), c.Collocation, 1, nil)
		forms[i] = [][]*form{c.equations}
		for _, surface := range c.Boundary {
			for t, place := range y.places {
				if held := place.holds(d, surface.Points, true); slices.Contains(held, true) {
					points := surface.Keep(held)
					inSpace(d, points.Normal)
					c.add(y.collocation(points, c.Patch, surface.Axis), points, 1, nil)
					forms[i] = append(forms[i], c.served(y.forms[t]))
				}
			}
		}
	})
	for i := range y.cells {
		for k, s := range y.cells[i].sites {
			s.parts = y.newBlocks(forms[i][k], s.rows())
		}
	}
}

// addPlaces adds the integrals, and the terms at points of their own.
func (y *system) addPlaces() error {
	for t, place := range y.places {
		term, all := &y.problem.Terms[t], place.points
		if term.Integral && all.Len() > 0 && term.Place.Clauses == nil && y.addSliceIntegrals(y.forms[t]) {
			continue
		}
		if term.Integral && all.Len() == 0 {
			y.addIntegral(y.forms[t])
		}
		group := max(all.Len(), 1)
		if all.Group > 0 {
			group = all.Group
		}
		for from := 0; from < all.Len(); from += group {
			points := all.Slice(from, from+group)
			found := y.patches.Locate(points, y.problem.Needs(term.Residuals...)...)
			var shared []part
			if term.Integral {
				shared = y.newBlocks(y.forms[t], 1)
			}
			for i, indices := range found {
				if own := points.Take(indices); own.Len() > 0 && term.Integral {
					y.cells[i].add(integral(own.Weight), own, 1, shared)
				} else if own.Len() > 0 {
					y.cells[i].add(samples(term.Kind, own, all.Len()), own, 1, y.newBlocks(y.cells[i].served(y.forms[t]), own.Len()))
				}
			}
		}
	}
	return nil
}

// addIntegral adds integrals over the whole domain, by the cells' own rules.
func (y *system) addIntegral(forms []*form) {
	parts, weights, volume := y.newBlocks(forms, 1), make([][]float64, len(y.cells)), 0.0
	for i, c := range y.cells {
		weights[i] = c.volumes()
		volume += floats.Sum(weights[i])
	}
	for i := range y.cells {
		points := y.cells[i].Inside
		points.Measured = [][]float64{slices.Repeat([]float64{1 / volume}, points.Len())}
		y.cells[i].add(integral(weights[i]), points, 1, parts)
	}
}

// volumes returns the weights of a cell's Inside, in the problem's units.
func (c *cell) volumes() []float64 {
	weights := slices.Clone(c.Inside.Weight)
	for _, s := range c.Box {
		floats.Scale(s.Width(), weights)
	}
	return weights
}

// addElements lists each cell's rows and columns.
func (y *system) addElements() {
	y.pattern.Elements = make([]frontal.Element, len(y.cells))
	for i, c := range y.cells {
		e, offsets := &y.pattern.Elements[i], map[int]int{}
		for _, s := range c.sites {
			for k, p := range s.parts {
				if _, known := offsets[p.block]; !known { // A periodic cell may lie on both sides of one face.
					offsets[p.block] = len(e.Rows)
					e.Rows = appendRange(e.Rows, y.blocks[p.block].first, y.blocks[p.block].count)
				}
				s.parts[k].offset = offsets[p.block]
			}
		}
		for field := 0; field < len(c.terms) && !c.Whole; field++ {
			e.Dependent = append(e.Dependent, len(c.terms[field]))
		}
		e.Columns = appendRange(nil, c.first[0], c.size())
		e.Columns = appendRange(e.Columns, y.firstUnknown(), len(y.problem.Unknowns))
	}
}

func appendRange(list []int, first, count int) []int {
	for i := range count {
		list = append(list, first+i)
	}
	return list
}

func (c *cell) size() int { return c.first[len(c.terms)] - c.first[0] }

// of returns a field's part of a vector of columns.
func (c *cell) of(x []float64, field int) []float64 { return x[c.first[field]:c.first[field+1]] }

func (y *system) firstUnknown() int { return y.pattern.Columns - len(y.problem.Unknowns) }

// cost returns that of one linearisation and its factor.
func (y *system) cost() Cost {
	// Filling an entry of the Jacobian, and the passes of conjugate gradients over it, take as long as so many operations.
	const perEntry, perCell = 300, 1.5e7
	return y.costWith(perCell, perEntry)
}

// costWith returns that of a factor, with so much more work for each cell and for each entry of the Jacobian.
func (y *system) costWith(perCell, perEntry float64) Cost {
	bytes, work := y.plan.Cost()
	for _, e := range y.pattern.Elements {
		entries := len(e.Rows) * len(e.Columns)
		bytes, work = bytes+8*entries, work+perCell+perEntry*float64(entries)
	}
	return Cost{bytes, work}
}
