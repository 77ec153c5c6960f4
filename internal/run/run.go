package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/interrupt"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/stages"
	"github.com/gopinn/gopinn/xla"
)

// Options says where and how to run. The zero value is the command's default.
type Options struct {
	Backend string // auto, cpu, gpu or go. It may differ from one resume to the next.
	Out     string // The run directory: runs/NAME unless given.

	// A change to anything already trained is refused unless one of these is set.
	Redo  bool // Train again the stages that have changed, and those that start from them.
	Fresh bool // Train every stage again.

	Progress func(Progress)    // Called for each row of the history. It should return quickly.
	Note     func(text string) // Called for each line of the run's log.

	CheckpointEvery time.Duration // Two seconds unless given.
	Began           time.Time     // When the clock starts: at the call unless given.
	// TimeLimit ends the training so long after Began, and the best model so far is judged. Another call goes on.
	TimeLimit time.Duration
}

// Progress describes a stage after one of its steps.
type Progress struct {
	Stage    string
	Kind     stages.Kind
	Step     int
	Seconds  float64 // Wall time since the run began, summed over resumes.
	Loss     float64
	Terms    map[string]float64 // Each term's share of the loss.
	HeldOut  float64            // The latest loss on points that are not trained on; NaN before the first.
	RelL2    float64            // On the experiment's whole domain; NaN without a reference.
	Unknowns map[string]float64

	// A stage that marches in a Coordinate has Reached that far on its way to Until. For any other it is empty.
	Coordinate     string
	Reached, Until float64
	SecondsLeft    float64 // Estimated, if the march need not start again; NaN if there is no estimate.
}

// Run trains an experiment in its run directory, taking up whatever that holds of it. A finished run trains nothing.
//
// If ctx ends, Run writes a checkpoint and soon returns the cause. If the solution fails its verdict, Run saves everything
// and returns a *Failure. The Result is nil only if the run did not begin.
func Run(ctx context.Context, e *experiments.Experiment, o Options) (*Result, error) {
	return runOn(ctx, nil, e, o)
}

func runOn(ctx context.Context, pool *xla.Pool, e *experiments.Experiment, o Options) (*Result, error) {
	if o.Out == "" {
		o.Out = filepath.Join("runs", e.Name)
	}
	r := &runner{Options: o, experiment: e, inputs: e.Files(), pool: pool}
	result, err := r.run(ctx)
	r.tryReport(ctx, result)
	return result, err
}

// runner is one process's turn at a run.
type runner struct {
	Options
	experiment *experiments.Experiment
	inputs     map[string][]byte // The files that state the experiment.
	// If given, these are called while the directory is locked: one before anything is written, which it may refuse,
	// and the other once the run has finished.
	admit    func(*runner) error
	conclude func(context.Context, *runner, *Result) error

	pool      *xla.Pool    // If not given, the run has its own.
	backend   *xla.Backend // Trains.
	announced *xla.Backend
	host      *xla.Backend // Scores.
	dir       *rundir.Dir
	history   *rundir.Recorder
	limit     *timeLimit

	checkpoint *rundir.Checkpoint
	imports    map[string]imported // By stage.
	scores     map[string]*Score   // By finished stage.
	described  map[string]modelFacts

	before  float64 // The seconds of earlier turns.
	saved   time.Time
	working bool  // This turn has something to train or judge.
	logErr  error // The first failure to write the log.
}

