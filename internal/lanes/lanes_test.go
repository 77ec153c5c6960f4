package lanes

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/gopinn/gopinn/internal/testbed/draw"
)

func TestProductsAgreeWithPlainSums(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for rows := range 10 {
		for cols := range 10 {
			a := blas64.General{Rows: rows, Cols: cols, Stride: cols + 3, Data: draw.Normal(rng, rows*(cols+3))}
			x, y := draw.Normal(rng, cols*Width), draw.Normal(rng, rows*Width)
			wantX, wantY, gotX, gotY := slices.Clone(x), slices.Clone(y), slices.Clone(x), slices.Clone(y)
			for i := range rows {
				for j := range cols {
					for k := range Width {
						wantY[i*Width+k] -= 0.5 * a.Data[i*a.Stride+j] * x[j*Width+k]
						wantX[j*Width+k] += 3 * a.Data[i*a.Stride+j] * y[i*Width+k]
					}
				}
			}
			AddProduct(gotY, -0.5, a, x)
			AddTransposed(gotX, 3, a, y)
			assert.InDeltaSlice(t, wantY, gotY, 1e-13)
			assert.InDeltaSlice(t, wantX, gotX, 1e-13)
		}
	}
}

func BenchmarkProducts(b *testing.B) {
	for _, n := range []int{16, 100} {
		rng := rand.New(rand.NewPCG(1, 2))
		a, x, y := blas64.General{Rows: n, Cols: n, Stride: n, Data: draw.Normal(rng, n*n)}, draw.Normal(rng, n*Width), Make(n)
		for name, product := range map[string]func([]float64, float64, blas64.General, []float64){"plain": AddProduct, "transposed": AddTransposed} {
			b.Run(fmt.Sprint(name, n), func(b *testing.B) {
				for b.Loop() {
					product(y, 1, a, x)
				}
				b.ReportMetric(float64(2*n*n*Width*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		}
	}
}
