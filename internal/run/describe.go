package run

import (
	"cmp"
	"math"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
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
			result.Model, result.Unknowns, result.Spectrum = s.Model, s.Unknowns, s.Spectrum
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
		describeModel(m, s.Problem).enter(&result)
		result.Parameters, result.Trainable = m.Parameters(), m.Trainable()
		return result
	}
	outcome := record.State.Outcome
	result.Status, result.Steps, result.Stopped = Finished, outcome.Steps, outcome.Stopped
	result.Parameters, result.Trainable = outcome.Parameters, outcome.Trainable
	r.described[s.Name].enter(&result)
	result.Score = r.scores[s.Name]
	result.File, result.Bytes = rundir.StoredPath(record.Stored.Trained), record.Stored.Bytes
	result.SharedFile = rundir.StoredPath(record.Stored.Fixed)
	if result.Evolution != nil {
		result.Evolution.File = record.Stored.Windows
	}
	if s.Final && !needsVerdict(s, record) {
		result.Verdict = verdictOf(*outcome.Verdict, s.Tolerance)
	}
	for _, values := range outcome.Singular {
		result.Singular = append(result.Singular, SingularValues(values))
	}
	return result
}

// modelFacts is what a result says of a model, which need not stay in memory.
type modelFacts struct {
	kind      string
	unknowns  map[string]float64
	patches   int
	degrees   []int
	evolution *Evolution
	spectrum  Spectrum
}

func describeModel(m *models.Model, p *pde.Problem) modelFacts {
	facts := modelFacts{kind: m.Kind(), unknowns: m.Unknowns(), spectrum: spectrumOf(m, p)}
	if m.Patches != nil {
		least, greatest := m.Patches.Degrees()
		facts.patches, facts.degrees = m.Patches.Count(), []int{least, greatest}
	}
	if e := m.Evolution(); e != nil && e.Axis < len(p.Domain.Axes) {
		time := p.Domain.Axes[e.Axis]
		facts.evolution = &Evolution{Coordinate: e.Time, Windows: len(e.Windows), Reached: time.Low, Until: time.High}
		if span, some := e.Span(); some {
			facts.evolution.Reached = span.High
		}
	}
	return facts
}

func (f modelFacts) enter(r *StageResult) {
	r.Model, r.Unknowns, r.Patches, r.Degrees = f.kind, f.unknowns, f.patches, f.degrees
	if r.Spectrum = f.spectrum; f.evolution != nil {
		r.Evolution = new(*f.evolution)
	}
}

func (r *runner) writeResult(result *Result) error {
	text, err := rundir.EncodeJSON(result)
	if err != nil {
		return err
	}
	return r.dir.Write(rundir.ResultFile, text)
}
