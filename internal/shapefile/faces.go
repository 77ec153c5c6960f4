package shapefile

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gopinn/gopinn/pde/shapes"
)

// face is the loop of corners of an edge, a triangle or a quadrangle. Those that it lacks are none.
type face [4]int32

const none = -1

func (f *face) corners() []int32 {
	n := len(f)
	for f[n-1] == none {
		n--
	}
	return f[:n]
}

// key is the same from either side and from any corner. Its first is the lowest corner.
func (f face) key() face {
	slices.Sort(f.corners())
	return f
}

// alike yields the indices of each set of faces with the same corners, ascending. It sorts in linear time, by the lowest corner.
func alike(faces []face, vertices int) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		keys, end := make([]face, len(faces)), make([]int32, vertices+1)
		for i, f := range faces {
			keys[i] = f.key()
			end[keys[i][0]+1]++
		}
		for v := range vertices {
			end[v+1] += end[v]
		}
		order := make([]int32, len(faces))
		for i, k := range keys {
			order[end[k[0]]] = int32(i)
			end[k[0]]++
		}
		start := int32(0)
		for _, stop := range end[:vertices] {
			bucket := order[start:stop]
			slices.SortFunc(bucket, func(i, j int32) int { return cmp.Or(slices.Compare(keys[i][1:], keys[j][1:]), cmp.Compare(i, j)) })
			for start = stop; len(bucket) > 0; {
				n := 1
				for n < len(bucket) && keys[bucket[n]] == keys[bucket[0]] {
					n++
				}
				if !yield(bucket[:n]) {
					return
				}
				bucket = bucket[n:]
			}
		}
	}
}

// opposite reports whether two faces with the same corners run in opposite directions.
func opposite(f, g face) bool {
	a, b := f.corners(), g.corners()
	if len(a) == 2 {
		return a[0] != b[0]
	}
	return b[(slices.Index(b, a[0])+1)%len(b)] != a[1]
}

// edgesOf lists three edges for each triangle.
func edgesOf(triangles []shapes.Facet) []face {
	edges := make([]face, 0, 3*len(triangles))
	for _, t := range triangles {
		edges = append(edges, face{t[0], t[1], none, none}, face{t[1], t[2], none, none}, face{t[2], t[0], none, none})
	}
	return edges
}
