// Package legendre is the basis of a patch: products of Legendre polynomials on a box, each with a mean square of 1.
package legendre

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/dense"
	"github.com/gopinn/gopinn/pde/expr"
)

// MaxAxes is the most coordinates that a basis has.
const MaxAxes = 3

// Index is a whole number for each axis: a polynomial's degrees, or a derivative's orders.
type Index [MaxAxes]int

// Sum returns the total degree or order.
func (k Index) Sum() int { return k[0] + k[1] + k[2] }

// Orders returns those of a partial derivative.
func Orders(d expr.Derivative) (orders Index) {
	for _, axis := range d.Axes() {
		orders[axis]++
	}
	return orders
}

// Axes returns each axis as many times as its order.
func (k Index) Axes() (axes []int) {
	for axis, order := range k {
		axes = append(axes, slices.Repeat([]int{axis}, order)...)
	}
	return axes
}

// Only returns the index with zeros on all but these axes.
func (k Index) Only(axes []int) (only Index) {
	for _, axis := range axes {
		only[axis] = k[axis]
	}
	return only
}

// Holds says that a basis of these degrees p has the polynomial k: Σ kᵢ/pᵢ ≤ 1.
func (k Index) Holds(term Index) bool {
	a, b, c := max(k[0], 1), max(k[1], 1), max(k[2], 1)
	return term[0] <= k[0] && term[1] <= k[1] && term[2] <= k[2] && term[0]*b*c+a*term[1]*c+a*b*term[2] <= a*b*c
}

// Terms lists the polynomials of a basis of these degrees, in lexicographic order.
func (k Index) Terms() []Index {
	terms := make([]Index, 0, (k[0]+2)*(k[1]+2)*(k[2]+2)/4)
	for i := range k[0] + 1 {
		for j := 0; k.Holds(Index{i, j}); j++ {
			for l := 0; k.Holds(Index{i, j, l}); l++ {
				terms = append(terms, Index{i, j, l})
			}
		}
	}
	return terms
}

// Table holds the polynomials of each axis at some points. It is for one goroutine.
type Table struct {
	frame   expr.Box
	points  expr.Points
	degrees Index
	scaled  [MaxAxes][]float64   // The points, with the frame from -1 to 1.
	values  [MaxAxes][][]float64 // By axis and order of derivative, a row of the points for each degree. An order is added when first wanted.
}

// NewTable returns the table of the polynomials on a frame, up to these degrees.
func NewTable(frame expr.Box, degrees Index, points expr.Points) *Table {
	return &Table{frame: frame, points: points, degrees: degrees}
}

// along returns a derivative of an axis's polynomials from this degree on, by the three-term recurrence differentiated.
func (t *Table) along(axis, order, degree int) []float64 {
	n := t.points.Len()
	for k := len(t.values[axis]); k <= order; k++ {
		centre, radius := t.frame[axis].At(0.5), t.frame[axis].Width()/2
		p := make([]float64, (t.degrees[axis]+1)*n)
		lower := p // It counts k times.
		if k == 0 {
			floats.AddConst(1, p[:n])
			t.scaled[axis] = make([]float64, n)
			for i, x := range t.points.X[axis] {
				t.scaled[axis][i] = (x - centre) / radius
			}
		} else {
			lower = t.values[axis][k-1]
		}
		b := func(j int) float64 { return float64(j) / math.Sqrt(math.Abs(float64(4*j*j-1))) }
		for j := max(k, 1); j <= t.degrees[axis]; j++ {
			next, last, before, below := p[j*n:][:n], p[(j-1)*n:][:n], p[max(j-2, 0)*n:][:n], lower[(j-1)*n:][:n]
			slope, back, scale := float64(k)/radius, b(j-1), 1/b(j)
			for i, xi := range t.scaled[axis][:n] {
				next[i] = (xi*last[i] + slope*below[i] - back*before[i]) * scale
			}
		}
		t.values[axis] = append(t.values[axis], p)
	}
	return t.values[axis][order][degree*n:]
}

// runs visits each run of terms that differ only along the last axis, with the product over the other axes of their
// derivative, times a factor at each point. A nil factor is 1. Terms whose derivative is zero are left out.
func (t *Table) runs(terms []Index, orders Index, factor []float64, visit func(from, to int, common, last []float64)) {
	axis, common, product := len(t.frame)-1, make([]float64, t.points.Len()), make([]float64, t.points.Len())
	if factor == nil {
		factor = t.along(0, 0, 0)
	}
	for from, to := 0, 0; from < len(terms); from = to {
		for to = from + 1; to < len(terms) && terms[to][axis] > 0; {
			to++
		}
		zero := to-from <= orders[axis]
		copy(common, factor)
		for other := range axis {
			if zero = zero || terms[from][other] < orders[other]; !zero {
				clear(product)
				dense.AddProduct(product, common, t.along(other, orders[other], terms[from][other]))
				common, product = product, common
			}
		}
		if !zero {
			visit(from+orders[axis], to, common, t.along(axis, orders[axis], orders[axis]))
		}
	}
}

// Evaluate returns a derivative of the sum of the terms, each times its coefficient, at each point.
func (t *Table) Evaluate(terms []Index, coefficients []float64, orders Index) []float64 {
	values, run := make([]float64, t.points.Len()), make([]float64, t.points.Len())
	t.runs(terms, orders, nil, func(from, to int, common, last []float64) {
		clear(run)
		dense.AddRows(run, coefficients[from:to], last, len(run))
		dense.AddProduct(values, run, common)
	})
	return values
}

// Moments returns, for each term, its sum over the points times their values. It is the transpose of Evaluate.
func (t *Table) Moments(terms []Index, values []float64) []float64 {
	return t.MomentsOf(terms, Index{}, values)
}

// MomentsOf is Moments for a derivative of the terms.
func (t *Table) MomentsOf(terms []Index, orders Index, values []float64) []float64 {
	moments := make([]float64, len(terms))
	t.runs(terms, orders, values, func(from, to int, common, last []float64) {
		for j := range to - from {
			moments[from+j] = dense.Dot(common, last[j*len(common):][:len(common)])
		}
	})
	return moments
}

// Add adds to each term's row its derivative at each point, times that point's factor.
func (t *Table) Add(row func(term int) []float64, terms []Index, orders Index, factor []float64) {
	t.runs(terms, orders, factor, func(from, to int, common, last []float64) {
		for j := range to - from {
			dense.AddProduct(row(from + j)[:len(common)], common, last[j*len(common):][:len(common)])
		}
	})
}
