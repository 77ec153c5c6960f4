package stages

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/memory"
	"github.com/gopinn/gopinn/internal/patches"
	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/internal/windows"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// PatchState is the part of a State that patches need while they are refined.
type PatchState struct {
	Last     patches.Step
	Reviewed int // The last step that the policy saw.
	Memory   adapt.PatchMemory
}

// BeginsWithPatches says that the stage asks for patches, or leaves the choice open and is suited by them.
func (st *Stage) BeginsWithPatches() bool {
	return st.Kind == Pretrain && (st.Model.Kind == models.Patched || st.AnyKind && Unsuited(st.Problem) == "")
}

// Unsuited says what in a problem calls for a network, if anything.
func Unsuited(p *pde.Problem) string {
	why := windows.Unsuited(p)
	if why == "" || p.Domain.Time() >= 0 && patches.Check(p) != nil {
		return why
	}
	return patches.Unsuited(p)
}

func (s *State) beginPatches(st *Stage) (err error) {
	if st.Marches() {
		return s.beginWindows(st)
	}
	s.Sizes = scales.Fields(st.Problem, scales.FirstGuesses(st.Problem))
	s.Patches = &PatchState{Memory: adapt.NewPatchMemory()}
	if s.Model, err = patches.Start(st.Problem, s.Sizes, st.SecondOpinion); err == nil && st.seeksModes() {
		s.Model.Spectrum = &models.Spectrum{}
	}
	return err
}

// refiner is the learner of patches. It reviews after every step.
type refiner struct {
	*State
	*PatchState
	stage  *Stage
	solver solver
	policy adapt.Patches

	// What has been measured of the present model, if anything.
	assessed *patches.Assessment
	examined *estimate.Measurements
}

func newRefiner(b *xla.Backend, st *Stage, s *State) (learner, error) {
	solver, err := newSolver(b, st, s)
	if err != nil {
		return nil, err
	}
	room, _ := memory.Limit()
	policy := adapt.Patches{Tolerance: st.Tolerance, MayHandOver: st.mayHandOver() && s.Model.Spectrum == nil, Abandon: st.abandons(), Order: patches.Order(st.Problem), MostBytes: room / 3, LeastWidths: solver.LeastWidths()}
	if st.Problem.HasData() {
		policy.Problem = st.Problem
	}
	return &refiner{State: s, PatchState: s.Patches, stage: st, solver: solver, policy: policy}, nil
}

func (r *refiner) due() (action, error) {
	switch {
	case r.Memory.Why != "":
		return review, nil
	case r.Reported < r.Step:
		return report, nil
	case r.Reviewed < r.Step:
		return review, nil
	}
	return step, nil
}

func (r *refiner) step() (err error) {
	r.forget()
	if r.Model, r.Last, err = r.solver.Step(r.Model, r.Memory.Next); err == nil {
		r.Step++
	}
	return err
}

func (r *refiner) progress() Progress {
	return Progress{Step: r.Step, Loss: r.Last.Loss(), Terms: r.Last.Terms, HeldOut: math.NaN()}
}

func (r *refiner) review() (d adapt.Decision, _ error) {
	o := adapt.PatchObservation{Present: r.Model, Step: r.Last}
	if a := r.assessed; a != nil {
		o.Estimate = &adapt.PatchEstimate{Estimate: adapt.Estimate{Error: a.Error, Score: a.Score(), Undetermined: a.Undetermined()}, Noise: a.Noise, Rounding: a.Rounding, Richer: a.Richer, Indicators: a.Indicators, Cost: a.Cost, Fit: a.Fit, OutputError: a.OutputError}
		o.Estimate.Excess = r.Memory.Stalls > 0 && a.HasExcess()
	}
	if r.examined != nil {
		o.Estimate.Thorough, o.Estimate.Undetermined, o.Estimate.Overdetermined = true, r.examined.Undetermined(), r.examined.Overdetermined()
		o.Estimate.FreeUnknowns = r.examined.FreeUnknowns() != nil
	}
	d, r.Memory = r.policy.Next(o, r.Memory)
	if _, asks := d.Change.(adapt.Request); !asks {
		r.Reviewed = r.Step
	}
	return d, nil
}

func (r *refiner) apply(change adapt.Change) (err error) {
	switch c := change.(type) {
	case adapt.Continue:
	case adapt.EstimateError:
		if r.assessed == nil {
			if r.assessed, err = r.solver.Assess(r.Model, r.Memory.Next.Load); err == nil && r.Memory.Next.Load == 1 {
				err = r.assessed.Aim(adapt.OutputWeight(r.stage.Tolerance))
			}
		}
		if c.Thorough && err == nil {
			_, err = r.examine(context.Background(), estimate.Criteria{})
		}
	case adapt.Refine:
		richer := r.assessed.Richer.Clone()
		if r.assessed.Fit != nil {
			richer.Fit = r.assessed.Fit.Better
		}
		r.forget()
		r.Model, err = r.solver.Refine(richer, c.Patches)
	case adapt.Refit:
		r.forget()
		r.Model, err = r.solver.Refit(c.From, &c.With)
	case adapt.Shoot:
		r.forget()
		r.Model, err = patches.StartShooting(r.stage.Problem, r.Sizes, r.stage.SecondOpinion, c.Slack)
	case adapt.Retreat:
		r.Model = cmp.Or(c.To.Model, r.solver.Restart(r.Model))
	case adapt.End:
		r.Memory.Why = c.Why
	case adapt.Finish:
		if r.Model = cmp.Or(c.With.Model, r.Model); r.assessed != nil && (r.assessed.Richer != r.Model || r.Memory.Next.Load < 1) {
			r.forget()
		}
		if r.Model.Fit != nil { // It keeps the deviations that give its bands.
			if _, err = r.examine(context.Background(), estimate.Criteria{}); err != nil {
				return err
			}
			r.Model = r.assessed.Concluded()
		}
		r.finish(Outcome{Loss: r.Last.Loss(), Stopped: c.Why, Abandoned: c.Abandoned})
	default:
		panic(fmt.Sprintf("patches cannot apply %T", c))
	}
	return err
}

func (r *refiner) examine(context.Context, estimate.Criteria) (_ estimate.Measurements, err error) {
	if r.assessed == nil {
		if r.assessed, err = r.solver.Reassess(r.Model); err != nil {
			return estimate.Measurements{}, err
		}
	}
	if r.examined == nil {
		examined, err := r.solver.Examine(r.assessed)
		r.examined = &examined
		return examined, err
	}
	return *r.examined, nil
}

func (r *refiner) close() {}

func (r *refiner) forget() { r.assessed, r.examined = nil, nil }
