package estimate

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/gopinn/gopinn/internal/fit"
	"github.com/gopinn/gopinn/pde/expr"
)

// Measurements are what a verdict is drawn from, whatever kind of model they were made on.
type Measurements struct {
	// Error is the estimated error of the worst field, relative to how much that field varies.
	Error float64
	// Residual is the norm of the residuals in natural units, and +Inf if they or their derivatives are not finite.
	Residual float64
	// Unmet is the largest share of an equation or condition that no correction of the solution would meet.
	Unmet float64
	// WorstTerm and WorstPoint say where the residual is largest.
	WorstTerm, WorstPoint string

	// Ended says why the solution stops short of the end of its time, if it does, and Advice what to do about that.
	Ended, Advice string
	// Impassable says that no solution goes further, as at a blow-up.
	Impassable bool
	// Where says where the error is largest, or when it became large, if that is known.
	Where string
	// Settled says that the model is of a kind that can follow any solution, so that what it leaves unmet is not its fault.
	Settled bool
	// Excess says which part of the boundary has more conditions than the equations can take, if that is known.
	Excess string
	// Noise is how far the data's noise leaves the worst field open, in the unit of Error.
	Noise float64
	// Findings are nil with no data.
	Findings *fit.Findings
	// Profile is for a march: by equal part of its time and by field, the largest root mean square error there.
	Profile [][]float64

	Mode     Mode
	Unknowns []Unknown
	Outputs  []Output
}

// Mode is the change of the solution that costs the least residual.
type Mode struct {
	// Sensitivity is how far it moves the solution for a unit of residual, both in natural units.
	Sensitivity float64
	// Free says that the equations and conditions do not hold it in place.
	Free bool
	// Wall says which part of the boundary has too few conditions, if that is known.
	Wall string
	// Unresolved says that rounding hides the weakest modes from the estimate of the error.
	Unresolved bool
	// Bounded says that it is known to be held, however sensitive, and that the estimate includes what it magnifies.
	Bounded      bool
	Field, Point string // Where it peaks.
}

// Unknown is what was found of an unknown constant.
type Unknown struct {
	Name  string
	Value float64
	// StandardError is +Inf if the data cannot determine it, and NaN if their noise is not known.
	StandardError float64
	OnBound       bool
	// Deviations are its changes by independent parts of the noise. All the unknowns have the same parts.
	Deviations []float64
}

// Criteria are the settings that a verdict depends on.
type Criteria struct {
	Accept    float64 // The largest estimated error that passes.
	Tolerance float64 // The estimated error that was asked for; 0 for none.
	Advice    string  // How the problem might be solved more accurately.
}

// Verdict is a solution's own account of how far it can be trusted, from points that it never trained on.
type Verdict struct {
	Passed         bool
	EstimatedError float64
	Tolerance      float64 // The estimated error that was asked for; 0 for none.
	Sensitivity    float64
	// StandardErrors are by unknown, and +Inf for one that the data cannot determine.
	StandardErrors map[string]float64
	Outputs        []Output
	// With data it has the Covariance of the unknowns, by name and name, the Noise of each column, and Remarks on those.
	Covariance    map[string]map[string]float64
	Noise         map[string]float64
	Remarks       []string
	Fault, Advice string // What is wrong and what to try, where it did not pass.
}

// MissedTolerance says that a tolerance was asked for, and that the estimated error is above it.
func (v Verdict) MissedTolerance() bool { return v.Tolerance > 0 && !(v.EstimatedError <= v.Tolerance) }

// Score is the figure that training tries to lower: the estimated error, or a large unmet residual, which that omits.
func (m Measurements) Score() float64 {
	if m.Unmet > significantUnmet {
		return max(m.Error, m.Unmet)
	}
	return m.Error
}

// Contradicted says that no solution meets the equations and conditions together.
func (m Measurements) Contradicted() bool {
	return m.Settled && m.Unmet > maxUnmet && m.Error < settled*m.Unmet
}

// Overdetermined says that there are too many conditions, and no solution was found. Least squares may chase such a
// contradiction into ever smaller boxes, so that the solution never settles.
func (m Measurements) Overdetermined() bool { return m.Excess != "" && m.Score() > maxUnmet }

// Undetermined says that the conditions leave the solution free.
func (m Measurements) Undetermined() bool {
	return !m.Mode.Bounded && (m.Mode.Free || m.Mode.Sensitivity > maxSensitivity)
}

// FreeUnknowns returns the names of those that the data cannot determine.
func (m Measurements) FreeUnknowns() (free []string) {
	for _, u := range m.Unknowns {
		if math.IsInf(u.StandardError, 1) {
			free = append(free, u.Name)
		}
	}
	return free
}

