package sweep

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/run"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// Options says what to sweep, where and how.
type Options struct {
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
	Progress func(folder string, p run.Progress) // Called for each row of a member's history.
	Note     func(text string)                   // Called when the sweep begins and when a member ends.
}

// Run runs an experiment for every combination of some values, each in a run directory of its own, and writes
// sweep.csv and report.html beside them. Every member is checked before any runs, and one that fails does not stop
// the others. A second call resumes the sweep, and may add values to it.
//
// Run returns a *Failure if a member did not pass. If ctx ends, each running member writes a checkpoint and
// Run returns the cause. The Result is nil only if the sweep did not begin.
func Run(ctx context.Context, nameOrPath string, o Options) (*Result, error) {
	s := &sweeper{Options: o, source: nameOrPath}
	defer s.pool.Close()
	if err := s.validate(ctx); err != nil {
		return nil, err
	}
	lock, err := claim(s.Out)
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
	result, fault := record(s.Out, s.note, func(*ledger) {})
	if fault != nil {
		return nil, fault
	}
	if result.Job = job; job != "" {
		for _, i := range todo {
			result.Submitted = append(result.Submitted, s.ledger.Entries[i].Folder)
		}
	}
	result.tryReport(ctx, s.note)
	if err != nil {
		return result, err
	}
	return result, result.Err()
}

// sweeper is one process's turn at a sweep.
type sweeper struct {
	Options
	source string

	name, title string
	keys        []string
	values      [][]string // By member.
	ledger      *ledger    // As it was when the members were enrolled.

	pool     xla.Pool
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
			err = run.Check(e)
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
	backend, err := run.OpenBackend(&s.pool, s.Backend, nil)
	if err == nil {
		backend.Close()
	}
	return err
}

// load reads a member anew each time, since a thousand copies of a data file might not fit in memory.
func (s *sweeper) load(values []string) (*experiments.Experiment, error) {
	return experiments.Load(s.source, slices.Concat(s.Sets, assignments(s.keys, values))...)
}

func (s *sweeper) blame(values []string, err error) error {
	return fmt.Errorf("the member with %s: %w", strings.Join(assignments(s.keys, values), ", "), err)
}

func (s *sweeper) note(text string) {
	if s.Note != nil {
		s.speaking.Lock()
		defer s.speaking.Unlock()
		s.Note(text)
	}
}
