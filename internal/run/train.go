package run

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"time"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/interrupt"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/stages"
	"github.com/gopinn/gopinn/xla"
)

// complete does whatever a stage still lacks: its training, its verdict, its score.
func (r *runner) complete(ctx context.Context, s *experiments.Stage) (err error) {
	record := r.checkpoint.Find(s.Name)
	if record == nil {
		if record, err = r.begin(ctx, s); err != nil {
			return err
		}
	}
	switch {
	case !record.Finished():
		return r.train(ctx, s, record)
	case needsVerdict(s, record):
		return r.judge(ctx, s, record)
	}
	return nil
}

func needsVerdict(s *experiments.Stage, record *rundir.Stage) bool {
	return s.Final && (record.State.Outcome.Verdict == nil || record.Accept != s.Accept || !maps.Equal(record.Outputs, outputTexts(s)))
}

func (r *runner) begin(ctx context.Context, s *experiments.Stage) (record *rundir.Stage, err error) {
	record = &rundir.Stage{Name: s.Name, Settings: s.Settings, Source: r.sourceKey(s), Loss: math.NaN()}
	var source *models.Model
	if s.FromRun != "" {
		source = r.imports[s.Name].model
		record.Imported, err = r.dir.Import(s.Name, source)
	} else if s.From != "" {
		// Always from the disk, so that it is the same model whether or not the run was stopped in between.
		if source, err = r.checkpoint.Find(s.From).Model(r.Out); err == nil {
			restoreDomain(source, findStage(r.experiment, s.From))
		}
	}
	if err != nil {
		return nil, err
	}
	state, err := interrupt.Value(ctx, func() (*stages.State, error) { return stages.Begin(&s.Stage, source) })
	if err != nil {
		return nil, err
	}
	for i := range s.Problem.Terms {
		if t := &s.Problem.Terms[i]; s.Problem.Sample(t, 1, 0).Len() == 0 {
			r.note("%s: %s is left out, since it lies outside the stage's domain", s.Name, t.Label())
		}
	}
	r.announceKind(s, source, state)
	record.State = *state
	r.checkpoint.Stages = append(r.checkpoint.Stages, record)
	return record, nil
}

// announceKind says which kind of model a stage has begun with, and why.
func (r *runner) announceKind(s *experiments.Stage, source *models.Model, begun *stages.State) {
	lines := append([]string{s.Choice, s.Unused}, s.Problem.Remarks()...)
	switch {
	case source != nil && source.Patches != nil:
		lines[0] = "a fresh network, which the patches of " + s.From + s.FromRun + " teach"
	case s.BeginsWithPatches() && begun.Model.Patches == nil:
		lines[0] = "a network, since patches cannot tile this problem"
	}
	for _, text := range lines {
		if text != "" {
			r.note("%s: %s", s.Name, text)
		}
	}
}

// restoreDomain gives a model the domain of the stage that trained it, which format 1 did not record.
func restoreDomain(m *models.Model, trainedBy *experiments.Stage) {
	m.Domain = models.Bounds(trainedBy.Problem.Domain)
}

func (r *runner) train(ctx context.Context, s *experiments.Stage, record *rundir.Stage) error {
	if record.State.Step > 0 {
		r.note("%s: resuming from step %d", s.Name, record.State.Step)
	}
	w := &watcher{runner: r, ctx: r.limit.training, stage: s, record: record, offset: record.Seconds - r.seconds(),
		yardstick: newYardstick(s, r.experiment.Problem.Domain, historyPoints)}
	switch err := stages.Train(w.ctx, r.backend, &s.Stage, &record.State, w); {
	case interrupted(w.ctx, err):
		return cmp.Or(w.save(), ctx.Err(), errTimeLimit)
	case err != nil:
		return err
	}
	err := r.store(ctx, s, record)
	if !record.Finished() {
		return err
	}
	return cmp.Or(w.save(), err)
}

