package frontal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/dense"
)

// Solve returns the x with UᵀUx = g.
func (u *Factor) Solve(g []float64) []float64 {
	x := make([]float64, len(u.plan.position))
	for column, v := range g {
		x[u.plan.position[column]] = v
	}
	u.forward(u.plan.root, x)
	u.backward(u.plan.root, x)
	return gather(x, u.plan.position[:len(g)])
}

// forward solves with Uᵀ for a subtree's pivots, and returns what that takes from the later variables.
func (u *Factor) forward(f *front, x []float64) []float64 {
	updates := make([][]float64, len(f.children))
	u.plan.each(f, func(i int) { updates[i] = u.forward(f.children[i], x) })
	y := make([]float64, len(f.variables))
	for i, child := range f.children {
		for k, slot := range child.slots {
			y[slot] += updates[i][k]
		}
	}
	for i, v := range f.variables[:f.pivots] {
		own := Row(u.rows[f.index], i)
		x[v] = (x[v] + y[i]) / own[i]
		dense.AddScaled(y[i+1:], -x[v], own[i+1:])
	}
	return y[f.pivots:]
}

// backward solves with U for a subtree's pivots.
func (u *Factor) backward(f *front, x []float64) {
	y := gather(x, f.variables)
	for i, v := range slices.Backward(f.variables[:f.pivots]) {
		own := Row(u.rows[f.index], i)
		y[i] = (y[i] - dense.Dot(own[i+1:], y[i+1:])) / own[i]
		x[v] = y[i]
	}
	u.plan.each(f, func(i int) { u.backward(f.children[i], x) })
}

// Tolerance says when conjugate gradients have done enough.
type Tolerance struct {
	Norm               func([]float64) float64
	Absolute, Relative float64
	Steps              int
}

// Step returns the δ that minimises ‖r + Jδ‖, by conjugate gradients. They end when one moves δ by less than the
// tolerance allows. So they undo the damping, in all but the directions that it alone holds.
func (u *Factor) Step(r []float64, t Tolerance) []float64 {
	const noise = 1e-13 // A smaller gain is the rounding of a residual that no step can mend.
	step, r := make([]float64, u.Columns), slices.Clone(r)
	var directions, images [][]float64
	for range t.Steps {
		direction := u.Solve(u.Pull(r))
		image := u.Push(direction)
		for i, earlier := range images {
			along := dense.Dot(image, earlier)
			dense.AddScaled(image, -along, earlier)
			dense.AddScaled(direction, -along, directions[i])
		}
		length := math.Sqrt(dense.Dot(image, image))
		if !(length > 0) {
			break
		}
		floats.Scale(1/length, image)
		floats.Scale(1/length, direction)
		along := dense.Dot(image, r)
		if math.Abs(along) < noise*math.Sqrt(dense.Dot(r, r)) {
			break
		}
		dense.AddScaled(r, -along, image)
		dense.AddScaled(step, -along, direction)
		directions, images = append(directions, direction), append(images, image)
		if moved := math.Abs(along) * t.Norm(direction); moved <= t.Absolute || len(images) > 1 && moved <= t.Relative*t.Norm(step) {
			break
		}
	}
	return step
}
