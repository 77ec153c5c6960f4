package gopinn

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// SweepOptions says what to sweep, where and how.
type SweepOptions struct {
	// Over has an entry for each key that varies, such as "constants.eps=0.5,2" or "model.hidden=[8, 8],[16, 16]".
	Over []string
	Sets []string // Overrides for every member, as Load takes them.

	Out         string // The sweep's directory: runs/NAME-sweep unless given.
	Backend     string
	Redo, Fresh bool // As in Options, for every member.

	// Jobs is how many members run at once. Unless given it is one, or on Slurm as many as it allows.
	Jobs  int
	Slurm *Slurm // If not nil, the members are submitted and not run.

	// These are never called at the same time.
	Progress func(folder string, p Progress) // Called for each row of a member's history.
	Note     func(text string)               // Called when the sweep begins and when a member ends.
}

// Sweep runs an experiment for every combination of some values, each in a run directory of its own, and writes
// sweep.csv and report.html beside them. Every member is checked before any runs, and one that fails does not stop
// the others. A second call resumes the sweep, and may add values to it.
//
// Sweep returns a *Failure if a member did not pass. If ctx ends, each running member writes a checkpoint and
// Sweep returns the cause. The SweepResult is nil only if the sweep did not begin.
func Sweep(ctx context.Context, nameOrPath string, o SweepOptions) (result *SweepResult, err error) {
	defer xla.Recover(&err)
	s := &sweeper{SweepOptions: o, source: nameOrPath}
	if err := s.validate(ctx); err != nil {
		return nil, err
	}
	lock, err := claimSweep(s.Out)
	if err != nil {
		return nil, err
	}
	defer func() { _ = lock.Unlock() }()
	todo, err := s.enrol(ctx)
	if err != nil {
		return nil, err
	}
	var job string
	if s.Slurm != nil {
		job, err = s.submit(ctx, todo)
	} else {
		err = s.runAll(ctx, todo)
	}
	result, fault := record(s.Out, func(*ledger) {})
	if fault != nil {
		return nil, fault
	}
	if result.Job = job; job != "" {
		for _, i := range todo {
			result.Submitted = append(result.Submitted, s.ledger.Entries[i].Folder)
		}
	}
	result.tryReport(s.note)
	if err != nil {
		return result, err
	}
	return result, result.Err()
}

// sweeper is one process's turn at a sweep.
type sweeper struct {
	SweepOptions
	source string

	name, title string
	keys        []string
	values      [][]string // By member.
	ledger      *ledger    // As it was when the members were enrolled.

	speaking sync.Mutex
}

// validate checks all that can be checked without touching the disk.
func (s *sweeper) validate(ctx context.Context) (err error) {
	if s.Jobs < 0 {
		return pde.Invalid("--jobs %d: give 1 or more", s.Jobs)
	}
	if s.keys, s.values, err = combinations(s.Over, s.Sets); err != nil {
		return err
	}
	for _, values := range s.values {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		e, err := s.load(values)
		if err == nil {
			err = Check(e)
		}
		if err != nil {
			return s.blame(values, err)
		}
		if s.name == "" {
			s.name, s.title = e.Name, e.Title
		}
	}
	if s.Out == "" {
		s.Out = filepath.Join("runs", s.name+"-sweep")
	}
	if s.Slurm != nil {
		return s.checkSlurm()
	}
	backend, err := openBackend(s.Backend)
	if err == nil {
		backend.Close()
	}
	return err
}

// load reads a member anew each time, since a thousand copies of a data file might not fit in memory.
func (s *sweeper) load(values []string) (*Experiment, error) {
	return Load(s.source, slices.Concat(s.Sets, assignments(s.keys, values))...)
}

func (s *sweeper) blame(values []string, err error) error {
	return fmt.Errorf("the member with %s: %w", strings.Join(assignments(s.keys, values), ", "), err)
}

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

// place returns the index of the member with these values of the Keys, which it adds if it is new.
func (l *ledger) place(values []string) int {
	named := map[string]string{}
	for i, key := range l.Keys {
		named[key] = values[i]
	}
	if i := slices.IndexFunc(l.Entries, func(e entry) bool { return maps.Equal(e.Values, named) }); i >= 0 {
		return i
	}
	l.Entries = append(l.Entries, entry{Folder: memberFolder(len(l.Entries), l.Keys, values), Values: named})
	return len(l.Entries) - 1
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

func (s *sweeper) runAll(ctx context.Context, todo []int) error {
	var group errgroup.Group
	group.SetLimit(max(1, s.Jobs))
	for _, i := range todo {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			folder := s.ledger.Entries[i].Folder
			o := Options{Backend: s.Backend, Out: filepath.Join(s.Out, folder)}
			if s.Progress != nil {
				o.Progress = func(p Progress) {
					s.speaking.Lock()
					defer s.speaking.Unlock()
					s.Progress(folder, p)
				}
			}
			result, outcome := runPrepared(ctx, s.name, o)
			if stopped(ctx, outcome) {
				return outcome
			}
			sweep, err := record(s.Out, func(l *ledger) { l.Entries[i].end(outcome) })
			if err == nil {
				s.note(fmt.Sprintf("[%d/%d] %s: %s", len(sweep.Members)-sweep.Unfinished(), len(sweep.Members), folder, ending(result, outcome)))
			}
			return err
		})
	}
	return group.Wait()
}

// runPrepared runs the experiment that a run directory holds.
func runPrepared(ctx context.Context, name string, o Options) (*Result, error) {
	e, err := Load(experimentPath(o.Out))
	if err != nil {
		return nil, err
	}
	e.Name = name
	return Run(ctx, e, o)
}

func stopped(ctx context.Context, err error) bool {
	return ctx.Err() != nil && errors.Is(err, context.Cause(ctx))
}

func ending(r *Result, err error) string {
	if err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return first
	}
	return fmt.Sprintf("passed in %.1f s, with an estimated error of %.1e", r.Seconds, r.EstimatedError)
}

func (s *sweeper) note(text string) {
	if s.Note != nil {
		s.speaking.Lock()
		defer s.speaking.Unlock()
		s.Note(text)
	}
}
