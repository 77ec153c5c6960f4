package lsq

import (
	"fmt"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/gopinn/gopinn/xla"
)

// cholesky overwrites the lower triangle of a symmetric matrix with L, where LLᵀ is the matrix, and reports whether it
// is positive definite. It goes a panel of columns at a time: the device multiplies, and gonum factors only the small
// block on the diagonal.
func cholesky(d *xla.Device, a shared) bool {
	n := a.Dims()[0]
	size := min(max(n/16/32*32, 32), 128)
	for from := 0; from < n; from += size {
		if !factorPanel(d, a, from, min(from+size, n)) {
			return false
		}
	}
	return true
}

func factorPanel(d *xla.Device, a shared, from, to int) bool {
	width := to - from
	panel := d.Run(fmt.Sprint("panel", from, to), func(in []*graph.Node) []*graph.Node {
		below := graph.AxisRangeToEnd(from)
		panel := graph.Slice(in[0], below, graph.AxisRange(from, to))
		if from > 0 {
			done := graph.Slice(in[0], below, graph.AxisRange(0, from))
			panel = graph.Sub(panel, graph.Einsum("ik,jk->ij", done, graph.Slice(done, graph.AxisRange(0, width))))
		}
		return []*graph.Node{panel}
	}, a.Array)[0]
	defer xla.Free(panel)

	block := slices.Clone(panel.View()[:width*width])
	diagonal, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Lower, N: width, Stride: width, Data: block})
	if !ok {
		return false
	}
	for i := range width {
		clear(block[i*width+i+1 : (i+1)*width])
		copy(a.row(from + i)[from:to], block[i*width:])
	}
	lapack64.Trtri(diagonal)
	inverse := d.Put(dtypes.Float64, block, width, width)
	solved := d.Run("ABt", timesTransposed, panel, inverse)[0]
	defer xla.Free(inverse, solved)
	values := solved.View()
	for i := to; i < a.Dims()[0]; i++ {
		copy(a.row(i)[from:to], values[(i-from)*width:])
	}
	return true
}

// solveCholesky returns the x with LLᵀx = b.
func solveCholesky(l shared, b []float64) []float64 {
	// These are BLAS's two triangular solves; gonum's do not use its vectorised kernels, and take four times as long.
	x := slices.Clone(b)
	for i := range x {
		x[i] = (x[i] - floats.Dot(l.row(i)[:i], x[:i])) / l.row(i)[i]
	}
	for i := len(x) - 1; i >= 0; i-- {
		x[i] /= l.row(i)[i]
		floats.AddScaled(x[:i], -x[i], l.row(i)[:i])
	}
	return x
}
