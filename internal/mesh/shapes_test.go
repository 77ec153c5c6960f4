package mesh_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mathext"
)

// shape is a domain with its exact measures.
type shape struct {
	name   string
	domain string  // The lines of [domain].
	source string  // The right side of Poisson's equation, if it switches.
	volume float64 // Or area, or length.
	area   float64 // Of the boundary.
	joint  float64 // The area of the faces that are not flat.
	tip    bool    // It has a point near which its wall is no graph, and so a tiny cell that does not close.
	edge   bool    // Two curved surfaces meet along a curve, at which their rules are not parted.
}

const (
	square  = "x = [0, 1]\ny = [0, 1]\n"
	centred = "x = [-1, 1]\ny = [-1, 1]\n"
	cube    = square + "z = [0, 1]\n"
	π       = math.Pi
)

func inside(inequalities ...string) string {
	return `inside = ["` + strings.Join(inequalities, `", "`) + `"]`
}

type disc struct{ x, y, r float64 }

func (d disc) is(comparison string) string {
	return fmt.Sprintf("(x - %v)^2 + (y - %v)^2 %s %v^2", d.x, d.y, comparison, d.r)
}

func (d disc) area() float64      { return π * d.r * d.r }
func (d disc) perimeter() float64 { return 2 * π * d.r }

// beyond returns the area and the arc of a disc past a chord at some distance from its centre.
func (d disc) beyond(distance float64) (area, arc float64) {
	angle := math.Acos(distance / d.r)
	return d.r * d.r * (angle - math.Sin(2*angle)/2), 2 * d.r * angle
}

// lens returns the area and the perimeter of what two crossing discs share.
func lens(a, b disc) (area, perimeter float64) {
	apart := math.Hypot(a.x-b.x, a.y-b.y)
	chord := (apart*apart + a.r*a.r - b.r*b.r) / (2 * apart)
	areaA, arcA := a.beyond(chord)
	areaB, arcB := b.beyond(apart - chord)
	return areaA + areaB, arcA + arcB
}

func holes(name string, discs ...disc) shape {
	s, walls := shape{name: name, volume: 1, area: 4}, []string{}
	for _, d := range discs {
		s.volume, s.area, walls = s.volume-d.area(), s.area+d.perimeter(), append(walls, d.is(">="))
	}
	s.domain = square + inside(walls...)
	return s
}

// pairs returns what can be made of two crossing discs within the square.
func pairs(name string, a, b disc) []shape {
	area, perimeter := lens(a, b)
	union, around := a.area()+b.area()-area, a.perimeter()+b.perimeter()-perimeter
	return []shape{
		{name: name + " lens", domain: square + inside(a.is("<="), b.is("<=")), volume: area, area: perimeter},
		{name: name + " union", domain: square + inside(a.is("<=")+" or "+b.is("<=")), volume: union, area: around},
		{name: name + " holes", domain: square + inside(a.is(">="), b.is(">=")), volume: 1 - union, area: 4 + around},
		{name: name + " interfaces", domain: square, source: "if(" + a.is("<") + ", 1, 0) + if(" + b.is("<") + ", 2, 0)", volume: 1, area: 4, joint: a.perimeter() + b.perimeter()},
	}
}

func ellipse(name string, x, y, a, b, angle float64) shape {
	sin, cos := math.Sincos(angle)
	wall := fmt.Sprintf("((%[3]v*(x - %[1]v) + %[4]v*(y - %[2]v))/%[5]v)^2 + ((%[3]v*(y - %[2]v) - %[4]v*(x - %[1]v))/%[6]v)^2 <= 1", x, y, cos, sin, a, b)
	return shape{name: name, domain: square + inside(wall), volume: π * a * b, area: 4 * a * mathext.CompleteE(1-b*b/(a*a))}
}

