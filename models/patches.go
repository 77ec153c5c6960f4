package models

import (
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// Patches is the second kind of model: boxes that tile the domain, with a polynomial for each field on each.
type Patches struct {
	Coordinates []string     `json:"coordinates,omitempty"`
	Fields      []PatchField `json:"fields"`
	// Interfaces are expressions of the coordinates. A box that one's zeros cut has a patch for each side.
	Interfaces []expr.Formula `json:"interfaces,omitempty"`
	// Walls are each at most zero in the domain. Beyond them a polynomial may be wild.
	Walls []expr.Formula `json:"walls,omitempty"`
	List  []Patch        `json:"-"`
	// Evolution stands in place of the List in a problem that is solved window after window.
	Evolution *Evolution `json:"evolution,omitempty"`
}

// NewPatches returns those of a problem, with no List yet.
func NewPatches(problem *pde.Problem, interfaces []*expr.Expr) *Patches {
	p := &Patches{}
	for _, a := range problem.Domain.Axes {
		p.Coordinates = append(p.Coordinates, a.Name)
	}
	for _, f := range problem.Fields {
		field := PatchField{Name: f.Name, Axes: f.Axes}
		for k, e := range interfaces {
			if f.Region != nil && e.ID() == f.Region.ID() {
				field.Region = &k
			}
		}
		p.Fields = append(p.Fields, field)
	}
	for _, e := range interfaces {
		p.Interfaces = append(p.Interfaces, expr.FormulaOf(e))
	}
	for _, e := range problem.Domain.Inside() {
		p.Walls = append(p.Walls, expr.FormulaOf(e))
	}
	for _, ball := range problem.Domain.Balls {
		p.Walls = append(p.Walls, expr.FormulaOf(ball.Wall()))
	}
	return p
}

// fit says how the patches' coordinates or fields differ from a problem's.
func (p *Patches) fit(problem *pde.Problem) error {
	coordinates := names(problem.Domain.Axes, func(a geometry.Axis) string { return a.Name })
	own, fields := p.withTime()
	if !slices.Equal(own, coordinates) {
		return pde.Invalid("the patches have coordinates %v, and this experiment has %v", own, coordinates)
	}
	describe := func(name string, axes []int) string {
		return name + "(" + strings.Join(names(axes, func(axis int) string { return coordinates[axis] }), ", ") + ")"
	}
	has := names(fields, func(f PatchField) string { return describe(f.Name, f.Axes) })
	if want := names(problem.Fields, func(f expr.Field) string { return describe(f.Name, f.Axes) }); !slices.Equal(has, want) {
		return pde.Invalid("the patches have fields %v, and this experiment has %v", has, want)
	}
	return nil
}

// Degrees returns the least and the greatest of the patches' degrees, each patch counting with its highest.
// Those in time do not count.
func (p *Patches) Degrees() (least, greatest int) {
	least = math.MaxInt
	for list := range p.Lists() {
		for i := range list {
			degree := slices.Max(list[i].Degrees[:])
			least, greatest = min(least, degree), max(greatest, degree)
		}
	}
	return min(least, greatest), greatest
}

// Count returns the number of patches, or the most that a window has.
func (p *Patches) Count() (count int) {
	for list := range p.Lists() {
		count = max(count, len(list))
	}
	return count
}

// PatchField is a field, and the coordinates that it depends on, counted from 0.
type PatchField struct {
	Name string `json:"name"`
	Axes []int  `json:"axes,omitempty"`
	// Region is an interface, on whose negative side alone the field exists.
	Region *int `json:"region,omitempty"`
}

// Patch is the fields on the domain's part of one box.
type Patch struct {
	Box   expr.Box
	Frame expr.Box // The bounds of that part, on which the polynomials are orthonormal.
	Sides []int    // By interface: its sign here, or 0 if it does not cut the box.

	Degrees      legendre.Index
	Coefficients [][]float64 // By field, then by term.
}

// Terms returns the polynomials of a field on a patch.
func (p *Patches) Terms(patch *Patch, field int) []legendre.Index {
	return p.DegreesOf(patch, field).Terms()
}

// DegreesOf returns those of a field on a patch. Where it does not exist it has a constant, which means nothing.
func (p *Patches) DegreesOf(patch *Patch, field int) legendre.Index {
	if !p.Has(patch, field) {
		return legendre.Index{}
	}
	return patch.Degrees.Only(p.Fields[field].Axes)
}

// Has says that some fields all exist on a patch.
func (p *Patches) Has(patch *Patch, fields ...int) bool {
	return !slices.ContainsFunc(fields, func(field int) bool {
		region := p.Fields[field].Region
		return region != nil && patch.Sides[*region] > 0
	})
}

// Regraded returns a patch with other degrees, and the same coefficients for the terms that both have.
func (p *Patches) Regraded(patch *Patch, degrees legendre.Index) Patch {
	next := *patch
	next.Degrees, next.Coefficients = degrees, make([][]float64, len(p.Fields))
	for field := range p.Fields {
		old := p.Terms(patch, field)
		for _, term := range p.Terms(&next, field) {
			value := 0.0
			if k, found := slices.BinarySearchFunc(old, term, func(a, b legendre.Index) int { return slices.Compare(a[:], b[:]) }); found {
				value = patch.Coefficients[field][k]
			}
			next.Coefficients[field] = append(next.Coefficients[field], value)
		}
	}
	return next
}

// Coefficients returns those of all the patches in turn, each by field.
func (p *Patches) Coefficients() (all []float64) {
	for _, patch := range p.List {
		for _, c := range patch.Coefficients {
			all = append(all, c...)
		}
	}
	return all
}

// With returns the same patches with other coefficients, which they then share. A Patches does not change once made.
func (p *Patches) With(coefficients []float64) *Patches {
	q := *p
	q.List = slices.Clone(p.List)
	for i := range q.List {
		patch := &q.List[i]
		patch.Coefficients = make([][]float64, len(p.Fields))
		for field := range p.Fields {
			n := len(p.Terms(patch, field))
			patch.Coefficients[field], coefficients = coefficients[:n:n], coefficients[n:]
		}
	}
	return &q
}

// Size returns the number of coefficients that the degrees call for.
func (p *Patches) Size() (size int) {
	if e := p.Evolution; e != nil {
		for i := range e.Windows {
			size += len(e.Windows[i].Coefficients)
		}
		return size
	}
	for i := range p.List {
		for field := range p.Fields {
			size += len(p.Terms(&p.List[i], field))
		}
	}
	return size
}
