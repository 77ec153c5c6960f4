package patches

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// weigh divides each block by how far fields of their natural size would move it, so that every box counts alike.
func (l *linear) weigh() {
	moves := make([][]float64, len(l.cells))
	l.local = make([][]float64, len(l.cells))
	l.pattern.Each(func(i int) {
		c := &l.cells[i]
		coupling := make([][]float64, len(c.sites[0].parts))
		for k, p := range c.sites[0].parts {
			coupling[k] = l.gains(p.form, l.slopes[i][0][k], c.Box, fineness)
			floats.Mul(coupling[k], l.norm.sizes)
		}
		l.local[i] = balance(coupling, len(l.norm.sizes))
		floats.Mul(l.local[i], l.norm.sizes)
		layer := l.layer(i)
		for j, s := range c.sites {
			for k, p := range s.parts {
				sizes, b := l.local[i], layer
				if j == 0 {
					b = c.Box
				}
				if p.is(pde.Data) {
					sizes = l.norm.sizes
				}
				moves[i] = append(moves[i], s.share*floats.Dot(l.gains(p.form, l.slopes[i][j][k], b, fineness), sizes))
			}
		}
	})
	l.weights = make([]float64, len(l.blocks))
	for i, c := range l.cells {
		for _, s := range c.sites {
			for _, p := range s.parts {
				l.weights[p.block], moves[i] = l.weights[p.block]+moves[i][0], moves[i][1:]
			}
		}
	}
	for b, size := range l.weights {
		if l.weights[b] = 1 / size; size == 0 { // No field moves it here, so there is no telling how much it matters.
			l.weights[b] = 1
		}
	}
	l.weighable = !slices.ContainsFunc(l.weights, func(w float64) bool { return !(w > 0) })
}

// layer returns the box across which a cell's faces and walls are felt. In a short window that is a thin part of it. A
// jump of a high derivative would otherwise outweigh the equations so far that the factor lost them.
func (l *linear) layer(cell int) expr.Box {
	c := &l.cells[cell]
	layer := slices.Clone(c.Box)
	for axis, span := range c.Box {
		if l.instant == nil {
			break
		}
		// Whether an equation's derivatives along the axis, over so narrow a width, outweigh the rest of it.
		felt := func(width float64) bool {
			b := slices.Clone(c.Box)
			return slices.ContainsFunc(appendRange(nil, 0, len(c.equations)), func(k int) bool {
				move := func(width float64) float64 {
					b[axis] = expr.Span{High: width}
					return floats.Dot(l.gains(c.equations[k], l.slopes[cell][0][k], b, fineness), l.local[cell])
				}
				return move(width) > 2*move(math.Inf(1))
			})
		}
		width := span.Width()
		for width > span.Width()*thinnestLayer/float64(c.Degrees[axis]*c.Degrees[axis]) && !felt(width) {
			width /= 2
		}
		layer[axis] = expr.Span{High: width}
	}
	return layer
}

// gains returns by field how far a form moves if that field varies by 1, with a slope of fineness over the box's
// half-width.
func (s *Solver) gains(f *form, slopes [][]float64, b expr.Box, fineness float64) []float64 {
	gains := make([]float64, len(s.problem.Fields))
	for k, leaf := range f.leaves {
		gain := length(slopes[k]) / math.Sqrt(float64(len(slopes[k])))
		for axis, span := range b {
			for range leaf.orders[axis] {
				gain *= 2 * fineness / span.Width()
			}
		}
		gains[leaf.field] += gain
	}
	return gains
}

// balance returns the least factors of the fields' sizes, each at least 1, with which every field dominates an equation
// of its own. So a pressure's size grows as ν/h in a small box, and a flux's as k/h. The coupling is by equation and field.
func balance(coupling [][]float64, fields int) []float64 {
	factors := slices.Repeat([]float64{1}, fields)
	const absent = 1e4 // Above the logarithm of any number.
	cost := expr.Zeros(fields, max(fields, len(coupling)))
	for field := range cost {
		for equation := range cost[field] {
			if cost[field][equation] = absent; equation < len(coupling) && coupling[equation][field] > 0 && expr.Finite(coupling[equation][field]) {
				cost[field][equation] = -math.Log(coupling[equation][field])
			}
		}
	}
	equations := assign(cost)
	for range fields - 1 { // As in Bellman and Ford's method, no chain of dependence is longer.
		for field, equation := range equations {
			if cost[field][equation] == absent {
				continue
			}
			for other, gain := range coupling[equation] {
				factors[field] = max(factors[field], gain*factors[other]/coupling[equation][field])
			}
		}
	}
	return factors
}

// assign gives each row a column of its own at the least total cost, by shortest augmenting paths. There are at least
// as many columns as rows.
func assign(cost [][]float64) []int {
	columns := len(cost[0])
	assigned, owner, price := make([]int, len(cost)), slices.Repeat([]int{-1}, columns), make([]float64, columns)
	for row := range cost {
		distance, from, settled := make([]float64, columns), slices.Repeat([]int{row}, columns), make([]bool, columns)
		floats.SubTo(distance, cost[row], price)
		var nearest int
		for {
			nearest = -1
			for j := range columns {
				if !settled[j] && (nearest < 0 || distance[j] < distance[nearest]) {
					nearest = j
				}
			}
			through := owner[nearest]
			if through < 0 {
				break
			}
			settled[nearest] = true
			for j := range columns {
				if d := distance[nearest] + cost[through][j] - price[j] - cost[through][nearest] + price[nearest]; !settled[j] && d < distance[j] {
					distance[j], from[j] = d, through
				}
			}
		}
		for j := range columns {
			if settled[j] {
				price[j] += distance[j] - distance[nearest]
			}
		}
		for i := -1; i != row; {
			i = from[nearest]
			owner[nearest], assigned[i], nearest = i, nearest, assigned[i]
		}
	}
	return assigned
}
