package mesh

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// Groups returns an integral term's rule over space at each of some times or parameters. Among shapes the domain's own is
// only quasi-random, so a mesh's takes its place.
func Groups(p *pde.Problem, t *pde.Term, n int) expr.Points {
	sampled := p.Sample(t, n, 0)
	if len(expr.Shapes(slices.Concat(p.Domain.Inside(), t.Residuals)...)) == 0 || sampled.Len() == 0 {
		return sampled
	}
	var rules []expr.Points
	for from := 0; from < sampled.Len(); from += sampled.Group {
		rule := ruleAt(p, t, sampled.At(from))
		if rule.Len() == 0 {
			return sampled
		}
		rules = append(rules, rule)
	}
	return geometry.Grouped(rules)
}

// ruleAt returns one over a plane of space, with the other coordinate as it is at a point.
func ruleAt(p *pde.Problem, t *pde.Term, x []float64) (rule expr.Points) {
	d, space := p.Domain, p.Domain.Space()
	held := func(es []*expr.Expr) []*expr.Expr {
		return expr.Replace(func(e *expr.Expr) *expr.Expr {
			if own := slices.Index(space, e.Index); e.Op == expr.OpCoordinate && own >= 0 {
				return expr.Coordinate(own)
			} else if e.Op == expr.OpCoordinate {
				return expr.Number(x[e.Index])
			}
			return nil
		}, es...)
	}
	walls := d.Inside()
	for _, ball := range d.Balls {
		walls = append(walls, ball.Wall())
	}
	g := NewGeometry(&pde.Problem{Domain: geometry.NewDomain([]geometry.Axis{d.Axes[space[0]], d.Axes[space[1]]}, nil, held(walls)),
		Fields: p.Fields, Unknowns: p.Unknowns, Terms: []pde.Term{{Kind: pde.Equation, Residuals: held(t.Residuals)}}})
	boxes, _ := g.Tile() // The whole problem's tiling has more boxes, and has been refused if they are too many.
	list := slices.Concat(g.Parts(boxes)...)
	for i := range list {
		degree := max(8, 24-len(list))
		list[i].Degrees = legendre.Index{degree, degree}
	}
	if list == nil {
		return rule
	}
	for i, c := range g.Cells(list, false) {
		floats.Scale(list[i].Box.Volume(), c.Inside.Weight)
		rule = expr.Join(rule, c.Inside)
	}
	for axis, at := range x {
		if !slices.Contains(space, axis) {
			rule.X = slices.Insert(rule.X, axis, slices.Repeat([]float64{at}, rule.Len()))
		}
	}
	return rule
}
