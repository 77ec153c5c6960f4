package optim

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	sufficientFall = 1e-4 // The share of the fall promised by the first slope that a step must achieve.
	flatEnough     = 0.9  // The share of the first slope that may remain.
	mostProbes     = 40
)

// line is the path from a start in one direction, bent along any bound that it meets.
type line struct {
	obj       Objective
	layout    Layout
	start     probe
	direction []float64
}

// probe is the objective at distance t along a line.
type probe struct {
	t, loss, slope  float64
	theta, gradient []float64
}

// at returns the probe at t. Its loss is infinite if anything there is not finite.
func (l line) at(t float64) probe {
	p := probe{t: t, theta: l.layout.move(l.start.theta, t, l.direction)}
	p.loss, p.gradient = l.obj.Gradient(p.theta)
	p.slope = floats.Dot(p.gradient, l.layout.open(p.theta, l.direction))
	if !finite(p.loss, p.slope) {
		p.loss = math.Inf(1)
	}
	return p
}

// search returns a probe that meets the strong Wolfe conditions. Where rounding or a bound leaves none to be found
// it settles for the lowest, and reports whether that is below the start. A hasty search gives up at the first
// sign of noise.
func (l line) search(t float64, hasty bool) (probe, bool) {
	// Once far is finite, an acceptable step lies between the two.
	best, far := l.start, probe{t: math.Inf(1)}
	for range mostProbes {
		p := l.at(t)
		promised := min(0, floats.Dot(l.start.gradient, plus(p.theta, -1, l.start.theta)))
		steep := math.Abs(p.slope) > -flatEnough*l.start.slope
		switch {
		case p.loss == best.loss && steep && p.slope < 0 && !finite(far.t):
			// The step is too short to show in the loss's last digit.
		case hasty && p.loss >= best.loss && p.loss < 1.1*best.loss && p.slope < -l.start.slope/2 && best.t == 0:
			return best, false // The slopes promise a fall, and the loss shows none: that is noise.
		case p.loss >= best.loss || p.loss > l.start.loss+sufficientFall*promised:
			far = p
		case !steep:
			return p, true
		case p.slope*(far.t-best.t) > 0:
			best, far = p, best
		default:
			best = p
		}
		if !finite(far.t) {
			t *= 4
		} else if math.Abs(far.t-best.t) > 1e-3*best.t {
			t = between(best, far)
		} else {
			break
		}
	}
	return best, best.loss < l.start.loss
}

// between returns where the cubic through two probes is least, kept well away from both.
func between(a, b probe) float64 {
	width := b.t - a.t
	d1 := a.slope + b.slope - 3*(b.loss-a.loss)/width
	d2 := math.Copysign(math.Sqrt(d1*d1-a.slope*b.slope), width)
	share := 1 - (b.slope+d2-d1)/(b.slope-a.slope+2*d2)
	if !finite(share) {
		share = 0.25
	}
	return a.t + min(max(share, 0.1), 0.9)*width
}
