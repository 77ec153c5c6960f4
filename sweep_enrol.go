package gopinn

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// enrol gives each member a run directory that holds its experiment, and returns those that have work to do.
// From then on a member depends on nothing outside its directory, so later edits cannot reach a queued task.
func (s *sweeper) enrol(ctx context.Context) (todo []int, err error) {
	active, err := s.queued(ctx)
	if err != nil {
		return nil, err
	}
	if s.ledger, err = readLedger(s.Out); err != nil {
		return nil, err
	}
	l := s.ledger
	l.Name, l.Title, l.Keys, l.Rows = s.name, s.title, s.keys, nil
	for _, values := range s.values {
		l.Rows = append(l.Rows, l.place(values))
	}
	// The folders are on record before they are made, and become the sweep's rows only once none has refused.
	if _, err := record(s.Out, func(disk *ledger) { disk.Entries = append(disk.Entries, l.Entries[len(disk.Entries):]...) }); err != nil {
		return nil, err
	}
	var settled []int
	defer func() {
		_, fault := record(s.Out, func(disk *ledger) {
			for _, i := range slices.Concat(todo, settled) {
				disk.Entries[i] = l.Entries[i]
			}
			if err == nil {
				disk.Name, disk.Title, disk.Keys, disk.Rows = l.Name, l.Title, l.Keys, l.Rows
			}
		})
		err = errors.Join(err, fault)
	}()
	for row, i := range l.Rows {
		if ctx.Err() != nil {
			return todo, context.Cause(ctx)
		}
		member := &l.Entries[i]
		dir := filepath.Join(s.Out, member.Folder)
		e, err := s.load(s.values[row])
		if err != nil {
			return todo, s.blame(s.values[row], err)
		}
		if job, ok := active[i]; ok {
			if s.Fresh || !holds(dir, e) {
				return todo, s.blame(s.values[row], pde.Invalid("it cannot change while it is in Slurm's queue: wait, or run `scancel %s`", job))
			}
			continue
		}
		switch working, err := prepare(ctx, e, Options{Out: dir, Redo: s.Redo, Fresh: s.Fresh}); {
		case ExitStatus(err) == 2:
			return todo, s.blame(s.values[row], err)
		case working:
			member.Exit, member.Error, todo = nil, "", append(todo, i)
		default:
			member.end(err)
			settled = append(settled, i)
		}
	}
	s.note(fmt.Sprintf("%s: %d of %d members to run", s.Out, len(todo), len(l.Rows)))
	return todo, nil
}

// prepare does to a run directory all that Run does before it trains, and reports whether there is work to do.
// If there is none, it returns what Run does.
func prepare(ctx context.Context, e *Experiment, o Options) (working bool, err error) {
	r := &runner{Options: o, experiment: e, inputs: e.Files()}
	r.Began = time.Now()
	if r.host, err = xla.Open("go"); err != nil {
		return false, err
	}
	defer r.host.Close()
	if r.dir, err = rundir.Lock(o.Out); err != nil {
		return false, err
	}
	if err = r.resume(); err == nil {
		r.history.Close()
	}
	if err = errors.Join(err, r.dir.Close()); err != nil || r.working {
		return err == nil, err
	}
	_, err = Run(ctx, e, Options{Out: o.Out, Backend: "go"})
	return false, err
}

// holds reports whether a run directory has just this experiment's files.
func holds(dir string, e *Experiment) bool {
	for name, want := range e.Files() {
		if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !bytes.Equal(got, want) {
			return false
		}
	}
	return true
}
