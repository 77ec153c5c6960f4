package predict

import (
	"slices"
	"strings"

	"github.com/gopinn/gopinn/internal/carve"
	"github.com/gopinn/gopinn/internal/memory"
	"github.com/gopinn/gopinn/internal/vectors"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
	"github.com/gopinn/gopinn/report"
)

const (
	mostMeshPoints = 5_000_000 // Of the grid at one time.
	mostTimes      = 10_000    // Each is a file.
	bytesPerPoint  = 300       // Of a mesh in three dimensions, as it is made.
)

// placeMeshes fills the columns of the coordinates with the vertices of a grid that is fitted to the domain, time after time.
func (p *Prediction) placeMeshes(a Answer, text string) error {
	d := a.Problem.Domain
	spans, err := parseGrid(d.Core(), text)
	if err != nil {
		return err
	}
	time, free, err := meshAxes(d, spans, len(p.Names))
	if err != nil {
		return pde.Invalid("grid %s: %v", text, err)
	}
	// What the grid has beyond the box is cut off like any other part outside the domain.
	grid, walls := make(carve.Grid, len(spans)), carve.Walls(d)
	for i, s := range spans {
		grid[i] = s.values()
		for k, x := range grid[i] {
			grid[i][k] = d.Axes[i].Tails.Coordinate(x)
		}
		if axis, x := d.Axes[i], expr.Coordinate(i); s.n > 1 && i != time && (grid[i][0] < axis.Low || grid[i][s.n-1] > axis.High) {
			walls = append(walls, expr.Sub(expr.Number(axis.Low), x), expr.Sub(x, expr.Number(axis.High)))
		}
	}
	layout, times := layoutOf(a, free), []float64{0}
	if layout.Timed = time >= 0; layout.Timed {
		times = grid[time]
	}
	regions := a.Problem.Regions()
	moves := slices.Contains(expr.AxesOf(slices.Concat(walls, regions)...), time)
	var mesh *carve.Mesh
	p.Columns = make([][]float64, p.Axes)
	for i, t := range times {
		if layout.Timed {
			grid[time], layout.Time = times[i:i+1], d.Axes[time].Tails.Position(t)
		}
		if mesh == nil || moves {
			mesh = carve.New(grid, walls...)
			for _, region := range regions {
				mesh.Divide(region, walls...)
			}
			mesh.Compact()
		}
		for axis, column := range d.Positions(mesh.Points(mesh.Vertices)).X {
			p.Columns[axis] = append(p.Columns[axis], column...)
		}
		layout.From, layout.To, layout.Cells = layout.To, p.Len(), mesh.Cells
		p.meshes = append(p.meshes, layout)
	}
	if p.Len() == 0 {
		return pde.Invalid("grid %s: none of its points is in the domain: use more of them, or another slice", text)
	}
	return nil
}

// meshAxes returns the axis of a series of meshes, or -1, and the axes of each mesh. It refuses a grid that is too large for a
// table of this many columns.
func meshAxes(d *geometry.Domain, spans []span, width int) (time int, free []int, err error) {
	var names []string
	time, points, times := d.Time(), 1.0, 1.0
	for i, s := range spans {
		if s.n > 1 && i != time {
			free, names, points = append(free, i), append(names, d.Axes[i].Name), points*float64(s.n)
		}
	}
	if time >= 0 && free == nil && spans[time].n > 1 {
		time, free, points = -1, []int{time}, float64(spans[time].n)
	} else if time >= 0 {
		times = float64(spans[time].n)
	}
	switch {
	case free == nil:
		err = pde.Invalid("a mesh needs a coordinate that varies, as in %s", exampleGrid(d))
	case len(free) > 3:
		err = pde.Invalid("a mesh has at most three dimensions, and this one varies %s: fix one, as in %s=@0, or write .npz", strings.Join(names, ", "), names[3])
	case points > mostMeshPoints || times > mostTimes || points*times*float64(width) > MaxGridNumbers:
		err = pde.Invalid("a mesh has at most %d points, and a series %d times and %d numbers: use fewer", mostMeshPoints, mostTimes, MaxGridNumbers)
	default:
		meshes := 1.0
		if time >= 0 && d.Moves(time) {
			meshes = times
		}
		if err = memory.Check(int(points * (bytesPerPoint*meshes + 16*times*float64(width)))); err != nil {
			err = pde.Invalid("its mesh %v: use fewer points", err)
		}
	}
	return time, free, err
}

// layoutOf returns a mesh along some axes that has no cells yet. A slice keeps its place in space.
func layoutOf(a Answer, free []int) report.Mesh {
	space := a.Problem.Domain.Space()
	layout := report.Mesh{Corners: len(free) + 1, Axes: slices.Compact(slices.Sorted(slices.Values(slices.Concat(space, free))))}
	if len(layout.Axes) > 3 {
		layout.Axes = free
	}
	if slices.Equal(layout.Axes, space) {
		for _, v := range vectors.Find(a.Problem, a.Model.UnknownValues()) {
			vector := report.Vector{Name: string(v.Kind)}
			var names []string
			for _, field := range v.Fields {
				vector.Columns, names = append(vector.Columns, len(a.Problem.Domain.Axes)+field), append(names, a.Problem.Fields[field].Name)
			}
			vector.Name += " (" + strings.Join(names, ", ") + ")"
			layout.Vectors = append(layout.Vectors, vector)
		}
	}
	return layout
}
