package stages

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/memory"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// trainer is a stage at work. Its own fields are derived from the State, and so need no checkpoint.
type trainer struct {
	*State
	stage    *Stage
	backend  *xla.Backend
	observer Observer

	problem       discretise.Sampler // The stage's, or as much of its time as the strategy has reached.
	loss, heldOut *losses.Loss
	method        optim.Method
}

// Train runs a stage to its end. If the context ends first it returns that error, with the state whole.
func Train(ctx context.Context, b *xla.Backend, st *Stage, s *State, o Observer) (err error) {
	defer xla.Recover(&err)
	t := &trainer{State: s, stage: st, backend: b, observer: o}
	defer t.close()
	// The Go backend allocates each result anew. Memory that is never touched costs nothing, and stops the garbage
	// collector from running several times in every step of a small problem.
	room, _ := memory.Limit()
	defer runtime.KeepAlive(make([]byte, min(96<<20, room/32)))
	for s.Outcome == nil {
		if err := ctx.Err(); err != nil {
			return err
		}
		if t.loss == nil {
			t.open()
		}
		reportEvery, reviewEvery, _ := t.intervals()
		stopped := s.Optim.Stop != optim.Running
		switch {
		case s.Reported < s.Step && (stopped || s.Step%reportEvery == 0):
			s.Reported = s.Step
			if err := o.Step(t.progress()); err != nil {
				return err
			}
		case stopped || s.Step >= s.Reviewed+reviewEvery:
			s.Reviewed = s.Step
			t.review()
		default:
			t.step()
		}
	}
	return nil
}

// settings returns those of the optimiser that is running.
func (t *trainer) settings() optim.Settings {
	if len(t.stage.Optimizers) == 0 {
		return optim.Settings{}.WithDefaults()
	}
	return t.stage.Optimizers[t.Optimizer].WithDefaults()
}

// intervals returns the steps between reports, between reviews, and between the resamplings that a stage asks for.
// However few steps it is allowed, an optimiser is reviewed halfway.
func (t *trainer) intervals() (report, review, resample int) {
	report, review, resample = 10, 100, 1000
	settings := t.settings()
	if settings.Method == optim.LM {
		if report, review, resample = 1, 5, 25; t.waving() {
			review = 2
		}
	}
	if half := (settings.Steps + 1) / 2; half > 0 {
		review, resample = min(review, half), min(resample, half)
	}
	return report, review, resample
}

// open puts the round's losses on the device, and starts its optimiser if that has not begun.
func (t *trainer) open() {
	p := t.Strategy.narrow(t.stage.Problem)
	if t.problem.Problem == nil || !slices.Equal(t.problem.Domain.Axes, p.Domain.Axes) {
		t.problem = discretise.NewSampler(p)
	}
	terms := discretise.Terms(p, t.faded(t.Round.Points), t.Round.Weights)
	if t.Round.Teacher.Len() > 0 {
		terms = append(terms, t.teacher()...)
	}
	t.loss = losses.New(t.backend, t.Model, p, terms, t.stage.Float32)
	t.heldOut = t.lossAt(t.heldOutPoints())

	settings := t.settings()
	if t.Damping > 0 {
		settings.Damping = t.Damping
	}
	t.method = must(optim.New(settings))
	if old := t.Optim; old.Theta == nil {
		t.Optim = t.method.Init(t.loss, t.Model.Theta())
		t.Optim.Step = old.Step
		if old.Square != nil {
			t.Optim.Mean, t.Optim.Square = old.Mean, old.Square
		}
		t.Model.SetTheta(t.Optim.Theta)
	}
}

// lossAt returns the round's loss at other points, less the teacher. The caller frees it.
func (t *trainer) lossAt(points []pde.Points) *losses.Loss {
	return losses.New(t.backend, t.Model, t.problem.Problem, discretise.Terms(t.problem.Problem, t.faded(points), t.Round.Weights), t.stage.Float32)
}

func (t *trainer) heldOutPoints() []pde.Points {
	return t.problem.Draw(discretise.Seed(t.stage.Seed, "held out"), t.heldOutCount)
}

func (t *trainer) heldOutCount(term int) int {
	return min(max(2*t.Round.Points[term].Len(), 256), 16384)
}

func (t *trainer) close() {
	if t.loss != nil {
		t.loss.Free()
		t.loss = nil
	}
	if t.heldOut != nil {
		t.heldOut.Free()
		t.heldOut = nil
	}
}

func (t *trainer) step() {
	before, work := t.Optim.Step, t.loss.Work()
	t.method.Step(t.loss, &t.Optim)
	t.Step += t.Optim.Step - before
	t.Model.SetTheta(t.Optim.Theta)
	if t.settings().Method == optim.LM {
		t.Pace.Work += t.loss.Work() - work
	}
}

// residuals returns the training residuals at the present weights.
func (t *trainer) residuals() []float64 {
	if t.Optim.Residuals != nil {
		return t.Optim.Residuals
	}
	return t.loss.Residuals(t.Optim.Theta)
}

func (t *trainer) progress() Progress {
	return Progress{Step: t.Step, Loss: t.Optim.Loss, Terms: t.loss.Shares(t.residuals()), HeldOut: t.Pace.latest()}
}

// nextRound ends a round whose loss has been changed. The optimiser keeps only what is true of the next loss too.
func (t *trainer) nextRound() {
	if t.Optim.Damping > 0 {
		t.Damping = t.Optim.Damping
	}
	t.Optim = optim.State{Step: t.Optim.Step, Mean: t.Optim.Mean, Square: t.Optim.Square}
	t.Round.Number, t.Round.Began = t.Round.Number+1, t.Step
	t.close()
}

func (t *trainer) note(format string, args ...any) { t.observer.Note(fmt.Sprintf(format, args...)) }

// must passes an error on as a panic, which this package's exported functions recover.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
