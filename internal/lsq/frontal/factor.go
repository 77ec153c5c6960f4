package frontal

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/dense"
	"github.com/gopinn/gopinn/xla"
)

// The shares of its diagonal that are added to JᵀJ.
const (
	// leastRidge is just above what rounding usually takes from it. Where that proves too little, it grows by ridgeGrowth.
	leastRidge, ridgeGrowth = 4e-15, 100
	// Dependent columns are made orthogonal with shiftRidge, which is then undone down to deepRidge. Below that they
	// could grow until their sum was lost in rounding.
	shiftRidge, deepRidge = 1e-12, 1e-22
)

// Factor is U, where UᵀU is JᵀJ with its damping.
type Factor struct {
	*Matrix
	Damping []float64 // By column, with the ridge.

	plan    *Plan
	backend *xla.Backend
	rows    []blas64.General // By front: the rows of U for its pivots.
	ridge   float64
	floors  []float64   // By position: what is added to the diagonal.
	broken  atomic.Bool // A pivot has fallen below that, which only rounding can cause.
}

// Factor factors JᵀJ + D, where D is the diagonal matrix of the damping, which may be nil, and the ridge. J is finite.
func (p *Plan) Factor(b *xla.Backend, m *Matrix, damping []float64) *Factor {
	diagonal := m.Diagonal()
	for ridge := leastRidge; ; ridge *= ridgeGrowth {
		u := &Factor{Matrix: m, plan: p, backend: b, rows: make([]blas64.General, len(p.fronts)), ridge: ridge}
		u.floors = slices.Repeat([]float64{ridge}, len(p.position)) // A link's column is of length 1 or 2.
		for column, square := range diagonal {
			floor := ridge * cmp.Or(square, 1) // If no row holds the column, any pivot leaves it where it is.
			if damping != nil {
				floor += damping[column]
			}
			u.Damping, u.floors[p.position[column]] = append(u.Damping, floor), floor
		}
		if u.eliminate(p.root); !u.broken.Load() || ridge > 1 {
			return u
		}
	}
}

// frontMatrix is the upper triangle of a front: the rows of its pivots, and the square that is left for its parent.
type frontMatrix struct{ top, rest blas64.General }

// row returns row i from the diagonal on.
func (d frontMatrix) row(i int) []float64 {
	if i < d.top.Rows {
		return Row(d.top, i)[i:]
	}
	return Row(d.rest, i-d.top.Rows)[i-d.top.Rows:]
}

func (d frontMatrix) add(i, j int, v float64) { d.row(min(i, j))[max(i, j)-min(i, j)] += v }

// eliminate factors a subtree, and returns its Schur complement.
func (u *Factor) eliminate(f *front) blas64.General {
	updates := make([]blas64.General, len(f.children))
	u.plan.each(f, func(i int) { updates[i] = u.eliminate(f.children[i]) })
	if u.broken.Load() {
		return blas64.General{}
	}
	k, n := f.pivots, len(f.variables)
	d, floors := frontMatrix{NewGeneral(k, n), borrow(n-k, n-k)}, gather(u.floors, f.variables[:k])
	var first blas64.General
	if f.children == nil {
		first = u.assemble(f, d, floors)
	}
	for i, child := range f.children {
		d.extend(updates[i], child.slots)
		giveBack(updates[i])
	}
	u.cholesky(d.top, floors, 0, k)
	if m := first.Rows; m > 0 {
		second := borrow(m, m)
		copyUpper(second, d.top)
		for i := range m {
			clear(Row(d.top, i)[:m])
		}
		u.backend.Gemm(blas.NoTrans, blas.NoTrans, 1, second, first, block(d.top, 0, m, 0, m))
		giveBack(first)
		giveBack(second)
	}
	u.update(d.rest, block(d.top, 0, k, k, n))
	u.rows[f.index] = d.top
	return d.rest
}

// extend adds the upper triangle of a matrix at these slots, which ascend.
func (d frontMatrix) extend(a blas64.General, slots []int) {
	ends := make([]int, len(slots)) // Of the run of consecutive slots that each is in.
	for i := len(slots) - 1; i >= 0; i-- {
		if ends[i] = i + 1; i+1 < len(slots) && slots[i+1] == slots[i]+1 {
			ends[i] = ends[i+1]
		}
	}
	for i, slot := range slots {
		from, to := Row(a, i), d.row(slot)
		for j := i; j < len(slots); j = ends[j] {
			dense.AddScaled(to[slots[j]-slot:][:ends[j]-j], 1, from[j:ends[j]])
		}
	}
}

