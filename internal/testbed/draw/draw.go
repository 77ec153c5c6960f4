// Package draw makes random numbers for tests. It imports nothing of gopinn, so the lowest packages can use it.
package draw

import "math/rand/v2"

// Normal returns n standard normal numbers.
func Normal(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}
