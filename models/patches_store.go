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

// ListTensors returns a list of patches as it is stored, without their coefficients.
func ListTensors(list []Patch) []Tensor {
	n, axes, interfaces := len(list), 0, 0
	var boxes, frames, degrees, sides []float64
	for _, patch := range list {
		axes, interfaces = len(patch.Box), len(patch.Sides)
		for axis := range axes {
			boxes = append(boxes, patch.Box[axis].Low, patch.Box[axis].High)
			frames = append(frames, patch.Frame[axis].Low, patch.Frame[axis].High)
			degrees = append(degrees, float64(patch.Degrees[axis]))
		}
		for _, side := range patch.Sides {
			sides = append(sides, float64(side))
		}
	}
	return []Tensor{
		{"patches.boxes", []int{n, axes, 2}, boxes, true},
		{"patches.frames", []int{n, axes, 2}, frames, true},
		{"patches.degrees", []int{n, axes}, degrees, true},
		{"patches.sides", []int{n, interfaces}, sides, true},
	}
}

var errTensors = errors.New("the patches lack a tensor, or their tensors do not fit each other")

// ReadList is the inverse of ListTensors. It trusts nothing that it reads, and passes over other tensors.
func ReadList(tensors []Tensor) ([]Patch, error) {
	named := byName(tensors)
	degrees, sides := named["patches.degrees"], named["patches.sides"]
	if len(degrees.Shape) != 2 || len(sides.Shape) != 2 {
		return nil, errTensors
	}
	return readList(degrees.Shape[0], degrees.Shape[1], sides.Shape[1], named["patches.boxes"].Data, named["patches.frames"].Data, degrees.Data, sides.Data)
}

func readList(n, axes, interfaces int, boxes, frames, degrees, sides []float64) (list []Patch, err error) {
	if n < 0 || n > max(len(degrees), 1) || axes < 0 || axes > legendre.MaxAxes || interfaces < 0 || interfaces > len(sides) ||
		len(degrees) != n*axes || len(boxes) != 2*n*axes || len(frames) != len(boxes) || len(sides) != n*interfaces {
		return nil, errTensors
	}
	list = slices.Grow(list, n)[:n]
	for i := range list {
		if err := list[i].read(boxes[2*i*axes:][:2*axes], frames[2*i*axes:][:2*axes], degrees[i*axes:][:axes], sides[i*interfaces:][:interfaces]); err != nil {
			return nil, fmt.Errorf("patch %d %w", i, err)
		}
	}
	return list, nil
}

// tensors returns the patches as they are stored. Windows are stored apart, as their Records.
func (p *Patches) tensors() []Tensor {
	if p.Evolution != nil {
		return nil
	}
	coefficients := p.Coefficients()
	return append(ListTensors(p.List), Tensor{"patches.coefficients", []int{len(coefficients)}, coefficients, true})
}

// assemble is the inverse of tensors, for patches that have all but their List. It trusts nothing that it reads.
func (p *Patches) assemble(tensors []Tensor) (_ *Patches, err error) {
	if err := p.checkHeader(); err != nil || p.Evolution != nil {
		return p, err
	}
	if p.List, err = ReadList(tensors); err != nil {
		return nil, err
	}
	if len(p.List) == 0 || len(p.List[0].Box) != len(p.Coordinates) || len(p.List[0].Sides) != len(p.Interfaces) {
		return nil, errTensors
	}
	coefficients := byName(tensors)["patches.coefficients"].Data
	if err := p.checkSize(len(coefficients), 1); err != nil {
		return nil, err
	}
	return p.With(slices.Clone(coefficients)), nil
}

// checkSize checks that the List calls for so many coefficients, with some to each term.
func (p *Patches) checkSize(coefficients, each int) error {
	size := 0
	for i := range p.List {
		for field := range p.Fields {
			if size += each * len(p.Terms(&p.List[i], field)); size > coefficients {
				return fmt.Errorf("the patches' degrees call for more than their %d coefficients", coefficients)
			}
		}
	}
	if size < coefficients {
		return fmt.Errorf("the patches' degrees call for %d coefficients, and they have %d", size, coefficients)
	}
	return nil
}

func (p *Patches) checkHeader() error {
	axes, e := len(p.Coordinates), p.Evolution
	if axes == 0 && e == nil || axes > legendre.MaxAxes || len(p.Fields) == 0 {
		return fmt.Errorf("the patches have %d coordinates and %d fields", axes, len(p.Fields))
	}
	if e != nil && (e.Axis < 0 || e.Axis > axes) {
		return fmt.Errorf("the patches have %d other coordinates, and their time is axis %d", axes, e.Axis)
	}
	for _, f := range p.Fields {
		if len(f.Axes) > axes || slices.ContainsFunc(f.Axes, func(axis int) bool { return axis < 0 || axis >= axes }) {
			return fmt.Errorf("the patches' field %.40q depends on a coordinate that they lack", f.Name)
		}
		if f.Region != nil && (*f.Region < 0 || *f.Region >= len(p.Interfaces)) {
			return fmt.Errorf("the patches' field %.40q has a region that they lack", f.Name)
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