// assemble fills a front with its element's normal equations. A part of a row that m elements share counts m times,
// which makes the least sum of the parts' squares that of the whole row. It returns the triangle by which
// the Dependent columns were made orthogonal.
func (u *Factor) assemble(f *front, d frontMatrix, floors []float64) (triangle blas64.General) {
	e, positions := &u.Elements[f.element], f.own(u.Matrix)
	for i, v := range positions {
		positions[i] = u.plan.position[v]
	}
	slots, n, transposed := f.find(positions), len(e.Columns), e.Transposed
	if e.dependent() > 0 {
		room := borrow(n, slices.Max(e.Dependent)+len(e.Rows)+e.dependent())
		defer giveBack(room)
		transposed, triangle = u.orthogonal(e, floors, room)
	}
	// The columns that no other element has are the front's first pivots, and nearly all of them.
	own := 0
	for own < min(n, f.pivots) && slots[own] == own {
		own++
	}
	counts := slices.Repeat([]float64{1}, transposed.Cols)
	for _, l := range f.links {
		counts[l.row] = float64(u.plan.sharers[e.Rows[l.row]])
	}
	for from, to := 0, 0; from < len(counts); from = to {
		for to < len(counts) && counts[to] == counts[from] {
			to++
		}
		u.addGram(block(d.top, 0, own, 0, own), counts[from], block(transposed, 0, own, from, to))
	}
	for j := own; j < n; j++ {
		counted := floats.MulTo(make([]float64, len(counts)), counts, Row(transposed, j))
		for i := range j + 1 {
			d.add(slots[i], slots[j], dense.Dot(Row(transposed, i), counted))
		}
	}
	for i := range n {
		column := Row(transposed, i)
		for k, l := range f.links {
			if v := l.sign * counts[l.row] * column[l.row]; i < own {
				d.top.Data[i*d.top.Stride+slots[n+k]] = v
			} else {
				d.add(slots[i], slots[n+k], v)
			}
		}
	}
	for k, l := range f.links {
		count := counts[l.row]
		d.add(slots[n+k], slots[n+k], count)
		if k > 0 && f.links[k-1].row == l.row {
			d.add(slots[n+k-1], slots[n+k], -count)
		}
	}
	return triangle
}

// orthogonal returns an element's transpose with U⁻ᵀW for each group W of its Dependent rows, and the triangle with each
// U on its diagonal, where UᵀU is about WWᵀ. The deep ridge goes along as more columns of W, and the floors become those
// of the new rows.
func (u *Factor) orthogonal(e *Element, floors []float64, room blas64.General) (transposed, triangle blas64.General) {
	n, all, rows, first := len(e.Columns), e.dependent(), len(e.Rows), slices.Max(e.Dependent)
	transposed, triangle = block(room, 0, n, first, room.Cols), borrow(all, all)
	for j := range n {
		copy(Row(transposed, j), Row(e.Transposed, j))
	}
	from := 0
	for _, m := range e.Dependent {
		group := block(room, from, from+m, first-m, first+rows+from+m)
		u.addGram(block(group, 0, m, 0, m), 1, block(group, 0, m, m, m+rows))
		for j := from; j < from+m; j++ {
			Row(transposed, j)[rows+j] = math.Sqrt(deepRidge / leastRidge * floors[j])
			floors[j] *= shiftRidge / leastRidge
		}
		u.cholesky(group, floors[from:], 0, m) // That of [WWᵀ W] is [U U⁻ᵀW].
		copyUpper(block(triangle, from, from+m, from, from+m), group)
		from += m
	}
	copy(floors, slices.Repeat([]float64{u.ridge}, all))
	return transposed, triangle
}

// addGram adds αAAᵀ to C, on and above its diagonal.
func (u *Factor) addGram(c blas64.General, alpha float64, a blas64.General) {
	for from, size := 0, bandOf(c.Rows); from < c.Rows; from += size {
		to := min(from+size, c.Rows)
		u.backend.Gemmt(blas.Upper, blas.NoTrans, blas.Trans, alpha, block(a, from, to, 0, a.Cols), block(a, from, a.Rows, 0, a.Cols), block(c, from, to, from, c.Cols))
	}
}

// copyUpper fills the upper triangle of a square from the first rows and columns of a matrix.
func copyUpper(square, a blas64.General) {
	for i := range square.Rows {
		copy(Row(square, i)[i:], Row(a, i)[i:])
	}
}

// bandOf returns how many of a triangle's rows one product makes: more waste the part below the diagonal, and fewer
// copy their factors more often.
func bandOf(rows int) int {
	const usual = 256
	bands := max((rows+usual/2)/usual, 1)
	return (rows + bands - 1) / bands
}

// block returns rows i to j-1 and columns k to l-1 of a matrix.
func block(a blas64.General, i, j, k, l int) blas64.General {
	if i == j || k == l {
		return blas64.General{Rows: j - i, Cols: l - k, Stride: a.Stride}
	}
	return blas64.General{Rows: j - i, Cols: l - k, Stride: a.Stride, Data: a.Data[i*a.Stride+k:]}
}

// update subtracts from C, on and above its diagonal, as many rows of AᵀA as it has.
func (u *Factor) update(c, a blas64.General) {
	if a.Rows == 0 || c.Rows == 0 {
		return
	}
	band := bandOf(c.Rows)
	product := func(i int) {
		from, to := i*band, min((i+1)*band, c.Rows)
		u.backend.Gemmt(blas.Upper, blas.Trans, blas.NoTrans, -1, block(a, 0, a.Rows, from, to), block(a, 0, a.Rows, from, a.Cols), block(c, from, to, from, c.Cols))
	}
	xla.Parallel((c.Rows+band-1)/band, product)
}

// cholesky turns rows from to to-1 of a front into those of U, by halves. The earlier rows have been subtracted.
func (u *Factor) cholesky(a blas64.General, floors []float64, from, to int) {
	const leastHalved = 16
	if to-from > leastHalved {
		middle := from + (to-from+15)/16*8
		u.cholesky(a, floors, from, middle)
		u.update(block(a, middle, to, middle, a.Cols), block(a, from, middle, middle, a.Cols))
		u.cholesky(a, floors, middle, to)
		return
	}
	var above [leastHalved]float64
	for i := from; i < to; i++ {
		own, floor := Row(a, i)[i:], floors[i]
		for l := from; l < i; l++ {
			above[l-from] = -Row(a, l)[i]
		}
		dense.AddRows(own, above[:i-from], a.Data[from*a.Stride+i:], a.Stride)
		if own[0] += floor; !(own[0] > floor/4) {
			u.broken.Store(true)
			own[0] = math.Inf(1)
		}
		floats.Scale(1/math.Sqrt(own[0]), own)
	}
}
