//go:build !goexperiment.simd

package lanes

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
)

// AddProduct adds αAx to y.
func AddProduct(y []float64, alpha float64, a blas64.General, x []float64) {
	if a.Rows > 0 && a.Cols > 0 {
		blas64.Gemm(blas.NoTrans, blas.NoTrans, alpha, a, Matrix(Part(x, 0, a.Cols)), 1, Matrix(Part(y, 0, a.Rows)))
	}
}

// AddTransposed adds αAᵀx to y.
func AddTransposed(y []float64, alpha float64, a blas64.General, x []float64) {
	if a.Rows > 0 && a.Cols > 0 {
		blas64.Gemm(blas.Trans, blas.NoTrans, alpha, a, Matrix(Part(x, 0, a.Rows)), 1, Matrix(Part(y, 0, a.Cols)))
	}
}
