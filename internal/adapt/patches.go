package adapt

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/patches"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
)

// Patches is the policy of that kind of model: solve, estimate, mark, refine.
//
// Where Newton's method fails, it follows the homotopy r(u) = (1 - load)·r(guess) from the first guess, and refines the
// patches on the way. For a flow that is the Reynolds number rising from zero.
type Patches struct {
	Tolerance   float64      // 0 for none.
	MayHandOver bool         // A network may take over where patches fail.
	Abandon     bool         // End as soon as a condition proves to be missing.
	Problem     *pde.Problem // Nil unless it has measurements.
	Order       int          // The highest of a derivative in the equations.
	MostBytes   int          // That an estimate may take.
	LeastWidths []float64    // Of a box, by axis.
}

// PatchObservation is what has been measured of patches after a step.
type PatchObservation struct {
	Present  *models.Model
	Step     patches.Step
	Estimate *PatchEstimate // Nil until asked for.
}

// PatchEstimate is the present model made richer, with its estimated error and the parts of that.
type PatchEstimate struct {
	Estimate
	Thorough   bool
	Noise      float64 // The error that the data's noise causes.
	Rounding   float64 // The error of storing the fields.
	Richer     *models.Model
	Indicators []patches.Indicator
	Cost       patches.Cost
	// OutputError is the worst output's, relative to its size.
	OutputError float64
	Fit         *patches.FitAssessment
	Excess      bool // There are conditions too many. They are counted only after a stall.

	// Only a Thorough one may be Overdetermined, or have FreeUnknowns, which the data cannot determine.
	Overdetermined, FreeUnknowns bool
}

// aimed returns what refinement is to lower.
func (e *PatchEstimate) aimed() float64 { return max(e.Score, e.OutputError) }

// contradicted says that the solution has settled, and yet leaves much of some equation or condition unmet.
func (e *PatchEstimate) contradicted() bool {
	return e.Error < contradicted*e.Score && !slices.ContainsFunc(e.Indicators, hidesLayer)
}

// PatchMemory is what the Patches policy remembers.
type PatchMemory struct {
	Next   patches.Attempt
	Steps  int     // On the present patches, at the present load.
	Length float64 // Of the last of them.

	// Anchor is the last solution that was well resolved, if any was, and AnchorLoad its load.
	Anchor     Candidate
	AnchorLoad float64

	Stalls          int // How many of the last estimates have not clearly improved on those before them.
	Work, FirstWork float64
	Least           float64 // The least of the estimates at the full load, or 0.
	Contradicted    bool    // The last estimate was.
	// Latest is the last model that was assessed at the full load. To end with the one of least estimate would be to pick
	// the estimate that is most too low.
	Latest Candidate

	// Only a fit counts these. Its Anchor is where its Stride into the forecast began.
	Rounds, Reweighs, Unsettled, Stride int
	Shooting                            bool // It has begun again, with firm equations.

	Why string // Set if it was told to end.
}

// NewPatchMemory returns the memory before the first step.
func NewPatchMemory() PatchMemory {
	return PatchMemory{Next: patches.Attempt{Load: 1, Damping: 1, Wanted: leastWanted}}
}

// ReopenedPatchMemory returns the memory with which a search goes on from the solution that it ended with.
func ReopenedPatchMemory(solution *models.Model, score float64) PatchMemory {
	m := NewPatchMemory()
	m.Next.Wanted, m.AnchorLoad, m.Latest = max(score/cycleGain, leastWanted), 1, Candidate{Model: solution, Score: score}
	m.FirstWork = usualFirstSeconds * workPerSecond
	return m
}

// Reopens says that a search which has ended with this error of the fields should go on, for an output with that one.
func (p Patches) Reopens(fields, output float64) bool {
	return fields <= failedPatches && OutputWeight(p.Tolerance)*output > max(cmp.Or(p.Tolerance, sixDigits), goalMargin*fields)
}

// What the Patches policy changes.
type (
	// Refine replaces some patches by finer ones.
	Refine struct {
		isChange
		Patches []patches.Refinement
	}
	// Retreat goes back to a model, or if there is none to the first guess on the present patches.
	Retreat struct {
		isChange
		To Candidate
	}
)

// Next implements Policy.
func (p Patches) Next(o PatchObservation, m PatchMemory) (Decision, PatchMemory) {
	if m.Why != "" {
		return Decision{Change: Finish{Why: m.Why, With: m.Latest}}, m
	}
	rules := []rule[PatchObservation, PatchMemory]{p.solve, p.record, p.load, p.stop, p.refine}
	if p.Problem != nil {
		rules = p.fitRules()
	}
	d, m := firstChange(o, m, rules...)
	switch d.Change.(type) {
	case Refine, Retreat, Refit, Shoot:
		m.Steps = 0
	}
	return d, m
}

