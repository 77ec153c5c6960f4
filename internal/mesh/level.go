package mesh

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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

	radicands []*expr.Expr // Where one is negative the level has no value, and so its zeros end.

	solid *solid // If its zeros are a shape's facets.

	slopes []slope // By axis, once wanted.
}

// slope is a smooth level along one axis.
type slope struct {
	value func(x []float64) float64
	bound func(expr.Box) expr.Span
	roots func(x []float64, within expr.Span) []float64

	constant bool
}

// levels makes each level once.
type levels map[levelKey]*level

type levelKey struct {
	id   expr.ID
	tame bool
}

// of returns the level of one of the problem's expressions.
func (all levels) of(e *expr.Expr) *level {
	key := levelKey{e.ID(), false}
	if all[key] == nil {
		all[key] = all.part(tamed(e))
	}
	return all[key]
}

// part returns the level of an expression that is tame.
func (all levels) part(e *expr.Expr) *level {
	key := levelKey{e.ID(), true}
	if l := all[key]; l != nil {
		return l
	}
	l := &level{Expr: e, axes: expr.AxesOf(e), value: expr.Scalar(e), bound: expr.Enclose(e)}
	var outermost *expr.Expr
	expr.Walk(func(node *expr.Expr) {
		if test, _ := node.Switch(); test != nil {
			outermost = node
		}
		if isRoot(node) {
			l.radicands = append(l.radicands, node.Args[0])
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
	if found := expr.Shapes(e); l.test == nil && len(found) == 1 {
		l.solid = &solid{found[0].Shape, found[0].Args}
	}
	all[key] = l
	return l
}

// branches adds to those found the smooth levels that may make up a level's zeros in a box.
func (all levels) branches(l *level, b expr.Box, found []*level) []*level {
	if len(l.axes) == 0 || !l.bound(b).HoldsZero() || slices.Contains(found, l) {
		return found
	}
	if l.test == nil {
		found = append(found, l)
		for _, e := range l.radicands {
			if radicand := all.part(e); radicand.bound(b).Low < 0 {
				found = all.branches(radicand, b, found)
			}
		}
		return found
	}
	test := all.part(l.test)
	sign := test.bound(b)
	if !(sign.Low > 0) {
		found = all.branches(all.part(l.choices[0]), b, found)
	}
	if !(sign.High < 0) {
		found = all.branches(all.part(l.choices[1]), b, found)
	}
	if l.jumps {
		found = all.branches(test, b, found)
	}
	return found
}

func (l *level) flat() bool { return len(l.axes) == 1 && l.solid == nil }

func (l *level) linear() bool {
	return !slices.ContainsFunc(l.axes, func(axis int) bool { return !l.along(axis).constant })
}

func (l *level) steepness(x []float64) float64 { return floats.Norm(l.gradient(x), 2) }

func (l *level) along(axis int) slope {
	if l.slopes == nil {
		l.slopes = make([]slope, slices.Max(l.axes)+1)
		for _, a := range l.axes {
			derivative := expr.Along(l.Expr, a)
			l.slopes[a] = slope{expr.Scalar(derivative), expr.Enclose(derivative), expr.RootFinder(l.Expr, a), derivative.Op == expr.OpNumber}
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

// heights returns by axis how well the level's zeros in a box are a graph along it: the least that the level rises that
// way, as a share of the most that it rises any way. Where a line along the axis may meet them twice, that is 0.
func (l *level) heights(b expr.Box) []float64 {
	least, most := l.rises(b)
	shares := make([]float64, len(b))
	for _, axis := range l.axes {
		steepest := least[axis]
		for other, rise := range most {
			// Where a root ends its slope is all but infinite, and yet it is a graph that way.
			if other != axis || l.radicands == nil || rise < 1e3*least[axis] {
				steepest = max(steepest, rise)
			}
		}
		if share := least[axis] / steepest; share > 0 {
			shares[axis] = share
		}
	}
	return shares
}

// isGraph says that zeros with these heights are a graph over the other axes, and nowhere near upright.
func isGraph(heights []float64) bool {
	const leastRise = 0.15
	return slices.Max(heights) >= leastRise
}

// commonHeights returns by axis the worst of the heights of those levels that vary along it. It is 0 if none does.
func commonHeights(ls []*level, b expr.Box) []float64 {
	common, seen := make([]float64, len(b)), make([]bool, len(b))
	for _, l := range ls {
		heights := l.heights(b)
		for _, axis := range l.axes {
			if !seen[axis] || heights[axis] < common[axis] {
				common[axis], seen[axis] = heights[axis], true
			}
		}
	}
	return common
}
