package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Reduced is the least-squares problem that is left in the unknowns once the fields follow them: to minimise ‖r + Rz‖.
// Each z is a change of an unknown, as a share of its size.
type Reduced struct {
	R *mat.Dense // Square.
	// Unseen is the singular value below which the data do not see a direction.
	Unseen float64
}

// Limits are those of one unknown's change.
type Limits struct {
	Low, High float64
	Sign      float64 // Of its value.
}

// Step returns Levenberg and Marquardt's within the limits. If it is cautious, it has the least damping that keeps each
// unknown within a few times its size.
func (p Reduced) Step(r []float64, limits []Limits, cautious bool) []float64 {
	for damping := p.Unseen; ; damping *= 1.5 {
		z, far := p.within(r, limits, damping), false
		for k, change := range z {
			far = far || math.Abs(change) > mostGrowth || change*limits[k].Sign < -mostShrink
		}
		if !far || !cautious {
			return z
		}
	}
}

// within returns the damped step. An unknown that it would take past a limit is held there, the furthest first.
func (p Reduced) within(r []float64, limits []Limits, damping float64) []float64 {
	n := len(r)
	z, held := make([]float64, n), make([]bool, n)
	for {
		a, b := mat.NewDense(2*n, n, nil), mat.NewVecDense(2*n, append(slices.Clone(r), make([]float64, n)...))
		for k := range n {
			column := mat.Col(nil, k, p.R)
			if a.Set(n+k, k, damping); held[k] {
				floats.AddScaled(b.RawVector().Data[:n], z[k], column)
				continue
			}
			for i, v := range column {
				a.Set(i, k, -v)
			}
		}
		var free mat.VecDense
		_ = free.SolveVec(a, b) // It only warns of a large condition number, which the damping bounds.
		furthest, beyond := -1, 0.0
		for k := range n {
			if held[k] {
				continue
			}
			z[k] = min(max(free.AtVec(k), limits[k].Low), limits[k].High)
			if by := math.Abs(z[k] - free.AtVec(k)); by > beyond {
				furthest, beyond = k, by
			}
		}
		if furthest < 0 {
			return z
		}
		held[furthest] = true
	}
}

// Disregard makes R blind to a change z of length 1.
func (p Reduced) Disregard(z []float64) {
	var image mat.VecDense
	change := mat.NewVecDense(len(z), z)
	image.MulVec(p.R, change)
	p.R.RankOne(p.R, -1, &image, change)
}

// Directions returns changes z for which the Rz are orthonormal, and which unknowns the data leave free.
func (p Reduced) Directions() (directions [][]float64, free []bool) {
	var svd mat.SVD
	var right mat.Dense
	n, _ := p.R.Dims()
	if !svd.Factorize(p.R, mat.SVDThinV) {
		return nil, slices.Repeat([]bool{true}, n)
	}
	svd.VTo(&right)
	free = make([]bool, n)
	for j, value := range svd.Values(nil) {
		z := mat.Col(nil, j, &right)
		if value > 10*p.Unseen {
			directions = append(directions, floats.ScaleTo(z, 1/value, z))
			continue
		}
		for k, part := range z {
			free[k] = free[k] || math.Abs(part) > freeShare
		}
	}
	return directions, free
}
