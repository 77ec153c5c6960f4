package rundir

import (
	"cmp"
	"fmt"

	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/internal/patches"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/stages"
)

func (c checkpoint2) load(dir string) (*Checkpoint, error) {
	loaded, l := &Checkpoint{Seconds: c.Seconds, Backend: c.Backend}, &loader{dir: dir}
	for _, s := range c.Stages {
		stage := &Stage{
			Name: s.Name, Settings: s.Settings, Source: s.Source, Imported: Stored(s.Imported), Stored: Stored(s.Stored),
			State: l.state(s.State), Accept: s.Accept, Outputs: s.Outputs, Rows: s.Rows, Loss: s.Loss, Seconds: s.Seconds,
		}
		if l.err != nil {
			return nil, fmt.Errorf("stage %q: %w", s.Name, l.err)
		}
		if stage.Finished() && s.State.Outcome == nil || !stage.Finished() && !stage.State.Resumable() {
			return nil, fmt.Errorf("stage %q is incomplete", s.Name)
		}
		loaded.Stages = append(loaded.Stages, stage)
	}
	loaded.marks = l.marks
	return loaded, nil
}

// loader keeps the first fault of any model that it loads.
type loader struct {
	dir   string
	marks []mark
	err   error
}

func (l *loader) state(s state2) stages.State {
	return stages.State{
		Model: l.model(s.Model), Sizes: each(s.Sizes, loadSize), Step: s.Step, Reported: s.Reported,
		Network: ifSet(s.Network, l.network), Patches: ifSet(s.Patches, l.patches), Windows: ifSet(s.Windows, l.march), Outcome: ifSet(s.Outcome, loadOutcome),
	}
}

func (l *loader) model(m *model2) *models.Model {
	if m == nil {
		return nil
	}
	model, err := models.Assemble(m.Header, each(m.Tensors, loadTensor))
	if err == nil && m.Windows != (extent2{}) {
		var read mark
		read, err = extent(m.Windows).read(l.dir, model)
		l.marks = append(l.marks, read)
	}
	l.err = cmp.Or(l.err, err)
	return model
}

func loadTensor(t tensor2) models.Tensor {
	return models.Tensor{Name: t.Name, Shape: t.Shape, Data: t.Data}
}

func loadSize(s size2) models.Output {
	return models.Output{Field: s.Field, Shift: s.Shift, Scale: s.Scale, Correction: s.Correction}
}

func (l *loader) network(n network2) stages.NetworkState {
	r, o := n.Round, n.Optim
	return stages.NetworkState{
		Source: l.model(n.Source), Lesson: loadPoints(n.Lesson), Damping: n.Damping, Work: n.Work, Memory: l.memory(n.Memory),
		Round: stages.Round{Number: r.Number, Began: r.Began, Points: each(r.Points, loadPoints), Weights: r.Weights, Teacher: loadPoints(r.Teacher)},
		Optim: optim.State{
			Theta: o.Theta, Residuals: o.Residuals, Gradient: o.Gradient, Mean: o.Mean, Square: o.Square,
			Loss: o.Loss, Damping: o.Damping, Step: o.Step, Stop: optim.Reason(o.Stop),
			History: each(o.History, func(p pair2) optim.Pair { return optim.Pair{S: p.S, Y: p.Y} }),
		},
	}
}

func (l *loader) patches(p patches2) stages.PatchState {
	m := p.Memory
	return stages.PatchState{Last: patches.Step(p.Last), Reviewed: p.Reviewed, Memory: adapt.PatchMemory{
		Next: patches.Attempt(m.Next), Steps: m.Steps, Length: m.Length, Anchor: l.candidate(m.Anchor), AnchorLoad: m.AnchorLoad, Stalls: m.Stalls,
		Work: m.Work, FirstWork: m.FirstWork, Least: m.Least, Contradicted: m.Contradicted, Latest: l.candidate(m.Latest), Why: m.Why,
		Rounds: m.Rounds, Reweighs: m.Reweighs, Unsettled: m.Unsettled, Stride: m.Stride, Shooting: m.Shooting,
	}}
}

func loadPoints(p points2) expr.Points {
	return expr.Points{X: p.X, Normal: p.Normal, Measured: p.Measured, Weight: p.Weight, Group: p.Group}
}

func (l *loader) memory(m memory2) adapt.Memory {
	return adapt.Memory{
		Phase: adapt.Phase(m.Phase), Optimizer: m.Optimizer, Reviewed: m.Reviewed, Since: m.Since,
		Readings: each(m.Readings, func(r reading2) adapt.Reading { return adapt.Reading{Step: r.Step, HeldOut: r.HeldOut} }),
		Estimate: m.Estimate, EstimatedAt: m.EstimatedAt, EstimateWork: m.EstimateWork,
		Resizes: m.Resizes, DataWeightCuts: m.DataWeightCuts, EquationWeightCuts: m.EquationWeightCuts,
		MostParameters: m.MostParameters, Attempt: m.Attempt, IdleWidenings: m.IdleWidenings,
		TriedSwish: m.TriedSwish,
		Best:       l.candidate(m.Best), Anchor: l.candidate(m.Anchor),
		Reach: m.Reach, Stride: m.Stride, AnchorReach: m.AnchorReach, Why: m.Why, Abandoned: m.Abandoned,
	}
}

func (l *loader) candidate(c candidate2) adapt.Candidate {
	return adapt.Candidate{Model: l.model(c.Model), Sizes: each(c.Sizes, loadSize), Score: c.Score}
}

func loadOutcome(o outcome2) stages.Outcome {
	return stages.Outcome{
		Steps: o.Steps, Parameters: o.Parameters, Trainable: o.Trainable, Loss: o.Loss, Stopped: o.Stopped, Abandoned: o.Abandoned,
		Measured: ifSet(o.Measured, loadMeasured),
		Singular: each(o.Singular, func(s singular2) stages.SingularValues {
			return stages.SingularValues{Layer: s.Layer, Before: s.Before, After: s.After}
		}),
		Verdict: ifSet(o.Verdict, func(v verdict2) stages.Verdict {
			return stages.Verdict{
				Passed: v.Passed, EstimatedError: v.EstimatedError, Tolerance: v.Tolerance, Sensitivity: v.Sensitivity,
				StandardErrors: v.StandardErrors, Covariance: v.Covariance, Noise: v.Noise, Remarks: v.Remarks, Fault: v.Fault, Advice: v.Advice,
				Outputs: each(v.Outputs, loadOutput),
			}
		}),
	}
}
