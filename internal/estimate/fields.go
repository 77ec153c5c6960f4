package estimate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/lsq"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// fields are a model's fields at even points, and their Jacobian Jᵤ. Each is in units of its size, and divided by the
// root of the number of points, so that a norm is a root mean square.
type fields struct {
	points   []expr.Points // By field.
	values   []float64     // About those levels, by field and then by point.
	jacobian lsq.Dense
	work     float64
}

func (c Estimator) newFields(b *xla.Backend, m *models.Model) (_ *fields, err error) {
	f := &fields{}
	var terms []losses.Term
	for field, size := range c.sizes {
		points := c.SampleField(field, fieldPoints, c.seed)
		points.Measured = slices.Repeat([][]float64{slices.Repeat([]float64{size.Shift}, points.Len())}, len(c.sizes))
		f.points, terms = append(f.points, points), append(terms, discretise.Misfit("", points, c.sizes, 1)[field])
	}
	loss := losses.New(b, m, c.Problem, terms, false)
	defer loss.Free()
	f.values = loss.Residuals(m.Theta())
	f.jacobian, err = lsq.NewDense(b, loss.Jacobian(m.Theta()))
	f.work = loss.Work()
	return f, err
}

// split parts a vector like the values by field.
func (f *fields) split(v []float64) [][]float64 {
	return slices.Collect(slices.Chunk(v, f.points[0].Len()))
}

// norms returns that of each field in a vector like the values.
func (f *fields) norms(v []float64) (norms []float64) {
	for _, field := range f.split(v) {
		norms = append(norms, floats.Norm(field, 2))
	}
	return norms
}

// moved returns how far a step moves each field.
func (f *fields) moved(d step) []float64 { return f.norms(f.jacobian.Push(d.theta)) }

// variations returns what each field's error is measured against: its standard deviation over the domain, which no
// offset changes. A field that is all but constant is measured against how far any field lies from its level.
func (c Estimator) variations(f *fields, m *models.Model, terms []losses.Term) (variations []float64) {
	reach := min(floats.Max(f.norms(f.values)), 1)
	if reach < 1 && c.levelsSolve(m, terms) { // Then nothing varies, and only the natural size is left.
		reach = 1
	}
	for _, values := range f.split(f.values) {
		variations = append(variations, max(stat.PopStdDev(values, nil)*math.Sqrt(float64(len(values))), MinVariation*reach))
	}
	for field := len(c.Declared()); field < len(variations); field++ { // An integral may well be constant, or zero.
		variations[field] = max(variations[field], math.Hypot(1, c.sizes[field].Shift/c.sizes[field].Scale))
	}
	return variations
}

// levelsSolve says that fields which are constant at their levels meet every term.
func (c Estimator) levelsSolve(m *models.Model, terms []losses.Term) bool {
	for _, t := range terms {
		at := expr.Values{Points: t.Points, Field: func(field int, d expr.Derivative) []float64 {
			if d != "" {
				return make([]float64, t.Points.Len())
			}
			return slices.Repeat([]float64{c.sizes[field].Shift}, t.Points.Len())
		}}
		for _, u := range m.Constants {
			at.Unknowns = append(at.Unknowns, u.Value)
		}
		for k, r := range expr.Evaluate(at, t.Residuals...) {
			if slices.ContainsFunc(r, func(v float64) bool { return !(math.Abs(v)*math.Sqrt(t.Weights[k]) < rounding) }) {
				return false
			}
		}
	}
	return true
}

// relative returns the largest of the fields' changes, each as a share of its variation.
func (a Assessment) relative(moved []float64) (largest float64) {
	for i := range moved {
		largest = max(largest, moved[i]/a.variations[i])
	}
	if math.IsNaN(largest) {
		return math.Inf(1)
	}
	return largest
}
