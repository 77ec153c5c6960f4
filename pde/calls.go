package pde

import (
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
)

// call reads a function, a table, or an operator of calculus.
func (r *reader) call(s *syntax) value {
	name, sym := plainFunction(s.text), r.find(s.text)
	switch {
	case sym != nil && sym.kind == tableSymbol:
		return value{scalar: r.lookUp(s, sym)}
	case name == "integral" && len(s.args) > 1:
		r.fail(s, noLimits)
	case isReduction(name) && (r.outputs != nil || !isFunction(name) && sym == nil):
		return value{scalar: r.reduction(s)}
	case name == "grad":
		if r.takes(s, 1, "grad(u)") {
			return value{gradients: []gradient{r.gradient(s, r.scalar(s.args[0]))}}
		}
	case isFunction(name):
		return value{scalar: r.function(s, name)}
	default:
		r.fail(s, "%s", r.notAFunction(s))
	}
	return value{scalar: r.zero}
}

func (r *reader) takes(s *syntax, n int, example string) bool {
	if len(s.args) != n {
		r.fail(s, "%s takes %d %s, as in %s, and has %d", s.text, n, plural(n, "argument"), example, len(s.args))
	}
	return r.err == nil
}

func plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

func (r *reader) function(s *syntax, name string) *expr.Expr {
	switch name {
	case "if":
		if r.takes(s, 3, "if(x < 0, 1, 10)") {
			return r.choice(s.args[0], r.scalar(s.args[1]), r.scalar(s.args[2]))
		}
	case "min", "max":
		if len(s.args) > 2 || r.takes(s, 2, name+"(a, b)") {
			e := r.scalar(s.args[0])
			for _, arg := range s.args[1:] {
				e = expr.Call(name, e, r.scalar(arg))
			}
			return e
		}
	case "atan2":
		if r.takes(s, 2, "atan2(y, x)") {
			return expr.Call(name, r.scalar(s.args[0]), r.scalar(s.args[1]))
		}
	case "diff":
		if len(s.args) > 2 || r.takes(s, 2, "diff(u, x)") {
			return r.derivative(s, r.scalar(s.args[0]), r.directions(s.args[1:]))
		}
	case "laplace":
		if r.takes(s, 1, "laplace(u)") {
			return r.divergence(s, []gradient{r.gradient(s, r.scalar(s.args[0]))})
		}
	case "div":
		if r.takes(s, 1, "div(a*grad(u))") {
			return r.divergence(s, r.vector(s.args[0]))
		}
	case "dot":
		if r.takes(s, 2, "dot(grad(u), grad(v))") {
			return r.product(r.vector(s.args[0]), r.vector(s.args[1]))
		}
	case "norm":
		if r.takes(s, 1, "norm(x)") {
			return r.norm(s.args[0])
		}
	case "integral":
		if r.takes(s, 1, "integral(u^2), which is over all of space") {
			return r.integral(s)
		}
	default:
		if r.takes(s, 1, name+"(x)") {
			return expr.Call(name, r.scalar(s.args[0]))
		}
	}
	return r.zero
}

// choice returns a where the test holds, and b elsewhere.
func (r *reader) choice(test *syntax, a, b *expr.Expr) *expr.Expr {
	switch test.kind {
	case "and":
		return r.choice(test.args[0], r.choice(test.args[1], a, b), b)
	case "or":
		return r.choice(test.args[0], a, r.choice(test.args[1], a, b))
	}
	lesser, greater, orEqual := r.inequality(test)
	return expr.If(expr.Less(lesser, greater, orEqual), a, b)
}

func (r *reader) inequality(s *syntax) (lesser, greater *expr.Expr, orEqual bool) {
	if r.namesShape(s) {
		return r.shapeTest(s)
	}
	switch s.kind {
	case "<", "<=":
		return r.scalar(s.args[0]), r.scalar(s.args[1]), s.kind == "<="
	case ">", ">=":
		return r.scalar(s.args[1]), r.scalar(s.args[0]), s.kind == ">="
	}
	return r.fail(s, "an inequality is wanted here, with <, <=, > or >="), r.zero, false
}

func (r *reader) directions(names []*syntax) []int {
	axes := make([]int, len(names))
	for i, s := range names {
		var ok bool
		if axes[i], ok = r.direction(s.text); !ok || s.kind != "name" {
			r.fail(s, "a coordinate is wanted here, one of %s; repeat it for a higher derivative, as in diff(u, x, x)", r.domain.Names())
		}
	}
	return axes
}

