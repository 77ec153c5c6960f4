package xla

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/gomlx/gomlx/core/graph"
)

// leastProduct is the number of multiplications below which calling a graph costs more than it saves.
const leastProduct = 40_000

// Gemm adds α·op(A)·op(B) to C, where op transposes or not, as in BLAS. It keeps to one core, and is safe for
// concurrent use.
func (b *Backend) Gemm(tA, tB blas.Transpose, alpha float64, A, B, C blas64.General) {
	left, right, inner := "ik", "kj", A.Cols
	if tA == blas.Trans {
		left, inner = "ki", A.Rows
	}
	if tB == blas.Trans {
		right = "jk"
	}
	if C.Rows*C.Cols*inner < leastProduct {
		if C.Rows*C.Cols*inner > 0 {
			blas64.Gemm(tA, tB, alpha, A, B, 1, C)
		}
		return
	}
	equation := left + "," + right + "->ij"
	in := []Array{b.Serial.putMatrix(A), b.Serial.putMatrix(B)}
	product := b.Serial.Run(equation, func(in []*graph.Node) []*graph.Node {
		return []*graph.Node{graph.Einsum(equation, in[0], in[1])}
	}, in...)[0]
	defer Free(in[0], in[1], product)
	values := product.View()
	for i := range C.Rows {
		floats.AddScaled(C.Data[i*C.Stride:][:C.Cols], alpha, values[i*C.Cols:][:C.Cols])
	}
}

func (d *Device) putMatrix(a blas64.General) Array {
	array, entries := d.Shared(a.Rows, a.Cols)
	for i := range a.Rows {
		copy(entries[i*a.Cols:][:a.Cols], a.Data[i*a.Stride:])
	}
	return array
}
