package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

const (
	mostPanels = 6   // Of fields, equations, data sets or stages. The rest are left to `gopinn predict`.
	mostDots   = 400 // In one chart.
)

// first returns as many of some things as are drawn, and has the section say so if that is not all.
func first[T any](s *section, what string, all []T) []T {
	if len(all) > mostPanels {
		s.Text = append(s.Text, fmt.Sprintf("The first %d of %d %s are drawn.", mostPanels, len(all), what))
	}
	return all[:min(len(all), mostPanels)]
}

func (v *view) solution(s *section) error {
	fields := first(s, "fields", v.Problem.Declared())
	for _, vector := range v.vectors {
		if v.Problem.Modes() == 0 { // The gallery has those of modes.
			s.animate(v.vectorFigures(vector))
		}
	}
	for i, f := range fields {
		if q := v.field(i); len(q.axes) > 1 {
			v.pictures(s, q)
			v.noiseMap(s, q)
			if f.Imaginary {
				modulus := expr.Complex{Re: expr.FieldValue(i-1, ""), Im: q.expr}.Abs()
				v.pictures(s, quantity{name: "|" + strings.TrimSuffix(f.Name, "_im") + "|", axes: q.axes, expr: modulus})
			}
		}
	}
	for i, q := range first(s, "fields of outputs", v.extremes()) {
		if i == 0 {
			s.Text = append(s.Text, "The field of an output is what it takes the maximum or the minimum of.")
		}
		v.pictures(s, q)
	}
	for i := range fields {
		q := v.field(i)
		for _, p := range v.profiles(q.axes) {
			ch := v.chart(q, p)
			if len(q.axes) == 1 && v.ball(q.axes[0]) == nil {
				ch.faces = v.faces(q.axes[0])
			}
			s.show(p.title(q), "", ch)
		}
	}
	return v.err
}

// extremes returns what outputs take a maximum or a minimum of, such as a stress, if it has a map and is no mere field.
func (v *view) extremes() (all []quantity) {
	for _, o := range v.Problem.Outputs {
		r := &v.Problem.Reductions[o.Reduction]
		if r.Of.Op == expr.OpMeasured {
			r = &v.Problem.Reductions[r.Of.Index]
		}
		axes := v.Problem.Varies(r.Of)
		if r.Extremum() && len(axes) > 1 && !r.Of.Has(expr.OpMeasured, expr.OpNormal) && (r.Of.Op != expr.OpField || r.Of.Derivative != "") &&
			!slices.ContainsFunc(all, func(q quantity) bool { return q.expr.ID() == r.Of.ID() }) {
			all = append(all, quantity{name: "field of " + o.Name, axes: axes, expr: r.Of})
		}
	}
	return all
}

// pictures draws a field of two or more coordinates: on its first plane at each time, and then on any surface and on
// the other planes, which share a colour scale.
func (v *view) pictures(s *section, q quantity) {
	planes := v.planes(q.axes)
	if instants := v.instants(planes[0], q.axes); len(instants) > 1 {
		frames, _ := v.maps(q, instants, len(instants))
		s.animate(frames)
		planes = planes[1:]
	}
	var solids []*colouring
	for _, f := range v.surfaces(q) {
		s.Figures, solids = append(s.Figures, f), append(solids, &f.drawing.(*solid).colouring)
	}
	figures, maps := v.maps(q, planes, 1, solids...)
	s.Figures = append(s.Figures, figures...)
	if m, p := maps[0].logarithm(), planes[0]; m != nil {
		s.show("log10 |"+strings.Trim(q.name, "|")+"|"+v.where(p.at, q.axes, p.a, p.b), "Most of it is too small to see on a linear scale.", m)
	}
}

// maps draws q on planes, so many of which share the work. They have one colour scale, with any other values.
func (v *view) maps(q quantity, planes []plane, among int, others ...*colouring) (figures []*figure, maps []*heatmap) {
	for _, p := range planes {
		m := v.heatmap(q, p, among)
		if maps, others = append(maps, m), append(others, &m.colouring); !q.signed {
			m.boxes = v.boxesOn(p)
		}
	}
	clipped := shareScale(q.signed, others...)
	for i, p := range planes {
		name, caption := fmt.Sprintf("%s(%s, %s)", q.name, maps[i].x.Name, maps[i].y.Name), ""
		if q.signed {
			name, caption = q.name, sizes(maps[i].values, clipped)
		}
		figures = append(figures, newFigure(name+v.where(p.at, q.axes, p.a, p.b), caption, maps[i]))
	}
	return figures, maps
}

// sizes is the caption of something that should be zero.
func sizes(values []float64, clipped bool) string {
	var squares, largest, n float64
	for _, v := range values {
		if expr.Finite(v) {
			squares, largest, n = squares+v*v, max(largest, math.Abs(v)), n+1
		}
	}
	caption := fmt.Sprintf("Root mean square %s, largest %s", scientific(math.Sqrt(squares/n)), scientific(largest))
	if clipped {
		return caption + ". The colours stop short of a few extremes."
	}
	return caption + "."
}

