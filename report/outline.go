package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg"

	"github.com/gopinn/gopinn/internal/carve"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
	"github.com/gopinn/gopinn/pde/shapes"
)

// polyline runs through places on a map.
type polyline = []shapes.Vector

// outline is the edges on a map.
type outline struct {
	loops []polyline // Round where its quantity exists, with that on their left. Nil for a plain map that is not of space.
	seams []polyline // The rest of the domain's edge, and where a coefficient jumps or a region ends.
}

// projection takes a map's places to the page.
type projection struct{ x, y func(float64) vg.Length }

func (p projection) point(place shapes.Vector) vg.Point {
	return vg.Point{X: p.x(place[0]), Y: p.y(place[1])}
}

// path returns lines on the page, less the points at which they hardly turn.
func (p projection) path(lines []polyline) (path vg.Path) {
	const tolerance = 0.03
	for _, line := range lines {
		var last vg.Point
		for i, place := range line {
			here, kind := p.point(place), vg.LineComp
			if i == 0 {
				kind = vg.MoveComp
			} else if i < len(line)-1 {
				a, b := here.Sub(last), p.point(line[i+1]).Sub(here)
				if math.Abs(float64(a.X*b.Y-a.Y*b.X)) <= tolerance*length(b) && a.Dot(b) >= 0 && length(b) > 0 {
					continue
				}
			}
			last, path = here, append(path, vg.PathComp{Type: kind, Pos: vg.Point{X: rounded(here.X), Y: rounded(here.Y)}})
		}
	}
	return path
}

func length(p vg.Point) float64 { return math.Hypot(float64(p.X), float64(p.Y)) }

// walls returns what cuts the solved part of the domain from its box.
func (v *view) walls() []*expr.Expr {
	walls := carve.Walls(v.domain)
	if v.endsEarly() {
		axis := v.model.Evolution().Axis
		walls = append(walls, expr.Sub(expr.Coordinate(axis), expr.Number(v.solved(axis).High)))
	}
	return walls
}

// regions returns those to which a quantity is confined.
func (v *view) regions(q quantity) (regions []*expr.Expr) {
	for _, field := range v.Problem.Needs(q.expr) {
		regions = append(regions, v.Problem.Fields[field].Region)
	}
	if q.region != nil {
		regions = append(regions, q.region)
	}
	return regions
}

// grid returns one through a point, with so many steps along some axes.
func (v *view) grid(at point, steps map[int]int) (grid carve.Grid) {
	for axis, a := range v.domain.Axes {
		if grid = append(grid, at[axis:axis+1]); steps[axis] > 0 {
			grid[axis] = floats.Span(make([]float64, steps[axis]+1), a.Low, a.High)
		}
	}
	return grid
}

// outline returns the edges of a map of q. Planes that differ only in what no edge depends on share the work.
func (v *view) outline(q quantity, p plane) outline {
	walls, regions, switches := v.walls(), v.regions(q), v.switches()
	key, edges := fmt.Sprint(p.a, p.b), slices.Concat(walls, regions, switches, v.Problem.Regions())
	for _, axis := range expr.AxesOf(edges...) {
		if axis != p.a && axis != p.b {
			key += fmt.Sprint(" ", p.at[axis])
		}
	}
	for _, region := range regions {
		key += region.Key()
	}
	if o, known := v.outlines[key]; known || len(edges) == 0 && v.domain.Axes[p.b].Role != geometry.Space {
		return o
	}
	cells := newHeatmap(v.domain.Axes[p.a], v.domain.Axes[p.b], 128)
	mesh := carve.New(v.grid(p.at, map[int]int{p.a: cells.nx, p.b: cells.ny}), walls...)
	var o outline
	for _, region := range v.Problem.Regions() {
		o.seams = append(o.seams, mesh.Within(region).Loops()...)
	}
	for _, test := range switches {
		o.seams = append(o.seams, v.jumps(mesh, test)...)
	}
	if regions != nil {
		o.seams = append(o.seams, mesh.Loops()...)
	}
	for _, region := range regions {
		mesh = mesh.Within(region)
	}
	o.loops = mesh.Loops()
	for _, line := range slices.Concat(o.loops, o.seams) {
		if p.a > p.b { // The mesh has its axes in the domain's order.
			for i, place := range line {
				line[i] = shapes.Vector{place[1], place[0]}
			}
			slices.Reverse(line)
		}
	}
	v.outlines[key] = o
	return o
}

