package losses

import (
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gopinn/gopinn/pde/expr"
)

// surface evaluates piecewise bicubics, as all their coefficients between the powers of each argument in its own cell.
func surface(s *expr.Surface, a, b *graph.Node) *graph.Node {
	rows, columns := len(s.Knots[0])-1, len(s.Knots[1])-1
	coefficients := make([]float64, 16*rows*columns)
	for k := range rows * columns {
		i, j := k/columns, k%columns
		for p, byPower := range s.Cell(i, j) {
			for q, c := range byPower {
				coefficients[(p*rows+i)*4*columns+q*columns+j] = c
			}
		}
	}
	matrix := graph.Reshape(graph.ConstAs(a, coefficients), 4*rows, 4*columns)
	return graph.ReshapeLike(graph.ReduceSum(graph.Mul(cellPowers(s, 0, a), graph.MatMul(matrix, cellPowers(s, 1, b))), 0), a)
}

// cellPowers has a row for each power and cell along one argument, which is zero at the points of other cells.
func cellPowers(s *expr.Surface, k int, x *graph.Node) *graph.Node {
	knots, cells := s.Knots[k], len(s.Knots[k])-1
	column := func(values []float64) *graph.Node { return graph.Reshape(graph.ConstAs(x, values), cells, 1) }
	clamped := graph.ClipScalar(x, knots[0], knots[cells])
	if s.Orders[k] == 0 {
		x = clamped
	}
	starts, ends := slices.Clone(knots[:cells]), slices.Clone(knots[1:])
	starts[0], ends[cells-1] = s.Reach(k).Low, s.Reach(k).High
	ends[cells-1] = float64(math.Nextafter32(float32(ends[cells-1]), math.MaxFloat32)) // The last knot is inside in either precision.
	inside := graph.LogicalAnd(graph.LessOrEqual(column(starts), x), graph.LessThan(x, column(ends)))
	powers, offset := []*graph.Node{graph.ConvertDType(inside, x.DType())}, graph.Sub(clamped, column(knots[:cells]))
	for p := range 3 {
		powers = append(powers, graph.Mul(powers[p], offset))
	}
	return graph.Concatenate(powers, 0)
}
