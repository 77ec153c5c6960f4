package lsq

import (
	"math"

	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/xla"
)

// Limits that keep a direct solver within a few gigabytes.
const (
	maxGramSide      = 8192
	maxPrimalEntries = 128 << 20 // Of J. Beyond them, streaming it costs little more.
	maxDualEntries   = 320 << 20 // Of J. Beyond them, only conjugate gradients are left.
	slabRows         = 4096
)

// The measured work of each part of a step, with a Gram matrix of that side.

func gramWork(rows, columns, side int) float64 {
	return float64(rows) * float64(columns) * float64(side) / 1.5e11
}

func factorWork(side int) float64 {
	n := float64(side)
	return n*n*n/2.5e11 + n*n/4e8
}

// solveWork includes the two products with J that go with each solve.
func solveWork(p Pattern, side int) float64 { return float64(side)*float64(side)/3e9 + productWork(p) }

func productWork(p Pattern) float64 { return float64(p.Rows) * float64(p.Columns) / 2.5e9 }

// implicitWork is that of the two products when J is not stored: several passes through the model.
func implicitWork(p Pattern) float64 { return 5 * productWork(p) }

func stepWork(p Pattern, side int) float64 {
	return gramWork(p.Rows, p.Columns, side) + factorWork(side) + solveWork(p, side)
}

// factored is a Jacobian whose Gram matrix is formed, and factored by Cholesky's method.
type factored struct {
	gramian
	pattern    Pattern
	slab, side int // The rows of J that are held at once, and the Gram matrix's.
	work       float64
}

func (f *factored) Load(m Matrix) {
	first := true
	for slab := range m.Slabs(f.slab) {
		slab.Each(func(b RowBlock) { f.Set(b.Row, b.Count, b.Transposed) })
		f.Accumulate(slab.Rows, first)
		first = false
		f.work += gramWork(f.slab, f.pattern.Columns, f.side)
	}
}

// invert returns the product with the inverse of the damped Gram matrix, or nil.
func (f *factored) invert(mu float64) func([]float64) []float64 {
	f.work += factorWork(f.side)
	solve := f.Factor(mu)
	if solve == nil {
		return nil
	}
	return func(b []float64) []float64 {
		f.work += solveWork(f.pattern, f.side)
		return solve(b)
	}
}

func (f *factored) Work() float64 { return f.work }
func (f *factored) Free()         {}
func (f *factored) Release()      { f.gramian.Free() }

// primalCholesky factors JᵀJ + μI. It stores J or, if streamed, sums JᵀJ over slabs of rows, so that its memory does
// not grow with the points.
type primalCholesky struct{ streamed bool }

func (c primalCholesky) slab(p Pattern) int {
	if c.streamed {
		return max(slabRows, p.MinSlab)
	}
	return p.Rows
}

func (c primalCholesky) Cost(p Pattern) (bytes int, work float64) {
	bytes, work = gramBytes(c.slab(p), p.Columns, false), stepWork(p, p.Columns)
	switch {
	case p.Columns > maxGramSide || !c.streamed && p.Rows*p.Columns > maxPrimalEntries:
		work = math.Inf(1)
	case c.streamed:
		work += implicitWork(p)
	}
	return bytes, work
}

func (c primalCholesky) Reserve(b *xla.Backend, p Pattern) (Workspace, error) {
	g, err := newGram(b, c.slab(p), p.Columns, false)
	if err != nil {
		return nil, err
	}
	stored := primal{factored{gramian: g, pattern: p, slab: c.slab(p), side: p.Columns}}
	if c.streamed {
		return &streamed{primal: stored}, nil
	}
	return &stored, nil
}

type primal struct{ factored }

func (j *primal) Invert(mu float64) func([]float64) []float64 { return j.invert(mu) }
func (j *primal) Damp(mu float64) optim.Solver                { return dampNormal(j, mu) }

// streamed holds only the last slab of J, so its products are implicit.
type streamed struct {
	primal
	products implicit
}

func (j *streamed) Load(m Matrix) {
	j.primal.Load(m)
	j.products = implicit{Matrix: m}
}

func (j *streamed) Hold(held []bool) {
	j.primal.Hold(held)
	j.products.Hold(held)
}

func (j *streamed) Push(v []float64) []float64   { return j.products.Push(v) }
func (j *streamed) Pull(w []float64) []float64   { return j.products.Pull(w) }
func (j *streamed) Damp(mu float64) optim.Solver { return dampNormal(j, mu) }

// dualCholesky stores J and factors JJᵀ + μI, which is the smaller where there are fewer rows than columns.
type dualCholesky struct{}

func (dualCholesky) Cost(p Pattern) (bytes int, work float64) {
	work = stepWork(p, p.Rows)
	if p.Rows > maxGramSide || p.Rows*p.Columns > maxDualEntries {
		work = math.Inf(1)
	}
	return gramBytes(p.Rows, p.Columns, true), work
}

func (dualCholesky) Reserve(b *xla.Backend, p Pattern) (Workspace, error) {
	g, err := newGram(b, p.Rows, p.Columns, true)
	if err != nil {
		return nil, err
	}
	return &dual{factored{gramian: g, pattern: p, slab: p.Rows, side: p.Rows}}, nil
}

type dual struct{ factored }

func (j *dual) Damp(mu float64) optim.Solver {
	invert := j.invert(mu)
	if invert == nil {
		return nil
	}
	return func(r []float64) []float64 { return negate(j.Pull(invert(r))) }
}
