package sweep

import (
	"context"
	"errors"
	"math"
	"path/filepath"

	"github.com/gopinn/gopinn/internal/interrupt"
	"github.com/gopinn/gopinn/internal/run"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/xla"
)

func (s *Result) tryReport(ctx context.Context, note func(string)) {
	run.TryReport(ctx, interrupt.Grace, s.Dir, s.draw, note)
}

// WriteReport writes the report.html of a sweep.
func WriteReport(s *Result) error {
	text, err := s.draw()
	return errors.Join(err, run.SaveReport(s.Dir, text))
}

func (s *Result) draw() (text []byte, err error) {
	defer xla.Recover(&err)
	sweep := &report.Sweep{Title: s.Title, Keys: s.Keys, Unknowns: s.Unknowns(), Outputs: s.Outputs()}
	for _, m := range s.Members {
		dir := filepath.Join(s.Dir, m.Folder)
		member := report.Member{Values: m.Values, Folder: m.Folder, Report: rundir.Newest(dir, rundir.ReportFile), Status: string(m.Status()),
			Error: m.Error, EstimatedError: math.NaN(), NRMSE: math.NaN(), RelL2: math.NaN(), Seconds: math.NaN(),
			History: func() (*rundir.History, error) { return rundir.ReadHistory(dir) }}
		if r := m.Result; m.Status() == run.Finished {
			member.Passed, member.EstimatedError, member.Seconds = r.Converged, r.EstimatedError, r.Seconds
			member.Outputs, member.OutputErrors = r.Numbers()
			if member.Unknowns, member.StandardErrors = r.Unknowns, r.StandardErrors; r.Score != nil {
				member.NRMSE, member.RelL2 = r.NRMSE, r.RelL2
			}
		}
		sweep.Members = append(sweep.Members, member)
	}
	return sweep.HTML()
}
