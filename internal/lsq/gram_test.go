package lsq

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/plugins"
	"github.com/gopinn/gopinn/internal/testbed/platform"
	"github.com/gopinn/gopinn/xla"
)

// algebras returns a backend for each kind of gramian. The GPU's kind runs on the CPU plugin too.
func algebras(tb testing.TB) map[string]*xla.Backend {
	open := func(name string) *xla.Backend {
		b, err := xla.Open(name)
		require.NoError(tb, err)
		tb.Cleanup(b.Close)
		return b
	}
	all := map[string]*xla.Backend{"host": open("go")}
	if platform.HasXLA() {
		all["resident"] = open("cpu")
		all["resident"].Resident = true
	}
	if _, err := plugins.Find("gpu"); err == nil {
		all["gpu"] = open("gpu")
	}
	return all
}

func reserve(t *testing.T, b *xla.Backend, rows, cols int, dual bool) gramian {
	n, err := newGram(b, rows, cols, dual)
	require.NoError(t, err)
	return n
}

func random(rows, cols int) *mat.Dense {
	rng, m := rand.New(rand.NewPCG(uint64(rows), uint64(cols))), mat.NewDense(rows, cols, nil)
	m.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, m)
	return m
}

// fill stores rows of j, in two blocks of which the first has columns to spare.
func fill(b *xla.Backend, n gramian, j mat.Matrix) {
	rows, cols := j.Dims()
	jt := mat.DenseCopyOf(j.T())
	n.Set(0, rows/2, b.Graphs.Put(dtypes.Float64, jt.RawMatrix().Data, cols, rows))
	rest := mat.DenseCopyOf(jt.Slice(0, cols, rows/2, rows))
	n.Set(rows/2, rows-rows/2, b.Graphs.Put(dtypes.Float64, rest.RawMatrix().Data, cols, rows-rows/2))
}

func product(a mat.Matrix, v []float64) []float64 {
	var out mat.VecDense
	out.MulVec(a, mat.NewVecDense(len(v), v))
	return out.RawVector().Data
}

func assertSolves(t *testing.T, n gramian, gram *mat.Dense) {
	t.Helper()
	size, _ := gram.Dims()
	assert.InEpsilon(t, mat.Trace(gram), n.Trace(), 1e-12)
	assert.Nil(t, n.Factor(-mat.Trace(gram)), "not positive definite")
	for i := range size {
		gram.Set(i, i, gram.At(i, i)+0.5)
	}
	x := random(size, 1).RawMatrix().Data
	assert.InDeltaSlice(t, x, n.Factor(0.5)(product(gram, x)), 1e-9)
}

func TestGramAgreesWithGonum(t *testing.T) {
	for name, b := range algebras(t) {
		for _, size := range [][2]int{{310, 141}, {141, 310}, {3, 1}} {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				j, dual := random(size[0], size[1]), size[0] < size[1]
				n := reserve(t, b, size[0], size[1], dual)
				defer n.Free()
				fill(b, n, j)
				n.Accumulate(size[0], true)
				if size[1] > 7 {
					held := make([]bool, size[1])
					held[7] = true
					n.Hold(held)
					j.SetCol(7, make([]float64, size[0]))
				}
				v, w := random(size[1], 1).RawMatrix().Data, random(size[0], 1).RawMatrix().Data
				assert.InDeltaSlice(t, product(j, v), n.Push(v), 1e-11)
				assert.InDeltaSlice(t, product(j.T(), w), n.Pull(w), 1e-11)
				var gram mat.Dense
				if dual {
					gram.Mul(j, j.T())
				} else {
					gram.Mul(j.T(), j)
				}
				assertSolves(t, n, &gram)
			})
		}
		t.Run(name+" in slabs", func(t *testing.T) {
			j, n := random(150, 40), reserve(t, b, 100, 40, false)
			defer n.Free()
			fill(b, n, j.Slice(0, 100, 0, 40))
			n.Accumulate(100, true)
			fill(b, n, j.Slice(100, 150, 0, 40))
			n.Accumulate(50, false)
			var gram mat.Dense
			gram.Mul(j.T(), j)
			assertSolves(t, n, &gram)
		})
	}
}

// BenchmarkProduct gives the rate of a large float64 matrix product, which an LM step is measured against.
func BenchmarkProduct(b *testing.B) {
	const n = 2000
	for name, backend := range algebras(b) {
		b.Run(name, func(b *testing.B) {
			device := backend.Graphs
			if name == "host" {
				device = backend.Threaded
			}
			a := device.Put(dtypes.Float64, random(n, n).RawMatrix().Data, n, n)
			work := func() {
				xla.Free(device.Run("product", func(in []*graph.Node) []*graph.Node { return []*graph.Node{graph.MatMul(in[0], in[1])} }, a, a)...)
			}
			work()
			for b.Loop() {
				work()
			}
			b.ReportMetric(2*n*n*n*float64(b.N)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
		})
	}
}
