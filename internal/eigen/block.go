package eigen

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/dense"
)

// Block is some vectors, one in each row.
type Block blas64.General

// NewBlock returns so many vectors of zeros.
func NewBlock(vectors, length int) Block {
	return Block{Rows: vectors, Cols: length, Stride: length, Data: make([]float64, vectors*length)}
}

// Row returns one vector, which shares the block's memory.
func (b Block) Row(i int) []float64 { return b.Data[i*b.Stride:][:b.Cols] }

// Part returns vectors from to to-1, which share the block's memory.
func (b Block) Part(from, to int) Block {
	return Block{Rows: to - from, Cols: b.Cols, Stride: b.Stride, Data: b.Data[from*b.Stride : to*b.Stride]}
}

// Columns returns a part of each vector, which shares the block's memory.
func (b Block) Columns(from, to int) Block {
	return Block{Rows: b.Rows, Cols: to - from, Stride: b.Stride, Data: b.Data[min(from, len(b.Data)):]}
}

// Join returns the vectors of two blocks. As append does, it may write past the end of the first.
func (b Block) Join(other Block) Block {
	return Block{Rows: b.Rows + other.Rows, Cols: other.Cols, Stride: other.Cols, Data: append(b.Data, other.Data...)}
}

// Clone returns a copy.
func (b Block) Clone() Block {
	b.Data = slices.Clone(b.Data)
	return b
}

// Dots returns the product of each of its vectors, by row, with each of another block's.
func (b Block) Dots(other Block) Block {
	dots := NewBlock(b.Rows, other.Rows)
	dense.Gemm(blas.All, blas.NoTrans, blas.Trans, 1, blas64.General(b), blas64.General(other), blas64.General(dots))
	return dots
}

// Add adds to each vector α times the combination of another block's that a row of weights gives.
func (b Block) Add(alpha float64, weights, other Block) Block {
	dense.Gemm(blas.All, blas.NoTrans, blas.NoTrans, alpha, blas64.General(weights), blas64.General(other), blas64.General(b))
	return b
}

// Combined returns a combination of its vectors for each row of weights.
func (b Block) Combined(weights Block) Block {
	return NewBlock(weights.Rows, b.Cols).Add(1, weights, b)
}

// orthonormal returns an orthonormal basis of what some vectors add to a basis, and its products with the Gram matrix.
// It overwrites the vectors. The grams are the basis's.
func orthonormal(op Operator, v, basis, grams Block) (_, g Block) {
	const dependent = 1e-11
	for range 2 { // The second pass mends what cancellation has left.
		along := v.Dots(grams)
		v.Add(-1, along, basis)
		g = op.Gram(v)
		kept := 0
		for i := range v.Rows {
			own, gram := v.Row(i), g.Row(i)
			before := dense.Dot(own, gram) + dense.Dot(along.Row(i), along.Row(i))
			for k := range kept {
				c := dense.Dot(own, g.Row(k))
				dense.AddScaled(own, -c, v.Row(k))
				dense.AddScaled(gram, -c, g.Row(k))
			}
			if square := dense.Dot(own, gram); square > dependent*dependent*before {
				floats.ScaleTo(v.Row(kept), 1/math.Sqrt(square), own)
				floats.ScaleTo(g.Row(kept), 1/math.Sqrt(square), gram)
				kept++
			}
		}
		v, g = v.Part(0, kept), g.Part(0, kept)
	}
	return v, g
}
