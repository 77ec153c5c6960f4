package models

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// Tree returns an index of the patches' boxes.
func (p *Patches) Tree() *expr.BoxTree {
	boxes := make([]expr.Box, len(p.List))
	for i := range p.List {
		boxes[i] = p.List[i].Box
	}
	return expr.NewBoxTree(boxes)
}

// read returns the expressions of the patches' own formulas, which assemble has checked.
func (p *Patches) read(formulas []expr.Formula) (es []*expr.Expr) {
	for _, f := range formulas {
		e, err := f.Expr(len(p.Coordinates))
		if err != nil {
			panic(err)
		}
		es = append(es, e)
	}
	return es
}

// Locate returns, by patch, which of the points lie in it. A point that lies in none, or in one that lacks any of the
// fields, goes to the nearest that has them.
func (p *Patches) Locate(points expr.Points, fields ...int) [][]int {
	const block = 4096
	interfaces, tree, owners := p.read(p.Interfaces), p.Tree(), make([]int, points.Len())
	xla.Parallel((len(owners)+block-1)/block, func(b int) {
		x, levels := make([]float64, len(points.X)), make([]func([]float64) float64, len(interfaces))
		onItsSides := func(patch int) bool {
			for k, side := range p.List[patch].Sides {
				if side == 0 {
					continue
				}
				if levels[k] == nil {
					levels[k] = expr.Scalar(interfaces[k])
				}
				if float64(side)*levels[k](x) < 0 {
					return false
				}
			}
			return true
		}
		for i := b * block; i < min((b+1)*block, len(owners)); i++ {
			for axis := range x {
				x[axis] = points.X[axis][i]
			}
			if owners[i] = max(tree.Nearest(x, onItsSides), 0); !p.Has(&p.List[owners[i]], fields...) {
				owners[i] = max(tree.Nearest(x, func(patch int) bool { return p.Has(&p.List[patch], fields...) }), 0)
			}
		}
	})
	found := make([][]int, len(p.List))
	for i, patch := range owners {
		found[patch] = append(found[patch], i)
	}
	return found
}

// Covers says which of the points lie in the domain on which the patches were found.
func (p *Patches) Covers(points expr.Points) []bool {
	if p.Evolution != nil {
		return p.coversInTime(points)
	}
	covered, tree := make([]bool, points.Len()), p.Tree()
	walls := expr.Evaluate(expr.Values{Points: points}, p.read(p.Walls)...)
	for i := range covered {
		var point expr.Box
		for _, x := range points.At(i) {
			point = append(point, expr.Span{Low: x, High: x})
		}
		if !slices.ContainsFunc(walls, func(wall []float64) bool { return !(wall[i] <= 0) }) {
			tree.Meeting(point, func(int) { covered[i] = true })
		}
	}
	return covered
}

// EvaluatePatches returns the values at the points of expressions of the fields, their derivatives and the unknowns.
// They are NaN at a time that no window holds, and where a field does not exist.
func (m *Model) EvaluatePatches(problem *pde.Problem, points expr.Points, es ...*expr.Expr) ([][]float64, error) {
	if err := m.Patches.fit(problem); err != nil {
		return nil, fmt.Errorf("the model is not this experiment's: %s", err.Error())
	}
	return problem.ByRegion(points, m.UnknownValues(), es, func(points expr.Points, fields []int, es []*expr.Expr) ([][]float64, error) {
		return m.evaluate(problem, points, fields, es), nil
	})
}

// evaluate is EvaluatePatches on the patches that have some fields.
func (m *Model) evaluate(problem *pde.Problem, points expr.Points, fields []int, es []*expr.Expr) [][]float64 {
	program, values, unknowns := expr.Compile(problem.Partials(es...)...), expr.Zeros(len(es), points.Len()), m.UnknownValues()
	for _, column := range values {
		floats.AddConst(math.NaN(), column)
	}
	var batches []batch
	if e := m.Evolution(); e == nil {
		batches = m.Patches.batches(points, fields)
	} else if points.Len() > 0 {
		batches = m.Patches.batchesInTime(points, e.Times(problem, points), fields)
	}
	xla.Parallel(len(batches), func(i int) {
		b, at := batches[i], points.Take(batches[i].indices)
		for k, column := range program.Run(expr.Values{Points: at, Unknowns: unknowns, Field: b.fields(at)}) {
			for j, index := range b.indices {
				values[k][index] = column[j]
			}
		}
	})
	return values
}

// batchSize is so many points that their table stays in the cache.
const batchSize = 512

// batch is some of the points, and the way to the fields at them.
type batch struct {
	indices []int
	fields  func(at expr.Points) fieldValues
}

type fieldValues = func(field int, d expr.Derivative) []float64

// batches divides the points by patch.
func (p *Patches) batches(points expr.Points, wanted []int) (batches []batch) {
	for i, all := range p.Locate(points, wanted...) {
		patch := &p.List[i]
		fields := func(at expr.Points) fieldValues {
			table := legendre.NewTable(patch.Frame, patch.Degrees, at)
			return func(field int, d expr.Derivative) []float64 {
				return table.Evaluate(p.Terms(patch, field), patch.Coefficients[field], legendre.Orders(d))
			}
		}
		for indices := range slices.Chunk(all, batchSize) {
			batches = append(batches, batch{indices, fields})
		}
	}
	return batches
}

// UnknownValues returns the unknowns' values in order.
func (m *Model) UnknownValues() (values []float64) {
	for _, u := range m.Constants {
		values = append(values, u.Value)
	}
	return values
}
