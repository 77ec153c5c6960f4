package losses

import (
	"slices"

	"github.com/gomlx/compute/dtypes"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// batch is some of a term's points, on the device.
type batch struct {
	*program
	size   int         // Its points, with the filling.
	inputs []xla.Array // All of the program's but the first.
	// The batch gives count rows for each residual: those of residual k begin at row + k·stride.
	row, count, stride int
}

// rowCount returns how many rows the batch gives in all.
func (b batch) rowCount() int { return b.count * len(b.residuals) }

// inputJets returns each derivative of each of a network's scaled inputs.
func inputJets(p *pde.Problem, n models.Network, channels []expr.Derivative) (jets [][]*expr.Expr) {
	for _, in := range n.Inputs {
		e, err := p.ParseInput(in.Expression)
		if err != nil {
			panic(err)
		}
		e = expr.Div(expr.Sub(e, expr.Number(in.Centre)), expr.Number(in.Radius))
		var derivatives []*expr.Expr
		for _, d := range channels {
			derivatives = append(derivatives, p.Differentiate(e, d))
		}
		jets = append(jets, derivatives)
	}
	return jets
}

// Inputs returns the scaled inputs of a network at some points, by input.
func Inputs(p *pde.Problem, n models.Network, points expr.Points) [][]float64 {
	return expr.Evaluate(expr.Values{Points: points}, slices.Concat(inputJets(p, n, []expr.Derivative{""})...)...)
}

// put returns a batch of the points, each residual times its factor. Up to size it is filled with copies of the last
// point, which have no weight.
func (g *program) put(dtype dtypes.DType, points expr.Points, size int, factors []float64) batch {
	count, rows := points.Len(), len(factors)+len(g.rows)
	table := make([]float64, len(factors)*size, rows*size)
	for k, factor := range factors {
		for i := range count {
			table[k*size+i] = factor
			if points.Weight != nil {
				table[k*size+i] *= points.Weight[i]
			}
		}
	}
	for _, column := range expr.Evaluate(expr.Values{Points: points}, g.rows...) {
		table = append(table, column...)
		for range size - count {
			table = append(table, column[count-1])
		}
	}
	if g.integral {
		count = 1
	}
	numbers := append(slices.Clone(g.numbers), 0) // No array may be empty.
	inputs := []xla.Array{g.device.Put(dtype, numbers, len(numbers), 1), g.device.Put(dtype, table, rows, size)}
	return batch{program: g, inputs: inputs, size: size, count: count}
}

// compute runs the batch's program on a packed model.
func (b batch) compute(want output, model xla.Array, more ...xla.Array) []xla.Array {
	name, build := b.graph(want)
	return b.device.Run(name, build, slices.Concat([]xla.Array{model}, b.inputs, more)...)
}

// work returns the cost of compute, in Loss.Work's units.
func (b batch) work(want output, trained int) float64 {
	points, passes, sum := float64(b.size), 1.0, 2e-5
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
