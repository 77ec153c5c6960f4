package report

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/shapes"
)

// flow is a velocity at the cells of a map. Its places count cells, with the centre of the first at 0.
type flow struct {
	*heatmap
	u, v    []float64 // In cells for a unit of time.
	slowest float64   // Below this speed, its direction is lost in its error.
	gaps    []float64 // The distance from each cell to the nearest line so far.
}

// streamlines returns evenly spaced ones, after Jobard and Lefer: each starts a spacing away from all the others, and ends
// where it comes within a third of that.
func streamlines(m *heatmap, u, v []float64) (lines []polyline) {
	dx, dy := (m.x.High-m.x.Low)/float64(m.nx), (m.y.High-m.y.Low)/float64(m.ny)
	f := &flow{heatmap: m, u: m.spread(u), v: m.spread(v), gaps: slices.Repeat([]float64{math.Inf(1)}, len(u))}
	for i := range u {
		if f.u[i], f.v[i] = f.u[i]/dx, f.v[i]/dy; expr.Finite(f.u[i] + f.v[i]) {
			f.slowest = max(f.slowest, 1e-5*math.Hypot(f.u[i], f.v[i]))
		}
	}
	spacing, tried := math.Sqrt(float64(len(u)))/24/math.Pow(float64(max(m.nx, m.ny))/float64(min(m.nx, m.ny)), 0.25), make([]bool, len(u))
	for k := range u {
		i := (k + m.ny/2*m.nx + m.nx/2) % len(u) // The first line passes through the middle.
		if f.gaps[i] < spacing || tried[i] || !expr.Finite(u[i]) {
			continue
		}
		seed, visited := shapes.Vector{float64(i % m.nx), float64(i / m.nx)}, map[int]int{}
		ahead, line := f.follow(seed, 1, spacing/3, visited), f.follow(seed, -1, spacing/3, visited)
		slices.Reverse(line)
		if line = append(line, ahead[1:]...); float64(len(line)) < 3*spacing {
			for cell := range visited {
				tried[cell] = true
			}
			continue
		}
		for j, x := range line {
			f.mark(x, spacing)
			line[j] = shapes.Vector{m.x.Low + (x[0]+0.5)*dx, m.y.Low + (x[1]+0.5)*dy}
		}
		lines = append(lines, line)
	}
	return lines
}

// direction returns the flow's unit vector at a place, which is not finite where there is none.
func (f *flow) direction(x shapes.Vector) shapes.Vector {
	if !expr.Finite(x[0] + x[1]) {
		return x
	}
	var sum shapes.Vector
	column, row := min(max(int(x[0]), 0), f.nx-2), min(max(int(x[1]), 0), f.ny-2)
	sx, sy := x[0]-float64(column), x[1]-float64(row)
	for k, weight := range [4]float64{(1 - sx) * (1 - sy), sx * (1 - sy), (1 - sx) * sy, sx * sy} {
		i := (row+k/2)*f.nx + column + k%2
		sum = sum.Plus(weight, shapes.Vector{f.u[i], f.v[i]})
	}
	if sum.Length() <= f.slowest {
		return sum.Times(math.NaN())
	}
	return sum.Times(1 / sum.Length())
}

// follow traces a streamline by the midpoint rule, a cell at a step, until it leaves, stagnates, closes, or comes within a gap
// of another. It notes the step at which it enters each cell.
func (f *flow) follow(x shapes.Vector, way int, gap float64, visited map[int]int) polyline {
	const lap = 4 // A cell that was entered more steps ago has been come round to again.
	line := polyline{x}
	for step := 0; ; step += way {
		cell := min(int(x[1]+0.5), f.ny-1)*f.nx + min(int(x[0]+0.5), f.nx-1)
		if entered, known := visited[cell]; !known {
			visited[cell] = step
		} else if max(step-entered, entered-step) > lap {
			return line
		}
		here := f.direction(x)
		middle := f.direction(x.Plus(float64(way)/2, here))
		if !(here.Dot(middle) > 0.5) || f.gaps[cell] < gap {
			return line
		}
		x = x.Plus(float64(way), middle)
		inside := shapes.Vector{min(max(x[0], -0.5), float64(f.nx)-0.5), min(max(x[1], -0.5), float64(f.ny)-0.5)}
		if line = append(line, inside); inside != x {
			return line
		}
	}
}

// mark notes a place of a line in the gaps of the cells within a distance of it.
func (f *flow) mark(x shapes.Vector, distance float64) {
	for row := max(int(x[1]-distance), 0); row < min(int(x[1]+distance)+2, f.ny); row++ {
		for column := max(int(x[0]-distance), 0); column < min(int(x[0]+distance)+2, f.nx); column++ {
			if gap := x.Minus(shapes.Vector{float64(column), float64(row)}).Length(); gap < f.gaps[row*f.nx+column] {
				f.gaps[row*f.nx+column] = gap
			}
		}
	}
}

// drawStreamlines gives each an arrowhead near its middle. Those of neighbours do not line up.
func drawStreamlines(c draw.Canvas, page projection, lines []polyline) {
	const size = 3
	path := page.path(lines)
	for i, line := range lines {
		at := 1 + (len(line)-1)*(3+2*i%5)/10
		tip := page.point(line[at])
		back := page.point(line[at-1]).Sub(tip)
		back = back.Scale(size / vg.Length(max(length(back), 1e-9)))
		side := vg.Point{X: -back.Y, Y: back.X}.Scale(0.55)
		path.Move(tip.Add(back).Add(side))
		path.Line(tip)
		path.Line(tip.Add(back).Sub(side))
	}
	stroke(c, path, color.White, 0.7)
}
