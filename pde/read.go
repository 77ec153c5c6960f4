package pde

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gopinn/gopinn/pde/expr"
)

// reader turns texts into expressions. It keeps the first error and carries on with zeros, so that the rules below need
// not check after every step.
type reader struct {
	*scope
	*expr.Calculus
	space   []int
	zero    *expr.Expr
	source  source   // The text being read.
	pending []string // The definitions being worked out, to catch a circle.
	fluxes  []flux   // What has been differentiated, to be searched for jumps.
	jumped  bool     // Some of that does.
	mixer   *mixer   // Only in a second reading.
	err     error

	survey  *survey       // Only while infinite intervals are being sized.
	outputs *outputReader // Nil unless the text is an output's.
}

func newReader(s *scope) *reader {
	c := expr.NewCalculus(s.fields, s.domain.Space())
	c.Limit = MaxSize
	return &reader{scope: s, Calculus: c, space: s.domain.Space(), zero: expr.Number(0)}
}

func (r *reader) fail(at *syntax, format string, args ...any) *expr.Expr {
	r.note(r.source.errorAt(at.column, format, args...))
	return r.zero
}

func (r *reader) note(err error) {
	if r.err == nil {
		r.err = err
	}
}

// refuse notes a fault of a key as a whole.
func (r *reader) refuse(key, format string, args ...any) { r.note(invalidAt(key, format, args...)) }

// within parses a text and hands its tree to use, unless something has gone wrong.
func (r *reader) within(s source, use func(*syntax)) {
	if r.err != nil {
		return
	}
	tree, err := s.parse()
	if r.note(err); err == nil {
		outer := r.source
		if r.source = s; tree.indexed() {
			tree = r.expand(tree, nil)
		}
		use(tree)
		r.source = outer
	}
}

// expression reads a text that is one scalar.
func (r *reader) expression(key, text string) *expr.Expr {
	e := r.zero
	r.within(source{key, text}, func(tree *syntax) { e = r.defined(tree, r.scalar(tree)) })
	return e
}

// number reads a text that is a constant.
func (r *reader) number(key, text string) float64 {
	e := r.expression(key, text)
	if e.Op != expr.OpNumber {
		r.refuse(key, "%s", notANumber(key, text, e))
	}
	return e.Value
}

// defined refuses an expression in which constants have come to NaN or infinity.
func (r *reader) defined(at *syntax, e *expr.Expr) *expr.Expr {
	for _, n := range expr.Leaves(expr.OpNumber, e) {
		if !expr.Finite(n.Value) {
			return r.fail(at, "constants here come to %v: look for a division by zero, an overflow, or the root or logarithm of a negative number", n.Value)
		}
	}
	return e
}

func (r *reader) scalar(s *syntax) *expr.Expr {
	if v := r.realOnly(s, r.value(s)); v.scalar != nil {
		return v.scalar
	}
	return r.fail(s, "a gradient is a vector: use it in div(a*grad(u)), dot(grad(u), grad(v)) or norm(grad(u)), or write one component, such as u_x")
}

func (r *reader) value(s *syntax) (v value) {
	if r.Work++; r.err != nil {
		return value{scalar: r.zero}
	}
	switch s.kind {
	case "number":
		number, err := strconv.ParseFloat(s.text, 64)
		if v.scalar = expr.Number(number); err != nil {
			r.fail(s, "%s is not a number that fits in 64 bits", s.text)
		}
	case "name":
		v = r.name(s)
	case "known":
		v = *s.known
	case "call":
		if r.complex {
			v = r.complexCall(s)
		} else {
			v = r.call(s)
		}
	case "+", "-", "*", "/":
		v = r.complexArithmetic(s, r.value(s.args[0]), r.value(s.args[1]))
	case "^":
		v = r.power(s, r.value(s.args[0]), r.value(s.args[1]))
	case "=":
		v.scalar = r.fail(s, "an expression is wanted here, with no =")
	default:
		v.scalar = r.fail(s, "a comparison has no value: write if(x < 0, 1, 0)")
	}
	if r.Work += len(v.gradients); r.Exhausted() {
		r.fail(s, "the problem's expressions take more than %d steps to expand; lower the order of a derivative, or give part of it a field of its own", MaxSize)
	}
	return v
}

