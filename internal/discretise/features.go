package discretise

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// features returns the inputs that let a smooth network bend where the problem itself does: a ball's radius if the
// problem mentions it, and a kink along each surface where an equation switches.
func features(p *pde.Problem) (texts []string) {
	var all, equations []*expr.Expr
	for _, t := range p.Terms {
		if all = append(all, t.Residuals...); t.Kind == pde.Equation {
			equations = append(equations, t.Residuals...)
		}
	}
	for _, ball := range p.Domain.Balls {
		radius := must(p.Parse("norm(" + ball.Name + ")"))
		if slices.ContainsFunc(expr.Leaves(radius.Op, all...), func(e *expr.Expr) bool { return e.Key() == radius.Key() }) {
			texts = append(texts, "norm("+ball.Name+")")
		}
	}
	const mostKinks = 6
	for _, test := range append(expr.Leaves(expr.OpLess, equations...), expr.Leaves(expr.OpLessEqual, equations...)...) {
		if kink := kinkAlong(p, surface(test.Args[0], test.Args[1]), equations); kink != nil && len(texts) < mostKinks {
			if text := p.Format(kink); !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

// surface returns a function that is zero where a = b. A distance is squared, so as to be smooth at its centre.
func surface(a, b *expr.Expr) *expr.Expr {
	switch {
	case a.Name == "sqrt" && b.Op == expr.OpNumber:
		return expr.Sub(a.Args[0], expr.Mul(b, b))
	case b.Name == "sqrt" && a.Op == expr.OpNumber:
		return surface(b, a)
	}
	return expr.Sub(a, b)
}

// kinkAlong returns |g|·g^(m-1), where m is the highest order of any derivative across the surface g = 0. Its m-th
// derivative jumps and no lower one does, so the equations still tie the two sides together. It returns nil for a
// surface that moves with the solution, is not smooth, lies along a periodic coordinate or misses the domain.
func kinkAlong(p *pde.Problem, g *expr.Expr, equations []*expr.Expr) *expr.Expr {
	if g.Has(expr.OpField, expr.OpUnknown, expr.OpIf, expr.OpShape, expr.OpCurve, expr.OpSurface) {
		return nil
	}
	if values := expr.Evaluate(expr.Values{Points: p.Domain.Sample(1024, 0)}, g)[0]; !(floats.Min(values) < 0 && floats.Max(values) > 0) {
		return nil
	}
	across := map[int]bool{}
	for _, x := range expr.Leaves(expr.OpCoordinate, g) {
		if across[x.Index] = true; p.Domain.Axes[x.Index].Periodic {
			return nil
		}
	}
	order := 0
	for _, leaf := range expr.Leaves(expr.OpField, equations...) {
		if leaf.Derivative == expr.Laplacian {
			if slices.ContainsFunc(p.Domain.Space(), func(axis int) bool { return across[axis] }) {
				order = max(order, 2)
			}
			continue
		}
		order = max(order, len(slices.DeleteFunc(leaf.Derivative.Axes(), func(axis int) bool { return !across[axis] })))
	}
	// As in abs(x) < a, g may have a corner of its own, away from the surface, which only first derivatives survive.
	if slices.ContainsFunc(expr.Leaves(expr.OpCall, g), func(e *expr.Expr) bool {
		return e.Name == "sqrt" || e.Name == "sign" || order > 1 && slices.Contains([]string{"abs", "min", "max"}, e.Name)
	}) {
		return nil
	}
	return expr.Mul(expr.Call("abs", g), expr.Pow(g, expr.Number(float64(max(order, 1)-1))))
}