// solve takes steps until Newton's method has converged, and lowers the load if it does not.
func (p Patches) solve(o PatchObservation, m PatchMemory) (Decision, PatchMemory) {
	s, most := o.Step, maxNewtonSteps
	if m.FirstWork == 0 && m.Next.Load == 1 {
		most = maxFirstNewtonSteps
	}
	rounded := s.Left < roundedStep && (s.Damping < 1 || m.Steps > 0 && s.Length > m.Length/2)
	converged := s.Exact || s.Left <= max(m.Next.Wanted, negligibleStep) || rounded
	m.Steps, m.Length, m.Next.Damping, m.Work = m.Steps+1, s.Length, min(1, 2*s.Damping), m.Work+s.Work
	if !converged && s.Damping > 0 && m.Steps < most {
		return routine(Continue{}, "took %.2g of a step of %.1e, which leaves %.1e", s.Damping, s.Length, s.Left), m
	}
	m.Next.Damping = 1
	stride := (m.Next.Load - m.AnchorLoad) / 2
	switch {
	case converged || m.AnchorLoad == 1 || s.Left < resolvedError:
		return Decision{}, m
	case stride < leastLoadStride || math.IsInf(s.Length, 1) || m.Work > mostPatchSeconds*workPerSecond:
		return p.end(o, m, fmt.Sprintf("Newton's method finds no solution past %.0f%% of the way from its first guess", 100*m.AnchorLoad)), m
	}
	m.Next.Load, m.Next.Wanted, m.Stalls, m.Least = m.AnchorLoad+stride, wantedOnTheWay, 0, 0
	return routine(Retreat{To: m.Anchor}, "Newton's method does not converge; trying a load of %.3g", m.Next.Load), m
}

// record estimates the error, and keeps the model.
func (p Patches) record(o PatchObservation, m PatchMemory) (Decision, PatchMemory) {
	e := o.Estimate
	if e == nil {
		return ask(EstimateError{}), m
	}
	if m.Work += e.Cost.Work; m.FirstWork == 0 {
		m.FirstWork = e.Cost.Work / float64(max(len(e.Richer.Patches.Fields), 1))
	}
	if m.Stalls++; m.Next.Load == 1 {
		// It falls if the outputs gain, or fields that lack six digits.
		if mean := math.Sqrt(max(e.Score, min(e.aimed(), sixDigits)) * e.aimed()); m.Least == 0 || mean < m.Least/leastCycleGain {
			m.Stalls, m.Least = 0, mean
		}
		m.Latest = Candidate{Model: e.Richer, Score: e.Score}
	}
	m.Next.Wanted = min(max(e.Score/cycleGain, leastWanted), wantedOnTheWay)
	text := fmt.Sprintf("%d patches with %d coefficients have an estimated error of %.1e", len(e.Indicators), e.Richer.Parameters(), e.Score)
	if e.OutputError > 0 {
		text += fmt.Sprintf(", and %.1e in the outputs", e.OutputError)
	}
	return Decision{Details: []string{text}}, m
}

// load keeps a resolved solution to fall back on, and goes on from it to a larger load.
func (p Patches) load(o PatchObservation, m PatchMemory) (Decision, PatchMemory) {
	if !(o.Estimate.Error < resolvedError) {
		if m.Steps > easyNewtonSteps && m.AnchorLoad == 0 && m.Next.Load == 1 {
			m.Next.Load, m.Least, m.Latest = firstLoad, 0, Candidate{}
			return routine(Retreat{}, "the problem is far from linear and not yet resolved; beginning at a load of %.3g", firstLoad), m
		}
		return Decision{}, m
	}
	stride := m.Next.Load - m.AnchorLoad
	if m.Anchor, m.AnchorLoad = (Candidate{Model: o.Present}), m.Next.Load; m.AnchorLoad == 1 {
		m.Anchor = Candidate{} // No retreat is made from here.
		return Decision{}, m
	}
	m.Next.Load, m.Stalls, m.Steps = min(1, m.AnchorLoad+2*stride), 0, 0
	return routine(Continue{}, "raising the load to %.3g", m.Next.Load), m
}

