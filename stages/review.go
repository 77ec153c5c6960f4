package stages

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/optim"
)

// review looks at the held-out points, and decides whether the round goes on, changes or ends.
func (t *trainer) review() {
	held := t.heldOut.Residuals(t.Optim.Theta)
	t.Pace.Readings = append(t.Pace.Readings, Reading{t.Step, floats.Dot(held, held)})
	stop, isLM := t.Optim.Stop, t.settings().Method == optim.LM
	switch {
	case stop == optim.NotFinite && t.shrink():
	case stop == optim.StepLimit:
		t.stop(string(stop))
	case t.releaseTeacher():
	case !isLM && stop != optim.Running:
		t.stop(string(stop))
	case t.goalMet():
	case !isLM:
		t.resample(held)
	case t.resize():
	case t.meetNoise():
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
	t.note("%s stopped after %d steps: %s", t.settings().Method, t.Optim.Step, why)
	t.nextRound()
	t.Optimizer, t.Optim, t.Damping = t.Optimizer+1, optim.State{}, 0
	t.Strategy.Since, t.Pace.Readings = t.Step, nil
}
