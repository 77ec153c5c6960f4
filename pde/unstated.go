package pde

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/pde/expr"
)

// What gopinn cannot state is refused in its own name, with the nearest way round. Each way round has a test that
// follows it to an exact solution.
const (
	noDelay = `gopinn cannot state a delay. Carry the past along a further coordinate a, from 0 to the delay: make v a field of a and t ` +
		`with "v_t + v_a = 0", "v = u" at a = 0, and the history u(-a) as v at t = 0. At the far end v is the delayed u, ` +
		`so give the equation for u as a condition there. Set tolerance = 1e-5 unless the history joins on smoothly`

	noValueElsewhere = `gopinn cannot state a field's value at another point. Say where a condition holds with at = "x = 0". ` +
		`To use the value elsewhere, name it with a condition such as { at = "x = 0.5", equation = "m = u" }: ` +
		`m is an unknown if the place fixes every coordinate, and otherwise a field of the rest, as in fields = { u = ["x", "t"], m = ["t"] }`

	noMovingBoundary = `gopinn cannot state a moving or free boundary, which depends on a field or an unknown. Map the domain to a fixed one: ` +
		`for 0 < x < s take y = x/s from 0 to 1, write u_y/s for u_x, u_yy/s^2 for u_xx and u_t - y*s_t/s*u_y for u_t, ` +
		`and give the law for s as a further condition at y = 1. Make s a field of t alone, or an unknown with min = 0`

	knownMotion = `an interval's ends are fixed. For an end that follows a formula, make the interval wide enough for all of it, ` +
		`and cut it as in inside = ["x <= 1 + t"]`

	noLimits = `gopinn cannot state an integral with limits, or along one coordinate; integral(e) is over all of space. ` +
		`For the integral of f up to x, or up to t, add a field w with the equation "w_x = f" and the condition "w = 0" at the lower limit. ` +
		`Then f must not hold the upper limit, but a kernel exp(-b*(t - s)) gives "w_t = f - b*w". ` +
		`For fixed limits in space write integral(if(0 < x < 1, f, 0))`

	noTimeIntegral = `is over space, and this problem has none. For the integral of f up to t, add a field w with the equation "w_t = f" ` +
		`and the initial value 0. For that over all the time, add an unknown c too, and the condition "w = c" at the end`

	noInequality = `gopinn cannot state an inequality by itself. For an obstacle, where u >= g and the equation holds only while u > g, ` +
		`put "min(u_t - u_xx - f, u - g) = 0" in place of the equation, with its highest derivatives signed so. An unknown takes min and max`

	noObjective = `gopinn cannot state an objective: it solves equations, and fits them to [data]. To choose a number k, give it an interval ` +
		`in [domain] with parameters = ["k"], and add the cost J and best = "minimum(J)" to [outputs]; outputs.csv then has J against k. ` +
		`For several numbers use gopinn sweep. To choose a function, add the adjoint equation as another field`

	noFittedJump = `gopinn cannot fit the place of a jump, since it has no slope to follow. Smooth the jump over a small width w: ` +
		`write a + (b - a)*(1 + tanh((x - c)/w))/2 for if(x < c, a, b)`

	noPointSource = `gopinn cannot state a point source. Spread it over a small width w, as in if(abs(x - 0.5) < w/2, 1/w, 0)`
)

// Unstated returns why gopinn has no function or key of this name, if that is for something that it cannot state.
func Unstated(name string) string {
	switch strings.ToLower(name) {
	case "delay", "delays", "delayed", "lag", "past":
		return noDelay
	case "int", "integrate", "quad", "cumsum", "cumtrapz", "cumint", "antiderivative", "conv", "convolve", "convolution":
		return noLimits
	case "objective", "objectives", "cost", "minimize", "minimise", "maximize", "maximise", "optimize", "optimise", "argmin", "argmax":
		return noObjective
	}
	return ""
}

// holds reports whether a text has a name that passes a test.
func (s *syntax) holds(test func(name string) bool) bool {
	return (s.kind == "name" || s.kind == "call") && test(s.text) || slices.ContainsFunc(s.args, func(arg *syntax) bool { return arg.holds(test) })
}

