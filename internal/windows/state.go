package windows

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// State is all that the next window depends on. Its slices are replaced, never written into.
type State struct {
	Accuracy float64 // Of a window, relative to each field's size there.
	Time     float64 // Reached.
	// Since is the last time at which something switched, and Stop the next that is known.
	Since, Stop    float64
	Count, Windows int // The windows since the first of those, and in all.

	// Values are the fields at Time, on Patches. Both are nil until the first window, which starts from the formulas.
	Patches []models.Patch
	Values  []float64
	// Trend is the last window's coefficients of degrees 1 to 8 in time, and Last its length. It is nil after a switch.
	Trend []float64
	Last  float64
	// Sides are the signs of the tests, and Turned lists those that have changed theirs at Time.
	Sides  []float64
	Turned []int

	// The next attempt is so long, and on these patches.
	Length float64
	Next   []models.Patch
	// Refused is the excess error of the last attempt, if it was too long, and RefusedLength its length.
	Refused, RefusedLength float64
	Ceiling                float64 // On the length, since an iteration has failed; or 0.
	Coarseness             float64 // The excess error that the last window's patches may leave in the next.

	Rising, Peaks []float64 // By field: the size that it counts as having at first, and the largest that it has had.

	Drift      []float64  // The twin less the solution, on whichever's patches have more degrees.
	Truncation Truncation // Its integral over the time so far.
	Lead       float64    // How much earlier the twin crossed a test at Time.

	Tally
	// Examined is the time up to which the residuals have been, ExaminedWork the Work then, and Unmet the integral of what
	// they miss.
	Examined, ExaminedWork, Unmet float64
	Worst                         estimate.Measurements

	Work, Left    float64 // Done, and estimated to come.
	Bytes, Stored int     // Of a factor, and of all the windows.
	Pace          Pace
	// Natural is the last time at which no field had blown up, and Steep the centre of the worst box then.
	Natural float64
	Steep   []float64
	// Ended says why the march cannot go on, if it cannot, and Advice what to do about that.
	Ended, Advice string
	Defeated      bool // That may be the method's fault, and not the problem's.
}

// Tally is what has been measured of the windows so far.
type Tally struct {
	Levels []float64 // By field: its first mean.
	// By field, integrals over time of means over space: of the field less its level, of that squared, and of its error
	// squared.
	Sums, Squares, Errors []float64
	// Lost is, by field, the error that the twin has not carried through windows that it could not solve. It is in
	// units of what is allowed, and so fades as that of a singular start does.
	Lost []float64
	// Doubted is the time at which the error first passed doubtfulError, or else the start.
	Doubted float64
	// Profile is Measurements.Profile so far.
	Profile [][]float64
}

// Error returns the estimated error of the worst field so far, relative to how much it has varied.
func (m *March) Error(s *State) (worst float64) {
	if s.Sums == nil {
		return math.Inf(1)
	}
	length, sizes, reach := s.Time-m.span.Low, make([]float64, len(s.Sums)), 0.0
	for field, prior := range m.prior[:len(m.whole.Declared())] {
		sizes[field] = s.spread(field, length)
		reach = max(reach, sizes[field]/prior.Scale)
	}
	for field, prior := range m.prior[:len(m.whole.Declared())] {
		size := max(sizes[field], estimate.MinVariation*min(reach, 1)*prior.Scale)
		if reach < 1e-9 && sizes[field] <= 1e-13*math.Abs(s.Levels[field]) {
			size = prior.Scale
		}
		deviation := max(math.Sqrt(s.Errors[field]/length), 0x1p-51*(sizes[field]+math.Abs(s.Levels[field])))
		if deviation < clearVariation*sizes[field] {
			size = sizes[field]
		}
		worst = max(worst, deviation/size, 0x1p-51)
	}
	if slices.ContainsFunc(m.whole.Terms, func(t pde.Term) bool { return t.Truncated }) { // The twin leaves out as much.
		worst = max(worst, s.Unmet/length)
	}
	return worst
}

// spread returns how much a field has varied in so long.
func (t *Tally) spread(field int, length float64) float64 {
	if t.Sums == nil {
		return 0
	}
	mean := t.Sums[field] / length
	return math.Sqrt(max(t.Squares[field]/length-mean*mean, 0))
}

// add counts a window of some length, with each field's mean, variance and error at nodes of these weights.
func (t *Tally) add(length float64, weights [width]float64, means, variances, errors [][width]float64) {
	if t.Sums == nil {
		t.Sums, t.Squares, t.Errors = make([]float64, len(means)), make([]float64, len(means)), make([]float64, len(means))
		for _, mean := range means {
			t.Levels = append(t.Levels, mean[0])
		}
	}
	t.Sums, t.Squares, t.Errors = slices.Clone(t.Sums), slices.Clone(t.Squares), slices.Clone(t.Errors)
	for field, level := range t.Levels {
		for j, weight := range weights {
			rise := means[field][j] - level
			t.Sums[field] += length * weight * rise
			t.Squares[field] += length * weight * (rise*rise + variances[field][j])
			t.Errors[field] += length * weight * errors[field][j]
		}
	}
}

// profile counts a window that takes this share of the whole time, with each field's squared error at its nodes.
// The twin may see too little of a long window's error, and so a share of what was allowed counts at least.
func (t *Tally) profile(share expr.Span, errors [][width]float64, allowed []float64) {
	const parts, leastShare = 128, 0.15
	if t.Profile == nil {
		t.Profile = make([][]float64, parts)
	}
	t.Profile = slices.Clone(t.Profile)
	for part := max(int(share.Low*parts), 0); part < parts && float64(part) < share.High*parts; part++ {
		largest := make([]float64, len(errors))
		copy(largest, t.Profile[part])
		for field, squares := range errors {
			largest[field] = max(largest[field], math.Sqrt(slices.Max(squares[:])), leastShare*allowed[field])
		}
		t.Profile[part] = largest
	}
}
