package geometry

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
)

// round is the part of a ball that a piece samples as a ball: its free axes, within what the fixed ones leave of the radius.
type round struct {
	axes              []int
	radius            float64
	surface, byRadius bool
}

// layout shares out the piece's free axes, less those of its tiling: some are round, and the rest are straight.
func (p *Piece) layout() (straight []int, rounds []round) {
	straight = p.free()
	if p.tiling != nil {
		straight = slices.DeleteFunc(straight, func(axis int) bool { return slices.Contains(p.tiling.axes, axis) })
	}
	if p.facets != nil {
		straight = slices.DeleteFunc(straight, func(axis int) bool { return slices.Contains(p.facets.axes, axis) })
	}
	for i := range p.domain.Balls {
		b := &p.domain.Balls[i]
		r, left, cut := round{surface: b == p.Sphere, byRadius: b.ByRadius}, b.Radius*b.Radius, false
		for _, axis := range b.Axes {
			if v, fixed := p.Fixed[axis]; fixed {
				left -= v * v
			} else if slices.Contains(straight, axis) {
				r.axes, cut = append(r.axes, axis), cut || p.box[axis].Width() < 1.9*b.Radius
			}
		}
		// What is left of a small ball after a cut is better sampled from its box.
		if r.radius = math.Sqrt(max(left, 0)); len(r.axes) > 0 && (r.surface || !cut || len(r.axes) > 3) {
			rounds = append(rounds, r)
			straight = slices.DeleteFunc(straight, func(axis int) bool { return slices.Contains(r.axes, axis) })
		}
	}
	return straight, rounds
}

// candidateArea returns the area of the set from which candidates are drawn.
func (p *Piece) candidateArea() float64 {
	area := 1.0
	if p.tiling != nil {
		area = p.tiling.area()
	} else if f := p.facets; f != nil {
		area = f.area() / math.Pow(p.domain.unit(f.axes[0]), float64(f.Dimension-1))
	}
	straight, rounds := p.layout()
	for _, axis := range straight {
		area *= p.box[axis].Width() / p.domain.unit(axis)
	}
	for _, r := range rounds {
		n, radius := float64(len(r.axes)), r.radius/p.domain.unit(r.axes[0])
		if area *= ballVolume(len(r.axes), radius); r.surface && radius > 0 {
			area *= n / radius
		}
	}
	return area
}

func ballVolume(dimension int, radius float64) float64 {
	n := float64(dimension)
	return math.Pow(math.SqrtPi*radius, n) / math.Gamma(n/2+1)
}

// stream returns a function that tries the next n candidates of a sequence, and returns those that are on the piece.
func (p *Piece) stream(seed uint64) func(n int) expr.Points {
	d := p.domain
	straight, rounds := p.layout()
	random := rand.New(rand.NewPCG(seed, 0x9e3779b97f4a7c15))
	sequence := newHalton(len(d.Axes)+len(rounds), random)
	return func(n int) expr.Points {
		points, unit := expr.Points{X: expr.Zeros(len(d.Axes), n)}, sequence.next(n)
		for axis, v := range p.Fixed {
			points.X[axis] = slices.Repeat([]float64{v}, n)
		}
		scale, passes := Metric(d.size), min(1, len(p.Surfaces))
		if p.tiling != nil {
			scale, unit = d.only(p.tiling.place(points, unit)), unit[len(p.tiling.axes)-1:]
		} else if f := p.facets; f != nil {
			f.place(points, unit)
			unit = unit[f.Dimension-1:]
			scale = func(_, axis int) float64 { return indicator(!slices.Contains(f.axes, axis)) * d.size(0, axis) }
		}
		for k, axis := range straight {
			for i, u := range unit[k] {
				points.X[axis][i] = p.box[axis].At(u)
			}
		}
		unit = unit[len(straight):]
		for _, r := range rounds {
			unit = r.place(points, unit)
		}
		surfaces := p.Surfaces
		if p.Sphere != nil && len(surfaces) > 0 {
			surfaces = append(levels(p.Substitute([]*expr.Expr{p.Sphere.Wall()})), surfaces...)
		}
		if len(surfaces) > 1 {
			passes = 100 // Projecting on each in turn leads to where they meet.
		}
		for range passes {
			for _, s := range surfaces {
				s.Project(points, scale)
			}
		}
		if in := p.Holds(points); slices.Contains(in, false) {
			points = points.Keep(in)
		}
		if p.bounding != nil {
			points = points.Keep(d.bounding(p.bounding, points))
		}
		p.settle(points)
		return points
	}
}