// Decide returns the verdict on a solution.
func Decide(m Measurements, c Criteria) Verdict {
	v := Verdict{EstimatedError: m.Score(), Tolerance: c.Tolerance, Sensitivity: m.Mode.Sensitivity, StandardErrors: map[string]float64{}}
	v.Outputs = m.Outputs
	if v.Fault, v.Advice = diagnose(m, c); v.Fault == "" {
		v.Fault, v.Advice = diagnoseOutputs(m.Outputs, c)
	}
	v.Passed = v.Fault == ""
	for _, u := range m.Unknowns {
		v.StandardErrors[u.Name] = u.StandardError
		if u.OnBound && !v.Passed {
			v.Advice = fmt.Sprintf("%s rests on its bound, %g: widen that. %s", u.Name, u.Value, v.Advice)
		}
	}
	v.addFit(m)
	return v
}

// Unresolved begins a fault that is not known to be the problem's.
const Unresolved = "gopinn could not resolve the solution"

// diagnose returns the likeliest fault of a solution, if it has any, and what to try.
func diagnose(m Measurements, c Criteria) (fault, advice string) {
	free := m.FreeUnknowns()
	worst := fmt.Sprintf("the residual is largest in %q, near %s", m.WorstTerm, m.WorstPoint)
	if m.WorstTerm == "" || m.Where != "" && m.Score() == m.Error {
		worst = cmp.Or(m.Where, "it has grown from window to window")
	}
	moves := fmt.Sprintf("a residual moves %s by %.0e times as much, most near %s", m.Mode.Field, m.Mode.Sensitivity, m.Mode.Point)
	accurate := m.Score() <= c.Accept
	switch {
	case !expr.Finite(m.Residual):
		return fmt.Sprintf("%q or its derivative is not finite near %s", m.WorstTerm, m.WorstPoint),
			"Look for a root, a logarithm or a division there that the solution takes out of range."
	case math.IsInf(c.Accept, 1):
		return "", ""
	case m.Mode.Wall != "":
		return "the conditions do not determine the solution: " + m.Mode.Wall, "Add the condition that is missing."
	case m.Ended != "" && !m.Mode.Free:
		return m.Ended, m.Advice
	case m.Overdetermined() && (m.Unmet > c.Accept/2 || !accurate):
		return "the equations and conditions are not met together: " + m.Excess + "; " + worst, "Take out the condition that is one too many."
	case m.Contradicted() && m.Unmet > c.Accept/2:
		return fmt.Sprintf("the equations and conditions are not met together, and miss by %.1e of their size; %s", m.Unmet, worst),
			"Check that the conditions agree with each other and with the equation there."
	case m.Unmet > max(c.Accept/2, maxUnmet):
		return fmt.Sprintf("%s: a residual is still %.1e of the size of its terms; %s", Unresolved, m.Unmet, worst), c.Advice
	case m.Findings != nil && m.Findings.Misfit.Share > c.Accept:
		return "the model does not fit the data: " + m.Findings.Misfit.Text,
			`See "Data against fit" in the report. Look for a missing term, or a wrong condition or unit. If the model is right, try other first guesses; if it is good enough, raise accept.`
	case free != nil:
		return "the data cannot determine " + strings.Join(free, " or ") + m.fewRows(), "Add measurements that tell them apart, or make one a constant."
	case m.Undetermined() && m.Findings != nil && (m.Residual < closeFit || accurate):
		return "the data and the conditions do not determine the solution: " + moves, "Add an initial value or a condition, or measurements that depend on that field."
	case m.Undetermined() && (m.Residual < closeFit || accurate):
		return "the conditions do not determine the solution: " + moves,
			"Add the condition or the data that is missing. If none is, small errors grow too fast on this domain: shorten it."
	case !accurate:
		return fmt.Sprintf("%s: the estimated error is %.1e, above the %.1e accepted; %s", Unresolved, m.Score(), c.Accept, worst), c.Advice
	case !m.Mode.Bounded && m.Mode.Sensitivity > sensitive && m.Mode.Sensitivity*m.Unmet > c.Accept:
		return Unresolved + ": " + moves + ", and is too large for that; " + worst, c.Advice
	case m.Mode.Unresolved && sensitive*m.Unmet > c.Accept:
		return Unresolved + ": the network is too steep for its error to be estimated, and its residual is not small; " + worst, c.Advice
	}
	return "", ""
}

// must panics at an error that only a fault of the program or its backend can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
