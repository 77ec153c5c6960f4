package shapefile

import (
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/shapes"
)

// loops numbers the connected parts of a boundary of edges.
func loops(s *shapes.Shape) (shell []int32, count int32) {
	starting := map[int32][]int32{}
	for i, f := range s.Boundary {
		starting[f[0]] = append(starting[f[0]], int32(i))
	}
	shell = make([]int32, len(s.Boundary))
	for _, f := range s.Boundary {
		if starting[f[0]] == nil {
			continue
		}
		for queue := []int32{f[0]}; len(queue) > 0; queue = queue[1:] {
			for _, i := range starting[queue[0]] {
				shell[i], queue = count, append(queue, s.Boundary[i][1])
			}
			delete(starting, queue[0])
		}
		count++
	}
	return shell, count
}

// sheets numbers the connected parts of a boundary of triangles, and turns each triangle to agree with the first of its part.
// Parts that only touch along an edge stay apart.
func sheets(s *shapes.Shape) (shell []int32, count int32, err error) {
	edges := edgesOf(s.Boundary)
	twin := slices.Repeat([]int32{none}, len(edges))
	var shared [][]int32
	for set := range alike(edges, len(s.Vertices)) {
		if len(set) == 2 {
			twin[set[0]], twin[set[1]] = set[1], set[0]
		} else {
			shared = append(shared, set)
		}
	}
	between := func(e int32) string {
		return "the edge from " + place(s.Vertices[edges[e][0]], 3) + " to " + place(s.Vertices[edges[e][1]], 3)
	}
	if i := slices.IndexFunc(shared, func(set []int32) bool { return len(set) == 1 }); i >= 0 {
		return nil, 0, fmt.Errorf("the surface is not closed: %s has a triangle on one side only; %s", between(shared[i][0]),
			"save the whole solid, or fill the hole in a mesh editor")
	}
	shell, turned := slices.Repeat([]int32{none}, len(s.Boundary)), make([]bool, len(s.Boundary))
	for first := range s.Boundary {
		if shell[first] != none {
			continue
		}
		shell[first] = count
		for queue := []int32{int32(first)}; len(queue) > 0; queue = queue[1:] {
			for e := 3 * queue[0]; e < 3*queue[0]+3; e++ {
				if next := twin[e] / 3; twin[e] != none {
					turn := turned[e/3] == opposite(edges[e], edges[twin[e]])
					if shell[next] == none {
						shell[next], turned[next], queue = count, turn, append(queue, next)
					} else if turned[next] != turn {
						return nil, 0, fmt.Errorf("the surface has no inside and outside: it joins its own back at %s", between(e))
					}
				}
			}
		}
		count++
	}
	for _, set := range shared {
		net := map[int32]int{}
		for _, e := range set {
			if net[shell[e/3]]++; turned[e/3] != opposite(edges[e], edges[set[0]]) {
				net[shell[e/3]] -= 2
			}
		}
		if slices.ContainsFunc(set, func(e int32) bool { return net[shell[e/3]] != 0 }) {
			return nil, 0, fmt.Errorf("%d faces meet at %s, so a wall lies inside or two parts are not joined; %s", len(set), between(set[0]), join)
		}
	}
	for i, f := range s.Boundary {
		if turned[i] {
			s.Boundary[i] = reversed(f)
		}
	}
	return shell, count, nil
}

const join = "unite the parts, or in gmsh give them common nodes with BooleanFragments, and mesh the volume or area"

// orient turns every facet of a closed boundary outwards, so that a shell within another bounds a cavity.
// It returns the first facet of a shell that it had to turn, or none.
func orient(s *shapes.Shape) (turned int32, err error) {
	var shell []int32
	var count int32
	if s.Dimension == 2 {
		shell, count = loops(s)
	} else if shell, count, err = sheets(s); err != nil {
		return none, err
	}
	c, found, t := findContact(s, shell)
	if found && c.own {
		return none, fmt.Errorf("the surface crosses itself at %s; mend it in a mesh editor, or export it with smaller triangles", place(c.at, 3))
	} else if found {
		return none, fmt.Errorf("two parts overlap or touch at %s; %s", place(c.at, s.Dimension), join)
	}
	volume, area := make([]float64, count), make([]float64, count)
	first, facing := slices.Repeat([]int32{none}, int(count)), make([]int32, count) // The latter is broadest as seen along x.
	for i, f := range s.Boundary {
		k, n := shell[i], normal(s, f)
		if first[k] == none {
			first[k], facing[k] = int32(i), int32(i)
		}
		volume[k] += dot(n, minus(s.Vertices[f[0]], s.Vertices[s.Boundary[first[k]][0]]))
		if area[k] += norm(n); math.Abs(n[0]) > math.Abs(normal(s, s.Boundary[facing[k]])[0]) {
			facing[k] = int32(i)
		}
	}
	turn, distance := make([]bool, count), rounding(s.Vertices)
	for k := range turn {
		if math.Abs(volume[k]) <= distance*area[k] {
			return none, fmt.Errorf("a sheet or a gap at %s has no thickness; remove it, or %s",
				place(s.Vertices[s.Boundary[first[k]][0]], s.Dimension), join)
		}
		turn[k] = (volume[k] < 0) != (count > 1 && enclosed(s, &t, shell, facing[k]))
	}
	for i, f := range s.Boundary {
		if turn[shell[i]] {
			s.Boundary[i] = reversed(f)
		}
	}
	if k := slices.Index(turn, true); k >= 0 {
		return first[k], nil
	}
	return none, nil
}
