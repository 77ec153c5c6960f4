package losses

import (
	"math"

	"github.com/gomlx/compute/dtypes"

	"github.com/gopinn/gopinn/internal/jet"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// batch is some of a term's points, on the device.
type batch struct {
	*program
	term   int
	inputs []xla.Array // All of the program's but the first.
	// The batch gives count rows for each residual: those of residual k begin at row + k·stride.
	row, count, stride int
}

// batcher cuts one term's points into batches.
type batcher struct {
	*program
	dtype dtypes.DType
	// exprs are what a batch needs from Go: the formula's columns, then each network's inputs by channel.
	exprs []*pde.Expr
}

func newBatcher(g *program, p *pde.Problem, dtype dtypes.DType) batcher {
	b := batcher{program: g, dtype: dtype, exprs: append([]*pde.Expr{}, g.columns...)}
	for i, basis := range g.bases {
		if basis != nil {
			b.exprs = append(b.exprs, inputJets(p, g.model.Networks[i], basis)...)
		}
	}
	return b
}

// inputJets returns each derivative of each of a network's scaled inputs.
func inputJets(p *pde.Problem, n models.Network, basis *jet.Basis) (exprs []*pde.Expr) {
	for _, in := range n.Inputs {
		e, err := p.Parse(in.Expression)
		if err != nil {
			panic(err)
		}
		e = pde.Div(pde.Sub(e, pde.Number(in.Centre)), pde.Number(in.Radius))
		for _, d := range basis.Channels {
			exprs = append(exprs, p.Differentiate(e, d))
		}
	}
	return exprs
}

// Inputs returns the scaled inputs of a network at some points, by input.
func Inputs(p *pde.Problem, n models.Network, points pde.Points) [][]float64 {
	return pde.Evaluate(pde.Values{Points: points}, inputJets(p, n, jet.NewBasis(nil, nil))...)
}

// put returns a batch of the points, each residual times its factor. Up to size it is filled with copies of the last
// point, which have no weight.
func (b batcher) put(points pde.Points, size int, factors []float64) batch {
	count := points.Len()
	table := make([]float64, len(factors)*size, (len(factors)+len(b.exprs))*size)
	for k, factor := range factors {
		for i := range count {
			table[k*size+i] = factor
			if points.Weight != nil {
				table[k*size+i] *= points.Weight[i]
			}
		}
	}
	for _, column := range pde.Evaluate(pde.Values{Points: points}, b.exprs...) {
		table = append(table, column...)
		for range size - count {
			table = append(table, column[count-1])
		}
	}
	out := batch{program: b.program, count: count}
	if b.integral {
		out.count = 1
	}
	put := func(values []float64, dims ...int) {
		out.inputs = append(out.inputs, b.device.Put(b.dtype, values, dims...))
	}
	put(append(append([]float64{}, b.numbers...), math.NaN()), len(b.numbers)+1, 1) // No array may be empty.
	take := func(rows int) (values []float64) {
		values, table = table[:rows*size], table[rows*size:]
		return values
	}
	rows := len(factors) + len(b.columns)
	put(take(rows), rows, size)
	for i, basis := range b.bases {
		if basis != nil {
			inputs := len(b.model.Networks[i].Inputs)
			put(take(inputs*len(basis.Channels)), inputs, len(basis.Channels), size)
		}
	}
	return out
}

// compute runs the batch's program on a packed model.
func (b batch) compute(want output, model xla.Array, more ...xla.Array) []xla.Array {
	return b.run(want, append(append([]xla.Array{model}, b.inputs...), more...))
}

// work returns the cost of compute, in Loss.Work's units.
func (b batch) work(want output, trained int) float64 {
	points, passes, sum := float64(b.inputs[1].Dims()[1]), 1.0, 2e-5
	if want != residuals {
		passes = 3
	}
	if want == jacobian {
		passes += 2 * float64(len(b.residuals)-1)
		sum += points * float64(trained*len(b.residuals)) / 1e9
	}
	for _, basis := range b.bases {
		if basis != nil {
			sum += passes * points * float64(len(basis.Channels)*b.model.Parameters()) / 1.1e10
		}
	}
	return sum
}

// store copies the batch's residuals to their rows of r, and frees them.
func (b batch) store(r []float64, computed xla.Array) {
	defer xla.Free(computed)
	values, width := computed.View(), computed.Dims()[1]
	for k := range b.residuals {
		copy(r[b.row+k*b.stride:][:b.count], values[k*width:])
	}
}
