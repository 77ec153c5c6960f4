package patches

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/legendre"
)

// focus returns Indicator.Focus.
func (l *linear) focus(c *cell, r []float64) (focus [legendre.MaxAxes]float64) {
	total := math.SmallestNonzeroFloat64
	for _, s := range c.sites {
		for _, p := range s.parts {
			if !p.local() {
				continue
			}
			for j, v := range s.plainValues(l.rowsOf(r, p)) {
				total += v * v
				for axis, span := range c.Box {
					focus[axis] += v * v * (s.points.X[axis][j] - span.At(0.5)) * 2 / span.Width()
				}
			}
		}
	}
	floats.Scale(1/total, focus[:])
	return focus
}
