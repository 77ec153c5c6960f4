package losses

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gopinn/gopinn/internal/jet"
	"github.com/gopinn/gopinn/xla"
)

// units is a layer's jet, laid out as its backend likes. XLA compiles a loop for each array, so there the channels are
// slices of one. The Go backend would copy each slice, so there they stay apart.
type units struct {
	jet.Jet
	joined *graph.Node // [unit, channel × point], under XLA.
}

// stored returns a jet that is computed once, whatever reads it. Its value must not be nil.
func stored(j jet.Jet) units {
	if !xla.Fuses(j[0]) {
		return units{Jet: j}
	}
	channels := make([]*graph.Node, len(j))
	for c, x := range j {
		if channels[c] = x; x == nil {
			channels[c] = graph.ZerosLike(j[0])
		}
	}
	return split(graph.Concatenate(channels, 1), len(j))
}

func split(joined *graph.Node, channels int) units {
	joined = xla.Keep(joined)
	return units{graph.Split(joined, 1, channels), joined}
}

// times applies a matrix to each channel.
func (u units) times(w *graph.Node) units {
	if u.joined == nil {
		out := make(jet.Jet, len(u.Jet))
		for c, x := range u.Jet {
			if x != nil {
				out[c] = graph.MatMul(w, x)
			}
		}
		return units{Jet: out}
	}
	// For a narrow layer, one fused loop is three times as fast as XLA's matrix product.
	width := w.Shape().Dim(1)
	if width > 32 {
		return split(graph.MatMul(w, u.joined), len(u.Jet))
	}
	var sum *graph.Node
	for i := range width {
		sum = accumulate(sum, graph.Mul(column(w, i), row(u.joined, i)))
	}
	return split(sum, len(u.Jet))
}

// timesTransposed returns the sum over channels and points of the outer products of two layers' units.
func (u units) timesTransposed(v units) *graph.Node {
	product := func(a, b *graph.Node) *graph.Node { return graph.Einsum("im,jm->ij", a, b) }
	if u.joined == nil {
		return sumOfProducts(u.Jet, v.Jet, product)
	}
	return product(u.joined, v.joined)
}
