package gopinn

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/stages"
	"github.com/gopinn/gopinn/xla"
)

// Report writes report.html for the run or the sweep in dir, as it stands, and returns the file's path.
// If it cannot read a model, it writes the rest of the page and returns the error too.
func Report(dir string) (path string, err error) {
	path = filepath.Join(dir, rundir.ReportFile)
	if isSweep(dir) {
		sweep, err := OpenSweep(dir)
		if err != nil {
			return "", err
		}
		return path, sweep.writeReport()
	}
	s, err := Open(dir)
	if err != nil {
		return "", err
	}
	return path, s.writeReport()
}

// tryReport ends a run with its report, unless the one that is there is up to date. The results are safe by now, so
// a failure is only a warning.
func (r *runner) tryReport(result *Result) {
	if result == nil || !r.working && newest(r.Out, rundir.ReportFile, rundir.ResultFile, rundir.ExperimentFile) {
		return
	}
	s := &Solution{Dir: r.Out, Experiment: r.experiment, Result: result}
	warnOfReport(r.tell, r.Out, s.writeReport())
}

func (s *SweepResult) tryReport(note func(string)) { warnOfReport(note, s.Dir, s.writeReport()) }

func warnOfReport(note func(string), dir string, err error) {
	if err != nil {
		note(fmt.Sprintf("warning: could not draw the report: %v; `gopinn report %s` tries again", err, dir))
	}
}

// newest reports whether a file of dir exists and is no older than the others.
func newest(dir, name string, others ...string) bool {
	file, err := os.Stat(filepath.Join(dir, name))
	if err != nil {
		return false
	}
	for _, name := range others {
		if other, err := os.Stat(filepath.Join(dir, name)); err != nil || other.ModTime().After(file.ModTime()) {
			return false
		}
	}
	return true
}

func writePage(dir string, html func() ([]byte, error)) error {
	text, err := html()
	if err != nil {
		return err
	}
	return rundir.WriteFile(filepath.Join(dir, rundir.ReportFile), text)
}

func (s *Solution) writeReport() (err error) {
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
	err = writePage(s.Dir, run.HTML)
	return errors.Join(err, damage)
}

func (r StageResult) forReport() report.Stage {
	s := report.Stage{Begun: r.Status != Pending, Finished: r.Status == Finished, Seconds: r.Seconds,
		RelL2: math.NaN(), L1: math.NaN(), Unknowns: r.Unknowns,
		Outcome: stages.Outcome{Steps: r.Steps, Loss: r.Loss, Stopped: r.Stopped, Parameters: r.Parameters, Trainable: r.Trainable}}
	if r.Score != nil {
		s.RelL2, s.L1 = r.RelL2, r.L1
	}
	if v := r.Verdict; v != nil {
		s.Verdict = &stages.Verdict{Passed: v.Converged, EstimatedError: v.EstimatedError, Sensitivity: v.Sensitivity,
			StandardErrors: v.StandardErrors, Fault: v.Fault, Advice: v.Advice}
	}
	for _, values := range r.Singular {
		s.Singular = append(s.Singular, stages.SingularValues(values))
	}
	return s
}

func (s *SweepResult) writeReport() error {
	sweep := &report.Sweep{Title: s.Title, Keys: s.Keys, Unknowns: s.Unknowns()}
	for _, m := range s.Members {
		dir := filepath.Join(s.Dir, m.Folder)
		member := report.Member{Values: m.Values, Folder: m.Folder, Report: newest(dir, rundir.ReportFile), Status: string(m.Status()),
			Error: m.Error, EstimatedError: math.NaN(), RelL2: math.NaN(), Seconds: math.NaN(),
			History: func() (*History, error) { return rundir.ReadHistory(dir) }}
		if r := m.Result; m.Status() == Finished {
			member.Passed, member.EstimatedError, member.Seconds = r.Converged, r.EstimatedError, r.Seconds
			if member.Unknowns, member.StandardErrors = r.Unknowns, r.StandardErrors; r.Score != nil {
				member.RelL2 = r.RelL2
			}
		}
		sweep.Members = append(sweep.Members, member)
	}
	return writePage(s.Dir, sweep.HTML)
}
