package run

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
)

// Spectrum lists the modes of a problem that asks for them.
type Spectrum struct {
	Modes      map[string][]float64 `json:"modes,omitempty"`       // By the eigenvalue's name: ascending, with repeats.
	ModeErrors map[string][]float64 `json:"mode_errors,omitempty"` // Absolute.
}

func spectrumOf(m *models.Model, p *pde.Problem) Spectrum {
	if p.Modes() == 0 || len(m.Modes()) == 0 {
		return Spectrum{}
	}
	var values, errors []float64
	for _, mode := range m.Modes() {
		values, errors = append(values, mode.Value), append(errors, mode.Error)
	}
	name := m.Constants[0].Name
	return Spectrum{map[string][]float64{name: values}, map[string][]float64{name: errors}}
}

// withMode returns the model of a mode, counted from 1.
func withMode(m *models.Model, p *pde.Problem, mode int) (*models.Model, error) {
	switch n := len(m.Modes()); {
	case p.Modes() == 0:
		return nil, pde.Invalid("this run lists no modes: ask for them under [unknowns], as in lambda = { modes = 6 }")
	case mode < 1 || mode > n:
		return nil, pde.Invalid("there is no mode %d: this run has %d, counted from 1", mode, n)
	}
	return m.WithMode(mode - 1), nil
}

// compareModes scores a model's eigenvalues against a second's, in order. A repeated value has no shape of its own, so
// each shape is scored by its distance from all those of the second's that have nearly its value.
func (o *Opinion) compareModes(ctx context.Context, r *runner, first, second *models.Model) error {
	const points, near, zero = 2000, 1e-3, 1e-3
	p := r.experiment.Problem
	y := &yardstick{problem: p, points: p.SampleFields(points, 1)}
	for field := range p.Fields {
		y.fields = append(y.fields, field)
	}
	var failure error
	shapeOf := func(m *models.Model) []float64 {
		fields, err := y.measure(ctx, r.host, m)
		shape := make([]float64, len(y.fields)*y.points.Len())
		for i, v := range slices.Concat(fields...) {
			if !math.IsNaN(v) { // A field is NaN where it does not exist.
				shape[i] = v
			}
		}
		failure = cmp.Or(failure, err)
		return shape
	}
	others, values, shapes := second.Modes(), 0.0, 0.0
	widest := max(math.Abs(others[0].Value), math.Abs(others[len(others)-1].Value))
	if widest < zero*math.Abs(second.Spectrum.Modes[len(second.Spectrum.Modes)-1].Value) { // They are all zero.
		widest = math.Abs(second.Spectrum.Modes[len(second.Spectrum.Modes)-1].Value)
	}
	for i := range min(max(len(first.Modes()), 1), len(others)) {
		own, size := first, max(math.Abs(others[i].Value), zero*widest)
		if first.Modes() != nil {
			own = first.WithMode(i)
		}
		var span []float64
		for j, other := range second.Spectrum.Modes {
			if math.Abs(other.Value-others[i].Value) <= near*size {
				span = append(span, shapeOf(second.WithMode(j))...)
			}
		}
		shape := shapeOf(own)
		basis, n := mat.NewDense(len(span)/len(shape), len(shape), span).T(), len(shape)
		var weights, nearest mat.VecDense
		_ = weights.SolveVec(basis, mat.NewVecDense(n, shape)) // Modes are independent, though their sizes may differ greatly.
		nearest.MulVec(basis, &weights)
		shapes = max(shapes, floats.Distance(shape, nearest.RawVector().Data, 2)/floats.Norm(shape, 2))
		values = max(values, math.Abs(own.Constants[0].Value-others[i].Value)/size)
	}
	if first.Spectrum != nil && len(first.Modes()) != len(others) {
		values = math.Inf(1)
	}
	o.Difference = Score{NRMSE: max(values, shapes), NRMSEByField: map[string]float64{"eigenvalues": values, "shapes": shapes}}
	return failure
}

// Numbers returns the outputs that are numbers and the modes, with their errors. Mode 3 of lambda is lambda_3.
func (r *Result) Numbers() (values, errors map[string]float64) {
	values, errors = map[string]float64{}, map[string]float64{}
	for name, modes := range r.Modes {
		for i, value := range modes {
			key := fmt.Sprint(name, "_", i+1)
			if values[key] = value; i < len(r.ModeErrors[name]) {
				errors[key] = r.ModeErrors[name][i]
			}
		}
	}
	maps.Copy(values, r.Outputs)
	maps.Copy(errors, r.OutputErrors)
	return values, errors
}
