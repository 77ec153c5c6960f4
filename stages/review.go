package stages

import (
	"fmt"
	"math"
	"os"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
)

// review looks at the held-out points, and decides whether the round goes on, changes or ends.
func (t *trainer) review() {
	held := t.heldOut.Residuals(t.Optim.Theta)
	t.Pace.Readings = append(t.Pace.Readings, Reading{t.Step, floats.Dot(held, held)})
	stop, isLM := t.Optim.Stop, t.settings().Method == optim.LM
	if os.Getenv("T_LOG") != "" {
		fmt.Fprintf(os.Stderr, "step %d loss %.2e held %.2e mu %.1e rows %d P %d work %.1f est %.1e %s\n", t.Step, t.Optim.Loss, floats.Dot(held, held), t.Optim.Damping, t.loss.Rows(), len(t.Optim.Theta), t.Pace.Work, t.Pace.Estimate, stop)
	}
	switch {
	case stop == optim.NotFinite && t.Optim.Step == 0 && t.shrink():
	case stop == optim.StepLimit:
		t.stop(string(stop))
	case t.releaseTeacher():
	case !isLM && stop != optim.Running:
		t.stop(string(stop))
	case t.goalMet():
	case !isLM:
		t.resample(held)
	case t.resize():
	case t.stage.Automatic && t.steer():
	case t.resample(held):
	case stop != optim.Running:
		t.stop(string(stop))
	case !t.stage.Automatic && t.Pace.gain() < leastGain:
		t.stop("more steps no longer pay")
	}
}

// stop ends the optimiser that is running, and after the last one the stage.
func (t *trainer) stop(why string) {
	if t.Optimizer+1 >= len(t.stage.Optimizers) {
		t.finish(why)
		return
	}
	t.note("%s stopped after %d steps: %s", t.settings().Method, t.Spent+t.Optim.Step, why)
	t.nextRound()
	t.Optimizer, t.Spent, t.Damping, t.Pace.Readings = t.Optimizer+1, 0, 0, nil
}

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
	checks := t.Pace.Readings
	if t.stage.plainWeights() || t.Pace.Resized >= 4 || t.Model.Train == models.Sigma || len(checks) < 2 {
		return false
	}
	p, changed := t.problem.Problem, false
	for i, values := range t.predict(p.Domain.Sample(512, 0), fieldValues(p)...) {
		size := &t.Sizes[i]
		mean, spread := stat.PopMeanStdDev(values, nil)
		ratio := math.Hypot(mean-size.Shift, spread) / size.Scale
		// A field no larger than the residuals is not yet resolved, and may be zero.
		if ratio > 8 || !t.Strategy.marching() && ratio < 1.0/32 && ratio > 10*math.Sqrt(checks[len(checks)-1].HeldOut) {
			size.Scale, changed = size.Scale*ratio, true
			t.Model.Rescale(*size)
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

func (t *trainer) predict(points pde.Points, es ...*pde.Expr) [][]float64 {
	return must(losses.Predict(t.backend.Host(), t.Model, t.problem.Problem, points, es...))
}

// resample adds points where the residual is large, to each term that fits its own points much better than others.
// A term whose count is given keeps it, and gives up its oldest points, if the stage asks for resampling at all.
func (t *trainer) resample(held []float64) bool {
	trained, total := t.residuals(), floats.Dot(held, held)
	_, _, every := t.intervals()
	var terms []int
	for i, term := range t.problem.Terms {
		_, given := t.stage.Points[term.Name]
		if t.problem.fixed(i) || t.Round.Points[i].Len() == 0 || given && !t.stage.Resample {
			continue
		}
		outside, inside := floats.Sum(squares(t.heldOut.Of(held, i))), floats.Sum(squares(t.loss.Of(trained, i)))
		asked := t.stage.Resample && term.Kind == pde.Equation && t.Optim.Step >= every
		overfitted := outside > 2*inside && outside > 0.1*total
		if asked || overfitted && t.settings().Method == optim.LM {
			terms = append(terms, i)
		}
	}
	if terms == nil || t.Optim.Step == 0 {
		return false
	}
	seed := seedOf(t.stage.Seed, "resample", t.Round.Number)
	pool := t.problem.drawAll(seed, func(i int) int { return 2 * t.heldOutCount(i) })
	loss := t.lossAt(pool)
	defer loss.Free()
	r := loss.Residuals(t.Optim.Theta)
	t.Round.Points = slices.Clone(t.Round.Points)
	for _, i := range terms {
		term, points := &t.problem.Terms[i], t.Round.Points[i]
		first := t.stage.count(t.problem.Problem, term)
		most := max(4*first, 2*len(t.Optim.Theta)*first/1024)
		if _, given := t.stage.Points[term.Name]; given {
			most = first
		}
		points = pde.Join(points, worst(pool[i], squares(loss.Of(r, i)), max(first/8, 1), seed))
		// The first half of the even points stays, so that no region is left bare.
		if extra := points.Len() - most; extra > 0 {
			points = pde.Join(points.Slice(0, first/2), points.Slice(first/2+extra, points.Len()))
		}
		t.Round.Points[i] = points
	}
	t.nextRound()
	return true
}