func (r *runner) run(ctx context.Context) (result *Result, err error) {
	defer func() { err = withCause(ctx, err) }()
	defer xla.Recover(&err)
	if r.Began.IsZero() {
		r.Began = time.Now()
	}
	if err := checkTimeLimit(r.TimeLimit); err != nil {
		return nil, err
	}
	if r.CheckpointEvery <= 0 {
		r.CheckpointEvery = 2 * time.Second
	}
	if err := interrupt.Do(ctx, interrupt.Grace, func() error { return checkStages(r.experiment) }); err != nil {
		return nil, err
	}
	if err := checkCurves(r.experiment, r.inputs); err != nil {
		return nil, err
	}
	if rundir.IsSweep(r.Out) {
		return nil, pde.Invalid("%s holds a sweep, and a run needs a folder of its own: choose another --out", r.Out)
	}
	if r.pool == nil {
		r.pool = new(xla.Pool)
		defer r.pool.Close()
	}
	open := func() (*xla.Backend, error) { return OpenBackend(r.pool, r.Backend, r.experiment.Stages) }
	if r.backend, err = interrupt.Value(ctx, open); err != nil {
		return nil, err
	}
	defer r.backend.Close()
	r.host = r.backend.Host()
	if r.dir, err = rundir.Lock(r.Out); err != nil {
		return nil, err
	}
	defer func() { _ = r.dir.Close() }()
	if r.admit != nil {
		if err := r.admit(r); err != nil {
			return nil, err
		}
	}
	if err := r.resume(ctx); err != nil {
		return nil, err
	}
	defer r.history.Close()

	if result, err = r.work(ctx); err == nil {
		if r.conclude != nil {
			err = r.conclude(ctx, r, result)
		}
		return result, cmp.Or(err, result.Err())
	}
	result = r.result(Failed)
	if interrupted(ctx, err) {
		result, err = r.result(Interrupted), context.Cause(ctx)
	} else {
		result.Error = err.Error()
	}
	r.log(fmt.Sprintf("stopped: %v", err))
	_ = r.writeResult(result) // The cause of the stop matters more than this, which a full disk also prevents.
	return result, err
}

func interrupted(ctx context.Context, err error) bool {
	return ctx.Err() != nil && errors.Is(err, ctx.Err())
}

// withCause replaces the error of a context that has ended with its cause, which names the signal.
func withCause(ctx context.Context, err error) error {
	if interrupted(ctx, err) {
		return context.Cause(ctx)
	}
	return err
}

// work takes each stage to its end, and writes the run's answer.
func (r *runner) work(ctx context.Context) (result *Result, err error) {
	defer xla.Recover(&err)
	if r.working {
		if err := errors.Join(r.writeResult(r.result(Running)), r.writeCurves(r.experiment.Problem, nil)); err != nil {
			return nil, err
		}
	}
	r.limit = newTimeLimit(ctx, r.Options)
	defer r.limit.close()
	for i := range r.experiment.Stages {
		s := &r.experiment.Stages[i]
		if err := r.complete(ctx, s); errors.Is(err, errTimeLimit) {
			return r.answerEarly(ctx)
		} else if err != nil {
			return nil, inStage(r.experiment, s, err)
		}
	}
	if r.working {
		r.checkpoint.Seconds = r.seconds()
		if err := r.dir.Settle(r.checkpoint); err != nil {
			return nil, err
		}
	}
	return r.answer(false)
}

// answer writes the model and the result of a run whose stages have all ended.
func (r *runner) answer(timeLimitReached bool) (*Result, error) {
	last := r.experiment.Stages[len(r.experiment.Stages)-1]
	data, checksum, err := r.checkpoint.Find(last.Name).Stored.Encode(r.Out)
	if err != nil {
		return nil, err
	}
	if !r.working {
		if _, err := rundir.ReadModel(r.Out, checksum); err != nil {
			r.note("warning: %v; restoring it from the checkpoints", err)
		}
	}
	if err := r.dir.Write(rundir.ModelFile, data); err != nil {
		return nil, err
	}
	if err := r.writeCurves(last.Problem, r.checkpoint.Find(last.Name).State.Outcome.Verdict.Outputs); err != nil {
		return nil, err
	}
	result := r.result(Finished)
	result.ModelChecksum, result.TimeLimitReached = checksum, timeLimitReached
	return result, errors.Join(r.logErr, r.writeResult(result))
}

// seconds returns the run's wall time so far.
func (r *runner) seconds() float64 { return r.before + time.Since(r.Began).Seconds() }

// note tells the user and the log.
func (r *runner) note(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	r.log(text)
	r.tell(text)
}

func (r *runner) tell(text string) {
	if r.Note != nil {
		r.Note(text)
	}
}

func (r *runner) log(text string) {
	if err := r.dir.Log(fmt.Sprintf("%8.2f s  %s", r.seconds(), text)); r.logErr == nil {
		r.logErr = err
	}
}