// polygon takes its corners anticlockwise. It is convex, or a hole in the square.
func polygon(name string, hole bool, corners ...[2]float64) shape {
	s, edges := shape{name: name}, []string{}
	for i, p := range corners {
		q := corners[(i+1)%len(corners)]
		s.volume, s.area = s.volume+(p[0]*q[1]-q[0]*p[1])/2, s.area+math.Hypot(q[0]-p[0], q[1]-p[1])
		edges = append(edges, fmt.Sprintf("%v*(y - %v) - %v*(x - %v) >= 0", q[0]-p[0], p[1], q[1]-p[1], p[0]))
	}
	if s.domain = square + inside(edges...); hole {
		s.domain, s.volume, s.area = square+inside(strings.ReplaceAll(strings.Join(edges, " or "), ">=", "<=")), 1-s.volume, 4+s.area
	}
	return s
}

// moved returns a square with a hole, in other units and about another origin.
func moved(name string, origin, size float64) shape {
	d := disc{origin + 0.43*size, origin + 0.57*size, 0.21 * size}
	box := fmt.Sprintf("x = [%[1]v, %[2]v]\ny = [%[1]v, %[2]v]\n", origin, origin+size)
	return shape{name: name, domain: box + inside(d.is(">=")), volume: size*size - d.area(), area: 4*size + d.perimeter()}
}

