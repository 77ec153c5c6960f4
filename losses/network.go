package losses

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gopinn/gopinn/internal/jet"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/xla"
)

// A layer's jet is one node of shape [unit, channel, point].

// pass builds the graphs of one network at one batch of points.
type pass struct {
	basis      *jet.Basis
	activation jet.Function
	layers     []map[models.Part]*graph.Node // Vectors are columns.

	h, affine []*graph.Node // Each layer's input h, and its Wh + b. That times the layer's scale is z.
	activated []jet.Activated
}

// forward returns the jet of the network's last layer.
func (p *pass) forward(h *graph.Node) *graph.Node {
	for i, layer := range p.layers {
		// The bias moves the value, and none of its derivatives.
		value := make([]float64, len(p.basis.Channels))
		value[0] = 1
		bias := graph.Mul(graph.InsertAxes(layer[models.Bias], -1), graph.Reshape(graph.ConstAs(h, value), 1, len(value), 1))
		affine := xla.Keep(graph.Add(linear(layer[models.Weight], h), bias))
		p.h, p.affine = append(p.h, h), append(p.affine, affine)
		if h = scaled(affine, layer[models.Scale]); i < len(p.layers)-1 {
			p.activated = append(p.activated, p.basis.Apply(p.activation, channels(h)))
			h = xla.Keep(graph.Stack(p.activated[i].Jet(), 1))
		}
	}
	return h
}

// backward takes each point's gain from the last layer's jet, and returns its gain from each layer's z, as far down
// as the lowest.
func (p *pass) backward(gain *graph.Node, lowest int) []*graph.Node {
	gains := make([]*graph.Node, len(p.layers))
	gains[len(gains)-1] = gain
	for i := len(gains) - 1; i > lowest; i-- {
		fromH := xla.Keep(linear(graph.Transpose(p.layers[i][models.Weight], 0, 1), gains[i]))
		gains[i-1] = xla.Keep(graph.Stack(p.activated[i-1].Pull(channels(fromH)), 1))
	}
	return gains
}

// derivative returns the gain from each of a block's parameters, of shape [parameter, point], or summed over the
// points, [parameter, 1]. Points are independent, so each is a sum over channels of products of h and the gain.
func (p *pass) derivative(b models.Block, gains []*graph.Node, summed bool) *graph.Node {
	layer, h := p.layers[b.Layer], p.h[b.Layer]
	gain := scaled(gains[b.Layer], layer[models.Scale])
	var rows *graph.Node
	switch b.Part {
	case models.Weight:
		if summed {
			return graph.Reshape(graph.Einsum("im,jm->ij", flatten(gain), flatten(h)), -1, 1)
		}
		rows = sumOfProducts(gain, h, 1, 0)
	case models.Bias:
		rows = channels(gain)[0]
	case models.Scale:
		rows = sumOfProducts(gains[b.Layer], p.affine[b.Layer], 0, 0)
	default:
		left, right := graph.Transpose(layer[models.Left], 0, 1), graph.Transpose(layer[models.Right], 0, 1)
		rows = sumOfProducts(xla.Keep(linear(left, gain)), xla.Keep(linear(right, h)), 0, 0)
	}
	if summed {
		return sumPoints(rows)
	}
	return rows
}

// sumOfProducts sums a·b over the channels, with a new axis inserted in each: different ones give an outer product.
func sumOfProducts(a, b *graph.Node, axisA, axisB int) *graph.Node {
	left, right := channels(a), channels(b)
	var sum *graph.Node
	for c := range left {
		sum = accumulate(sum, graph.Mul(graph.InsertAxes(left[c], axisA), graph.InsertAxes(right[c], axisB)))
	}
	return graph.Reshape(sum, -1, a.Shape().Dim(-1))
}

// linear applies a matrix to each channel.
func linear(w, h *graph.Node) *graph.Node {
	dims, flat := h.Shape().Dimensions, flatten(h)
	// For a narrow layer, one fused loop is three times as fast as XLA's matrix product.
	if !xla.Fuses(h) || dims[0] > 32 {
		return graph.Reshape(graph.MatMul(w, flat), -1, dims[1], dims[2])
	}
	var sum *graph.Node
	for i := range dims[0] {
		sum = accumulate(sum, graph.Mul(graph.SliceAxis(w, 1, graph.AxisElem(i)), row(flat, i)))
	}
	return graph.Reshape(sum, -1, dims[1], dims[2])
}

func channels(x *graph.Node) (j jet.Jet) {
	dims := x.Shape().Dimensions
	for c := range dims[1] {
		j = append(j, graph.Reshape(graph.SliceAxis(x, 1, graph.AxisElem(c)), dims[0], dims[2]))
	}
	return j
}

func scaled(x, byUnit *graph.Node) *graph.Node {
	if byUnit == nil {
		return x
	}
	return graph.Mul(x, graph.InsertAxes(byUnit, -1))
}

func flatten(x *graph.Node) *graph.Node { return graph.Reshape(x, x.Shape().Dim(0), -1) }

func row(x *graph.Node, i int) *graph.Node { return graph.SliceAxis(x, 0, graph.AxisElem(i)) }

func sumPoints(x *graph.Node) *graph.Node { return graph.Reshape(graph.ReduceSum(x, 1), -1, 1) }

func accumulate(sum, x *graph.Node) *graph.Node {
	if sum == nil {
		return x
	}
	return graph.Add(sum, x)
}