// stop ends the search where it has done what it can.
func (p Patches) stop(o PatchObservation, m PatchMemory) (Decision, PatchMemory) {
	switch e := o.Estimate; {
	case math.IsInf(e.Score, 1):
		return p.end(o, m, "the residuals are not finite"), m
	case e.Undetermined && p.Problem != nil && (p.MayHandOver || p.Abandon):
		return p.end(o, m, "the data and the conditions leave the solution free"), m
	case e.Undetermined && p.Abandon:
		return Decision{Change: Finish{Why: "a wall lacks a condition", With: m.Latest, Abandoned: true}}, m
	case e.aimed() <= p.Tolerance && m.Next.Load == 1:
		return p.end(o, m, fmt.Sprintf("the estimated error is below %g", p.Tolerance)), m
	case e.Score <= roundingError && e.OutputError < nearRounding:
		return p.end(o, m, "the estimated error is that of rounding"), m
	case e.aimed() < p.belowNoise(o, m):
		return p.end(o, m, "the error is far below that of the data's noise"), m
	case m.Contradicted && e.contradicted(), e.Excess && m.Stalls > 0 && e.Score > failedPatches && m.Work > patientSeconds*workPerSecond:
		return p.end(o, m, "no patches would meet the equations and conditions together"), m
	case m.Stalls > 0 && p.Tolerance == 0 && cycleGain*e.Score < e.OutputError && e.OutputError < fairOutput && m.Work > goals()[0].seconds*workPerSecond:
		return p.end(o, m, "finer patches no longer lower the outputs' estimated error"), m
	case m.Stalls >= mostStalls || m.Stalls >= maxStalls && m.Work > patience(e.Score)*workPerSecond || m.Stalls > 0 && e.aimed() < max(nearRounding, roundingMargin*e.Rounding):
		return p.end(o, m, "finer patches no longer lower the estimated error"), m
	}
	m.Contradicted = o.Estimate.contradicted()
	return Decision{}, m
}

// refine marks the patches that add most to the error, unless the finer ones would cost too much.
func (p Patches) refine(o PatchObservation, m PatchMemory) (Decision, PatchMemory) {
	e := o.Estimate
	smooth := !slices.ContainsFunc(e.Indicators, func(in patches.Indicator) bool {
		return max(slices.Max(in.Nesting[:]), -slices.Min(in.Nesting[:])) >= gradedNesting
	})
	enough := func(growth float64) float64 {
		return max(p.goal(m, m.Work+cycleWork*math.Pow(growth, costExponent)*e.Cost.Work, smooth), p.belowNoise(o, m))
	}
	gain := max(goalMargin*e.aimed()/enough(1), goalMargin)
	if gain > lastCycleGain {
		gain = cycleGain
	}
	// The rest of the patches need be no better than a corner that can be graded no further.
	if gain = min(gain, p.attainable(o.Present.Patches, e.Indicators)); gain < leastCycleGain {
		return p.end(o, m, "the patches at a singularity cannot be made finer"), m
	}
	for ; ; gain = math.Sqrt(gain) {
		refinements, growth := p.mark(o.Present.Patches, e.Indicators, gain)
		fits := math.Pow(growth, costExponent)*float64(e.Cost.Bytes) <= float64(p.MostBytes)
		goal, last := enough(growth), gain < leastAimedGain
		switch {
		case e.aimed() <= goal && (last || e.aimed() <= enough(1)):
			return p.end(o, m, "more digits would take much longer; set a tolerance to ask for them"), m
		case growth == 1:
			return p.end(o, m, "the patches cannot be made finer"), m
		case !fits && last:
			return p.end(o, m, "finer patches would not fit in memory"), m
		case fits && (last || growth <= maxGrowth && e.aimed()/gain >= goal/cycleGain*goalMargin && e.aimed() > goal):
			return Decision{Change: Refine{Patches: refinements}}, m
		}
	}
}

// goal returns the error that is good enough for a search that would take this much work.
func (p Patches) goal(m PatchMemory, work float64, smooth bool) float64 {
	seconds, goal := work/workPerSecond, roundingError
	switch {
	case seconds > mostPatchSeconds:
		return math.Inf(1)
	case m.Next.Load < 1:
		return resolvedError
	case p.Tolerance > 0:
		return p.Tolerance
	}
	for _, step := range goals() {
		if step.error > sixDigits {
			step.seconds *= max(1, m.FirstWork/workPerSecond/usualFirstSeconds)
		} else if smooth {
			step.seconds *= smoothPatience
		}
		if seconds > step.seconds {
			goal = step.error
		}
	}
	return goal
}

// end finishes with the latest model, or leaves the search to a network if patches have failed and that might not.
func (p Patches) end(o PatchObservation, m PatchMemory, why string) Decision {
	finish, failed := Decision{Change: Finish{Why: why, With: m.Latest}}, m.Latest.Model == nil || !(m.Latest.Score <= failedPatches)
	switch e := o.Estimate; {
	case !p.MayHandOver || !failed && p.Problem == nil:
		return finish
	case e == nil && (p.Problem == nil || math.IsInf(o.Step.Length, 1)):
	case e == nil || !e.Thorough:
		return ask(EstimateError{Thorough: true})
	case e.Undetermined && p.Problem != nil && len(p.Problem.Domain.Axes) > 1: // A network's smoothness may settle what they leave open.
		return announce(HandOver{}, "the data do not determine patches; trying a network")
	case !failed || e.Undetermined || e.Overdetermined || e.FreeUnknowns || e.contradicted() && o.Step.Exact: // A nonlinear fit may be only a local minimum.
		return finish
	}
	return announce(HandOver{}, "patches have failed, as %s; trying a network", why)
}
