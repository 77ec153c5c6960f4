package xla_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/xla"
)

// strided returns a random matrix that has this shape once op is applied, with other numbers between its rows.
func strided(rng *rand.Rand, op blas.Transpose, rows, cols int) blas64.General {
	if op == blas.Trans {
		rows, cols = cols, rows
	}
	a := blas64.General{Rows: rows, Cols: cols, Stride: cols + 3, Data: make([]float64, max(rows*(cols+3)-3, 0))}
	for i := range a.Data {
		a.Data[i] = rng.NormFloat64()
	}
	return a
}

func agreesWithGonum(t *testing.T, backend *xla.Backend, tA, tB blas.Transpose, a, b, c blas64.General) {
	want := c
	want.Data = slices.Clone(c.Data)
	blas64.Gemm(tA, tB, -0.7, a, b, 1, want)
	backend.Gemm(tA, tB, -0.7, a, b, c)
	assert.True(t, floats.EqualApprox(want.Data, c.Data, 1e-11), "%c%c: %d by %d, from %d by %d", tA, tB, c.Rows, c.Cols, a.Rows, a.Cols)
}

func TestGemmIsThatOfBLAS(t *testing.T) {
	testbed.Each(t, func(t *testing.T, b *xla.Backend) {
		rng := rand.New(rand.NewPCG(1, 1))
		for _, size := range [][3]int{{3, 4, 5}, {40, 48, 32}, {37, 43, 29}, {1, 131, 400}, {9, 7, 1301}} {
			for _, tA := range []blas.Transpose{blas.NoTrans, blas.Trans} {
				for _, tB := range []blas.Transpose{blas.NoTrans, blas.Trans} {
					agreesWithGonum(t, b, tA, tB, strided(rng, tA, size[0], size[2]), strided(rng, tB, size[2], size[1]), strided(rng, blas.NoTrans, size[0], size[1]))
				}
			}
		}
	})
}

func TestALargeProductOnTheHostIsThatOfBLAS(t *testing.T) {
	b, rng := testbed.Open(t, "go"), rand.New(rand.NewPCG(4, 4))
	// The second is padded like the first, and reuses its arrays.
	agreesWithGonum(t, b, blas.Trans, blas.NoTrans, strided(rng, blas.Trans, 760, 1001), strided(rng, blas.NoTrans, 1001, 765), strided(rng, blas.NoTrans, 760, 765))
	agreesWithGonum(t, b, blas.NoTrans, blas.Trans, strided(rng, blas.NoTrans, 750, 999), strided(rng, blas.Trans, 999, 755), strided(rng, blas.NoTrans, 750, 755))
	assert.Positive(t, b.Serial.Compiled())
}

func TestALargeProductGoesToAResidentDevice(t *testing.T) {
	b, rng := testbed.Open(t, "cpu"), rand.New(rand.NewPCG(3, 3))
	b.Resident = true // XLA's CPU plugin stands in for a card.
	before := b.Graphs.Compiled()
	agreesWithGonum(t, b, blas.Trans, blas.NoTrans, strided(rng, blas.Trans, 260, 401), strided(rng, blas.NoTrans, 401, 333), strided(rng, blas.NoTrans, 260, 333))
	assert.Equal(t, before+1, b.Graphs.Compiled())
}

func TestGemmTakesFactorsThatShareMemory(t *testing.T) {
	testbed.Each(t, func(t *testing.T, b *xla.Backend) {
		rng := rand.New(rand.NewPCG(2, 2))
		a := strided(rng, blas.NoTrans, 40, 40)
		band, repacked := a, a
		band.Rows, repacked.Stride = 33, 40
		agreesWithGonum(t, b, blas.NoTrans, blas.Trans, a, a, strided(rng, blas.NoTrans, 40, 40))
		agreesWithGonum(t, b, blas.NoTrans, blas.Trans, band, a, strided(rng, blas.NoTrans, 33, 40))
		agreesWithGonum(t, b, blas.NoTrans, blas.Trans, repacked, a, strided(rng, blas.NoTrans, 40, 40))
	})
}

func TestGemmIsSafeForConcurrentUse(t *testing.T) {
	testbed.Each(t, func(t *testing.T, b *xla.Backend) {
		xla.Parallel(32, func(i int) {
			rng := rand.New(rand.NewPCG(3, uint64(i)))
			agreesWithGonum(t, b, blas.Trans, blas.NoTrans, strided(rng, blas.Trans, 37, 33+i%8), strided(rng, blas.NoTrans, 33+i%8, 39), strided(rng, blas.NoTrans, 37, 39))
		})
	})
}
