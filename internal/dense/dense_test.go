package dense_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/dense"
	"github.com/gopinn/gopinn/internal/testbed/draw"
)

func TestVectorsOfEveryLength(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for n := range 40 {
		// What follows a vector must be neither read nor changed.
		x, y, got, weights, rows := draw.Normal(rng, n+9)[:n], draw.Normal(rng, n+9)[:n], draw.Normal(rng, n+9), draw.Normal(rng, n%11), draw.Normal(rng, 11*(n+2))
		want := slices.Clone(got)
		assert.InDelta(t, floats.Dot(x, y), dense.Dot(x, y), 1e-13)
		dense.AddScaled(got[:n], 0.3, x)
		dense.AddProduct(got[:n], x, y)
		dense.AddRows(got[:n], weights, rows, n+2)
		for i := range n {
			want[i] += 0.3*x[i] + x[i]*y[i]
			for k, w := range weights {
				want[i] += w * rows[k*(n+2)+i]
			}
		}
		assert.InDeltaSlice(t, want, got, 1e-13)
	}
}

// matrix returns one that has this shape once op is applied. It is zero further than a band from its diagonal, and has
// other numbers between its rows.
func matrix(rng *rand.Rand, op blas.Transpose, rows, cols, band int) blas64.General {
	if op == blas.Trans {
		rows, cols = cols, rows
	}
	a := blas64.General{Rows: rows, Cols: cols, Stride: cols + 3, Data: draw.Normal(rng, rows*(cols+3)-3)}
	for i := range rows {
		for j := range cols {
			if max(i-j, j-i) > band {
				a.Data[i*a.Stride+j] = 0
			}
		}
	}
	return a
}

func TestGemmIsThatOfBLAS(t *testing.T) {
	rng, ops := rand.New(rand.NewPCG(2, 2)), []blas.Transpose{blas.NoTrans, blas.Trans}
	for _, size := range [][3]int{{1, 1, 1}, {7, 3, 20}, {30, 32, 128}, {31, 33, 129}, {61, 95, 300}, {365, 397, 70}} {
		for k := range 16 {
			tA, tB, band, part := ops[k%2], ops[k/2%2], []int{1000, 9}[k/4%2], []blas.Uplo{blas.All, blas.Upper}[k/8]
			a, b := matrix(rng, tA, size[0], size[2], band), matrix(rng, tB, size[2], size[1], band)
			got := matrix(rng, blas.NoTrans, size[0], size[1], 1000)
			want := got
			want.Data = slices.Clone(got.Data)
			blas64.Gemm(tA, tB, -0.7, a, b, 1, want)
			dense.Gemm(part, tA, tB, -0.7, a, b, got)
			for i := 0; i < got.Rows && part == blas.Upper; i++ {
				copy(got.Data[i*got.Stride:][:min(i, got.Cols)], want.Data[i*got.Stride:])
			}
			assert.True(t, floats.EqualApprox(want.Data, got.Data, 1e-12), "%v, case %d", size, k)
		}
	}
}
