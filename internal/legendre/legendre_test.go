package legendre

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/gopinn/gopinn/internal/testbed/draw"
	"github.com/gopinn/gopinn/pde/expr"
)

func scattered(rng *rand.Rand, frame expr.Box, n int) expr.Points {
	points := expr.Points{X: expr.Zeros(len(frame), n)}
	for axis, s := range frame {
		for i := range n {
			points.X[axis][i] = s.At(rng.Float64())
		}
	}
	return points
}

// rows returns a derivative of each term at each point, times the factor.
func rows(frame expr.Box, degrees, orders Index, points expr.Points, factor []float64) [][]float64 {
	rows := expr.Zeros(len(degrees.Terms()), points.Len())
	NewTable(frame, degrees, points).Add(func(term int) []float64 { return rows[term] }, degrees.Terms(), orders, factor)
	return rows
}

func TestTheFirstPolynomialsHaveTheirClosedForms(t *testing.T) {
	frame, points := expr.Box{{Low: 1, High: 5}}, expr.Points{X: [][]float64{{1, 2.2, 5}}}
	values, thirds := rows(frame, Index{4}, Index{}, points, nil), rows(frame, Index{4}, Index{3}, points, nil)
	for i, x := range []float64{-1, -0.4, 1} {
		third := []float64{0, 0, 0, 15, 105 * x}
		for k, p := range []float64{1, x, (3*x*x - 1) / 2, (5*x*x*x - 3*x) / 2, (35*x*x*x*x - 30*x*x + 3) / 8} {
			assert.InDelta(t, math.Sqrt(float64(2*k+1))*p, values[k][i], 1e-14)
			assert.InDelta(t, math.Sqrt(float64(2*k+1))*third[k]/8, thirds[k][i], 1e-13)
		}
	}
}

func TestPolynomialsAreOrthonormalOnTheirFrame(t *testing.T) {
	const n = 31
	frame, points, roots := expr.Box{{Low: -3, High: 0.5}, {Low: 7, High: 7.01}}, expr.Points{X: make([][]float64, 2)}, []float64{}
	nodes, weights := make([]float64, n), make([]float64, n)
	quad.Legendre{}.FixedLocations(nodes, weights, 0, 1)
	for k := range n * n {
		points.X[0], points.X[1] = append(points.X[0], frame[0].At(nodes[k/n])), append(points.X[1], frame[1].At(nodes[k%n]))
		roots = append(roots, math.Sqrt(weights[k/n]*weights[k%n]))
	}
	all := rows(frame, Index{30, 4}, Index{}, points, roots)
	for i, a := range all {
		assert.InDelta(t, 1, floats.Dot(a, a), 1e-11)
		for _, b := range all[:i] {
			assert.InDelta(t, 0, floats.Dot(a, b), 1e-11)
		}
	}
}

func TestEachDerivativeIsTheSlopeOfTheOneBefore(t *testing.T) {
	const h = 1e-5
	rng, whole := rand.New(rand.NewPCG(1, 1)), expr.Box{{Low: -1, High: 2}, {Low: 0, High: 0.7}, {Low: 3, High: 4}}
	for axes, degrees := range map[int]Index{1: {9}, 2: {3, 7}, 3: {6, 2, 5}} {
		frame, terms := whole[:axes], degrees.Terms()
		points, coefficients := scattered(rng, frame, 7), draw.Normal(rng, len(terms))
		for _, orders := range (Index{3, 3, 3}).Only([]int{0, 1, 2}[:axes]).Terms() {
			for axis := range axes {
				at := func(shift float64) []float64 {
					moved := expr.Join(points)
					floats.AddConst(shift, moved.X[axis])
					return NewTable(frame, degrees, moved).Evaluate(terms, coefficients, orders)
				}
				want, next := floats.SubTo(make([]float64, 7), at(h), at(-h)), orders
				floats.Scale(1/(2*h), want)
				next[axis]++
				assert.InDeltaSlice(t, want, NewTable(frame, degrees, points).Evaluate(terms, coefficients, next), 1e-6*(1+floats.Norm(want, 2)), "%v of %v", next, degrees)
			}
		}
	}
}

func TestEvaluateAndMomentsAreProductsWithTheRowsThatAddGives(t *testing.T) {
	rng, frame := rand.New(rand.NewPCG(2, 2)), expr.Box{{Low: -1, High: 2}, {Low: 0, High: 0.7}, {Low: 3, High: 4}}
	points, values := scattered(rng, frame, 11), draw.Normal(rng, 11)
	for _, degrees := range []Index{{5, 4, 3}, {4, 0, 3}, {3, 2, 0}, {0, 0, 4}, {}} {
		terms, table := degrees.Terms(), NewTable(frame, degrees, points)
		moments, coefficients := table.Moments(terms, values), draw.Normal(rng, len(terms))
		for k, row := range rows(frame, degrees, Index{}, points, nil) {
			assert.InDelta(t, floats.Dot(row, values), moments[k], 1e-12)
		}
		for _, orders := range (Index{2, 2, 2}).Terms() {
			sum := make([]float64, 11)
			for k, row := range rows(frame, degrees, orders, points, values) {
				floats.AddScaled(sum, coefficients[k], row)
			}
			assert.InDeltaSlice(t, sum, floats.MulTo(make([]float64, 11), values, table.Evaluate(terms, coefficients, orders)), 1e-10)
		}
	}
}

func TestABasisIsTheTermsUnderAPlaneInOrder(t *testing.T) {
	assert.Equal(t, []Index{{0, 0}, {0, 1}, {1, 0}, {2, 0}}, Index{2, 1}.Terms())
	assert.Equal(t, []Index{{0, 0, 0}, {0, 0, 1}, {0, 0, 2}}, Index{0, 0, 2}.Terms())
	assert.Len(t, Index{10, 10}.Terms(), 11*12/2)
	assert.Len(t, Index{7, 7, 7}.Terms(), 8*9*10/6)
	assert.True(t, slices.IsSortedFunc(Index{5, 3, 4}.Terms(), func(a, b Index) int { return slices.Compare(a[:], b[:]) }))
	assert.Equal(t, Index{2, 0, 1}, Orders(expr.Partial(Index{2, 0, 1}.Axes()...)))
}
