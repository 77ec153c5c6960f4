package adapt

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/models"
)

// windowReview is all that one decision about windows depends on.
type windowReview struct {
	Windows
	o WindowObservation
	m WindowMemory
}

// windowRow is a review, as its difference from that of a cheap march half way, and what should come of it.
type windowRow struct {
	given    func(*windowReview)
	change   Change // Only its type counts.
	says     string
	accuracy float64 // That it changes to.
	earlier  bool    // It finishes with the earlier pass.
	loosened bool
}

const halfWayAccuracy = 1e-8

func halfWay() windowReview {
	return windowReview{Windows: Windows{Axes: 1, MostBytes: 1000}, o: WindowObservation{
		Present: &models.Model{}, Accuracy: halfWayAccuracy, Windows: 10 * fewWindows, Work: 1, Left: 1,
		Measured: estimate.Measurements{Error: halfWayAccuracy, Ended: "it has reached only t = 0.5"},
	}}
}

func (r *windowReview) ends(estimated float64) {
	r.o.Finished, r.o.Left, r.o.Measured = true, 0, estimate.Measurements{Error: estimated}
}

func (r *windowReview) collapses(defeated bool) {
	r.o.Finished, r.o.Defeated, r.o.Measured.Ended = true, defeated, "it is too steep"
}

func (r *windowReview) follows(score float64) {
	r.m.Earlier = Candidate{Model: &models.Model{Train: models.All}, Score: score}
}

func (r *windowReview) takes(done, left float64) {
	r.o.Work, r.o.Left = done*workPerSecond, left*workPerSecond
}

// allowance returns the seconds beyond which a march is too slow for an accuracy.
func allowance(accuracy float64) float64 {
	return accuracies()[slices.IndexFunc(accuracies(), func(s goalStep) bool { return s.error > accuracy })].seconds
}

func checkWindows(t *testing.T, rows map[string]windowRow) {
	for name, want := range rows {
		t.Run(name, func(t *testing.T) {
			r := halfWay()
			want.given(&r)
			d, m := r.Next(r.o, r.m)
			text, accuracy := strings.Join(slices.Concat(d.Notes, d.Details), "\n"), 0.0
			switch c := d.Change.(type) {
			case Finish:
				text += c.Why
				assert.Equal(t, want.earlier, c.With.Model != nil, "which pass it ends with")
				assert.Equal(t, want.says == "a condition is missing", c.Abandoned)
			case Loosen:
				accuracy = c.Accuracy
				assert.Equal(t, want.loosened, m.Loosened)
			case MarchAgain:
				accuracy = c.Accuracy
				assert.Same(t, r.o.Present, m.Earlier.Model)
				assert.Equal(t, WindowMemory{Spent: r.m.Spent + r.o.Work, Earlier: Candidate{Model: r.o.Present, Score: r.o.Measured.Error}, Measured: r.o.Measured}, m)
			}
			require.IsType(t, want.change, d.Change, text)
			assert.Contains(t, text, want.says)
			assert.InDelta(t, want.accuracy, accuracy, 1e-12*want.accuracy)
		})
	}
}

func TestTheFirstAccuracyOfAMarch(t *testing.T) {
	for tolerance, want := range map[float64]float64{1e-6: 1e-6, bestAccuracy / 10: bestAccuracy, 10 * worstAccuracy: worstAccuracy} {
		assert.Equal(t, want, Windows{Tolerance: tolerance, Axes: 2}.First())
	}
	assert.Less(t, Windows{}.First(), Windows{Axes: 3}.First())
	assert.Less(t, Windows{Axes: 3}.First(), 2*sixDigits)
}

func TestWhatStopsAMarch(t *testing.T) {
	hopeless := func(r *windowReview) { r.o.Accuracy = worstAccuracy; r.takes(triedSeconds+1, hopelessSeconds) }
	checkWindows(t, map[string]windowRow{
		"nothing":                      {given: func(*windowReview) {}},
		"being told to":                {given: func(r *windowReview) { r.m.Why = "time is up" }, change: Finish{}, says: "time is up"},
		"being told to in a late pass": {given: func(r *windowReview) { r.m.Why = "time is up"; r.follows(1) }, change: Finish{}, earlier: true},
		"a missing condition": {
			given: func(r *windowReview) { r.o.Measured.Mode.Free, r.Abandon = true, true }, change: Finish{}, says: "a condition is missing"},
		"not one that is accepted":     {given: func(r *windowReview) { r.o.Measured.Mode.Free = true }},
		"defeat":                       {given: func(r *windowReview) { r.collapses(true); r.MayHandOver = true }, change: HandOver{}, says: "too steep"},
		"defeat, with no network":      {given: func(r *windowReview) { r.collapses(true) }, change: Finish{}, says: "no further"},
		"a blow-up":                    {given: func(r *windowReview) { r.collapses(false); r.MayHandOver = true }, change: Finish{}, says: "no further"},
		"defeat after a finished pass": {given: func(r *windowReview) { r.collapses(true); r.MayHandOver = true; r.follows(1) }, change: Finish{}, earlier: true},
		"the time of all passes":       {given: func(r *windowReview) { r.m.Spent = mostMarchSeconds * workPerSecond }, change: Finish{}, says: "too long"},
		"no time, with a tolerance":    {given: func(r *windowReview) { r.takes(2*mostMarchSeconds, hopelessSeconds); r.Tolerance = 1e-6 }},
		"a hopeless forecast":          {given: hopeless, change: Finish{}, says: "too long"},
		"not one from few windows":     {given: func(r *windowReview) { hopeless(r); r.o.Windows = fewWindows }},
		"not one that is barely tried": {given: func(r *windowReview) { hopeless(r); r.takes(triedSeconds-1, hopelessSeconds) }},
		"too many windows":             {given: func(r *windowReview) { r.o.Stored = r.MostBytes + 1 }, change: Finish{}, says: "more windows would not fit"},
		"too large a factor": {
			given: func(r *windowReview) { r.o.Bytes, r.o.Accuracy = r.MostBytes+1, worstAccuracy }, change: Finish{}, says: "finer patches would not fit"},
	})
}

