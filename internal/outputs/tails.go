package outputs

import (
	"maps"
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// withoutFarNoise cuts an integral off along each infinite interval, where its integrand has died away and only grows again
// up to the end. That is the solution's error, magnified by the length and by any power of the distance.
func withoutFarNoise(d *geometry.Domain, sums []sum) []sum {
	for axis, a := range d.Axes {
		for _, side := range []float64{-1, 1} {
			if !a.Tails.Has(side) {
				continue
			}
			shell := func(s sum, i int) int { return a.Tails.Shell(s.points.X[axis][i], side) }
			parts := map[int]float64{}
			for _, s := range sums {
				for i, v := range s.values {
					parts[shell(s, i)] += math.Abs(s.points.Weight[i] * v)
				}
			}
			last, lost := lastValley(parts)
			for k, s := range sums {
				kept := make([]bool, len(s.values))
				for i := range kept {
					kept[i] = shell(s, i) <= last
				}
				if slices.Contains(kept, false) { // The rules differed by what is now left out.
					sums[k] = sum{points: s.points.Keep(kept), values: expr.Points{X: [][]float64{s.values}}.Keep(kept).X[0], error: lost}
				}
			}
		}
	}
	return sums
}

// lastValley returns the farthest shell whose part is negligible and less than those beyond it, and a bound on what truly lies
// beyond. If the parts fall to the end, it is the last.
func lastValley(parts map[int]float64) (shell int, lost float64) {
	const rise, negligible, margin = 100, 1e-4, 3
	shells := slices.Sorted(maps.Keys(parts))
	shell, lost = math.MaxInt, math.Inf(1)
	for _, k := range slices.Backward(shells) {
		if parts[k] > rise*lost {
			break
		} else if parts[k] < lost {
			shell, lost = k, parts[k]
		}
	}
	within := 0.0
	for _, k := range shells {
		if k < shell {
			within += parts[k]
		}
	}
	if !(lost < negligible*within) {
		return math.MaxInt, 0
	}
	return shell, margin * lost
}
