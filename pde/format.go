package pde

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gopinn/gopinn/pde/expr"
)

// formatLimit is the length at which Format gives up, since a small graph can be a vast text.
const formatLimit = 2000

// Format writes an expression as a user would type it. A very long one is cut short with "...".
func (p *Problem) Format(e *expr.Expr) string {
	var b strings.Builder
	p.write(&b, e, 0)
	if b.Len() > formatLimit {
		return strings.ToValidUTF8(b.String()[:formatLimit], "") + "..."
	}
	return b.String()
}

// write brackets an expression unless it binds more tightly than floor.
func (p *Problem) write(b *strings.Builder, e *expr.Expr, floor int) {
	if b.Len() > formatLimit {
		return
	}
	operator := map[expr.Op]string{expr.OpAdd: " + ", expr.OpSub: " - ", expr.OpMul: "*", expr.OpDiv: "/", expr.OpPow: "^", expr.OpLess: " < ", expr.OpLessEqual: " <= "}[e.Op]
	strength := binding(strings.TrimSpace(operator))
	if e.Op == expr.OpNeg || e.Op == expr.OpNumber && e.Value < 0 {
		strength = signBinding
	}
	if strength > 0 && strength <= floor {
		b.WriteString("(")
		defer b.WriteString(")")
	}
	switch {
	case len(e.Args) == 0:
		b.WriteString(p.leafName(e))
	case e.Op == expr.OpShape && e.Index == 0:
		b.WriteString("distance(" + e.Shape.Name + ")")
	case e.Op == expr.OpShape:
		b.WriteString("diff(distance(" + e.Shape.Name + "), " + p.Format(e.Args[e.Index-1]) + ")")
	case e.Op == expr.OpNeg:
		b.WriteString("-")
		p.write(b, e.Args[0], signBinding-1)
	case operator != "":
		left, right := strength-1, strength
		if e.Op == expr.OpPow {
			left = strength
		} else if e.Op == expr.OpAdd || e.Op == expr.OpMul && e.Args[1].Op == expr.OpMul {
			right--
		}
		p.write(b, e.Args[0], left)
		b.WriteString(operator)
		p.write(b, e.Args[1], right)
	default:
		name := map[expr.Op]string{expr.OpCall: e.Name, expr.OpIf: "if", expr.OpIntegral: "integral"}[e.Op]
		if e.Op == expr.OpCurve {
			name = e.Curve.Name
		} else if s := e.Surface; s != nil {
			name = s.Name + strings.Repeat("₁", s.Orders[0]) + strings.Repeat("₂", s.Orders[1])
		}
		separator := name + "("
		for _, a := range e.Args {
			b.WriteString(separator)
			p.write(b, a, 0)
			separator = ", "
		}
		b.WriteString(")")
	}
}

func (p *Problem) leafName(e *expr.Expr) string {
	switch e.Op {
	case expr.OpNumber:
		if e.Value == math.Pi {
			return "pi"
		}
		return strconv.FormatFloat(e.Value, 'g', -1, 64)
	case expr.OpCoordinate:
		return p.Domain.Axes[e.Index].Name
	case expr.OpNormal:
		return "n_" + p.Domain.Axes[e.Index].Name
	case expr.OpUnknown:
		return p.Unknowns[e.Index].Name
	case expr.OpMeasured:
		return "measured"
	case expr.OpColumn:
		return fmt.Sprint("column", e.Index)
	}
	field := p.Fields[e.Index].Name
	switch e.Derivative {
	case "":
		return field
	case expr.Laplacian:
		return "laplace(" + field + ")"
	}
	var names []string
	for _, axis := range e.Derivative.Axes() {
		names = append(names, p.Domain.Axes[axis].Name)
	}
	if suffix := strings.Join(names, ""); utf8.RuneCountInString(suffix) == len(names) {
		return field + "_" + suffix
	}
	return "diff(" + field + ", " + strings.Join(names, ", ") + ")"
}