func planeShapes() []shape {
	bite := disc{0.37, 0.1, 0.25}
	bitten, arc := bite.beyond(0.1)
	flower := petals(5)
	shapes := []shape{
		{name: "interval", domain: "x = [-1, 2]\n" + inside("abs(x - 0.3) >= 0.1"), source: "if(x < 1.1, 1, 0)", volume: 2.8, area: 4},
		{name: "square", domain: square, volume: 1, area: 4},
		{name: "ell", domain: square + inside("x <= 0.37 or y <= 0.61"), volume: 1 - 0.63*0.39, area: 4},
		{name: "disc that fills its box", domain: square + inside(disc{0.5, 0.5, 0.5}.is("<=")), volume: π / 4, area: π},
		{name: "ball in two", domain: "x = { ball = 1.3, dim = 2 }", volume: π * 1.69, area: 2.6 * π},
		{name: "disc by its radius", domain: square + inside("sqrt((x - 0.5)^2 + (y - 0.5)^2) <= 0.41"), volume: π * 0.41 * 0.41, area: 0.82 * π},
		{name: "quarter disc", domain: square + inside(disc{0, 0, 1}.is("<=")), volume: π / 4, area: 2 + π/2},
		{name: "half square", domain: square + inside("y <= x"), volume: 0.5, area: 2 + math.Sqrt2},
		{name: "diamond", domain: square + inside("abs(x - 0.5) + abs(y - 0.5) <= 0.5"), volume: 0.5, area: 2 * math.Sqrt2},
		{name: "wall given twice", domain: square + inside("y <= x", "2*x - 2*y >= 0"), volume: 0.5, area: 2 + math.Sqrt2},
		{name: "wall in two parts", domain: square + inside("y <= x or (x >= 0.3 and x <= 0.6 and 2*y <= 2*x)"), volume: 0.5, area: 2 + math.Sqrt2},
		{name: "two triangles side by side", domain: square + inside("(y <= x and x <= 0.8) or (y >= x and y <= 0.8)"), volume: 0.64, area: 3.2},
		{name: "two rectangles side by side", domain: square + inside("(x <= 0.4 and y <= 0.7) or (x >= 0.4 and y <= 0.3)"), volume: 0.46, area: 3.4},
		{name: "bite", domain: square + inside(bite.is(">=")), volume: 1 - bite.area() + bitten, area: 4 - 2*math.Sqrt(0.0525) + bite.perimeter() - arc},
		{name: "thin annulus", domain: square + inside(disc{0.51, 0.48, 0.4}.is("<="), disc{0.51, 0.48, 0.399}.is(">=")), volume: π * 0.001 * 0.799, area: 2 * π * 0.799},
		{name: "annulus by abs", domain: square + inside("abs(sqrt((x - 0.51)^2 + (y - 0.48)^2) - 0.3) <= 0.01"), volume: π * 0.02 * 0.6, area: 2 * π * 0.6},
		{name: "annulus by a square", domain: square + inside("(sqrt((x - 0.51)^2 + (y - 0.48)^2) - 0.3)^2 <= 0.01^2"), volume: π * 0.02 * 0.6, area: 2 * π * 0.6},
		{name: "crescent", domain: square + inside(disc{0.5, 0.5, 0.4}.is("<="), disc{0.56, 0.58, 0.3}.is(">=")), volume: π * 0.07, area: 1.4 * π},
		{name: "slit", domain: square + inside("abs(y - 0.43) >= 1e-6 or x >= 0.6"), volume: 1 - 1.2e-6, area: 5.2},
		{name: "slanting slit", domain: square + inside("abs(y - 0.3 - 0.75*x) >= 1e-5 or x >= 0.6"), volume: 1 - 1.2e-5, area: 5.5},
		{name: "cusp", tip: true, domain: square + inside("(y - 0.45)^2 <= 0.16*(x - 0.2)^3"), volume: 0.32 * math.Pow(0.8, 2.5), area: 2*arcOfCusp(0.4, 0.8) + 0.8*math.Pow(0.8, 1.5)},
		{name: "astroid", domain: centred + inside("abs(x)^(2/3) + abs(y)^(2/3) <= 1"), volume: 3 * π / 8, area: 6},
		{name: "flower", domain: centred + inside("sqrt(x^2 + y^2) <= 0.7 + 0.2*sin(10*atan(y/(sqrt(x^2 + y^2) + x)))"), volume: π * 0.51, area: flower},
		{name: "dome", domain: square + inside("y <= sqrt(0.16 - (x - 0.47)^2)"), volume: 0.08 * π, area: 0.8 + 0.4*π},
		{name: "flower off centre", domain: centred + inside("sqrt((x - 0.03)^2 + (y + 0.07)^2) >= 0.7 + 0.2*sin(10*atan((y + 0.07)/(sqrt((x - 0.03)^2 + (y + 0.07)^2) + x - 0.03)))"), volume: 4 - π*0.51, area: 8 + flower},
		{name: "flower as an interface", domain: centred, source: "if(sqrt(x^2 + y^2) < 0.7 + 0.2*sin(10*atan(y/(sqrt(x^2 + y^2) + x))), 1, 0)", volume: 4, area: 8, joint: flower},
		{name: "flower of four petals", domain: centred + inside("sqrt(x^2 + y^2) <= 0.7 + 0.2*cos(4*atan(y/x))"), volume: π * 0.51, area: petals(4)},
		{name: "horn", domain: square + inside("x >= 0.2", "y <= 0.8*abs(x - 0.2)^1.5"), volume: 0.32 * math.Pow(0.8, 2.5), area: arcOfCusp(0.8, 0.8) + 0.8 + 0.8*math.Pow(0.8, 1.5)},
		{name: "under a root", domain: square + inside("y <= sqrt(x)"), volume: 2.0 / 3, area: 2 + math.Sqrt(5)/2 + math.Asinh(2)/4},
		{name: "bow tie", tip: true, domain: square + inside("(y - 0.47)^2 <= 0.25*(x - 0.4)^2"), volume: 0.26, area: 1 + math.Sqrt(5)},
		{name: "wedge with its tip on a side", domain: square + inside("abs(y - 0.43) <= 0.1*x"), volume: 0.1, area: 0.2 + 2*math.Sqrt(1.01)},
		{name: "notch with its tip on a side", domain: square + inside("abs(y - 0.43) >= 0.1*x"), volume: 0.9, area: 3.8 + 2*math.Sqrt(1.01)},
		{name: "gentle slope", domain: square + inside("y <= 0.5 + 1e-4*(x - 0.3)"), volume: 0.5 + 2e-5, area: 2 + 4e-5 + math.Sqrt(1+1e-8)},
		{name: "wavy channel", domain: square + `periodic = ["x"]` + "\n" + inside("y >= 0.2 + 0.1*sin(2*pi*x)"), volume: 0.8, area: 1 + 2/π*math.Sqrt(1+0.04*π*π)*mathext.CompleteE(1/(1+25/(π*π)))},
		{name: "periodic hole", domain: square + `periodic = ["x", "y"]` + "\n" + inside(disc{0.3, 0.6, 0.2}.is(">=")), volume: 1 - 0.04*π, area: 0.4 * π},
		{name: "hole across a periodic side", domain: square + `periodic = ["x"]` + "\n" + inside(disc{0.07, 0.6, 0.2}.is(">="), disc{1.07, 0.6, 0.2}.is(">=")), volume: 1 - 0.04*π, area: 2 + 0.4*π},
		{name: "block against a periodic side", domain: square + `periodic = ["x"]` + "\n" + inside("x >= 0.3 or y >= 0.4"), volume: 0.88, area: 2.8},
		{name: "periodic strip", domain: square + `periodic = ["x"]`, volume: 1, area: 2},
		{name: "interface across a side", domain: square, source: "if(" + bite.is("<") + ", 1, 0)", volume: 1, area: 4, joint: bite.perimeter() - arc},
		{name: "interface given twice", domain: square, source: "if(y < 0.2 + 0.75*x, 1, 0) + if(y > 0.2 + 0.75*x, 2, 0)", volume: 1, area: 4, joint: 1.25},
		{name: "interface through a hole", domain: holes("", disc{0.4, 0.5, 0.2}).domain, source: "if(y < 0.2 + 0.75*x, 1, 0)", volume: 1 - 0.04*π, area: 4 + 0.4*π, joint: 0.85},
		{name: "interface on a wall", domain: holes("", disc{0.4, 0.5, 0.2}).domain, source: "if(" + disc{0.4, 0.5, 0.2}.is("<") + ", 1, 0)", volume: 1 - 0.04*π, area: 4 + 0.4*π},
		{name: "interface that touches a face", domain: square, source: "if(" + disc{0.3, 0.47, 0.2}.is("<") + ", 1, 0) + if(x < 0.5, 1, 0)", volume: 1, area: 4, joint: 0.4 * π},
		{name: "long strip", domain: "x = [0, 100]\ny = [0, 1]\n" + inside(disc{31.7, 0.45, 0.3}.is(">=")), volume: 100 - 0.09*π, area: 202 + 0.6*π},
		holes("hole that touches a side", disc{0.41, 0.2, 0.2}),
		holes("hole a hair from a side", disc{0.41, 0.2 + 1e-7, 0.2}),
		holes("hole that touches the middle", disc{0.3, 0.37, 0.2}),
		holes("hole a hair short of the middle", disc{0.3, 0.37, 0.2 - 1e-10}),
		holes("hole a hair past the middle", disc{0.3, 0.37, 0.2 + 1e-10}),
		holes("hole two hairs past the middle", disc{0.3, 0.37, 0.2 + 1e-7}),
		holes("hole through the corners of boxes", disc{0.5, 0.5, 0.3125}),
		holes("holes that touch", disc{0.3, 0.3, 0.2}, disc{0.6, 0.7, 0.3}),
		holes("holes a hair apart", disc{0.3, 0.3, 0.2}, disc{0.6, 0.7, 0.3 - 1e-6}),
		holes("pinhole", disc{0.413, 0.677, 1e-4}),
		holes("tiny pinhole", disc{0.413, 0.677, 1e-7}),
		ellipse("needle", 0.5, 0.5, 0.45, 0.01, 0.6),
		polygon("sliver", false, [2]float64{0.1, 0.1}, [2]float64{0.9, 0.7}, [2]float64{0.9, 0.7004}),
		polygon("blunt corner", false, [2]float64{0.1, 0.2}, [2]float64{0.47, 0.38495}, [2]float64{0.9, 0.6}, [2]float64{0.3, 0.9}),
		moved("far", 1e6, 1), moved("small", 0, 1e-6), moved("large", -3e7, 1e8), moved("small and far", 1, 1e-6),
	}
	return append(shapes, pairs("grazing", disc{0.3, 0.3, 0.2}, disc{0.54, 0.62, 0.2001})...)
}

