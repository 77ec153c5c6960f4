package stages

import (
	"context"
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// network is the learner of a network. It trains in rounds, within each of which the loss is fixed.
type network struct {
	*State
	*NetworkState
	stage   *Stage
	backend *xla.Backend
	policy  adapt.Network

	sampler       discretise.Sampler // Of the stage's problem, or of as much of its time as has been reached.
	loss, heldOut *losses.Loss       // Nil until the round is opened.
	method        optim.Method
	observed      *adapt.Observation // Nil but during a review.
}

func newNetwork(b *xla.Backend, st *Stage, s *State) *network {
	policy := adapt.Network{
		Optimizers: st.Optimizers, Correctable: len(st.Problem.Unknowns) == 0 && !st.Problem.HasData(), Tolerance: st.Tolerance,
		Fresh: st.Kind == Pretrain || s.taughtByPatches(), KeepTeacher: st.KeepTeacher, Resample: st.Resample, PlainWeights: st.plainWeights(),
		GivenPoints: len(st.Points) > 0,
	}
	if p := st.Problem; st.searches(s) {
		policy.Given, policy.Default, policy.Abandon, policy.Dimensions = st.Model, st.spec(), st.abandons(), st.manyDimensions()
		if discretise.Evolves(p) {
			policy.Time = &p.Domain.Axes[discretise.EvolutionAxis(p)]
		}
	}
	return &network{State: s, NetworkState: s.Network, stage: st, backend: b, policy: policy}
}

// searches says that the stage tries several networks and widens the best. One that patches teach does so where its size
// is left open, since it has no source to take a good one from.
func (st *Stage) searches(s *State) bool {
	return st.Automatic || st.Kind == Adapt && s.taughtByPatches() && st.Model.Hidden == nil
}

// abandons says that a search ends once the conditions prove not to determine the solution, since it could not pass.
func (st *Stage) abandons() bool { return !math.IsInf(st.Accept, 1) }

func (n *network) due() (action, error) {
	if err := n.open(); err != nil {
		return 0, err
	}
	every, stopped := n.policy.Intervals(n.Memory), n.Optim.Stop != optim.Running
	switch {
	case n.Memory.Phase == adapt.Ending:
		return review, nil
	case n.Reported < n.Step && (stopped || n.Step%every.Report == 0):
		return report, nil
	case stopped || n.Step >= n.Memory.Reviewed+every.Review:
		return review, nil
	}
	return step, nil
}

// problem returns the stage's, on as much of its time as has been reached.
func (n *network) problem() *pde.Problem {
	p := n.stage.Problem
	if n.Memory.Reach == 0 {
		return p
	}
	axis := discretise.EvolutionAxis(p)
	a := p.Domain.Axes[axis]
	return p.On(p.Domain.Narrow(axis, a.Low, a.Low+n.Memory.Reach*(a.High-a.Low)))
}

// open puts the round's losses on the device and starts its optimiser, where that has not been done.
func (n *network) open() (err error) {
	if n.loss != nil {
		return nil
	}
	if p := n.problem(); n.sampler.Problem == nil || !slices.Equal(n.sampler.Domain.Axes, p.Domain.Axes) {
		n.sampler = discretise.NewSampler(p)
	}
	settings := n.policy.Optimizer(n.Memory)
	if n.Damping > 0 {
		settings.Damping = n.Damping
	}
	if n.method, err = optim.New(settings); err != nil {
		return err
	}
	n.loss, n.heldOut = n.lossAt(n.Round.Points, n.teacherTerms()...), n.lossAt(n.heldOutPoints())
	if n.runsLM() && n.Memory.Phase != adapt.Ending {
		n.loss.Compile()
	}
	if old := n.Optim; old.Theta == nil {
		n.Optim = n.method.Init(n.loss, n.Model.Theta())
		n.Optim.Step = old.Step
		if old.Square != nil {
			n.Optim.Mean, n.Optim.Square = old.Mean, old.Square
		}
		n.Model.SetTheta(n.Optim.Theta)
	}
	return nil
}

// lossAt returns the loss of the problem's terms at these points, and of any more. The caller frees it.
func (n *network) lossAt(points []expr.Points, more ...losses.Term) *losses.Loss {
	p := n.sampler.Problem
	return losses.New(n.backend, n.Model, p, append(discretise.Terms(p, points, n.Round.Weights), more...), n.stage.Float32)
}

func (n *network) heldOutPoints() []expr.Points {
	return n.sampler.Draw(discretise.Seed(n.stage.Seed, "held out"), n.heldOutCount)
}

func (n *network) heldOutCount(term int) int {
	count := n.Round.Points[term].Len()
	if n.redraws() { // The round's points change, and a resume must hold out the same ones.
		count = n.firstCount(term)
	}
	return min(max(heldOutMultiple*count, fewestHeldOut), mostHeldOut)
}

func (n *network) firstCount(term int) int {
	return n.stage.count(n.sampler.Problem, &n.sampler.Terms[term])
}

func (n *network) close() {
	if n.loss != nil {
		n.loss.Free()
		n.heldOut.Free()
		n.loss, n.heldOut = nil, nil
	}
}

func (n *network) examine(ctx context.Context, criteria estimate.Criteria) (estimate.Measurements, error) {
	n.close()
	estimator := estimate.New(n.backend, discretise.NewSampler(n.stage.Problem), n.Sizes, discretise.Seed(n.stage.Seed, "verdict"))
	own, err := estimator.Assess(n.Model, true)
	if err != nil {
		return own.Measurements, err
	}
	if !n.stage.abandons() {
		return withOutputs(own.Measurements, n.backend.Host(), n.Model, n.stage.Problem)
	}
	witness, err := n.witness(ctx, criteria.Accept)
	if err != nil {
		return own.Measurements, err
	}
	if witness == nil || !witness.Sound() {
		if own.Measurements, err = estimator.Alone(n.Model, own.Measurements); err != nil {
			return own.Measurements, err
		}
	}
	if witness == nil {
		return withOutputs(own.Measurements, n.backend.Host(), n.Model, n.stage.Problem)
	}
	m, err := withOutputs(own.Witnessed(*witness), n.backend.Host(), n.Model, n.stage.Problem)
	witness.Correct(m.Outputs)
	return m, err
}

func (n *network) step() error {
	before := n.Optim
	work := n.loss.Work()
	n.method.Step(n.loss, &n.Optim)
	n.Step += n.Optim.Step - before.Step
	n.Model.SetTheta(n.Optim.Theta)
	if n.redraws() && n.Optim.Stop == optim.Running {
		n.redraw(adapt.RedrawnDamping(before, n.Optim))
	}
	if n.runsLM() {
		n.Work += n.loss.Work() - work
	}
	return nil
}

func (n *network) runsLM() bool { return n.policy.Optimizer(n.Memory).Method == optim.LM }

// shares returns each term's part of the training loss.
func (n *network) shares() map[string]float64 {
	if n.Optim.Residuals != nil {
		return n.loss.Shares(n.Optim.Residuals)
	}
	return n.loss.Shares(n.loss.Residuals(n.Optim.Theta))
}

func (n *network) progress() Progress {
	return Progress{Step: n.Step, Loss: n.Optim.Loss, Terms: n.shares(), HeldOut: n.Memory.HeldOut()}
}

func (n *network) review() (d adapt.Decision, err error) {
	if n.observed == nil {
		if n.observed, err = n.observe(); err != nil {
			return d, err
		}
	}
	d, n.Memory = n.policy.Next(*n.observed, n.Memory)
	if _, asks := d.Change.(adapt.Request); !asks {
		n.observed = nil
	}
	return d, nil
}
