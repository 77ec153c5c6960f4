package pde

import (
	"math"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
	"github.com/gopinn/gopinn/pde/internal/gridding"
)

// symbol interpolates a table.
func (t TableStatement) symbol() (sym symbol, err error) {
	sym = symbol{kind: tableSymbol, name: t.Name, source: source{key: "tables." + t.Name}}
	if t.Second == nil {
		sym.curve, err = expr.NewCurve(t.Name, t.X, t.Y)
	} else if knots, values, fault := gridding.Grid(t.X, t.Second, t.Y); fault == nil {
		sym.surface = expr.NewSurface(t.Name, knots, values)
	} else {
		err = fault
	}
	if err != nil {
		return sym, invalidAt(sym.source.key, "%v", err)
	}
	return sym, nil
}

// usage shows how a table is called.
func (sym *symbol) usage() string {
	if sym.surface != nil {
		return sym.name + "(x, y)"
	}
	return sym.name + "(t)"
}

func (r *reader) lookUp(s *syntax, sym *symbol) *expr.Expr {
	switch {
	case sym.surface == nil && r.takes(s, 1, sym.usage()):
		return sym.curve.Of(r.scalar(s.args[0]))
	case sym.surface != nil && r.takes(s, 2, sym.usage()):
		return sym.surface.Of(r.scalar(s.args[0]), r.scalar(s.args[1]))
	}
	return r.zero
}

// lookup is one argument of a use of a table.
type lookup struct {
	use, argument *expr.Expr
	table, which  string
	rows          expr.Span
}

func lookups(es []*expr.Expr) (found []lookup) {
	expr.Walk(func(e *expr.Expr) {
		if c := e.Curve; c != nil {
			found = append(found, lookup{e, e.Args[0], c.Name, "", expr.Span{Low: c.Low, High: c.High}})
		} else if s := e.Surface; s != nil {
			found = append(found, lookup{e, e.Args[0], s.Name, " as its first argument", s.Range(0)},
				lookup{e, e.Args[1], s.Name, " as its second argument", s.Range(1)})
		}
	}, es...)
	return found
}

// checkRanges refuses a term that uses a table beyond its rows, where the table's argument is known before training.
func (p *Problem) checkRanges(t *Term) error {
	var v expr.Values
	for _, l := range lookups(t.Residuals) {
		c, use, argument := l.rows, l.use, l.argument
		if !argument.OfCoordinates() {
			continue
		}
		if v.Field == nil {
			v = p.trialValues(t)
		}
		// An if may keep the table from the points beyond it. Making it NaN there shows whether they reach the residual.
		slack, undefined := geometry.Tolerance*(c.High-c.Low), expr.Number(math.NaN())
		strict := expr.If(expr.Less(argument, expr.Number(c.Low-slack), false), undefined, expr.If(expr.Less(expr.Number(c.High+slack), argument, false), undefined, use))
		guarded := expr.Replace(func(e *expr.Expr) *expr.Expr {
			if e.ID() == use.ID() {
				return strict
			}
			return nil
		}, t.Residuals...)
		values := expr.Evaluate(v, expr.Sum(t.Residuals), expr.Sum(guarded), argument)
		worst, excess := -1, 0.0
		for i, a := range values[2] {
			if beyond := max(c.Low-a, a-c.High); beyond > excess && math.IsNaN(values[1][i]) && !math.IsNaN(values[0][i]) {
				worst, excess = i, beyond
			}
		}
		if worst >= 0 {
			return Invalid("at %s the table %s is wanted for %.10g%s, and its rows run from %.10g to %.10g; extend the table, or narrow [domain]",
				p.Domain.Describe(v.Points, worst), l.table, values[2][worst], l.which, c.Low, c.High)
		}
	}
	return nil
}