func (v *view) equations() (residuals []*expr.Expr) {
	for _, t := range v.Problem.Terms {
		if t.Kind == pde.Equation && !t.Integral {
			residuals = append(residuals, t.Residuals...)
		}
	}
	return residuals
}

// switches returns expressions of space at whose zeros a coefficient of the equations may jump.
func (v *view) switches() (tests []*expr.Expr) {
	const most = 32 // Each takes a pass over a mesh.
	add := func(test *expr.Expr) {
		if len(tests) < most && test.OfCoordinates() && v.domain.AnySpace(expr.AxesOf(test)) &&
			!slices.ContainsFunc(tests, func(known *expr.Expr) bool { return known.ID() == test.ID() }) {
			tests = append(tests, test)
		}
	}
	expr.Walk(func(e *expr.Expr) {
		if test, _ := e.Switch(); test != nil && (e.Op == expr.OpIf || e.Name == "sign") {
			add(test)
		} else if e.Op == expr.OpCurve {
			for _, step := range e.Curve.Steps {
				add(expr.Sub(e.Args[0], expr.Number(step.At)))
			}
		}
	}, v.equations()...)
	return tests
}

// jumps returns the lines on which a test is zero and a coefficient of the equations does jump.
func (v *view) jumps(mesh *carve.Mesh, test *expr.Expr) (lines []polyline) {
	const aside = 1e-6
	var coefficients []*expr.Expr
	for _, residual := range v.equations() {
		coefficients = append(coefficients, residual)
		for _, leaf := range expr.Leaves(expr.OpField, residual) {
			coefficients = append(coefficients, expr.PartialBy(residual, leaf))
		}
	}
	level, program := geometry.NewLevel(test), expr.Compile(coefficients...)
	metric := func(_, axis int) float64 {
		if !slices.Contains(mesh.Axes, axis) {
			return 0
		}
		return v.domain.Axes[axis].High - v.domain.Axes[axis].Low
	}
	for _, loop := range mesh.Within(test).Loops() {
		var middles polyline
		for i := range loop[1:] {
			middles = append(middles, loop[i].Plus(1, loop[i+1]).Times(0.5))
		}
		distances, points, ones := level.Distances(mesh.Points(loop), metric), mesh.Points(middles), slices.Repeat([]float64{1}, len(middles))
		level.Project(points, metric)
		across := func(distance float64) [][]float64 {
			return program.Run(expr.Values{Points: level.Shifted(points, distance, metric), Unknowns: v.model.UnknownValues(),
				Field: func(int, expr.Derivative) []float64 { return ones }})
		}
		// Across a jump, the difference does not shrink with the distance.
		before, after, farBefore, farAfter := across(-aside), across(aside), across(-4*aside), across(4*aside)
		joined := false
		for i := range middles {
			jumps := false
			for k := range coefficients {
				step := math.Abs(after[k][i] - before[k][i])
				jumps = jumps || step > math.Abs(farAfter[k][i]-farBefore[k][i])/2+1e-9*math.Abs(after[k][i])
			}
			if jumps = jumps && max(math.Abs(distances[i]), math.Abs(distances[i+1])) < 1e-3; jumps && !joined {
				lines = append(lines, polyline{loop[i]})
			}
			if joined = jumps; jumps {
				lines[len(lines)-1] = append(lines[len(lines)-1], loop[i+1])
			}
		}
	}
	return lines
}
