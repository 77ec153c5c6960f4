package lsq

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gopinn/gopinn/xla"
)

// panelWidth is how many columns inverseFactor takes at a time.
const panelWidth = 32

// inverseFactor is the graph of L⁻ᵀ, where LLᵀ is a symmetric matrix whose size is a multiple of panelWidth. Some entry
// is not finite if the matrix is not positive definite. With it a solve is two products, where substitution would
// be a long chain of small steps.
//
// The column operations that turn the matrix into L turn the identity into L⁻ᵀ. The two share one array: a row holds L
// until its panel is reached, after which L's row is not needed, and L⁻ᵀ from then on. Every panel has the same shapes,
// so one loop body serves them all, and the time to compile does not grow with the matrix.
func inverseFactor(matrix *graph.Node) *graph.Node {
	g, size := matrix.Graph(), matrix.Shape().Dim(0)
	state := []*graph.Node{graph.Const(g, int32(0)), matrix, graph.ZerosLike(matrix)}
	closure := func(build func(from, matrix, factor *graph.Node) []*graph.Node) *graph.Function {
		return graph.NewClosure(g, func(g *graph.Graph) []*graph.Node {
			return build(graph.Parameter(g, "from", state[0].Shape()), graph.Parameter(g, "matrix", matrix.Shape()),
				graph.Parameter(g, "factor", matrix.Shape()))
		})
	}
	more := closure(func(from, _, _ *graph.Node) []*graph.Node {
		return []*graph.Node{graph.LessThan(from, graph.Const(g, int32(size)))}
	})
	next := closure(func(from, matrix, factor *graph.Node) []*graph.Node {
		return []*graph.Node{graph.AddScalar(from, panelWidth), matrix, addPanel(from, matrix, factor)}
	})
	return graph.While(more, next, state...)[2]
}

// addPanel returns the factor with the panel that begins at a column filled in.
func addPanel(from, matrix, factor *graph.Node) *graph.Node {
	g, size := matrix.Graph(), matrix.Shape().Dim(0)
	zero := graph.ZerosLike(from)
	down, across := []*graph.Node{from, zero}, []*graph.Node{zero, from}

	panel := graph.DynamicSlice(matrix, across, []int{size, panelWidth})
	reached := graph.LessThan(graph.Iota(g, shapes.Make(dtypes.Int32, size, panelWidth), 0), from)
	rows := graph.DynamicSlice(factor, down, []int{panelWidth, size})
	panel = graph.Sub(graph.Where(reached, graph.ZerosLike(panel), panel), graph.Einsum("ik,jk->ij", factor, rows))

	block := graph.DynamicSlice(panel, down, []int{panelWidth, panelWidth})
	identity := graph.ConvertDType(graph.Diagonal(g, panelWidth), panel.DType())
	panel = divideByFactor(graph.DynamicUpdateSlice(panel, identity, down), block)
	return graph.DynamicUpdateSlice(graph.DynamicUpdateSlice(factor, graph.ZerosLike(rows), down), panel, across)
}

// divideByFactor returns the panel times L⁻ᵀ, where LLᵀ is the block, by eliminating the columns of both together.
func divideByFactor(panel, block *graph.Node) *graph.Node {
	both := graph.Concatenate([]*graph.Node{block, panel}, 0)
	index := graph.Iota(both.Graph(), shapes.Make(both.DType(), panelWidth, 1), 0)
	for j := range panelWidth - 1 {
		column := graph.SliceAxis(both, 1, graph.AxisElem(j))
		ratios := graph.Div(graph.Slice(column, graph.AxisRange(0, panelWidth)), graph.Slice(column, graph.AxisElem(j)))
		ratios = graph.Where(graph.GreaterThan(index, graph.ConstAs(index, j)), ratios, graph.ZerosLike(ratios))
		both = xla.Keep(graph.Sub(both, graph.Mul(column, graph.Transpose(ratios, 0, 1))))
	}
	pivots := diagonalOf(graph.Slice(both, graph.AxisRange(0, panelWidth)))
	return graph.Div(graph.Slice(both, graph.AxisRangeToEnd(panelWidth)), graph.Sqrt(graph.InsertAxes(pivots, 0)))
}

func diagonalOf(matrix *graph.Node) *graph.Node {
	on := graph.Diagonal(matrix.Graph(), matrix.Shape().Dim(0))
	return graph.ReduceSum(graph.Where(on, matrix, graph.ZerosLike(matrix)), 0)
}
