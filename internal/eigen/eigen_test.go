package eigen_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/eigen"
)

// matrix is an operator whose rows are a block's.
type matrix eigen.Block

func (m matrix) Apply(images, vectors eigen.Block, _ float64) {
	copy(images.Data, vectors.Dots(eigen.Block(m)).Data)
}

func (matrix) Gram(vectors eigen.Block) eigen.Block { return vectors.Clone() }

func TestTheLargestValuesAreFoundWithTheirRepeats(t *testing.T) {
	const n, size = 100, 8
	rng, m := rand.New(rand.NewPCG(1, 2)), eigen.NewBlock(n, n)
	for i := range n { // It is block triangular, with a repeated value, a conjugate pair, and then 1/i.
		for j := max(i+1, 4); j < n; j++ {
			m.Row(i)[j] = 0.01 * rng.NormFloat64() / float64(j)
		}
		m.Row(i)[i] = 1 / float64(max(i, 1))
	}
	m.Row(2)[2], m.Row(2)[3], m.Row(3)[2], m.Row(3)[3] = -0.5, 0.25, -0.25, -0.5
	start := eigen.NewBlock(size, n)
	for i := range start.Data {
		start.Data[i] = rng.NormFloat64()
	}
	s := eigen.New(matrix(m), start, nil, size, 1e-14)
	for range 6 {
		s.Improve(3, 0, 1e-14)
	}
	for i, want := range []complex128{1, 1, -0.5 + 0.25i, -0.5 - 0.25i, 0.25} {
		assert.InDelta(t, real(want), real(s.Values[i]), 1e-11)
		assert.InDelta(t, imag(want), imag(s.Values[i]), 1e-11)
	}
	vectors, _ := s.Vectors(1e-9)
	assert.InDelta(t, 0, floats.Dot(vectors.Row(0), vectors.Row(1)), 1e-11)
	assert.InDeltaSlice(t, vectors.Part(0, 2).Data, vectors.Part(0, 2).Dots(m).Data, 1e-11)
}
