package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// point has a value for each axis.
type point []float64

func (p point) with(axis int, value float64) point {
	p = slices.Clone(p)
	p[axis] = value
	return p
}

// repeat returns n copies of the point. Equal columns share their memory, so replace a column and never write to it.
func (p point) repeat(n int) expr.Points {
	var points expr.Points
	columns := map[float64][]float64{}
	for _, value := range p {
		if columns[value] == nil {
			columns[value] = slices.Repeat([]float64{value}, n)
		}
		points.X = append(points.X, columns[value])
	}
	return points
}

func part(a geometry.Axis, share float64) float64 { return a.Low*(1-share) + a.High*share }

// plane is where two axes vary and the others are as in a point.
type plane struct {
	a, b int
	at   point
}

// cells returns the centres of nx × ny cells, a fastest.
func (p plane) cells(d *geometry.Domain, nx, ny int) expr.Points {
	points := p.at.repeat(nx * ny)
	points.X[p.a], points.X[p.b] = make([]float64, nx*ny), make([]float64, nx*ny)
	for i := range nx * ny {
		points.X[p.a][i] = part(d.Axes[p.a], (float64(i%nx)+0.5)/float64(nx))
		points.X[p.b][i] = part(d.Axes[p.b], (float64(i/nx)+0.5)/float64(ny))
	}
	return points
}

// profile is a few paths through the domain that share a horizontal axis.
type profile struct {
	along     string
	where     string // What all the paths have in common.
	paths     []path
	unordered bool
}

type path struct {
	label  string
	s      []float64 // The position along it.
	points expr.Points
}

func (p profile) title(q quantity) string { return q.name + " against " + p.along + p.where }

// pathPoints is enough for a hundred oscillations where there is one path, and a family shares them out.
const pathPoints = 1000

// ball returns the ball that an axis belongs to, or nil.
func (v *view) ball(axis int) *geometry.Ball {
	if i := slices.IndexFunc(v.domain.Balls, func(b geometry.Ball) bool { return slices.Contains(b.Axes, axis) }); i >= 0 {
		return &v.domain.Balls[i]
	}
	return nil
}

// centre returns the point through which cuts pass: at the last time, and otherwise in the middle. In a plain box
// it is off the middle, where a symmetric solution often vanishes.
func (v *view) centre() (p point) {
	for i := range v.domain.Axes {
		switch a := v.solved(i); {
		case a.Role == geometry.Time:
			p = append(p, a.High)
		case a.Role == geometry.Space && v.ball(i) == nil && len(v.domain.Inside()) == 0:
			p = append(p, part(a, 0.3))
		default:
			p = append(p, part(a, 0.5))
		}
	}
	return p
}

// origin returns the point for a cut along some free axes. That is the centre, unless another cut has far more of the
// domain in it, as with a bent part.
func (v *view) origin(cut func(point) expr.Points, free ...int) point {
	const levels, gain = 10, 1.5
	inside := func(p point) float64 {
		points := cut(p)
		return float64(points.Keep(v.domain.Contains(points)).Len())
	}
	p := v.centre()
	most := inside(p)
	for _, axis := range v.domain.Space() {
		for i := 0; i < levels && !slices.Contains(free, axis) && v.ball(axis) == nil && len(v.domain.Inside()) > 0; i++ {
			other := p.with(axis, part(v.domain.Axes[axis], (float64(i)+0.5)/levels))
			if n := inside(other); n > gain*most {
				p, most = other, n
			}
		}
	}
	if most == 0 {
		for i, column := range v.domain.Sample(1, 0).X {
			p[i] = min(column[0], v.solved(i).High)
		}
	}
	return p
}

// arrange sorts axes into space, then time, then parameters, and says how many are space.
func (v *view) arrange(axes []int) (order []int, space int) {
	order = slices.SortedStableFunc(slices.Values(axes), func(a, b int) int { return cmp.Compare(v.domain.Axes[a].Role, v.domain.Axes[b].Role) })
	for space < len(order) && v.domain.Axes[order[space]].Role == geometry.Space {
		space++
	}
	return order, space
}

// planes chooses the maps of something that depends on two or more axes. The first has the most of space in it.
func (v *view) planes(axes []int) (planes []plane) {
	order, space := v.arrange(axes)
	add := func(a, b int) {
		at := v.origin(func(at point) expr.Points { return plane{a, b, at}.cells(v.domain, 24, 24) }, a, b)
		planes = append(planes, plane{a, b, at})
	}
	add(order[0], order[1])
	if ball := v.ball(order[0]); space >= 3 && (ball == nil || len(ball.Axes) <= 3) {
		add(order[0], order[2])
		add(order[1], order[2])
	}
	for _, axis := range order[max(space, 2):min(len(order), max(space, 2)+2)] {
		add(order[0], axis)
	}
	return planes
}

