package outputs

import (
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
)

// box is where a model is a polynomial of about this degree.
type box struct {
	expr.Box
	degree int
}

// boxes returns the distinct sides, along some axes, of those of the model's boxes that have the fixed coordinates.
// A network has none.
func (s *Solution) boxes(axes []int, fixed map[int]float64) (boxes []box) {
	whole, seen := s.problem.Domain.Box(), map[string]int{}
	has := func(axis int, span expr.Span) bool {
		at, isFixed := fixed[axis]
		return !isFixed || at <= span.High && (at > span.Low || span.Low == whole[axis].Low)
	}
	add := func(b expr.Box, degree int) {
		for axis, span := range b {
			if !has(axis, span) {
				return
			}
		}
		var own expr.Box
		for _, axis := range axes {
			own = append(own, b[axis])
		}
		key := fmt.Sprint(own)
		if _, known := seen[key]; !known {
			seen[key], boxes = len(boxes), append(boxes, box{Box: own})
		}
		boxes[seen[key]].degree = max(boxes[seen[key]].degree, degree)
	}
	if e := s.model.Evolution(); e != nil {
		for _, w := range e.Windows {
			for i := 0; i < len(w.List) && has(e.Axis, w.Span); i++ {
				add(slices.Insert(slices.Clone(w.List[i].Box), e.Axis, w.Span), max(slices.Max(w.List[i].Degrees[:]), models.TimeTerms-1))
			}
		}
	} else if s.model.Patches != nil {
		for _, patch := range s.model.Patches.List {
			add(patch.Box, slices.Max(patch.Degrees[:]))
		}
	}
	return boxes
}

// boxesAlong returns the boxes that a piece may meet, along the axes on which a search moves.
func (s *Solution) boxesAlong(piece *projector, axes []int) []box {
	boxes := s.boxes(axes, piece.Fixed)
	var constraints []*expr.Expr
	for _, surface := range piece.surfaces {
		constraints = append(constraints, surface.Expr, expr.Neg(surface.Expr))
	}
	for _, limit := range piece.Limits {
		constraints = append(constraints, limit.Expr)
	}
	within := s.problem.Domain.Box()
	possible := expr.Feasible(within, piece.Substitute(constraints)...)
	return slices.DeleteFunc(boxes, func(b box) bool {
		for k, axis := range axes {
			within[axis] = b.Box[k]
		}
		return !possible(within)
	})
}

// boxesOf returns boxes that tile some axes at a moment.
func (s *Solution) boxesOf(axes []int, moment []float64) []box {
	whole, fixed := box{degree: networkDegree}, map[int]float64{}
	for axis, span := range s.problem.Domain.Box() {
		if slices.Contains(axes, axis) {
			whole.Box = append(whole.Box, span)
		} else {
			fixed[axis] = moment[axis]
		}
	}
	if s.model.Patches == nil {
		return []box{whole}
	}
	return s.boxes(axes, fixed)
}
