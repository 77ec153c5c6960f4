package pde

import (
	"slices"
	"strings"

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

// Typed returns the text that a residual comes from. Where some texts are complex, and give two, it returns them all.
func (t Term) Typed(residual int) string {
	if len(t.Text) == len(t.Residuals) {
		return t.Text[residual]
	}
	return strings.Join(t.Text, "; ")
}

func (r *reader) readTerms(s Statement, p *Problem) {
	seen := map[string]string{}
	add := func(t Term) {
		p.Fields = r.fields // Those of its integrals too.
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
	for _, t := range r.definingTerms(p) {
		add(t)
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

// residuals reads "left = right" as left - right. A complex equation gives its real and its imaginary part.
func (r *reader) residuals(key, text string) []*expr.Expr {
	es := []*expr.Expr{r.zero}
	r.within(source{key, text}, func(tree *syntax) {
		switch tree.kind {
		case "=":
			left, right := r.asComplex(tree.args[0], r.value(tree.args[0])), r.asComplex(tree.args[1], r.value(tree.args[1]))
			es = []*expr.Expr{r.defined(tree, expr.Sub(left.Re, right.Re)), r.defined(tree, expr.Sub(left.Im, right.Im))}
		case "and", "or":
			r.fail(tree, "an equation has one =; give each equation a text of its own")
		case "<", "<=", ">", ">=":
			r.fail(tree, noInequality)
		default:
			r.value(tree)
			r.fail(&syntax{token: token{column: len([]rune(text)) + 1}}, "an equation needs an =; add \"= 0\" if that is meant")
		}
	})
	if !slices.ContainsFunc(es, func(e *expr.Expr) bool { return e.Has(expr.OpField) }) {
		r.refuse(key, "%q holds no field, or its fields cancel, so it says nothing of the solution; the fields are %s", text, r.fieldNames())
		return es[:1]
	}
	es = slices.DeleteFunc(es, (*expr.Expr).IsZero)
	if slices.ContainsFunc(es, func(e *expr.Expr) bool { return !e.Has(expr.OpField) }) {
		r.refuse(key, "%q is complex, and one of its parts holds no field; list its fields in complex, or take re(...) of the other side", text)
	}
	return es
}

func (r *reader) readEquation(e Named) Term {
	t := Term{Name: e.Name, Kind: Equation, Text: []string{e.Text}}
	for _, residual := range r.residuals(t.key(), e.Text) {
		t.Residuals = append(t.Residuals, r.withIntegralFields(t.key(), residual))
	}
	residual := expr.Sum(t.Residuals)
	if residual.Has(expr.OpNormal) {
		r.refuse(t.key(), "the normal n exists only on the boundary; move this to [conditions]")
	}
	return t
}

func (r *reader) readCondition(c ConditionStatement, p *Problem) Term {
	t := Term{Name: c.Name, Kind: Condition, Text: c.Equations}
	key := t.key()
	if len(c.Equations) == 0 {
		r.refuse(key, "there is no equation; give one, as in equation = \"u = 0\"")
	}
	var residuals []*expr.Expr
	for _, text := range c.Equations {
		residuals = append(residuals, r.residuals(key+".equation", text)...)
	}
	for i, e := range residuals {
		if len(c.At) > 0 && r.local(e) {
			e = r.withIntegralFields(key, e)
		}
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
			r.refuse(key, "outside integral(...) nothing may vary over space; give the condition a place with at, or move it to [equations]")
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
		case e.Op == expr.OpDiv && e.Args[1].ID() == volume().ID():
			out = expr.Mul(rewrite(e.Args[0]), expr.Measured(0))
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
