package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/stages"
)

// Opinion compares a run's answer with an independent solution of the same problem.
type Opinion struct {
	Difference Score   // The answer, scored with the second solution as its reference.
	Accept     float64 // The largest NRMSE of the Difference that passes.
	First      *Result
	Second     *Result

	// Fallback says why this opinion is not from the other kind of model, and is empty if it is.
	Fallback string
	// Other is the opinion of the other kind, if that gave one and it does not decide.
	Other *Opinion
}

// Digits returns to how many digits of its variation the second solution confirms the run's worst field.
func (o *Opinion) Digits() int {
	const most = 15
	if !(o.Difference.NRMSE < 1) {
		return 0
	}
	return int(min(-math.Log10(o.Difference.NRMSE), most))
}

// Verify solves the problem of a finished run's last stage again, from nothing, with the other kind of model: patches
// for a network's run, and a network for one of patches. Errors that the two do not share show as their difference.
// Where that kind cannot serve, fails, or is far less accurate than the run, the run's own kind decides: on other boxes,
// or with another seed and a network of another size.
//
// The solves live in the run's folder "verify", resume like any run, and ignore o.Out. o.TimeLimit bounds a network that
// checks patches, and is chosen unless given. If the two differ by more than the experiment accepts, or patches find a
// condition missing, Verify returns the Opinion with a *Failure.
func Verify(ctx context.Context, dir string, o Options) (*Opinion, error) {
	s, err := Open(dir)
	if err != nil {
		return nil, err
	}
	if s.Result.Status != Finished {
		return nil, pde.Invalid("%s has not finished: run the experiment again first", dir)
	}
	if err := cmp.Or(CheckBackend(o.Backend), checkTimeLimit(o.TimeLimit)); err != nil {
		return nil, err
	}
	v := &verifier{Solution: s, first: &s.Experiment.Stages[len(s.Experiment.Stages)-1]}
	if v.model, err = s.Model(v.first.Name); err != nil {
		return nil, err
	}
	o.Out, o.Redo = filepath.Join(dir, "verify"), true
	s.Result.Model = v.model.Kind() // The first release did not record it.
	var other *Opinion
	var why string
	if unsuited := stages.Unsuited(v.first.Problem); unsuited != "" && v.model.Patches == nil {
		why = "patches cannot serve, since the problem " + unsuited
	} else if v.first.Problem.Modes() > 0 {
		why = "a network finds no list of modes"
	} else {
		if other, why, err = v.askOtherKind(ctx, o); err != nil {
			return nil, err
		}
		if v.undetermined {
			return other, &Failure{"patches find that " + other.Second.Fault + "\n" + other.Second.Advice}
		}
		if why == "" {
			return other, other.err()
		}
		o.Out = filepath.Join(o.Out, "fallback")
	}
	if o.Note != nil {
		o.Note("verify: " + why)
	}
	o.Began, o.TimeLimit = time.Time{}, 0
	own, err := v.ask(ctx, sameKind(v.first, v.model), o)
	if err != nil {
		return nil, err
	}
	if other != nil && other.Second.Converged && other.agrees() && !own.Second.Converged { // A rough opinion beats a failed one.
		return other, nil
	}
	own.Fallback, own.Other = why, other
	return own, own.err()
}

// verifier gets opinions on a run.
type verifier struct {
	*Solution
	first *experiments.Stage
	model *models.Model

	undetermined bool // Patches have found a condition missing, which the run's network cannot make up for.
}

// askOtherKind returns the opinion of the other kind of model, if it can give one, and why that does not decide, if so.
func (v *verifier) askOtherKind(ctx context.Context, o Options) (_ *Opinion, why string, _ error) {
	second, name := secondStage(v.first), "a network"
	if v.model.Patches != nil {
		// It is there to find what patches are blind to. Other boxes confirm the later digits sooner.
		second.Model.Kind, second.Choice = models.MLP, "a network, since the run has patches"
		second.Tolerance = max(second.Tolerance, min(networkTolerance, second.Accept/100))
		o.TimeLimit = cmp.Or(o.TimeLimit, min(max(time.Duration(networkTimes*v.Result.Seconds*float64(time.Second)), leastNetworkTime), mostNetworkTime))
	} else {
		second.Model.Kind, second.Choice, name, o.TimeLimit = models.Patched, "patches, since the run has a network", "patches", 0
		second.SecondOpinion = true // Its verdict has had the usual boxes.
	}
	second.Settings["model.kind"] = second.Model.Kind
	opinion, err := v.ask(ctx, second, o)
	if _, refused := errors.AsType[*pde.InputError](err); refused && !errors.Is(err, errOccupied) {
		return nil, fmt.Sprintf("%s cannot serve: %v", name, err), nil
	} else if err != nil {
		return nil, "", err
	}
	return opinion, opinion.doubt(), nil
}

// ask solves a stage in o.Out, and compares the run with that.
func (v *verifier) ask(ctx context.Context, second experiments.Stage, o Options) (_ *Opinion, err error) {
	if rundir.IsSweep(o.Out) {
		return nil, occupied(o.Out)
	}
	opinion := &Opinion{Accept: v.first.Accept, First: v.Result}
	e := &experiments.Experiment{Name: v.Result.Name, Title: v.Result.Title, Problem: v.first.Problem, Stages: []experiments.Stage{second}}
	r := &runner{Options: o, experiment: e, admit: admitSecond,
		conclude: func(ctx context.Context, r *runner, result *Result) error {
			v.undetermined = v.model.Patches == nil && result.Model == models.Patched && lacksCondition(e.Problem, r.checkpoint.Stages[0].State.Outcome)
			return opinion.compare(ctx, r, result, v.model)
		}}
	opinion.Second, err = r.run(ctx)
	// A second solution that fails its own verdict still has something to say.
	if _, failed := errors.AsType[*Failure](err); err != nil && !failed {
		return nil, err
	}
	return opinion, nil
}

