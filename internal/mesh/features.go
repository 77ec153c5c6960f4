package mesh

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// switchesOf returns the surfaces on which residuals change their formula: tests, kinks, and the rows of tables.
func switchesOf(residuals []*expr.Expr, axes int) (features []feature) {
	formulas, columns := expr.Split(residuals...)
	// A test that chooses between fields has no column to say where it matters.
	var bare []expr.ID
	expr.Walk(func(e *expr.Expr) {
		if test, _ := e.Switch(); test != nil && !test.Has(expr.OpField, expr.OpUnknown) {
			bare = append(bare, expr.Replace(func(e *expr.Expr) *expr.Expr {
				if e.Op == expr.OpColumn {
					return columns[e.Index]
				}
				return nil
			}, test)[0].ID())
		}
	}, formulas...)
	byZero := map[expr.ID][]*expr.Expr{}
	for _, column := range columns {
		for _, zero := range expr.Kinks(column) {
			byZero[zero.ID()] = append(byZero[zero.ID()], column)
		}
	}
	seen := map[expr.ID]bool{}
	for _, zero := range slices.Concat(expr.Kinks(residuals...), knots(residuals, axes), GridLines(residuals, axes)) {
		f := feature{zero: zero, columns: byZero[zero.ID()]}
		if slices.Contains(bare, zero.ID()) || slices.ContainsFunc(f.columns, func(e *expr.Expr) bool { return !e.OfCoordinates() }) {
			f.columns = nil
		}
		if !seen[zero.ID()] {
			seen[zero.ID()], features = true, append(features, f)
		}
	}
	return features
}

// knots returns expressions that are zero at the rows of tables. Where a face at each would be too many, it keeps those
// at which the curves bend most abruptly.
func knots(residuals []*expr.Expr, axes int) (zeros []*expr.Expr) {
	most := []int{4096, 256, 16}[axes-1]
	for _, use := range expr.Leaves(expr.OpCurve, residuals...) {
		c, argument := use.Curve, use.Args[0]
		if !argument.OfCoordinates() {
			continue
		}
		// How far the piece before each knot, carried on, would miss the middle of the piece after it.
		misses, rows := make([]float64, len(c.Coefficients)), []int{}
		for i := 1; i < len(c.Coefficients); i++ {
			middle := (c.Knots[i] + c.Knots[i+1]) / 2
			if misses[i] = math.Abs(c.Piece(i-1, middle) - c.Piece(i, middle)); misses[i] > 1e-13*math.Abs(c.Piece(i, middle)) {
				rows = append(rows, i)
			}
		}
		slices.SortStableFunc(rows, func(i, j int) int { return cmp.Compare(misses[j], misses[i]) })
		count := min(len(rows), most)
		if len(expr.AxesOf(argument)) > 1 { // Each is an interface, which costs far more than a face.
			count = min(count, 8)
		}
		for _, step := range c.Steps { // A flux may jump at each.
			zeros = append(zeros, expr.Sub(argument, expr.Number(step.At)))
		}
		for _, i := range rows[:count] {
			zeros = append(zeros, expr.Sub(argument, expr.Number(c.Knots[i])))
		}
	}
	return zeros
}

// conditionFeatures returns the surfaces at which a condition's place ends, or its formula switches.
func conditionFeatures(p *pde.Problem) (features []feature) {
	for _, t := range p.Terms {
		if t.Integral || t.Kind == pde.Equation {
			continue
		}
		switches := switchesOf(t.Residuals, len(p.Domain.Axes))
		for _, clause := range t.Place.Clauses {
			var limits []*expr.Expr
			own := slices.Clone(switches)
			for _, e := range clause.Equations {
				if limits = append(limits, e, expr.Neg(e)); e.Op == expr.OpShape { // It ends at the rim of a group.
					own = append(own, feature{zero: e})
				}
			}
			for _, limit := range clause.Limits {
				limits, own = append(limits, limit.Expr), append(own, feature{zero: limit.Expr})
			}
			for _, f := range own {
				f.limits, f.onBoundary = limits, clause.Boundary
				features = append(features, f)
			}
		}
	}
	return features
}

// placeMarks returns the expressions at whose zeros the conditions' places lie or end, or their formulas switch.
func placeMarks(p *pde.Problem) (marks []*expr.Expr) {
	for _, f := range conditionFeatures(p) {
		marks = append(marks, f.zero)
	}
	for _, t := range p.Terms {
		for _, clause := range t.Place.Clauses {
			marks = append(marks, clause.Equations...)
		}
	}
	return marks
}

// tailFeatures parts a lone infinite interval into equal boxes. They cost little, and on fewer Newton's method goes astray.
func tailFeatures(d *geometry.Domain) (features []feature) {
	const boxes = 8
	for k := 1.0; k < boxes && len(d.Axes) == 1 && d.Infinite() && d.Time() < 0; k++ {
		features = append(features, feature{zero: expr.Sub(expr.Coordinate(0), expr.Number(d.Box()[0].At(k/boxes)))})
	}
	return features
}
