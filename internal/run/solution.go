package run

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/predict"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
)

// Solution is a run directory, open for reading. The run need not have finished, and may still be going.
type Solution struct {
	Dir        string
	Experiment *experiments.Experiment
	Result     *Result // Its Stages match the Experiment's, one for one.

	latest atomic.Pointer[predictor] // That of the last query, if its stage had finished.
}

// predictor is that of one stage and mode.
type predictor struct {
	*predict.Predictor
	stage string
	mode  int
}

// Open reads a run directory. It takes no lock and writes nothing.
func Open(dir string) (*Solution, error) {
	result, err := ReadResult(dir)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, rundir.ExperimentFile)
	e, err := experiments.Load(experimentPath(dir))
	if err != nil { // Not an InputError: the fault is in the run.
		return nil, fmt.Errorf("cannot read the run's %s: %s", path, err.Error())
	}
	same := len(e.Stages) == len(result.Stages)
	for i := 0; same && i < len(e.Stages); i++ {
		same = e.Stages[i].Name == result.Stages[i].Name && key(e.Stages[i].Settings, "") == result.Stages[i].SettingsChecksum
	}
	if !same {
		return nil, fmt.Errorf("%s, or a data file beside it, has changed since it was run, and no longer describes the model: "+
			"undo the change, or see what differs with `gopinn run %s --out %s`", path, path, dir)
	}
	e.Name = result.Name
	return &Solution{Dir: dir, Experiment: e, Result: result}, nil
}

// Stage returns the stage of that name and its result. The name "" stands for the run's answer: the last stage or,
// while the run is unfinished, the last that has begun.
func (s *Solution) Stage(name string) (*experiments.Stage, *StageResult, error) {
	var names []string
	for i := len(s.Result.Stages) - 1; i >= 0; i-- {
		result := &s.Result.Stages[i]
		if result.Name == name || name == "" && (result.Status != Pending || i == 0) {
			return &s.Experiment.Stages[i], result, nil
		}
		names = append([]string{result.Name}, names...)
	}
	return nil, nil, pde.Invalid("%s has no stage %q: it has %s%s", s.Dir, name, strings.Join(names, ", "), pde.Suggest(name, names))
}

// Model returns a stage's model, or the latest that was saved of an unfinished stage. A damaged model is an error.
func (s *Solution) Model(stage string) (*models.Model, error) {
	st, result, err := s.Stage(stage)
	if err != nil {
		return nil, err
	}
	if s.Result.Status == Finished && result == &s.Result.Stages[len(s.Result.Stages)-1] {
		m, err := rundir.ReadModel(s.Dir, s.Result.ModelChecksum)
		if err != nil {
			return nil, fmt.Errorf("%w; running the experiment again restores it from the checkpoints", err)
		}
		return m, nil
	}
	if s.Result.TimeLimitReached { // The checkpoint has the stages as they will go on, and not as they answered.
		return rundir.StoredAt(result.File, result.SharedFile).Load(s.Dir)
	}
	checkpoint, _, err := rundir.ReadCheckpoint(s.Dir)
	if err != nil {
		return nil, err
	}
	record := checkpoint.Find(st.Name)
	if record == nil || key(record.Settings, "") != result.SettingsChecksum || result.Status == Finished && !record.Finished() {
		return nil, fmt.Errorf("%s has no model for stage %s yet: run the experiment again to go on", s.Dir, st.Name)
	}
	return record.Model(s.Dir)
}

// Predict evaluates a stage's fields, and any expressions of them.
func (s *Solution) Predict(q predict.Query) (*predict.Prediction, error) {
	stage, result, err := s.Stage(q.Stage)
	if err != nil {
		return nil, err
	}
	predictor, err := s.predictor(stage, result, q.Mode)
	if err != nil {
		return nil, err
	}
	p, err := predictor.Evaluate(q)
	if err != nil {
		return nil, err
	}
	var doubts []string
	if result.Status != Finished || q.Stage == "" && s.Result.Status != Finished {
		doubts = append(doubts, fmt.Sprintf("the run has not finished: these values are stage %s's after %d steps", stage.Name, result.Steps))
	}
	if result.Verdict != nil && !result.Converged {
		doubts = append(doubts, "this solution fails its verdict: "+result.Fault)
	}
	p.Warnings = append(doubts, p.Warnings...)
	return p, nil
}

func (s *Solution) predictor(stage *experiments.Stage, result *StageResult, mode int) (*predict.Predictor, error) {
	if p := s.latest.Load(); p != nil && p.stage == stage.Name && p.mode == mode {
		return p.Predictor, nil
	}
	model, err := s.Model(stage.Name)
	if err == nil && mode != 0 {
		model, err = withMode(model, stage.Problem, mode)
	}
	if err != nil {
		return nil, err
	}
	answer := predict.Answer{Model: model, Problem: stage.Problem, EstimatedError: math.NaN(), Units: s.Experiment.Units}
	if result.Verdict != nil {
		answer.EstimatedError = result.EstimatedError
	}
	p, err := predict.New(answer)
	if err == nil && result.Status == Finished {
		s.latest.Store(&predictor{p, stage.Name, mode})
	}
	return p, err
}

// History returns the record of the run's training.
func (s *Solution) History() (*rundir.History, error) { return rundir.ReadHistory(s.Dir) }

// Log returns the run's log: each decision that training made, a line each, after its time.
func (s *Solution) Log() (string, error) {
	text, err := os.ReadFile(filepath.Join(s.Dir, rundir.LogFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(text), err
}