// A network that checks patches stops at networkTolerance, or after networkTimes as long as they took, within bounds.
const (
	networkTolerance                  = 1e-6
	networkTimes                      = 10
	leastNetworkTime, mostNetworkTime = 20 * time.Second, 5 * time.Minute
)

// doubt says why an opinion of the other kind should not decide, or nothing.
func (o *Opinion) doubt() string {
	const (
		farLess = 100
		// How many times its estimate a solution may be wrong. A poor network's runs low, where it is blind.
		patchesSlack, networkSlack = 10, 1000
	)
	own, run, difference := o.Second.EstimatedError, o.First.EstimatedError, o.Difference.NRMSE
	subject, slack := "the network is", float64(networkSlack)
	if o.Second.Model == models.Patched {
		subject, slack = "the patches are", patchesSlack
	}
	switch {
	case !o.Second.Converged && o.Second.Model == models.Patched:
		return "the patches fail their own verdict: " + o.Second.Fault
	case !o.Second.Converged: // Its fault might blame conditions that the run has met.
		return fmt.Sprintf("the network fails its own verdict, with an estimated error of %.1e", own)
	case o.agrees() && min(own, difference) > max(farLess*run, 10*o.First.Tolerance):
		return fmt.Sprintf("%s far less accurate than the run, with an estimated error of %.1e", subject, own)
	case !o.agrees() && own > run && slack*own > difference:
		return fmt.Sprintf("%s less accurate than the run, with an estimated error of %.1e, and may be what differs", subject, own)
	}
	return ""
}

func (o *Opinion) agrees() bool { return o.Difference.NRMSE <= o.Accept }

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

var errOccupied = pde.Invalid("holds other work, and verify keeps its second solve there: move it")

func occupied(dir string) error { return fmt.Errorf("%s %w", dir, errOccupied) }

// secondStage returns one that solves the first's problem from nothing, with a model that is yet to be chosen.
func secondStage(first *experiments.Stage) experiments.Stage {
	return experiments.Stage{
		Stage: stages.Stage{Name: "verify", Kind: stages.Pretrain, Problem: first.Problem, Automatic: true, Final: true,
			Accept: first.Accept, Tolerance: first.Tolerance,
			Seed: first.Seed + 1<<32}, // Far from any seed in a sweep.
		Reference: first.Reference,
		Settings:  map[string]string{firstSettings: key(first.Settings, "")},
	}
}

// sameKind returns a second stage whose model is of the first's kind, and shares as little else with it as it can.
func sameKind(first *experiments.Stage, m *models.Model) experiments.Stage {
	second := secondStage(first)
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
func (o *Opinion) compare(ctx context.Context, r *runner, result *Result, m *models.Model) error {
	problem := r.experiment.Problem
	second, err := rundir.ReadModel(r.Out, result.ModelChecksum) // After a time limit the checkpoint has another.
	if err != nil {
		return err
	}
	if len(second.Modes()) > 0 {
		return o.compareModes(ctx, r, m, second)
	}
	// They agree at times that neither has reached, and differ at those that only one has.
	points := problem.SampleFields(finalPoints, 1)
	byFirst, bySecond := m.Reached(problem, points), second.Reached(problem, points)
	var kept []int
	var both []bool
	for i := range byFirst {
		if byFirst[i] || bySecond[i] {
			kept, both = append(kept, i), append(both, byFirst[i] && bySecond[i])
		}
	}
	y := &yardstick{problem: problem, points: points.Take(kept)}
	for field := range problem.Declared() {
		y.fields = append(y.fields, field)
	}
	if y.values, err = y.measure(ctx, r.host, second); err != nil {
		return err
	}
	got, err := y.measure(ctx, r.host, m)
	if err != nil {
		return err
	}
	for i, natural := range r.checkpoint.Stages[0].State.Sizes[:len(y.fields)] {
		for j, point := range kept {
			if !bySecond[point] {
				y.values[i][j] = got[i][j]
			}
		}
		shared := y.existing(i, both, got[i], y.values[i])
		y.sizes = append(y.sizes, solutionVariation(shared[0], shared[1], natural.Scale))
	}
	o.Difference = *y.compare(got, both)
	return nil
}

// lacksCondition says that patches were abandoned for what neither data nor a network's smoothness may settle.
func lacksCondition(p *pde.Problem, o *stages.Outcome) bool {
	return o != nil && o.Abandoned &&
		!slices.ContainsFunc(p.Terms, func(t pde.Term) bool { return t.Kind == pde.Data })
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
	if o.agrees() {
		return nil
	}
	advice := "Both pass their own verdicts, so the problem may have more than one solution: look for a missing condition."
	switch patched := o.First.Model == models.Patched; {
	case !o.First.Converged:
		advice = "The run fails its own verdict: " + o.First.Fault
	case !o.Second.Converged:
		advice = "The second fails its own verdict, so it may be the wrong one: " + o.Second.Fault
	case patched != (o.Second.Model == models.Patched):
		advice += " If there is none, the network is the likelier to be wrong."
	}
	return &Failure{fmt.Sprintf("the two solutions differ by %.1e, and accept is %g.\n%s", o.Difference.NRMSE, o.Accept, advice)}
}
