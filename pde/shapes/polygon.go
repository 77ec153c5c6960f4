package shapes

import "math"

// Vector is a point or a direction. In two dimensions its third component is 0.
type Vector [3]float64

// Minus returns a - b.
func (a Vector) Minus(b Vector) Vector { return Vector{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }

// Plus returns a + s·b.
func (a Vector) Plus(s float64, b Vector) Vector {
	return Vector{a[0] + s*b[0], a[1] + s*b[1], a[2] + s*b[2]}
}

// Times returns s·a.
func (a Vector) Times(s float64) Vector { return Vector{s * a[0], s * a[1], s * a[2]} }

// Dot returns a·b.
func (a Vector) Dot(b Vector) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

// Cross returns a × b.
func (a Vector) Cross(b Vector) Vector {
	return Vector{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}

// Length returns the Euclidean norm.
func (a Vector) Length() float64 { return math.Sqrt(a.Dot(a)) }

// Unit returns the vector of length 1 in the same direction, or 0 for 0.
func (a Vector) Unit() Vector {
	if length := a.Length(); length > 0 {
		return Vector{a[0] / length, a[1] / length, a[2] / length}
	}
	return a
}

// Bounds is a closed box.
type Bounds struct{ Low, High Vector }

// With returns the least box that holds both.
func (b Bounds) With(c Bounds) Bounds {
	for k := range b.Low {
		if c.Low[k] < b.Low[k] { // Several times as fast as min, which minds NaN.
			b.Low[k] = c.Low[k]
		}
		if c.High[k] > b.High[k] {
			b.High[k] = c.High[k]
		}
	}
	return b
}

// Grown returns the box with a margin all round.
func (b Bounds) Grown(margin float64) Bounds {
	return Bounds{b.Low.Plus(-margin, Vector{1, 1, 1}), b.High.Plus(margin, Vector{1, 1, 1})}
}

// Meets says that two boxes have a point in common.
func (b *Bounds) Meets(c *Bounds) bool {
	return b.Low[0] <= c.High[0] && c.Low[0] <= b.High[0] && b.Low[1] <= c.High[1] && c.Low[1] <= b.High[1] &&
		b.Low[2] <= c.High[2] && c.Low[2] <= b.High[2]
}

// Polygon is the corners of a flat convex figure, in order. Two make a segment, and one a point.
type Polygon []Vector

// Bounds returns those of a polygon that has a corner.
func (p Polygon) Bounds() Bounds {
	b := Bounds{p[0], p[0]}
	for _, x := range p[1:] {
		b = b.With(Bounds{x, x})
	}
	return b
}

// Centre returns the mean of the corners.
func (p Polygon) Centre() Vector {
	var sum Vector
	for _, x := range p {
		sum = sum.Plus(1, x.Minus(p[0]))
	}
	return p[0].Plus(1/float64(len(p)), sum)
}

// Measure returns a segment's length, or a polygon's area.
func (p Polygon) Measure() (measure float64) {
	if len(p) == 2 {
		return p[1].Minus(p[0]).Length()
	}
	for i := 2; i < len(p); i++ {
		measure += p[i-1].Minus(p[0]).Cross(p[i].Minus(p[0])).Length() / 2
	}
	return measure
}

// Below returns the part where a level is at most zero, taking that for linear along each edge.
func (p Polygon) Below(level func(Vector) float64) Polygon {
	var buffer [8]float64
	values, above := buffer[:0], 0
	for _, x := range p {
		if values = append(values, level(x)); values[len(values)-1] > 0 {
			above++
		}
	}
	if above == 0 {
		return p
	} else if above == len(p) {
		return nil
	}
	part := make(Polygon, 0, len(p)+1)
	for i, x := range p {
		next := (i + 1) % len(p)
		if values[i] <= 0 {
			part = append(part, x)
		}
		if a, b := values[i], values[next]; min(a, b) < 0 && max(a, b) > 0 && (len(p) > 2 || i == 0) {
			part = append(part, x.Plus(a/(a-b), p[next].Minus(x)))
		}
	}
	return part
}

// Slice returns the segment or the point at which a coordinate has a value. It is nil for a polygon within that plane.
func (p Polygon) Slice(axis int, at float64) (slice Polygon) {
	for i, x := range p {
		y := p[(i+1)%len(p)]
		switch a, b := x[axis]-at, y[axis]-at; {
		case a == 0:
		case min(a, b) < 0 && max(a, b) > 0 && (len(p) > 2 || i == 0):
			x = x.Plus(a/(a-b), y.Minus(x))
		default:
			continue
		}
		x[axis] = at
		slice = append(slice, x)
	}
	if len(slice) == len(p) {
		return nil
	}
	return slice
}

// Within returns the part in a box.
func (p Polygon) Within(b Bounds) Polygon {
	for axis := range b.Low {
		if len(p) == 0 {
			break
		}
		own := p.Bounds()
		switch low, high := b.Low[axis], b.High[axis]; {
		case own.Low[axis] >= low && own.High[axis] <= high:
		case low == high:
			p = p.Slice(axis, low)
		default:
			p = p.Below(func(x Vector) float64 { return low - x[axis] }).Below(func(x Vector) float64 { return x[axis] - high })
		}
	}
	return p
}

// nearest returns the point of a segment or a triangle that is nearest to x, and whether that lies straight below x.
func (p Polygon) nearest(x Vector) (point Vector, below bool) {
	a, edge := p[0], p[1].Minus(p[0])
	if len(p) == 2 {
		t := x.Minus(a).Dot(edge) / edge.Dot(edge)
		if !(t > 0) {
			return a, false
		}
		return a.Plus(min(t, 1), edge), t < 1
	}
	normal, least := edge.Cross(p[2].Minus(a)), math.Inf(1)
	for i := range p {
		side := [2]Vector{p[i], p[(i+1)%3]}
		if side[1].Minus(side[0]).Cross(x.Minus(side[0])).Dot(normal) > 0 {
			continue
		}
		y, _ := Polygon(side[:]).nearest(x)
		if gap := x.Minus(y); gap.Dot(gap) < least {
			point, least = y, gap.Dot(gap)
		}
	}
	if math.IsInf(least, 1) {
		return x.Plus(-x.Minus(a).Dot(normal)/normal.Dot(normal), normal), true
	}
	return point, false
}
