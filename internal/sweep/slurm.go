package sweep

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/gopinn/gopinn/internal/run"
	"github.com/gopinn/gopinn/internal/slurm"
	"github.com/gopinn/gopinn/pde"
)

// Slurm has a sweep submit its unfinished members as a job array, and return without waiting for them. Members that
// are queued or running are left alone. The nodes must see the sweep's directory and Program under the same paths.
type Slurm struct {
	Options []string // For sbatch, such as "--time=30".
	Program string   // The gopinn command that the tasks run: the one on the PATH unless given.
}

func (s *sweeper) array(dir string) slurm.Array {
	return slurm.Array{Name: s.name, Dir: filepath.Join(dir, slurmFolder), Limit: s.Jobs, Options: s.Slurm.Options}
}

func (s *sweeper) program() (string, error) {
	path, err := exec.LookPath(cmp.Or(s.Slurm.Program, "gopinn"))
	if err != nil {
		return "", fmt.Errorf("the tasks need the gopinn command: %w", err)
	}
	return filepath.Abs(path)
}

// home returns the one spelling of the sweep's directory by which Slurm knows it.
func (s *sweeper) home() (string, error) {
	dir, err := filepath.Abs(s.Out)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func (s *sweeper) checkSlurm() error {
	// The backend has to exist, but need not work on the node that submits.
	if err := run.CheckBackend(s.Backend); err != nil {
		return err
	}
	if _, err := s.program(); err != nil {
		return err
	}
	dir, err := filepath.Abs(s.Out)
	if err != nil {
		return err
	}
	return s.array(dir).Check()
}

// queued returns the job of each member that is queued or running.
func (s *sweeper) queued(ctx context.Context) (map[int]string, error) {
	if s.Slurm == nil {
		return nil, nil
	}
	dir, err := s.home()
	if err != nil {
		return nil, err
	}
	active, err := s.array(dir).Active(ctx)
	if len(active) > 0 {
		s.note(fmt.Sprintf("%s: Slurm has %d of the members queued or running", s.Out, len(active)))
	}
	return active, err
}

func (s *sweeper) submit(ctx context.Context, todo []int) (job string, err error) {
	if len(todo) == 0 {
		return "", nil
	}
	dir, err := s.home()
	if err != nil {
		return "", err
	}
	program, err := s.program()
	if err != nil {
		return "", err
	}
	array := s.array(dir)
	array.Command = []string{program, "sweep-task", "--backend", cmp.Or(s.Backend, "auto"), dir}
	job, remarks, err := array.Submit(ctx, todo)
	if remarks != "" && err == nil {
		s.note(remarks)
	}
	return job, err
}

// Task is what a task of a sweep's job array does: it runs the member of that index, goes back to the queue if
// its time runs out, and brings sweep.csv up to date. The last task to end writes the sweep's report. It ignores o.Out.
func Task(ctx context.Context, dir string, index int, o run.Options) error {
	l, err := readLedger(dir)
	if err != nil {
		return err
	}
	if index < 0 || index >= len(l.Entries) {
		return pde.Invalid("%s has no member %d", dir, index)
	}
	note := o.Note
	if note == nil {
		note = func(string) {}
	}
	watch, cancel := context.WithCancel(ctx)
	defer cancel()
	slurm.RequeueOnWarning(watch, note)

	o.Out = filepath.Join(dir, l.Entries[index].Folder)
	_, outcome := run.Prepared(ctx, nil, l.Name, o)
	sweep, err := record(dir, note, func(l *ledger) {
		if !stopped(ctx, outcome) {
			l.Entries[index].end(outcome)
		}
	})
	if err != nil {
		return err
	}
	if sweep.Unfinished() == 0 {
		sweep.tryReport(ctx, note)
	}
	return outcome
}
