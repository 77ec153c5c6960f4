package windows

import (
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
)

// test is a choice between formulas by fields of time alone. A window keeps to one side of it, -1 or 1, and so is
// smooth, and ends where the test changes sign.
//
// If each side's formula leads to the other side, as dry friction's does at rest, the solution slides along the test
// (Filippov). Its side is then 0: the test stays zero, by a blend of the formulas, until that would go beyond either.
type test struct {
	value *expr.Expr
	blend int // The field for that, from -1 to 1. It is -1 where the formulas agree at zero, which cannot slide.
}

// findTests finds those of some of the whole problem's residuals.
func (p *problem) findTests(residuals []*expr.Expr) {
	expr.Walk(func(e *expr.Expr) {
		value, _ := e.Switch()
		if value == nil || !value.Has(expr.OpField) || value.Has(expr.OpNormal) || len(p.spaceAxes(expr.AxesOf(value))) > 0 ||
			slices.ContainsFunc(expr.Leaves(expr.OpField, value), func(leaf *expr.Expr) bool { return len(p.whole.Fields[leaf.Index].Axes) > 1 }) {
			return
		}
		k := slices.IndexFunc(p.tests, func(t test) bool { return t.value.ID() == value.ID() })
		if k < 0 {
			k, p.tests = len(p.tests), append(p.tests, test{value, -1})
		}
		if (e.Op == expr.OpIf || e.Name == "sign") && p.tests[k].blend < 0 {
			p.tests[k].blend, p.instant.Fields = p.fields(), append(p.instant.Fields, expr.Field{Name: "the side of " + p.whole.Format(value)})
		}
	}, residuals...)
}

// bySide chooses by the side of a test.
func bySide(test int, below, sliding, above *expr.Expr) *expr.Expr {
	side, zero := expr.Measured(1+test), expr.Number(0)
	return expr.If(expr.Less(side, zero, false), below, expr.If(expr.Less(zero, side, false), above, sliding))
}

// freeze makes the tests the instant's, and has their sides choose the formulas.
func (p *problem) freeze() {
	index := map[expr.ID]int{}
	for k := range p.tests {
		p.tests[k].value = p.at(expr.Measured(0), p.tests[k].value)[0]
		index[p.tests[k].value.ID()] = k
	}
	var frozen func(e *expr.Expr) *expr.Expr
	frozen = func(e *expr.Expr) *expr.Expr {
		value, choices := e.Switch()
		if value == nil {
			return nil
		}
		k, known := index[value.ID()]
		if !known {
			return nil
		}
		sides := expr.Replace(frozen, choices[:]...)
		sliding := sides[0]
		if blend := p.tests[k].blend; blend >= 0 {
			share := expr.Div(expr.Add(expr.Number(1), expr.FieldValue(blend, "")), expr.Number(2))
			sliding = expr.Add(sliding, expr.Mul(share, expr.Sub(sides[1], sides[0])))
		}
		return bySide(k, sides[0], sliding, sides[1])
	}
	for i := range p.instant.Terms {
		p.instant.Terms[i].Residuals = expr.Replace(frozen, p.instant.Terms[i].Residuals...)
	}
	for k, t := range p.tests {
		if t.blend >= 0 {
			held := expr.Sub(expr.FieldValue(t.blend, ""), expr.Measured(1+k))
			p.addEquation(t.blend, bySide(k, held, t.value, held))
		}
	}
}

// margins returns a program of how far each test is from leaving its side.
func (p *problem) margins() *expr.Program {
	var margins []*expr.Expr
	for k, t := range p.tests {
		sliding := expr.Sub(expr.Number(1), expr.Square(expr.FieldValue(max(t.blend, 0), "")))
		margins = append(margins, bySide(k, expr.Neg(t.value), sliding, t.value))
	}
	return expr.Compile(margins...)
}
