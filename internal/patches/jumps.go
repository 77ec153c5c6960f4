package patches

import (
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// continuity is what must be continuous across a face, as each of its sides has it.
type continuity struct {
	jumps [2][]*form
	// tangential is the derivatives along a flat face that a mixed derivative puts into the flux across it. They follow
	// from the jumps, but their means do not follow from the jumps' means, and so the flux would leak.
	tangential []*form
}

// mixed is the equations of a zone with a field standing in for each flux that jumps, and then those fields' definitions.
type mixed struct {
	*pde.Problem
	residuals []*expr.Expr
}

func (s *Solver) mixedOf(z *zone) mixed {
	m := mixed{Problem: s.problem}
	for _, t := range z.holding {
		residuals := t.Residuals
		if t.Mixed != nil {
			residuals = t.Mixed
		}
		for _, residual := range residuals {
			m.residuals = append(m.residuals, operatorOf(residual))
		}
	}
	for k, flux := range slices.Backward(m.Fluxes) {
		if m.holds(pde.FirstFlux + k) {
			m.residuals = append(m.residuals, expr.Sub(expr.FieldValue(pde.FirstFlux+k, ""), flux))
		}
	}
	m.residuals = m.Partials(m.residuals...)
	return m
}

// fieldOf returns the field of a leaf, which may be a rate of change or a stand-in.
func (m mixed) fieldOf(e *expr.Expr) int {
	if e.Index >= pde.FirstFlux {
		return e.Index
	}
	return e.Index % len(m.Fields)
}

func (m mixed) holds(field int) bool {
	return slices.ContainsFunc(expr.Leaves(expr.OpField, m.residuals...), func(e *expr.Expr) bool { return m.fieldOf(e) == field })
}

// orders raises each field's orders to its highest derivatives along each axis. An equation that differentiates a flux
// along an axis is a balance of fluxes across it, and needs one derivative less of everything to be continuous.
func (m mixed) orders(orders map[int]legendre.Index) {
	for _, residual := range m.residuals {
		leaves, balanced := expr.Leaves(expr.OpField, residual), legendre.Index{}
		for _, e := range leaves {
			for _, axis := range e.Derivative.Axes() {
				if e.Index >= pde.FirstFlux {
					balanced[axis] = 1
				}
			}
		}
		for _, e := range leaves {
			own := orders[m.fieldOf(e)]
			for axis, order := range legendre.Orders(e.Derivative) {
				own[axis] = max(own[axis], order-balanced[axis])
			}
			orders[m.fieldOf(e)] = own
		}
	}
}

// continuityOf returns that of a face between two zones, whose normal lies in these axes. Without it the equations would
// hold a delta function there. It is each field's normal derivatives below its order, and each equation's normal flux
// of what that leaves: a flux that jumps, or a field whose order depends on the direction, as a vector's component does.
func (s *Solver) continuityOf(zones [2]*zone, axes []int) continuity {
	type key struct {
		zones [2]*zone
		axes  string
	}
	return once(&s.zones, key{zones, fmt.Sprint(axes)}, func() (c continuity) {
		if len(axes) == 0 {
			return c
		}
		p, near, far, orders := s.problem, s.mixedOf(zones[0]), s.mixedOf(zones[1]), map[int]legendre.Index{}
		for field, own := range constantAlong(p) {
			orders[field] = own
		}
		near.orders(orders)
		far.orders(orders)
		shared := func(field int) bool {
			if field >= pde.FirstFlux {
				return near.holds(field) && far.holds(field)
			}
			return zones[0].has[field] && zones[1].has[field]
		}
		least := func(field int) int {
			return orders[field][slices.MinFunc(axes, func(a, b int) int { return orders[field][a] - orders[field][b] })]
		}
		var jumps []*expr.Expr
		for _, field := range slices.Concat(appendRange(nil, 0, len(p.Fields)), appendRange(nil, pde.FirstFlux, len(p.Fluxes))) {
			for k, e := 0, expr.FieldValue(field, ""); k < max(least(field), s.smoothOrders(field, axes)) && shared(field); k++ {
				jumps, e = append(jumps, e), s.alongNormal(e, axes)
			}
		}
		for _, residual := range near.residuals {
			var flux []*expr.Expr
			for _, e := range expr.Leaves(expr.OpField, residual) {
				along, field := e.Derivative.Axes(), near.fieldOf(e)
				across := slices.DeleteFunc(slices.Clone(along), func(axis int) bool { return !slices.Contains(axes, axis) })
				if len(across) > least(field) && shared(field) {
					k := slices.Index(along, across[0])
					lower := expr.FieldValue(e.Index, expr.Partial(slices.Delete(slices.Clone(along), k, k+1)...))
					flux = append(flux, expr.Mul(expr.Normal(across[0]), expr.Mul(expr.PartialBy(residual, e), lower)))
				}
			}
			if flux != nil {
				jumps = append(jumps, expr.Sum(flux))
			}
		}
		for side, inward := range []float64{-1, 1} {
			for _, e := range s.withFluxes(jumps, inward) {
				c.jumps[side] = append(c.jumps[side], newForm(p, nil, e))
			}
		}
		if len(axes) == 1 {
			c.tangential = tangentialJumps(p, axes[0], func(l leaf) bool { return shared(l.field) && l.orders[axes[0]] < least(l.field) })
		}
		return c
	})
}

// withFluxes puts in place of the stand-ins their fluxes, as those are just beside a face, along the normal or against it.
func (s *Solver) withFluxes(es []*expr.Expr, direction float64) []*expr.Expr {
	// A test may be some way from the face that stands for it. Anything else moves only past rounding.
	const besideTest, besideFormula = 4e-9, 1e-13
	var beside func(share float64) func(*expr.Expr) *expr.Expr
	beside = func(share float64) func(*expr.Expr) *expr.Expr {
		return func(e *expr.Expr) *expr.Expr {
			switch {
			case (e.Op == expr.OpLess || e.Op == expr.OpLessEqual) && share != besideTest:
				return expr.Replace(beside(besideTest), e)[0]
			case e.Op != expr.OpCoordinate:
				return nil
			}
			span := s.whole[e.Index]
			return expr.Add(e, expr.Mul(expr.Number(direction*(share*span.Width()+1e-14*max(math.Abs(span.Low), math.Abs(span.High)))), expr.Normal(e.Index)))
		}
	}
	var fluxes []*expr.Expr
	resolve := func(moved bool) func(e *expr.Expr) *expr.Expr {
		return func(e *expr.Expr) *expr.Expr {
			if e.Op != expr.OpField || e.Index < pde.FirstFlux {
				return nil
			}
			flux := s.differentiate(fluxes[e.Index-pde.FirstFlux], e.Derivative)
			if moved {
				return expr.Replace(beside(besideFormula), flux)[0]
			}
			return flux
		}
	}
	for _, flux := range s.problem.Fluxes {
		fluxes = append(fluxes, expr.Replace(resolve(false), flux)[0])
	}
	return expr.Replace(resolve(true), es...)
}

// differentiate returns a derivative of an expression, which may hold rates of change.
func (s *Solver) differentiate(e *expr.Expr, d expr.Derivative) *expr.Expr {
	p := *s.problem
	p.Fields = slices.Concat(p.Fields, p.Fields)
	return p.Differentiate(e, d)
}

// alongNormal differentiates an expression that is linear in the fields along the normal, which it holds fixed.
func (s *Solver) alongNormal(e *expr.Expr, axes []int) *expr.Expr {
	return expr.SumOver(axes, func(axis int) *expr.Expr {
		return expr.Mul(expr.Normal(axis), expr.Replace(func(node *expr.Expr) *expr.Expr {
			switch {
			case node.Op != expr.OpField:
				return nil
			case node.Index >= pde.FirstFlux:
				return expr.FieldValue(node.Index, expr.Partial(append(node.Derivative.Axes(), axis)...))
			}
			return s.differentiate(node, expr.Partial(axis))
		}, e)[0])
	})
}

// tangentialJumps returns those of the derivatives in a flux across an axis that are along the face, and continuous.
func tangentialJumps(p *pde.Problem, across int, continuous func(leaf) bool) (forms []*form) {
	seen := map[leaf]bool{}
	for _, e := range expr.Leaves(expr.OpField, equationsOf(p)...) {
		orders := legendre.Orders(e.Derivative)
		for _, lower := range (legendre.Index{orders.Sum(), orders.Sum(), orders.Sum()}).Terms() {
			l := leaf{field: leafOf(p, e.Index, "").field, orders: lower}
			if lower[across] < orders[across] && lower[across] < lower.Sum() && lower[0] <= orders[0] && lower[1] <= orders[1] && lower[2] <= orders[2] && !seen[l] && continuous(l) {
				seen[l], forms = true, append(forms, newForm(p, nil, expr.FieldValue(l.field, expr.Partial(lower.Axes()...))))
			}
		}
	}
	return forms
}
