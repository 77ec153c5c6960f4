package windows

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/dense"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/lanes"
)

// examine checks the residuals at the end of a step, and that the conditions determine the fields there.
func (m *March) examine(s *State) {
	p := m.latest
	if p == nil || m.ordinary() || s.ExaminedWork > 0 && s.Work < s.ExaminedWork+examinedFactors*p.system.cost.Work && !m.Finished(s) {
		return
	}
	at := p.instant(m.problem, last)
	at.Failed = s.Ended != ""
	found := p.system.section.Examine(at)
	if found.Partly && !m.Finished(s) && s.Windows < fewWindows { // What flows in freely there may yet dry up.
		found.Mode.Wall = ""
	}
	if r := m.solver.resolvent; r != nil && found.Mode.Wall == "" {
		if field := r.factor.Free(); field >= 0 {
			found.Mode.Wall = m.instant.Fields[field].Name + " can change with no effect on any equation or condition"
		}
	}
	found.WorstPoint, found.Mode.Free = found.WorstPoint+", "+m.when(s.Time), found.Mode.Wall != ""
	s.Unmet, s.Examined, s.ExaminedWork = s.Unmet+found.Unmet*(s.Time-s.Examined), s.Time, s.Work
	if !s.Worst.Mode.Free && (found.Mode.Free || found.Unmet >= s.Worst.Unmet) {
		s.Worst = found.Measurements
	}
	switch {
	case found.IllPosed:
		s.Ended, s.Defeated, s.Worst = "the equations are ill-posed forwards in time: the shorter a wave is, the faster it grows", false, estimate.Measurements{}
		s.Advice = "Check the sign of the diffusion, or give the condition at the other end of the time."
	case found.Surplus != "" && (found.Unmet > inconsistent || found.Unmet > max(leastSurplus, localTwin*s.Accuracy) && (s.Count > settledWindows || m.Finished(s))):
		s.Ended, s.Defeated = "the equations and conditions are not met together: "+found.Surplus, false
		s.Advice = "Take out the condition that is one too many."
	}
}

// Measurements returns what the verdict on the windows so far is drawn from.
func (m *March) Measurements(s *State) estimate.Measurements {
	found := s.Worst
	found.Error, found.Unmet = m.Error(s), ratio(s.Unmet, s.Examined-m.span.Low, 1)
	found.Profile = s.Profile
	found.Mode.Bounded, found.Ended, found.Advice = !found.Mode.Free, s.Ended, s.Advice
	if found.Settled, found.Impassable = true, s.Ended != "" && !s.Defeated; !m.Finished(s) {
		found.Ended, found.Advice = "the solution has reached only "+m.when(s.Time), "Give it more time, or shorten its own."
	}
	if s.Doubted > m.span.Low {
		found.Where = "it passes " + fmt.Sprint(doubtfulError) + " at " + m.when(s.Doubted)
	}
	return found
}

// blownUp returns a field that is far beyond its natural size on some patch, or -1.
func (m *March) blownUp(y *system, values []float64) int {
	for _, run := range y.runs {
		if f := run.Field; f < len(m.whole.Fields) && math.Abs(values[run.From*width]-m.rests[f]) > blowUp*max(m.prior[f].Scale, math.Abs(m.rests[f])) {
			return f
		}
	}
	return -1
}

// noteSteep remembers when the solution was last of its natural size, and where its boxes were then worst.
func (m *March) noteSteep(s *State, w *window, tails []tail) {
	if m.blownUp(m.solver.system, w.start) >= 0 {
		return
	}
	if s.Natural, s.Steep = w.Low, nil; tails != nil {
		s.Steep = slices.MaxFunc(tails, func(a, b tail) int { return cmp.Compare(a.error, b.error) }).box.Centre()
	}
}

// collapsed stands for State.Ended until the twin has caught up.
const collapsed = "collapsed"

