package estimate

import (
	"cmp"
	"slices"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
)

// Shape is the size of a Jacobian.
type Shape struct{ Rows, Columns int }

// Jacobians returns those that a thorough assessment of such a network holds at once: its own, and that of the probe
// that looks for a smooth mode on the same points.
func Jacobians(p *pde.Problem, spec models.Spec) []Shape {
	spec.Hidden = slices.Concat([]int{spec.Hidden[0] + sharpUnits}, spec.Hidden[1:])
	columns, rows := assessedParameters(p, spec), fieldPoints*len(p.Fields)
	for i := range p.Terms {
		t := &p.Terms[i]
		rows += len(t.Residuals) * cmp.Or(t.Data.Len(), assessedCount(p, t, columns))
	}
	return []Shape{{rows, columns}, {rows, assessedParameters(p, discretise.CompleteSpec(p, models.Spec{}))}}
}

// assessedParameters returns how many parameters limit leaves free.
func assessedParameters(p *pde.Problem, spec models.Spec) (free int) {
	for _, train := range []models.Train{models.All, models.Frozen, models.Last} {
		if free == 0 || free > MaxParameters {
			_, free, _ = models.Count(p, spec, train) // Only a feature can fail, and Check has counted those.
		}
	}
	return free
}
