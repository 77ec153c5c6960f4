package windows

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/lanes"
)

// Hairer and Wanner, Solving Ordinary Differential Equations II, tables IV.5.5 and IV.5.6.
func TestTheSchemesOfFewStagesAreThoseOfTheBook(t *testing.T) {
	r := math.Sqrt(6)
	for stages, want := range map[int]struct{ nodes, weights []float64 }{
		1: {[]float64{1}, []float64{1}},
		2: {[]float64{1.0 / 3, 1}, []float64{0.75, 0.25}},
		3: {[]float64{(4 - r) / 10, (4 + r) / 10, 1}, []float64{(16 - r) / 36, (16 + r) / 36, 1.0 / 9}},
	} {
		s := newScheme(stages)
		assert.InDeltaSlice(t, want.nodes, s.nodes[:stages], 1e-15)
		assert.InDeltaSlice(t, want.weights, s.weights[:stages], 1e-15)
		assert.Equal(t, []float64{1, 0}, []float64{s.nodes[last], s.weights[last]}, "a lane to spare is at the end, and counts for nothing")
	}
}

func atNodes(s *scheme, f func(t float64) float64) []float64 {
	values := lanes.Make(1)
	for j, t := range s.nodes {
		values[j] = f(t)
	}
	return values
}

func power(k int) func(float64) float64 {
	return func(t float64) float64 { return math.Pow(t, float64(k)) }
}

func TestTheNodesIntegrateUpToRadausDegreeAndNoFurther(t *testing.T) {
	for stages := 1; stages <= width; stages++ {
		s := newScheme(stages)
		miss := func(k int) float64 { return math.Abs(floats.Dot(s.weights[:], atNodes(s, power(k))) - 1/float64(k+1)) }
		for k := range 2*stages - 1 {
			assert.Less(t, miss(k), 1e-14, "%d stages, degree %d", stages, k)
		}
		assert.Greater(t, miss(2*stages-1), 1e-10, "%d stages", stages)
	}
}

func TestASchemeOfFewerStagesMayBorrowTheHighestDegree(t *testing.T) {
	s, trend := newScheme(width-1), lanes.Times(atNodes(newScheme(width), power(width)), newScheme(width).withStart)
	slopes := lanes.Times(atNodes(s, power(width)), s.derivative)
	floats.Add(slopes, lanes.Times(trend, s.beyond))
	assert.InDeltaSlice(t, atNodes(s, func(t float64) float64 { return width * power(width-1)(t) }), slopes, 1e-12)
}

func TestTheDerivativeIsExactForTheSchemesPolynomials(t *testing.T) {
	for stages := 1; stages <= width; stages++ {
		s := newScheme(stages)
		for k := 1; k <= stages; k++ {
			want := atNodes(s, func(t float64) float64 { return float64(k) * power(k-1)(t) })
			assert.InDeltaSlice(t, want, lanes.Times(atNodes(s, power(k)), s.derivative), 1e-12, "%d stages, degree %d", stages, k)
		}
	}
}

// pade returns the approximant of exp(z) with these degrees above and below.
func pade(above, below int, z float64) float64 {
	sum := func(k, j int, z float64) (total float64) {
		term := 1.0
		for i := range k + 1 {
			total, term = total+term, term*z*float64(k-i)/float64((i+1)*(k+j-i))
		}
		return total
	}
	return sum(above, below, z) / sum(below, above, -z)
}

// That approximant has order 2s - 1, and damps what is stiff.
func TestAWindowOfDecayGivesThePadeApproximant(t *testing.T) {
	for stages := 1; stages <= width; stages++ {
		for _, z := range []float64{-0.1, -3, -40, -1e6, 0.5} {
			a, right := mat.DenseCopyOf(newScheme(stages).slope), mat.NewVecDense(stages, nil)
			for j := range stages {
				a.Set(j, j, a.At(j, j)-z)
				right.SetVec(j, z)
			}
			var rise mat.VecDense
			require.NoError(t, rise.SolveVec(a, right))
			assert.InDelta(t, pade(stages-1, stages, z), 1+rise.AtVec(stages-1), 1e-13, "%d stages, z = %g", stages, z)
		}
	}
}

func TestThePolynomialsOfTimeAreOrthonormal(t *testing.T) {
	for j := range width + 1 {
		for k := range j + 1 {
			product := quad.Fixed(func(t float64) float64 { return legendre01(t)[j] * legendre01(t)[k] }, 0, 1, width+1, nil, 0)
			assert.InDelta(t, map[bool]float64{true: 1}[j == k], product, 1e-13)
		}
	}
}

func TestATrendCarriesAPolynomialBeyondItsWindow(t *testing.T) {
	s, times := newScheme(width), [width]float64{0, 0.1, 0.5, 0.9, 1, 1.1, 1.3, 1.5}
	for evolves, f := range map[bool]func(float64) float64{
		true:  func(t float64) float64 { return power(8)(t) - 2*t },
		false: func(t float64) float64 { return 5 + power(7)(t) - 2*t }, // It jumps at the start.
	} {
		rises := lanes.Times(lanes.Times(atNodes(s, f), s.trendOf(evolves)), fromTrend(width, 1, times))
		for j, time := range times {
			assert.InDelta(t, f(time)-f(1), rises[j], 1e-10, "t = %g", time)
		}
	}
}

func TestSmoothingTakesOutTheSlopeOfAJumpAndNothingElse(t *testing.T) {
	s := newScheme(width)
	force := atNodes(s, func(t float64) float64 { return 3 + power(s.degree(false))(t) })
	spiked := floats.AddTo(lanes.Make(1), force, lanes.Times(atNodes(s, power(0)), s.derivative))
	assert.InDeltaSlice(t, force, lanes.Times(spiked, s.smooth), 1e-11)
}
