package run

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/stages"
)

// errTimeLimit ends a turn's training, and is the reason that its stages give.
var errTimeLimit = errors.New("reached the time limit")

// timeLimit ends a turn's training at a deadline, but never before its first step. So every turn gains something,
// however long its graphs take to compile.
type timeLimit struct {
	training context.Context // Ends at the limit, or with the turn's own context.
	end      context.CancelFunc
	deadline time.Time // Zero for none.
	timer    *time.Timer
}

func checkTimeLimit(limit time.Duration) error {
	if limit < 0 {
		return pde.Invalid("the time limit is %v: give a time above 0, such as 30s", limit)
	}
	return nil
}

func newTimeLimit(ctx context.Context, o Options) *timeLimit {
	l := &timeLimit{training: ctx, end: func() {}}
	if o.TimeLimit > 0 {
		l.training, l.end = context.WithCancel(ctx)
		l.deadline = o.Began.Add(o.TimeLimit)
	}
	return l
}

// stepped is called after each step.
func (l *timeLimit) stepped() {
	switch left := time.Until(l.deadline); {
	case l.deadline.IsZero():
	case left <= 0:
		l.end()
	case l.timer == nil:
		l.timer = time.AfterFunc(left, l.end)
	}
}

func (l *timeLimit) close() {
	if l.end(); l.timer != nil {
		l.timer.Stop()
	}
}

// answerEarly ends every stage where it stands, and writes the run's answer from that. The stages that have not begun
// end too, with no step, so that the verdict is on the problem that was asked. No checkpoint holds any of this: the
// next turn goes on as if there had been no limit.
func (r *runner) answerEarly(ctx context.Context) (*Result, error) {
	r.note("%v: judging the best model so far", errTimeLimit)
	saved := r.checkpoint
	if err := r.dir.Settle(saved); err != nil { // That removes the models of the last early answer.
		return nil, err
	}
	r.checkpoint = &rundir.Checkpoint{Backend: saved.Backend, Seconds: saved.Seconds, Stages: slices.Clone(saved.Stages)}
	defer func() { r.checkpoint = saved }()
	for i := range r.experiment.Stages {
		s := &r.experiment.Stages[i]
		if err := r.endStage(ctx, s); err != nil {
			return nil, inStage(r.experiment, s, err)
		}
	}
	saved.Seconds = r.seconds()
	if err := r.dir.Save(saved); err != nil {
		return nil, err
	}
	r.checkpoint.Seconds = saved.Seconds
	return r.answer(true)
}

// endStage replaces the record of an unfinished stage with a finished one, which has its best model so far.
func (r *runner) endStage(ctx context.Context, s *experiments.Stage) (err error) {
	record := r.checkpoint.Find(s.Name)
	if record == nil {
		if record, err = r.begin(ctx, s); err != nil {
			return err
		}
	}
	if record.Finished() {
		return r.complete(ctx, s)
	}
	state, err := stages.Conclude(ctx, r.backend, &s.Stage, &record.State, errTimeLimit.Error(), unrecorded{r, s})
	if err != nil {
		return err
	}
	if v := state.Outcome.Verdict; v != nil && !v.Passed {
		v.Advice = "The time limit ended its training: run it again to go on.\nIf it fails without a limit too: " + v.Advice
	}
	ended := *record
	ended.State = *state
	r.checkpoint.Stages[slices.Index(r.checkpoint.Stages, record)] = &ended
	return r.store(ctx, s, &ended)
}

// unrecorded follows a stage that takes no step, and writes only the log.
type unrecorded struct {
	*runner
	stage *experiments.Stage
}

func (unrecorded) Step(stages.Progress) error { return nil }
func (u unrecorded) Note(text string)         { u.Detail(text) }
func (u unrecorded) Detail(text string)       { u.log(u.stage.Name + ", for this answer only: " + text) }
