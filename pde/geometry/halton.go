package geometry

import (
	"math/rand/v2"

	"github.com/gopinn/gopinn/pde/expr"
)

// halton is a Halton sequence whose digits are permuted at random, which keeps it even in many dimensions. It counts in
// each base like an odometer, so that a point costs a few additions.
type halton []counter

type counter struct {
	wheels []wheel // From the digit that turns fastest, which is the most significant of the result.
	value  int
	offset float64 // Within the smallest step, so that no value is 0, 1/2 or 1.
	steps  float64
}

type wheel struct {
	position int
	values   []int // What each position adds to the counter's value.
}

func newHalton(dimensions int, random *rand.Rand) halton {
	h, base := make(halton, dimensions), 1
	for i := range h {
		base = nextPrime(base)
		c := &h[i]
		steps := 1
		for ; steps < 1<<26; steps *= base {
			w := wheel{values: random.Perm(base)}
			for k := range w.values {
				w.values[k] *= steps
			}
			c.wheels, c.value = append([]wheel{w}, c.wheels...), c.value+w.values[0]
		}
		c.steps, c.offset = float64(steps), 0.05+0.4*random.Float64()
	}
	return h
}

func nextPrime(n int) int {
	for n++; ; n++ {
		divisor := 2
		for divisor*divisor <= n && n%divisor != 0 {
			divisor++
		}
		if divisor*divisor > n {
			return n
		}
	}
}

// next returns the next n points of the open unit cube, by column.
func (h halton) next(n int) [][]float64 {
	columns := expr.Zeros(len(h), n)
	for axis := range h {
		c := &h[axis]
		for i := range n {
			columns[axis][i] = (float64(c.value) + c.offset) / c.steps
			for k := range c.wheels {
				w := &c.wheels[k]
				c.value -= w.values[w.position]
				if w.position++; w.position == len(w.values) {
					w.position = 0
				}
				if c.value += w.values[w.position]; w.position > 0 {
					break
				}
			}
		}
	}
	return columns
}
