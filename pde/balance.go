package pde

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// typical stands for a field's value where only the orders of magnitude of terms matter.
const typical = 0.618

// gain is the logarithm of how far a term moves an equation, and its order of derivative along an axis.
type gain struct {
	log   float64
	order int
}

func (g gain) or(other gain) gain {
	const margin = 0.01 // Terms that keep in proportion give no length, whatever rounding does.
	if other.log+margin*float64(other.order) > g.log+margin*float64(g.order) {
		return other
	}
	return g
}

// balance returns the farthest octave at which the equations' derivatives along an axis give way to lower ones, as at the
// depth that heat reaches. It goes by the largest term of their determinant, so the fields' units do not matter.
// The fields have some size.
func (v *survey) balance(axis int, size float64) int {
	const mostFields = 10
	farthest := noOctave
	for _, side := range []float64{-1, 1} {
		if expr.Finite(v.axes[axis].End(side)) || v.fields > mostFields {
			continue
		}
		var gains [][][]gain
		for _, equation := range v.equations {
			gains = append(gains, v.gains(equation, axis, side, size))
		}
		byOctave := make([]gain, 2*farthestOctave+1)
		for i := range byOctave {
			byOctave[i] = v.dominant(gains, i)
		}
		farthest = max(farthest, lastTurn(byOctave)-farthestOctave)
	}
	return farthest
}

// lastTurn returns the index after which some gains last fall in order, or -1. A little beyond that, it may be where one
// power of the distance gives way to another, as where a potential rises above an energy.
func lastTurn(gains []gain) int {
	const leastBend = 0.1
	turn, beyond := -1, math.MaxInt
	for i := len(gains) - 1; i >= 0 && turn < 0; i-- {
		if g := gains[i]; expr.Finite(g.log) {
			if g.order > beyond {
				turn = i
			}
			beyond = g.order
		}
	}
	bend := func(i int) float64 { return math.Abs(gains[i-1].log - 2*gains[i].log + gains[i+1].log) }
	for i := min(turn+negligibleOctaves/2, len(gains)-3); i > turn+1 && turn >= 0; i-- {
		if bend(i) > max(leastBend, bend(i-1), bend(i+1)) {
			return i
		}
	}
	return turn
}

// dominant returns the largest product of gains in which each field has an equation of its own, for as many fields as can.
func (v *survey) dominant(gains [][][]gain, octave int) gain {
	best := slices.Repeat([]gain{{log: math.Inf(-1)}}, 1<<v.fields) // By set of fields.
	best[0] = gain{}
	for _, byField := range gains {
		for set := len(best) - 1; set > 0; set-- {
			for field, own := range byField {
				if rest := best[set&^(1<<field)]; set&(1<<field) != 0 {
					best[set] = best[set].or(gain{rest.log + own[octave].log, rest.order + own[octave].order})
				}
			}
		}
	}
	largest := 0
	for set, g := range best {
		if expr.Finite(g.log) && bits.OnesCount(uint(set)) > bits.OnesCount(uint(largest)) {
			largest = set
		}
	}
	if largest == 0 {
		return gain{log: math.Inf(-1)}
	}
	return best[largest]
}

// gains returns an equation's largest, by field and octave, for fields that vary by 1 over that distance along each infinite
// axis, and over the whole of each finite one.
func (v *survey) gains(equation *expr.Expr, axis int, side, size float64) [][]gain {
	const n = 2*farthestOctave + 1
	at, lengths := expr.Points{X: expr.Zeros(len(v.axes), n)}, expr.Zeros(len(v.axes), n)
	var space []int
	for other, a := range v.axes {
		for i := range n {
			at.X[other][i], lengths[other][i] = a.Low+typical*(a.High-a.Low), a.High-a.Low
			if !expr.Finite(a.High - a.Low) {
				lengths[other][i] = math.Ldexp(1, i-farthestOctave)
				at.X[other][i] = a.Origin() + side*lengths[other][i]
			}
		}
		if a.Role == geometry.Space {
			space = append(space, other)
		}
	}
	units := func(d expr.Derivative, size float64) []float64 {
		sizes := slices.Repeat([]float64{size}, n)
		for _, along := range d.Axes() {
			floats.Div(sizes, lengths[along])
		}
		return sizes
	}
	values := expr.Values{Points: at, Unknowns: v.unknowns, Field: func(_ int, d expr.Derivative) []float64 { return units(d, size) }}
	equation = expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpIntegral {
			return expr.Number(typical)
		} else if e.Derivative == expr.Laplacian {
			return expr.SumOver(space, func(axis int) *expr.Expr { return expr.FieldValue(e.Index, expr.Partial(axis, axis)) })
		}
		return nil
	}, equation)[0]
	gains := make([][]gain, v.fields)
	for field := range gains {
		gains[field] = slices.Repeat([]gain{{log: math.Inf(-1)}}, n)
	}
	for _, leaf := range expr.Leaves(expr.OpField, equation) {
		slopes, order := expr.Evaluate(values, expr.PartialBy(equation, leaf))[0], orderAlong(leaf, axis)
		for i, unit := range units(leaf.Derivative, 1) {
			gains[leaf.Index][i] = gains[leaf.Index][i].or(gain{math.Log(math.Abs(slopes[i])) + math.Log(unit), order})
		}
	}
	return gains
}

func orderAlong(leaf *expr.Expr, axis int) int {
	return len(slices.DeleteFunc(leaf.Derivative.Axes(), func(along int) bool { return along != axis }))
}

// evenness returns the factor that keeps a mapped equation's largest term from growing or vanishing along a tail, as a power
// of the distance. Least squares would otherwise heed the far part too much, or too little to keep the solution bounded.
func (r *reader) evenness(p *Problem, residual *expr.Expr) *expr.Expr {
	const near, nearer, mostPower = 1e-4, 1e-6, 8
	factor, axis := expr.Number(1), slices.IndexFunc(r.domain.Axes, geometry.Axis.Infinite)
	if slices.ContainsFunc(r.domain.Axes[axis+1:], geometry.Axis.Infinite) { // Far along both, no product of powers serves.
		return factor
	}
	a := r.domain.Axes[axis]
	for _, side := range []float64{-1, 1} {
		centre := r.domain.Box().Centre()
		points := expr.PointsOf(len(centre), centre, centre)
		points.X[axis] = []float64{a.End(side) - side*near*a.Tails.Length, a.End(side) - side*nearer*a.Tails.Length}
		var gains [2]float64
		for _, leaf := range expr.Leaves(expr.OpField, residual) {
			slopes, size := expr.Evaluate(p.arbitrary(points), expr.PartialBy(residual, leaf))[0], 1.0
			for _, along := range leaf.Derivative.Axes() {
				size /= r.domain.Axes[along].High - r.domain.Axes[along].Low
			}
			for i, share := range []float64{near, nearer} {
				gains[i] += math.Abs(slopes[i]) * size / math.Pow(share, float64(orderAlong(leaf, axis)))
			}
		}
		if power := math.Round(math.Log(gains[1]/gains[0]) / math.Log(near/nearer)); a.Tails.Has(side) && math.Abs(power) <= mostPower {
			factor = expr.Mul(factor, expr.Pow(a.Nearness(expr.Coordinate(axis), side), expr.Number(power)))
		}
	}
	return factor
}
