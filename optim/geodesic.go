package optim

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	probeAt  = 0.1  // Where along the velocity the curvature is measured.
	mostBend = 0.4  // A step whose second-order term is more than this share of its first is not worth trying.
	shortest = 0.25 // A path is halved down to this length before it is factored again with more damping.

	goodGain        = 0.7 // A landing with this gain needs no more correction.
	fairGain        = 0.3 // A landing with this gain needs no shorter step.
	mostCorrections = 8
	worthCorrecting = 0.8 // Corrections go on while each multiplies the loss by less than this.
)

// geodesic is the curve θ + δ(t) on which the residuals change as the Jacobian predicts, by t·Jv, as far as
// the damping allows. With N(δ) = r(θ + δ) - r - Jδ, what the Jacobian misses, it is the fixed point of
//
//	δ = t·v + solve(N(δ)).
//
// Geodesic acceleration is its second-order term, δ = t·v + t²·a. Iterating from there gives the higher orders,
// each for one residual and one solve. That is far cheaper than a new Jacobian, and allows much less damping.
type geodesic struct {
	linearisation
	solve    Solver
	velocity []float64 // v, the Levenberg-Marquardt step.
	change   []float64 // Jv.
}

// landing is the objective at a point that was aimed at δ(t).
type landing struct {
	theta, residuals []float64
	t, loss          float64
	gain             float64 // The fall of the loss's logarithm, as a share of the predicted one.
	corrections      int
}

// follow returns the lowest point found along the path, and whether it is below the start.
func (g geodesic) follow() (landing, bool) {
	best := landing{loss: g.from.Loss}
	near := g.at(times(probeAt, g.velocity))
	if !finite(near.loss) {
		return best, false
	}
	acceleration := times(1/(probeAt*probeAt), g.correction(near))
	bend := floats.Norm(acceleration, 2) / floats.Norm(g.velocity, 2)
	for t := 1.0; t >= shortest && best.gain <= fairGain; t /= 2 {
		if t > shortest && t*bend > mostBend {
			continue
		}
		if end := g.land(t, acceleration); end.loss < best.loss {
			best = end
		}
	}
	return best, best.loss < g.from.Loss
}

// land iterates towards δ(t) for as long as that pays, and returns the lowest point on the way.
func (g geodesic) land(t float64, acceleration []float64) landing {
	linear := plus(g.from.Residuals, t, g.change)
	promised := math.Log(g.from.Loss / floats.Dot(linear, linear))
	best, curve := landing{loss: math.Inf(1)}, times(t*t, acceleration)
	for corrections := 0; ; corrections++ {
		end := g.at(plus(curve, t, g.velocity))
		end.t, end.corrections, end.gain = t, corrections, math.Log(g.from.Loss/end.loss)/promised
		paid := end.loss < worthCorrecting*best.loss
		if end.loss < best.loss {
			best = end
		}
		if !paid || end.gain > goodGain || corrections == mostCorrections {
			return best
		}
		curve = g.correction(end)
	}
}

// at evaluates the objective at θ + δ, projected into the bounds.
func (g geodesic) at(delta []float64) landing {
	theta := g.layout.move(g.from.Theta, 1, delta)
	r := g.obj.Residuals(theta)
	return landing{theta: theta, residuals: r, loss: floats.Dot(r, r)}
}

// correction returns solve(N(δ)) for the δ that led to a point.
func (g geodesic) correction(p landing) []float64 {
	missed := plus(p.residuals, -1, g.from.Residuals)
	floats.Sub(missed, g.jacobian.Push(plus(p.theta, -1, g.from.Theta)))
	return g.solve(missed)
}
