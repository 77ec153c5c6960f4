package run

import (
	"cmp"
	"math"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/rundir"
)

// result describes the run as it stands.
func (r *runner) result(status Status) *Result {
	e := r.experiment
	result := &Result{Dir: r.Out, Format: rundir.Format, Name: e.Name, Title: e.Title, Status: status,
		Backend: cmp.Or(r.checkpoint.Backend, r.Backend, "auto"), Seconds: r.checkpoint.Seconds,
		Verdict: Verdict{EstimatedError: math.NaN(), Sensitivity: math.NaN()}}
	for i := range e.Stages {
		s := r.stageResult(&e.Stages[i], status)
		if s.Status != Pending {
			result.Model, result.Unknowns = s.Model, s.Unknowns
		}
		result.Stages = append(result.Stages, s)
	}
	if status != Finished {
		return result
	}
	last := result.Stages[len(result.Stages)-1]
	result.Verdict, result.Score = *last.Verdict, last.Score
	for _, s := range result.Stages {
		if result.Converged && s.Verdict != nil && !s.Converged {
			result.Converged, result.Fault, result.Advice = false, "stage "+s.Name+": "+s.Fault, s.Advice
		}
		if s.MissedTolerance() {
			result.ToleranceMet = s.ToleranceMet
		}
	}
	return result
}

func (r *runner) stageResult(s *experiments.Stage, unfinished Status) StageResult {
	result := StageResult{Name: s.Name, Kind: s.Kind, Status: Pending, Loss: math.NaN(), SettingsChecksum: key(s.Settings, "")}
	record := r.checkpoint.Find(s.Name)
	if record == nil {
		return result
	}
	result.Status, result.Steps, result.Seconds, result.Loss = unfinished, record.State.Step, record.Seconds, record.Loss
	if !record.Finished() {
		m := record.State.Model
		result.Model, result.Unknowns, result.Parameters, result.Trainable = m.Kind(), m.Unknowns(), m.Parameters(), len(m.Theta())
		return result
	}
	outcome := record.State.Outcome
	result.Status, result.Steps, result.Stopped = Finished, outcome.Steps, outcome.Stopped
	result.Parameters, result.Trainable = outcome.Parameters, outcome.Trainable
	result.Model, result.Score, result.Unknowns = r.kinds[s.Name], r.scores[s.Name], r.unknowns[s.Name]
	result.File, result.Bytes = rundir.StoredPath(record.Stored.Trained), record.Stored.Bytes
	result.SharedFile = rundir.StoredPath(record.Stored.Fixed)
	if s.Final && !needsVerdict(s, record) {
		result.Verdict = verdictOf(*outcome.Verdict, s.Tolerance)
	}
	for _, values := range outcome.Singular {
		result.Singular = append(result.Singular, SingularValues(values))
	}
	return result
}

func (r *runner) writeResult(result *Result) error {
	text, err := rundir.EncodeJSON(result)
	if err != nil {
		return err
	}
	return r.dir.Write(rundir.ResultFile, text)
}
