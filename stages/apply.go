package stages

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

func (n *network) apply(change adapt.Change) (err error) {
	// LM's damping is carried into the next round only if that has nearly the same loss.
	damping := n.Damping
	if n.Optim.Damping > 0 {
		damping = n.Optim.Damping
	}
	switch c := change.(type) {
	case adapt.Request:
		return n.measure(c)
	case adapt.End:
		n.Memory = n.Memory.Ended(c)
		return nil
	case adapt.Finish:
		return n.finishWith(c)
	case adapt.Flatten:
		n.flatten()
	case adapt.ReleaseTeacher:
		n.Round.Teacher = expr.Points{}
	case adapt.NextOptimizer:
		n.Optim, damping = optim.State{}, 0
	case adapt.Resample:
		n.resample(c)
	case adapt.Reweight:
		n.reweight()
	case adapt.Resize:
		n.resize(c.Factors)
		damping = 0
	case adapt.Widen:
		if n.Model = n.widened(c.Units); c.Reweight {
			n.reweight()
		}
	case adapt.Correct:
		n.Model, damping = n.corrected(c.Error), 0
	case adapt.Restart:
		p := n.problem()
		n.randomise(n.stage, p, c.Spec, n.firstUnknowns())
		n.resetRound(n.stage, p)
		n.Round.Teacher = n.Lesson
		damping = 0
	case adapt.Restore:
		n.restore(c.To)
		damping = 0
	case adapt.ExtendTime:
		err, damping = n.extendTime(c.From), 0
	default:
		panic(fmt.Sprintf("a network cannot apply %T", c))
	}
	// The optimiser keeps only what is true of the next loss too.
	n.Optim, n.Damping = optim.State{Step: n.Optim.Step, Mean: n.Optim.Mean, Square: n.Optim.Square}, damping
	n.Round.Number, n.Round.Began = n.Round.Number+1, n.Step
	n.close()
	return err
}

// firstUnknowns returns those with which a new trial begins. Those that patches teach go on from the trial before,
// since the first guesses may be of another solution.
func (n *network) firstUnknowns() []models.Unknown {
	if n.taughtByPatches() {
		return slices.Clone(n.Model.Constants)
	}
	return scales.FirstGuesses(n.stage.Problem)
}

func (n *network) flatten() {
	for _, network := range n.Model.Networks {
		last := network.Layers[len(network.Layers)-1]
		floats.Scale(flatWeight, last.Weight)
		for unit, o := range network.Outputs {
			if math.Abs(o.Shift) < zeroLevel*o.Scale {
				last.Bias[unit] = 1
			}
		}
	}
}

func (n *network) reweight() { n.Round.Weights = n.stage.weights(n.sampler.Problem, n.State) }

func (n *network) resize(factors []float64) {
	for i, factor := range factors {
		if factor == 1 {
			continue
		}
		n.Sizes[i].Correct(factor)
		if n.Model.Rescale(n.Sizes[i]); n.Source != nil {
			n.Source = n.Source.Clone()
			n.Source.Rescale(n.Sizes[i])
		}
	}
	n.reweight()
}

// restore goes on from a model, on the time that has been reached and with the first points.
func (n *network) restore(c adapt.Candidate) {
	p := n.problem()
	n.take(c)
	n.Model.MoveTo(p.Domain)
	n.resetRound(n.stage, p)
}

// extendTime moves on to a longer time, with the model as its own teacher.
func (n *network) extendTime(from adapt.Candidate) (err error) {
	p, old, known := n.problem(), n.Round, from.Model.TrainedOn()
	n.restore(from)
	for i, term := range p.Terms { // The points that resampling found are still worth having.
		if first, points := n.Round.Points[i].Len(), old.Points[i]; term.Kind == pde.Equation && points.Len() > first {
			found := points.Slice(first, points.Len())
			n.Round.Points[i] = expr.Join(n.Round.Points[i], found.Keep(p.Domain.Contains(found)))
		}
	}
	n.Round.Teacher, err = n.stage.teacherPoints(p, known, n.Model)
	return err
}

func (n *network) finishWith(c adapt.Finish) error {
	if c.With.Model != nil {
		if n.take(c.With); n.stage.searches(n.State) { // The round's points and weights may be those of another attempt.
			n.resetRound(n.stage, n.stage.Problem)
		}
		n.close()
		n.Optim = optim.State{}
		if err := n.open(); err != nil {
			return err
		}
	}
	outcome := Outcome{Loss: n.Optim.Loss, Stopped: c.Why, Abandoned: n.Memory.Abandoned}
	if n.Source != nil {
		names, before := n.Source.SingularValues()
		_, after := n.Model.SingularValues()
		for i, name := range names {
			outcome.Singular = append(outcome.Singular, SingularValues{name, before[i], after[i]})
		}
	}
	n.finish(outcome)
	return nil
}
