package report

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/vectors"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
	"github.com/gopinn/gopinn/xla"
)

// view looks at one stage's model.
type view struct {
	*Stage
	domain   *geometry.Domain
	host     *xla.Backend
	model    *models.Model
	outlines map[string]outline
	vectors  []vectors.Vector
	err      error // The first failure to evaluate.
}

func newView(host *xla.Backend, s *Stage) (*view, error) {
	model, err := s.Load()
	if err != nil {
		return nil, err
	}
	return &view{Stage: s, domain: s.Problem.Domain.Core(), host: host, model: model.Dense(), outlines: map[string]outline{},
		vectors: vectors.Find(s.Problem, model.UnknownValues())}, nil
}

// quantity is something to draw: a field, its error, or a residual.
type quantity struct {
	name      string
	axes      []int // Those that it depends on.
	expr      *expr.Expr
	region    *expr.Expr                  // Negative where it is wanted; nil for wherever its fields exist.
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
	return v.allWithin(p, 1, func(p expr.Points) [][]float64 { return [][]float64{f(p)} })[0]
}

// allWithin is within for a function with n columns of values.
func (v *view) allWithin(p expr.Points, n int, f func(expr.Points) [][]float64) (columns [][]float64) {
	var inside []int
	for i, in := range v.domain.Contains(p) {
		if in {
			inside = append(inside, i)
		}
	}
	for range n {
		columns = append(columns, slices.Repeat([]float64{math.NaN()}, p.Len()))
	}
	if len(inside) > 0 {
		for j, values := range f(p.Take(inside)) {
			for k, value := range values {
				columns[j][inside[k]] = value
			}
		}
	}
	return columns
}

// columns returns the values of some expressions.
func (v *view) columns(points expr.Points, es ...*expr.Expr) [][]float64 {
	return v.allWithin(points, len(es), func(p expr.Points) [][]float64 {
		values, err := losses.Predict(v.host, v.model, v.Problem, p, es...)
		v.err = cmp.Or(v.err, err)
		return values
	})
}

func (v *view) values(q quantity, points expr.Points) []float64 {
	values := v.columns(points, q.expr)[0]
	if q.less != nil {
		floats.Sub(values, q.less(points))
	}
	return values
}

// resolution returns how many cells a side a square map of q has, if it is one among several. It falls as the network and
// the derivatives grow, so that a report stays a small part of a run.
func (v *view) resolution(q quantity, among int) int {
	const least = 40
	budget, most := 2.5e7, 160 // Parameters times derivatives times cells.
	if q.signed {
		most = 128
	}
	if among > 1 {
		budget, most = 3*budget/float64(among), 88
	}
	if len(v.domain.Space()) > 2 { // There are three slices, and a patch has many more terms.
		most = most * 3 / 4
	}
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

// blankMap returns the map of q on a plane, with about n × n cells and no values, and the centres of its cells.
func (v *view) blankMap(q quantity, p plane, n int) (*heatmap, expr.Points) {
	m := newHeatmap(v.domain.Axes[p.a], v.domain.Axes[p.b], n)
	m.outline = v.outline(q, p)
	return m, p.cells(v.domain, m.nx, m.ny)
}

// heatmap evaluates q on a plane, which is one of so many that share the work.
func (v *view) heatmap(q quantity, p plane, among int) *heatmap {
	m, cells := v.blankMap(q, p, v.resolution(q, among))
	m.values = v.values(q, cells)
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
