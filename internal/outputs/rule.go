package outputs

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// part is a clause of a section, as the inside or the boundary of a domain that a mesh can integrate over.
// An inner surface is the boundary of what lies behind it.
type part struct {
	*section
	clause    int
	equations [][]*geometry.Level // By clause, up to its own.
	surface   bool
	// beyond says that its domain lies in front of the surface. It then has only what of that is the section's boundary.
	beyond bool

	geometry *mesh.Geometry
	tiles    []expr.Box
	tree     *expr.BoxTree
}

// divide makes the section's parts.
func (s *section) divide(p *pde.Problem) error {
	var equations [][]*geometry.Level
	var parts []*part
	for i, c := range s.clauses {
		equations = append(equations, nil)
		for _, e := range c.Equations {
			equations[i] = append(equations[i], geometry.NewLevel(e))
		}
		cuts := [][]*expr.Expr{nil}
		pieces := s.domain.Pieces(geometry.Place{Clauses: []*geometry.Clause{c}})
		surface := pieces[0].Dimension < len(s.axes)
		if surface && slices.ContainsFunc(pieces, func(p *geometry.Piece) bool { return !p.OnBoundary() }) {
			cuts = [][]*expr.Expr{{c.Equations[0]}, {expr.Neg(c.Equations[0])}}
		}
		for side, cut := range cuts {
			axes := slices.Clone(s.domain.Axes)
			for k := range axes {
				axes[k].Periodic = axes[k].Periodic && cut == nil
			}
			own := &pde.Problem{Domain: geometry.NewDomain(axes, s.domain.Balls, append(s.domain.Inside(), cut...)), Fields: p.Extended().Fields, Unknowns: p.Unknowns,
				Terms: []pde.Term{{Kind: pde.Equation, Residuals: slices.Concat(s.formulas, switchesAt(s.clauses[:i+1]))},
					{Kind: pde.Condition, Place: geometry.Place{Clauses: s.clauses[:i+1]}}}}
			q := &part{section: s, clause: i, equations: equations, surface: surface, beyond: side == 1, geometry: mesh.NewGeometry(own)}
			var err error
			if q.tiles, err = q.geometry.Tile(); err != nil {
				return err
			}
			if len(q.tiles) > 0 {
				q.tree, parts = expr.NewBoxTree(q.tiles), append(parts, q)
			}
		}
	}
	s.parts = parts
	return nil
}

// cell is a box of a part, on which the model is smooth and has about this degree.
type cell struct {
	*part
	box    expr.Box
	degree int
	before float64 // The error of the cell that it is a half of, or 0.
}

// cells returns what the part's tiles have of some boxes.
func (p *part) cells(boxes []box) (cells []cell) {
	const sliver = 1e-10
	c := p.clauses[p.clause]
	var constraints []*expr.Expr
	for _, e := range c.Equations {
		constraints = append(constraints, e, expr.Neg(e))
	}
	for _, limit := range c.Limits {
		constraints = append(constraints, limit.Expr)
	}
	possible, whole := expr.Feasible(p.domain.Box(), constraints...), p.domain.Box()
	for _, b := range boxes {
		p.tree.Meeting(b.Box, func(i int) {
			common, near := slices.Clone(b.Box), slices.Clone(b.Box)
			for axis, s := range p.tiles[i] {
				common[axis] = expr.Span{Low: max(s.Low, b.Box[axis].Low), High: min(s.High, b.Box[axis].High)}
				if common[axis].Width() <= sliver*min(s.Width(), b.Box[axis].Width())+rounding*max(math.Abs(s.Low), math.Abs(s.High)) {
					return
				}
				slack := geometry.Tolerance * whole[axis].Width()
				near[axis] = expr.Span{Low: common[axis].Low - slack, High: common[axis].High + slack}
			}
			if possible(near) {
				cells = append(cells, cell{part: p, box: common, degree: b.degree})
			}
		})
	}
	return cells
}

