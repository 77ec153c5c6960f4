package lsq

import (
	"fmt"
	"math"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/xla"
)

func gramOf(t *testing.T, b *xla.Backend, j mat.Matrix) gramian {
	rows, cols := j.Dims()
	n := reserve(t, b, rows, cols, rows < cols)
	t.Cleanup(n.Free)
	fill(b, n, j)
	n.Accumulate(rows, true)
	return n
}

// graded returns a matrix whose singular values fall evenly through so many decades from 1.
func graded(rows, cols int, decades float64) *mat.Dense {
	var svd mat.SVD
	svd.Factorize(random(rows, cols), mat.SVDThin)
	var u, v, j mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	values := floats.LogSpan(make([]float64, min(rows, cols)), 1, math.Pow(10, -decades))
	j.Product(&u, mat.NewDiagDense(len(values), values), v.T())
	return &j
}

// The damped Gram matrix has a condition number of 1e15, as late in training. A step is then known only by what it
// does to the residuals, and must do that as well as a step by LAPACK's factorisation and substitution.
func TestIllConditionedStepsAreAsGoodAsGonums(t *testing.T) {
	const mu = 1e-15
	for name, b := range algebras(t) {
		for _, size := range [][2]int{{310, 141}, {141, 310}} {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				j, dual := graded(size[0], size[1], 12), size[0] < size[1]
				r := product(j, random(size[1], 1).RawMatrix().Data)
				miss := func(solve func([]float64) []float64) float64 {
					if dual {
						return floats.Distance(product(j, product(j.T(), solve(r))), r, 2)
					}
					return floats.Distance(product(j, solve(product(j.T(), r))), r, 2)
				}
				var gram mat.SymDense
				if dual {
					gram.SymOuterK(1, j)
				} else {
					gram.SymOuterK(1, j.T())
				}
				for i := range gram.SymmetricDim() {
					gram.SetSym(i, i, gram.At(i, i)+mu)
				}
				var cholesky mat.Cholesky
				require.True(t, cholesky.Factorize(&gram))
				want := miss(func(b []float64) []float64 {
					var x mat.VecDense
					_ = cholesky.SolveVecTo(&x, mat.NewVecDense(len(b), b)) // It warns of the condition number.
					return x.RawVector().Data
				})
				solve := gramOf(t, b, j).Factor(mu)
				require.NotNil(t, solve)
				assert.Less(t, miss(solve), 1.1*want)
			})
		}
	}
}

func TestOnlyPositiveDefiniteMatricesAreFactored(t *testing.T) {
	const rows, cols = 310, 141
	for name, b := range algebras(t) {
		t.Run(name, func(t *testing.T) {
			n := gramOf(t, b, graded(rows, cols, 2)) // The least eigenvalue is 1e-4.
			assert.Nil(t, n.Factor(-1.01e-4))
			assert.NotNil(t, n.Factor(-0.99e-4))
			for _, column := range []int{0, panelWidth, cols - 1} {
				j := random(rows, cols)
				j.SetCol(column, make([]float64, rows))
				assert.Nil(t, gramOf(t, b, j).Factor(0), "zeros in column %d", column)
				j.Set(5, column, math.NaN())
				assert.Nil(t, gramOf(t, b, j).Factor(1), "NaN in column %d", column)
			}
		})
	}
}

// Each round of training may have another number of points, in batches of one size.
func TestNearbyRowCountsShareExecutables(t *testing.T) {
	const width = 256
	b := algebras(t)["resident"]
	for _, cols := range []int{40, 400} {
		var after []int
		for _, counts := range [][]int{{256, 10}, {100, 250}} {
			rows := counts[0] + counts[1]
			j, n := random(rows, cols), reserve(t, b, rows, cols, rows < cols)
			for i, count := range counts {
				block := mat.NewDense(cols, width, nil)
				block.Apply(func(int, int, float64) float64 { return math.NaN() }, block) // Spare columns are never read.
				block.Copy(j.Slice(i*counts[0], i*counts[0]+count, 0, cols).T())
				n.Set(i*counts[0], count, b.Graphs.Put(dtypes.Float32, block.RawMatrix().Data, cols, width))
			}
			n.Accumulate(rows, true)
			v, w := random(cols, 1).RawMatrix().Data, random(rows, 1).RawMatrix().Data
			assert.InDeltaSlice(t, product(j, v), n.Push(v), 1e-5)
			assert.InDeltaSlice(t, product(j.T(), w), n.Pull(w), 1e-5)
			assert.Len(t, n.Factor(n.Trace())(make([]float64, min(rows, cols))), min(rows, cols))
			n.Free()
			after = append(after, b.Graphs.Compiled())
		}
		assert.Equal(t, after[0], after[1])
	}
}

func TestAJacobianThatWouldNotFitOnTheCardIsRefused(t *testing.T) {
	b := algebras(t)["resident"]
	b.CardBytes = 1e9
	_, err := newGram(b, 100_000, 1000, false)
	assert.ErrorContains(t, err, "the card leaves 1.0 GB")
	reserve(t, b, 1000, 1000, false).Free()
}
