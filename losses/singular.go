package losses

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/xla"
)

// viaDense says that the Jacobian by the singular values is found from that by all the weights. For so small a model
// that costs less than compiling graphs of its own, and those of the dense model are usually compiled already.
func (l *Loss) viaDense() bool {
	const mostParameters = 1000
	return l.model.Train == models.Sigma && l.model.Parameters() <= mostParameters
}

// bySingularValues returns the derivative of a dense model's θ by a factored one's, with a row for each of the latter.
// A singular value moves its matrix by the outer product of its two vectors.
func bySingularValues(m, dense *models.Model) (chain []float64) {
	columns, offset := len(dense.Theta()), 0
	row := func() []float64 {
		chain = append(chain, make([]float64, columns)...)
		return chain[len(chain)-columns:]
	}
	for _, b := range dense.Blocks() {
		if !b.Trained {
			continue
		}
		l := m.Networks[b.Network].Layers[b.Layer]
		for k := 0; k < len(l.Sigma) && b.Part == models.Weight; k++ {
			weights := row()[offset:]
			for i := range l.Out {
				for j := range l.In {
					weights[i*l.In+j] = l.U[i*len(l.Sigma)+k] * l.V[j*len(l.Sigma)+k]
				}
			}
		}
		offset += len(b.Data())
	}
	for k := range m.Constants {
		row()[offset+k] = 1
	}
	return chain
}

// denseJacobian returns a function like batch.compute for the Jacobian, which goes by way of the dense model, and what frees it.
func (l *Loss) denseJacobian(theta []float64) (compute func(batch, xla.Array) []xla.Array, free func()) {
	l.model.SetTheta(theta)
	dense, device := l.model.Dense(), l.backend.Graphs
	flat, rows := pack(dense, true), bySingularValues(l.model, dense)
	model, chain := device.Put(l.dtype, flat, len(flat)), device.Put(l.dtype, rows, len(theta), len(rows)/len(theta))
	return func(b batch, _ xla.Array) []xla.Array {
		b.program = new(*b.program)
		b.model = dense
		blocks := b.compute(jacobian, model)
		for k, block := range blocks {
			blocks[k] = device.Run("chain", func(in []*graph.Node) []*graph.Node { return []*graph.Node{graph.MatMul(in[0], in[1])} }, chain, block)[0]
			xla.Free(block)
		}
		return blocks
	}, func() { xla.Free(model, chain) }
}
