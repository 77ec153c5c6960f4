package geometry

import (
	"math"

	"github.com/gopinn/gopinn/pde/expr"
)

// Level is an expression of the coordinates whose zeros are a surface, compiled with its gradient.
type Level struct {
	Expr    *expr.Expr
	Axes    []int         // Those that it depends on.
	program *expr.Program // Its value, then its derivative along each of axes.
}

// Metric gives the length along an axis that counts as 1 at a point. Where it is 0 the point does not move that way.
type Metric func(point, axis int) float64

// NewLevel compiles an expression of the coordinates with its gradient.
func NewLevel(e *expr.Expr) *Level {
	l := &Level{Expr: e, Axes: expr.AxesOf(e)}
	c, outputs := expr.NewCalculus(nil, nil), []*expr.Expr{e}
	for _, axis := range l.Axes {
		outputs = append(outputs, c.Along(e, axis))
	}
	l.program = expr.Compile(outputs...)
	return l
}

func levels(es []*expr.Expr) []*Level {
	out := make([]*Level, len(es))
	for i, e := range es {
		out[i] = NewLevel(e)
	}
	return out
}

func expressions(levels []*Level) (es []*expr.Expr) {
	for _, l := range levels {
		es = append(es, l.Expr)
	}
	return es
}

// Len returns the number of steps that give the value and the gradient at one point.
func (l *Level) Len() int { return l.program.Len() }

// Slopes returns the value at each point, and the derivative along each of the level's axes.
func (l *Level) Slopes(p expr.Points) (values []float64, gradient [][]float64) {
	out := l.program.Run(expr.Values{Points: p})
	return out[0], out[1:]
}

// Values returns the value at each point.
func (l *Level) Values(p expr.Points) []float64 {
	values, _ := l.Slopes(p)
	return values
}

// steepness is the length of column i of a gradient, in the metric of a point.
func (l *Level) steepness(gradient [][]float64, i, point int, scale Metric) float64 {
	total := 0.0
	for k, axis := range l.Axes {
		if s := scale(point, axis); s != 0 {
			total += (s * gradient[k][i]) * (s * gradient[k][i])
		}
	}
	return math.Sqrt(total)
}

// Distances estimates how far each point is from the surface, with the sign of the level.
func (l *Level) Distances(p expr.Points, scale Metric) []float64 {
	values, gradient := l.Slopes(p)
	for i, v := range values {
		if steepness := l.steepness(gradient, i, i, scale); v != 0 && expr.Finite(steepness) {
			values[i] = v / steepness
		} else if v != 0 {
			values[i] = v * math.Inf(1)
		}
	}
	return values
}

// climb moves a point up column i of a gradient by a distance.
func (l *Level) climb(p expr.Points, gradient [][]float64, i, point int, distance float64, scale Metric) {
	steepness := l.steepness(gradient, i, point, scale)
	for k, axis := range l.Axes {
		if s := scale(point, axis); s != 0 && steepness > 0 {
			p.X[axis][point] += distance * s * (s * gradient[k][i] / steepness)
		}
	}
}

// Shifted returns a copy of the points, moved across the surface by a distance.
func (l *Level) Shifted(p expr.Points, distance float64, scale Metric) expr.Points {
	_, gradient := l.Slopes(p)
	p = expr.Join(p)
	for i := range p.Len() {
		l.climb(p, gradient, i, i, distance, scale)
	}
	return p
}

// Project moves points onto the surface by Newton's method. Some may not arrive.
func (l *Level) Project(p expr.Points, scale Metric) {
	moving := make([]int, p.Len())
	for i := range moving {
		moving[i] = i
	}
	for step := 0; step < 60 && len(moving) > 0; step++ {
		values, gradient := l.Slopes(p.Take(moving))
		var still []int
		for i, point := range moving {
			if distance := values[i] / l.steepness(gradient, i, point, scale); expr.Finite(distance) {
				if l.climb(p, gradient, i, point, -distance, scale); math.Abs(distance) > 1e-11 {
					still = append(still, point)
				}
			}
		}
		moving = still
	}
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
