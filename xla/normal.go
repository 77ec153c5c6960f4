package xla

import (
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/gopinn/gopinn/internal/memory"
)

// Normal holds a Jacobian J, or a slab of its rows, and a Gram matrix: JᵀJ, or in the dual form JJᵀ.
type Normal interface {
	// Set stores a block of Jᵀ, whose first count columns become J's rows from row on. It takes the block over.
	// Calls for different rows may run side by side.
	Set(row, count int, block Array)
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

// NewNormal returns room for a Jacobian with that many rows and columns.
func (b *Backend) NewNormal(rows, cols int, dual bool) Normal {
	if b.resident {
		return b.Graphs.newResident(rows, cols, dual)
	}
	collectBeside(rows * cols)
	side := cols
	if dual {
		side = rows
	}
	// A stage checks this before it begins, but one that adds points or widens its network may outgrow that.
	if err := memory.Check(8 * (rows*cols + 2*side*side)); err != nil {
		panic(fmt.Errorf("a Jacobian of %d residuals and %d parameters %w: allow more memory, and the run resumes", rows, cols, err))
	}
	n := &hostNormal{dual: dual, wide: b.wide}
	if !dual {
		rows, cols = cols, rows
	}
	n.a, n.gram, n.factor = b.host.newBanded(rows, cols), make([]float64, rows*rows), b.wide.newShared(rows, rows)
	return n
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

// hostNormal is a Normal in memory that Go code can address. Its Gram matrix is AAᵀ, where A is Jᵀ, or J if dual.
type hostNormal struct {
	dual   bool
	a      *banded
	gram   []float64 // The lower triangle.
	factor shared
	wide   *Device
	set    atomic.Int64 // Entries, whose blocks are garbage once they are copied.
}

func (n *hostNormal) Set(row, count int, block Array) {
	defer Free(block)
	values, width := block.View(), block.Dims()[1]
	if after := int(n.set.Add(int64(len(values)))); after/large > (after-len(values))/large {
		collectBeside(n.a.rows * n.a.cols)
	}
	if !n.dual {
		for p := range n.a.rows {
			copy(n.a.row(p)[row:row+count], values[p*width:])
		}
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

func (n *hostNormal) Accumulate(rows int, first bool) {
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

func (n *hostNormal) Hold(held []bool) {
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

func (n *hostNormal) Trace() float64 { return trace(n.gram, n.a.rows) }

func trace(matrix []float64, size int) (sum float64) {
	for i := range size {
		sum += matrix[i*size+i]
	}
	return sum
}

func (n *hostNormal) Pull(w []float64) []float64 {
	if n.dual {
		return n.a.transposedTimes(w)
	}
	return n.a.times(w)
}

func (n *hostNormal) Push(v []float64) []float64 {
	if n.dual {
		return n.a.times(v)
	}
	return n.a.transposedTimes(v)
}

func (n *hostNormal) Factor(mu float64) func([]float64) []float64 {
	for i := range n.a.rows {
		row := n.factor.row(i)
		copy(row[:i+1], n.gram[i*n.a.rows:])
		row[i] += mu
	}
	if !n.wide.cholesky(n.factor) {
		return nil
	}
	return func(b []float64) []float64 { return solveCholesky(n.factor, b) }
}

// Free leaves the memory, which is Go's, to the garbage collector.
func (n *hostNormal) Free() {}
