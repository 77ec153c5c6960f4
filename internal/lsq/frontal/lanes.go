package frontal

import (
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/xla"
)

const (
	// band is how many pivots are solved for one by one, between products with the rest of their rows.
	band = 4
	// A factor with fewer than leastShared entries is solved with sooner than another core wakes.
	leastShared = 200_000
)

// Entries returns how many numbers one use of a factor reads, with those of the matrix.
func (u *Factor) Entries() (entries int) {
	for _, rows := range u.rows {
		entries += rows.Rows * (2*rows.Cols - rows.Rows)
	}
	return entries + u.Matrix.Entries()
}

// Entries returns how many numbers its elements have.
func (m *Matrix) Entries() (entries int) {
	for _, e := range m.Elements {
		entries += len(e.Rows) * len(e.Columns)
	}
	return entries
}

// Lanes solves for lanes.Width right-hand sides at once. It keeps its memory, and is for one goroutine.
type Lanes struct {
	*Factor
	x      []float64   // By position.
	fronts [][]float64 // By front and its variable.
	own    [][]int     // By front: where its element's columns stand in it.
	rows   [][]float64 // By front: its element's right-hand sides, and then their products.
	shared bool
}

// Lanes returns the factor's.
func (u *Factor) Lanes() *Lanes {
	n := len(u.plan.fronts)
	l := &Lanes{u, lanes.Make(len(u.plan.position)), make([][]float64, n), make([][]int, n), make([][]float64, n), u.Entries() > leastShared}
	for i, f := range u.plan.fronts {
		if l.fronts[i] = lanes.Make(len(f.variables)); f.children == nil {
			e := &u.Elements[f.element]
			for _, column := range e.Columns {
				l.own[i] = append(l.own[i], u.plan.position[column])
			}
			l.own[i], l.rows[i] = f.find(l.own[i]), lanes.Make(len(e.Rows)+len(e.Columns))
		}
	}
	return l
}

// Fit sets x to the solutions of UᵀUx = Jᵀr.
func (l *Lanes) Fit(x, r []float64) {
	l.forward(l.plan.root, r)
	l.backward(l.plan.root)
	for column := range l.Columns {
		*lanes.At(x, column) = *lanes.At(l.x, l.plan.position[column])
	}
}

func (l *Lanes) children(f *front, visit func(child *front)) {
	xla.ParallelIf(l.shared && f.work > l.plan.root.work/8, len(f.children), func(i int) { visit(f.children[i]) })
}

// forward solves with Uᵀ for a subtree's pivots.
func (l *Lanes) forward(f *front, r []float64) {
	l.children(f, func(child *front) { l.forward(child, r) })
	y, u := l.fronts[f.index], l.Factor.rows[f.index]
	if clear(y); f.children == nil {
		e, own := &l.Elements[f.element], l.rows[f.index]
		for k, row := range e.Rows {
			*lanes.At(own, k) = *lanes.At(r, row)
		}
		pulled := own[len(e.Rows)*lanes.Width:]
		clear(pulled)
		lanes.AddProduct(pulled, 1, e.Transposed, own)
		lanes.AddAt(y, l.own[f.index], pulled)
	}
	for _, child := range f.children {
		lanes.AddAt(y, child.slots, l.fronts[child.index][child.pivots*lanes.Width:])
	}
	for from := 0; from < f.pivots; from += band {
		to := min(from+band, f.pivots)
		for i := from; i < to; i++ {
			substitute(y, u, i, from, i, true)
		}
		lanes.AddTransposed(y[to*lanes.Width:], -1, block(u, from, to, to, u.Cols), y[from*lanes.Width:])
	}
}

// backward solves with U for a subtree's pivots.
func (l *Lanes) backward(f *front) {
	y, u := l.fronts[f.index], l.Factor.rows[f.index]
	for k := f.pivots; k < len(f.variables); k++ {
		*lanes.At(y, k) = *lanes.At(l.x, f.variables[k])
	}
	for to := f.pivots; to > 0; to -= band {
		from := max(to-band, 0)
		lanes.AddProduct(y[from*lanes.Width:], -1, block(u, from, to, to, u.Cols), y[to*lanes.Width:])
		for i := to - 1; i >= from; i-- {
			substitute(y, u, i, i+1, to, false)
			*lanes.At(l.x, f.variables[i]) = *lanes.At(y, i)
		}
	}
	l.children(f, l.backward)
}

// substitute solves row i of U, or of its transpose, for entry i of y, given the entries from to to-1.
func substitute(y []float64, u blas64.General, i, from, to int, transposed bool) {
	own, first, stride := lanes.At(y, i), i*u.Stride, 1
	if transposed {
		first, stride = i, u.Stride
	}
	s0, s1, s2, s3, s4, s5, s6, s7 := own[0], own[1], own[2], own[3], own[4], own[5], own[6], own[7]
	for j := from; j < to; j++ {
		a, v := u.Data[first+j*stride], lanes.At(y, j)
		s0, s1, s2, s3, s4, s5, s6, s7 = s0-a*v[0], s1-a*v[1], s2-a*v[2], s3-a*v[3], s4-a*v[4], s5-a*v[5], s6-a*v[6], s7-a*v[7]
	}
	d := 1 / u.Data[i*u.Stride+i]
	*own = [lanes.Width]float64{d * s0, d * s1, d * s2, d * s3, d * s4, d * s5, d * s6, d * s7}
}