// collapse says why the windows have shrunk to nothing. A field that grew only after the twin had lost it is no blow-up.
func (m *March) collapse(s *State) {
	const kept = "The solution until then is kept. "
	field := -1
	if s.Values != nil {
		field = m.blownUp(m.held, lanes.Repeat(s.Values))
	}
	switch s.Defeated = !m.ordinary() || s.Windows == 0; {
	case field >= 0 && (m.ordinary() || s.Doubted == m.span.Low || s.Doubted > s.Natural) && s.Natural > m.span.Low:
		s.Ended, s.Defeated = fmt.Sprintf("%s blows up at %s", m.whole.Fields[field].Name, m.when(s.Time)), false
		s.Advice = kept + "End the time before it, or check the signs in the equations."
	case s.Steep != nil:
		s.Ended = fmt.Sprintf("%s past %s: it is too steep near %s", estimate.Unresolved, m.when(s.Time), m.instant.Domain.Locate(slices.Clone(s.Steep), []int{0, 1, 2}[:len(s.Steep)]))
		s.Advice = kept + "A shock or a moving step needs some diffusion."
	default:
		s.Ended = fmt.Sprintf("%s past %s", estimate.Unresolved, m.when(s.Time))
		s.Advice = kept + "Look for a root, a logarithm or a division that goes out of range there, or a slope that becomes infinite."
	}
}

// chatter ends a march at tests that keep changing their sides.
func (m *March) chatter(s *State) {
	s.Ended = "a test on the fields switches back and forth without end at " + m.when(s.Time)
	s.Advice = "The solution until then is kept. Smooth that switch, as with tanh."
}

// checkFirst ends a march whose first window leaves an initial value at once. With space, a field that evolves may do
// so, as a flow does that is started by a jolt.
func (m *March) checkFirst(s *State, w *window) {
	if m.contradicted != "" {
		s.Ended = fmt.Sprintf("the equations and conditions are not met together: %q contradicts another condition on the side %s", m.contradicted, m.when(m.span.Low))
		s.Advice = "Take one of them out."
		return
	}
	y, jumps := m.solver.system, w.z
	if w.scheme == m.fine {
		jumps = w.at(m.solver.trend(w), [width]float64{})
	}
	for field, jump := range y.norms(jumps, y.plain()) {
		size := max(m.prior[field].Scale, w.spreads[field])
		if m.initial[field] != nil && jump > inconsistent*size && (!m.evolves[field] || m.ordinary() && w.scheme == m.euler) {
			s.Ended = fmt.Sprintf("the equations and conditions are not met together: the initial value of %s contradicts the equations", m.instant.Fields[field].Name)
			s.Advice = "Make it agree with them."
			if !m.evolves[field] {
				s.Advice = "It has no derivative in time, and so needs none: leave it out."
			}
		}
	}
	rates := lanes.Times(lanes.Times(w.values[1], w.withoutStart), fromTrend(width, 1, [width]float64{}))
	floats.Add(rates, lanes.Repeat(lanes.One(w.values[1], last)))
	sizes := y.norms(rates, y.plain())
	for field, miss := range y.norms(floats.SubTo(rates, rates, m.initialOn(y, 1)), y.plain()) {
		if m.initial[field+m.fields()] != nil && miss > inconsistent*max(sizes[field], m.prior[field].Scale/m.span.Width()) {
			s.Ended = fmt.Sprintf("the equations and conditions are not met together: the initial rate of change of %s contradicts the equations", m.instant.Fields[field].Name)
			s.Advice = "They give it already: leave it out."
		}
	}
}

// checkFallen ends a march in which a field has fallen to what counts as zero, and would now grow again.
func (m *March) checkFallen(s *State, w *window) {
	y, left := m.solver.system, m.span.High-w.High
	for field, size := range w.sizes[:len(m.whole.Fields)] {
		if !m.evolves[field] || w.gauge.rising[field] > 0 || max(size, math.Abs(w.means[field])) > w.gauge.floors[field] || size > leastSize*s.Peaks[field] {
			continue
		}
		change := make([]float64, len(w.z))
		for _, run := range y.runs {
			if run.Field == field {
				copy(run.Of(change), run.Of(w.start))
			}
		}
		length := math.Sqrt(dense.Dot(change, change))
		if length == 0 {
			continue
		}
		floats.Scale(probeShare*s.Peaks[field]/length, change)
		along := func(values, rates []float64) float64 {
			return floats.Dot(lanes.One(m.solver.correction([][]float64{values, rates}), last), lanes.One(change, last))
		}
		moved := func(x []float64) []float64 { return floats.AddTo(make([]float64, len(x)), x, change) }
		if rate := -along(moved(w.values[0]), w.values[1]) / along(w.values[0], moved(w.values[1])); rate*left > regrowth {
			s.Ended = fmt.Sprintf("%s past %s: %s has fallen too far to follow, and would grow again", estimate.Unresolved, m.when(w.Low), m.whole.Fields[field].Name)
			s.Advice = "Solve for its logarithm."
		}
	}
}
