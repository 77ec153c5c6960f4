package pde

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
)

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

	inside []*level  // Each is at most zero in the domain.
	cache  *sync.Map // What has been worked out about its geometry; may be nil.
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
func (d *Domain) Inside() []*Expr { return expressions(d.inside) }

// near returns the inequalities that may fail somewhere in a box. Of many holes, a piece of the boundary meets few.
func (d *Domain) near(b box) []*level {
	return slices.DeleteFunc(slices.Clone(d.inside), func(wall *level) bool { return wall.negative(b) })
}

// nearPoints returns the inequalities that may fail at or beside some points.
func (d *Domain) nearPoints(p Points) []*level {
	if len(d.inside) == 0 || p.Len() == 0 {
		return nil
	}
	b := make(box, len(d.Axes))
	for axis := range b {
		margin := 1000 * tolerance * d.size(0, axis)
		b[axis] = span{slices.Min(p.X[axis]) - margin, slices.Max(p.X[axis]) + margin}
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
	narrow.Axes[axis] = Axis{Name: a.Name, Low: low, High: high, Role: a.Role}
	return narrow
}

// Contains reports for each point whether it is in the domain, or within 1e-9 of the domain's size of its edge.
func (d *Domain) Contains(p Points) []bool {
	in := slices.Repeat([]bool{true}, p.Len())
	if len(in) == 0 {
		return in
	}
	for axis, a := range d.Axes {
		slack := tolerance * (a.High - a.Low)
		for i, x := range p.X[axis] {
			in[i] = in[i] && x >= a.Low-slack && x <= a.High+slack
		}
	}
	for _, b := range d.Balls {
		for i, r := range b.radii(p) {
			in[i] = in[i] && r <= b.Radius*(1+2*tolerance)
		}
	}
	for _, wall := range d.nearPoints(p) {
		for i, distance := range wall.distances(p, d.size) {
			in[i] = in[i] && distance <= tolerance
		}
	}
	return in
}

// Describe gives a point's coordinates, as in "x = 0.25, t = 1".
func (d *Domain) Describe(p Points, i int) string { return d.describe(p, i, 6) }

func (d *Domain) describe(p Points, i, digits int) string {
	parts := make([]string, len(d.Axes))
	for axis, a := range d.Axes {
		parts[axis] = a.equals(p.X[axis][i], digits)
	}
	return abridge(parts)
}

func (a Axis) equals(x float64, digits int) string {
	return a.Name + " = " + strconv.FormatFloat(x, 'g', digits, 64)
}

func (d *Domain) names() string {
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

func (d *Domain) box() box {
	b := make(box, len(d.Axes))
	for i, a := range d.Axes {
		b[i] = span{a.Low, a.High}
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

// moves reports whether the domain's shape changes along an axis that is not space.
func (d *Domain) moves(axis int) bool {
	return d.Axes[axis].Role != Space && slices.ContainsFunc(d.inside, func(wall *level) bool { return slices.Contains(wall.axes, axis) })
}

func (d *Domain) anySpace(axes []int) bool {
	return slices.ContainsFunc(axes, func(axis int) bool { return d.Axes[axis].Role == Space })
}

func (b Ball) radii(p Points) []float64 {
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

// wall is at most zero in the ball.
func (b Ball) wall() *Expr { return Sub(squaredNorm(b.Axes), Number(b.Radius*b.Radius)) }
