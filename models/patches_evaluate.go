package models

import (
	"slices"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// Tree returns an index of the patches' boxes.
func (p *Patches) Tree() *expr.BoxTree {
	boxes := make([]expr.Box, len(p.List))
	for i := range p.List {
		boxes[i] = p.List[i].Box
	}
	return expr.NewBoxTree(boxes)
}

// Locate returns, by patch, which of the points lie in it. A point that lies in none goes to the nearest.
func (p *Patches) Locate(problem *pde.Problem, points expr.Points) ([][]int, error) {
	var interfaces []*expr.Expr
	for _, text := range p.Interfaces {
		e, err := problem.Parse(text)
		if err != nil {
			return nil, err
		}
		interfaces = append(interfaces, e)
	}
	levels, tree := expr.Evaluate(expr.Values{Points: points}, interfaces...), p.Tree()
	found, x := make([][]int, len(p.List)), make([]float64, len(points.X))
	for i := range points.Len() {
		for axis := range x {
			x[axis] = points.X[axis][i]
		}
		patch := tree.Nearest(x, func(patch int) bool {
			for k, side := range p.List[patch].Sides {
				if float64(side)*levels[k][i] < 0 {
					return false
				}
			}
			return true
		})
		patch = max(patch, 0)
		found[patch] = append(found[patch], i)
	}
	return found, nil
}

// Partials rewrites expressions with each Laplacian as its second derivatives, which a polynomial gives as cheaply.
func Partials(problem *pde.Problem, es ...*expr.Expr) []*expr.Expr {
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpField || e.Derivative != expr.Laplacian {
			return nil
		}
		return expr.SumOver(problem.Domain.Space(), func(axis int) *expr.Expr { return expr.FieldValue(e.Index, expr.Partial(axis, axis)) })
	}, es...)
}

// EvaluatePatches returns the values at the points of expressions of the fields, their derivatives and the unknowns.
func (m *Model) EvaluatePatches(problem *pde.Problem, points expr.Points, es ...*expr.Expr) ([][]float64, error) {
	const block = 512 // The table of so many points stays in the cache.
	found, err := m.Patches.Locate(problem, points)
	if err != nil {
		return nil, err
	}
	program, values := expr.Compile(Partials(problem, es...)...), expr.Zeros(len(es), points.Len())
	at := expr.Values{Unknowns: m.UnknownValues()}
	for i, all := range found {
		patch := &m.Patches.List[i]
		for indices := range slices.Chunk(all, block) {
			at.Points = points.Take(indices)
			table := legendre.NewTable(patch.Frame, patch.Degrees, at.Points)
			at.Field = func(field int, d expr.Derivative) []float64 {
				return table.Evaluate(m.Patches.Terms(patch, field), patch.Coefficients[field], legendre.Orders(d))
			}
			for k, column := range program.Run(at) {
				for j, index := range indices {
					values[k][index] = column[j]
				}
			}
		}
	}
	return values, nil
}

// UnknownValues returns the unknowns' values in order.
func (m *Model) UnknownValues() (values []float64) {
	for _, u := range m.Constants {
		values = append(values, u.Value)
	}
	return values
}
