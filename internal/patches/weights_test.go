package patches

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/gopinn/gopinn/pde/expr"
)

func TestAssignFindsTheLeastCostOfAnyPermutation(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 300 {
		rows := 1 + rng.IntN(5)
		cost := expr.Zeros(rows, rows+rng.IntN(2))
		for _, row := range cost {
			for j := range row {
				if row[j] = 4 * rng.NormFloat64(); trial%2 == 0 { // With ties.
					row[j] = math.Round(row[j] / 4)
				}
			}
		}
		total := func(columns []int) (sum float64) {
			for row, column := range columns {
				sum += cost[row][column]
			}
			return sum
		}
		least, found := math.Inf(1), assign(cost)
		for _, columns := range combin.Permutations(len(cost[0]), rows) {
			least = min(least, total(columns))
		}
		assert.InDelta(t, least, total(found), 1e-12, cost)
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(found))), rows, cost)
	}
}

func TestBalanceLetsEachFieldDominateAnEquation(t *testing.T) {
	const h = 1e-3
	for name, c := range map[string]struct {
		coupling [][]float64
		want     []float64
	}{
		"one field":                {[][]float64{{1 / (h * h)}}, []float64{1}},
		"weak coupling":            {[][]float64{{1, 0.1}, {0.5, 1}}, []float64{1, 1}},
		"Stokes's pressure":        {[][]float64{{1 / (h * h), 0, 1 / h}, {0, 1 / (h * h), 1 / h}, {1 / h, 1 / h, 0}}, []float64{1, 1, 1 / h}},
		"a flux":                   {[][]float64{{1 / (h * h), 0}, {1 / h, 1}}, []float64{1, 1 / h}},
		"a chain of derivatives":   {[][]float64{{0, 1 / h, 0, 1}, {1, 0, 0, 1 / h}, {0, 0, 1, 0}, {0, 1, 1 / h, 0}}, []float64{1 / (h * h * h), 1 / h, 1, 1 / (h * h)}},
		"a field with no equation": {[][]float64{{1, 5}}, []float64{1, 1}},
		"a field that is in none":  {[][]float64{{3, 0}, {7, 0}}, []float64{1, 1}},
	} {
		assert.InEpsilonSlice(t, c.want, balance(c.coupling, len(c.want)), 1e-12, name)
	}
}
