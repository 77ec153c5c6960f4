package run

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/stages"
	"github.com/gopinn/gopinn/xla"
)

// tryReport ends a run with its report, unless the one that is there is up to date. The results are safe by now, so
// a failure is only a warning.
func (r *runner) tryReport(result *Result) {
	if result == nil || !r.working && rundir.Newest(r.Out, rundir.ReportFile, rundir.ResultFile, rundir.ExperimentFile) {
		return
	}
	s := &Solution{Dir: r.Out, Experiment: r.experiment, Result: result}
	WarnOfReport(r.tell, r.Out, WriteReport(s))
}

// WarnOfReport tells the user that the report of a run or a sweep could not be written, unless err is nil.
func WarnOfReport(note func(string), dir string, err error) {
	if err != nil {
		note(fmt.Sprintf("warning: could not draw the report, which `gopinn report %s` tries again: %v", dir, err))
	}
}

// WriteReport writes the report.html of a run. If it cannot read a model, it writes the rest and returns the error too.
func WriteReport(s *Solution) (err error) {
	defer xla.Recover(&err)
	r := s.Result
	run := &report.Run{Experiment: s.Experiment, Status: string(r.Status), Error: r.Error, Backend: r.Backend, Seconds: r.Seconds}
	if run.History, err = s.History(); err != nil {
		return err
	}
	if run.Log, err = s.Log(); err != nil {
		return err
	}
	var damage error
	for i, result := range r.Stages {
		stage := result.forReport()
		stage.Stage = &s.Experiment.Stages[i]
		stage.Load = func() (*models.Model, error) {
			m, err := s.Model(result.Name)
			if result.Status == Finished { // A stage that has only begun may have saved nothing.
				damage = errors.Join(damage, err)
			}
			return m, err
		}
		run.Stages = append(run.Stages, stage)
	}
	text, err := run.HTML()
	if text != nil {
		err = errors.Join(err, rundir.WriteFile(filepath.Join(s.Dir, rundir.ReportFile), text))
	}
	return errors.Join(err, damage)
}

func (r StageResult) forReport() report.Stage {
	s := report.Stage{Begun: r.Status != Pending, Finished: r.Status == Finished, Seconds: r.Seconds,
		NRMSE: math.NaN(), RelL2: math.NaN(), L1: math.NaN(), Unknowns: r.Unknowns,
		Outcome: stages.Outcome{Steps: r.Steps, Loss: r.Loss, Stopped: r.Stopped, Parameters: r.Parameters, Trainable: r.Trainable}}
	if r.Score != nil {
		s.NRMSE, s.RelL2, s.L1 = r.NRMSE, r.RelL2, r.L1
	}
	if v := r.Verdict; v != nil {
		s.Verdict = &stages.Verdict{Passed: v.Converged, EstimatedError: v.EstimatedError, Tolerance: v.Tolerance, Sensitivity: v.Sensitivity,
			StandardErrors: v.StandardErrors, Fault: v.Fault, Advice: v.Advice}
	}
	for _, values := range r.Singular {
		s.Singular = append(s.Singular, stages.SingularValues(values))
	}
	return s
}
