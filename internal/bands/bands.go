package bands

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// Errors is a model of a solution's numerical error.
type Errors struct {
	host    *xla.Backend
	model   *models.Model
	problem *pde.Problem

	sample     expr.Points // Spread evenly over what the model has reached.
	variations []float64   // By field.
	estimated  float64     // The verdict's error, or NaN.
	relative   float64     // The worst field's error over its variation: that, or else what the deviations have.

	layout *layout     // Nil for a network.
	sizes  [][]float64 // By window and field: the root mean square there,
	worst  [][]float64 // and the error of the worst patch.

	local   []deviation // What the model cannot resolve. The errors that are carried from elsewhere are smooth.
	refined bool
}

// deviation returns its change of each leaf at the points. A leaf is a field, a derivative of one, or an unknown.
type deviation func(points expr.Points, leaves []*expr.Expr) ([][]float64, error)

// New returns the errors of a model whose verdict has this estimate, which is NaN if it has none. It is quick. Until they
// are refined, those of a network's derivatives, and of any on cut patches, have only the right order of magnitude.
func New(host *xla.Backend, m *models.Model, p *pde.Problem, estimated float64) (_ *Errors, err error) {
	defer xla.Recover(&err)
	e := &Errors{host: host, model: m, problem: p, estimated: min(estimated, 1), relative: min(estimated, 1)}
	if err := e.measure(); err != nil {
		return nil, err
	}
	if m.Patches != nil {
		e.layout = newLayout(m.Patches)
		e.local, e.refined = e.tails(), e.layout.cuts == nil
	}
	return e, nil
}

// Refine finds the errors' shape where that takes work, up to about as much as a verdict's.
func (e *Errors) Refine() (err error) {
	defer xla.Recover(&err)
	switch {
	case e.refined:
	case e.layout == nil:
		err = e.correct()
	default:
		e.layout.orthonormalise()
		e.local = e.tails()
	}
	e.refined = err == nil
	return err
}

// work counts the operations of Refine, roughly.
func (e *Errors) work() float64 {
	if e.layout != nil {
		return e.layout.work()
	}
	return 4 * math.Pow(float64(e.model.Parameters()), 3)
}

// Of returns the standard error of each expression at each point. Errors from other sources add to it in squares.
func (e *Errors) Of(points expr.Points, es ...*expr.Expr) (_ [][]float64, err error) {
	defer xla.Recover(&err)
	deviations := e.local
	leaves := slices.Concat(expr.Leaves(expr.OpField, es...), expr.Leaves(expr.OpUnknown, es...))
	if deviations == nil && slices.ContainsFunc(leaves, func(l *expr.Expr) bool { return l.Derivative != "" }) {
		ripple, err := e.ripple()
		if err != nil {
			return nil, err
		}
		deviations = []deviation{ripple}
	}
	values, err := e.evaluate(e.model, points, leaves)
	if err != nil {
		return nil, err
	}
	changes := [][][]float64{e.offsets(points, leaves), e.stretches(leaves, values)}
	for _, d := range deviations {
		change, err := d(points, leaves)
		if err != nil {
			return nil, err
		}
		changes = append(changes, change)
	}
	at := leafValues{points: points, leaves: map[expr.ID]int{}, values: values, unknowns: e.model.UnknownValues()}
	for i, leaf := range leaves {
		at.leaves[leaf.ID()] = i
	}
	errors := make([][]float64, len(es))
	xla.Parallel(len(es), func(i int) { errors[i] = at.propagate(es[i], changes) })
	return errors, nil
}

func (e *Errors) evaluate(m *models.Model, points expr.Points, es []*expr.Expr) ([][]float64, error) {
	return losses.Predict(e.host, m, e.problem, points, es...)
}

// leafValues are a solution's at some points.
type leafValues struct {
	points   expr.Points
	leaves   map[expr.ID]int // Their places in values, and in a deviation's changes.
	values   [][]float64
	unknowns []float64
}

// source is a field or an unknown. Their errors are taken to be independent, so that none cancels another's.
type source struct {
	op    expr.Op
	index int
}

// propagate returns an expression's error, from each deviation's changes of the leaves.
func (at leafValues) propagate(e *expr.Expr, changes [][][]float64) []float64 {
	var sources []source
	for _, leaf := range slices.Concat(expr.Leaves(expr.OpField, e), expr.Leaves(expr.OpUnknown, e)) {
		if s := (source{leaf.Op, leaf.Index}); !slices.Contains(sources, s) {
			sources = append(sources, s)
		}
	}
	program := expr.Compile(e)
	values := program.Run(at.moved(source{index: -1}, 0, nil))[0]
	errors := floats.ScaleTo(make([]float64, len(values)), rounding, values)
	floats.Mul(errors, errors)
	for _, s := range sources {
		for _, change := range changes {
			// One way may leave a root's range, or miss a jump.
			up, down := program.Run(at.moved(s, 1, change))[0], program.Run(at.moved(s, -1, change))[0]
			for i, v := range values {
				a, b := math.Abs(up[i]-v), math.Abs(down[i]-v)
				if math.IsNaN(a) || b > a {
					a = b
				}
				errors[i] += a * a
			}
		}
	}
	for i, square := range errors {
		errors[i] = math.Sqrt(square)
	}
	return errors
}

// moved returns the leaves' values with a multiple of some changes added to those of one source.
func (at leafValues) moved(s source, by float64, changes [][]float64) expr.Values {
	unknowns := slices.Clone(at.unknowns)
	if s.op == expr.OpUnknown && s.index >= 0 {
		unknowns[s.index] += by * changes[at.leaves[expr.UnknownValue(s.index).ID()]][0]
	}
	return expr.Values{Points: at.points, Unknowns: unknowns, Field: func(field int, d expr.Derivative) []float64 {
		i := at.leaves[expr.FieldValue(field, d).ID()]
		if s != (source{expr.OpField, field}) {
			return at.values[i]
		}
		return floats.AddScaledTo(make([]float64, len(at.values[i])), at.values[i], by, changes[i])
	}}
}