func (r *reader) arithmetic(s *syntax, a, b value) value {
	operate := map[string]func(a, b *expr.Expr) *expr.Expr{"+": expr.Add, "-": expr.Sub, "*": expr.Mul, "/": expr.Div}[s.kind]
	scaled := func(v value, f func(*expr.Expr) *expr.Expr) (out []gradient) {
		for _, g := range v.gradients {
			out = append(out, gradient{f(g.factor), g.potential})
		}
		return out
	}
	additive := s.kind == "+" || s.kind == "-"
	switch {
	case a.scalar != nil && b.scalar != nil:
		return value{scalar: operate(a.scalar, b.scalar)}
	case additive && b.scalar == nil && (a.scalar == nil || a.scalar.IsZero()):
		return value{gradients: slices.Concat(a.gradients, scaled(b, func(f *expr.Expr) *expr.Expr { return operate(r.zero, f) }))}
	case !additive && b.scalar != nil:
		return value{gradients: scaled(a, func(f *expr.Expr) *expr.Expr { return operate(f, b.scalar) })}
	case s.kind == "*" && a.scalar != nil:
		return value{gradients: scaled(b, func(f *expr.Expr) *expr.Expr { return expr.Mul(a.scalar, f) })}
	}
	return value{scalar: r.fail(s, "a gradient can only be added to another, or multiplied or divided by a scalar; for a product of two write dot(grad(u), grad(v))")}
}

func (r *reader) name(s *syntax) value {
	if sym := r.find(s.text); sym != nil {
		return r.resolve(s, sym)
	}
	if i := r.outputNamed(s.text); i >= 0 {
		return value{scalar: r.output(s, i)}
	}
	if v, ok := r.complexName(s); ok {
		return v
	}
	if strings.Contains(s.text, ".") && r.shapes == nil {
		return value{scalar: r.fail(s, "\".\" has no meaning here%s", characterHint('.'))}
	} else if strings.Contains(s.text, ".") {
		r.shape(s)
		return value{scalar: r.fail(s, "%s is a group, and has no value: test it, as in if(%[1]s, 1, 0)", s.text)}
	}
	if greek.Replace(s.text) == "pi" {
		return value{scalar: expr.Number(math.Pi)}
	}
	if s.text == "inf" {
		return value{scalar: expr.Number(math.Inf(1))}
	}
	if isFunction(s.text) {
		return value{scalar: r.fail(s, "%s is a function: write %[1]s(x), and a power of it as %[1]s(x)^2", s.text)}
	}
	if i := strings.LastIndex(s.text, "_"); i > 0 {
		base, v := s.text[:i], value{}
		if v.scalar = r.subscripted(s, base, s.text[i+1:], value.realPart); v.scalar != nil {
			if sym := r.find(base); sym != nil && sym.value != nil && sym.value.imaginary != nil {
				v.imaginary = &value{scalar: r.subscripted(s, base, s.text[i+1:], value.imaginaryPart)}
			}
			return v
		}
	}
	return value{scalar: r.fail(s, "unknown name %q%s", s.text, r.nameHint(s.text))}
}