// store moves the model of a stage that has ended from its state to the disk, and scores it.
func (r *runner) store(ctx context.Context, s *experiments.Stage, record *rundir.Stage) error {
	model := record.State.Model
	stored, err := r.dir.Store(s.Name, model)
	if err != nil {
		return err
	}
	record.Stored, record.State.Model, record.Accept, record.Loss = stored, nil, s.Accept, record.State.Outcome.Loss
	record.Outputs = outputTexts(s)
	return r.assess(ctx, s, model)
}

// judge gives a new verdict on a finished stage.
func (r *runner) judge(ctx context.Context, s *experiments.Stage, record *rundir.Stage) (err error) {
	state, outcome := record.State, *record.State.Outcome
	outcome.Verdict, state.Outcome = nil, &outcome
	if state.Model, err = record.Model(r.Out); err != nil {
		return err
	}
	if err := stages.Judge(ctx, r.backend, &s.Stage, &state); err != nil {
		return err
	}
	r.announceBackend()
	if refined, err := r.refineFor(ctx, s, record, &state); refined || err != nil {
		return err
	}
	record.State.Outcome, record.Accept, record.Outputs = state.Outcome, s.Accept, outputTexts(s)
	r.note("%s: judged again, with accept = %g", s.Name, s.Accept)
	return nil
}

// assess notes what result.json says of a finished stage's model. No checkpoint holds it, so a new reference takes effect.
func (r *runner) assess(ctx context.Context, s *experiments.Stage, m *models.Model) error {
	r.described[s.Name] = describeModel(m, s.Problem)
	y, err := interrupt.Value(ctx, func() (y *yardstick, err error) {
		defer xla.Recover(&err)
		return finalYardstick(s), nil
	})
	if err == nil {
		r.scores[s.Name], err = y.score(ctx, r.host, m)
	}
	return err
}

// watcher follows one stage's training: it writes the history, the log and the checkpoints.
type watcher struct {
	*runner
	ctx       context.Context
	stage     *experiments.Stage
	record    *rundir.Stage
	yardstick *yardstick
	offset    float64 // The stage's seconds, less the run's.
	pace      pace
}

// Note writes a line of the log.
func (w *watcher) Note(text string) {
	w.announceBackend()
	w.note("%s: %s", w.stage.Name, text)
}

// Detail writes a line of the log, and does not show it.
func (w *watcher) Detail(text string) { w.log(w.stage.Name + ": " + text) }

// Step writes a row of the history, and a checkpoint when one is due.
func (w *watcher) Step(p stages.Progress) error {
	w.announceBackend()
	w.checkpoint.Backend = w.announced.Name
	model := w.record.State.Model
	row := rundir.Row{Stage: w.stage.Name, Step: p.Step, Seconds: w.seconds(), Loss: p.Loss, RelL2: math.NaN(), Terms: p.Terms}
	if score, err := w.yardstick.score(w.ctx, w.host, model); err != nil {
		return err
	} else if score != nil {
		row.RelL2 = score.RelL2
	}
	if err := errors.Join(w.logErr, w.history.Add(row)); err != nil {
		return err
	}
	w.limit.stepped()
	w.record.Rows++
	w.record.Loss = p.Loss
	if w.Progress != nil {
		w.Progress(Progress{Stage: row.Stage, Kind: w.stage.Kind, Step: p.Step, Seconds: row.Seconds, Loss: p.Loss,
			Terms: p.Terms, HeldOut: p.HeldOut, RelL2: row.RelL2, Unknowns: model.Unknowns(),
			Coordinate: p.Coordinate, Reached: p.Reached, Until: p.Until, SecondsLeft: w.pace.left(row.Seconds, p)})
	}
	if time.Since(w.saved) < w.CheckpointEvery {
		return nil
	}
	return w.save()
}

// save writes a checkpoint: after the rows that it counts, and before the result that describes it.
func (w *watcher) save() error {
	w.checkpoint.Seconds = w.seconds()
	w.record.Seconds = w.checkpoint.Seconds + w.offset
	if err := w.history.Sync(); err != nil {
		return err
	}
	if err := w.dir.Save(w.checkpoint); err != nil {
		return err
	}
	err := w.writeResult(w.result(Running))
	w.saved = time.Now()
	return err
}
