package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
	"github.com/gopinn/gopinn/xla"
)

// view looks at one stage's model.
type view struct {
	*Stage
	domain *geometry.Domain
	host   *xla.Backend
	model  *models.Model
	masks  map[string][]bool // By plane.
	err    error             // The first failure to evaluate.
}

func newView(host *xla.Backend, s *Stage) (*view, error) {
	model, err := s.Load()
	if err != nil {
		return nil, err
	}
	return &view{Stage: s, domain: s.Problem.Domain.Core(), host: host, model: model.Dense(), masks: map[string][]bool{}}, nil
}

// quantity is something to draw: a field, its error, or a residual.
type quantity struct {
	name      string
	axes      []int // Those that it depends on.
	expr      *expr.Expr
	less      func(expr.Points) []float64 // What to subtract from it; may be nil.
	reference func(expr.Points) []float64 // What to draw beside it; may be nil.
	signed    bool                        // It should be zero.
}

func (v *view) field(i int) quantity {
	f := v.Problem.Fields[i]
	q := quantity{name: f.Name, axes: f.Axes, expr: expr.FieldValue(i, "")}
	if v.Reference == nil {
		return q
	}
	if fields, _, ok := v.Reference.At(v.domain.Sample(1, 0)); ok && slices.Contains(fields, i) {
		q.reference = func(p expr.Points) []float64 {
			_, values, _ := v.Reference.At(p)
			return values[slices.Index(fields, i)]
		}
	}
	return q
}

// within evaluates f at those of the points that are in the domain, and gives NaN for the others.
func (v *view) within(p expr.Points, f func(expr.Points) []float64) []float64 {
	var inside []int
	for i, in := range v.domain.Contains(p) {
		if in {
			inside = append(inside, i)
		}
	}
	values := slices.Repeat([]float64{math.NaN()}, p.Len())
	if len(inside) > 0 {
		for k, value := range f(p.Take(inside)) {
			values[inside[k]] = value
		}
	}
	return values
}

func (v *view) values(q quantity, points expr.Points) []float64 {
	return v.within(points, func(p expr.Points) []float64 {
		values, err := losses.Predict(v.host, v.model, v.Problem, p, q.expr)
		if err != nil {
			v.err = err
			return nil
		}
		if q.less != nil {
			floats.Sub(values[0], q.less(p))
		}
		return values[0]
	})
}

// resolution returns how many cells a side a map of q has. It falls as the network and the derivatives grow, so
// that a report stays a small part of a run.
func (v *view) resolution(q quantity) int {
	const budget = 2.5e7 // Parameters times derivatives times cells.
	const least, most = 40, 144
	if v.model.Patches != nil { // A point costs only its own patch.
		return most
	}
	parameters, channels := 0, 1
	for _, b := range v.model.Blocks() {
		parameters += len(b.Data())
	}
	for _, leaf := range expr.Leaves(expr.OpField, q.expr) {
		if channels += leaf.Derivative.Order(); leaf.Derivative == expr.Laplacian {
			channels += len(v.domain.Space()) - 1
		}
	}
	return min(max(int(math.Sqrt(budget/float64(parameters*channels))), least), most)
}

// heatmap evaluates q on a plane.
func (v *view) heatmap(q quantity, p plane) *heatmap {
	const fine = 300
	n := v.resolution(q)
	m := &heatmap{x: v.domain.Axes[p.a], y: v.domain.Axes[p.b], n: n, values: v.values(q, p.cells(v.domain, n))}
	if slices.ContainsFunc(m.values, math.IsNaN) {
		key := fmt.Sprint(p)
		if v.masks[key] == nil {
			cells := p.cells(v.domain, fine)
			v.masks[key] = v.domain.Contains(cells)
			for i, reached := range v.model.Reached(v.Problem, cells) {
				v.masks[key][i] = v.masks[key][i] && reached
			}
		}
		m.sharpen(v.masks[key], fine)
	}
	return m
}

// chart evaluates q along a profile's paths.
func (v *view) chart(q quantity, p profile) *chart {
	ch := &chart{x: axis{label: p.along}, y: axis{label: q.name}}
	colours := ordered(len(p.paths))
	if len(p.paths) == 1 || p.unordered {
		colours = distinct(len(p.paths))
	}
	for i, path := range p.paths {
		ch.add(series{label: path.label, x: path.s, y: v.values(q, path.points), band: v.band(q, path.points), colour: colours[i], style: line})
	}
	if q.reference == nil {
		return ch
	}
	if len(p.paths) == 1 {
		ch.series[0].label = "solution"
	}
	for _, path := range p.paths {
		ch.add(series{label: "reference", x: path.s, y: v.within(path.points, q.reference), colour: grey(0), style: dashes})
	}
	return ch
}
