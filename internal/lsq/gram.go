package lsq

import (
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/gopinn/gopinn/internal/memory"
	"github.com/gopinn/gopinn/xla"
)

// gramian holds a Jacobian J, or a slab of its rows, and a Gram matrix: JᵀJ, or in the dual form JJᵀ.
type gramian interface {
	// Set stores a block of Jᵀ, whose first count columns become J's rows from row on. It takes the block over.
	// Calls for different rows may run side by side.
	Set(row, count int, block xla.Array)
	// Accumulate adds the rows that are stored, up to that count, to the Gram matrix. With first it starts from zero.
	Accumulate(rows int, first bool)
	// Hold zeroes the marked columns of J, in the Gram matrix too.
	Hold(held []bool)
	// Trace returns the Gram matrix's trace.
	Trace() float64
	// Pull returns Jᵀw.
	Pull(w []float64) []float64
	// Push returns Jv.
	Push(v []float64) []float64
	// Factor returns a solver for the Gram matrix plus μI, or nil if that is not positive definite to rounding.
	// The solver lasts until the next call.
	Factor(mu float64) func(b []float64) []float64
	Free()
}

// newGram returns room for a Jacobian with that many rows and columns.
func newGram(b *xla.Backend, rows, cols int, dual bool) (gramian, error) {
	if b.Resident {
		if err := b.Holds(residentCopies * gramBytes(rows, cols, dual)); err != nil {
			return nil, fmt.Errorf("a Jacobian of %d residuals and %d parameters %w: on a freer card or with --backend cpu, the run resumes", rows, cols, err)
		}
		return newResident(b.Graphs, rows, cols, dual), nil
	}
	collectBeside(rows * cols)
	if err := checkMemory(rows, cols, gramBytes(rows, cols, dual)); err != nil {
		return nil, err
	}
	if !dual {
		rows, cols = cols, rows
	}
	return &hostGram{
		dual: dual, wide: b.Threaded,
		a: newBanded(b.Serial, rows, cols), gram: make([]float64, rows*rows), factor: newShared(b.Threaded, rows, rows),
	}, nil
}

// gramBytes counts J, the Gram matrix and its factor.
func gramBytes(rows, cols int, dual bool) int {
	side := cols
	if dual {
		side = rows
	}
	return 8 * (rows*cols + 2*side*side)
}

// checkMemory refuses a Jacobian that would not fit. A stage checks that before it begins, but one that adds points or
// widens its network may outgrow it.
func checkMemory(rows, cols, bytes int) error {
	if err := memory.Check(bytes); err != nil {
		return fmt.Errorf("a Jacobian of %d residuals and %d parameters %w: allow more memory, and the run resumes", rows, cols, err)
	}
	return nil
}

// large is a number of entries.
const large = 16 << 20

// collectBeside collects garbage if a matrix of so many entries is large. Go would let garbage grow as large as the
// matrix first, and a heap with so few pointers takes a millisecond to collect.
func collectBeside(entries int) {
	if entries > large {
		runtime.GC()
	}
}

// hostGram is a gramian in memory that Go code can address. Its Gram matrix is AAᵀ, where A is Jᵀ, or J if dual.
type hostGram struct {
	dual   bool
	a      *banded
	gram   []float64 // The lower triangle.
	factor shared
	wide   *xla.Device
	set    atomic.Int64 // Entries, whose blocks are garbage once they are copied.
}

func (n *hostGram) Set(row, count int, block xla.Array) {
	defer xla.Free(block)
	values, width := block.View(), block.Dims()[1]
	if after := int(n.set.Add(int64(len(values)))); after/large > (after-len(values))/large {
		collectBeside(n.a.rows * n.a.cols)
	}
	if !n.dual {
		n.a.setColumns(row, count, values, width)
		return
	}
	const strip = 64 // Transposing a strip at a time keeps it in the cache.
	for from := 0; from < n.a.cols; from += strip {
		for i := range count {
			to := n.a.row(row + i)
			for p := from; p < min(from+strip, len(to)); p++ {
				to[p] = values[p*width+i]
			}
		}
	}
}

func (n *hostGram) Accumulate(rows int, first bool) {
	if first {
		clear(n.gram)
	}
	if !n.dual {
		for p := range n.a.rows {
			clear(n.a.row(p)[rows:])
		}
	}
	n.a.addGram(n.gram)
	collectBeside(n.a.rows * n.a.cols)
}

func (n *hostGram) Hold(held []bool) {
	size, changed := n.a.rows, false
	for p, hold := range held {
		if !hold {
			continue
		}
		changed = true
		for i := range size {
			if n.dual {
				n.a.row(i)[p] = 0
			} else {
				n.gram[i*size+p], n.gram[p*size+i] = 0, 0
			}
		}
		if !n.dual {
			clear(n.a.row(p))
		}
	}
	if changed && n.dual {
		n.Accumulate(size, true)
	}
}

func (n *hostGram) Trace() float64 { return trace(n.gram, n.a.rows) }

func trace(matrix []float64, size int) (sum float64) {
	for i := range size {
		sum += matrix[i*size+i]
	}
	return sum
}

func (n *hostGram) Pull(w []float64) []float64 {
	if n.dual {
		return n.a.transposedTimes(w)
	}
	return n.a.times(w)
}

func (n *hostGram) Push(v []float64) []float64 {
	if n.dual {
		return n.a.times(v)
	}
	return n.a.transposedTimes(v)
}

func (n *hostGram) Factor(mu float64) func([]float64) []float64 {
	for i := range n.a.rows {
		row := n.factor.row(i)
		copy(row[:i+1], n.gram[i*n.a.rows:])
		row[i] += mu
	}
	if !cholesky(n.wide, n.factor) {
		return nil
	}
	return func(b []float64) []float64 { return solveCholesky(n.factor, b) }
}

// Free leaves the memory, which is Go's, to the garbage collector.
func (n *hostGram) Free() {}
