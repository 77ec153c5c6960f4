package sweep

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/run"
	"github.com/gopinn/gopinn/pde"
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
	if _, err := record(s.Out, s.note, func(disk *ledger) { disk.Entries = append(disk.Entries, l.Entries[len(disk.Entries):]...) }); err != nil {
		return nil, err
	}
	var settled []int
	defer func() {
		_, fault := record(s.Out, s.note, func(disk *ledger) {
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
		switch working, err := run.Prepare(ctx, e, run.Options{Out: dir, Redo: s.Redo, Fresh: s.Fresh}); {
		case stopped(ctx, err):
			return todo, err
		case run.ExitStatus(err) == 2:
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

// holds reports whether a run directory has just this experiment's files.
func holds(dir string, e *experiments.Experiment) bool {
	for name, want := range e.Files() {
		if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !bytes.Equal(got, want) {
			return false
		}
	}
	return true
}
