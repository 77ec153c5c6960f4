package run

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/stages"
)

// resume brings the run directory into line with the experiment, keeping each stage that it can.
// Whatever it refuses, it refuses before it changes anything.
func (r *runner) resume(ctx context.Context) error {
	if _, err := ReadResult(r.Out); errors.As(err, new(*rundir.LaterFormat)) { // Any other fault of that file is mended.
		return err
	}
	var old *rundir.Checkpoint
	var warnings []string
	if !r.Fresh {
		c, warning, err := r.dir.Checkpoint()
		if err != nil {
			return err
		}
		if old = c; warning != "" {
			warnings = append(warnings, warning)
		}
	}
	anew := old == nil
	if anew {
		old = &rundir.Checkpoint{}
	}
	if err := r.importModels(old); err != nil {
		return err
	}
	kept, changes := r.compare(old)
	if len(changes) > 0 && !r.Redo {
		return r.refusal(changes)
	}
	missing, err := r.dir.Claim(r.unwritten())
	if err != nil {
		return err
	}

	r.checkpoint, r.saved = &rundir.Checkpoint{Backend: old.Backend}, time.Now()
	damage, err := r.keep(ctx, kept)
	if err != nil {
		return err
	}
	warnings = append(warnings, damage...)
	if len(r.checkpoint.Stages) > 0 {
		r.before, r.checkpoint.Seconds = old.Seconds, old.Seconds
	}
	dropped := anew || len(r.checkpoint.Stages) < len(old.Stages)
	var settled *rundir.Checkpoint
	if dropped || len(warnings) > 0 {
		settled = r.checkpoint
	}
	inputs := map[string][]byte{}
	for _, name := range missing {
		inputs[name] = r.inputs[name]
	}
	if err := r.dir.Reset(settled, r.stale(anew, dropped), inputs); err != nil {
		return err
	}
	for _, warning := range warnings {
		r.note("warning: %s", warning)
	}
	for _, column := range r.experiment.Units.Columns {
		if r.working {
			r.note("%s", column)
		}
	}
	for _, change := range changes {
		r.note("redo: %s", change)
	}
	if !r.working {
		r.tell(r.Out + " holds this run, finished: there is nothing to train")
	}
	return r.openHistory()
}

// unwritten returns the inputs, less an experiment.toml that says the same as the one that the directory holds.
// So a file that a user keeps there, or has edited there, runs and stays as it is.
func (r *runner) unwritten() map[string][]byte {
	inputs := maps.Clone(r.inputs)
	if e, err := experiments.Load(experimentPath(r.Out)); err == nil && reflect.DeepEqual(e.Files(), inputs) {
		delete(inputs, rundir.ExperimentFile)
	}
	return inputs
}

// experimentPath is absolute, so that it is never taken for the name of a shipped experiment.
func experimentPath(dir string) string {
	path, _ := filepath.Abs(filepath.Join(dir, rundir.ExperimentFile))
	return path
}

// keep takes up those of these stages that were not cut short and whose models can be read back, and warns of the others.
func (r *runner) keep(ctx context.Context, records map[string]*rundir.Stage) (warnings []string, err error) {
	r.scores, r.described = map[string]*Score{}, map[string]modelFacts{}
	for i := range r.experiment.Stages {
		s := &r.experiment.Stages[i]
		record := records[s.Name]
		if record == nil {
			continue
		}
		if stages.CutShort(&s.Stage, &record.State) {
			warnings = append(warnings, "stage "+s.Name+" was abandoned early, and with accept = inf it is trained again")
			continue
		}
		model, err := record.Model(r.Out)
		if err != nil {
			warnings = append(warnings, err.Error()+"; stage "+s.Name+" is trained again")
			continue
		}
		r.checkpoint.Stages = append(r.checkpoint.Stages, record)
		if record.Finished() {
			if err := r.assess(ctx, s, model); err != nil {
				return nil, err
			}
		}
	}
	return warnings, nil
}

// stale returns the outputs that no longer describe the run, and finds whether there is work to do.
func (r *runner) stale(anew, dropped bool) (stale []string) {
	untrained := false
	r.working = dropped
	for i := range r.experiment.Stages {
		s := &r.experiment.Stages[i]
		record := r.checkpoint.Find(s.Name)
		untrained = untrained || record == nil || !record.Finished()
		r.working = r.working || untrained || needsVerdict(s, record)
	}
	if dropped {
		stale = append(stale, rundir.ResultFile)
	}
	if dropped || untrained {
		stale = append(stale, rundir.ModelFile, rundir.ReportFile)
	}
	if anew {
		stale = append(stale, rundir.LogFile)
	}
	return stale
}

func (r *runner) openHistory() (err error) {
	var terms []string
	add := func(name string) {
		if !slices.Contains(terms, name) {
			terms = append(terms, name)
		}
	}
	for _, s := range r.experiment.Stages {
		for _, t := range s.Problem.Terms {
			add(t.Name)
		}
		if s.HasTeacher() {
			add(stages.Teacher)
		}
	}
	if kept, err := r.dir.KeepEditedHistory(); err != nil {
		return err
	} else if kept != "" {
		r.note("%s has been edited: your version is kept as %s", rundir.HistoryFile, kept)
	}
	lost := 0
	if r.history, lost, err = r.dir.Record(r.checkpoint, terms); err != nil || lost == 0 {
		return err
	}
	r.note("warning: %s has lost %d of its rows; the solution does not depend on them", filepath.Join(r.Out, rundir.HistoryFile), lost)
	return r.dir.Settle(r.checkpoint)
}

func (r *runner) refusal(changes []string) error {
	const most = 12
	list := ""
	for _, change := range changes[:min(len(changes), most)] {
		list += "\n  " + change
	}
	if len(changes) > most {
		list += "\n  and more"
	}
	return pde.Invalid("%s holds a run of a different experiment:%s\n"+
		"Use --redo to train again what has changed, --fresh to start again, or --out DIR to keep both.", r.Out, list)
}