// place sets the points' round coordinates from the first columns of the unit cube, and returns the other columns.
func (r round) place(p expr.Points, unit [][]float64) [][]float64 {
	n := len(r.axes)
	var radial []float64
	if !r.surface {
		radial, unit = unit[0], unit[1:]
	}
	direction := make([]float64, n)
	for i := range p.Len() {
		radius := r.radius
		if radial != nil && r.byRadius {
			radius *= radial[i]
		} else if radial != nil {
			radius *= math.Pow(radial[i], 1/float64(n))
		}
		switch n {
		case 2:
			direction[1], direction[0] = math.Sincos(2 * math.Pi * unit[0][i])
		case 3: // Archimedes: height on a sphere is uniform.
			sin, cos := math.Sincos(2 * math.Pi * unit[0][i])
			z := 2*unit[1][i] - 1
			direction[0], direction[1], direction[2] = cos*math.Sqrt(1-z*z), sin*math.Sqrt(1-z*z), z
		default: // Gaussians point every way alike.
			total := 0.0
			for k := range direction {
				direction[k] = math.Erfinv(2*unit[k][i] - 1)
				total += direction[k] * direction[k]
			}
			radius /= math.Sqrt(total)
		}
		for k, axis := range r.axes {
			p.X[axis][i] = radius * direction[k]
		}
	}
	if n == 2 || n == 3 {
		return unit[n-1:]
	}
	return unit[n:]
}

// settle moves points that rounding has left just outside the domain to just inside it, where (1 - norm(x))^2.5 and its
// like are defined.
func (p *Piece) settle(points expr.Points) {
	const epsilon = 0x1p-52
	d := p.domain
	scale := func(_, axis int) float64 {
		_, fixed := p.Fixed[axis]
		return indicator(!fixed) * d.size(0, axis)
	}
	for _, wall := range d.nearPoints(points) {
		for push, outside := epsilon/4, len(p.Surfaces) > 0 || p.facets != nil; outside && push < 1e-12; push *= 4 {
			outside = false
			values, gradient := wall.Slopes(points)
			for i, v := range values {
				if distance := v / wall.steepness(gradient, i, i, scale); v > 0 && distance < 2*Tolerance {
					wall.climb(points, gradient, i, i, -distance-push, scale)
					outside = true
				}
			}
		}
	}
	for _, b := range d.Balls {
		// The margin covers the rounding of a sum of squares in any order.
		safe := b.Radius * (1 - (3+math.Sqrt(float64(len(b.Axes))))*epsilon)
		for i, r := range b.radii(points) {
			for _, axis := range b.Axes {
				if r > safe {
					points.X[axis][i] *= safe / r
				}
			}
		}
	}
	for axis, a := range d.Axes {
		for i, x := range points.X[axis] {
			points.X[axis][i] = max(a.Low, min(x, a.High))
		}
	}
}

// draw returns n points of a piece whose dimension is not 0.
func (p *Piece) draw(n int, seed uint64) expr.Points {
	next, points := p.stream(seed), expr.Points{X: expr.Zeros(len(p.domain.Axes), 0)}
	for tried := 0; points.Len() < n && tried < 1<<22+64*n; {
		batch := n - points.Len()
		if p.yield < 1 || tried > 0 {
			batch = min(1<<16, 16+int(1.1*float64(batch)/p.yield))
		}
		if more := next(batch); tried == 0 {
			points = more
		} else {
			for axis := range points.X {
				points.X[axis] = append(points.X[axis], more.X[axis]...)
			}
		}
		tried += batch
	}
	for points.Len() < n { // The piece is too small a part of its box to find so many different points.
		points = expr.Join(points, points, p.Probes)
	}
	return points.Slice(0, n)
}
