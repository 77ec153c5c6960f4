package stages

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
)

// shrink flattens a new network whose loss is not finite, as when a field under a root or a logarithm dips below zero.
func (t *trainer) shrink() bool {
	if t.Step > 0 || t.stage.Kind != Pretrain || t.Round.Number > 1 {
		return false
	}
	for _, n := range t.Model.Networks {
		last := n.Layers[len(n.Layers)-1]
		floats.Scale(0.01, last.Weight)
		for unit, o := range n.Outputs {
			if math.Abs(o.Shift) < 0.1*o.Scale {
				last.Bias[unit] = 1
			}
		}
	}
	t.nextRound()
	return true
}

// resize corrects a field's size, and the weights with it, where the solution turns out far from what the problem
// suggested.
func (t *trainer) resize() bool {
	if t.stage.plainWeights() || t.Pace.Resized >= 4 || t.Model.Train == models.Sigma || len(t.Pace.Readings) < 2 {
		return false
	}
	p, changed := t.problem.Problem, false
	for i, values := range must(losses.Predict(t.backend.Host(), t.Model, p, p.Domain.Sample(512, 0), discretise.FieldValues(p)...)) {
		size := &t.Sizes[i]
		mean, spread := stat.PopMeanStdDev(values, nil)
		ratio := math.Hypot(mean-size.Shift, spread) / size.Scale
		// A field no larger than the residuals is not yet resolved, and may be zero.
		if ratio > 8 || !t.Strategy.marching() && ratio < 1.0/32 && ratio > 10*math.Sqrt(t.Pace.latest()) {
			size.Correct(ratio)
			t.Model.Rescale(*size)
			if changed = true; t.Source != nil {
				t.Source.Rescale(*size)
			}
			t.note("%s varies by about %.2g: reweighted the terms", size.Field, size.Scale)
		}
	}
	if changed {
		t.Round.Weights = t.stage.weights(p, t.State)
		t.nextRound()
		t.Damping, t.Pace.Readings, t.Pace.Resized = 0, nil, t.Pace.Resized+1
	}
	return changed
}
