package random

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// axis is a coordinate, origin + unit·X for X from 0 to size.
type axis struct {
	name               string
	origin, unit, size float64
	periodic           bool
	narrow             []float64 // Each X at which the solution has a narrow feature.
}

func (a axis) scaled() string       { return strings.ToUpper(a.name) }
func (a axis) at(X float64) float64 { return a.origin + a.unit*X }

// is writes a comparison of the coordinate with its value at X.
func (a axis) is(relation string, X float64) string {
	return text("%s %s %.13g", a.name, relation, a.at(X))
}

// wall is a part of the boundary that has one kind of condition.
type wall struct {
	name     string
	at       []string
	distance func(X []float64) float64 // From a dimensionless point.
	// normal is a flat wall's outward normal. A curved wall's is zero.
	normal [3]float64
}

// box adds a box in space. Each axis is periodic with the given chance.
func (d *draft) box(dimension int, periodic float64) {
	d.dimension, d.shape = dimension, []string{"interval", "rectangle", "cuboid"}[dimension-1]
	for i, name := range []string{"x", "y", "z"}[:dimension] {
		a := axis{name: name, origin: d.offset(d.length, 1e3), unit: d.length, size: 1, periodic: d.chance(periodic)}
		if i > 0 {
			a.size = d.logUniform(0.4, 2.5)
		}
		d.axes = append(d.axes, a)
		if a.periodic {
			d.shape += " periodic in " + name
			continue
		}
		d.walls = append(d.walls, d.side(name+"-low", i, 0, -1), d.side(name+"-high", i, a.size, 1))
	}
}

func (d *draft) side(name string, axis int, at, outward float64) wall {
	w := wall{name: name, at: []string{d.axes[axis].is("=", at)}, distance: func(X []float64) float64 { return math.Abs(X[axis] - at) }}
	w.normal[axis] = outward
	return w
}

// circle adds a wall, and keeps its inside for "<=" or its outside for ">=".
func (d *draft) circle(name string, cx, cy, radius float64, relation string) {
	formula := func(relation string) string {
		return text("(x - %.13g)^2 + (y - %.13g)^2 %s %.13g^2", d.axes[0].at(cx), d.axes[1].at(cy), relation, radius*d.length)
	}
	d.inside = append(d.inside, formula(relation))
	d.walls = append(d.walls, wall{name: name, at: []string{formula("=")},
		distance: func(X []float64) float64 { return math.Abs(math.Hypot(X[0]-cx, X[1]-cy) - radius) }})
}

func (d *draft) disc() {
	d.box(2, 0)
	d.shape, d.walls, d.axes[1].size = "disc", nil, 1
	d.circle("rim", 0.5, 0.5, 0.5, "<=")
}

// hole adds one that stays clear of the walls of a rectangle or a disc.
func (d *draft) hole() {
	height := d.axes[1].size
	d.shape += " with a hole"
	d.circle("hole", d.uniform(0.38, 0.62), height*d.uniform(0.38, 0.62), min(1, height)*d.logUniform(0.03, 0.25), ">=")
}

// notch takes the upper right corner from a rectangle.
func (d *draft) notch() {
	x, y := d.axes[0], d.axes[1]
	cx, cy := d.uniform(0.3, 0.7), y.size*d.uniform(0.3, 0.7)
	d.shape, d.inside = "L", []string{x.is("<=", cx) + " or " + y.is("<=", cy)}
	riser, tread := d.side("riser", 0, cx, 1), d.side("tread", 1, cy, 1)
	riser.at[0] += " and " + y.is(">=", cy)
	tread.at[0] += " and " + x.is(">=", cx)
	d.walls = append(d.walls, riser, tread)
}

// space adds a domain of any shape.
func (d *draft) space(dimension int) {
	switch p := d.rng.Float64(); {
	case dimension != 2 || p < 0.4:
		d.box(dimension, 0.15)
	case p < 0.55:
		d.disc()
	case p < 0.65:
		d.disc()
		d.hole()
	case p < 0.8:
		d.box(2, 0)
		d.hole()
	default:
		d.box(2, 0)
		d.notch()
	}
}

func (d *draft) addTime() {
	d.axes = append(d.axes, axis{name: "t", origin: d.offset(d.duration, 1e3), unit: d.duration, size: 1})
}

func (d *draft) evolves() bool { return len(d.axes) > d.dimension }

// Quadrature returns n random points of the domain's box, a column for each axis, and their weights, up to a factor.
// They gather towards the ends of each axis and towards narrow features, so that an error there is not missed.
func (p Problem) Quadrature(n int) (points [][]float64, weights []float64) {
	rng := rand.New(rand.NewPCG(1, 1))
	weights = slices.Repeat([]float64{1}, n)
	for _, a := range p.axes {
		const uniformCells, levels = 64, 10
		var edges []float64
		for i := range uniformCells + 1 {
			edges = append(edges, a.size*float64(i)/uniformCells)
		}
		for _, centre := range append([]float64{0, a.size}, a.narrow...) {
			for level := range levels {
				step := math.Ldexp(a.size/uniformCells, -level)
				edges = append(edges, max(centre-step, 0), min(centre+step, a.size))
			}
		}
		slices.Sort(edges)
		edges = slices.Compact(edges)
		column := make([]float64, n)
		for i, j := range rng.Perm(n) {
			cell := j % (len(edges) - 1)
			width := edges[cell+1] - edges[cell]
			column[i] = a.at(edges[cell] + width*rng.Float64())
			weights[i] *= width
		}
		points = append(points, column)
	}
	return points, weights
}

// NamesTheSide says that a message gives a place on the wall that lost its condition, or that no wall lost one.
func (p Problem) NamesTheSide(message string) bool {
	if p.bare == nil || slices.Equal(p.bare.at, []string{"boundary"}) && strings.Contains(message, `"boundary"`) {
		return true
	}
	const near = 0.02
	X := slices.Repeat([]float64{math.NaN()}, len(p.axes))
	for _, match := range regexp.MustCompile(`\b([xyz]) = (-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)`).FindAllStringSubmatch(message, -1) {
		i := slices.IndexFunc(p.axes, func(a axis) bool { return a.name == match[1] })
		if v, err := strconv.ParseFloat(match[2], 64); err == nil && i >= 0 {
			X[i] = (v - p.axes[i].origin) / p.axes[i].unit
		}
	}
	return p.bare.distance(X) < near
}
