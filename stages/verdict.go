package stages

import (
	"fmt"
	"math"
	"os"

	"github.com/gopinn/gopinn/xla"
)

// mostSensitive is the sensitivity above which the conditions are taken not to determine the solution.
const mostSensitive = 1e3

// Judge adds the verdict to a finished stage.
func Judge(b *xla.Backend, st *Stage, s *State) (err error) {
	defer xla.Recover(&err)
	s.Outcome.Verdict = judge(b, st, s)
	return nil
}

func judge(b *xla.Backend, st *Stage, s *State) *Verdict {
	p := st.Problem
	count := func(term int) int { return 4 * defaultCount(p, &p.Terms[term]) }
	a := assess(b, newSampler(p), s.Model, s.Sizes, seedOf(st.Seed, "verdict"), count, true)
	v := &Verdict{EstimatedError: a.error, Sensitivity: a.sensitivity, StandardErrors: a.standardErrors}
	if os.Getenv("T_V") != "" {
		fmt.Fprintf(os.Stderr, "VERDICT est %.1e sharp %.1e unmet %.1e sens %.1e se %v\n", a.error, a.sharpError, a.unmet, a.sensitivity, a.standardErrors)
	}
	if math.IsInf(st.Accept, 1) {
		v.Passed = true
		return v
	}
	worst := fmt.Sprintf("the residual is largest in %q, near %s", a.worstTerm, a.worstPoint)
	switch loose := undetermined(st, a); {
	case math.IsInf(a.unmet, 1):
		v.Fault = fmt.Sprintf("%q is not finite at %s", a.worstTerm, a.worstPoint)
		v.Advice = "Look for a root, a logarithm or a division there that the solution takes out of range."
	case loose != "":
		v.Fault = "the data cannot determine " + loose
		v.Advice = "Add measurements that it affects, or fix it, or an unknown that trades against it, as a constant."
	case a.sensitivity > mostSensitive && a.unmet < 1e-3:
		v.Fault = fmt.Sprintf("the conditions do not determine the solution: a residual moves %s by %.0e times as much, most near %s",
			a.looseField, a.sensitivity, a.loosePoint)
		v.Advice = "Add the condition or the data that is missing there. If none is, small errors grow too fast on this domain: shorten it."
	case a.error > st.Accept:
		v.Fault = fmt.Sprintf("the estimated error is %.1e, above the %.1e accepted; %s", a.error, st.Accept, worst)
		v.Advice = st.advice(s.Outcome)
	case a.unmet > max(st.Accept, 1e-2)/2 || a.sensitivity > mostSensitive:
		v.Fault = fmt.Sprintf("the equations and conditions are not met together, and miss by %.1e of their size; %s", a.unmet, worst)
		v.Advice = "Check that the conditions agree with each other and with the equation there. " + st.advice(s.Outcome)
	default:
		v.Passed = true
	}
	return v
}

// undetermined names the first unknown that the data cannot determine.
func undetermined(st *Stage, a assessment) string {
	for _, u := range st.Problem.Unknowns {
		if math.IsInf(a.standardErrors[u.Name], 1) {
			return u.Name
		}
	}
	return ""
}

func (st *Stage) advice(*Outcome) string {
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
