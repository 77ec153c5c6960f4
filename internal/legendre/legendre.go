// Package legendre is the basis of a patch: products of Legendre polynomials on a box, each with a mean square of 1.
package legendre

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
func (k Index) Terms() (terms []Index) {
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
	values  [MaxAxes][][][]float64 // By axis, order of derivative, degree and point. An order is added when first wanted.
}

// NewTable returns the table of the polynomials on a frame, up to these degrees.
func NewTable(frame expr.Box, degrees Index, points expr.Points) *Table {
	return &Table{frame: frame, points: points, degrees: degrees}
}

// along returns a derivative of each of an axis's polynomials, by the three-term recurrence differentiated.
func (t *Table) along(axis, order int) [][]float64 {
	for k := len(t.values[axis]); k <= order; k++ {
		n, centre, radius := t.points.Len(), t.frame[axis].At(0.5), t.frame[axis].Width()/2
		all, p := make([]float64, (t.degrees[axis]+2)*n), make([][]float64, t.degrees[axis]+1)
		for j := range p {
			p[j] = all[j*n:][:n]
		}
		xi := all[len(p)*n:]
		for i, x := range t.points.X[axis] {
			xi[i] = (x - centre) / radius
		}
		if k == 0 {
			floats.AddConst(1, p[0])
		}
		b := func(j int) float64 { return float64(j) / math.Sqrt(float64(4*j*j-1)) }
		for j := max(k, 1); j < len(p); j++ {
			floats.MulTo(p[j], xi, p[j-1])
			if k > 0 {
				floats.AddScaled(p[j], float64(k)/radius, t.values[axis][k-1][j-1])
			}
			if j > 1 {
				floats.AddScaled(p[j], -b(j-1), p[j-2])
			}
			floats.Scale(1/b(j), p[j])
		}
		t.values[axis] = append(t.values[axis], p)
	}
	return t.values[axis][order]
}

// runs visits each run of terms that differ only along the last axis, with the product over the other axes of their
// derivative, times a factor at each point. A nil factor is 1. Terms whose derivative is zero are left out.
func (t *Table) runs(terms []Index, orders Index, factor []float64, visit func(from, to int, common []float64, last [][]float64)) {
	axis, common := len(t.frame)-1, make([]float64, t.points.Len())
	if factor == nil {
		factor = t.along(0, 0)[0]
	}
	for from, to := 0, 0; from < len(terms); from = to {
		for to = from + 1; to < len(terms) && terms[to][axis] > 0; {
			to++
		}
		zero := to-from <= orders[axis]
		copy(common, factor)
		for other := range axis {
			if zero = zero || terms[from][other] < orders[other]; !zero {
				floats.MulTo(common, common, t.along(other, orders[other])[terms[from][other]])
			}
		}
		if !zero {
			visit(from+orders[axis], to, common, t.along(axis, orders[axis])[orders[axis]:])
		}
	}
}

// Evaluate returns a derivative of the sum of the terms, each times its coefficient, at each point.
func (t *Table) Evaluate(terms []Index, coefficients []float64, orders Index) []float64 {
	values, run := make([]float64, t.points.Len()), make([]float64, t.points.Len())
	t.runs(terms, orders, nil, func(from, to int, common []float64, last [][]float64) {
		clear(run)
		for j, c := range coefficients[from:to] {
			floats.AddScaled(run, c, last[j])
		}
		for i, v := range run {
			values[i] += v * common[i]
		}
	})
	return values
}

// Moments returns, for each term, its sum over the points times their values. It is the transpose of Evaluate.
func (t *Table) Moments(terms []Index, values []float64) []float64 {
	moments := make([]float64, len(terms))
	t.runs(terms, Index{}, values, func(from, to int, common []float64, last [][]float64) {
		for j := range to - from {
			moments[from+j] = floats.Dot(common, last[j])
		}
	})
	return moments
}

// Add adds to each term's row its derivative at each point, times that point's factor.
func (t *Table) Add(row func(term int) []float64, terms []Index, orders Index, factor []float64) {
	t.runs(terms, orders, factor, func(from, to int, common []float64, last [][]float64) {
		for j := range to - from {
			sum, p := row(from + j)[:len(common)], last[j][:len(common)]
			for i, v := range common {
				sum[i] += v * p[i]
			}
		}
	})
}
