package adapt

import (
	"testing"

	"github.com/gopinn/gopinn/internal/patches"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/geometry"
)

// fits makes the review that of a firm fit in the plane, whose weights suit its noise.
func (r *patchReview) fits() {
	r.Problem = &pde.Problem{Domain: &geometry.Domain{Axes: []geometry.Axis{{High: 1}, {High: 1}}}}
	r.Present.Fit = &models.Fit{Slack: firmSlack, Noise: []float64{1, 1}, Roughness: []float64{0}}
	if r.Estimate != nil {
		r.Estimate.Fit = &patches.FitAssessment{Better: new(*r.Present.Fit)}
	}
}

func TestAFitTightensWeighsAndRefines(t *testing.T) {
	after := func(score float64, then func(*patchReview)) func(*patchReview) {
		return func(r *patchReview) {
			r.estimates(score)
			r.fits()
			r.Estimate.Noise = 0.01
			then(r)
		}
	}
	checkPatches(t, map[string]patchRow{
		"it has not settled":         {given: after(1e-3, func(r *patchReview) { r.Step.Left = 1 }), change: Continue{}},
		"the fields follow the data": {given: after(1e-3, func(r *patchReview) { r.Present.Fit.Held = true }), change: Refit{}, says: "freeing"},
		"the equations are loose":    {given: after(1e-3, func(r *patchReview) { r.Present.Fit.Slack = 10 }), change: Refit{}, says: "slack of 1"},
		"and the patches too coarse": {given: after(1, func(r *patchReview) { r.Present.Fit.Slack, r.Estimate.Fit.Change = 10, 1 }), change: Refine{}},
		"one column is noisier":      {given: after(1e-3, func(r *patchReview) { r.Estimate.Fit.Better.Noise = []float64{1, 2} }), change: Refit{}, says: "weighing"},
		"both are":                   {given: after(1e-3, func(r *patchReview) { r.Estimate.Fit.Better.Noise = []float64{2, 2} }), change: Refine{}},
		"the equations yield":        {given: after(1e-3, func(r *patchReview) { r.Estimate.Fit.Yielding = true }), change: Refit{}, says: "tightening"},
		"the noise hides the error":  {given: after(1e-5, func(r *patchReview) { r.spent(1.1) }), change: Finish{}, says: "noise"},
		"a tolerance asks for more":  {given: after(1e-5, func(r *patchReview) { r.spent(1.1); r.Tolerance = 1e-7 }), change: Refine{}},
	})
}
