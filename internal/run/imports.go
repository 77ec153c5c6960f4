package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
)

// imported is the answer of another run.
type imported struct {
	model    *models.Model
	checksum string
}

// importModels reads the runs that stages start from. If one has gone, the copy that the checkpoint keeps stands in.
func (r *runner) importModels(old *rundir.Checkpoint) (err error) {
	r.imports = map[string]imported{}
	for i := range r.experiment.Stages {
		s := &r.experiment.Stages[i]
		if s.FromRun == "" {
			continue
		}
		if sameFile(s.FromRun, r.Out) {
			return pde.Invalid("stage %s starts from %s, which this run would write over: choose another --out", s.Name, s.FromRun)
		}
		source, err := importModel(s)
		if record := old.Find(s.Name); gone(s.FromRun) && record != nil && record.Imported.Trained != "" {
			if model, fault := record.Imported.Load(r.Out); fault == nil {
				r.tell(fmt.Sprintf("%s: cannot read %s; using this run's copy of its model", s.Name, s.FromRun))
				source, err = imported{model, record.Source}, model.Fits(s.Problem, s.Model)
			}
		}
		if err != nil {
			return err
		}
		r.imports[s.Name] = source
	}
	return checkSources(r.experiment, r.imports)
}

// gone reports whether no run is left in a folder, as against one that is unfinished or damaged.
func gone(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, rundir.ResultFile))
	return errors.Is(err, fs.ErrNotExist)
}

func importModel(s *experiments.Stage) (imported, error) {
	fail := func(err error) (imported, error) {
		return imported{}, fmt.Errorf("stage %s cannot start from %s: %w", s.Name, s.FromRun, err)
	}
	result, err := ReadResult(s.FromRun)
	if err != nil {
		return fail(err)
	}
	if result.Status != Finished {
		return fail(pde.Invalid("that run has not finished; resume it with `gopinn run %s --out %s`",
			filepath.Join(s.FromRun, rundir.ExperimentFile), s.FromRun))
	}
	model, err := rundir.ReadModel(s.FromRun, result.ModelChecksum)
	if err == nil {
		err = model.Fits(s.Problem, s.Model)
	}
	if err != nil {
		return fail(err)
	}
	if model.Domain == nil {
		if other, err := Open(s.FromRun); err == nil { // Otherwise the model's inputs tell it, nearly always rightly.
			restoreDomain(model, &other.Experiment.Stages[len(other.Experiment.Stages)-1])
		}
	}
	return imported{model, result.ModelChecksum}, nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
