package mesh

import (
	"slices"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/shapes"
)

// seam is a slanting or curved surface on which a wall changes its formula. One runs down the middle of a slit or a notch,
// whose two banks no one polynomial could follow.
type seam struct {
	zero, wall *expr.Expr
	// One between a shape's facets has no wall. It is the plane normal·x = offset.
	normal shapes.Vector
	offset float64
}

func seamsOf(walls []*expr.Expr) (seams []seam) {
	const most = 16 // Of one wall. Each may be as long a formula as the wall.
	for _, wall := range walls {
		zeros := slices.DeleteFunc(expr.Kinks(wall), func(e *expr.Expr) bool { return len(expr.AxesOf(e)) < 2 || wall.Has(expr.OpShape) })
		for _, zero := range zeros[:min(len(zeros), most)] {
			seams = append(seams, seam{zero: zero, wall: wall})
		}
	}
	return seams
}

// parted says that a seam runs between the two banks of its wall in the box, and nowhere in the domain. It lies where
// their levels are equal, so it could enter the domain only where they meet, and that is no inner point of a box.
func (r *region) parted(all levels, k int, near expr.Box) bool {
	const order = 6
	s := r.seams[k]
	if s.wall == nil {
		return r.solids != nil && r.partingPlanes(all)[k]
	} else if !slices.Contains(r.walls, all.of(s.wall)) {
		return false
	}
	banks := slices.DeleteFunc(all.branches(all.of(s.wall), near, nil), (*level).flat)
	if len(banks) != 2 {
		return false
	}
	middle := all.branches(all.of(s.zero), r.box, nil)
	if len(middle) != 1 {
		return false
	}
	nodes, between, difference := 0, 0, all.part(expr.Sub(banks[0].Expr, banks[1].Expr))
	r.surface(middle[0], legendre.Index{order, order, order}, func(x, _ []float64, axis int, _ float64) {
		nodes++
		if _, inside := r.sides(x); !inside && r.crosses(difference, x, axis) && r.crosses(all.of(s.zero), x, axis) {
			between++
		}
	})
	return nodes > 0 && between == nodes
}
