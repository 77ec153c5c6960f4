package patches

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// roundingError returns the error that rounding has left in the solution x. Its residuals are small only as they were
// rounded when it was fitted to them. Rounded in other ways their mean is nearly the true one, and its correction is that error.
func (l *linear) roundingError(x []float64) float64 {
	rng, mean := rand.New(rand.NewPCG(0, 0)), make([]float64, len(l.r))
	for range roundings {
		nudged := slices.Clone(x)
		for k := range nudged {
			nudged[k] *= 1 + 0x1p-52*rng.NormFloat64()
		}
		floats.AddScaled(mean, 1.0/roundings, l.shifted(rng).residual(nudged))
	}
	floats.Sub(mean, l.residual(x))
	return slices.Max(l.norm.byField(l.correction(mean)))
}

// shifted returns the system with each cell's inner points moved a little. Those on its faces and walls must stay there.
func (l *linear) shifted(rng *rand.Rand) *linear {
	moved, y := *l, *l.system
	moved.system, y.cells = &y, slices.Clone(y.cells)
	for i := range y.cells {
		c := &y.cells[i]
		inside := *c.sites[0]
		inside.points.X = slices.Clone(inside.points.X)
		for axis, span := range c.Box {
			inside.points.X[axis] = slices.Clone(inside.points.X[axis])
			floats.AddConst(roundingShift*span.Width()*rng.NormFloat64(), inside.points.X[axis])
		}
		c.sites = append([]*site{&inside}, c.sites[1:]...)
	}
	return &moved
}
