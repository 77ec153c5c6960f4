// Package gridding puts a table of two arguments on a grid. Rows that fill one are taken as they are, and scattered
// ones are interpolated.
package gridding

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/gopinn/gopinn/pde/expr"
)

const (
	sameShare   = 1e-7 // Arguments this near, as a share of their range, differ only by rounding.
	mostOwn     = 300  // Up to so many scattered arguments are knots themselves, so that each row is met exactly.
	mostKnots   = 600
	leastCells  = 64
	mostMargin  = 0.5 // Of the range.
	logContrast = 4   // Positive values that differ by more than this factor are interpolated by their logarithms.
)

type row struct {
	at    [2]float64
	value float64
}

// Grid returns ascending knots along each argument, and the values at them, with the second varying fastest.
func Grid(xs, ys, values []float64) (knots [2][]float64, nodes []float64, err error) {
	if slices.ContainsFunc(slices.Concat(xs, ys, values), func(v float64) bool { return !(math.Abs(v) < 1e100) }) {
		return knots, nil, errors.New("the table has a gap, or a value that is not finite; mend or delete that row")
	}
	knots = [2][]float64{distinct(xs), distinct(ys)}
	if len(knots[0]) < 2 || len(knots[1]) < 2 {
		return knots, nil, errors.New("each of a table's two arguments needs two values or more; for a curve, name one column in of")
	}
	rows, err := snap(knots, xs, ys, values)
	if err != nil {
		return knots, nil, err
	}
	// A grid with gaps, such as a map of an island, keeps its own knots.
	if size := len(knots[0]) * len(knots[1]); size > len(rows) && (size > 4*len(rows) || len(rows) < leastCells) {
		if inLine(rows, knots) {
			return knots, nil, errors.New("the table's points lie on one line, so they give no surface; for a curve, name one column in of")
		}
		knots = [2][]float64{spread(knots[0], len(rows)), spread(knots[1], len(rows))}
	}
	nodes = slices.Repeat([]float64{math.NaN()}, len(knots[0])*len(knots[1]))
	for _, r := range rows {
		i, onX := slices.BinarySearch(knots[0], r.at[0])
		if j, onY := slices.BinarySearch(knots[1], r.at[1]); onX && onY {
			nodes[i*len(knots[1])+j] = r.value
		}
	}
	if slices.ContainsFunc(nodes, math.IsNaN) {
		fill(knots, nodes, rows, expr.Span{Low: slices.Min(values), High: slices.Max(values)})
	}
	return knots, nodes, nil
}

func distinct(xs []float64) (kept []float64) {
	xs = slices.Clone(xs)
	slices.Sort(xs)
	for i, x := range xs {
		if i == 0 || x-kept[len(kept)-1] > sameShare*(xs[len(xs)-1]-xs[0]) {
			kept = append(kept, x)
		}
	}
	return kept
}

// snap moves the rows onto the distinct arguments, sorts them and drops repeats.
func snap(knots [2][]float64, xs, ys, values []float64) ([]row, error) {
	below := func(knots []float64, x float64) float64 {
		return knots[sort.Search(len(knots), func(i int) bool { return knots[i] > x })-1]
	}
	rows := make([]row, len(values))
	for i, v := range values {
		rows[i] = row{[2]float64{below(knots[0], xs[i]), below(knots[1], ys[i])}, v}
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Or(slices.Compare(a.at[:], b.at[:]), cmp.Compare(a.value, b.value)) })
	rows = slices.Compact(rows)
	for i, r := range rows[1:] {
		if r.at == rows[i].at {
			return nil, fmt.Errorf("the table has both %g and %g at (%g, %g); keep one or their mean, and write a step with if",
				rows[i].value, r.value, r.at[0], r.at[1])
		}
	}
	return rows, nil
}

func rangeOf(knots []float64) expr.Span { return expr.Span{Low: knots[0], High: knots[len(knots)-1]} }

func inLine(rows []row, knots [2][]float64) bool {
	a, b := rows[0].at, rows[len(rows)-1].at
	return !slices.ContainsFunc(rows, func(r row) bool {
		return math.Abs((b[0]-a[0])*(r.at[1]-a[1])-(b[1]-a[1])*(r.at[0]-a[0])) > 1e-6*rangeOf(knots[0]).Width()*rangeOf(knots[1]).Width()
	})
}

// spread returns knots for scattered rows, dense where they are. Such rows stop short of the edge of what they survey, so the
// knots go two spacings further.
func spread(own []float64, rows int) (knots []float64) {
	span, across := rangeOf(own), math.Sqrt(float64(rows))
	if n := min(max(mostOwn, int(4*across)), mostKnots); len(own) > n {
		all := own
		own = nil
		for i := range n {
			own = append(own, all[i*(len(all)-1)/(n-1)])
		}
	}
	margin := min(2/across, mostMargin)
	own = slices.Concat([]float64{span.At(-margin)}, own, []float64{span.At(1 + margin)})
	for i, low := range own[:len(own)-1] {
		gap := expr.Span{Low: low, High: own[i+1]}
		parts := math.Ceil(gap.Width() / span.Width() * min(max(leastCells, 2*across), mostKnots/2))
		for k := 0.0; k < parts; k++ {
			knots = append(knots, gap.At(k/parts))
		}
	}
	return append(knots, own[len(own)-1])
}

// fill interpolates at the nodes that are NaN. What it gives has the values' sign, if they have one, and stays near their range.
func fill(knots [2][]float64, nodes []float64, rows []row, values expr.Span) {
	allowed, back := expr.Span{Low: values.At(-0.5), High: values.At(1.5)}, func(v float64) float64 { return v }
	switch {
	case values.Low > 0 && values.High > logContrast*values.Low:
		for i := range rows {
			rows[i].value = math.Log(rows[i].value)
		}
		allowed, back = expr.Span{Low: math.Log(values.Low / 4), High: math.Log(4 * values.High)}, math.Exp
	case values.Low >= 0:
		allowed.Low = max(allowed.Low, values.Low/4)
	case values.High <= 0:
		allowed.High = min(allowed.High, values.High/4)
	}
	for k, v := range blend(knots, nodes, rows) {
		if math.IsNaN(nodes[k]) {
			nodes[k] = back(min(max(v, allowed.Low), allowed.High))
		}
	}
}
