package pde

import (
	"math"
	"slices"
)

// level is an expression of the coordinates whose zeros are a surface, compiled with its gradient.
type level struct {
	expr    *Expr
	axes    []int    // Those that it depends on.
	program *program // Its value, then its derivative along each of axes.
}

// metric gives the length along an axis that counts as 1 at a point. Where it is 0 the point does not move that way.
type metric func(point, axis int) float64

func newLevel(e *Expr) *level {
	l := &level{expr: e, axes: axesOf(e)}
	c, outputs := newCalculus(nil, nil), []*Expr{e}
	for _, axis := range l.axes {
		outputs = append(outputs, c.along(e, axis))
	}
	l.program = compile(outputs...)
	return l
}

func levels(es []*Expr) []*level {
	out := make([]*level, len(es))
	for i, e := range es {
		out[i] = newLevel(e)
	}
	return out
}

func expressions(levels []*level) (es []*Expr) {
	for _, l := range levels {
		es = append(es, l.expr)
	}
	return es
}

// slopes returns the value at each point, and the derivative along each of the level's axes.
func (l *level) slopes(p Points) (values []float64, gradient [][]float64) {
	out := l.program.run(Values{Points: p})
	return out[0], out[1:]
}

func (l *level) values(p Points) []float64 {
	values, _ := l.slopes(p)
	return values
}

// steepness is the length of column i of a gradient, in the metric of a point.
func (l *level) steepness(gradient [][]float64, i, point int, scale metric) float64 {
	total := 0.0
	for k, axis := range l.axes {
		if s := scale(point, axis); s != 0 {
			total += (s * gradient[k][i]) * (s * gradient[k][i])
		}
	}
	return math.Sqrt(total)
}

// distances estimates how far each point is from the surface, with the sign of the level.
func (l *level) distances(p Points, scale metric) []float64 {
	values, gradient := l.slopes(p)
	for i, v := range values {
		if steepness := l.steepness(gradient, i, i, scale); v != 0 && finite(steepness) {
			values[i] = v / steepness
		} else if v != 0 {
			values[i] = v * math.Inf(1)
		}
	}
	return values
}

// climb moves a point up column i of a gradient by a distance.
func (l *level) climb(p Points, gradient [][]float64, i, point int, distance float64, scale metric) {
	steepness := l.steepness(gradient, i, point, scale)
	for k, axis := range l.axes {
		if s := scale(point, axis); s != 0 && steepness > 0 {
			p.X[axis][point] += distance * s * (s * gradient[k][i] / steepness)
		}
	}
}

// shifted returns a copy of the points, moved across the surface by a distance.
func (l *level) shifted(p Points, distance float64, scale metric) Points {
	_, gradient := l.slopes(p)
	p = Join(p)
	for i := range p.Len() {
		l.climb(p, gradient, i, i, distance, scale)
	}
	return p
}

// project moves points onto the surface by Newton's method. Some may not arrive.
func (l *level) project(p Points, scale metric) {
	moving := make([]int, p.Len())
	for i := range moving {
		moving[i] = i
	}
	for step := 0; step < 60 && len(moving) > 0; step++ {
		values, gradient := l.slopes(p.Take(moving))
		var still []int
		for i, point := range moving {
			if distance := values[i] / l.steepness(gradient, i, point, scale); finite(distance) {
				if l.climb(p, gradient, i, point, -distance, scale); math.Abs(distance) > 1e-11 {
					still = append(still, point)
				}
			}
		}
		moving = still
	}
}

// rootFinder returns a function that finds the zeros of an expression along an axis, in ascending order, on the line
// through a point. It is for one goroutine.
func rootFinder(e *Expr, axis int) func(x []float64, within span) []float64 {
	derivative := newCalculus(nil, nil).along(e, axis)
	value, bound, boundSlope := scalar(e), enclose(e), enclose(derivative)
	return func(point []float64, within span) (roots []float64) {
		x, b := slices.Clone(point), make(box, len(point))
		for i, v := range x {
			b[i] = span{v, v}
		}
		f := func(t float64) float64 {
			x[axis] = t
			return value(x)
		}
		if derivative.Op == OpNumber { // So that "x = 0.3" gives just that number.
			if root := -f(0) / derivative.Value; !e.Has(OpIf) && root >= within.low && root <= within.high {
				return []float64{Number(root).Value}
			}
		}
		budget := 20 * MaxPieces
		var search func(span)
		search = func(s span) {
			b[axis] = s
			if v := bound(b); budget == 0 || !v.holdsZero() || v.width() == 0 {
				return
			}
			budget--
			switch slope := boundSlope(b); {
			case slope.low > 0 || slope.high < 0:
				if low, high := f(s.low), f(s.high); between(low, high).holdsZero() {
					roots = append(roots, refineRoot(f, s.low, s.high, low, high))
				}
			case s.width() < 1e-12*within.width():
				roots = append(roots, s.at(0.5))
			default:
				search(span{s.low, s.at(0.5)})
				search(span{s.at(0.5), s.high})
			}
		}
		if search(within); budget == 0 {
			return roots // They are too many to find, and must not pass for a few.
		}
		return slices.CompactFunc(roots, func(a, b float64) bool { return math.Abs(a-b) < 2e-8*within.width() })
	}
}

// refineRoot closes in on a change of sign by the Illinois form of false position.
func refineRoot(f func(float64) float64, a, b, fa, fb float64) float64 {
	for step := 0; step < 100 && fa != 0 && fb != 0; step++ {
		c := b - fb*(b-a)/(fb-fa)
		if !finite(fb - fa) {
			c = (a + b) / 2
		}
		if c == a || c == b {
			return c
		}
		fc := f(c)
		if (fc < 0) == (fb < 0) {
			fa /= 2
		} else {
			a, fa = b, fb
		}
		b, fb = c, fc
	}
	if fa == 0 {
		return a
	}
	return b
}
