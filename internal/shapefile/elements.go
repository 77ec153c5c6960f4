package shapefile

import "slices"

// family is a shape of element, with its corners, edges and types numbered as in gmsh's manual.
type family struct {
	dimension, corners int
	edges              [][2]int // The nodes within each follow the corners, in this order and direction.
	faces              [][]int  // Anticlockwise from outside.
	complete           []int    // The types of order 1, 2, and so on.
	incomplete         []int    // Those with nodes on edges only, from order 2. There is none for 0.
	nodes              func(order int) int
}

var families = []family{
	{0, 1, nil, nil, []int{15}, nil, func(int) int { return 1 }},
	{
		1, 2, [][2]int{{0, 1}}, nil,
		[]int{1, 8, 26, 27, 28, 62, 63, 64, 65, 66}, nil,
		func(p int) int { return p + 1 },
	},
	{
		2, 3, [][2]int{{0, 1}, {1, 2}, {2, 0}}, [][]int{{0, 1}, {1, 2}, {2, 0}},
		[]int{2, 9, 21, 23, 25, 42, 43, 44, 45, 46}, []int{0, 20, 22, 24, 52, 53, 54, 55, 56},
		func(p int) int { return (p + 1) * (p + 2) / 2 },
	},
	{
		2, 4, [][2]int{{0, 1}, {1, 2}, {2, 3}, {3, 0}}, [][]int{{0, 1}, {1, 2}, {2, 3}, {3, 0}},
		[]int{3, 10, 36, 37, 38, 47, 48, 49, 50, 51}, []int{16, 39, 40, 41, 57, 58, 59, 60, 61},
		func(p int) int { return (p + 1) * (p + 1) },
	},
	{
		3, 4, [][2]int{{0, 1}, {1, 2}, {2, 0}, {3, 0}, {3, 2}, {3, 1}}, [][]int{{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {3, 1, 2}},
		[]int{4, 11, 29, 30, 31, 71, 72, 73, 74, 75}, []int{0, 137, 32, 33, 79, 80, 81, 82, 83},
		func(p int) int { return (p + 1) * (p + 2) * (p + 3) / 6 },
	},
	{
		3, 8, [][2]int{{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 5}, {2, 3}, {2, 6}, {3, 7}, {4, 5}, {4, 7}, {5, 6}, {6, 7}},
		[][]int{{0, 3, 2, 1}, {0, 1, 5, 4}, {0, 4, 7, 3}, {1, 2, 6, 5}, {2, 3, 7, 6}, {4, 5, 6, 7}},
		[]int{5, 12, 92, 93, 94, 95, 96, 97, 98}, []int{17, 99, 100, 101, 102, 103, 104, 105},
		func(p int) int { return (p + 1) * (p + 1) * (p + 1) },
	},
	{
		3, 6, [][2]int{{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 4}, {2, 5}, {3, 4}, {3, 5}, {4, 5}},
		[][]int{{0, 2, 1}, {3, 4, 5}, {0, 1, 4, 3}, {0, 3, 5, 2}, {1, 2, 5, 4}},
		[]int{6, 13, 90, 91, 106, 107, 108, 109, 110}, []int{18, 111, 112, 113, 114, 115, 116, 117},
		func(p int) int { return (p + 1) * (p + 1) * (p + 2) / 2 },
	},
	{
		3, 5, [][2]int{{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 4}, {2, 3}, {2, 4}, {3, 4}},
		[][]int{{0, 1, 4}, {3, 0, 4}, {1, 2, 4}, {2, 3, 4}, {0, 3, 2, 1}},
		[]int{7, 14, 118, 119, 120, 121, 122, 123, 124}, []int{19, 125, 126, 127, 128, 129, 130, 131},
		func(p int) int { return (p + 1) * (p + 2) * (2*p + 3) / 6 },
	},
}

// kind is a type of element.
type kind struct {
	*family
	order, nodes int
}

// kindOf returns nil for a type that is not known.
func kindOf(code int) *kind {
	for i := range families {
		f := &families[i]
		if k := slices.Index(f.complete, code); k >= 0 {
			return &kind{f, k + 1, f.nodes(k + 1)}
		}
		if k := slices.Index(f.incomplete, code); k >= 0 && code != 0 {
			return &kind{f, k + 2, f.corners + (k+1)*len(f.edges)}
		}
	}
	return nil
}
