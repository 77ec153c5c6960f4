package geometry

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
)

// Tails maps an infinite interval to a finite axis. Within the core, a point's coordinate is its position. Past an edge of
// the core, a tail of finite length holds all the rest: a share t of the way along it lies Length·t/(1 - t⁴) from the edge.
// That map has four continuous derivatives at the edge, and makes a decay by powers or exponentials smooth at the end.
type Tails struct {
	Core   expr.Span // An edge with no tail is infinite.
	Length float64   // Of each tail; 0 for an axis that has none.
}

// CoreLengths is how far a core reaches, in lengths at which the solution is expected to vary.
const CoreLengths = 4

// nearlyZero keeps the end of a tail at a finite position, where a formula such as x*exp(-x) has its limit.
const nearlyZero = 1e-30

// WithTails returns the axis for an interval with an infinite end or two, whose core reaches so far from its Origin.
func (a Axis) WithTails(reach float64) Axis {
	origin := a.Origin()
	a.Tails = Tails{expr.Span{Low: math.Inf(-1), High: math.Inf(1)}, reach}
	if math.IsInf(a.Low, 0) {
		a.Tails.Core.Low, a.Low = origin-reach, origin-2*reach
	}
	if math.IsInf(a.High, 0) {
		a.Tails.Core.High, a.High = origin+reach, origin+2*reach
	}
	return a
}

// Origin returns an interval's finite end, or 0 if it has none.
func (a Axis) Origin() float64 {
	if i := slices.IndexFunc([]float64{a.Low, a.High}, expr.Finite); i >= 0 {
		return []float64{a.Low, a.High}[i]
	}
	return 0
}

// Infinite says that the axis has a tail.
func (a Axis) Infinite() bool { return a.Tails.Length > 0 }

// AtInfinity says that a coordinate is the end of a tail.
func (a Axis) AtInfinity(s float64) bool { return math.IsInf(a.Tails.Position(s), 0) }

// edge returns that of the core on the side of a sign.
func (t Tails) edge(side float64) float64 {
	if side < 0 {
		return t.Core.Low
	}
	return t.Core.High
}

// Has says that there is a tail on the side of a sign.
func (t Tails) Has(side float64) bool { return t.Length > 0 && expr.Finite(t.edge(side)) }

// End returns the coordinate of infinity on the side of a sign.
func (a Axis) End(side float64) float64 {
	if side < 0 {
		return a.Low
	}
	return a.High
}

// share returns how far along one tail a coordinate lies. It is exactly 1 at the end, and 0 if there is no such tail.
func (a Axis) share(s *expr.Expr, side float64) *expr.Expr {
	if !a.Tails.Has(side) {
		return expr.Number(0)
	}
	left := expr.Mul(expr.Number(side/a.Tails.Length), expr.Sub(expr.Number(a.End(side)), s))
	return expr.Call("max", expr.Number(0), expr.Sub(expr.Number(1), left))
}

func fourth(t *expr.Expr) *expr.Expr { return expr.Pow(t, expr.Number(4)) }

// gap is 1 - t⁴, which falls to nearly zero at the end.
func gap(t *expr.Expr) *expr.Expr {
	return expr.Add(expr.Sub(expr.Number(1), fourth(t)), expr.Number(nearlyZero))
}

// Nearness falls from 1 at an edge of the core as the inverse of the distance.
func (a Axis) Nearness(s *expr.Expr, side float64) *expr.Expr { return gap(a.share(s, side)) }

// Excess returns by how much a position exceeds its coordinate s in one tail. It is zero elsewhere.
func (a Axis) Excess(s *expr.Expr, side float64) *expr.Expr {
	t := a.share(s, side)
	return expr.Mul(expr.Number(side*a.Tails.Length), expr.Div(expr.Pow(t, expr.Number(5)), gap(t)))
}

// Position returns that of a coordinate.
func (a Axis) Position(s *expr.Expr) *expr.Expr {
	return expr.Add(s, expr.Add(a.Excess(s, -1), a.Excess(s, 1)))
}

