package run

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/stages"
)

// Opinion compares a run's answer with an independent solution of the same problem.
type Opinion struct {
	Difference Score   // The answer, scored with the second solution as its reference.
	Accept     float64 // The largest NRMSE of the Difference that passes.
	First      *Result
	Second     *Result
}

// Verify solves the problem of a finished run's last stage again, from nothing, with the default strategy: on other
// patches, or with another seed and a network of another size. Errors that the two do not share show as their difference.
//
// The second solve lives in the run's folder "verify", resumes like any run, and ignores o.Out and o.TimeLimit. If the
// two differ by more than the experiment accepts, Verify returns the Opinion with a *Failure.
func Verify(ctx context.Context, dir string, o Options) (*Opinion, error) {
	s, err := Open(dir)
	if err != nil {
		return nil, err
	}
	if s.Result.Status != Finished {
		return nil, pde.Invalid("%s has not finished: run the experiment again first", dir)
	}
	first := &s.Experiment.Stages[len(s.Experiment.Stages)-1]
	model, err := s.Model(first.Name)
	if err != nil {
		return nil, err
	}
	second := &experiments.Experiment{Name: s.Result.Name, Title: s.Result.Title, Problem: first.Problem,
		Stages: []experiments.Stage{secondStage(first, model)}}
	opinion := &Opinion{Accept: first.Accept, First: s.Result}
	o.Out, o.Redo, o.TimeLimit = filepath.Join(dir, "verify"), true, 0
	if rundir.IsSweep(o.Out) {
		return nil, occupied(o.Out)
	}
	r := &runner{Options: o, experiment: second, admit: admitSecond,
		conclude: func(ctx context.Context, r *runner) error { return opinion.compare(ctx, r, model) }}
	opinion.Second, err = r.run(ctx)
	// A second solution that fails its own verdict still has something to say.
	if _, failed := errors.AsType[*Failure](err); err != nil && !failed {
		return nil, err
	}
	return opinion, opinion.err()
}

// firstSettings is the setting that ties a second solve to its run. No experiment has it.
const firstSettings = "the run's settings"

// admitSecond refuses a folder that holds any run but a second solve, which writes no experiment.toml.
func admitSecond(r *runner) error {
	c, _, _ := rundir.ReadCheckpoint(r.Out) // The runner deals with damage.
	if r.dir.HasInputs() || c != nil && slices.ContainsFunc(c.Stages, func(s *rundir.Stage) bool { return s.Settings[firstSettings] == "" }) {
		return occupied(r.Out)
	}
	return nil
}

func occupied(dir string) error {
	return pde.Invalid("%s holds other work, and verify keeps its second solve there: move it", dir)
}

func secondStage(first *experiments.Stage, m *models.Model) experiments.Stage {
	second := experiments.Stage{
		Stage: stages.Stage{Name: "verify", Kind: stages.Pretrain, Problem: first.Problem, Automatic: true, Final: true,
			Accept: first.Accept, Tolerance: first.Tolerance,
			Seed: first.Seed + 1<<32}, // Far from any seed in a sweep.
		Reference: first.Reference,
		Settings:  map[string]string{firstSettings: key(first.Settings, "")},
	}
	if m.Patches != nil {
		second.Model.Kind, second.SecondOpinion, second.Choice = models.Patched, true, "patches, on other boxes than the run's"
		return second
	}
	if m.HasWaves() { // No network could follow them.
		second.AnyKind = true
		return second
	}
	second.Model = models.Spec{Kind: first.Model.Kind, Scales: first.Model.Scales, Features: first.Model.Features}.ForNetwork()
	for _, width := range m.Networks[0].Hidden() {
		other := max(width+width/4, 12+width/4)
		if width > 32 { // A wider one would be slow.
			other = width * 3 / 4
		}
		second.Model.Hidden = append(second.Model.Hidden, other)
	}
	second.Settings["model.hidden"] = fmt.Sprint(second.Model.Hidden)
	return second
}

// compare scores a model against the answer of the finished run r.
func (o *Opinion) compare(ctx context.Context, r *runner, m *models.Model) error {
	problem := r.experiment.Problem
	second, err := r.checkpoint.Stages[0].Model(r.Out)
	if err != nil {
		return err
	}
	// They agree at times that neither has reached, and differ at those that only one has.
	points := problem.Domain.Sample(finalPoints, 1)
	byFirst, bySecond := m.Reached(problem, points), second.Reached(problem, points)
	var kept []int
	var both []bool
	for i := range byFirst {
		if byFirst[i] || bySecond[i] {
			kept, both = append(kept, i), append(both, byFirst[i] && bySecond[i])
		}
	}
	y := &yardstick{problem: problem, points: points.Take(kept)}
	for field := range problem.Fields {
		y.fields = append(y.fields, field)
	}
	if y.values, err = y.measure(ctx, r.host, second); err != nil {
		return err
	}
	got, err := y.measure(ctx, r.host, m)
	if err != nil {
		return err
	}
	for i, natural := range r.checkpoint.Stages[0].State.Sizes {
		for j, point := range kept {
			if !bySecond[point] {
				y.values[i][j] = got[i][j]
			}
		}
		shared := expr.Points{X: [][]float64{got[i], y.values[i]}}.Keep(both).X
		y.sizes = append(y.sizes, solutionVariation(shared[0], shared[1], natural.Scale))
	}
	o.Difference = *y.compare(got, both)
	return nil
}

// solutionVariation returns how much a field varies, from two solutions. If the field is constant they vary only by their
// errors, and its natural size stands in.
func solutionVariation(first, second []float64, natural float64) float64 {
	const flat = 1e-3 // A tenth of the default accept.
	if size := max(stat.PopStdDev(first, nil), stat.PopStdDev(second, nil)); size > flat*natural {
		return size
	}
	return natural
}

func (o *Opinion) err() error {
	if o.Difference.NRMSE <= o.Accept {
		return nil
	}
	advice := "Both pass their own verdicts, so the problem may have more than one solution: look for a missing condition."
	switch {
	case !o.First.Converged:
		advice = "The run fails its own verdict: " + o.First.Fault
	case !o.Second.Converged:
		advice = "The second fails its own verdict, so it may be the wrong one: " + o.Second.Fault
	}
	return &Failure{fmt.Sprintf("the two solutions differ by %.1e, and accept is %g.\n%s", o.Difference.NRMSE, o.Accept, advice)}
}
