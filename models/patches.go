package models

import (
	"errors"
	"slices"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/pde/expr"
)

// Patches is the second kind of model: boxes that tile the domain, with a polynomial for each field on each.
type Patches struct {
	Coordinates []string     `json:"coordinates"`
	Fields      []PatchField `json:"fields"`
	// Interfaces are expressions of the coordinates. A box that one's zeros cut has a patch for each side.
	Interfaces []string `json:"interfaces,omitempty"`
	List       []Patch  `json:"-"`
}

// PatchField is a field, and the coordinates that it depends on, counted from 0.
type PatchField struct {
	Name string `json:"name"`
	Axes []int  `json:"axes"`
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
	return patch.Degrees.Only(p.Fields[field].Axes).Terms()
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
	for i := range p.List {
		for field := range p.Fields {
			size += len(p.Terms(&p.List[i], field))
		}
	}
	return size
}

// tensors returns the patches as they are stored.
func (p *Patches) tensors() []Tensor {
	n, axes := len(p.List), len(p.Coordinates)
	var boxes, frames, degrees, sides []float64
	for _, patch := range p.List {
		for axis := range axes {
			boxes = append(boxes, patch.Box[axis].Low, patch.Box[axis].High)
			frames = append(frames, patch.Frame[axis].Low, patch.Frame[axis].High)
			degrees = append(degrees, float64(patch.Degrees[axis]))
		}
		for _, side := range patch.Sides {
			sides = append(sides, float64(side))
		}
	}
	coefficients := p.Coefficients()
	return []Tensor{
		{"patches.boxes", []int{n, axes, 2}, boxes, true},
		{"patches.frames", []int{n, axes, 2}, frames, true},
		{"patches.degrees", []int{n, axes}, degrees, true},
		{"patches.sides", []int{n, len(p.Interfaces)}, sides, true},
		{"patches.coefficients", []int{len(coefficients)}, coefficients, true},
	}
}

// assemble is the inverse of tensors, for patches that have all but their List.
func (p *Patches) assemble(byName map[string]Tensor) (*Patches, error) {
	misfit := errors.New("the patches lack a tensor, or their tensors do not fit each other")
	boxes, frames := byName["patches.boxes"].Data, byName["patches.frames"].Data
	degrees, sides := byName["patches.degrees"].Data, byName["patches.sides"].Data
	axes := len(p.Coordinates)
	n := len(degrees) / max(axes, 1)
	if n == 0 || axes > legendre.MaxAxes || len(boxes) != 2*n*axes || len(frames) != len(boxes) || len(sides) != n*len(p.Interfaces) {
		return nil, misfit
	}
	p.List = make([]Patch, n)
	for i := range p.List {
		patch := &p.List[i]
		for axis := range axes {
			k := i*axes + axis
			patch.Box = append(patch.Box, expr.Span{Low: boxes[2*k], High: boxes[2*k+1]})
			patch.Frame = append(patch.Frame, expr.Span{Low: frames[2*k], High: frames[2*k+1]})
			patch.Degrees[axis] = int(degrees[k])
		}
		for _, side := range sides[i*len(p.Interfaces):][:len(p.Interfaces)] {
			patch.Sides = append(patch.Sides, int(side))
		}
	}
	coefficients := byName["patches.coefficients"].Data
	if len(coefficients) != p.Size() {
		return nil, misfit
	}
	return p.With(slices.Clone(coefficients)), nil
}
