package adapt

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/patches"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
)

const someDegree = 8

var someDegrees = legendre.Index{someDegree, someDegree}

func rectangle(left, right, bottom, top float64) expr.Box {
	return expr.Box{{Low: left, High: right}, {Low: bottom, High: top}}
}

// squares returns a row of so many unit squares.
func squares(n int) *models.Patches {
	p := &models.Patches{Fields: []models.PatchField{{Name: "u", Axes: []int{0, 1}}}}
	for i := range n {
		p.List = append(p.List, models.Patch{Box: rectangle(float64(i), float64(i+1), 0, 1), Degrees: someDegrees})
	}
	return p.With(make([]float64, p.Size()))
}

func inThePlane() Patches {
	return Patches{Order: 2, MostBytes: 1 << 30, LeastWidths: []float64{1e-8, 1e-8}}
}

func smoothError(size float64) patches.Indicator {
	return patches.Indicator{Error: size, Shares: [3]float64{0.5, 0.5}, Decay: fastestDecay, Reduction: fastestDecay * fastestDecay, Peak: true}
}

func singularError(size float64) patches.Indicator {
	return patches.Indicator{Error: size, Shares: [3]float64{0.5, 0.5}, Decay: 0.9, Reduction: 0.9, Peak: true}
}

func narrowest(boxes []expr.Box, axis int) expr.Box {
	return slices.MinFunc(boxes, func(a, b expr.Box) int { return int(math.Copysign(1, a[axis].Width()-b[axis].Width())) })
}

// marked also checks that each patch's new boxes tile its old one, and that the growth is what they hold.
func marked(t *testing.T, p Patches, gain float64, indicators ...patches.Indicator) []patches.Refinement {
	present, coefficients := squares(len(indicators)), 0
	refinements, growth := p.mark(present, indicators, gain)
	require.Len(t, refinements, len(indicators))
	for i, r := range refinements {
		coefficients += len(r.Degrees.Terms()) * max(len(r.Boxes), 1)
		area := 0.0
		for k, b := range r.Boxes {
			area += overlap(b, present.List[i].Box)
			assert.False(t, slices.ContainsFunc(r.Boxes[:k], func(other expr.Box) bool { return overlap(b, other) > 0 }))
		}
		assert.True(t, r.Boxes == nil || area == 1, "the boxes of patch %d cover %g of it", i, area)
	}
	assert.Equal(t, float64(coefficients)/float64(present.Size()), growth)
	assert.Equal(t, squares(len(indicators)), present)
	return refinements
}

func overlap(a, b expr.Box) float64 {
	area := 1.0
	for axis := range a {
		area *= max(0, min(a[axis].High, b[axis].High)-max(a[axis].Low, b[axis].Low))
	}
	return area
}

func TestASmoothErrorRaisesTheDegreesOfThePatchesThatHaveIt(t *testing.T) {
	r := marked(t, inThePlane(), 10, smoothError(1), smoothError(1e-6))
	assert.Nil(t, r[0].Boxes)
	assert.Greater(t, min(r[0].Degrees[0], r[0].Degrees[1]), someDegree)
	assert.Equal(t, patches.Refinement{Degrees: someDegrees}, r[1])

	more := marked(t, inThePlane(), 1e4, smoothError(1))[0]
	assert.True(t, more.Degrees[0] > r[0].Degrees[0] || more.Boxes != nil)
	assert.LessOrEqual(t, marked(t, inThePlane(), 1e30, smoothError(1))[0].Degrees[0], someDegree+maxRaise)
}

func TestAPatchOfTheHighestDegreeIsHalved(t *testing.T) {
	highest, present := economies()[1].highest, squares(1)
	present.List[0].Degrees = legendre.Index{highest, highest}
	r, _ := inThePlane().mark(present, []patches.Indicator{smoothError(1)}, cycleGain)
	assert.Len(t, r[0].Boxes, 4)
	assert.LessOrEqual(t, r[0].Degrees[0], highest)
}

func TestOnlyTheAxesThatLackResolutionAreRefined(t *testing.T) {
	smooth, singular := smoothError(1), singularError(1)
	smooth.Shares, singular.Shares = [3]float64{1, leastAxisShare / 2}, [3]float64{economies()[1].roughShare / 2, 1}
	raised := marked(t, inThePlane(), 10, smooth)[0].Degrees
	assert.True(t, raised[0] > someDegree && raised[1] == someDegree, raised)
	assert.ElementsMatch(t, []expr.Box{rectangle(0, 1, 0, 0.5), rectangle(0, 1, 0.5, 1)}, marked(t, inThePlane(), 10, singular)[0].Boxes)
}

func TestASingularPatchIsSplit(t *testing.T) {
	in := singularError(1)
	first := marked(t, inThePlane(), cycleGain, in)[0]
	assert.Len(t, first.Boxes, 4, "once, while nothing says where the singularity is")
	assert.Equal(t, someDegrees, first.Degrees)

	in.Nesting = legendre.Index{3, -3}
	graded := marked(t, inThePlane(), cycleGain, in)[0]
	assert.Greater(t, len(graded.Boxes), 4)
	width := narrowest(graded.Boxes, 0)[0].Width()
	assert.Contains(t, graded.Boxes, rectangle(1-width, 1, 0, width), "towards the corner that earlier halvings kept")
	assert.LessOrEqual(t, graded.Degrees[0], 2+gradedDegree)

	focused := singularError(1)
	focused.Focus = [3]float64{0.7, -0.7}
	assert.Contains(t, marked(t, inThePlane(), cycleGain, focused)[0].Boxes, rectangle(15.0/16, 1, 0, 1.0/16), "or that the residual points to")
	focused.Nesting = legendre.Index{-1, 1}
	assert.Len(t, marked(t, inThePlane(), cycleGain, focused)[0].Boxes, 4, "but not if they disagree")

	coarse := inThePlane()
	coarse.LeastWidths = []float64{0.25, 0.25}
	assert.Equal(t, 0.25, narrowest(marked(t, coarse, 1e9, in)[0].Boxes, 0)[0].Width(), "no further than the least width")

	in.Peak = false
	assert.Nil(t, marked(t, inThePlane(), cycleGain, in)[0].Boxes, "not for its neighbour's singularity")
}

func TestAHiddenLayerIsResolvedBeforeAllElse(t *testing.T) {
	const thinness = 50 * hiddenLayer
	in := smoothError(1)
	in.Layers[0][0] = thinness
	r := marked(t, inThePlane(), cycleGain, in, smoothError(1))
	wall := narrowest(r[0].Boxes, 0)
	assert.Equal(t, rectangle(0, wall[0].High, 0, 1), wall)
	assert.InDelta(t, 0.75*resolvedLayer, wall[0].Width()*thinness, 0.25*resolvedLayer)
	assert.Equal(t, patches.Refinement{Degrees: someDegrees}, r[1])
}

func TestNeighboursOfSmallBoxesAreHalvedTowardsThem(t *testing.T) {
	in := singularError(1)
	in.Nesting = legendre.Index{4, -4}
	r := marked(t, inThePlane(), cycleGain, in, smoothError(0), smoothError(0), smoothError(0))
	assert.LessOrEqual(t, narrowest(r[1].Boxes, 1)[1].Width(), maxImbalance*narrowest(r[0].Boxes, 1)[1].Width())
	assert.Equal(t, someDegrees, r[1].Degrees)
	assert.Nil(t, r[3].Boxes)
}
