package shapes_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/pde/shapes"
)

// cube returns the one from -1 to 1, with each side in 2n² triangles.
func cube(n int) *shapes.Shape {
	s, index := &shapes.Shape{Dimension: 3}, map[[3]float64]int32{}
	for side := range 6 {
		axis, sign := side/2, float64(1-side%2*2)
		vertex := func(i, j int) int32 {
			var x [3]float64
			x[axis], x[(axis+1)%3], x[(axis+2)%3] = sign, sign*float64(2*i-n)/float64(n), float64(2*j-n)/float64(n)
			if _, known := index[x]; !known {
				index[x], s.Vertices = int32(len(s.Vertices)), append(s.Vertices, x)
			}
			return index[x]
		}
		for k := range n * n {
			i, j := k/n, k%n
			s.Boundary = append(s.Boundary, shapes.Facet{vertex(i, j), vertex(i+1, j), vertex(i+1, j+1)}, shapes.Facet{vertex(i, j), vertex(i+1, j+1), vertex(i, j+1)})
		}
	}
	return s
}

func TestADistanceHasItsSignAndIsExactBesideTheSurface(t *testing.T) {
	s, random := cube(12).Surfaces("cube")[0], rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var x, beyond shapes.Vector
		depth := math.Inf(-1)
		for k := range x {
			x[k] = float64(1-2*random.IntN(2)) * (1 + random.NormFloat64()*math.Pow(10, -float64(random.IntN(4)*3)))
			beyond[k], depth = max(math.Abs(x[k])-1, 0), max(depth, math.Abs(x[k])-1)
		}
		exact := beyond.Length() + min(depth, 0)
		distance, gradient := s.Distance(x)
		assert.InDelta(t, 1, gradient.Length(), 1e-12)
		if math.Abs(exact) < 1e-4 {
			require.InDelta(t, exact, distance, 1e-14, x)
		} else {
			require.InDelta(t, 1.5, distance/exact, 0.5001, x)
		}
	}
}

func TestASurfaceIsStoredExactly(t *testing.T) {
	s, back := cube(3).Surfaces("cube")[0], &shapes.Surface{}
	text, err := json.Marshal(s)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, back))
	assert.Equal(t, s.ID, back.ID)
	area, volume := back.Measures()
	assert.InDeltaSlice(t, []float64{24, 8}, []float64{area, volume}, 1e-13)
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"dimension": 3, "facets": "AQAAAAIAAAADAAAA"}`), back), "do not fit")
}

func TestAWallThatRoundingHasTiltedIsFlat(t *testing.T) {
	shape := cube(1)
	for i := range shape.Vertices {
		shape.Vertices[i][2] *= []float64{12.7, 12.700001}[i%2]
	}
	for _, x := range shape.Surfaces("plate")[0].Vertices {
		assert.Equal(t, 12.7, math.Abs(x[2]))
	}
}
