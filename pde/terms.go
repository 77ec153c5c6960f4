package pde

import (
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
)

// key returns where a term stands in the experiment.
func (t Term) key() string {
	if t.Name == "" {
		return ""
	}
	return [...]string{Equation: "equations.", Condition: "conditions.", Data: "data."}[t.Kind] + t.Name
}

// Label returns the term's name, with its column if it is data.
func (t Term) Label() string {
	if t.Column == "" {
		return t.Name
	}
	return t.Name + " (" + t.Column + ")"
}

func (r *reader) readTerms(s Statement, p *Problem) {
	seen := map[string]string{}
	add := func(t Term) {
		if other, ok := seen[t.Name]; ok && (t.Kind != Data || other != t.key()) {
			r.refuse(t.key(), "%s has the same name; points and weights go by name, so rename one", other)
		}
		if r.err == nil {
			r.note(under(t.key(), p.checkRanges(&t)))
		}
		seen[t.Name], p.Terms = t.key(), append(p.Terms, t)
	}
	for _, e := range s.Equations {
		add(r.readEquation(e))
	}
	for _, c := range s.Regional {
		add(r.readRegional(c))
	}
	if r.err == nil {
		r.confineFields(p)
	}
	for _, c := range s.Conditions {
		add(r.readCondition(c, p))
	}
	for _, d := range s.Data {
		for _, t := range r.readData(s, d, p) {
			add(t)
		}
	}
	for i := 0; i < len(p.Terms) && r.err == nil && p.Regions() != nil; i++ {
		r.checkExistence(p, &p.Terms[i])
		r.checkSides(p, &p.Terms[i])
	}
	if len(p.Terms) == 0 {
		r.refuse("equations", "there is nothing to solve; give an equation, as in heat = \"u_t = u_xx\"")
	}
}

// residual reads "left = right" as left - right.
func (r *reader) residual(key, text string) *expr.Expr {
	e := r.zero
	r.within(source{key, text}, func(tree *syntax) {
		switch tree.kind {
		case "=":
			e = r.defined(tree, expr.Sub(r.scalar(tree.args[0]), r.scalar(tree.args[1])))
		case "and", "or":
			r.fail(tree, "an equation has one =; give each equation a text of its own")
		case "<", "<=", ">", ">=":
			r.fail(tree, "an equation is wanted here, not an inequality; write u >= 0 as min(u, 0) = 0")
		default:
			r.scalar(tree)
			r.fail(&syntax{token: token{column: len([]rune(text)) + 1}}, "an equation needs an =; add \"= 0\" if that is meant")
		}
	})
	if !e.Has(expr.OpField) {
		r.refuse(key, "%q holds no field, or its fields cancel, so it says nothing of the solution; the fields are %s", text, r.fieldNames())
	}
	return e
}

func (r *reader) readEquation(e Named) Term {
	t := Term{Name: e.Name, Kind: Equation, Text: []string{e.Text}}
	residual := r.residual(t.key(), e.Text)
	if residual.Has(expr.OpIntegral) {
		r.refuse(t.key(), "integral(...) can be used only in a condition; declare an unknown c, use it here, and add the condition \"integral(...) = c\"")
	}
	if residual.Has(expr.OpNormal) {
		r.refuse(t.key(), "the normal n exists only on the boundary; move this to [conditions]")
	}
	t.Residuals = []*expr.Expr{residual}
	return t
}

func (r *reader) readCondition(c ConditionStatement, p *Problem) Term {
	t := Term{Name: c.Name, Kind: Condition, Text: c.Equations}
	key := t.key()
	if len(c.Equations) == 0 {
		r.refuse(key, "there is no equation; give one, as in equation = \"u = 0\"")
	}
	for i, text := range c.Equations {
		e := r.residual(key+".equation", text)
		if i > 0 && t.Integral != e.Has(expr.OpIntegral) {
			r.refuse(key, "an equation with an integral and one without need conditions of their own")
		}
		if t.Integral = e.Has(expr.OpIntegral); t.Integral {
			e = r.pointwise(key+".equation", e)
		}
		t.Residuals = append(t.Residuals, e)
	}
	if len(c.At) == 0 && !t.Integral {
		r.refuse(key, "there is no place; give one, as in at = \"t = 0\" or at = \"boundary\"")
	}
	normal := slices.ContainsFunc(t.Residuals, func(e *expr.Expr) bool { return e.Has(expr.OpNormal) })
	if t.Place = r.readPlace(key+".at", c.At, false, t.Integral); normal && !r.orient(p, &t) {
		t.Place = r.readPlace(key+".at", c.At, true, t.Integral)
	}
	return t
}

// pointwise rewrites an expression that is linear in integrals as the one function whose integral it is.
func (r *reader) pointwise(key string, e *expr.Expr) *expr.Expr {
	var rewrite func(*expr.Expr) *expr.Expr
	uniform := func(e *expr.Expr) *expr.Expr {
		if e.Has(expr.OpIntegral) {
			r.refuse(key, "a condition must be linear in its integrals: write integral(u^2) = 4 for sqrt(integral(u^2)) = 2, and clear any fractions")
		} else if e.Has(expr.OpNormal) || slices.ContainsFunc(r.dependence(e), func(axis int) bool { return slices.Contains(r.space, axis) }) {
			r.refuse(key, "outside integral(...) nothing may vary over space; declare an unknown c, and give \"integral(...) = c\" a condition of its own")
		}
		return e
	}
	done := map[expr.ID]*expr.Expr{}
	rewrite = func(e *expr.Expr) (out *expr.Expr) {
		if done[e.ID()] != nil {
			return done[e.ID()]
		}
		switch {
		case e.Op == expr.OpIntegral:
			out = e.Args[0]
		case !e.Has(expr.OpIntegral):
			out = expr.Mul(uniform(e), expr.Measured(0))
		case e.Op == expr.OpNeg:
			out = expr.Neg(rewrite(e.Args[0]))
		case e.Op == expr.OpAdd || e.Op == expr.OpSub:
			out = e.WithArgs([]*expr.Expr{rewrite(e.Args[0]), rewrite(e.Args[1])})
		case e.Op == expr.OpMul && !e.Args[0].Has(expr.OpIntegral):
			out = expr.Mul(uniform(e.Args[0]), rewrite(e.Args[1]))
		case e.Op == expr.OpMul || e.Op == expr.OpDiv:
			out = e.WithArgs([]*expr.Expr{rewrite(e.Args[0]), uniform(e.Args[1])})
		default:
			out = uniform(e)
		}
		done[e.ID()] = out
		return out
	}
	return rewrite(e)
}

// Dependence returns the axes along which an expression can vary, in order.
func (p *Problem) Dependence(e *expr.Expr) []int { return p.scope.dependence(e) }

// dependence returns the axes along which an expression can vary, through coordinates or fields.
func (s *scope) dependence(e *expr.Expr) []int {
	axes := expr.AxesOf(e)
	for _, leaf := range expr.Leaves(expr.OpField, e) {
		axes = append(axes, s.fields[leaf.Index].Axes...)
	}
	return slices.Compact(slices.Sorted(slices.Values(axes)))
}
