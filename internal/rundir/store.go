package rundir

import (
	"cmp"

	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/stages"
)

// The functions here turn a Checkpoint into what is stored of it. Those in load.go undo them.

// storer puts the windows of a checkpoint's models on the disk as it meets them, and keeps the first fault.
type storer struct {
	dir   *Dir
	stage string
	used  usage
	err   error
}

func (w *storer) checkpoint(c *Checkpoint) checkpoint2 {
	return checkpoint2{Seconds: c.Seconds, Backend: c.Backend, Stages: each(c.Stages, func(s *Stage) stage2 {
		w.stage = s.Name
		s.addUsage(w.used)
		return stage2{
			Name: s.Name, Settings: s.Settings, Source: s.Source, Imported: files2(s.Imported), Stored: files2(s.Stored),
			State: w.state(s.State), Accept: s.Accept, Outputs: s.Outputs, Rows: s.Rows, Loss: s.Loss, Seconds: s.Seconds,
		}
	})}
}

func (w *storer) state(s stages.State) state2 {
	return state2{
		Model: ifSet(s.Model, w.model), Sizes: each(s.Sizes, storeSize), Step: s.Step, Reported: s.Reported,
		Network: ifSet(s.Network, w.network), Patches: ifSet(s.Patches, w.patches), Windows: ifSet(s.Windows, w.march), Outcome: ifSet(s.Outcome, storeOutcome),
	}
}

func (w *storer) model(m models.Model) model2 {
	windows, err := w.dir.keepWindows(w.stage, m.Evolution())
	w.err = cmp.Or(w.err, err)
	w.used.add(windows.File, windows.Bytes)
	return storeModel(&m, windows)
}

func storeModel(m *models.Model, windows extent) model2 {
	return model2{m.Header(), each(m.Tensors(), storeTensor), extent2(windows)}
}

func storeTensor(t models.Tensor) tensor2 { return tensor2{t.Name, t.Shape, t.Data} }

func storeSize(o models.Output) size2 { return size2{o.Field, o.Shift, o.Scale, o.Correction} }

func (w *storer) network(n stages.NetworkState) network2 {
	r, o := n.Round, n.Optim
	return network2{
		Source: ifSet(n.Source, w.model), Lesson: storePoints(n.Lesson), Damping: n.Damping, Work: n.Work, Memory: w.memory(n.Memory),
		Round: round2{Number: r.Number, Began: r.Began, Points: each(r.Points, storePoints), Weights: r.Weights, Teacher: storePoints(r.Teacher)},
		Optim: optim2{
			Theta: o.Theta, Residuals: o.Residuals, Gradient: o.Gradient, Mean: o.Mean, Square: o.Square,
			Loss: o.Loss, Damping: o.Damping, Step: o.Step, Stop: string(o.Stop),
			History: each(o.History, func(p optim.Pair) pair2 { return pair2{p.S, p.Y} }),
		},
	}
}

func (w *storer) patches(p stages.PatchState) patches2 {
	m := p.Memory
	return patches2{Last: step2(p.Last), Reviewed: p.Reviewed, Memory: patchMemory2{
		Next: attempt2(m.Next), Steps: m.Steps, Length: m.Length, Anchor: w.candidate(m.Anchor), AnchorLoad: m.AnchorLoad, Stalls: m.Stalls,
		Work: m.Work, FirstWork: m.FirstWork, Least: m.Least, Contradicted: m.Contradicted, Latest: w.candidate(m.Latest), Why: m.Why,
		Rounds: m.Rounds, Reweighs: m.Reweighs, Unsettled: m.Unsettled, Stride: m.Stride, Shooting: m.Shooting,
	}}
}

func storePoints(p expr.Points) points2 { return points2{p.X, p.Normal, p.Measured, p.Weight, p.Group} }

func (w *storer) memory(m adapt.Memory) memory2 {
	return memory2{
		Phase: string(m.Phase), Optimizer: m.Optimizer, Reviewed: m.Reviewed, Since: m.Since,
		Readings: each(m.Readings, func(r adapt.Reading) reading2 { return reading2{r.Step, r.HeldOut} }),
		Estimate: m.Estimate, EstimatedAt: m.EstimatedAt, EstimateWork: m.EstimateWork,
		Resizes: m.Resizes, DataWeightCuts: m.DataWeightCuts, EquationWeightCuts: m.EquationWeightCuts,
		MostParameters: m.MostParameters, Attempt: m.Attempt, IdleWidenings: m.IdleWidenings,
		TriedSwish: m.TriedSwish,
		Best:       w.candidate(m.Best), Anchor: w.candidate(m.Anchor),
		Reach: m.Reach, Stride: m.Stride, AnchorReach: m.AnchorReach, Why: m.Why, Abandoned: m.Abandoned,
	}
}

func (w *storer) candidate(c adapt.Candidate) candidate2 {
	return candidate2{ifSet(c.Model, w.model), each(c.Sizes, storeSize), c.Score}
}

func storeOutcome(o stages.Outcome) outcome2 {
	return outcome2{
		Steps: o.Steps, Parameters: o.Parameters, Trainable: o.Trainable, Loss: o.Loss, Stopped: o.Stopped, Abandoned: o.Abandoned,
		Measured: ifSet(o.Measured, storeMeasured),
		Singular: each(o.Singular, func(s stages.SingularValues) singular2 { return singular2{s.Layer, s.Before, s.After} }),
		Verdict: ifSet(o.Verdict, func(v stages.Verdict) verdict2 {
			return verdict2{
				Passed: v.Passed, EstimatedError: v.EstimatedError, Tolerance: v.Tolerance, Sensitivity: v.Sensitivity,
				StandardErrors: v.StandardErrors, Covariance: v.Covariance, Noise: v.Noise, Remarks: v.Remarks, Fault: v.Fault, Advice: v.Advice,
				Outputs: each(v.Outputs, storeOutput),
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
