package patches

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// unknownFunctions returns the fields that are left when each equation takes one. It takes that of the most coordinates
// and the highest derivative. A condition on the slope of a field of one coordinate is its equation too.
func unknownFunctions(p *pde.Problem) (functions []int) {
	equations := equationsOf(p)
	if least, _ := p.Surplus(); least >= 0 || len(equations) >= len(p.Fields) {
		return nil
	}
	cost := expr.Zeros(len(equations), len(p.Fields))
	for k, equation := range equations {
		for _, e := range expr.Leaves(expr.OpField, equation) {
			cost[k][e.Index] = min(cost[k][e.Index], -float64(10*len(p.Fields[e.Index].Axes)+e.Derivative.Order()))
		}
	}
	var taken []int
	if len(cost) > 0 {
		taken = assign(cost)
	}
	for t := range p.Terms {
		for _, e := range expr.Leaves(expr.OpField, p.Terms[t].Residuals...) {
			if p.Terms[t].Kind == pde.Condition && e.Derivative.Order() > 0 && len(p.Fields[e.Index].Axes) == 1 && p.Dimension(&p.Terms[t]) > 0 &&
				!slices.ContainsFunc(expr.Leaves(expr.OpField, equations...), func(o *expr.Expr) bool { return o.Index == e.Index }) {
				taken = append(taken, e.Index)
			}
		}
	}
	for field := range p.Fields {
		if !slices.Contains(taken, field) {
			functions = append(functions, field)
		}
	}
	return functions
}

// roughness returns the forms whose mean square is that of a derivative of a field along some axes, from its derivatives
// of an order. A wave as long as the domain has about the roughness of its amplitude.
func (s *Solver) roughness(field int, of legendre.Index, axes []int, order int) []*form {
	return once(&s.zones, fmt.Sprint("roughness", field, of, axes, order), func() (forms []*form) {
		for _, orders := range (legendre.Index{order, order, order}).Only(axes).Terms() {
			factor := slopeShare
			if orders.Sum() == order { // The multinomial coefficient makes it the same in every direction.
				factor = math.Sqrt(float64(combin.Binomial(order, orders[0]) * combin.Binomial(order-orders[0], orders[1])))
			} else if orders.Sum() != 1 {
				continue
			}
			along := slices.Concat(orders.Axes(), of.Axes())
			for _, axis := range along {
				factor *= s.whole[axis].Width() / (2 * math.Pi)
			}
			forms = append(forms, newForm(s.problem, &pde.Term{Kind: pde.Data}, expr.Mul(expr.Number(factor), expr.FieldValue(field, expr.Partial(along...)))))
		}
		return forms
	})
}

// addSmoothing adds the rows that smooth the unknown functions. Where the other fields are smoothed too, it is only on
// the walls that have no condition, whose values are unknown functions in all but name.
func (y *system) addSmoothing() {
	add := func(c *cell, points expr.Points, across, field int, forms []*form) *site {
		q := projection(points, c.Degrees.Only(y.problem.Fields[field].Axes), across, func(legendre.Index) float64 { return 1 })
		q.measure = y.side(c.Box, across)
		return c.add(q, points, 1, y.newBlocks(forms, q.rows()))
	}
	orders := ordersOf(y.problem)
	y.bare = map[*site]wall{}
	for i := range y.cells {
		c := &y.cells[i]
		for _, field := range c.fields() {
			axes := y.problem.Fields[field].Axes
			if slices.Contains(y.fitting.functions, field) {
				add(c, c.Collocation, -1, field, y.roughness(field, legendre.Index{}, axes, smoothness))
				continue
			}
			for _, surface := range c.Boundary {
				w := y.wallOf(i, surface)
				if y.fitting.Roughness[field] == 0 || w.given > 0 {
					continue
				}
				along := slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return surface.Flat && axis == surface.Axis })
				var rate legendre.Index
				forms := y.roughness(field, rate, along, wallSmoothness)
				for rate[w.Axis] = 1; y.starts(w) && rate[w.Axis] < orders[field][w.Axis]; rate[w.Axis]++ {
					forms = slices.Concat(forms, y.roughness(field, rate, along, wallSmoothness))
				}
				y.bare[add(c, surface.Points, surface.Axis, field, forms)] = w
			}
		}
	}
}

// starts says that a wall is the start of the time.
func (y *system) starts(w wall) bool {
	return w.Flat && w.Axis == y.problem.Domain.Time() && w.Normal[w.Axis][w.point] < 0
}

// open says that a wall has no condition and needs one, so that a fit must find its values.
func (l *linear) open(w wall) bool {
	if l.fitting == nil || len(l.whole) == 1 || w.given > 0 || w.measure < leastWall {
		return false
	}
	if l.starts(w) || !l.square() {
		return l.starts(w)
	}
	needed, _ := l.needed(w)
	return needed > 0
}

// hasOpenWall says that a fit's first patches have one.
func hasOpenWall(p *pde.Problem, prior []models.Output, first *models.Model) (bool, error) {
	if len(p.Domain.Axes) == 1 {
		return false, nil
	}
	s, err := New(nil, p, prior)
	if err != nil {
		return false, err
	}
	s.use(first)
	y, err := s.systemOf(first.Patches)
	if err != nil {
		return false, err
	}
	l := y.linearise(columnsOf(first), 1)
	for i, c := range l.cells {
		if l.finite() && slices.ContainsFunc(c.Boundary, func(surface mesh.Surface) bool { return l.open(l.wallOf(i, surface)) }) {
			return true, nil
		}
	}
	return false, nil
}

// smoothOrders returns how many of a field's derivatives across a face must be continuous for it to have a roughness.
func (s *Solver) smoothOrders(field int, axes []int) int {
	if s.fitting == nil || !slices.Contains(s.fitting.functions, field) ||
		!slices.ContainsFunc(axes, func(axis int) bool { return slices.Contains(s.problem.Fields[field].Axes, axis) }) {
		return 0
	}
	return smoothness
}
