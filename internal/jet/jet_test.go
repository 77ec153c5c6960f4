package jet_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/assert"

	"github.com/gopinn/gopinn/internal/jet"
	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// nested differentiates f, which acts on each point alone, by one reverse pass for each order.
func nested(f *graph.Node, x []*graph.Node, d expr.Derivative) *graph.Node {
	if d == expr.Laplacian {
		return graph.Add(nested(f, x, expr.Partial(0, 0)), nested(f, x, expr.Partial(1, 1)))
	}
	for _, axis := range d.Axes() {
		f = autodiff.Gradient(graph.ReduceAllSum(f), x[axis])[0]
	}
	return f
}

func TestJetsMatchNestedAutodiff(t *testing.T) {
	basis := jet.NewBasis([]expr.Derivative{expr.Partial(0, 0, 0, 0), expr.Partial(0, 0, 1, 1), expr.Partial(0, 1, 1, 1), expr.Laplacian}, []int{0, 1})
	functions := map[string]struct {
		rule  jet.Function
		plain func(*graph.Node) *graph.Node
	}{
		"tanh":  {jet.Tanh, graph.Tanh},
		"sin":   {jet.Sin, graph.Sin},
		"swish": {jet.Swish, func(z *graph.Node) *graph.Node { return graph.Div(z, graph.OnePlus(graph.Exp(graph.Neg(z)))) }},
		"relu3": {jet.ReLU3, func(z *graph.Node) *graph.Node {
			return graph.Where(graph.GreaterThan(z, graph.ZerosLike(z)), graph.DivScalar(graph.Mul(z, graph.Mul(z, z)), 6), graph.ZerosLike(z))
		}},
	}
	rng, points := rand.New(rand.NewPCG(1, 2)), make([]float64, 32)
	for i := range points {
		points[i] = 4*rng.Float64() - 2
	}
	points[0], points[1] = 8, -8 // Far into saturation.

	testbed.Each(t, func(t *testing.T, b *xla.Backend) {
		for name, f := range functions {
			out := b.Graphs.Run(name, func(x []*graph.Node) []*graph.Node {
				z := graph.Add(graph.Sin(graph.Mul(x[0], x[1])), graph.Add(x[0], graph.Exp(graph.MulScalar(x[1], 0.5))))
				var inner jet.Jet
				var want []*graph.Node
				for _, d := range basis.Channels {
					inner, want = append(inner, nested(z, x, d)), append(want, nested(f.plain(z), x, d))
				}
				return []*graph.Node{graph.Stack(basis.Apply(f.rule, inner).Jet(), 0), graph.Stack(want, 0)}
			}, b.Graphs.Put(dtypes.Float64, points[:16], 16), b.Graphs.Put(dtypes.Float64, points[16:], 16))
			got, want := out[0].Values(), out[1].Values()
			for i := range want {
				assert.InDelta(t, want[i], got[i], 1e-10*(1+math.Abs(want[i])), "%s, derivative %v", name, basis.Channels[i/16].Axes())
			}
		}
	})
}

func TestPullIsTheAdjointOfApply(t *testing.T) {
	basis := jet.NewBasis([]expr.Derivative{expr.Partial(0, 0, 0, 2), expr.Laplacian}, []int{0, 1})
	rng := rand.New(rand.NewPCG(3, 4))
	testbed.Each(t, func(t *testing.T, b *xla.Backend) {
		var in []xla.Array
		for range 2 * len(basis.Channels) {
			in = append(in, b.Graphs.Put(dtypes.Float64, []float64{rng.NormFloat64(), rng.NormFloat64()}, 2))
		}
		out := b.Graphs.Run("pull", func(in []*graph.Node) []*graph.Node {
			z, gain := in[:len(in)/2], in[len(in)/2:]
			sum := graph.ReduceAllSum(graph.Mul(graph.Stack(basis.Apply(jet.Tanh, z).Jet(), 0), graph.Stack(gain, 0)))
			return []*graph.Node{graph.Stack(basis.Apply(jet.Tanh, z).Pull(gain), 0), graph.Stack(autodiff.Gradient(sum, z...), 0)}
		}, in...)
		assert.InDeltaSlice(t, out[1].Values(), out[0].Values(), 1e-10)
	})
}

func TestOneNeuronToFifthOrder(t *testing.T) {
	basis := jet.NewBasis([]expr.Derivative{expr.Partial(0, 0, 0, 0, 0)}, nil)
	testbed.Each(t, func(t *testing.T, b *xla.Backend) {
		out := b.Graphs.Run("neuron", func(x []*graph.Node) []*graph.Node {
			return []*graph.Node{graph.Concatenate(basis.Apply(jet.Tanh, jet.Jet{x[0], graph.OnesLike(x[0]), nil, nil, nil, nil}).Jet(), 0)}
		}, b.Graphs.Put(dtypes.Float64, []float64{0}, 1))
		assert.InDeltaSlice(t, []float64{0, 1, 0, -2, 0, 16}, out[0].Values(), 1e-13)
	})
}

func TestALaplacianCostsOneChannelMoreThanTheGradient(t *testing.T) {
	space := make([]int, 100)
	for i := range space {
		space[i] = i
	}
	assert.Len(t, jet.NewBasis([]expr.Derivative{expr.Laplacian}, space).Channels, 102)
}
