package adapt

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/patches"
	"github.com/gopinn/gopinn/models"
)

// patchReview is all that one decision about patches depends on.
type patchReview struct {
	Patches
	PatchObservation
	Memory PatchMemory
}

// patchRow is a review, as its difference from that after a first step that converged, and what should come of it.
type patchRow struct {
	given  func(*patchReview)
	change Change // Only its type counts.
	says   string
	memory func(PatchMemory) bool
}

func converged() patchReview {
	return patchReview{inThePlane(), PatchObservation{Present: &models.Model{Patches: squares(2)}, Step: patches.Step{Length: 1, Damping: 1}}, NewPatchMemory()}
}

// estimates gives a smooth error, which took next to no work to find.
func (r *patchReview) estimates(score float64) {
	r.Estimate = &PatchEstimate{
		Estimate: Estimate{Error: score, Score: score}, Richer: &models.Model{Patches: squares(2)},
		Indicators: []patches.Indicator{smoothError(score), smoothError(score / 2)}, Cost: patches.Cost{Bytes: 1000, Work: 1},
	}
}

func (r *patchReview) spent(seconds float64) {
	r.Memory.Work, r.Memory.FirstWork = seconds*workPerSecond, 1
}

func (r *patchReview) diverges() { r.Step.Damping, r.Step.Left = 0, 1 }

// stalls makes this estimate the last of so many that have gained nothing.
func (r *patchReview) stalls(times int, score float64) {
	r.estimates(score)
	r.Memory.Stalls, r.Memory.Least = times-1, score
}

func checkPatches(t *testing.T, rows map[string]patchRow) {
	for name, want := range rows {
		t.Run(name, func(t *testing.T) {
			r, untouched := converged(), converged()
			want.given(&r)
			want.given(&untouched)
			d, m := r.Next(r.PatchObservation, r.Memory)
			text := strings.Join(slices.Concat(d.Notes, d.Details), "\n")
			switch c := d.Change.(type) {
			case Request:
				assert.Equal(t, want.change, c)
				assert.Equal(t, r.Memory, m, "a request leaves the memory as it was")
			case Finish:
				text += c.Why
				assert.Equal(t, m.Latest, c.With)
			case Retreat:
				assert.Equal(t, r.Memory.Anchor, c.To)
			}
			require.IsType(t, want.change, d.Change, text)
			assert.Contains(t, text, want.says)
			assert.True(t, want.memory == nil || want.memory(m), "%+v", m)
			assert.Equal(t, untouched.PatchObservation, r.PatchObservation, "it writes into no argument")
		})
	}
}

func TestNewtonsMethodOnPatches(t *testing.T) {
	checkPatches(t, map[string]patchRow{
		"has converged":     {given: func(*patchReview) {}, change: EstimateError{}},
		"is exact at once":  {given: func(r *patchReview) { r.Step.Exact, r.Step.Left = true, 1 }, change: EstimateError{}},
		"has met rounding":  {given: func(r *patchReview) { r.Step.Left, r.Step.Damping = roundedStep/2, 0.5 }, change: EstimateError{}},
		"is not yet at it":  {given: func(r *patchReview) { r.Step.Left = roundedStep / 2 }, change: Continue{}},
		"has done as asked": {given: func(r *patchReview) { r.Step.Left, r.Memory.Next.Wanted = 1e-4, 2e-4 }, change: EstimateError{}},
		"tries a longer step after a short one": {
			given:  func(r *patchReview) { r.Step.Left, r.Step.Damping = 0.9, 0.125 },
			change: Continue{}, memory: func(m PatchMemory) bool { return m.Steps == 1 && m.Next.Damping > 0.125 && m.Next.Damping < 1 }},
		"has more steps on the first patches": {given: func(r *patchReview) { r.Step.Left, r.Memory.Steps = 0.9, maxNewtonSteps }, change: Continue{}},
		"has run out of steps": {
			given: func(r *patchReview) { r.Step.Left, r.Memory.Steps = 0.9, maxNewtonSteps; r.spent(0) }, change: Retreat{}},
		"is not finite": {given: func(r *patchReview) { r.diverges(); r.Step.Length = math.Inf(1) }, change: Finish{}, says: "finds no solution"},
	})
}