// deviation draws something that should be zero.
func (v *view) deviation(s *section, q quantity) {
	q.signed = true
	if len(q.axes) == 1 {
		ch := v.chart(q, v.profiles(q.axes)[0])
		s.show(q.name, sizes(ch.series[0].y, false), ch)
		return
	}
	planes := v.planes(q.axes)
	if len(planes) > 2 {
		planes = []plane{planes[0], planes[len(planes)-1]}
	}
	// A source may be singular at the last time.
	if t, p := v.domain.Time(), &planes[0]; t >= 0 && !slices.ContainsFunc(v.values(q, p.cells(v.domain, 4, 4)), expr.Finite) {
		p.at = p.at.with(t, part(v.solved(t), 0.9))
	}
	figures, _ := v.maps(q, planes, 1)
	s.Figures = append(s.Figures, figures...)
	if len(q.axes) > 3 { // Planes see little of so many dimensions.
		points := v.domain.Sample(mostDots, 1)
		v.cloud(s, q, points, v.values(q, points), "over the whole domain")
	}
}

// cloud draws the size of values at scattered points, against the radius of a ball or else the first axis.
func (v *view) cloud(s *section, q quantity, points expr.Points, values []float64, where string) {
	order, _ := v.arrange(q.axes)
	ch := &chart{x: axis{label: v.domain.Axes[order[0]].Name}, y: axis{label: "absolute value", log: true}}
	cloud := series{colour: distinct(1)[0], style: dots}
	ball := v.ball(order[0])
	for _, i := range spaced(len(values), mostDots) {
		x := points.X[order[0]][i]
		if ball != nil {
			ch.x.label, x = "radius", 0
			for _, axis := range ball.Axes {
				x = math.Hypot(x, points.X[axis][i])
			}
		}
		cloud.x, cloud.y = append(cloud.x, x), append(cloud.y, math.Abs(values[i]))
	}
	ch.add(cloud)
	s.show(q.name+" "+where, sizes(values, false), ch)
}

// scattered draws something that should be zero and is known only at some points.
func (v *view) scattered(s *section, q quantity, points expr.Points, values []float64, where string) {
	if len(q.axes) != 2 {
		v.cloud(s, q, points, values, where)
		return
	}
	order, _ := v.arrange(q.axes)
	m := scatterMap(v.domain, order[0], order[1], points, values)
	m.outline = v.outline(q, plane{order[0], order[1], v.centre()})
	s.show(q.name+" "+where, sizes(values, shareScale(true, &m.colouring)), m)
}

// spaced returns at most n indices below total, evenly spaced from the first to the last.
func spaced(total, n int) (indices []int) {
	n = min(n, total)
	for i := range n {
		indices = append(indices, i*(total-1)/max(n-1, 1))
	}
	return indices
}

// accuracy draws the errors, where there is a reference, and the residuals.
func (v *view) accuracy(s *section) error {
	if v.Reference != nil {
		v.errors(s)
	}
	if len(s.Figures) == 0 {
		s.Title = "Residual"
	}
	v.residuals(s)
	return v.err
}

func (v *view) errors(s *section) {
	const mostRows = 30000
	n := 1 // Enough to learn the fields of a reference that is a formula.
	if _, _, formula := v.Reference.At(v.domain.Sample(1, 0)); !formula {
		n = mostRows
	}
	rows, fields, known := v.Reference.Sample(v.domain, n)
	for k, field := range first(s, "fields", fields) {
		q := v.field(field)
		q.name, q.less, q.reference = q.name+" − reference", q.reference, nil
		if q.less != nil {
			v.deviation(s, q)
		} else if rows.Len() > 0 {
			v.scattered(s, q, rows, floats.SubTo(make([]float64, rows.Len()), v.values(q, rows), known[k]), "at the file's points")
		}
	}
}

func (v *view) residuals(s *section) {
	var axes []int
	for i := range v.domain.Axes {
		axes = append(axes, i)
	}
	var all []quantity
	for _, t := range v.Problem.Terms {
		if t.Kind == pde.Equation && !t.Integral {
			residual := t.Residuals[0]
			for _, more := range t.Residuals[1:] {
				residual = expr.Complex{Re: residual, Im: more}.Abs()
			}
			if region := t.Region(); region != nil {
				residual = expr.If(expr.Less(region, expr.Number(0), true), residual, expr.Number(math.NaN()))
			}
			all = append(all, quantity{name: "residual of " + t.Name, axes: axes, expr: residual, region: t.Region()})
		}
	}
	if all != nil {
		s.Text = append(s.Text, "A residual is an equation's left side minus its right, in the equation's own units.")
	}
	for _, q := range first(s, "equations", all) {
		v.deviation(s, q)
	}
}
