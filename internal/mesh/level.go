package mesh

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
)

// level is an expression of the coordinates whose zeros are a surface. It is for one goroutine.
type level struct {
	*expr.Expr
	axes  []int
	value func(x []float64) float64
	bound func(expr.Box) expr.Span

	// A level that switches has the formula of one of its choices, by the sign of its test. A smooth one has no test.
	test    *expr.Expr
	choices [2]*expr.Expr
	jumps   bool // The choices disagree where the test is zero.

	slopes []slope // By axis, once wanted.
}

// slope is a smooth level along one axis.
type slope struct {
	value func(x []float64) float64
	bound func(expr.Box) expr.Span
	roots func(x []float64, within expr.Span) []float64
}

// levels makes each level once.
type levels map[expr.ID]*level

func (all levels) of(e *expr.Expr) *level {
	if l := all[e.ID()]; l != nil {
		return l
	}
	l := &level{Expr: e, axes: expr.AxesOf(e), value: expr.Scalar(e), bound: expr.Enclose(e)}
	var outermost *expr.Expr
	expr.Walk(func(node *expr.Expr) {
		if test, _ := node.Switch(); test != nil {
			outermost = node
		}
	}, e)
	if outermost != nil {
		l.test, l.choices = outermost.Switch()
		l.jumps = outermost.Op == expr.OpIf || outermost.Name == "sign"
		for i, choice := range l.choices {
			l.choices[i] = expr.Replace(func(node *expr.Expr) *expr.Expr {
				if node.ID() == outermost.ID() {
					return choice
				}
				return nil
			}, e)[0]
		}
	}
	all[e.ID()] = l
	return l
}

// branches adds to those found the smooth levels that may make up a level's zeros in a box.
func (all levels) branches(l *level, b expr.Box, found []*level) []*level {
	if len(l.axes) == 0 || !l.bound(b).HoldsZero() || slices.Contains(found, l) {
		return found
	}
	if l.test == nil {
		return append(found, l)
	}
	test := all.of(l.test)
	sign := test.bound(b)
	if !(sign.Low > 0) {
		found = all.branches(all.of(l.choices[0]), b, found)
	}
	if !(sign.High < 0) {
		found = all.branches(all.of(l.choices[1]), b, found)
	}
	if l.jumps {
		found = all.branches(test, b, found)
	}
	return found
}

func (l *level) flat() bool { return len(l.axes) == 1 }

func (l *level) along(axis int) slope {
	if l.slopes == nil {
		l.slopes = make([]slope, slices.Max(l.axes)+1)
		for _, a := range l.axes {
			derivative := expr.Along(l.Expr, a)
			l.slopes[a] = slope{expr.Scalar(derivative), expr.Enclose(derivative), expr.RootFinder(l.Expr, a)}
		}
	}
	return l.slopes[axis]
}

func (l *level) gradient(x []float64) []float64 {
	gradient := make([]float64, len(x))
	for _, axis := range l.axes {
		gradient[axis] = l.along(axis).value(x)
	}
	return gradient
}

// rises returns by axis the least and the most that the level may rise across a box.
func (l *level) rises(b expr.Box) (least, most []float64) {
	least, most = make([]float64, len(b)), make([]float64, len(b))
	for _, axis := range l.axes {
		s := l.along(axis).bound(b)
		if most[axis] = max(-s.Low, s.High) * b[axis].Width(); !s.HoldsZero() {
			least[axis] = min(math.Abs(s.Low), math.Abs(s.High)) * b[axis].Width()
		}
	}
	return least, most
}

// isGraph says that the level's zeros in a box are a graph over the other axes, and nowhere near upright.
func (l *level) isGraph(b expr.Box) bool {
	const leastRise = 0.15
	least, most := l.rises(b)
	return slices.Max(least) >= leastRise*slices.Max(most)
}
