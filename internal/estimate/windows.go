package estimate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// inWindows assesses a problem that evolves from its start a short time at once, and each step starts from where the
// one before leads. Errors that grow a millionfold are lost in the rounding of one step over all the time, where they
// look like a missing condition. It returns how far the steps move each field, or nil unless every window is determined.
func (c Estimator) inWindows(m *models.Model) ([]float64, error) {
	if len(c.Unknowns) > 0 || c.measured() || !discretise.Evolves(c.Problem) {
		return nil, nil
	}
	axis := discretise.EvolutionAxis(c.Problem)
	whole := c.Domain.Axes[axis]
	half := (whole.High - whole.Low) / (windows + 1)
	var before []pde.Term
	moved := make([]float64, len(c.Fields))
	for k := range windows {
		start := whole.Low + float64(k)*half
		p := c.On(c.Domain.Narrow(axis, start, min(start+2*half, whole.High)))
		p.Terms = slices.Concat(c.Terms, before)
		a, err := New(c.backend, discretise.NewSampler(p), c.sizes, c.seed).Assess(m, true)
		if err != nil {
			return nil, err
		}
		if !expr.Finite(a.Error) || a.Mode.Sensitivity > sensitive || a.Undetermined() || a.Mode.Unresolved {
			return nil, nil
		}
		before = []pde.Term{{Name: "start", Kind: pde.Data, Data: a.corrected}}
		fresh := a.corrected
		if k > 0 { // The window before has counted the first half.
			fresh = fresh.Keep(p.Domain.Narrow(axis, start+half, p.Domain.Axes[axis].High).Contains(fresh))
		}
		for i, values := range must(losses.Predict(c.backend.Host(), m, p, fresh, discretise.FieldValues(p)...)) {
			before[0].Residuals = append(before[0].Residuals, expr.Sub(expr.FieldValue(i, ""), expr.Measured(i)))
			unit := c.sizes[i].Scale * math.Sqrt(fieldPoints*(windows+1)/2) // The norm of a field of its natural size.
			moved[i] = math.Hypot(moved[i], floats.Distance(values, fresh.Measured[i], 2)/unit)
		}
	}
	return moved, nil
}