// Shrinkage returns the derivative of a coordinate by its position.
func (a Axis) Shrinkage(s *expr.Expr) *expr.Expr {
	return shrinkage(expr.Add(a.share(s, -1), a.share(s, 1)))
}

// ExcessSlope returns the derivative of Excess by the position, in a form that loses no digits near the end.
func (a Axis) ExcessSlope(s *expr.Expr, side float64) *expr.Expr {
	return expr.Sub(expr.Number(1), shrinkage(a.share(s, side)))
}

func shrinkage(t *expr.Expr) *expr.Expr {
	return expr.Div(expr.Square(gap(t)), expr.Add(expr.Number(1), expr.Mul(expr.Number(3), fourth(t))))
}

// Distance returns that of a position from the origin, in units of the length at which the solution is expected to vary.
func (a Axis) Distance(s *expr.Expr) *expr.Expr {
	origin := a.Tails.Core.High - a.Tails.Length
	if a.Tails.Has(-1) {
		origin = a.Tails.Core.Low + a.Tails.Length
	}
	return expr.Mul(expr.Number(CoreLengths/a.Tails.Length), expr.Sub(a.Position(s), expr.Number(origin)))
}

// Coordinate returns that of a position, which may be infinite.
func (t Tails) Coordinate(x float64) float64 {
	if t.Length == 0 || !(x < t.Core.Low || x > t.Core.High) {
		return x
	}
	side := math.Copysign(1, x-t.Core.Low)
	// Newton's method falls monotonically to the root of r·t⁴ + t - r, which is convex.
	r := min(side*(x-t.edge(side))/t.Length, 1/nearlyZero)
	share := min(r, 1)
	for range 8 {
		cube := share * share * share
		share -= (r*(cube*share-1) + share) / (4*r*cube + 1)
	}
	return t.edge(side) + side*t.Length*share
}

// Position returns that of a coordinate. It is infinite at the end of a tail.
func (t Tails) Position(s float64) float64 {
	if t.Length == 0 || !(s < t.Core.Low || s > t.Core.High) {
		return s
	}
	side := math.Copysign(1, s-t.Core.Low)
	share := side * (s - t.edge(side)) / t.Length
	if share > 1-1e-14 {
		return math.Inf(int(side))
	}
	return t.edge(side) + side*t.Length*share/(1-share*share*share*share)
}

// Along returns the coordinate of the position on one side that is so many Lengths from the origin.
func (t Tails) Along(side, lengths float64) float64 {
	return t.Coordinate(t.edge(side) + side*(lengths-1)*t.Length)
}

// Shell returns how often the distance from the origin has doubled in the tail on one side, counting from 1. Elsewhere it is 0.
func (t Tails) Shell(s, side float64) int {
	if beyond := side * (t.Position(s) - t.edge(side)); beyond > 0 {
		return 1 + math.Ilogb(1+min(beyond/t.Length, 1/nearlyZero))
	}
	return 0
}

// Infinite says that some axis has a tail.
func (d *Domain) Infinite() bool { return slices.ContainsFunc(d.Axes, Axis.Infinite) }

// Coordinates returns points that are given by their positions, as a user gives them, in the domain's coordinates.
func (d *Domain) Coordinates(p expr.Points) expr.Points { return d.alongTails(p, Tails.Coordinate) }

// Positions undoes Coordinates.
func (d *Domain) Positions(p expr.Points) expr.Points { return d.alongTails(p, Tails.Position) }

func (d *Domain) alongTails(p expr.Points, convert func(Tails, float64) float64) expr.Points {
	p.X = slices.Clone(p.X)
	for axis, a := range d.Axes {
		if a.Infinite() {
			p.X[axis] = slices.Clone(p.X[axis])
			for i, x := range p.X[axis] {
				p.X[axis][i] = convert(a.Tails, x)
			}
		}
	}
	return p
}

// Core returns the domain less its tails.
func (d *Domain) Core() *Domain {
	for axis, a := range d.Axes {
		if low, high := max(a.Low, a.Tails.Core.Low), min(a.High, a.Tails.Core.High); a.Infinite() && low < high {
			d = d.Narrow(axis, low, high)
		}
	}
	return d
}
