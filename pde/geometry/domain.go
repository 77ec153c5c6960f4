package geometry

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gopinn/gopinn/pde/expr"
)

// Tolerance is how near a point must be to an edge to count as on it, as a share of the domain's size along each axis.
const Tolerance = 1e-9

// Role says what an axis measures.
type Role int

// The roles of an axis.
const (
	Space Role = iota
	Time
	Parameter
)

// Axis is one coordinate and its bounds.
type Axis struct {
	Name      string
	Low, High float64
	Role      Role
	Periodic  bool
	Tails     Tails // For an infinite interval. Low and High are then the ends of its tails.
}

// Ball holds two or more axes within a radius of the origin.
type Ball struct {
	Name     string
	Axes     []int
	Radius   float64
	ByRadius bool // Sample uniformly in radius, and not in volume.
}

// Domain is a box, cut by balls and inequalities. It does not change once made, and is safe for concurrent use.
type Domain struct {
	Axes  []Axis
	Balls []Ball

	inside []*Level  // Each is at most zero in the domain.
	cache  *sync.Map // What has been worked out about its geometry; may be nil.
}

// NewDomain returns the part of a box that is within the balls, and where each expression of inside is at most zero.
func NewDomain(axes []Axis, balls []Ball, inside []*expr.Expr) *Domain {
	return &Domain{Axes: axes, Balls: balls, inside: levels(inside), cache: &sync.Map{}}
}

// cached works something out once for a domain.
func cached[T any](d *Domain, key any, work func() T) T {
	if d.cache == nil {
		return work()
	}
	v, ok := d.cache.Load(key)
	if !ok {
		v, _ = d.cache.LoadOrStore(key, work())
	}
	return v.(T)
}

// Time returns the axis of time, or -1 if there is none.
func (d *Domain) Time() int {
	return slices.IndexFunc(d.Axes, func(a Axis) bool { return a.Role == Time })
}

// All returns the index of every axis.
func (d *Domain) All() []int {
	axes := make([]int, len(d.Axes))
	for i := range axes {
		axes[i] = i
	}
	return axes
}

// Space returns the axes of space.
func (d *Domain) Space() []int {
	var axes []int
	for i, a := range d.Axes {
		if a.Role == Space {
			axes = append(axes, i)
		}
	}
	return axes
}

// Inside returns the inequalities that cut the box, each as an expression that is at most zero in the domain.
func (d *Domain) Inside() []*expr.Expr { return expressions(d.inside) }

// near returns the inequalities that may fail somewhere in a box. Of many holes, a piece of the boundary meets few.
func (d *Domain) near(b expr.Box) []*Level {
	return slices.DeleteFunc(slices.Clone(d.inside), func(wall *Level) bool { return wall.program.Negative(b) })
}

// nearPoints returns the inequalities that may fail at or beside some points.
func (d *Domain) nearPoints(p expr.Points) []*Level {
	if len(d.inside) == 0 || p.Len() == 0 {
		return nil
	}
	b := make(expr.Box, len(d.Axes))
	for axis := range b {
		margin := 1000 * Tolerance * d.size(0, axis)
		b[axis] = expr.Span{Low: slices.Min(p.X[axis]) - margin, High: slices.Max(p.X[axis]) + margin}
	}
	return d.near(b)
}

// Narrow returns the domain with other bounds on one axis, which is then no longer periodic.
func (d *Domain) Narrow(axis int, low, high float64) *Domain {
	a := d.Axes[axis]
	if a.Low == low && a.High == high {
		return d
	}
	narrow := &Domain{Axes: slices.Clone(d.Axes), Balls: d.Balls, inside: d.inside, cache: &sync.Map{}}
	narrow.Axes[axis] = Axis{Name: a.Name, Low: low, High: high, Role: a.Role, Tails: a.Tails}
	return narrow
}

