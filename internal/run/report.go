package run

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"time"

	"github.com/gopinn/gopinn/internal/interrupt"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/stages"
	"github.com/gopinn/gopinn/xla"
)

// reportGrace is how long the report of a run that has been told to stop may take to draw.
const reportGrace = time.Second

// tryReport ends a run with its report, unless the one that is there is up to date.
func (r *runner) tryReport(ctx context.Context, result *Result) {
	if result == nil || !r.working && rundir.Newest(r.Out, rundir.ReportFile, rundir.ResultFile, rundir.ExperimentFile) {
		return
	}
	s := &Solution{Dir: r.Out, Experiment: r.experiment, Result: result}
	TryReport(ctx, reportGrace, r.Out, s.draw, r.tell)
}

// TryReport writes the report of a run or a sweep, unless ctx ends and it is not drawn within the grace. The results
// are safe by now, so a failure is only a warning.
func TryReport(ctx context.Context, grace time.Duration, dir string, draw func() ([]byte, error), note func(string)) {
	var text []byte
	var fault error
	err := interrupt.Do(ctx, grace, func() error {
		text, fault = draw()
		return nil
	})
	if err != nil {
		note(fmt.Sprintf("stopped before the report was drawn: `gopinn report %s` draws it", dir))
	} else if err := errors.Join(fault, SaveReport(dir, text)); err != nil {
		note(fmt.Sprintf("warning: could not draw the report, which `gopinn report %s` tries again: %v", dir, err))
	}
}

// SaveReport writes what was drawn, if anything, as the report.html of a run or a sweep.
func SaveReport(dir string, text []byte) error {
	if text == nil {
		return nil
	}
	return rundir.WriteFile(filepath.Join(dir, rundir.ReportFile), text)
}

// WriteReport writes the report.html of a run. If it cannot read a model, it writes the rest and returns the error too.
func WriteReport(s *Solution) error {
	text, err := s.draw()
	return errors.Join(err, SaveReport(s.Dir, text))
}

func (s *Solution) draw() (text []byte, err error) {
	defer xla.Recover(&err)
	r := s.Result
	run := &report.Run{Experiment: s.Experiment, Status: string(r.Status), Error: r.Error, Backend: r.Backend, Seconds: r.Seconds,
		Model: r.Model, TimeLimitReached: r.TimeLimitReached, Outputs: r.Outputs, OutputErrors: r.OutputErrors, Curves: s.curvesForReport}
	if run.History, err = s.History(); err != nil {
		return nil, err
	}
	if run.Log, err = s.Log(); err != nil {
		return nil, err
	}
	if _, answer, _ := s.Stage(""); answer.Degrees != nil {
		run.Model, run.Patches, run.Windows = answer.Describe(), true, answer.Evolution != nil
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
	text, err = run.HTML()
	return text, errors.Join(err, damage)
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
			StandardErrors: v.StandardErrors, Covariance: v.Covariance, Noise: v.Noise, Remarks: v.Remarks, Fault: v.Fault, Advice: v.Advice}
	}
	for _, values := range r.Singular {
		s.Singular = append(s.Singular, stages.SingularValues(values))
	}
	return s
}