func TestWhatLoosensAMarch(t *testing.T) {
	const looser = marchMargin * halfWayAccuracy
	slow := func(r *windowReview) { r.takes(1, allowance(r.o.Accuracy)) }
	roughly := func(r *windowReview, windows int) {
		r.takes(1, allowance(r.o.Accuracy)/roughHaste)
		r.o.Roughness, r.o.Windows = 2*rough, windows
	}
	checkWindows(t, map[string]windowRow{
		"a long forecast":       {given: slow, change: Loosen{}, accuracy: looser},
		"not one a little less": {given: func(r *windowReview) { r.takes(1, allowance(r.o.Accuracy)-2) }},
		"not with a tolerance":  {given: func(r *windowReview) { slow(r); r.Tolerance = halfWayAccuracy }},
		"not in a later pass":   {given: func(r *windowReview) { slow(r); r.follows(1) }},
		"not dear first windows": {given: func(r *windowReview) {
			r.takes(allowance(r.o.Accuracy)/leastForecast/2, hopelessSeconds)
			r.o.Windows = 1
		}},
		"lasting roughness": {given: func(r *windowReview) { roughly(r, roughWindows+1) }, change: Loosen{}, accuracy: looser},
		"not a rough start": {given: func(r *windowReview) { roughly(r, roughWindows) }},
		"beyond six digits": {
			given: func(r *windowReview) { r.o.Accuracy = sixDigits; slow(r) }, change: Loosen{}, accuracy: marchMargin * sixDigits, loosened: true},
		"memory, whatever the tolerance": {
			given: func(r *windowReview) { r.o.Bytes, r.Tolerance = r.MostBytes+1, halfWayAccuracy }, change: Loosen{}, accuracy: looser, loosened: true},
	})
}

func TestWhatFollowsAMarch(t *testing.T) {
	const missed, tighter = 10 * sixDigits, halfWayAccuracy / 10 / marchMargin
	dear := func(r *windowReview, estimated, seconds float64) { r.ends(estimated); r.takes(seconds, 0) }
	checkWindows(t, map[string]windowRow{
		"six digits":      {given: func(r *windowReview) { dear(r, sixDigits, cheapSeconds) }, change: Finish{}, says: "reached the end"},
		"cheap digits":    {given: func(r *windowReview) { r.ends(10 * cheapError) }, change: MarchAgain{}, accuracy: tighter},
		"a met tolerance": {given: func(r *windowReview) { r.ends(1e-4); r.Tolerance = 1e-4 }, change: Finish{}, says: "below 0.0001"},
		"fewer digits":    {given: func(r *windowReview) { dear(r, missed, cheapSeconds); r.m.Spent = 5 }, change: MarchAgain{}, says: "starting again", accuracy: tighter},
		"a missed tolerance, at any cost": {
			given: func(r *windowReview) { dear(r, 1e-7, mostMarchSeconds); r.Tolerance = 1e-8 }, change: MarchAgain{}, accuracy: tighter},
		"no digit":            {given: func(r *windowReview) { r.ends(1) }, change: MarchAgain{}, accuracy: halfWayAccuracy * mostTightening},
		"near rounding":       {given: func(r *windowReview) { r.ends(1); r.o.Accuracy = 2 * marchMargin * bestAccuracy }, change: MarchAgain{}, accuracy: bestAccuracy},
		"at rounding":         {given: func(r *windowReview) { r.ends(1); r.o.Accuracy = bestAccuracy }, change: Finish{}, says: "rounding"},
		"unmet conditions":    {given: func(r *windowReview) { r.ends(1e-9); r.o.Measured.Unmet = 0.5 }, change: Finish{}, says: "no windows would meet"},
		"a free solution":     {given: func(r *windowReview) { r.ends(missed); r.o.Measured.Mode.Free = true }, change: Finish{}, says: "no windows would meet"},
		"a pass that gained":  {given: func(r *windowReview) { r.ends(missed); r.follows(2 * marchMargin * missed) }, change: MarchAgain{}, accuracy: tighter},
		"one that hardly did": {given: func(r *windowReview) { r.ends(missed); r.follows(1.1 * missed) }, change: Finish{}, says: "no longer lower"},
		"one that lost":       {given: func(r *windowReview) { r.ends(missed); r.follows(missed / 2) }, change: Finish{}, says: "no longer lower", earlier: true},
		"one with no number":  {given: func(r *windowReview) { r.ends(math.NaN()); r.follows(missed); r.m.Why = "told" }, change: Finish{}, earlier: true},
		"two that are lost": {
			given: func(r *windowReview) { r.ends(1); r.follows(lostError) }, change: MarchAgain{}, accuracy: halfWayAccuracy * mostTightening},
		"a loosened pass":    {given: func(r *windowReview) { r.ends(missed); r.m.Loosened = true }, change: Finish{}, says: "set a tolerance"},
		"a dear pass":        {given: func(r *windowReview) { dear(r, missed, allowance(halfWayAccuracy)) }, change: Finish{}, says: "set a tolerance"},
		"a dear failure":     {given: func(r *windowReview) { dear(r, 1, allowance(halfWayAccuracy)) }, change: MarchAgain{}, accuracy: halfWayAccuracy * mostTightening},
		"too dear a failure": {given: func(r *windowReview) { dear(r, 1, mostMarchSeconds/2) }, change: Finish{}, says: "set a tolerance"},
	})
}