// Contains reports for each point whether it is in the domain, or within 1e-9 of the domain's size of its edge.
func (d *Domain) Contains(p expr.Points) []bool {
	in := slices.Repeat([]bool{true}, p.Len())
	if len(in) == 0 {
		return in
	}
	for axis, a := range d.Axes {
		slack := Tolerance * (a.High - a.Low)
		for i, x := range p.X[axis] {
			in[i] = in[i] && x >= a.Low-slack && x <= a.High+slack
		}
	}
	for _, b := range d.Balls {
		for i, r := range b.radii(p) {
			in[i] = in[i] && r <= b.Radius*(1+2*Tolerance)
		}
	}
	for _, wall := range d.nearPoints(p) {
		for i, distance := range wall.Distances(p, d.size) {
			in[i] = in[i] && distance <= Tolerance
		}
	}
	return in
}

// Describe gives a point's coordinates, as in "x = 0.25, t = 1".
func (d *Domain) Describe(p expr.Points, i int) string { return d.DescribeDigits(p, i, 6) }

// DescribeDigits is Describe to so many digits, or to all for -1.
func (d *Domain) DescribeDigits(p expr.Points, i, digits int) string {
	parts := make([]string, len(d.Axes))
	for axis, a := range d.Axes {
		parts[axis] = a.Equals(p.X[axis][i], digits)
	}
	return abridge(parts)
}

// Equals writes a coordinate to so many digits, as in "x = 0.25".
func (a Axis) Equals(x float64, digits int) string {
	return a.Name + " = " + a.Format(x, digits)
}

// Format writes a coordinate's position to so many digits.
func (a Axis) Format(x float64, digits int) string {
	return strings.NewReplacer("+Inf", "inf", "Inf", "inf").Replace(strconv.FormatFloat(a.Tails.Position(x), 'g', digits, 64))
}

// Names lists the coordinates for a message.
func (d *Domain) Names() string {
	var names []string
	for _, a := range d.Axes {
		names = append(names, a.Name)
	}
	return abridge(names)
}

// abridge joins a list, leaving out the middle of a long one.
func abridge(parts []string) string {
	if len(parts) > 12 {
		parts = slices.Concat(parts[:10], []string{"...", parts[len(parts)-1]})
	}
	return strings.Join(parts, ", ")
}

// Box returns the bounds of each axis.
func (d *Domain) Box() expr.Box {
	b := make(expr.Box, len(d.Axes))
	for i, a := range d.Axes {
		b[i] = expr.Span{Low: a.Low, High: a.High}
	}
	return b
}

// size is the scale by which distances along an axis are free of units.
func (d *Domain) size(_, axis int) float64 { return d.Axes[axis].High - d.Axes[axis].Low }

// unit returns the length along an axis that counts as 1 in an area. It is the same for all of space.
func (d *Domain) unit(axis int) (length float64) {
	for i, a := range d.Axes {
		if i == axis || a.Role == Space && d.Axes[axis].Role == Space {
			length = max(length, a.High-a.Low)
		}
	}
	return length
}

// Moves reports whether the domain's shape changes along an axis that is not space.
func (d *Domain) Moves(axis int) bool {
	return d.Axes[axis].Role != Space && slices.ContainsFunc(d.inside, func(wall *Level) bool { return slices.Contains(wall.Axes, axis) })
}

// AnySpace reports whether any of the axes is one of space.
func (d *Domain) AnySpace(axes []int) bool {
	return slices.ContainsFunc(axes, func(axis int) bool { return d.Axes[axis].Role == Space })
}

func (b Ball) radii(p expr.Points) []float64 {
	r := make([]float64, p.Len())
	for _, axis := range b.Axes {
		for i, x := range p.X[axis] {
			r[i] += x * x
		}
	}
	for i := range r {
		r[i] = math.Sqrt(r[i])
	}
	return r
}

// Wall is at most zero in the ball.
func (b Ball) Wall() *expr.Expr {
	return expr.Sub(expr.SquaredNorm(b.Axes), expr.Number(b.Radius*b.Radius))
}

// Locate describes some of a point's coordinates, rounded to the domain's size.
func (d *Domain) Locate(x []float64, axes []int) string {
	var parts []string
	for _, i := range axes {
		if axis := d.Axes[i]; math.Abs(x[i]) < Tolerance*(axis.High-axis.Low) {
			x[i] = 0
		}
		parts = append(parts, d.Axes[i].Equals(x[i], 6))
	}
	return strings.Join(parts, ", ")
}
