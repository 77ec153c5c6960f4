package losses

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gopinn/gopinn/internal/jet"
	"github.com/gopinn/gopinn/xla"
)

// units is a layer's jet, laid out as its backend likes. XLA compiles each product apart, so there the channels are
// slices of one array. The Go backend would copy them into it, so there they stay apart.
type units struct {
	jet.Jet
	stacked *graph.Node // [channel, unit, point], under XLA.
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
	return unstack(graph.Stack(channels, 0))
}

func unstack(stacked *graph.Node) units {
	u := units{stacked: xla.Keep(stacked)}
	for c := range stacked.Shape().Dim(0) {
		u.Jet = append(u.Jet, graph.Squeeze(row(u.stacked, c), 0))
	}
	return u
}

// times applies a matrix to each channel.
func (u units) times(w *graph.Node) units {
	if u.stacked != nil {
		return unstack(xla.Products(graph.BroadcastPrefix(w, len(u.Jet)), u.stacked))
	}
	out := make(jet.Jet, len(u.Jet))
	for c, x := range u.Jet {
		if x != nil {
			out[c] = graph.MatMul(w, x)
		}
	}
	return units{Jet: out}
}

// timesTransposed returns the sum over channels and points of the outer products of two layers' units.
func (u units) timesTransposed(v units) *graph.Node {
	if u.stacked != nil {
		return graph.ReduceSum(xla.Products(u.stacked, xla.Keep(graph.Transpose(v.stacked, 1, 2))), 0)
	}
	return sumOfProducts(u.Jet, v.Jet, func(a, b *graph.Node) *graph.Node { return graph.Einsum("im,jm->ij", a, b) })
}