// subscripted reads a derivative such as u_xxt, or a component of the normal such as n_x. It returns nil for neither.
func (r *reader) subscripted(s *syntax, base, suffix string, part func(value) value) *expr.Expr {
	sym := r.find(base)
	axes, readings := r.readSuffix(suffix)
	switch {
	case sym == nil && base == "n" && len(axes) == 1 && slices.Contains(r.space, axes[0]):
		return expr.Normal(axes[0])
	case sym == nil && readings > 0:
		return r.fail(s, "unknown name %q in %q%s", base, s.text, r.fieldHint(base))
	case sym == nil:
		return nil
	case sym.kind != fieldSymbol && sym.kind != defineSymbol:
		// A misspelt k_x must not quietly be the zero derivative of a constant k.
		return r.fail(s, "unknown name %q: %s is %s, and only fields and definitions take a derivative's subscript", s.text, base, sym.kind)
	case readings == 0 || suffix == "":
		return r.fail(s, "unknown name %q: it is no derivative of %s, since the coordinates are %s%s", s.text, base, r.domain.Names(), Suggest(s.text, r.names))
	case readings > 1:
		return r.fail(s, "%q can be read in more than one way; write diff(%s, ...) with each coordinate apart", s.text, base)
	}
	return r.derivative(s, r.scalar(known(s, part(r.resolve(s, sym)))), axes)
}

// resolve returns a symbol's value, and works it out if this is its first use.
func (r *reader) resolve(at *syntax, sym *symbol) value {
	switch i := slices.Index(r.pending, sym.name); {
	case sym.value != nil:
		return *sym.value
	case sym.kind == ballSymbol:
		r.fail(at, "%s is several coordinates: use %[1]s1 to %[1]s%d, norm(%[1]s), or sum(%[1]s[k], k)", sym.name, len(sym.axes))
	case sym.kind == shapeSymbol:
		r.fail(at, "%s is a shape, and has no value: test it, as in if(%[1]s, 1, 0)", sym.name)
	case sym.kind == tableSymbol:
		r.fail(at, "%s is a table: give it an argument, as in %s", sym.name, sym.usage())
	case i >= 0:
		r.fail(at, "the definition is circular: %s -> %s", strings.Join(r.pending[i:], " -> "), sym.name)
	case len(r.pending) >= MaxNesting:
		r.fail(at, "definitions are nested more than %d deep", MaxNesting)
	default:
		r.pending = append(r.pending, sym.name)
		r.within(sym.source, func(tree *syntax) {
			v := r.value(tree)
			if sym.value = &v; v.scalar != nil && v.scalar.Op == expr.OpNumber && v.imaginaryPart().scalar.Op == expr.OpNumber {
				r.defined(tree, v.scalar)
				r.defined(tree, v.imaginaryPart().scalar)
			} else if sym.kind == constantSymbol {
				r.refuse(sym.source.key, "%q is not constant; move it to [define]", sym.source.text)
			}
		})
		r.pending = r.pending[:len(r.pending)-1]
	}
	if r.err != nil {
		return value{scalar: r.zero}
	}
	return *sym.value
}

// Parse reads an expression in the problem's own names.
func (p *Problem) Parse(text string) (*expr.Expr, error) {
	r := newReader(p.scope)
	return r.checkParsed(p, text, r.mapped(r.expression("", text)))
}

// ParseInput is Parse for an input of a network. On an infinite interval that is a function of the finite coordinate.
func (p *Problem) ParseInput(text string) (*expr.Expr, error) {
	r := newReader(p.scope)
	return r.checkParsed(p, text, r.expression("", text))
}

// checkParsed refuses an expression that has no value at the domain's points.
func (r *reader) checkParsed(p *Problem, text string, e *expr.Expr) (*expr.Expr, error) {
	if e.Has(expr.OpIntegral) {
		r.refuse("", "%q: integral(...) can be used only in equations, conditions and outputs", text)
	}
	if e.Has(expr.OpNormal) {
		r.refuse("", "%q: the normal can be used only in a condition on the boundary; write out a derivative such as u_x", text)
	}
	if r.checkJumps(p.Unknowns); r.err == nil && e.Has(expr.OpCurve, expr.OpSurface) {
		r.note(p.checkRanges(&Term{Residuals: []*expr.Expr{e}}))
	}
	if r.err != nil {
		return nil, r.err
	}
	return e, nil
}

// Constant reads a number, or an expression of the problem's constants.
func (p *Problem) Constant(text string) (float64, error) {
	r := newReader(p.scope)
	v := r.number("", text)
	return v, r.err
}