// notAFunction says what was probably meant by brackets after a name that is no function.
func (r *reader) notAFunction(s *syntax) string {
	is := func(kinds ...symbolKind) func(string) bool {
		return func(name string) bool { return r.find(name) != nil && slices.Contains(kinds, r.find(name).kind) }
	}
	isTime := func(name string) bool { return is(coordinateSymbol)(name) && r.find(name).axes[0] == r.domain.Time() }
	some := func(test func(*syntax) bool) bool { return slices.ContainsFunc(s.args, test) }
	plain := func(arg *syntax) bool { return arg.kind == "name" && is(coordinateSymbol, ballSymbol)(arg.text) }
	product := fmt.Sprintf("for a product write %s*(...)", s.text)

	base := s.text
	if i := strings.LastIndex(base, "_"); i > 0 && r.find(base) == nil {
		base = base[:i]
	}
	switch {
	case r.find(s.text) == nil && Unstated(s.text) != "":
		return Unstated(s.text)
	case r.find(s.text) == nil && slices.Contains([]string{"delta", "dirac", "diracdelta"}, strings.ToLower(greek.Replace(s.text))):
		return noPointSource
	case !is(fieldSymbol, defineSymbol)(base) && (r.find(s.text) != nil || greek.Replace(s.text) == "pi"):
		return fmt.Sprintf("%s is not a function: write it with no arguments, or %s", s.text, product)
	case !is(fieldSymbol, defineSymbol)(base):
		return fmt.Sprintf("unknown function %q%s", s.text, r.functionHint(s.text))
	case is(fieldSymbol)(base) && r.outputs == nil && (strings.HasPrefix(r.source.key, "domain.") || strings.HasSuffix(r.source.key, ".at")):
		return noMovingBoundary
	case !some(func(arg *syntax) bool { return !plain(arg) }):
		return fmt.Sprintf("%s is %s: write it with no arguments", base, r.find(base).kind)
	}
	if v := r.resolve(s, r.find(base)); v.scalar != nil && !v.scalar.Has(expr.OpField) {
		return fmt.Sprintf("%s is a definition, and takes no arguments: write its formula again with these in place of the coordinates, or %s", base, product)
	}
	switch {
	case some(func(arg *syntax) bool { return !plain(arg) && arg.holds(isTime) }):
		return noDelay
	case len(s.args) == 1 && s.args[0].holds(is(fieldSymbol, defineSymbol)):
		return fmt.Sprintf("%s is not a function; %s", s.text, product)
	case some(func(arg *syntax) bool { return !plain(arg) && arg.holds(is(coordinateSymbol)) }):
		return "gopinn cannot state a field at a shifted or mirrored point; if that is not what was meant, " + product
	}
	return noValueElsewhere
}

// notANumber says why an expression cannot stand under a key that takes a constant.
func notANumber(key, text string, e *expr.Expr) string {
	switch {
	case !strings.HasPrefix(key, "domain."):
	case e.Has(expr.OpField, expr.OpUnknown):
		return noMovingBoundary
	case e.Has(expr.OpCoordinate):
		return knownMotion
	}
	return fmt.Sprintf("%q must be a number, or an expression of constants", text)
}

// checkFittedJumps refuses a fit in which an unknown moves a jump.
func (p *Problem) checkFittedJumps() error {
	if !slices.ContainsFunc(p.Terms, func(t Term) bool { return t.Kind == Data }) {
		return nil
	}
	r := newReader(p.scope)
	for _, t := range p.Terms {
		for _, residual := range t.Residuals {
			if t.Kind == Data || t.Integral || !residual.Has(expr.OpUnknown) {
				continue
			}
			if where := r.jump(flux{axes: p.Domain.All(), scalar: residual}, p.Unknowns, movesWithUnknown); where != "" {
				return invalidAt(t.key(), "it jumps %s, which an unknown decides, and %s", where, noFittedJump)
			}
		}
	}
	return nil
}

func movesWithUnknown(surface *expr.Expr) bool { return surface.Has(expr.OpUnknown) }
