package discretise

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde"
)

// features returns the inputs that let a smooth network bend where the problem itself does: a ball's radius if the
// problem mentions it, and a kink along each surface where an equation switches.
func features(p *pde.Problem) (texts []string) {
	var all, equations []*pde.Expr
	for _, t := range p.Terms {
		if all = append(all, t.Residuals...); t.Kind == pde.Equation {
			equations = append(equations, t.Residuals...)
		}
	}
	for _, ball := range p.Domain.Balls {
		radius := must(p.Parse("norm(" + ball.Name + ")"))
		if slices.ContainsFunc(pde.Leaves(radius.Op, all...), func(e *pde.Expr) bool { return e.Key() == radius.Key() }) {
			texts = append(texts, "norm("+ball.Name+")")
		}
	}
	const mostKinks = 6
	for _, test := range append(pde.Leaves(pde.OpLess, equations...), pde.Leaves(pde.OpLessEqual, equations...)...) {
		if kink := kinkAlong(p, surface(test.Args[0], test.Args[1]), equations); kink != nil && len(texts) < mostKinks {
			if text := p.Format(kink); !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

// surface returns a function that is zero where a = b. A distance is squared, so as to be smooth at its centre.
func surface(a, b *pde.Expr) *pde.Expr {
	switch {
	case a.Name == "sqrt" && b.Op == pde.OpNumber:
		return pde.Sub(a.Args[0], pde.Mul(b, b))
	case b.Name == "sqrt" && a.Op == pde.OpNumber:
		return surface(b, a)
	}
	return pde.Sub(a, b)
}

// kinkAlong returns |g|·g^(m-1), where m is the highest order of any derivative across the surface g = 0. Its m-th
// derivative jumps and no lower one does, so the equations still tie the two sides together. It returns nil for a
// surface that moves with the solution, is not smooth, lies along a periodic coordinate or misses the domain.
func kinkAlong(p *pde.Problem, g *pde.Expr, equations []*pde.Expr) *pde.Expr {
	if g.Has(pde.OpField, pde.OpUnknown, pde.OpIf, pde.OpCurve) {
		return nil
	}
	if values := pde.Evaluate(pde.Values{Points: p.Domain.Sample(1024, 0)}, g)[0]; !(floats.Min(values) < 0 && floats.Max(values) > 0) {
		return nil
	}
	across := map[int]bool{}
	for _, x := range pde.Leaves(pde.OpCoordinate, g) {
		if across[x.Index] = true; p.Domain.Axes[x.Index].Periodic {
			return nil
		}
	}
	order := 0
	for _, leaf := range pde.Leaves(pde.OpField, equations...) {
		if leaf.Derivative == pde.Laplacian {
			if slices.ContainsFunc(p.Domain.Space(), func(axis int) bool { return across[axis] }) {
				order = max(order, 2)
			}
			continue
		}
		order = max(order, len(slices.DeleteFunc(leaf.Derivative.Axes(), func(axis int) bool { return !across[axis] })))
	}
	// As in abs(x) < a, g may have a corner of its own, away from the surface, which only first derivatives survive.
	if slices.ContainsFunc(pde.Leaves(pde.OpCall, g), func(e *pde.Expr) bool {
		return e.Name == "sqrt" || e.Name == "sign" || order > 1 && slices.Contains([]string{"abs", "min", "max"}, e.Name)
	}) {
		return nil
	}
	return pde.Mul(pde.Call("abs", g), pde.Pow(g, pde.Number(float64(max(order, 1)-1))))
}
