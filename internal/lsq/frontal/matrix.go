package frontal

import (
	"math/bits"
	"sync"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/gopinn/gopinn/internal/dense"
	"github.com/gopinn/gopinn/xla"
)

// Element is a dense part of a matrix J. Where elements overlap, they add.
type Element struct {
	Rows, Columns []int
	Transposed    blas64.General // A row for each of Columns, and a column for each of Rows. Plan does not read it.
	// Dependent has the sizes of some groups of the first columns, which no other element has. Those of a group may be
	// nearly dependent. They are made orthogonal first, which keeps their condition number from being squared.
	Dependent []int
}

func (e *Element) dependent() (columns int) {
	for _, size := range e.Dependent {
		columns += size
	}
	return columns
}

// Matrix is a sum of elements.
type Matrix struct {
	Rows, Columns int
	Elements      []Element
	// Loose marks rows whose parts the factor takes for separate rows. It is then cheaper, and no longer exact.
	Loose []bool
}

// Row returns one of a matrix, which shares its memory.
func Row(a blas64.General, i int) []float64 { return a.Data[i*a.Stride:][:a.Cols] }

// NewGeneral returns a matrix of zeros.
func NewGeneral(rows, cols int) blas64.General {
	const page = 512
	data := make([]float64, rows*cols)
	for i := 0; i < len(data); i += page { // A fresh page that is read before it is written faults twice.
		data[i] = 0
	}
	return blas64.General{Rows: rows, Cols: cols, Stride: cols, Data: data}
}

// spare holds the memory of matrices that were borrowed, by the bits of its length. Fresh memory costs a page fault for
// each 512 entries, and is in no cache.
var spare [bits.UintSize]sync.Pool

// borrow is NewGeneral for a matrix that will be given back.
func borrow(rows, cols int) blas64.General {
	size := bits.Len(uint(rows * cols))
	data, found := spare[size].Get().(*[]float64)
	if !found || cap(*data) < rows*cols {
		return NewGeneral(rows, cols)
	}
	clear((*data)[:rows*cols])
	return blas64.General{Rows: rows, Cols: cols, Stride: cols, Data: (*data)[:rows*cols]}
}

func giveBack(a blas64.General) { spare[bits.Len(uint(cap(a.Data)))].Put(&a.Data) }

// Push returns Jv.
func (m *Matrix) Push(v []float64) []float64 {
	return m.sum(m.Rows, func(e *Element) ([]int, []float64) {
		part := make([]float64, len(e.Rows))
		dense.AddRows(part, gather(v, e.Columns), e.Transposed.Data, e.Transposed.Stride)
		return e.Rows, part
	})
}

// Pull returns Jᵀw.
func (m *Matrix) Pull(w []float64) []float64 {
	return m.sum(m.Columns, func(e *Element) ([]int, []float64) {
		own, part := gather(w, e.Rows), make([]float64, len(e.Columns))
		for j := range part {
			part[j] = dense.Dot(Row(e.Transposed, j), own)
		}
		return e.Columns, part
	})
}

// Diagonal returns that of JᵀJ, but for the products of elements that overlap.
func (m *Matrix) Diagonal() []float64 {
	return m.sum(m.Columns, func(e *Element) ([]int, []float64) {
		part := make([]float64, len(e.Columns))
		for j := range part {
			part[j] = dense.Dot(Row(e.Transposed, j), Row(e.Transposed, j))
		}
		return e.Columns, part
	})
}

// Each calls work for each element, on all cores unless it would be done before another woke.
func (m *Matrix) Each(work func(element int)) {
	const leastEntries = 50_000
	xla.ParallelIf(m.Entries() >= leastEntries, len(m.Elements), work)
}

// sum adds up some entries of a vector from each element, always in the same order.
func (m *Matrix) sum(size int, part func(e *Element) (indices []int, values []float64)) []float64 {
	indices, values := make([][]int, len(m.Elements)), make([][]float64, len(m.Elements))
	m.Each(func(i int) { indices[i], values[i] = part(&m.Elements[i]) })
	sum := make([]float64, size)
	for i := range indices {
		for k, index := range indices[i] {
			sum[index] += values[i][k]
		}
	}
	return sum
}

func gather(v []float64, indices []int) []float64 {
	out := make([]float64, len(indices))
	for k, i := range indices {
		out[k] = v[i]
	}
	return out
}
