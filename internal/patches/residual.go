package patches

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// mean returns that of values at the points.
func (q *quadrature) mean(values []float64) (sum float64) {
	for i, v := range values {
		sum += q.roots[i] * q.roots[i] * v
	}
	return sum / floats.Dot(q.roots, q.roots)
}

// unmet returns the largest share of any form that the solution fails to balance: the absolute means of its blocks,
// summed over the domain, against its natural size there and the size of its parts. Small boxes would hide a
// contradiction from the weights, but not from that sum, and a singular corner adds little to it.
func (l *linear) unmet(x []float64, misses [][][][]float64) (largest float64) {
	parts := byPart(l.system, x, func(f *form, at expr.Values) (values [][]float64) {
		for _, leaf := range f.leaves {
			values = append(values, slices.Clone(at.Field(leaf.field, expr.Partial(leaf.orders.Axes()...))))
			if leaf.orders.Sum() == 0 {
				floats.AddConst(-l.norm.means[leaf.field], values[len(values)-1])
			}
		}
		return values
	})
	type total struct{ missed, natural, parts, measure float64 }
	totals, owners, sums := map[*form]*total{}, make([]*total, len(l.blocks)), make([]float64, len(l.blocks))
	for i, c := range l.cells {
		for j, s := range c.sites {
			for k, p := range s.parts {
				if p.is(pde.Data) {
					continue
				}
				if totals[p.form] == nil {
					totals[p.form] = &total{}
				}
				t, slopes := totals[p.form], l.slopes[i][j][k]
				owners[p.block] = t
				sums[p.block] += s.sign * s.measure * s.mean(misses[i][j][k])
				t.natural += s.measure * floats.Dot(l.gains(p.form, slopes, l.whole, 1), l.norm.sizes)
				t.measure += s.measure
				for n, values := range parts[i][j][k] {
					for at, v := range values {
						values[at] = math.Abs(v * slopes[n][at])
					}
					t.parts += s.measure * s.mean(values)
				}
			}
		}
	}
	for b, t := range owners {
		if t != nil {
			t.missed += math.Abs(sums[b])
		}
	}
	for f, t := range totals {
		if f.term == nil { // More faces must not make a jump count less.
			t.natural, t.parts = t.natural/max(t.measure, 1), t.parts/max(t.measure, 1)
		}
		if t.missed > 0 {
			largest = max(largest, t.missed/max(t.natural, t.parts))
		}
	}
	return largest
}

// worst names the equation or condition whose block has the largest residual, and the point where that is largest.
func (l *linear) worst(misses [][][][]float64, r []float64) (term, point string) {
	largest := -1.0
	for i, c := range l.cells {
		for j, s := range c.sites {
			for k, p := range s.parts {
				if p.term == nil || p.is(pde.Data) {
					continue
				}
				for _, values := range append([][]float64{misses[i][j][k]}, l.slopes[i][j][k]...) {
					if bad := slices.IndexFunc(values, func(v float64) bool { return !expr.Finite(v) }); bad >= 0 {
						return p.term.Name, l.problem.Domain.Describe(s.points, bad)
					}
				}
				if size := length(l.rowsOf(r, p)); size > largest {
					values := misses[i][j][k]
					largest, term = size, p.term.Name
					point = l.problem.Domain.Describe(s.points, floats.MaxIdx(floats.MulTo(make([]float64, len(values)), values, values)))
				}
			}
		}
	}
	return term, point
}
