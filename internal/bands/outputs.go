package bands

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/outputs"
	"github.com/gopinn/gopinn/pde/expr"
)

// Outputs returns the problem's outputs. The error of each is as if those of all its points added up. A march
// gives the Profile of its Measurements.
func (e *Errors) Outputs(profile [][]float64) ([]estimate.Output, error) {
	solution := outputs.New(e.host, e.problem).On(e.model)
	if e.model.Evolution() != nil {
		solution.Doubt = e.doubt
	}
	ofLeaves := func(points expr.Points, leaves ...*expr.Expr) ([][]float64, error) {
		all := slices.Clone(leaves)
		for _, leaf := range leaves {
			if leaf.Op == expr.OpField {
				leaf = expr.FieldValue(leaf.Index, "")
			}
			all = append(all, leaf)
		}
		errors, err := e.Of(points, all...)
		if err != nil {
			return nil, err
		}
		e.raiseTo(profile, points, all, errors)
		// The error that is carried from elsewhere varies at least as fast as its field does.
		for k, leaf := range leaves {
			if leaf.Derivative != "" {
				wavenumber := solution.SizeOf(leaf, e.variations) / e.variations[leaf.Index]
				for i, carried := range errors[len(leaves)+k] {
					errors[k][i] = math.Hypot(errors[k][i], wavenumber*carried)
				}
			}
		}
		return errors, nil
	}
	// Only a field of time alone keeps its digits however small it becomes.
	share := rounding * float64(min(len(e.problem.Domain.Space()), 1))
	return solution.Outputs(outputs.Side(e.problem), e.variations, func(_ int, f outputs.Functional) (outputs.Error, error) {
		bound, err := f.Bound(ofLeaves)
		return outputs.Error{Numerical: outputMargin * bound, Share: share}, err
	})
}

// raiseTo raises the errors of the fields among some leaves to what a march has found at the points' times. Its first
// part is left out, since the error of an abrupt start fades within that.
func (e *Errors) raiseTo(profile [][]float64, points expr.Points, leaves []*expr.Expr, errors [][]float64) {
	if profile == nil {
		return
	}
	axis := e.model.Evolution().Axis
	time := e.problem.Domain.Axes[axis]
	for i, t := range points.X[axis] {
		part := min(int(float64(len(profile))*(t-time.Low)/(time.High-time.Low)), len(profile)-1)
		for k, leaf := range leaves {
			if leaf.Op == expr.OpField && leaf.Derivative == "" && part > 0 && leaf.Index < len(profile[part]) {
				errors[k][i] = max(errors[k][i], profile[part][leaf.Index])
			}
		}
	}
}

// doubt implements outputs.Solution.Doubt. A march leaves the first instants after a jump unresolved on purpose. Their
// error spreads, so all of such a window is as doubtful as its worst patch.
func (e *Errors) doubt(points expr.Points, of *expr.Expr) ([]float64, error) {
	es := []*expr.Expr{of}
	for _, leaf := range expr.Leaves(expr.OpField, of) {
		es = append(es, expr.FieldValue(leaf.Index, ""))
	}
	errors, err := e.Of(points, es...)
	if err != nil {
		return nil, err
	}
	doubts, evolution := make([]float64, points.Len()), e.model.Evolution()
	time := e.problem.Domain.Axes[evolution.Axis]
	for i, t := range evolution.Times(e.problem, points) {
		w := evolution.At(t)
		if w < 0 || evolution.Windows[w].Span.Width() > instant*(time.High-time.Low) {
			continue
		}
		for k, field := range es[1:] {
			if worst := e.worst[w][field.Index]; worst > unresolved*e.relative*e.variations[field.Index] && errors[1+k][i] > 0 {
				doubts[i] = max(doubts[i], overshoot*worst*errors[0][i]/errors[1+k][i])
			}
		}
	}
	return doubts, nil
}
