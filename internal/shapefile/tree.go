package shapefile

import (
	"slices"

	"github.com/gopinn/gopinn/pde/shapes"
)

// tree is a hierarchy of bounding boxes, to find those near a place without trying all.
type tree struct {
	box      box
	family   int32 // That of all its items, or none.
	children []tree
	items    []item // Of a leaf.
}

type item struct {
	box           box
	index, family int32
}

func facetBox(s *shapes.Shape, f shapes.Facet) box {
	return boxOf(s.Vertices[f[0]], s.Vertices[f[1]], s.Vertices[f[s.Dimension-1]])
}

// facetTree takes each facet's family. A search may pass over one.
func facetTree(s *shapes.Shape, families []int32) tree {
	items := make([]item, len(s.Boundary))
	for i, f := range s.Boundary {
		items[i] = item{facetBox(s, f), int32(i), families[i]}
	}
	return newTree(items)
}

// newTree halves the span of the items' centres, along its longest side.
func newTree(items []item) tree {
	centre := func(it item) vector { return along(it.box.Low, 1, it.box.High) }
	t, centres := tree{box: items[0].box, family: items[0].family}, boxOf(centre(items[0]))
	for _, it := range items {
		c := centre(it)
		t.box, centres = t.box.With(it.box), centres.With(box{Low: c, High: c})
		if it.family != t.family {
			t.family = none
		}
	}
	if len(items) <= 8 {
		t.items = items
		return t
	}
	span := minus(centres.High, centres.Low)
	axis, n := slices.Index(span[:], slices.Max(span[:])), 0
	for i, it := range items {
		if centre(it)[axis] < centres.Low[axis]+span[axis]/2 {
			items[i], items[n] = items[n], it
			n++
		}
	}
	if n == 0 {
		n = len(items) / 2
	}
	t.children = []tree{newTree(items[:n]), newTree(items[n:])}
	return t
}

// near yields the items that meet a box, but for those of one family, and reports whether it was let finish.
func (t *tree) near(b *box, but int32, yield func(int32) bool) bool {
	if t.family == but || !t.box.Meets(b) {
		return true
	}
	for i := range t.items {
		if t.items[i].family != but && t.items[i].box.Meets(b) && !yield(t.items[i].index) {
			return false
		}
	}
	return t.children == nil || t.children[0].near(b, but, yield) && t.children[1].near(b, but, yield)
}

// weld returns, for each vertex, the one that stands for it. Of those chosen, any within a distance of an earlier one becomes it.
func weld(vertices []vector, chosen []bool, distance float64) (same []int32, changed bool) {
	same = make([]int32, len(vertices))
	var items []item
	for i, p := range vertices {
		if same[i] = int32(i); chosen[i] {
			items = append(items, item{boxOf(p), int32(i), int32(i)})
		}
	}
	if items == nil {
		return same, false
	}
	t := newTree(items)
	for i, p := range vertices {
		if chosen[i] && same[i] == int32(i) {
			t.near(new(boxOf(p).Grown(distance)), int32(i), func(j int32) bool {
				if j > int32(i) && same[j] == j {
					same[j], changed = int32(i), true
				}
				return true
			})
		}
	}
	return same, changed
}
