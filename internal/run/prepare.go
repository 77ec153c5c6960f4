package run

import (
	"context"
	"errors"
	"time"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/xla"
)

// Prepare does to a run directory all that Run does before it trains, and reports whether there is work to do.
// If there is none, it returns what Run does.
func Prepare(ctx context.Context, e *experiments.Experiment, o Options) (working bool, err error) {
	r := &runner{Options: o, experiment: e, inputs: e.Files()}
	r.Began = time.Now()
	if r.host, err = xla.Open("go"); err != nil {
		return false, err
	}
	defer r.host.Close()
	if r.dir, err = rundir.Lock(o.Out); err != nil {
		return false, err
	}
	if err = r.resume(ctx); err == nil {
		r.history.Close()
	}
	if err = errors.Join(err, r.dir.Close()); err != nil || r.working {
		return err == nil, withCause(ctx, err)
	}
	_, err = Run(ctx, e, Options{Out: o.Out, Backend: "go"})
	return false, err
}

// Prepared runs the experiment that a run directory holds. Runs that are given one pool share what they compile.
func Prepared(ctx context.Context, pool *xla.Pool, name string, o Options) (*Result, error) {
	e, err := experiments.Load(experimentPath(o.Out))
	if err != nil {
		return nil, err
	}
	e.Name = name
	return runOn(ctx, pool, e, o)
}
