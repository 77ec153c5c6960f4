package patches

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// zone is a part of the domain in which the same equations hold and the same fields exist. A field that does not has
// one coefficient on each patch, which no row and no norm holds.
type zone struct {
	has       []bool      // By field.
	holding   []*pde.Term // Its equations.
	equations []*form
}

// once returns what is kept under a key, and makes it if nothing is.
func once[T any](kept *sync.Map, key any, create func() T) T {
	v, known := kept.Load(key)
	if !known {
		v, _ = kept.LoadOrStore(key, create())
	}
	return v.(T)
}

// zoneOf returns that of a patch, whose last sides are those of the problem's regions.
func (s *Solver) zoneOf(patch *models.Patch) *zone {
	sides := patch.Sides[len(patch.Sides)-len(s.regions):]
	in := func(region *expr.Expr) bool {
		return region == nil || sides[slices.IndexFunc(s.regions, func(e *expr.Expr) bool { return e.ID() == region.ID() })] < 0
	}
	return once(&s.zones, fmt.Sprint(sides), func() *zone {
		z := &zone{}
		for _, f := range s.problem.Fields {
			z.has = append(z.has, in(f.Region))
		}
		for i := range s.problem.Terms {
			if t := &s.problem.Terms[i]; t.Kind == pde.Equation && in(t.Region()) {
				z.holding, z.equations = append(z.holding, t), append(z.equations, s.forms[i]...)
			}
		}
		return z
	})
}

// serves says that the zone has the fields that a form needs.
func (z *zone) serves(f *form) bool {
	return !slices.ContainsFunc(f.needs, func(field int) bool { return !z.has[field] })
}

// served returns those of some forms that the zone serves.
func (z *zone) served(forms []*form) []*form {
	return slices.DeleteFunc(slices.Clone(forms), func(f *form) bool { return !z.serves(f) })
}

// fields returns those that exist in the zone.
func (z *zone) fields() []int {
	return slices.DeleteFunc(appendRange(nil, 0, len(z.has)), func(field int) bool { return !z.has[field] })
}

// joint returns what a condition adds to each side of a face between two zones. One side has its value, and each has the
// slopes by its own fields. It is empty unless some field of the condition ends at the face.
func (s *Solver) joint(term int, zones [2]*zone) [2][]*form {
	type key struct {
		term  int
		zones [2]*zone
	}
	return once(&s.zones, key{term, zones}, func() (sides [2][]*form) {
		if !slices.ContainsFunc(s.forms[term], func(f *form) bool {
			return slices.ContainsFunc(f.leaves, func(l leaf) bool { return zones[0].has[l.field] != zones[1].has[l.field] })
		}) {
			return sides
		}
		for _, f := range s.forms[term] {
			if slices.ContainsFunc(f.needs, func(field int) bool { return !zones[0].has[field] && !zones[1].has[field] }) {
				continue
			}
			near := 0
			if !zones[0].serves(f) && zones[1].serves(f) {
				near = 1
			}
			has := zones[near].has
			own, other := f.by(func(field int) bool { return has[field] }, true), f.by(func(field int) bool { return !has[field] }, false)
			other.residual, other.guessed = expr.Number(0), nil
			other.value = expr.Compile(other.residual)
			sides[near], sides[1-near] = append(sides[near], own), append(sides[1-near], other)
		}
		return sides
	})
}
