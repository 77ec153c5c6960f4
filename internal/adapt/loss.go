package adapt

import (
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
)

// The rules here keep the loss sound in any stage: its terms, their points and their weights.

// flatten mends a new network whose loss is not finite, as when a field under a root or a logarithm dips below zero.
func (p Network) flatten(o Observation, m Memory) (Decision, Memory) {
	if o.Stop != optim.NotFinite || !p.Fresh || o.Round > 1 || o.Step > o.RoundBegan {
		return Decision{}, m
	}
	return routine(Flatten{}, "the first loss is not finite: flattening the network"), m
}

// releaseTeacher drops the teacher once it has done its work, so that its own error cannot cap the stage's.
func (p Network) releaseTeacher(o Observation, m Memory) (Decision, Memory) {
	settings := p.Optimizer(m)
	due := o.stopped() || settings.Steps > 0 && 2*o.OptimizerStep >= settings.Steps ||
		settings.Method == optim.LM && o.Step-m.Since >= teacherSteps
	if !due || !o.Teacher || p.KeepTeacher || !p.lastOptimizer(m) {
		return Decision{}, m
	}
	m.Readings = nil
	return announce(ReleaseTeacher{}, "released the teacher at step %d", o.Step), m
}

// resize corrects a field's size where the solution turns out far from what the problem suggested.
func (p Network) resize(o Observation, m Memory) (Decision, Memory) {
	if p.PlainWeights || m.Resizes >= mostResizes || o.Present.Model.Train == models.Sigma || o.Present.Model.Train == models.Correction || len(m.Readings) < 2 {
		return Decision{}, m
	}
	var d Decision
	factors := slices.Repeat([]float64{1}, len(o.Spreads))
	for i, spread := range o.Spreads {
		small := spread < smallestSpread && spread > resolvedRatio*math.Sqrt(o.HeldOut)
		if size := o.Present.Sizes[i]; spread > largestSpread || small && m.Phase != Marching { // It may yet grow.
			factors[i] = spread
			d = d.then(announce(Resize{Factors: factors}, "%s varies by about %.2g: reweighted the terms", size.Field, size.Scale*spread))
		}
	}
	if d.Change != nil {
		m.Readings, m.Resizes = nil, m.Resizes+1
	}
	return d, m
}

// meetNoise acts once the data's misfit has come down to their noise, since fitting that makes the solution worse.
func (p Network) meetNoise(o Observation, m Memory) (Decision, Memory) {
	share, measurements := o.share(pde.Data), 0
	for _, t := range o.Terms {
		if t.Kind == pde.Data {
			measurements += t.Points * t.Residuals
		}
	}
	if len(m.Readings) < 2 || share < suspectShare || math.Log(m.lastGain()) > min(noiseFreedoms/float64(measurements), mostNoiseGain) {
		return Decision{}, m
	}
	bent := math.Sqrt((1-share)*o.Loss) > bentResidual && m.DataWeightCuts < mostDataWeightCuts && !p.PlainWeights
	if !bent && !o.noisy() {
		return Decision{}, m
	}
	// A network that has not found the solution yet is slow too, but there the estimate is poor.
	if m.DataWeightCuts == 0 {
		if o.Estimate == nil {
			return ask(EstimateError{}), m
		}
		if m = m.estimated(o, o.Estimate); o.Estimate.Error > rejectTrial {
			return Decision{}, m
		}
	}
	if !bent {
		return p.stop(o, m, "more steps would only fit the noise in the data")
	}
	m.DataWeightCuts, m.Readings, m.Best = m.DataWeightCuts+1, nil, Candidate{}
	return announce(Reweight{}, "the data are noisy: weighting them a hundred times less"), m
}

// resample adds points to each term that fits its own much better than others. A term whose count is given keeps it,
// and gives up its oldest points, if the stage asks for resampling at all.
func (p Network) resample(o Observation, m Memory) (Decision, Memory) {
	if p.Redraws(o.Present.Model, m) {
		return Decision{}, m
	}
	var c Resample
	var names []string
	taken := o.Step - o.RoundBegan
	for i, t := range o.Terms {
		if t.Fixed || t.Points == 0 || t.Given && !p.Resample {
			continue
		}
		asked := p.Resample && t.Kind == pde.Equation && taken >= p.Intervals(m).Resample
		overfits := t.HeldOut > overfitRatio*t.Loss && t.HeldOut > overfitShare*o.HeldOut
		if asked || overfits && p.Optimizer(m).Method == optim.LM {
			// The first half of the even points stays, so that no region is left bare.
			more := MorePoints{Term: i, Add: max(t.FirstPoints/firstPointsPerAdded, 1), Most: max(mostPoints(o, t), t.Points), Keep: t.FirstPoints / 2}
			c.Terms, names = append(c.Terms, more), append(names, t.Name)
		}
	}
	if names == nil || taken == 0 {
		return Decision{}, m
	}
	return routine(c, "new points for %s at step %d", strings.Join(names, ", "), o.Step), m
}

func mostPoints(o Observation, t Term) int {
	switch trained := len(o.Present.Model.Theta()); {
	case t.Given:
		return t.FirstPoints
	case trained > manyParameters:
		return dearMultiple * t.FirstPoints
	default:
		return t.FirstPoints * min(max(trained/parametersPerMultiple, leastMultiple), mostMultiple)
	}
}

// Redraws says that every step is taken on new points. In many dimensions a large network fits any points that a step can
// afford, and learns little of what lies between. With new ones each step is a projection towards the solution, as in
// Kaczmarz's method, and no point is used twice.
func (p Network) Redraws(model *models.Model, m Memory) bool {
	return p.Dimensions > 0 && !p.GivenPoints && p.Optimizer(m).Method == optim.LM && model.Trainable() > mostWidened
}

// RedrawnDamping returns LM's damping for new points, after a step on the last ones. LM's own control would lower it
// for ever, since each step can fit its points exactly.
func RedrawnDamping(before, after optim.State) float64 {
	if after.Loss < before.Loss/fittedBatch {
		return max(after.Damping, batchDampingRise*before.Damping)
	}
	return after.Damping
}