// petals returns the length of r = 0.7 + 0.2·sin(nθ).
func petals(n float64) float64 {
	return quad.Fixed(func(θ float64) float64 { return math.Hypot(0.7+0.2*math.Sin(n*θ), 0.2*n*math.Cos(n*θ)) }, 0, 2*π, 400, nil, 0)
}

// arcOfCusp returns the length of y = c·x^1.5 from 0 to an end.
func arcOfCusp(c, end float64) float64 {
	return (math.Pow(1+9.0/4*c*c*end, 1.5) - 1) * 8 / (27 * c * c)
}

func solidShapes() []shape {
	const sphere, rod = "(x - 0.47)^2 + (y - 0.52)^2 + (z - 0.44)^2", "(x - 0.47)^2 + (y - 0.52)^2"
	return []shape{
		{name: "ball", domain: "x = { ball = 1, dim = 3 }", volume: 4 * π / 3, area: 4 * π},
		{name: "cavity", domain: cube + inside(sphere+" >= 0.09"), volume: 1 - 0.036*π, area: 6 + 0.36*π},
		{name: "cap", domain: cube + inside(sphere+" <= 0.16", "z >= 0.54"), volume: π * 0.09 * (0.4 - 0.1), area: 0.24*π + 0.15*π},
		{name: "bore", domain: cube + inside(rod+" >= 0.09"), volume: 1 - 0.09*π, area: 6 - 0.18*π + 0.6*π},
		{name: "blind bore", domain: cube + inside(rod+" >= 0.09 or z <= 0.35"), volume: 1 - 0.0585*π, area: 6 + 0.39*π},
		{name: "periodic pipe", domain: cube + `periodic = ["z"]` + "\n" + inside(rod+" <= 0.16"), volume: 0.16 * π, area: 0.8 * π},
		{name: "tetrahedron", domain: cube + inside("x + y + z <= 1"), volume: 1.0 / 6, area: 1.5 + math.Sqrt(3)/2},
		{name: "pyramid", edge: true, domain: cube + inside("max(abs(x - 0.47), abs(y - 0.52)) <= 0.4 - 0.5*z"), volume: 0.512 / 3, area: 0.64 + 1.6*math.Sqrt(0.8)},
		{name: "cone", tip: true, domain: cube + inside("sqrt("+rod+") <= 0.4 - 0.5*z"), volume: 0.128 * π / 3, area: 0.16*π + 0.4*π*math.Sqrt(0.8)},
		{name: "rod cut aslant", edge: true, domain: cube + inside(rod+" <= 0.16", "z <= 0.5 + 0.75*(x - 0.47)"), volume: 0.08 * π, area: 0.36*π + 0.4*π},
		{name: "bead", edge: true, domain: cube + inside(sphere+" <= 0.16", rod+" >= 0.0576"), volume: π * 0.64 * 0.64 * 0.64 / 6, area: 2 * π * 0.64 * 0.64},
		{name: "inclusion", domain: cube, source: "if(" + sphere + " < 0.09, 1, 0)", volume: 1, area: 6, joint: 0.36 * π},
	}
}

