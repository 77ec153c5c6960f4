package geometry

import (
	"math"
	"slices"
	"sort"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/shapes"
)

// facets is the part of a shape's surface on which a piece lies. Points are placed on it by area.
type facets struct {
	*shapes.Surface
	axes       []int
	chosen     []int
	cumulative []float64
}

// parts returns expressions among whose zeros a wall's lie, each of which is one shape or holds none.
func parts(wall *expr.Expr) []*expr.Expr {
	if !wall.Has(expr.OpShape) || wall.Op == expr.OpShape {
		return []*expr.Expr{wall}
	}
	var found []*expr.Expr
	for _, e := range wall.Args {
		found = append(found, parts(e)...)
	}
	return found
}

// onFacets puts the piece on the first of the equations that is a shape, if the others in its axes hold all over some of
// its facets. It returns the equations that are left.
func (p *Piece) onFacets(equations []*expr.Expr) []*expr.Expr {
	i := slices.IndexFunc(equations, func(e *expr.Expr) bool { return e.Op == expr.OpShape && !e.Shape.Closed })
	if i < 0 {
		i = slices.IndexFunc(equations, func(e *expr.Expr) bool { return e.Op == expr.OpShape })
	}
	if i < 0 || len(expr.AxesOf(equations[i])) < len(equations[i].Args) {
		return equations
	}
	d, f := p.domain, &facets{Surface: equations[i].Shape}
	for _, coordinate := range equations[i].Args {
		f.axes = append(f.axes, coordinate.Index)
	}
	var rest []*expr.Expr
	chosen := make([]int, len(f.Facets))
	for k := range chosen {
		chosen[k] = k
	}
	for _, e := range equations {
		if slices.ContainsFunc(expr.AxesOf(e), func(axis int) bool { return !slices.Contains(f.axes, axis) }) {
			rest = append(rest, e)
		} else if e.ID() != equations[i].ID() {
			chosen = f.where(d, e, chosen)
		}
	}
	total := 0.0
	for _, k := range chosen {
		if polygon := f.Polygon(k); polygon.Measure() > 0 {
			total += polygon.Measure()
			f.chosen, f.cumulative = append(f.chosen, k), append(f.cumulative, total)
		}
	}
	if total == 0 {
		return equations
	}
	p.facets = f
	return rest
}

// where returns those of some facets on which an expression is zero. Another shape may cover only a part of one.
func (f *facets) where(d *Domain, e *expr.Expr, chosen []int) []int {
	value, x := expr.Scalar(e), make([]float64, len(d.Axes))
	level := NewLevel(e)
	zero := func(point shapes.Vector) bool {
		for k, axis := range f.axes {
			x[axis] = point[k]
		}
		if e.Has(expr.OpShape) {
			return math.Abs(value(x)) <= Tolerance*f.Size()
		}
		return touches(level.Distances(expr.PointsOf(len(x), x), d.size)[0])
	}
	return slices.DeleteFunc(chosen, func(k int) bool {
		polygon := f.Polygon(k)
		centre := polygon.Centre()
		between := func(corner shapes.Vector) bool { return zero(centre.Plus(0.9, corner.Minus(centre))) }
		if e.Has(expr.OpShape) {
			return !zero(centre) && (e.Op == expr.OpShape && e.Shape.Conforms(f.Surface) || !slices.ContainsFunc(polygon, between))
		}
		return !zero(centre) || !between(polygon[0]) || !between(polygon[1])
	})
}

func (f *facets) area() float64 { return f.cumulative[len(f.cumulative)-1] }

// place sets the points' coordinates on the facets, from one column of the unit cube for each dimension of the surface.
func (f *facets) place(p expr.Points, unit [][]float64) {
	for i := range p.Len() {
		area := unit[0][i] * f.area()
		c := min(sort.SearchFloat64s(f.cumulative, area), len(f.chosen)-1)
		polygon := f.Polygon(f.chosen[c])
		along, far := min(1, (f.cumulative[c]-area)/polygon.Measure()), polygon[1]
		if f.Dimension == 3 {
			along, far = math.Sqrt(along), far.Plus(unit[1][i], polygon[2].Minus(far))
		}
		for k, axis := range f.axes {
			p.X[axis][i] = polygon[0][k] + along*(far[k]-polygon[0][k])
		}
	}
}

// bounding reports for each of some points on a wall whether the domain lies on just one side of it. Shapes may share
// facets, which then bound nothing.
func (d *Domain) bounding(wall *Level, p expr.Points) []bool {
	const aside = 100 * Tolerance
	one, other := d.Contains(wall.Shifted(p, -aside, d.size)), d.Contains(wall.Shifted(p, aside, d.size))
	for i := range one {
		one[i] = one[i] != other[i]
	}
	return one
}

func (d *Domain) hasShapes() bool {
	return slices.ContainsFunc(d.inside, func(wall *Level) bool { return wall.Expr.Has(expr.OpShape) })
}

// shapesSpan returns the interval of an axis to which the shapes that the domain is inside confine it.
func (d *Domain) shapesSpan(axis int) expr.Span {
	var span func(e *expr.Expr) expr.Span
	span = func(e *expr.Expr) expr.Span {
		k := slices.IndexFunc(e.Args, func(a *expr.Expr) bool { return a.Op == expr.OpCoordinate && a.Index == axis })
		switch {
		case e.Op == expr.OpShape && k >= 0:
			return expr.Span{Low: e.Shape.Bounds.Low[k], High: e.Shape.Bounds.High[k]}
		case e.Name == "min":
			return span(e.Args[0]).Hull(span(e.Args[1]))
		}
		return expr.Span{Low: math.Inf(-1), High: math.Inf(1)}
	}
	all := span(expr.Number(0))
	for _, wall := range d.inside {
		all = expr.Span{Low: max(all.Low, span(wall.Expr).Low), High: min(all.High, span(wall.Expr).High)}
	}
	return all
}
