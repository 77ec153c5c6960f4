package stages

import (
	"context"
	"runtime"
	"sync"

	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/memory"
	"github.com/gopinn/gopinn/xla"
)

// learner trains one kind of model. It works on a State, which is whole after each of its methods. All else that it
// holds is derived from that, and so needs no checkpoint.
type learner interface {
	// due says what comes next. After a Request or an End that is a review.
	due() (action, error)
	// step advances the model and State.Step, or finds that it cannot.
	step() error
	progress() Progress
	// review shows the policy what has been measured, and keeps the memory that it returns.
	review() (adapt.Decision, error)
	// apply makes a change. For adapt.Finish it ends with State.finish.
	apply(adapt.Change) error
	// examine measures the finished model for its verdict.
	examine(context.Context, estimate.Criteria) (estimate.Measurements, error)
	// close frees what it holds on the device. It may be called again.
	close()
}

type action int

const (
	step action = iota
	report
	review
)

// Train runs a stage to its end, and judges it if it is Final. If ctx ends first it soon returns that error, in
// whatever it is doing. The state is always whole.
func Train(ctx context.Context, b *xla.Backend, st *Stage, s *State, o Observer) error {
	return drive(ctx, b, st, s, o, nil)
}

// Conclude returns what an unfinished stage would be if it ended now, for that reason: a finished state with the best
// model so far, and its verdict if it is Final. It takes no step, and leaves s as it is.
func Conclude(ctx context.Context, b *xla.Backend, st *Stage, s *State, why string, o Observer) (*State, error) {
	ended := s.clone()
	if err := drive(ctx, b, st, ended, o, adapt.End{Why: why}); err != nil {
		return nil, err
	}
	return ended, nil
}

// drive runs the loop after a first change, if one is given.
func drive(ctx context.Context, b *xla.Backend, st *Stage, s *State, o Observer, first adapt.Change) error {
	t := &trainer{stage: st, state: s.clone(), ctx: ctx, published: s, observer: o}
	err := b.Do(ctx, func(b *xla.Backend) error {
		t.backend = b
		return t.loop(first)
	})
	t.publishing.Lock() // The loop may outlast Do, but publishes nothing once the context has ended.
	defer t.publishing.Unlock()
	return err
}

// trainer is a stage at work. It trains a copy of the state, and publishes that whenever it is whole.
type trainer struct {
	stage   *Stage
	backend *xla.Backend
	state   *State
	learner learner

	ctx        context.Context
	publishing sync.Mutex
	published  *State
	observer   Observer
}

func (t *trainer) loop(first adapt.Change) error {
	// The Go backend allocates each result anew. Memory that is never touched costs nothing, and stops the garbage
	// collector from running several times in every step of a small network.
	if room, _ := memory.Limit(); t.state.Model != nil && t.state.Model.Patches == nil {
		defer runtime.KeepAlive(make([]byte, min(96<<20, room/32)))
	}
	if t.state.Outcome != nil {
		return nil
	}
	var err error
	if t.learner, err = newLearner(t.backend, t.stage, t.state); err != nil {
		return err
	}
	defer func() { t.learner.close() }()

	err = t.apply(first)
	for err == nil && t.state.Outcome == nil {
		var next action
		switch next, err = t.learner.due(); {
		case err != nil:
		case next == report:
			err = t.report()
		case next == review:
			err = t.review()
		default:
			if err = t.learner.step(); err == nil {
				err = t.publish(func() error { return nil })
			}
		}
	}
	return err
}

// newLearner returns the one for the state's kind of model.
func newLearner(b *xla.Backend, st *Stage, s *State) (learner, error) {
	if s.Model.Evolution() != nil {
		return newMarcher(b, st, s)
	}
	if s.Model.Patches != nil {
		return newRefiner(b, st, s)
	}
	return newNetwork(b.ForNetwork(), st, s), nil
}

func (t *trainer) report() error {
	progress, before := t.learner.progress(), t.state.Reported
	t.state.Reported = t.state.Step
	return t.publish(func() error {
		err := t.observer.Step(progress)
		if err != nil { // A resume reports the step again.
			t.published.Reported = before
		}
		return err
	})
}

func (t *trainer) review() error {
	d, err := t.learner.review()
	if err != nil {
		return err
	}
	if err := t.apply(d.Change); err != nil {
		return err
	}
	return t.publish(func() error {
		for _, text := range d.Notes {
			t.observer.Note(text)
		}
		for _, text := range d.Details {
			t.observer.Detail(text)
		}
		return nil
	})
}

// apply makes a change, which may be nil.
func (t *trainer) apply(c adapt.Change) (err error) {
	switch c.(type) {
	case nil:
		return nil
	case adapt.HandOver:
		t.learner.close()
		*t.state = State{Step: t.state.Step, Reported: t.state.Reported}
		if err = t.state.beginNetwork(t.stage, nil); err == nil {
			t.learner = newNetwork(t.backend.ForNetwork(), t.stage, t.state)
		}
		return err
	}
	if err = t.learner.apply(c); err == nil && t.state.Outcome != nil && t.stage.Final {
		t.state.Outcome.Verdict, err = t.stage.judge(t.ctx, t.learner)
	}
	return err
}

// publish gives the caller the state as it stands, and then tells the observer.
func (t *trainer) publish(tell func() error) error {
	t.publishing.Lock()
	defer t.publishing.Unlock()
	if err := t.ctx.Err(); err != nil {
		return err
	}
	*t.published = *t.state.clone()
	return tell()
}
