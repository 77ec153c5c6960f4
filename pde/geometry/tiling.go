package geometry

import (
	"math"
	"slices"
	"sort"

	"github.com/gopinn/gopinn/pde/expr"
)

// tiling covers a curved surface with small cells. In each, the surface is a graph over all the axes but one, so that a
// point can be placed by area and then moved onto the surface along that axis.
type tiling struct {
	axes       []int
	cells      []expr.Box
	upright    []int     // The axis along which each cell's graph rises.
	cumulative []float64 // The area of the cells up to and with each.
}

// findTiling tiles the piece's one surface, or returns nil if there is nothing of it.
func (p *Piece) findTiling() *tiling {
	surface, d := p.Surfaces[0], p.domain
	// Uneven margins keep the cells' faces off round numbers, where surfaces like to lie.
	whole := slices.Clone(p.box)
	for k, axis := range surface.Axes {
		margin := max(whole[axis].Width(), 1e-6*d.size(0, axis)) * 0.01
		whole[axis] = expr.Span{Low: whole[axis].Low - margin*math.Sqrt(float64(k)+2.1), High: whole[axis].High + margin*math.Sqrt(float64(3*k)+0.7)}
	}
	possible := expr.Feasible(d.Box(), p.constraints(d.near(whole))...)
	cells := expr.Cover(whole, surface.Axes, 1024<<min(2, 2*(len(surface.Axes)-2)), possible)
	centres := expr.Points{X: expr.Zeros(len(d.Axes), len(cells))}
	for i, cell := range cells {
		for axis, s := range cell {
			centres.X[axis][i] = s.At(0.5)
		}
	}
	upright := make([]int, len(cells))
	_, gradient := surface.Slopes(centres)
	for i, cell := range cells {
		steepest := -1.0
		for k, axis := range surface.Axes {
			if rise := math.Abs(gradient[k][i]) * cell[axis].Width(); rise > steepest {
				upright[i], steepest = axis, rise
			}
		}
	}
	surface.Project(centres, d.only(upright))
	_, gradient = surface.Slopes(centres)
	distances := surface.Distances(centres, d.size)
	out, total := &tiling{axes: surface.Axes}, 0.0
	for i, cell := range cells {
		area := surface.steepness(gradient, i, i, func(_, axis int) float64 { return d.unit(axis) })
		for k, axis := range surface.Axes {
			if area /= d.unit(axis); axis == upright[i] {
				area /= math.Abs(gradient[k][i])
			} else {
				area *= cell[axis].Width()
			}
		}
		x, s := centres.X[upright[i]][i], cell[upright[i]]
		if x >= s.Low && x < s.High && math.Abs(distances[i]) <= Tolerance && expr.Finite(area) {
			total += area
			out.cells, out.upright, out.cumulative = append(out.cells, cell), append(out.upright, upright[i]), append(out.cumulative, total)
		}
	}
	if total == 0 {
		return nil
	}
	return out
}

// only lets each point move along its own one axis.
func (d *Domain) only(axes []int) Metric {
	return func(point, axis int) float64 { return indicator(axis == axes[point]) * d.size(0, axis) }
}

func (t *tiling) area() float64 { return t.cumulative[len(t.cumulative)-1] }

// place sets the points' coordinates in the cells, by area, from one column of the unit cube for each dimension of the
// surface. It returns the axis along which each point must still move.
func (t *tiling) place(p expr.Points, unit [][]float64) []int {
	upright := make([]int, p.Len())
	for i := range upright {
		area := unit[0][i] * t.area()
		c := min(sort.SearchFloat64s(t.cumulative, area), len(t.cells)-1)
		before := 0.0
		if c > 0 {
			before = t.cumulative[c-1]
		}
		unit[0][i] = (area - before) / (t.cumulative[c] - before)
		upright[i] = t.upright[c]
		column := 0
		for _, axis := range t.axes {
			if p.X[axis][i] = t.cells[c][axis].At(0.5); axis != upright[i] {
				p.X[axis][i] = t.cells[c][axis].At(unit[column][i])
				column++
			}
		}
	}
	return upright
}
