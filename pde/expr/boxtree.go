package expr

import (
	"cmp"
	"math"
	"slices"
)

// BoxTree finds boxes by place: a hierarchy of bounding boxes. It is safe for concurrent use.
type BoxTree struct {
	bounds      Box
	index       int // Of a leaf's box.
	left, right *BoxTree
}

// NewBoxTree indexes one box or more.
func NewBoxTree(boxes []Box) *BoxTree {
	leaves := make([]*BoxTree, len(boxes))
	for i, b := range boxes {
		leaves[i] = &BoxTree{bounds: b, index: i}
	}
	return branch(leaves, 0)
}

// branch halves the leaves along the axes in turn.
func branch(leaves []*BoxTree, depth int) *BoxTree {
	if len(leaves) == 1 {
		return leaves[0]
	}
	axis := depth % len(leaves[0].bounds)
	slices.SortStableFunc(leaves, func(a, b *BoxTree) int { return cmp.Compare(a.bounds[axis].At(0.5), b.bounds[axis].At(0.5)) })
	t := &BoxTree{left: branch(leaves[:len(leaves)/2], depth+1), right: branch(leaves[len(leaves)/2:], depth+1)}
	for axis, s := range t.left.bounds {
		t.bounds = append(t.bounds, s.Hull(t.right.bounds[axis]))
	}
	return t
}

// Centre returns the point in the middle of a box.
func (b Box) Centre() []float64 {
	x := make([]float64, len(b))
	for axis, s := range b {
		x[axis] = s.At(0.5)
	}
	return x
}

// Meets says that two closed boxes have a point in common.
func (b Box) Meets(c Box) bool {
	for axis, s := range b {
		if s.High < c[axis].Low || c[axis].High < s.Low {
			return false
		}
	}
	return true
}

// Meeting visits the boxes that have a point in common with this one.
func (t *BoxTree) Meeting(b Box, visit func(index int)) {
	switch {
	case !t.bounds.Meets(b):
	case t.left == nil:
		visit(t.index)
	default:
		t.left.Meeting(b, visit)
		t.right.Meeting(b, visit)
	}
}

// Nearest returns the box nearest to a point among those that are allowed, or -1 if none is.
func (t *BoxTree) Nearest(x []float64, allowed func(index int) bool) int {
	nearest, least := -1, math.Inf(1)
	t.search(x, t.distance(x), allowed, &nearest, &least)
	return nearest
}

func (t *BoxTree) search(x []float64, distance float64, allowed func(int) bool, nearest *int, least *float64) {
	if distance >= *least {
		return
	}
	if t.left == nil {
		if allowed(t.index) {
			*nearest, *least = t.index, distance
		}
		return
	}
	first, second, near, far := t.left, t.right, t.left.distance(x), t.right.distance(x)
	if far < near {
		first, second, near, far = second, first, far, near
	}
	first.search(x, near, allowed, nearest, least)
	second.search(x, far, allowed, nearest, least)
}

func (t *BoxTree) distance(x []float64) (sum float64) {
	for axis, s := range t.bounds {
		if v := x[axis]; v < s.Low {
			sum += s.Low - v
		} else if v > s.High {
			sum += v - s.High
		}
	}
	return sum
}
