package report

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// data sets each field's measurements beside the solution.
func (v *view) data(s *section) error {
	terms := slices.DeleteFunc(slices.Clone(v.Problem.Terms), func(t pde.Term) bool { return t.Kind != pde.Data })
	for _, t := range first(s, "sets of measurements", terms) {
		const mostPoints = 5000
		points := v.Problem.Sample(&t, 0, 0)
		if points.Len() == 0 {
			continue
		}
		points = points.Take(spaced(points.Len(), mostPoints))
		q := quantity{name: t.Column, expr: t.Measures(), axes: v.Problem.Dependence(t.Measures())}
		if len(q.axes) == 0 { // It measures the unknowns alone.
			q.axes = v.domain.All()
		}
		values, fit := points.Measured[0], v.values(q, points)
		if ch := v.traces(q, points, values); ch != nil {
			s.show(t.Name+": "+q.name+" against "+ch.x.label, "Dots are measurements, lines the solution, and any shading its 95% band.", ch)
		} else {
			s.show(t.Name+": fitted against measured "+q.name, "", parity(q, values, fit))
		}
		q.name = t.Name + ": " + q.name + " − measured"
		v.misfit(s, q, points, floats.SubTo(make([]float64, len(fit)), fit, values))
	}
	return v.err
}

// traces draws measurements that lie on a few lines, such as the records of some sensors. For others it returns nil.
func (v *view) traces(q quantity, points expr.Points, values []float64) *chart {
	var best [][]int
	along := -1
	for _, axis := range q.axes {
		if lines := linesAlong(axis, q.axes, points); lines != nil && (best == nil || len(lines) < len(best)) {
			best, along = lines, axis
		}
	}
	if best == nil {
		return nil
	}
	p := profile{along: v.domain.Axes[along].Name}
	for _, members := range best {
		var at point
		for _, column := range points.X {
			at = append(at, column[members[0]])
		}
		path := v.line(at, along, max(pathPoints/len(best), 200))
		if where := v.where(at, q.axes, along); where != "" {
			path.label = where[len(" at "):]
		}
		p.paths = append(p.paths, path)
	}
	ch := v.chart(q, p)
	for k, members := range best {
		measured := series{colour: ch.series[k].colour, style: dots}
		if len(best) == 1 {
			measured.colour = distinct(2)[1]
		}
		for _, i := range spaced(len(members), mostDots/len(best)) {
			measured.x, measured.y = append(measured.x, points.X[along][members[i]]), append(measured.y, values[members[i]])
		}
		ch.add(measured)
	}
	return ch
}

// linesAlong groups the points by the line along an axis that each lies on. It returns nil if there are many.
func linesAlong(along int, axes []int, points expr.Points) (lines [][]int) {
	for i := range points.Len() {
		k := slices.IndexFunc(lines, func(line []int) bool {
			return !slices.ContainsFunc(axes, func(a int) bool { return a != along && points.X[a][i] != points.X[a][line[0]] })
		})
		if k < 0 {
			if k, lines = len(lines), append(lines, nil); len(lines) > mostLabels {
				return nil
			}
		}
		lines[k] = append(lines[k], i)
	}
	return lines
}

func parity(q quantity, measured, fit []float64) *chart {
	ch := &chart{x: axis{label: "measured " + q.name}, y: axis{label: "fitted " + q.name}}
	cloud := series{label: "measurements", colour: distinct(1)[0], style: dots}
	for _, i := range spaced(len(measured), mostDots) {
		cloud.x, cloud.y = append(cloud.x, measured[i]), append(cloud.y, fit[i])
	}
	ends := []float64{slices.Min(cloud.x), slices.Max(cloud.x)}
	ch.add(cloud)
	ch.add(series{label: "a perfect fit", x: ends, y: ends, colour: grey(0), style: dashes})
	return ch
}
