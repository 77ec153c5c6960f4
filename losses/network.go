package losses

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gopinn/gopinn/internal/jet"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/xla"
)

// pass builds the graphs of one network at one batch of points. Each channel of a jet has the shape [unit, point].
type pass struct {
	basis      *jet.Basis
	activation jet.Function
	layers     []map[models.Part]*graph.Node // Vectors are columns.

	inputs    []jet.Jet // One for each input. Most of their channels are zero, which keeps high dimensions cheap.
	affine    jet.Jet   // The first layer's Wh + b, which its scale multiplies.
	h         []units   // Each later layer's input.
	activated []jet.Activated
}

// forward returns the jet of the network's last layer.
func (p *pass) forward(inputs []jet.Jet) jet.Jet {
	p.inputs = inputs
	first := make(jet.Jet, len(p.basis.Channels))
	for i, input := range inputs {
		for c, row := range input {
			if row != nil {
				first[c] = accumulate(first[c], graph.Mul(column(p.layers[0][models.Weight], i), row))
			}
		}
	}
	first[0] = xla.Keep(graph.Add(first[0], p.layers[0][models.Bias]))
	p.h, p.affine = []units{{}}, first
	z := scaled(first, p.layers[0][models.Scale])
	for _, layer := range p.layers[1:] {
		activated := p.basis.Apply(p.activation, z)
		h := stored(activated.Jet())
		z = h.times(layer[models.Weight]).Jet
		z[0] = graph.Add(z[0], layer[models.Bias]) // The bias moves the value, and none of its derivatives.
		p.activated, p.h = append(p.activated, activated), append(p.h, h)
	}
	return z
}

// backward takes each point's gain from the last layer's jet, and returns its gain from each layer's z, as far down
// as the lowest.
func (p *pass) backward(gain jet.Jet, lowest int) []units {
	gains := make([]units, len(p.layers))
	gains[len(gains)-1] = stored(gain)
	for i := len(gains) - 1; i > lowest; i-- {
		fromH := gains[i].times(graph.Transpose(p.layers[i][models.Weight], 0, 1))
		gains[i-1] = stored(p.activated[i-1].Pull(fromH.Jet))
	}
	return gains
}

// derivative returns the gain from each of a block's parameters, of shape [parameter, point], or summed over the
// points, [parameter, 1]. Points are independent, so each is a sum over channels of products of h and the gain.
func (p *pass) derivative(b models.Block, gains []units, summed bool) *graph.Node {
	layer, h, gain := p.layers[b.Layer], p.h[b.Layer], gains[b.Layer]
	var rows *graph.Node
	switch {
	case b.Part == models.Bias:
		rows = scaled(gain.Jet[:1], layer[models.Scale])[0]
	case b.Part == models.Scale:
		rows = sumOfProducts(gain.Jet, p.affine, graph.Mul)
	case b.Part == models.Values:
		left, right := graph.Transpose(layer[models.Left], 0, 1), graph.Transpose(layer[models.Right], 0, 1)
		rows = sumOfProducts(gain.times(left).Jet, h.times(right).Jet, graph.Mul)
	case b.Layer == 0:
		var byInput []*graph.Node
		for _, input := range p.inputs {
			byInput = append(byInput, scaled(jet.Jet{sumOfProducts(gain.Jet, input, graph.Mul)}, layer[models.Scale])...)
		}
		rows = graph.Stack(byInput, 1)
	case summed:
		return graph.Reshape(gain.timesTransposed(h), -1, 1)
	default:
		rows = sumOfProducts(gain.Jet, h.Jet, func(a, b *graph.Node) *graph.Node {
			return graph.Mul(graph.InsertAxes(a, 1), graph.InsertAxes(b, 0))
		})
	}
	rows = graph.Reshape(rows, len(b.Data()), -1)
	if summed {
		return sumPoints(rows)
	}
	return rows
}

// sumOfProducts sums a product of two jets over their channels.
func sumOfProducts(a, b jet.Jet, product func(a, b *graph.Node) *graph.Node) (sum *graph.Node) {
	for c := range a {
		if a[c] != nil && b[c] != nil {
			sum = accumulate(sum, product(a[c], b[c]))
		}
	}
	return sum
}

// scaled multiplies each unit of a jet by its factor, if there are any.
func scaled(j jet.Jet, byUnit *graph.Node) jet.Jet {
	if byUnit == nil {
		return j
	}
	out := make(jet.Jet, len(j))
	for c, x := range j {
		if x != nil {
			out[c] = graph.Mul(x, byUnit)
		}
	}
	return out
}

func row(x *graph.Node, i int) *graph.Node { return graph.SliceAxis(x, 0, graph.AxisElem(i)) }

func column(x *graph.Node, i int) *graph.Node { return graph.SliceAxis(x, 1, graph.AxisElem(i)) }

func sumPoints(x *graph.Node) *graph.Node { return graph.Reshape(graph.ReduceSum(x, 1), -1, 1) }

func accumulate(sum, x *graph.Node) *graph.Node {
	if sum == nil {
		return x
	}
	return graph.Add(sum, x)
}
