package stages

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
)

// finish ends the stage with the best weights that it has, and judges them if no other stage starts from it.
func (t *trainer) finish(why string) {
	switch {
	case t.stage.Automatic:
		t.settle()
	case t.Source != nil && t.worseThan(t.Source):
		why += "; it did not improve on its start, and keeps those weights"
		t.adopt(t.Source)
	}
	outcome := &Outcome{
		Steps: t.Step, Loss: t.Optim.Loss, Stopped: why,
		Parameters: t.Model.Parameters(), Trainable: len(t.Model.Theta()),
	}
	if t.Source != nil {
		names, before := t.Source.SingularValues()
		_, after := t.Model.SingularValues()
		for i, name := range names {
			outcome.Singular = append(outcome.Singular, SingularValues{name, before[i], after[i]})
		}
	}
	if t.stage.Final {
		outcome.Verdict = must(judge(t.backend, t.stage, t.State))
	}
	*t.State = State{Model: t.Model, Step: t.Step, Outcome: outcome, Sizes: t.Sizes}
}

// adopt makes another model the stage's, with its loss on the round's points.
func (t *trainer) adopt(m *models.Model) {
	t.close()
	t.Model, t.Optim = m.Clone(), optim.State{}
	if t.stage.Automatic { // The round's points and weights may be those of another attempt.
		t.Round = t.stage.firstRound(t.stage.Problem, t.State)
	}
	t.open()
}

// worseThan says that training has lost ground to a model of the same shape. Where the held-out losses are close
// they do not tell, and the estimated errors decide.
func (t *trainer) worseThan(m *models.Model) bool {
	heldOut := func(m *models.Model) float64 { return floats.Norm(t.heldOut.Residuals(m.Theta()), 2) }
	errorOf := func(m *models.Model) float64 { return must(t.assessor().Assess(m, false)).Error }
	now, then := heldOut(t.Model), heldOut(m)
	return !(now <= then) || now > then/2 && errorOf(t.Model) > errorOf(m)
}