// halves returns the cell, whose rules have this error, halved along each axis. It is nil if the cell is too small, or if
// halving towards infinity only magnifies what the model leaves there.
func (c cell) halves(found float64) []cell {
	worse := c.before > 0 && found > c.before
	c.before = found
	cells := []cell{c}
	for axis, s := range c.box {
		if a := c.domain.Axes[axis]; worse && a.Infinite() && (s.Low == a.Low || s.High == a.High) {
			return nil
		}
		// Towards infinity an integrand falls only to the solution's error, whose integral would grow with each halving.
		a := c.domain.Axes[axis]
		if s.Width() < c.geometry.LeastWidth(axis) || (a.AtInfinity(s.Low) || a.AtInfinity(s.High)) && s.Width() < a.Tails.Length/16 {
			continue
		}
		for i := range cells {
			other := c
			cells[i].box, other.box = mesh.Cut(cells[i].box, axis, s.At(0.5))
			cells = append(cells, other)
		}
	}
	if len(cells) == 1 {
		return nil
	}
	return cells
}

func (c cell) key() string { return fmt.Sprintf("%p %v %d", c.part, c.box, c.degree) }

// rules returns two rules for the cell's part of the place, of which the second is the finer.
func (c cell) rules() (rules [2]expr.Points) {
	list := c.geometry.Parts([]expr.Box{c.box})[0]
	for k := range rules {
		if len(list) == 0 {
			break
		}
		for i := range list {
			for axis := range c.box {
				list[i].Degrees[axis] = c.degree + k*moreDegrees
			}
		}
		var sets []expr.Points
		for _, own := range c.geometry.Cells(list, c.surface) {
			if !c.surface {
				for _, s := range c.box {
					floats.Scale(s.Width(), own.Inside.Weight)
				}
				sets = append(sets, c.selected(own.Inside))
				continue
			}
			for _, surface := range own.Boundary {
				surface.Weight = surface.Areas(c.box)
				sets = append(sets, c.selected(surface.Points))
			}
		}
		rules[k] = expr.Join(sets...)
	}
	return rules
}

// selected keeps the points that are the part's.
func (p *part) selected(points expr.Points) expr.Points {
	if points.Len() == 0 {
		return points
	}
	kept := holds(p.domain, p.clauses[p.clause], p.equations[p.clause], points)
	var outer []bool
	if p.surface && (p.beyond || p.clause > 0) {
		outer = onBoundary(p.domain, points)
	}
	for earlier, c := range p.clauses[:p.clause] {
		for i, held := range holds(p.domain, c, p.equations[earlier], points) {
			kept[i] = kept[i] && (!held || c.Boundary && !outer[i])
		}
	}
	for i := range kept {
		kept[i] = kept[i] && (!p.beyond || outer[i])
	}
	return points.Keep(kept)
}

// onBoundary says for each point of a surface whether a domain ends in front of it. Periodic sides count too.
func onBoundary(d *geometry.Domain, surface expr.Points) []bool {
	outer, ahead := make([]bool, surface.Len()), expr.Points{X: expr.Zeros(len(d.Axes), surface.Len())}
	for axis, a := range d.Axes {
		for i, x := range floats.AddScaledTo(ahead.X[axis], surface.X[axis], 100*nudge*reach(d), surface.Normal[axis]) {
			outer[i] = outer[i] || x < a.Low || x > a.High
		}
	}
	for _, wall := range expr.Evaluate(expr.Values{Points: ahead}, wallsOf(d)...) {
		for i, v := range wall {
			outer[i] = outer[i] || v > 0
		}
	}
	return outer
}

// wallsOf returns what is at most zero in a domain, apart from its box.
func wallsOf(d *geometry.Domain) []*expr.Expr {
	walls := d.Inside()
	for _, b := range d.Balls {
		walls = append(walls, b.Wall())
	}
	return walls
}

func (p *part) closeEnough() float64 {
	if len(p.axes) == 3 && p.geometry.Shaped() {
		return closeAmongFacets
	}
	return closeEnough
}
