package rundir

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestADataSetOfFormat1BecomesATermForEachColumn(t *testing.T) {
	x, a, b := [][]float64{{0, 1}}, []float64{2, 3}, []float64{4, 5}
	condition, integral := points2{X: x}, points2{X: x, Measured: [][]float64{a}, Weight: b, Group: 2}
	got := byColumn(round2{
		Points:  []points2{condition, integral, {X: x, Measured: [][]float64{a, b}}},
		Weights: [][]float64{{1, 2}, {3}, {4, 5}},
	})
	assert.Equal(t, round2{
		Points:  []points2{condition, integral, {X: x, Measured: [][]float64{a}}, {X: x, Measured: [][]float64{b}}},
		Weights: [][]float64{{1, 2}, {3}, {4}, {5}},
	}, got)
}