func TestTheLoad(t *testing.T) {
	onTheWay := func(r *patchReview, anchor, load float64) {
		r.Memory.Anchor, r.Memory.AnchorLoad, r.Memory.Next.Load = Candidate{Model: &models.Model{}}, anchor, load
	}
	checkPatches(t, map[string]patchRow{
		"falls when Newton's method fails": {
			given:  (*patchReview).diverges,
			change: Retreat{}, memory: func(m PatchMemory) bool {
				return m.Next.Load > 0 && m.Next.Load < 1 && m.Next.Damping == 1 && m.Steps == 0
			}},
		"falls no lower than the last that was solved": {
			given:  func(r *patchReview) { onTheWay(r, 0.4, 0.6); r.diverges() },
			change: Retreat{}, memory: func(m PatchMemory) bool { return m.Next.Load > 0.4 && m.Next.Load < 0.6 }},
		"meets a fold": {
			given: func(r *patchReview) { onTheWay(r, 0.4, 0.4+leastLoadStride); r.diverges() }, change: Finish{}, says: "no solution past 40%"},
		"stays once it is full": {given: func(r *patchReview) { r.Memory.AnchorLoad = 1; r.diverges() }, change: EstimateError{}},
		"rises from a resolved solution": {
			given:  func(r *patchReview) { onTheWay(r, 0.1, 0.2); r.estimates(resolvedError / 2) },
			change: Continue{}, memory: func(m PatchMemory) bool {
				return m.AnchorLoad == 0.2 && m.Anchor.Model.Patches != nil && m.Next.Load > 0.3 && m.Latest.Model == nil
			}},
		"rises to 1 at most": {
			given:  func(r *patchReview) { onTheWay(r, 0.1, 0.9); r.estimates(resolvedError / 2) },
			change: Continue{}, memory: func(m PatchMemory) bool { return m.Next.Load == 1 }},
		"waits for finer patches, whatever the tolerance": {
			given:  func(r *patchReview) { onTheWay(r, 0.1, 0.2); r.Tolerance = 1; r.estimates(4 * resolvedError) },
			change: Refine{}, memory: func(m PatchMemory) bool { return m.AnchorLoad == 0.1 && m.Next.Load == 0.2 }},
		"begins low after a hard solve that is not resolved": {
			given:  func(r *patchReview) { r.Memory.Steps = easyNewtonSteps; r.estimates(4 * resolvedError) },
			change: Retreat{}, memory: func(m PatchMemory) bool { return m.Next.Load == firstLoad && m.Latest.Model == nil }},
	})
}

func TestWhenPatchesAreFineEnough(t *testing.T) {
	first, last := goals()[0], goals()[len(goals())-1]
	contradiction := func(r *patchReview) { r.estimates(0.1); r.Estimate.Error = 0.1 * contradicted / 2 }
	checkPatches(t, map[string]patchRow{
		"cheap digits are taken": {
			given:  func(r *patchReview) { r.estimates(first.error / 2) },
			change: Refine{}, memory: func(m PatchMemory) bool {
				return m.Steps == 0 && m.Latest.Score == first.error/2 && m.Next.Wanted < m.Latest.Score
			}},
		"dear ones are not": {given: func(r *patchReview) { r.estimates(first.error / 2); r.spent(2 * smoothPatience * first.seconds) }, change: Finish{}, says: "set a tolerance"},
		"unless a tolerance asks": {
			given: func(r *patchReview) { r.estimates(last.error / 2); r.spent(2 * last.seconds); r.Tolerance = 1e-12 }, change: Refine{}},
		"a poor solution gets more time": {given: func(r *patchReview) { r.estimates(10 * last.error); r.spent(2 * last.seconds) }, change: Refine{}},
		"but not all the time":           {given: func(r *patchReview) { r.estimates(10 * last.error); r.spent(2 * mostPatchSeconds) }, change: Finish{}},
		"the tolerance is met":           {given: func(r *patchReview) { r.Tolerance = 1e-3; r.estimates(9e-4) }, change: Finish{}, says: "below 0.001"},
		"the tolerance is missed":        {given: func(r *patchReview) { r.Tolerance = 1e-3; r.estimates(1.1e-3) }, change: Refine{}},
		"rounding":                       {given: func(r *patchReview) { r.estimates(roundingError / 2) }, change: Finish{}, says: "rounding"},
		"not finite":                     {given: func(r *patchReview) { r.estimates(math.Inf(1)); r.Estimate.Indicators = nil }, change: Finish{}, says: "not finite"},
		"no memory":                      {given: func(r *patchReview) { r.estimates(1e-3); r.MostBytes = r.Estimate.Cost.Bytes }, change: Finish{}, says: "memory"},
		"the least boxes": {
			given: func(r *patchReview) {
				r.estimates(1e-3)
				r.Estimate.Indicators, r.LeastWidths = []patches.Indicator{singularError(1), singularError(1)}, []float64{1, 1}
			}, change: Finish{}, says: "cannot be made finer"},
		"a contradiction, seen once":  {given: contradiction, change: Refine{}, memory: func(m PatchMemory) bool { return m.Contradicted }},
		"a contradiction, seen twice": {given: func(r *patchReview) { contradiction(r); r.Memory.Contradicted = true }, change: Finish{}, says: "together"},
		"a hidden layer is no contradiction": {
			given: func(r *patchReview) {
				contradiction(r)
				r.Memory.Contradicted, r.Estimate.Indicators[0].Layers[0][0] = true, 2*hiddenLayer
			}, change: Refine{}},
		"cheap stalls":            {given: func(r *patchReview) { r.stalls(maxStalls, 1e-2) }, change: Refine{}},
		"dear stalls":             {given: func(r *patchReview) { r.stalls(maxStalls, 1e-2); r.spent(20 * patientSeconds) }, change: Finish{}, says: "no longer lower"},
		"stalls with few digits":  {given: func(r *patchReview) { r.stalls(maxStalls, 1e-2); r.spent(2 * patientSeconds) }, change: Refine{}},
		"stalls with five digits": {given: func(r *patchReview) { r.stalls(maxStalls, 1e-5); r.spent(2 * patientSeconds) }, change: Finish{}, says: "no longer lower"},
		"too many stalls":         {given: func(r *patchReview) { r.stalls(mostStalls, 1e-2) }, change: Finish{}, says: "no longer lower"},
		"a stall near rounding":   {given: func(r *patchReview) { r.stalls(1, nearRounding/2) }, change: Finish{}, says: "no longer lower"},
		"a stall at the rounding of a large level": {
			given: func(r *patchReview) { r.stalls(1, 1e-8); r.Estimate.Rounding = 1e-8 }, change: Finish{}, says: "no longer lower"},
		"stalls with a condition too many": {
			given:  func(r *patchReview) { r.stalls(2, 0.1); r.spent(2 * patientSeconds); r.Estimate.Excess = true },
			change: Finish{}, says: "together"},
		"a gain ends the stalls": {
			given:  func(r *patchReview) { r.stalls(mostStalls, 1e-2); r.Memory.Least *= 2 * leastCycleGain },
			change: Refine{}, memory: func(m PatchMemory) bool { return m.Stalls == 0 && m.Least == 1e-2 }},
		"a wall lacks a condition": {
			given: func(r *patchReview) { r.estimates(1e-3); r.Estimate.Undetermined, r.Abandon = true, true }, change: Finish{}, says: "lacks"},
		"but anything is accepted": {given: func(r *patchReview) { r.estimates(1e-3); r.Estimate.Undetermined = true }, change: Refine{}},
		"told to end":              {given: func(r *patchReview) { r.diverges(); r.Memory.Why = "out of time" }, change: Finish{}, says: "out of time"},
	})
}