// derivative differentiates along each axis in turn, and along the normal last.
func (r *reader) derivative(s *syntax, e *expr.Expr, axes []int) *expr.Expr {
	tooHigh := fmt.Sprintf("a derivative's order is limited to %d; give a lower derivative a field of its own", MaxOrder)
	if len(axes) > MaxOrder {
		return r.fail(s, "%s", tooHigh)
	}
	if slices.ContainsFunc(axes, func(axis int) bool { return axis == alongNormal || r.varies(axis) }) {
		r.refuseNormal(s, e)
	}
	for k, axis := range slices.Backward(slices.Sorted(slices.Values(axes))) {
		if r.err != nil {
			return r.zero
		}
		if axis == alongNormal {
			r.continuous(s, e, r.space, false)
			e = expr.SumOver(r.space, func(i int) *expr.Expr { return expr.Mul(expr.Normal(i), r.Along(e, i)) })
			continue
		}
		if r.outputs != nil && e.Has(expr.OpMeasured) && !slices.Contains(r.space, axis) {
			return r.fail(s, "an output cannot be differentiated; take the derivative first, as in integral(u_t)")
		}
		if e.Has(expr.OpIntegral) && r.domain.Moves(axis) {
			return r.fail(s, "an integral over a domain that moves cannot be differentiated; state the integral's value instead")
		}
		e = r.Along(r.continuous(s, e, []int{axis}, s.kind == "call" && k == len(axes)-1 && slices.Contains(r.space, axis)), axis)
	}
	if r.Order > MaxOrder {
		return r.fail(s, "%s", tooHigh)
	}
	return e
}

// varies reports whether the normal can change along an axis.
func (r *reader) varies(axis int) bool { return slices.Contains(r.space, axis) || r.domain.Moves(axis) }

func (r *reader) refuseNormal(s *syntax, e *expr.Expr) {
	if e.Has(expr.OpNormal) {
		r.fail(s, "the normal exists only on the boundary, and cannot be differentiated; take the normal derivative last, as in diff(laplace(u), n)")
	}
}

func (r *reader) gradient(s *syntax, e *expr.Expr) gradient {
	if len(r.space) == 0 {
		r.fail(s, "%s is over space, and this problem has no space coordinate", s.text)
	}
	r.refuseNormal(s, e)
	return gradient{expr.Number(1), r.continuous(s, e, r.space, false)}
}

func (r *reader) vector(s *syntax) []gradient {
	v := r.value(s)
	if v.scalar != nil {
		r.fail(s, "a multiple of a gradient is wanted here, such as a*grad(u); write any other vector by its components, as in u_x + v_y")
	}
	return v.gradients
}

// divergence uses div(a grad u) = a Δu + ∇a·∇u.
func (r *reader) divergence(s *syntax, gradients []gradient) *expr.Expr {
	if mixed := r.mixedDivergence(s, gradients); mixed != nil {
		return mixed
	}
	total := r.zero
	for _, g := range gradients {
		r.refuseNormal(s, g.factor)
		total = expr.Add(total, expr.Add(expr.Mul(g.factor, r.Laplace(g.potential)), r.Dot(g.factor, g.potential)))
	}
	return r.derivative(s, total, nil)
}

func (r *reader) product(a, b []gradient) *expr.Expr {
	total := r.zero
	for _, f := range a {
		for _, g := range b {
			if r.Work++; r.Exhausted() {
				return r.zero
			}
			total = expr.Add(total, expr.Mul(expr.Mul(f.factor, g.factor), r.Dot(f.potential, g.potential)))
		}
	}
	return total
}

func (r *reader) norm(s *syntax) *expr.Expr {
	if sym := r.find(s.text); s.kind == "name" && sym != nil && sym.kind == ballSymbol {
		r.Work += len(sym.axes)
		return expr.Call("sqrt", expr.SquaredNorm(sym.axes))
	}
	v := r.value(s)
	if v.scalar != nil {
		return r.fail(s, "norm takes the name of a ball, or a gradient; otherwise write abs(x) or sqrt(x^2 + y^2)")
	}
	return expr.Call("sqrt", r.product(v.gradients, v.gradients))
}

func (r *reader) integral(s *syntax) *expr.Expr {
	switch e := r.scalar(s.args[0]); {
	case len(r.space) == 0:
		return r.fail(s, "%s %s", s.text, noTimeIntegral)
	case e.Has(expr.OpIntegral, expr.OpNormal):
		return r.fail(s, "an integral over space can hold neither another integral nor the normal")
	default:
		return expr.Integral(e)
	}
}
