package optim

import "gonum.org/v1/gonum/floats"

// project returns the point within the bounds that is nearest to theta.
func (l Layout) project(theta []float64) []float64 {
	inside := make([]float64, len(theta))
	for i, x := range theta {
		inside[i] = min(max(x, l.Low[i]), l.High[i])
	}
	return inside
}

// move returns θ + t·direction, projected.
func (l Layout) move(theta []float64, t float64, direction []float64) []float64 {
	return l.project(plus(theta, t, direction))
}

// blocks reports whether entry i lies on a bound that keeps it from moving in the given direction.
func (l Layout) blocks(theta []float64, i int, direction float64) bool {
	return direction < 0 && theta[i] <= l.Low[i] || direction > 0 && theta[i] >= l.High[i]
}

// open returns the direction with its blocked entries set to zero.
func (l Layout) open(theta, direction []float64) []float64 {
	free := make([]float64, len(direction))
	for i, d := range direction {
		if !l.blocks(theta, i, d) {
			free[i] = d
		}
	}
	return free
}

// touches reports whether any entry lies on a bound.
func (l Layout) touches(theta []float64) bool {
	for i, x := range theta {
		if x <= l.Low[i] || x >= l.High[i] {
			return true
		}
	}
	return false
}

// plus returns x + t·y.
func plus(x []float64, t float64, y []float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(x)), x, t, y)
}

// times returns t·x.
func times(t float64, x []float64) []float64 {
	return floats.ScaleTo(make([]float64, len(x)), t, x)
}
