package stages

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
)

// observe makes the measurements that are cheap enough for every review.
func (n *network) observe() (o *adapt.Observation, err error) {
	held := n.heldOut.Residuals(n.Optim.Theta)
	o = &adapt.Observation{
		Step: n.Step, Work: n.Work, Present: n.present(),
		Round: n.Round.Number, RoundBegan: n.Round.Began, Teacher: n.Round.Teacher.Len() > 0,
		OptimizerStep: n.Optim.Step, Stop: n.Optim.Stop, Loss: n.Optim.Loss, HeldOut: floats.Dot(held, held),
	}
	p, inside, outside := n.sampler.Problem, n.shares(), n.heldOut.Shares(held)
	for i, t := range p.Terms {
		_, given := n.stage.Points[t.Name]
		o.Terms = append(o.Terms, adapt.Term{
			Name: t.Name, Kind: t.Kind, Loss: inside[t.Name], HeldOut: outside[t.Name], Residuals: len(t.Residuals),
			Points: n.Round.Points[i].Len(), FirstPoints: n.firstCount(i), Given: given, Fixed: n.sampler.Fixed(i),
		})
		inside[t.Name], outside[t.Name] = 0, 0 // The first column of a data set has the share of them all.
	}
	ending := n.Memory.Phase == adapt.Ending
	if n.Source != nil && (ending || len(n.Memory.Readings) == 0) {
		r := n.heldOut.Residuals(n.Source.Theta())
		o.Start, o.StartHeldOut = adapt.Candidate{Model: n.Source, Sizes: o.Present.Sizes}, floats.Dot(r, r)
	}
	if !ending && n.runsLM() {
		o.Spreads, err = n.spreads()
	}
	return o, err
}

// spreads returns how far each field varies about its level, as a multiple of its size.
func (n *network) spreads() (spreads []float64, err error) {
	p := n.sampler.Problem
	points := p.SampleFields(spreadPoints, 0)
	fields, err := losses.Predict(n.backend.Host(), n.Model, p, points, discretise.FieldValues(p)...)
	for i, values := range fields {
		mean, deviation := stat.PopMeanStdDev(p.Existing(i, points, values), nil)
		spreads = append(spreads, math.Hypot(mean-n.Sizes[i].Shift, deviation)/n.Sizes[i].Scale)
		if i >= len(p.Declared()) { // An integral may well be constant.
			spreads[i] = max(spreads[i], 1)
		}
	}
	return spreads, err
}

// measure adds what a policy asks for to the observation.
func (n *network) measure(request adapt.Request) (err error) {
	switch o := n.observed; r := request.(type) {
	case adapt.EstimateError:
		if r.Thorough {
			o.Thorough, err = n.estimate(n.Model, true)
		} else {
			o.Estimate, err = n.estimate(n.Model, false)
		}
	case adapt.EstimateStart:
		o.StartEstimate, err = n.estimate(n.Source, false)
	case adapt.FindWider:
		o.Wider = adapt.Candidate{Model: n.widened(r.Units), Sizes: o.Present.Sizes}
	default:
		panic(fmt.Sprintf("a network cannot measure %T", r))
	}
	return err
}

// estimate assesses a model on the domain that is being trained.
func (n *network) estimate(m *models.Model, thorough bool) (*adapt.Estimate, error) {
	a, err := estimate.New(n.backend, n.sampler, n.Sizes, discretise.Seed(n.stage.Seed, "estimate")).Assess(m, thorough)
	return &adapt.Estimate{Error: a.Error, Score: a.Score(), Undetermined: a.Undetermined(), Work: a.Work}, err
}