// instants repeats a plane at evenly spaced times, if something of these axes evolves on it. They are fewer where a
// page has many such series, or a point costs more.
func (v *view) instants(p plane, axes []int) (planes []plane) {
	t, steps := v.domain.Time(), 20
	if !slices.Contains(axes, t) || p.a == t || p.b == t {
		return []plane{p}
	}
	if len(v.Problem.Declared()) > 2 || len(axes) > 3 {
		steps = 12
	}
	for i := range steps + 1 {
		planes = append(planes, plane{p.a, p.b, p.at.with(t, part(v.solved(t), float64(i)/float64(steps)))})
	}
	return planes
}

// profiles chooses the curves of something that depends on these axes.
func (v *view) profiles(axes []int) (profiles []profile) {
	order, space := v.arrange(axes)
	first, ball := order[0], v.ball(order[0])
	if ball != nil && slices.ContainsFunc(ball.Axes, func(axis int) bool { return !slices.Contains(axes, axis) }) {
		ball = nil
	}
	along, trace := v.domain.Axes[first].Name, func(at point, n int) path { return v.line(at, first, n) }
	if ball != nil {
		along, trace = "radius", func(at point, n int) path { return ray(at, ball, []float64{1}, n) }
	}
	at := v.origin(func(at point) expr.Points { return trace(at, 64).points }, first)
	across := order[max(space, 1):]
	if len(across) == 0 && ball == nil {
		across = order[1:min(2, len(order))]
	}
	for _, axis := range across[:min(len(across), 3)] {
		a, shares := v.solved(axis), []float64{0, 0.25, 0.5, 0.75, 1}
		if a.Role == geometry.Space {
			shares = []float64{0.1, 0.3, 0.5, 0.6, 0.8} // Lopsided, so that no curve hides its mirror image.
		}
		p := profile{along: along, where: v.where(at, axes, first, axis)}
		if ball != nil {
			p.where = " along " + v.domain.Axes[first].Name + v.where(at, axes, append([]int{axis}, ball.Axes...)...)
		}
		for _, share := range shares {
			path := trace(at.with(axis, part(a, share)), pathPoints/len(shares))
			path.label = v.equals(axis, part(a, share))
			p.paths = append(p.paths, path)
		}
		profiles = append(profiles, p)
	}
	if ball != nil {
		profiles = append(profiles, v.directions(at, axes, ball))
	}
	if len(profiles) == 0 {
		return []profile{{along: along, paths: []path{trace(at, pathPoints)}}}
	}
	return profiles
}

// directions is a profile along several rays of a ball, which coincide if the solution is radial.
func (v *view) directions(at point, axes []int, ball *geometry.Ball) profile {
	dim := len(ball.Axes)
	p := profile{along: "radius", where: v.where(at, axes, ball.Axes...), unordered: true}
	first, last := v.domain.Axes[ball.Axes[0]].Name, v.domain.Axes[ball.Axes[dim-1]].Name
	labels := []string{"along " + first, "along −" + last, "diagonal"}
	for i, direction := range [][]float64{{1}, append(make([]float64, dim-1), -1), slices.Repeat([]float64{1 / math.Sqrt(float64(dim))}, dim)} {
		path := ray(at, ball, direction, pathPoints/5)
		path.label = labels[i]
		p.paths = append(p.paths, path)
	}
	return p
}

func (v *view) line(at point, axis, n int) path {
	p := path{s: floats.Span(make([]float64, n), v.domain.Axes[axis].Low, v.domain.Axes[axis].High), points: at.repeat(n)}
	p.points.X[axis] = p.s
	return p
}

// ray runs from a ball's centre to its edge, along a unit vector whose missing components are zero.
func ray(at point, ball *geometry.Ball, direction []float64, n int) path {
	p := path{s: floats.Span(make([]float64, n), 0, ball.Radius), points: at.repeat(n)}
	for k, axis := range ball.Axes {
		p.points.X[axis] = make([]float64, n)
		if k < len(direction) {
			floats.ScaleTo(p.points.X[axis], direction[k], p.s)
		}
	}
	return p
}

func (v *view) equals(axis int, value float64) string {
	a := v.domain.Axes[axis]
	if math.Abs(value) < 1e-12*(a.High-a.Low) {
		return a.Name + " = 0"
	}
	offset := math.Log10(max(1, math.Abs(value)/(a.High-a.Low))) // The digits that all of the range shares.
	return a.Name + " = " + plain(value, 4+int(offset))
}

// where says at what values those of axes are held that are not free, as in " at x3…x10 = 0, t = 1".
func (v *view) where(at point, axes []int, free ...int) string {
	var parts []string
	held := slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return slices.Contains(free, axis) })
	stem := func(axis int) string { return strings.TrimRight(v.domain.Axes[axis].Name, "0123456789") }
	for len(held) > 0 {
		first, n := held[0], 1
		for n < len(held) && held[n] == first+n && at[first+n] == at[first] && stem(first+n) == stem(first) {
			n++
		}
		text := v.equals(first+n-1, at[first])
		if n > 1 {
			text = v.domain.Axes[first].Name + "…" + text
		}
		parts, held = append(parts, text), held[n:]
	}
	if parts == nil {
		return ""
	}
	return " at " + strings.Join(parts, ", ")
}
