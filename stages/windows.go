package stages

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/memory"
	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/internal/windows"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// WindowState is the part of a State that patches need while they march in time.
type WindowState struct {
	March    windows.State // It has no Accuracy until the first pass begins.
	Reviewed int           // The last step that the policy saw.
	Memory   adapt.WindowMemory
}

// Marches says that the stage begins with patches, window after window.
func (st *Stage) Marches() bool { return st.BeginsWithPatches() && windows.Unsuited(st.Problem) == "" }

func (s *State) beginWindows(st *Stage) error {
	s.Sizes = scales.Fields(st.Problem, nil)
	march, err := windows.New(nil, st.Problem, s.Sizes, st.SecondOpinion)
	if err != nil {
		return err
	}
	s.Model, s.Windows = march.Model(0), &WindowState{March: march.Start(st.windowPolicy().First())}
	return nil
}

func (st *Stage) windowPolicy() adapt.Windows {
	room, _ := memory.Limit()
	return adapt.Windows{Tolerance: st.Tolerance, Axes: len(st.Problem.Domain.Axes) - 1, MayHandOver: st.mayHandOver(), Abandon: st.abandons(), MostBytes: room / 4}
}

// marcher is the learner of patches in windows. A step is as many windows as take a moment, and each is reviewed.
type marcher struct {
	*State
	*WindowState
	problem *pde.Problem
	march   *windows.March
	policy  adapt.Windows
	name    string // Of the first equation, which the history gives the loss to.

	outputs []estimate.Output // Those of the present pass, if it has ended and they have been asked for.
}

func newMarcher(b *xla.Backend, st *Stage, s *State) (_ learner, err error) {
	m := &marcher{State: s, WindowState: s.Windows, problem: st.Problem, policy: st.windowPolicy(), name: st.Problem.Terms[0].Name}
	if s.Outcome == nil {
		m.march, err = windows.New(b, st.Problem, s.Sizes, st.SecondOpinion)
	}
	return m, err
}

func (m *marcher) due() (action, error) {
	switch {
	case m.Memory.Why != "":
		return review, nil
	case m.Reported < m.Step:
		return report, nil
	case m.Reviewed < m.Step:
		return review, nil
	}
	return step, nil
}

func (m *marcher) step() error {
	found, err := m.march.Step(&m.March)
	if err != nil {
		return err
	}
	patches, evolution := *m.Model.Patches, *m.Model.Evolution()
	evolution.Windows = append(evolution.Windows, found...)
	patches.Evolution, m.Model.Patches = &evolution, &patches
	m.Step++
	return nil
}

// loss stands in for one in the history: the square of the estimated error.
func (m *marcher) loss() float64 { return math.Pow(min(m.march.Error(&m.March), 1), 2) }

func (m *marcher) progress() Progress {
	return Progress{
		Step: m.Step, Loss: m.loss(), Terms: map[string]float64{m.name: m.loss()}, HeldOut: math.NaN(),
		Coordinate: m.Model.Evolution().Time, Reached: m.March.Time, Until: m.march.Span().High, Done: m.March.Work / (m.March.Work + m.March.Left),
	}
}

func (m *marcher) review() (d adapt.Decision, _ error) {
	s := &m.March
	d, m.Memory = m.policy.Next(adapt.WindowObservation{
		Present: m.Model.Clone(), Measured: m.march.Measurements(s), Accuracy: s.Accuracy, Finished: m.march.Finished(s), Defeated: s.Defeated,
		Windows: s.Windows, Roughness: s.Truncation.Ratio(), Work: s.Work, Left: s.Left, Bytes: s.Bytes, Stored: s.Stored,
		OutputError: estimate.WorstOutput(m.outputs), OutputsPending: len(m.outputs) < len(m.problem.Outputs),
	}, m.Memory)
	if _, asks := d.Change.(adapt.Request); !asks {
		m.Reviewed = m.Step
	}
	return d, nil
}

func (m *marcher) apply(change adapt.Change) error {
	switch c := change.(type) {
	case adapt.Loosen:
		m.March.Accuracy = c.Accuracy
	case adapt.EstimateError:
		measured, err := withOutputs(m.march.Measurements(&m.March), nil, m.Model, m.problem)
		m.outputs = measured.Outputs
		return err
	case adapt.MarchAgain:
		m.outputs = nil
		m.Model, m.March = m.march.Model(m.Model.Evolution().Pass+1), m.march.Start(c.Accuracy)
	case adapt.End:
		m.Memory.Why = c.Why
	case adapt.Finish:
		measured := m.march.Measurements(&m.March)
		if m.Model = cmp.Or(c.With.Model, m.Model); c.With.Model != nil {
			measured, m.outputs = m.Memory.Measured, nil
		}
		m.finish(Outcome{Loss: math.Pow(min(measured.Error, 1), 2), Stopped: c.Why, Abandoned: c.Abandoned, Measured: &measured})
	default:
		panic(fmt.Sprintf("windows cannot apply %T", c))
	}
	return nil
}

func (m *marcher) examine(context.Context, estimate.Criteria) (estimate.Measurements, error) {
	measured := *m.Outcome.Measured
	if measured.Outputs = m.outputs; m.outputs != nil {
		return measured, nil
	}
	return withOutputs(measured, nil, m.Model, m.problem)
}

func (m *marcher) close() {}
