package main

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/gopinn/gopinn"
)

// run is one experiment with one seed on one backend.
type run struct {
	name       string // Also its directory, under --out.
	backend    string
	experiment *gopinn.Experiment
	fields     []string // Those that its reference is good for; all if nil.

	done   chan struct{} // Closed once the rest is filled in.
	result *gopinn.Result
	err    error
	// seconds is the time to load, solve, judge and report it.
	seconds float64
}

// row is a target and its runs, one for each seed.
type row struct {
	target
	group string // Its title.
	runs  []*run
}

// plan loads every experiment, so that a fault in one shows before any training. It returns the rows and their
// distinct runs, in order.
func plan(groups []group, o options) (rows []row, runs []*run, err error) {
	byName := map[string]*run{}
	for _, g := range groups {
		for _, t := range g.Targets {
			data, found := t.dataSets(o.data)
			if !found {
				continue
			}
			t.Backend = cmp.Or(o.backend, t.Backend)
			if o.jobs > 1 { // Runs that share the cores say nothing of their times.
				t.Seconds = 0
			}
			if slices.ContainsFunc(rows, func(r row) bool { return reflect.DeepEqual(r.target, t) }) {
				continue // It differed only in its backend.
			}
			next := row{target: t, group: g.Title}
			for seed := range cmp.Or(o.seeds, t.Seeds) {
				backend := cmp.Or(t.Backend, "auto")
				name := fmt.Sprintf("%s/%s-%d", t.Name, backend, seed)
				if byName[name] == nil {
					sets := append(slices.Concat(t.Set, data), fmt.Sprint("seed=", seed))
					if g.NeedsData {
						sets = append(sets, fmt.Sprintf("reference.file=%q", filepath.Join(o.data, path.Base(t.Name)+".csv")))
					}
					began := time.Now()
					e, err := gopinn.Load(t.File, sets...)
					if err != nil {
						return nil, nil, err
					}
					byName[name] = &run{name: name, backend: backend, experiment: e, fields: t.Fields,
						done: make(chan struct{}), seconds: time.Since(began).Seconds()}
					runs = append(runs, byName[name])
				}
				next.runs = append(next.runs, byName[name])
			}
			rows = append(rows, next)
		}
	}
	return rows, runs, nil
}

// start begins the runs in order, so many at a time, and returns at once.
func start(ctx context.Context, runs []*run, o options) {
	queue := make(chan *run, len(runs))
	for _, r := range runs {
		queue <- r
	}
	close(queue)
	for range o.jobs {
		go func() {
			for r := range queue {
				if r.err = ctx.Err(); r.err == nil {
					r.solve(ctx, o.out)
				}
				close(r.done)
			}
		}()
	}
}

func (r *run) solve(ctx context.Context, out string) {
	began := time.Now()
	// Redo trains again what has changed in the experiment since an earlier call with this --out.
	r.result, r.err = gopinn.Run(ctx, r.experiment, gopinn.Options{Backend: r.backend, Out: filepath.Join(out, r.name), Redo: true})
	if r.finished() { // A run that is reused takes no time now, and has only its own record.
		r.seconds += max(time.Since(began).Seconds(), r.result.Seconds)
	}
}

func wait(runs []*run) {
	for _, r := range runs {
		<-r.done
	}
}

func (r *run) finished() bool { return r.result != nil && r.result.Status == gopinn.Finished }
