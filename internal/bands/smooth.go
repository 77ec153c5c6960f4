package bands

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/pde/expr"
)

// measure finds each field's variation, as the verdict has it: the standard deviation, unless it is all but constant.
func (e *Errors) measure() error {
	p := e.problem
	e.sample = p.SampleFields(samplePoints, 0)
	e.sample = e.sample.Keep(e.model.Reached(p, e.sample))
	natural, reach := scales.Fields(p, e.model.Constants), 0.0
	e.variations = make([]float64, len(p.Fields))
	if e.sample.Len() > 0 {
		fields, err := e.evaluate(e.model, e.sample, discretise.FieldValues(p))
		if err != nil {
			return err
		}
		for i, values := range fields {
			mean, deviation := stat.PopMeanStdDev(p.Existing(i, e.sample, values), nil)
			e.variations[i], reach = deviation, max(reach, math.Hypot(mean-natural[i].Shift, deviation)/natural[i].Scale)
		}
	}
	if reach < flat {
		reach = 1 / estimate.MinVariation
	} else {
		reach = min(reach, 1)
	}
	for i, size := range natural {
		e.variations[i] = max(e.variations[i], estimate.MinVariation*reach*size.Scale)
	}
	return nil
}

// smooth returns the relative size of the errors that are carried from elsewhere.
func (e *Errors) smooth() float64 {
	if math.IsNaN(e.relative) {
		return 0
	}
	return smoothShare * e.relative
}

// offsets is the deviation that moves each field's level.
func (e *Errors) offsets(points expr.Points, leaves []*expr.Expr) [][]float64 {
	changes := expr.Zeros(len(leaves), points.Len())
	for k, leaf := range leaves {
		if leaf.Op == expr.OpField && leaf.Derivative == "" {
			floats.AddConst(e.smooth()*e.variations[leaf.Index], changes[k])
		}
	}
	// Windows follow a field that has become small, or is still small, relative to its size there.
	if evolution := e.model.Evolution(); evolution != nil {
		for i, t := range evolution.Times(e.problem, points) {
			w := evolution.At(t)
			for k, leaf := range leaves {
				if w >= 0 && changes[k][i] > 0 {
					changes[k][i] = min(changes[k][i], e.smooth()*e.envelope(w, leaf.Index))
				}
			}
		}
	}
	return changes
}

// envelope returns a field's size in a window. One that only passes through zero there keeps the size that it has on
// both sides, as its error does.
func (e *Errors) envelope(window, field int) float64 {
	var before, after float64
	for by := range nearWindows + 1 {
		before = max(before, e.sizes[max(window-by, 0)][field])
		after = max(after, e.sizes[min(window+by, len(e.sizes)-1)][field])
	}
	return min(before, after)
}

// stretches is the deviation that is shaped like the solution: it changes the derivatives and the unknowns in proportion.
func (e *Errors) stretches(leaves []*expr.Expr, values [][]float64) (changes [][]float64) {
	for k, leaf := range leaves {
		change := slices.Clone(values[k])
		if floats.Scale(e.smooth(), change); leaf.Op == expr.OpField && leaf.Derivative == "" {
			clear(change)
		}
		changes = append(changes, change)
	}
	return changes
}

func rootMeanSquare(values []float64) float64 {
	return floats.Norm(values, 2) / math.Sqrt(float64(len(values)))
}
