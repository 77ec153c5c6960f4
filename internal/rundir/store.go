package rundir

import (
	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/stages"
)

// The functions here turn a Checkpoint into what is stored of it. Those in load.go undo them.

func storeCheckpoint(c *Checkpoint) checkpoint2 {
	return checkpoint2{Seconds: c.Seconds, Backend: c.Backend, Stages: each(c.Stages, func(s *Stage) stage2 {
		return stage2{
			Name: s.Name, Settings: s.Settings, Source: s.Source, Imported: files2(s.Imported), Stored: files2(s.Stored),
			State: storeState(s.State), Accept: s.Accept, Rows: s.Rows, Loss: s.Loss, Seconds: s.Seconds,
		}
	})}
}

func storeState(s stages.State) state2 {
	return state2{
		Model: ifSet(s.Model, storeModel), Sizes: each(s.Sizes, storeSize), Step: s.Step, Reported: s.Reported,
		Network: ifSet(s.Network, storeNetwork), Patches: ifSet(s.Patches, storePatches), Outcome: ifSet(s.Outcome, storeOutcome),
	}
}

func storeModel(m models.Model) model2 {
	return model2{m.Header(), each(m.Tensors(), func(t models.Tensor) tensor2 { return tensor2{t.Name, t.Shape, t.Data} })}
}

func storeSize(o models.Output) size2 { return size2{o.Field, o.Shift, o.Scale, o.Correction} }

func storeNetwork(n stages.NetworkState) network2 {
	r, o := n.Round, n.Optim
	return network2{
		Source: ifSet(n.Source, storeModel), Lesson: storePoints(n.Lesson), Damping: n.Damping, Work: n.Work, Memory: storeMemory(n.Memory),
		Round: round2{Number: r.Number, Began: r.Began, Points: each(r.Points, storePoints), Weights: r.Weights, Teacher: storePoints(r.Teacher)},
		Optim: optim2{
			Theta: o.Theta, Residuals: o.Residuals, Gradient: o.Gradient, Mean: o.Mean, Square: o.Square,
			Loss: o.Loss, Damping: o.Damping, Step: o.Step, Stop: string(o.Stop),
			History: each(o.History, func(p optim.Pair) pair2 { return pair2{p.S, p.Y} }),
		},
	}
}

func storePatches(p stages.PatchState) patches2 {
	m := p.Memory
	return patches2{Last: step2(p.Last), Reviewed: p.Reviewed, Memory: patchMemory2{
		Next: attempt2(m.Next), Steps: m.Steps, Length: m.Length, Anchor: storeCandidate(m.Anchor), AnchorLoad: m.AnchorLoad, Stalls: m.Stalls,
		Work: m.Work, FirstWork: m.FirstWork, Least: m.Least, Contradicted: m.Contradicted, Latest: storeCandidate(m.Latest), Why: m.Why,
	}}
}

func storePoints(p expr.Points) points2 { return points2{p.X, p.Normal, p.Measured, p.Weight, p.Group} }

func storeMemory(m adapt.Memory) memory2 {
	return memory2{
		Phase: string(m.Phase), Optimizer: m.Optimizer, Reviewed: m.Reviewed, Since: m.Since,
		Readings: each(m.Readings, func(r adapt.Reading) reading2 { return reading2{r.Step, r.HeldOut} }),
		Estimate: m.Estimate, EstimatedAt: m.EstimatedAt, EstimateWork: m.EstimateWork,
		Resizes: m.Resizes, DataWeightCuts: m.DataWeightCuts, EquationWeightCuts: m.EquationWeightCuts,
		MostParameters: m.MostParameters, Attempt: m.Attempt, IdleWidenings: m.IdleWidenings,
		TriedSwish: m.TriedSwish, TriedWaves: m.TriedWaves,
		Best: storeCandidate(m.Best), BestWithWaves: storeCandidate(m.BestWithWaves), Anchor: storeCandidate(m.Anchor),
		Reach: m.Reach, Stride: m.Stride, AnchorReach: m.AnchorReach, Why: m.Why, Abandoned: m.Abandoned,
	}
}

func storeCandidate(c adapt.Candidate) candidate2 {
	return candidate2{ifSet(c.Model, storeModel), each(c.Sizes, storeSize), c.Score}
}

func storeOutcome(o stages.Outcome) outcome2 {
	return outcome2{
		Steps: o.Steps, Parameters: o.Parameters, Trainable: o.Trainable, Loss: o.Loss, Stopped: o.Stopped, Abandoned: o.Abandoned,
		Singular: each(o.Singular, func(s stages.SingularValues) singular2 { return singular2{s.Layer, s.Before, s.After} }),
		Verdict: ifSet(o.Verdict, func(v stages.Verdict) verdict2 {
			return verdict2{
				Passed: v.Passed, EstimatedError: v.EstimatedError, Tolerance: v.Tolerance, Sensitivity: v.Sensitivity,
				StandardErrors: v.StandardErrors, Fault: v.Fault, Advice: v.Advice,
			}
		}),
	}
}

// each converts the items of a slice.
func each[From, To any](items []From, convert func(From) To) (out []To) {
	for _, item := range items {
		out = append(out, convert(item))
	}
	return out
}

// ifSet converts what a pointer points to, if anything.
func ifSet[From, To any](p *From, convert func(From) To) *To {
	if p == nil {
		return nil
	}
	return new(convert(*p))
}
