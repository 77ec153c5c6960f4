package models

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/pde/expr"
)

// mostStoredDegree is far above any that the solver takes, and keeps a damaged file from asking for all the memory.
const mostStoredDegree = 128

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

// assemble is the inverse of tensors, for patches that have all but their List. It trusts nothing that it reads.
func (p *Patches) assemble(byName map[string]Tensor) (*Patches, error) {
	if err := p.checkHeader(); err != nil {
		return nil, err
	}
	boxes, frames := byName["patches.boxes"].Data, byName["patches.frames"].Data
	degrees, sides := byName["patches.degrees"].Data, byName["patches.sides"].Data
	coefficients := byName["patches.coefficients"].Data
	axes, interfaces := len(p.Coordinates), len(p.Interfaces)
	n := len(degrees) / axes
	if n == 0 || len(degrees) != n*axes || len(boxes) != 2*n*axes || len(frames) != len(boxes) || len(sides) != n*interfaces {
		return nil, errors.New("the patches lack a tensor, or their tensors do not fit each other")
	}
	p.List = make([]Patch, n)
	size := 0
	for i := range p.List {
		patch := &p.List[i]
		if err := patch.read(boxes[2*i*axes:][:2*axes], frames[2*i*axes:][:2*axes], degrees[i*axes:][:axes], sides[i*interfaces:][:interfaces]); err != nil {
			return nil, fmt.Errorf("patch %d %w", i, err)
		}
		for field := range p.Fields {
			if size += len(p.Terms(patch, field)); size > len(coefficients) {
				return nil, fmt.Errorf("the patches' degrees call for more than their %d coefficients", len(coefficients))
			}
		}
	}
	if size < len(coefficients) {
		return nil, fmt.Errorf("the patches' degrees call for %d coefficients, and they have %d", size, len(coefficients))
	}
	return p.With(slices.Clone(coefficients)), nil
}

func (p *Patches) checkHeader() error {
	axes := len(p.Coordinates)
	if axes == 0 || axes > legendre.MaxAxes || len(p.Fields) == 0 {
		return fmt.Errorf("the patches have %d coordinates and %d fields", axes, len(p.Fields))
	}
	for _, f := range p.Fields {
		if len(f.Axes) > axes || slices.ContainsFunc(f.Axes, func(axis int) bool { return axis < 0 || axis >= axes }) {
			return fmt.Errorf("the patches' field %.40q depends on a coordinate that they lack", f.Name)
		}
	}
	for _, f := range slices.Concat(p.Interfaces, p.Walls) {
		if _, err := f.Expr(axes); err != nil {
			return fmt.Errorf("an interface or a wall of the patches: %w", err)
		}
	}
	return nil
}

// read fills in all but the coefficients, from the patch's row of each tensor.
func (patch *Patch) read(box, frame, degrees, sides []float64) error {
	for axis, degree := range degrees {
		b, f := expr.Span{Low: box[2*axis], High: box[2*axis+1]}, expr.Span{Low: frame[2*axis], High: frame[2*axis+1]}
		for _, s := range []expr.Span{b, f} {
			if !expr.Finite(s.Width()) || s.Width() <= 0 {
				return fmt.Errorf("reaches from %g to %g, which is no finite width", s.Low, s.High)
			}
		}
		if degree != math.Trunc(degree) || degree < 0 || degree > mostStoredDegree {
			return fmt.Errorf("has the degree %g, which is no whole number from 0 to %d", degree, mostStoredDegree)
		}
		patch.Box, patch.Frame, patch.Degrees[axis] = append(patch.Box, b), append(patch.Frame, f), int(degree)
	}
	for _, side := range sides {
		if side != -1 && side != 0 && side != 1 {
			return fmt.Errorf("has the side %g, which is not -1, 0 or 1", side)
		}
		patch.Sides = append(patch.Sides, int(side))
	}
	return nil
}
