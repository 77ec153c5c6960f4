package xla

import (
	"math"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
)

// Fuses says that a node's backend runs a chain of elementwise operations as one loop. XLA does; the Go backend makes
// a pass over memory for each.
func Fuses(x *graph.Node) bool { return x.Graph().Backend().Name() == "xla" }

// Keep makes XLA store a result, which it might otherwise compute again inside each loop that reads it.
func Keep(x *graph.Node) *graph.Node {
	if Fuses(x) {
		// On a CPU, go-xla drops a barrier that has only one operand.
		return graph.OptimizationBarriers(x, graph.ScalarZero(x.Graph(), x.DType()))[0]
	}
	return x
}

// On a CPU, XLA writes its own code for a product of at most these sizes. In float64 that is four times as fast as the
// library to which it hands the rest.
const tileRows, tileSide = 32, 128

// Products returns the product of each pair of matrices in two stacks.
func Products(a, b *graph.Node) *graph.Node {
	rows := a.Shape().Dim(1)
	height, onCPU := rows, a.Graph().Backend().HasSharedBuffers()
	if onCPU && max(rows, b.Shape().Dim(1), b.Shape().Dim(2)) <= tileSide && a.DType() == dtypes.Float64 {
		height = tileRows
	}
	var parts []*graph.Node
	for from := 0; from < rows; from += height {
		band := graph.SliceAxis(a, 1, graph.AxisRange(from, min(from+height, rows)))
		parts = append(parts, graph.Einsum("bik,bkj->bij", band, b))
	}
	return graph.Concatenate(parts, 1)
}

// SinCos returns the sine and the cosine, to within a few roundings of z. XLA calls the C library for each number,
// which costs more than all the rest of a layer, so there they are Taylor series, which it vectorises.
func SinCos(z *graph.Node) (sin, cos *graph.Node) {
	if !Fuses(z) {
		return graph.Sin(z), graph.Cos(z)
	}
	turns := graph.Floor(graph.AddScalar(graph.MulScalar(z, 1/math.Pi), 0.5))
	r := graph.Sub(z, graph.MulScalar(turns, math.Pi)) // In [-π/2, π/2].
	odd := graph.Sub(turns, graph.MulScalar(graph.Floor(graph.MulScalar(turns, 0.5)), 2))
	sign, square := graph.OneMinus(graph.MulScalar(odd, 2)), graph.Mul(r, r)
	series := func(first int) *graph.Node {
		sum := graph.ZerosLike(z)
		for k := 10; k >= 0; k-- {
			sum = graph.AddScalar(graph.Mul(sum, square), math.Pow(-1, float64(k))/math.Gamma(float64(2*k+first+1)))
		}
		return graph.Mul(sign, sum)
	}
	return graph.Mul(r, series(1)), series(0)
}
