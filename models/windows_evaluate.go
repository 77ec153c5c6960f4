package models

import (
	"slices"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// row is the points that lie in windows in a row which share a list.
type row struct {
	list    []Patch
	indices []int // In the order of their windows.
}

// rows returns each time's window, and the rows that hold any. Its work grows only with the logarithm of the windows.
func (e *Evolution) rows(times []float64) (windows []int, rows []row) {
	windows = make([]int, len(times))
	xla.Parallel((len(times)+batchSize-1)/batchSize, func(b int) {
		for i := b * batchSize; i < min((b+1)*batchSize, len(times)); i++ {
			windows[i] = e.At(times[i])
		}
	})
	keys := make([]int, 0, len(times)) // Numbers sort much faster than pairs.
	for i, w := range windows {
		if w >= 0 {
			keys = append(keys, w*len(times)+i)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		if list := e.Windows[key/len(times)].List; rows == nil || !shared(list, rows[len(rows)-1].list) {
			rows = append(rows, row{list: list})
		}
		last := &rows[len(rows)-1]
		last.indices = append(last.indices, key%len(times))
	}
	return windows, rows
}

// others returns the points without their time.
func (e *Evolution) others(points expr.Points) expr.Points {
	return expr.Points{X: slices.Concat(points.X[:e.Axis], points.X[e.Axis+1:])}
}

func (p *Patches) coversInTime(points expr.Points) []bool {
	e, covered := p.Evolution, make([]bool, points.Len())
	if points.Len() == 0 {
		return covered
	}
	_, rows := e.rows(points.X[e.Axis])
	for _, r := range rows {
		var inSpace []bool
		if len(p.Coordinates) > 0 {
			inSpace = p.over(r.list).Covers(e.others(points).Take(r.indices))
		}
		for j, i := range r.indices {
			covered[i] = inSpace == nil || inSpace[j]
		}
	}
	return covered
}

// batchesInTime divides the points by patch. A batch may span many windows, since each may hold very few points.
func (p *Patches) batchesInTime(points expr.Points, times []float64, fields []int) []batch {
	e := p.Evolution
	windows, rows := e.rows(times)
	const size = batchSize / 4 // It holds every polynomial at every point.
	byRow := make([][]batch, len(rows))
	xla.Parallel(len(rows), func(k int) {
		r, found := rows[k], [][]int{rows[k].indices}
		if len(r.list) > 1 {
			found = p.over(r.list).Locate(e.others(points).Take(r.indices), fields...)
			for _, indices := range found {
				for j := range indices {
					indices[j] = r.indices[indices[j]]
				}
			}
		}
		known, offset := map[legendre.Index][]legendre.Index{}, 0
		for i, all := range found {
			c := column{Evolution: e, patch: &r.list[i]}
			for field := range p.Fields {
				degrees := p.DegreesOf(c.patch, field)
				if known[degrees] == nil {
					known[degrees] = degrees.Terms()
				}
				c.terms, c.offsets = append(c.terms, known[degrees]), append(c.offsets, offset)
				offset += TimeTerms * len(known[degrees])
			}
			for indices := range slices.Chunk(all, size) {
				byRow[k] = append(byRow[k], batch{indices, func(at expr.Points) fieldValues { return c.fields(at, indices, windows, times) }})
			}
		}
	})
	return slices.Concat(byRow...)
}

// column is one patch through a row of windows.
type column struct {
	*Evolution
	patch   *Patch
	terms   [][]legendre.Index // By field.
	offsets []int              // By field: where its coefficients begin among a window's.
}

// fields gives the fields at some points, which have these indices among the windows and times of all.
func (c column) fields(at expr.Points, indices, windows []int, times []float64) fieldValues {
	shares := make([]float64, len(indices))
	for j, i := range indices {
		span := c.Windows[windows[i]].Span
		shares[j] = (times[i] - span.Low) / span.Width()
	}
	inTime := legendre.NewTable(expr.Box{{Low: 0, High: 1}}, legendre.Index{TimeTerms - 1}, expr.Points{X: [][]float64{shares}})
	inSpace := legendre.NewTable(c.patch.Frame, c.patch.Degrees, c.others(at))
	return func(field int, d expr.Derivative) []float64 {
		order, orders := c.split(d)
		terms, n := c.terms[field], len(indices)
		time := polynomials(inTime, legendre.Index{TimeTerms - 1}.Terms(), legendre.Index{order}, n)
		space := slices.Repeat([]float64{1}, n)
		if len(c.patch.Frame) > 0 {
			space = polynomials(inSpace, terms, orders, n)
		}
		values := make([]float64, n)
		for j, i := range indices {
			w := &c.Windows[windows[i]]
			coefficients := w.Coefficients[c.offsets[field]:]
			var sums [TimeTerms]float64
			for term := range terms {
				s := space[term*n+j]
				for k, v := range (*[TimeTerms]float64)(coefficients[term*TimeTerms:]) {
					sums[k] += s * v
				}
			}
			for k, sum := range sums {
				values[j] += sum * time[k*n+j]
			}
			for range order {
				values[j] /= w.Span.Width()
			}
		}
		return values
	}
}

// polynomials returns a derivative of each term at a table's n points, by term and then by point.
func polynomials(table *legendre.Table, terms []legendre.Index, orders legendre.Index, n int) []float64 {
	values := make([]float64, len(terms)*n)
	table.Add(func(term int) []float64 { return values[term*n:] }, terms, orders, nil)
	return values
}

// split returns a derivative's order in time, and its orders along the other coordinates.
func (e *Evolution) split(d expr.Derivative) (order int, orders legendre.Index) {
	for _, axis := range d.Axes() {
		switch {
		case axis < e.Axis:
			orders[axis]++
		case axis > e.Axis:
			orders[axis-1]++
		default:
			order++
		}
	}
	return order, orders
}
