package xla

import (
	"cmp"
	"math/bits"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gopinn/gopinn/internal/dense"
)

const (
	// A graph has the faster kernel, but copies its operands and its result. That pays from leastProduct
	// multiplications, or from leastPlainProduct in a build without SIMD.
	leastProduct, leastPlainProduct = 1 << 29, 40_000
	// Longer sums than mostInner are taken in parts, whose factors stay in the cache.
	mostInner = 512
	// A product of leastResident multiplications is taken to repay its way to a GPU and back, which is a guess.
	// Compiling for one is slow, so its dimensions are rounded up to residentSide.
	leastResident, residentSide = 1 << 25, 128
)

// Gemm adds α·op(A)·op(B) to C, where op transposes or not, as in BLAS. It keeps to one core, or if large
// goes to a GPU, and is safe for concurrent use.
func (b *Backend) Gemm(tA, tB blas.Transpose, alpha float64, A, B, C blas64.General) {
	b.Gemmt(blas.All, tA, tB, alpha, A, B, C)
}

// Gemmt is Gemm for all of C, or for its upper part. What lies below the diagonal may then be added to or not.
func (b *Backend) Gemmt(uplo blas.Uplo, tA, tB blas.Transpose, alpha float64, A, B, C blas64.General) {
	left, right, inner := "ik", "kj", A.Cols
	if tA == blas.Trans {
		left, inner = "ki", A.Rows
	}
	if tB == blas.Trans {
		right = "jk"
	}
	switch size := C.Rows * C.Cols * inner; {
	case b.Resident && size >= leastResident:
		in := []Array{b.Graphs.putPadded(A), b.Graphs.putPadded(B)}
		defer Free(in...)
		b.Graphs.addProduct(left+","+right+"->ij", alpha, C, in...)
	case size < leastPlainProduct || dense.Vectorised && size < leastProduct:
		dense.Gemm(uplo, tA, tB, alpha, A, B, C)
	default:
		parts := (inner + mostInner - 1) / mostInner
		for from, size := 0, padded((inner+parts-1)/parts); from < inner; from += size {
			to := min(from+size, inner)
			// Given a transposed left factor, the backend would transpose the right one too, which is the larger.
			first, second := b.Serial.stage(tA, part(A, tA == blas.Trans, from, to)), b.Serial.stage(blas.NoTrans, part(B, tB == blas.NoTrans, from, to))
			b.Serial.addProduct("ik,"+right+"->ij", alpha, C, first.Array, second.Array)
			first.pool.Put(first)
			second.pool.Put(second)
		}
	}
}

// part returns some rows of a matrix, or some columns.
func part(a blas64.General, rows bool, from, to int) blas64.General {
	if rows {
		a.Rows, a.Data = to-from, a.Data[from*a.Stride:]
	} else {
		a.Cols, a.Data = to-from, a.Data[from:]
	}
	return a
}

// addProduct adds to C the product of two padded arrays.
func (d *Device) addProduct(equation string, alpha float64, C blas64.General, in ...Array) {
	product := d.Run(equation, func(in []*graph.Node) []*graph.Node {
		return []*graph.Node{graph.Einsum(equation, in[0], in[1])}
	}, in...)[0]
	defer Free(product)
	values := product.View()
	for i := range C.Rows {
		dense.AddScaled(C.Data[i*C.Stride:][:C.Cols], alpha, values[i*product.Dims()[1]:][:C.Cols])
	}
}

// padded rounds a dimension up, so that few shapes need a graph.
func padded(n int) int {
	step := max(8, 1<<bits.Len(uint(n))/8)
	return (n + step - 1) / step * step
}

// staged is a shared array that goes back to a pool. A new one would have to be cleared, and be collected after.
type staged struct {
	Array
	entries []float64
	pool    *sync.Pool
}

// stage returns a matrix or its transpose, padded with zeros.
func (d *Device) stage(op blas.Transpose, a blas64.General) *staged {
	rows, cols := padded(a.Rows), padded(a.Cols)
	if op == blas.Trans {
		rows, cols = cols, rows
	}
	pools := &cmp.Or(d.viewOf, d).staging
	pool, found := pools.Load([2]int{rows, cols})
	if !found {
		pool, _ = pools.LoadOrStore([2]int{rows, cols}, new(sync.Pool))
	}
	s, found := pool.(*sync.Pool).Get().(*staged)
	if !found {
		s = &staged{pool: pool.(*sync.Pool)}
		s.Array, s.entries = d.Shared(rows, cols)
	}
	if op == blas.NoTrans {
		pad(s.entries, cols, a)
		return s
	}
	clear(s.entries)
	for i := range a.Rows {
		for j, v := range a.Data[i*a.Stride:][:a.Cols] {
			s.entries[j*cols+i] = v
		}
	}
	return s
}

// putPadded copies a matrix to a device that shares no memory.
func (d *Device) putPadded(a blas64.General) Array {
	rows, cols := (a.Rows+residentSide-1)&^(residentSide-1), (a.Cols+residentSide-1)&^(residentSide-1)
	entries := make([]float64, rows*cols)
	pad(entries, cols, a)
	return d.Put(dtypes.Float64, entries, rows, cols)
}

// pad fills a matrix of so many columns with a smaller one, and zeros.
func pad(entries []float64, cols int, a blas64.General) {
	for i := range a.Rows {
		copy(entries[i*cols:][:a.Cols], a.Data[i*a.Stride:])
		clear(entries[i*cols+a.Cols : (i+1)*cols])
	}
	clear(entries[a.Rows*cols:])
}
