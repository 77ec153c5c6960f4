package mesh

import (
	"math"
	"slices"
	"sync"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// Geometry is all in a problem that shapes its mesh. It is safe for concurrent use.
type Geometry struct {
	problem *pde.Problem
	whole   expr.Box
	walls   []*expr.Expr // Each is at most zero in the domain.

	switches []feature // Of the equations.
	curved   []feature // Those that no face of a box can follow.
	seams    []seam
	regions  []*expr.Expr // Of the equations and the fields. Every patch has a side of each.
	// marks are where the conditions' places lie or end, if the problem has shapes. No surface of facets crosses one.
	marks  []*expr.Expr
	shaped bool

	tiles                   func() ([]expr.Box, error)
	knownSheets, knownSeams sync.Map // By box.

	levels sync.Pool
	gaussRules
}

// feature is a surface on which a formula switches or a place ends.
type feature struct {
	zero *expr.Expr
	// It matters only where one of the columns varies, if it has any, and where none of the limits is positive.
	columns, limits []*expr.Expr
	onBoundary      bool
}

// NewGeometry finds a problem's walls and switches.
func NewGeometry(p *pde.Problem) *Geometry {
	g := &Geometry{problem: p, whole: p.Domain.Box(), walls: p.Domain.Inside()}
	g.levels.New = func() any { return levels{} }
	for _, ball := range p.Domain.Balls {
		g.walls = append(g.walls, ball.Wall())
	}
	var equations []*expr.Expr
	for _, t := range p.Terms {
		if t.Kind == pde.Equation || t.Integral {
			equations = append(equations, t.Residuals...)
		}
	}
	g.switches, g.regions = switchesOf(equations, len(g.whole)), p.Regions()
	for i := range p.Terms {
		if region := p.Terms[i].Region(); region != nil {
			g.switches = append(g.switches, feature{zero: region})
		}
	}
	for _, f := range g.switches {
		all := levels{}
		if slices.ContainsFunc(all.branches(all.of(f.zero), g.whole, nil), func(l *level) bool { return !l.flat() }) {
			g.curved = append(g.curved, f)
		}
	}
	g.seams, g.tiles = seamsOf(g.walls), sync.OnceValues(g.tile)
	marks := placeMarks(p)
	if len(expr.Shapes(slices.Concat(g.walls, g.Interfaces(), marks)...)) > 0 {
		g.marks, g.shaped = marks, true
		_, _ = g.tiles() // That finds the seams between facets. Tile returns any error.
	}
	return g
}

// Shaped says that a polygon or a polyhedron is among the walls, switches or places.
func (g *Geometry) Shaped() bool { return g.shaped }

// Interfaces returns the expressions whose zeros may cut a box into cells.
func (g *Geometry) Interfaces() (es []*expr.Expr) {
	for _, f := range g.curved {
		es = append(es, f.zero)
	}
	for _, s := range g.seams {
		es = append(es, s.zero)
	}
	return append(es, g.regions...)
}

// each calls work on all cores, with levels that no other goroutine has.
func (g *Geometry) each(n int, work func(all levels, i int)) {
	xla.Parallel(n, func(i int) {
		all := g.levels.Get().(levels)
		defer g.levels.Put(all)
		work(all, i)
	})
}

// slack is the distance along an axis of a box below which two surfaces are one.
func (g *Geometry) slack(b expr.Box, axis int) float64 {
	return 1e-9*b[axis].Width() + 1e-14*max(math.Abs(g.whole[axis].Low), math.Abs(g.whole[axis].High))
}

// grown returns a box with some slacks added all round, or taken away if they are negative.
func (g *Geometry) grown(b expr.Box, slacks float64) expr.Box {
	grown := make(expr.Box, len(b))
	for axis, s := range b {
		by := slacks * g.slack(b, axis)
		grown[axis] = expr.Span{Low: s.Low - by, High: s.High + by}
	}
	return grown
}

// matters says that a feature may have an effect in a box.
func (g *Geometry) matters(all levels, f feature, b expr.Box) bool {
	return all.of(f.zero).bound(b).HoldsZero() &&
		!slices.ContainsFunc(f.limits, func(e *expr.Expr) bool { return all.of(e).bound(b).Low > 0 }) &&
		(f.columns == nil || slices.ContainsFunc(f.columns, func(e *expr.Expr) bool { return all.of(e).bound(b).Width() != 0 })) &&
		(!f.onBoundary || g.nearBoundary(all, b))
}

func (g *Geometry) nearBoundary(all levels, b expr.Box) bool {
	for axis, s := range b {
		if s.Low <= g.whole[axis].Low || s.High >= g.whole[axis].High {
			return true
		}
	}
	return slices.ContainsFunc(g.walls, func(e *expr.Expr) bool { return all.of(e).bound(b).HoldsZero() })
}

// outside says that the domain has nothing of a box.
func (g *Geometry) outside(all levels, b expr.Box) bool {
	return slices.ContainsFunc(g.walls, func(e *expr.Expr) bool { return !(all.of(e).bound(b).Low <= 0) })
}

// with returns a copy of a box with another span on one axis.
func with(b expr.Box, axis int, low, high float64) expr.Box {
	b = slices.Clone(b)
	b[axis] = expr.Span{Low: low, High: high}
	return b
}

// Cut returns the parts of a box below and above a value of one coordinate.
func Cut(b expr.Box, axis int, at float64) (below, above expr.Box) {
	return with(b, axis, b[axis].Low, at), with(b, axis, at, b[axis].High)
}
