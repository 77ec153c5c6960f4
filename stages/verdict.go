package stages

import (
	"fmt"
	"math"
	"strings"

	"github.com/gopinn/gopinn/xla"
)

// A mode that is less sensitive than leastLoose is determined, and one that is more than mostSensitive never is.
// With three coordinates or more a new network shows a free mode less clearly, and leastLooseSmooth holds for it.
const (
	leastLooseSmooth = 500
	leastLoose       = 1e4
	mostSensitive    = 1e7
)

// Judge adds the verdict to a finished stage.
func Judge(b *xla.Backend, st *Stage, s *State) (err error) {
	defer xla.Recover(&err)
	s.Outcome.Verdict = judge(b, st, s)
	return nil
}

func judge(b *xla.Backend, st *Stage, s *State) *Verdict {
	a := assessor{sampler: newSampler(st.Problem), backend: b, sizes: s.Sizes, seed: seedOf(st.Seed, "verdict")}.examine(st, s.Model)
	v := &Verdict{EstimatedError: a.error, Sensitivity: a.mode.sensitivity, StandardErrors: a.standardErrors}
	var loose []string
	for _, u := range st.Problem.Unknowns {
		if math.IsInf(a.standardErrors[u.Name], 1) {
			loose = append(loose, u.Name)
		}
	}
	worst := fmt.Sprintf("the residual is largest in %q, near %s", a.worstTerm, a.worstPoint)
	switch {
	case math.IsInf(a.residual, 1):
		v.Fault = fmt.Sprintf("%q or its derivative is not finite near %s", a.worstTerm, a.worstPoint)
		v.Advice = "Look for a root, a logarithm or a division there that the solution takes out of range."
	case math.IsInf(st.Accept, 1):
		v.Passed = true
	case a.unmet > max(st.Accept, 1e-2)/2:
		v.EstimatedError = max(a.error, a.unmet)
		v.Fault = fmt.Sprintf("the equations and conditions are not met together, and miss by %.1e of their size; %s", a.unmet, worst)
		v.Advice = "Check that the conditions agree with each other and with the equation there. " + st.advice()
	case loose != nil:
		v.Fault = "the data cannot determine " + strings.Join(loose, " or ")
		v.Advice = "Add measurements that tell them apart, or make one a constant."
	case a.undetermined() && (a.residual < 1e-4 || a.error <= st.Accept): // A poor fit is the likelier fault.
		v.Fault = fmt.Sprintf("the conditions do not determine the solution: a residual moves %s by %.0e times as much, most near %s",
			a.mode.field, a.mode.sensitivity, a.mode.point)
		v.Advice = "Add the condition or the data that is missing. If none is, small errors grow too fast on this domain: shorten it."
	case a.error > st.Accept:
		v.Fault = fmt.Sprintf("the estimated error is %.1e, above the %.1e accepted; %s", a.error, st.Accept, worst)
		v.Advice = st.advice()
	case a.sharpError > st.Accept && a.error > st.Accept/100: // Or kelvins would pass where degrees Celsius fail.
		v.Fault = fmt.Sprintf("the estimated error is %.1e of how much the solution varies, above the %.1e accepted; %s", a.sharpError, st.Accept, worst)
		v.Advice = st.advice()
	case !a.grows && a.mode.sensitivity > leastLoose && a.mode.sensitivity*a.unmet > st.Accept:
		v.Fault = fmt.Sprintf("a residual moves %s by %.0e times as much, most near %s, and is too large for that; %s",
			a.mode.field, a.mode.sensitivity, a.mode.point, worst)
		v.Advice = "Look for a missing condition there. " + st.advice()
	case a.blind && leastLoose*a.unmet > st.Accept:
		v.Fault = "the network is too steep for its error to be estimated, and its residual is not small; " + worst
		v.Advice = st.advice()
	default:
		v.Passed = true
	}
	for i, u := range st.Problem.Unknowns {
		if value := s.Model.Constants[i].Value; !v.Passed && (value == u.Min || value == u.Max) {
			v.Advice = fmt.Sprintf("%s rests on its bound, %g: widen that. %s", u.Name, value, v.Advice)
		}
	}
	return v
}

func (a assessment) undetermined() bool {
	return !a.grows && (a.mode.loose || a.mode.sensitivity > mostSensitive)
}

// advice says how a stage might be solved better.
func (st *Stage) advice() string {
	for _, o := range st.Optimizers {
		if o.Steps > 0 {
			return "Allow more steps, or leave out [model], [[stages]] and optimizer, so that gopinn chooses them."
		}
	}
	if !st.Automatic {
		return "Give it a larger network or more points, or leave out [model] and [[stages]], so that gopinn chooses them."
	}
	return "If the solution is steep, fast or unbounded there, solve on a smaller domain or a shorter time, or use a classical solver."
}
