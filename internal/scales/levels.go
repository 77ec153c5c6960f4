package scales

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// Rests returns for each field the level nearest to zero that any residual of the best kind gives it. Nonlinear terms are
// weakest there: a fluid is still, and a reactant is cold.
func Rests(p *pde.Problem, unknowns []models.Unknown) (rests []float64) {
	for _, level := range levels(p, slices.Concat(probes(p, unknowns)...), func(found []float64) float64 {
		return slices.MinFunc(found, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	}) {
		rests = append(rests, level.Shift)
	}
	return rests
}

// levels returns each field's level, with no scale: the constant that best meets the residuals that hold its value.
// It moves with the field's offset, so that kelvins and degrees Celsius give the same network.
//
// Values that are given say most, then other conditions, such as Robin's, and last the equations. A field that is
// only tied to others takes its level from theirs, and one whose value appears nowhere has the level zero.
func levels(p *pde.Problem, all []probe, choose func(found []float64) float64) []models.Output {
	flat, known := make([]models.Output, len(p.Fields)), make([]bool, len(p.Fields))
	for i, f := range p.Fields {
		flat[i].Field = f.Name
	}
	// next finds one more level, from the best kind of residual that gives any.
	next := func() bool {
		for _, kind := range []func(probe) bool{probe.givesValue, probe.isCondition, probe.isEquation} {
			for i := range flat {
				var found []float64
				for _, b := range all {
					if known[i] || !kind(b) || !b.holds(i, known) {
						continue
					}
					if level, ok := b.level(i, flat); ok {
						found = append(found, level)
					}
				}
				if found != nil {
					flat[i].Shift, known[i] = choose(found), true
					return true
				}
			}
		}
		return false
	}
	for next() {
	}
	return flat
}

func (b probe) isEquation() bool  { return b.kind == pde.Equation }
func (b probe) isCondition() bool { return b.kind != pde.Equation }

// givesValue says that a condition or measurement is linear in one field's value, and has nothing else of the fields.
func (b probe) givesValue() bool {
	leaves := expr.Leaves(expr.OpField, b.residual)
	return b.isCondition() && len(leaves) == 1 && !expr.PartialBy(b.residual, leaves[0]).Has(expr.OpField)
}

// holds says that the residual has a field's value, and no other value whose level is not known.
func (b probe) holds(field int, known []bool) (has bool) {
	for _, leaf := range expr.Leaves(expr.OpField, b.residual) {
		if leaf.Derivative == "" && leaf.Index != field && !known[leaf.Index] {
			return false
		}
		has = has || leaf.Derivative == "" && leaf.Index == field
	}
	return has && b.values.Points.Len() > 0
}

// level returns the constant value of a field at which the residual's mean square is least.
func (b probe) level(field int, flat []models.Output) (float64, bool) {
	slope := b
	slope.residual = expr.PartialBy(b.residual, expr.FieldValue(field, ""))
	leaves := expr.Leaves(expr.OpField, slope.residual)
	// Another field may pass through zero, and so says nothing of this one as its factor. An integral of a power is a
	// normalisation, which gives a size and no level.
	if slices.ContainsFunc(leaves, func(e *expr.Expr) bool { return e.Index != field }) || leaves != nil && b.values.Points.Group > 0 {
		return 0, false
	}
	flat = slices.Clone(flat)
	// Gauss-Newton's method starts from one where it cannot leave zero, as with a fourth power or a logarithm.
	for _, level := range []float64{0, 1} {
		for range 200 {
			flat[field].Shift = level
			slopes := slope.at(flat)
			step := -floats.Dot(b.at(flat), slopes) / floats.Dot(slopes, slopes)
			if !expr.Finite(step) {
				break
			}
			if level += step; len(leaves) == 0 || math.Abs(step) <= 1e-12*math.Abs(level) {
				return level, true
			}
		}
	}
	return 0, false
}
