package gridding

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/gopinn/gopinn/pde/expr"
)

// blender joins polyharmonic splines through the rows near small boxes by a partition of unity. It works in the unit square.
type blender struct {
	knots         [2][]float64
	known         []float64 // By node; NaN where a value is wanted.
	sums, weights []float64
	most          int // Rows in a spline.
}

// blend returns the interpolant of some rows, at those nodes that are not known.
func blend(knots [2][]float64, known []float64, rows []row) []float64 {
	b := blender{known: known, sums: make([]float64, len(known)), weights: make([]float64, len(known)), most: min(max(200_000/len(rows), 60), 300)}
	for k := range knots {
		span := rangeOf(knots[k])
		for _, x := range knots[k] {
			b.knots[k] = append(b.knots[k], (x-span.Low)/span.Width())
		}
		for i := range rows {
			rows[i].at[k] = (rows[i].at[k] - span.Low) / span.Width()
		}
	}
	b.cover([2]expr.Span{{High: 1}, {High: 1}}, rows)
	for k, weight := range b.weights {
		b.sums[k] /= weight
	}
	return b.sums
}

// overlap is how far past each side of its box a spline counts, as a share of the width.
const overlap = 0.25

// cover halves a box until few rows are near it.
func (b *blender) cover(box [2]expr.Span, rows []row) {
	var from, to [2]int
	for k, span := range box {
		from[k], to[k] = sort.SearchFloat64s(b.knots[k], span.At(-overlap)), sort.SearchFloat64s(b.knots[k], span.At(1+overlap))
	}
	wanted := false
	for i := from[0]; i < to[0] && !wanted; i++ {
		wanted = slices.ContainsFunc(b.known[i*len(b.knots[1]):][from[1]:to[1]], math.IsNaN)
	}
	if !wanted {
		return
	}
	centre := [2]float64{box[0].At(0.5), box[1].At(0.5)}
	if len(rows) > b.most {
		rows = nearby(rows, centre, (0.5+overlap)*math.Hypot(box[0].Width(), box[1].Width()), b.most/2)
	}
	if len(rows) <= b.most {
		b.add(box, from, to, newSpline(centre, rows))
		return
	}
	axis := 0
	if box[1].Width() > box[0].Width() {
		axis = 1
	}
	below, above := box, box
	below[axis].High, above[axis].Low = centre[axis], centre[axis]
	b.cover(below, rows)
	b.cover(above, rows)
}

func squared(a, b [2]float64) float64 { return (a[0]-b[0])*(a[0]-b[0]) + (a[1]-b[1])*(a[1]-b[1]) }

// nearby returns the rows in a disc, or so many of the nearest if those are more.
func nearby(rows []row, centre [2]float64, radius float64, least int) (near []row) {
	for _, r := range rows {
		if squared(r.at, centre) <= radius*radius {
			near = append(near, r)
		}
	}
	if len(near) < least {
		near = slices.SortedFunc(slices.Values(rows), func(a, b row) int { return cmp.Compare(squared(a.at, centre), squared(b.at, centre)) })[:least]
	}
	return near
}

func (b *blender) add(box [2]expr.Span, from, to [2]int, s *spline) {
	bump := func(k int, x float64) float64 {
		t := (x - box[k].At(0.5)) / ((0.5 + overlap) * box[k].Width())
		t = max(1-t*t, 0)
		return t * t * t
	}
	for i := from[0]; i < to[0]; i++ {
		for j := from[1]; j < to[1]; j++ {
			if k, at := i*len(b.knots[1])+j, [2]float64{b.knots[0][i], b.knots[1][j]}; math.IsNaN(b.known[k]) {
				weight := bump(0, at[0]) * bump(1, at[1])
				b.sums[k], b.weights[k] = b.sums[k]+weight*s.at(at), b.weights[k]+weight
			}
		}
	}
}

// spline is a sum of the cubes of the distances from some rows, and a plane.
type spline struct {
	rows         []row
	unit         float64 // One over the distance of the farthest row.
	coefficients []float64
}

func (s *spline) cube(a, b [2]float64) float64 {
	square := squared(a, b) * s.unit * s.unit
	return square * math.Sqrt(square)
}

func (s *spline) plane(at [2]float64) [3]float64 {
	return [3]float64{1, (at[0] - s.rows[0].at[0]) * s.unit, (at[1] - s.rows[0].at[1]) * s.unit}
}

func newSpline(centre [2]float64, rows []row) *spline {
	// These keep the system regular where rows almost coincide, or lie in a line.
	const smoothing, levelling = 1e-12, 1e-9
	n := len(rows) + 3
	s := &spline{rows: rows, coefficients: make([]float64, n), unit: math.Inf(1)}
	for _, r := range rows {
		s.unit = min(s.unit, 1/math.Sqrt(squared(r.at, centre)))
	}
	a := blas64.General{Rows: n, Cols: n, Stride: n, Data: make([]float64, n*n)}
	set := func(i, j int, v float64) { a.Data[i*n+j], a.Data[j*n+i] = v, v }
	for i, r := range rows {
		for j, other := range rows[:i] {
			set(i, j, s.cube(r.at, other.at))
		}
		for k, v := range s.plane(r.at) {
			set(i, len(rows)+k, v)
		}
		set(i, i, smoothing)
		s.coefficients[i] = r.value
	}
	set(n-2, n-2, -levelling)
	set(n-1, n-1, -levelling)
	pivots := make([]int, n)
	lapack64.Getrf(a, pivots)
	lapack64.Getrs(blas.NoTrans, a, blas64.General{Rows: n, Cols: 1, Stride: 1, Data: s.coefficients}, pivots)
	return s
}

func (s *spline) at(point [2]float64) (value float64) {
	for i := range s.rows {
		value += s.coefficients[i] * s.cube(point, s.rows[i].at)
	}
	for k, v := range s.plane(point) {
		value += s.coefficients[len(s.rows)+k] * v
	}
	return value
}
