package losses

import (
	"slices"

	"github.com/gomlx/compute/dtypes"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// Predict returns the values at the points of expressions of a model's fields, their derivatives and its unknowns. A field
// is NaN where it does not exist.
func Predict(b *xla.Backend, m *models.Model, p *pde.Problem, points expr.Points, es ...*expr.Expr) (values [][]float64, err error) {
	defer xla.Recover(&err)
	if m.Patches != nil && points.Len() > 0 {
		return m.EvaluatePatches(p, points, es...)
	}
	return p.ByRegion(points, m.UnknownValues(), es, func(points expr.Points, _ []int, es []*expr.Expr) ([][]float64, error) {
		return predictNetwork(b, m, p, points, es), nil
	})
}

func predictNetwork(b *xla.Backend, m *models.Model, p *pde.Problem, points expr.Points, es []*expr.Expr) [][]float64 {
	count, size := points.Len(), b.BatchSize(0, m.Widest())
	if count == 0 || len(es) == 0 {
		return make([][]float64, len(es))
	}
	points.Weight, points.Group = nil, 0
	g := newProgram(b.Graphs, m, p, es, false)
	flat := pack(m, false)
	model := b.Graphs.Put(dtypes.Float64, flat, len(flat))
	defer xla.Free(model)
	all := make([]float64, len(es)*count)
	xla.Parallel((count+size-1)/size, func(i int) {
		batch := g.put(dtypes.Float64, points.Slice(i*size, min((i+1)*size, count)), size, slices.Repeat([]float64{1}, len(es)))
		defer xla.Free(batch.inputs...)
		batch.row, batch.stride = i*size, count
		batch.store(all, batch.compute(residuals, model)[0])
	})
	return slices.Collect(slices.Chunk(all, count))
}
