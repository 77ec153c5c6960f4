package windows

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/pde/expr"
)

// tail is what the highest degrees say of a box's error. Its figures are squares, in units of the error that the box is
// allowed, and those of the worst field.
type tail struct {
	box   expr.Box
	error float64
	ahead float64 // The error in the next window, if it goes on growing.
	upper float64 // What the degrees from mergedDegree of the highest on would count as.

	byAxis [legendre.MaxAxes]float64    // The error, by the axis along which the polynomials vary.
	merged [legendre.MaxAxes]float64    // The error in a box that is twice as wide.
	ends   [legendre.MaxAxes][2]float64 // The upper degrees along an axis, at its low and its high end.
}

// Truncation is the squares of the errors that a window's degrees leave, in units of what is allowed: the twin's, which
// lacks the highest, and the solution's own.
type Truncation struct{ Twin, Own float64 }

// Ratio returns that of the errors. It is near 1 for a rough solution.
func (t Truncation) Ratio() float64 { return math.Sqrt(ratio(t.Own, t.Twin, 1)) }

func (t Truncation) plus(weight float64, other Truncation) Truncation {
	return Truncation{t.Twin + weight*other.Twin, t.Own + weight*other.Own}
}

// tails returns each box's for some fields whose lanes have these weights, and each field's truncation in space.
func (y *system) tails(x []float64, weights [width]float64, roots, allowed []float64) (tails []tail, byField []Truncation) {
	byField = make([]Truncation, len(allowed))
	if y.section == nil {
		return nil, byField
	}
	a := y.Orthonormal(x)
	for i, run := range y.runs {
		patch := &y.list[run.Patch]
		if len(tails) == 0 || !slices.Equal(tails[len(tails)-1].box, patch.Box) {
			tails = append(tails, tail{box: patch.Box})
		}
		const unit = tailShare / patchShare
		own, decay := tailOf(run.Terms, run.Of(a), patch.Degrees[0], weights, unit*roots[i]/allowed[run.Field])
		byField[run.Field] = byField[run.Field].plus(own.error/(unit*unit), Truncation{1, decay})
		if t := &tails[len(tails)-1]; own.error > t.error {
			t.error, t.upper, t.byAxis, t.ends = own.error, own.upper, own.byAxis, own.ends
		}
		t := &tails[len(tails)-1]
		t.ahead = max(t.ahead, own.ahead)
		for axis, merged := range own.merged {
			t.merged[axis] = max(t.merged[axis], merged)
		}
	}
	return tails, byField
}

// tailOf returns that of some orthonormal coefficients times a scale, and the square of the factor by which they fall
// in their last two degrees.
func tailOf(terms []legendre.Index, a []float64, degree int, weights [width]float64, scale float64) (t tail, decay float64) {
	top := float64(degree - 1)
	var first, end, below float64
	var traces [legendre.MaxAxes][][2]float64 // By the degrees along the other axes.
	for k, term := range terms {
		sum, v, square := float64(term.Sum()), lanes.At(a, k), 0.0
		if sum < min(mergedDegree*top, top-2) {
			continue
		}
		for j := range v {
			square += weights[j] * v[j] * v[j] * scale * scale
		}
		if t.upper += square; sum >= top {
			t.error, first, end = t.error+square, first+v[0]*v[0], end+v[last]*v[last]
		} else if sum >= top-2 {
			below += square
		}
		leaning := func(axis int) float64 { return float64(term[axis] * term[axis] * term[axis] * term[axis]) }
		for axis, along := range term {
			if sum >= top {
				t.byAxis[axis] += square * leaning(axis) / (leaning(0) + leaning(1) + leaning(2))
			}
			if sum+float64(along)*(1/mergedDegree-1) >= top {
				t.merged[axis] += square
			}
			if float64(along) >= mergedDegree*top {
				others, high := term[(axis+1)%3]*degree+term[(axis+2)%3], v[0]*math.Sqrt(float64(2*along+1))
				traces[axis] = append(traces[axis], make([][2]float64, max(others+1-len(traces[axis]), 0))...)
				traces[axis][others][0] += high * float64(1-along%2*2)
				traces[axis][others][1] += high
			}
		}
	}
	for axis := range traces {
		for _, trace := range traces[axis] {
			t.ends[axis][0], t.ends[axis][1] = t.ends[axis][0]+trace[0]*trace[0], t.ends[axis][1]+trace[1]*trace[1]
		}
	}
	t.ahead = scale * scale * end * ratio(end, first, mostAhead*mostAhead)
	return t, ratio(t.error, below, 1)
}

// ratio returns a/b, but at most a bound, and 0 for 0/0.
func ratio(a, b, most float64) float64 { return min(a/(b+math.SmallestNonzeroFloat64), most) }

// timeTruncation returns a field's in a window, from the squares of its trend up to its degree.
func timeTruncation(squares []float64, allowed float64) Truncation {
	const fastestDecay = 0.02
	n := len(squares)
	decay := max(math.Sqrt(ratio(squares[n-1]+squares[n-2], squares[n-3]+squares[n-4], 1)), fastestDecay*fastestDecay)
	highest := max(squares[n-1], decay*squares[n-2]) / allowed / allowed // The last may be small by chance.
	return Truncation{highest, decay * highest}
}