func randomShapes(seed uint64) []shape {
	rng := rand.New(rand.NewPCG(seed, 1))
	between := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	name := func(kind string) string { return fmt.Sprint(kind, " ", seed) }
	a := disc{between(0.45, 0.55), between(0.45, 0.55), between(0.05, 0.14)}
	b := disc{r: between(0.05, 0.14)}
	sin, cos := math.Sincos(between(0, 2*π))
	apart := between(math.Abs(a.r-b.r), a.r+b.r)
	b.x, b.y = a.x+apart*cos, a.y+apart*sin
	corners := make([][2]float64, 3+rng.IntN(6))
	for i := range corners {
		sin, cos := math.Sincos(2 * π * (float64(i) + rng.Float64()) / float64(len(corners)))
		corners[i] = [2]float64{a.x + 0.4*cos, a.y + 0.3*sin}
	}
	return append(pairs(name("discs"), a, b),
		holes(name("holes"), disc{between(0.2, 0.3), between(0.2, 0.8), between(0.01, 0.2)}, disc{between(0.7, 0.8), between(0.2, 0.8), between(0.01, 0.2)}),
		ellipse(name("ellipse"), a.x, a.y, between(0.3, 0.45), between(0.05, 0.3), between(0, π)),
		polygon(name("polygon"), false, corners...), polygon(name("polygonal hole"), true, corners...))
}
