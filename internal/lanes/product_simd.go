//go:build goexperiment.simd

package lanes

import (
	"simd"

	"gonum.org/v1/gonum/blas/blas64"
)

// AddProduct adds αAx to y.
func AddProduct(y []float64, alpha float64, a blas64.General, x []float64) {
	if a.Cols == 0 {
		return
	}
	scale := simd.BroadcastFloat64s(alpha)
	n := scale.Len()
	for i := 0; i < a.Rows; i += 4 { // Four sums hide the latency of one. The last row stands in for any that are missing.
		last := a.Rows - 1
		a0 := a.Data[i*a.Stride:][:a.Cols]
		a1, a2, a3 := a.Data[min(i+1, last)*a.Stride:][:len(a0)], a.Data[min(i+2, last)*a.Stride:][:len(a0)], a.Data[min(i+3, last)*a.Stride:][:len(a0)]
		for k := 0; k < Width; k += n {
			var s0, s1, s2, s3 simd.Float64s
			for j := range a0 {
				v := simd.LoadFloat64s(x[j*Width+k:][:n])
				s0, s1 = simd.BroadcastFloat64s(a0[j]).MulAdd(v, s0), simd.BroadcastFloat64s(a1[j]).MulAdd(v, s1)
				s2, s3 = simd.BroadcastFloat64s(a2[j]).MulAdd(v, s2), simd.BroadcastFloat64s(a3[j]).MulAdd(v, s3)
			}
			sums := y[i*Width+k:]
			s0.MulAdd(scale, simd.LoadFloat64s(sums)).Store(sums)
			if i+1 <= last {
				s1.MulAdd(scale, simd.LoadFloat64s(sums[Width:])).Store(sums[Width:])
			}
			if i+2 <= last {
				s2.MulAdd(scale, simd.LoadFloat64s(sums[2*Width:])).Store(sums[2*Width:])
			}
			if i+3 <= last {
				s3.MulAdd(scale, simd.LoadFloat64s(sums[3*Width:])).Store(sums[3*Width:])
			}
		}
	}
}

// AddTransposed adds αAᵀx to y.
func AddTransposed(y []float64, alpha float64, a blas64.General, x []float64) {
	if a.Cols == 0 {
		return
	}
	scale := simd.BroadcastFloat64s(alpha)
	n, i := scale.Len(), 0
	for ; i+4 <= a.Rows; i += 4 {
		a0 := a.Data[i*a.Stride:][:a.Cols]
		a1, a2, a3 := a.Data[(i+1)*a.Stride:][:len(a0)], a.Data[(i+2)*a.Stride:][:len(a0)], a.Data[(i+3)*a.Stride:][:len(a0)]
		for k := 0; k < Width; k += n {
			own := x[i*Width+k:]
			x0, x1 := simd.LoadFloat64s(own).Mul(scale), simd.LoadFloat64s(own[Width:]).Mul(scale)
			x2, x3 := simd.LoadFloat64s(own[2*Width:]).Mul(scale), simd.LoadFloat64s(own[3*Width:]).Mul(scale)
			for j := range a0 {
				sum := y[j*Width+k:][:n]
				s := simd.BroadcastFloat64s(a1[j]).MulAdd(x1, simd.BroadcastFloat64s(a0[j]).MulAdd(x0, simd.LoadFloat64s(sum)))
				simd.BroadcastFloat64s(a3[j]).MulAdd(x3, simd.BroadcastFloat64s(a2[j]).MulAdd(x2, s)).Store(sum)
			}
		}
	}
	for ; i < a.Rows; i++ {
		for k := 0; k < Width; k += n {
			v := simd.LoadFloat64s(x[i*Width+k:]).Mul(scale)
			for j, entry := range a.Data[i*a.Stride:][:a.Cols] {
				sum := y[j*Width+k:][:n]
				simd.BroadcastFloat64s(entry).MulAdd(v, simd.LoadFloat64s(sum)).Store(sum)
			}
		}
	}
}