func TestHandingOverToANetwork(t *testing.T) {
	ends := func(score float64, then func(*patchReview)) func(*patchReview) {
		return func(r *patchReview) {
			r.stalls(mostStalls, score)
			r.MayHandOver, r.Estimate.Thorough = true, true
			then(r)
		}
	}
	const poor, good = 2 * failedPatches, failedPatches / 2
	checkPatches(t, map[string]patchRow{
		"patches have failed":                    {given: ends(poor, func(*patchReview) {}), change: HandOver{}, says: "patches have failed"},
		"patches have done":                      {given: ends(good, func(*patchReview) {}), change: Finish{}},
		"the file asks for patches":              {given: ends(poor, func(r *patchReview) { r.MayHandOver = false }), change: Finish{}},
		"the cause is sought first":              {given: ends(poor, func(r *patchReview) { r.Estimate.Thorough = false }), change: EstimateError{Thorough: true}},
		"a condition too many":                   {given: ends(poor, func(r *patchReview) { r.Estimate.Overdetermined = true }), change: Finish{}},
		"a condition is missing":                 {given: ends(poor, func(r *patchReview) { r.Estimate.Undetermined = true }), change: Finish{}},
		"conditions contradict":                  {given: ends(poor, func(r *patchReview) { r.Estimate.Error, r.Step.Exact = 0, true }), change: Finish{}},
		"a nonlinear fit may be a local minimum": {given: ends(poor, func(r *patchReview) { r.Estimate.Error = 0 }), change: HandOver{}},
		"the data are enough":                    {given: ends(good, func(r *patchReview) { r.fits() }), change: Finish{}},
		"the data are too few": {
			given: ends(good, func(r *patchReview) { r.fits(); r.Estimate.Undetermined = true }), change: HandOver{}, says: "do not determine"},
		"Newton's method finds nothing": {
			given: func(r *patchReview) { r.MayHandOver, r.Memory.Next.Load = true, leastLoadStride; r.diverges() }, change: HandOver{}},
	})
}

func TestRefiningEndsWhateverTheEstimate(t *testing.T) {
	r := converged()
	r.estimates(math.NaN())
	d, _ := r.Next(r.PatchObservation, r.Memory)
	assert.IsType(t, Finish{}, d.Change)
}
