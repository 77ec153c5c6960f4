package shapefile

import (
	"errors"
	"slices"

	"github.com/gopinn/gopinn/pde/shapes"
)

// surface is triangles as a file gives them: in any orientation, and perhaps repeated, degenerate or slightly apart.
type surface struct {
	shapes.Shape
	part   []int32 // Of each triangle.
	groups []group
}

// group is a named set of parts: an STL file's solids, or the entities of a mesh.
type group struct {
	name      string
	dimension int
	parts     []int32
}

// solid returns the region that the triangles enclose.
func (s *surface) solid() (*shapes.Shape, error) {
	if len(s.Boundary) > MaxFacets {
		return nil, tooManyFacets()
	}
	s.Dimension = 3
	s.dropRepeats()
	if len(s.Boundary) > 0 {
		s.closeGaps()
	}
	if len(s.Boundary) == 0 {
		return nil, errors.New("the file has no triangles that enclose anything")
	}
	if _, err := orient(&s.Shape); err != nil {
		return nil, err
	}
	s.flipSlivers()
	byPart := map[int32][]shapes.Facet{}
	for i, f := range s.Boundary {
		byPart[s.part[i]] = append(byPart[s.part[i]], f)
	}
	for _, g := range s.groups {
		var facets []shapes.Facet
		for _, part := range g.parts {
			facets = append(facets, byPart[part]...)
		}
		if facets != nil {
			s.Groups = append(s.Groups, shapes.Group{Name: g.name, Dimension: 2, Facets: facets})
		}
	}
	return compact(new(s.Shape)), nil
}

// dropRepeats removes triangles with a repeated vertex, copies of a triangle, and those back to back where two solids touch.
func (s *surface) dropRepeats() {
	faces, keep := make([]face, len(s.Boundary)), make([]bool, len(s.Boundary))
	for i, f := range s.Boundary {
		faces[i] = face{f[0], f[1], f[2], none}
	}
	for set := range alike(faces, len(s.Vertices)) {
		f := faces[set[0]]
		keep[set[0]] = f[0] != f[1] && f[1] != f[2] && f[2] != f[0] &&
			!slices.ContainsFunc(set, func(i int32) bool { return opposite(f, faces[i]) })
	}
	n := 0
	for i := range keep {
		if keep[i] {
			s.Boundary[n], s.part[n] = s.Boundary[i], s.part[i]
			n++
		}
	}
	s.Boundary, s.part = s.Boundary[:n], s.part[:n]
}

// closeGaps welds the ends of open edges that differ by rounding, as far as six digits. The nearest go first, so that
// small features are kept.
func (s *surface) closeGaps() {
	b := boxOf(s.Vertices...)
	for _, share := range []float64{1e-12, 1e-9, 2e-7, 2e-6, 2e-5} {
		edges, open := edgesOf(s.Boundary), make([]bool, len(s.Vertices))
		for set := range alike(edges, len(s.Vertices)) {
			if e := edges[set[0]]; len(set)%2 == 1 {
				open[e[0]], open[e[1]] = true, true
			}
		}
		if !slices.Contains(open, true) {
			return
		}
		size := norm(minus(b.High, b.Low))
		same, _ := weld(s.Vertices, open, min(share*max(size, norm(b.Low), norm(b.High)), 1e-3*size))
		for i, f := range s.Boundary {
			s.Boundary[i] = shapes.Facet{same[f[0]], same[f[1]], same[f[2]]}
		}
		s.dropRepeats()
	}
}

// flipSlivers removes triangles whose vertices are in line, which have no normal. The triangle across the long edge is split
// at the middle vertex, so the surface stays closed.
func (s *surface) flipSlivers() {
	distance := rounding(s.Vertices)
	// longEdge returns the index of a sliver's longest edge, or none for another triangle.
	longEdge := func(f shapes.Facet) int32 {
		var lengths [3]float64
		for k := range lengths {
			lengths[k] = norm(minus(s.Vertices[f[k]], s.Vertices[f[(k+1)%3]]))
		}
		if longest := slices.Max(lengths[:]); norm(normal(&s.Shape, f)) <= distance*longest {
			return int32(slices.Index(lengths[:], longest))
		}
		return none
	}
	const passes = 32 // Slivers may lie side by side, and the outermost goes first.
	for range passes {
		if !slices.ContainsFunc(s.Boundary, func(f shapes.Facet) bool { return longEdge(f) != none }) {
			return
		}
		flipped := make([]bool, len(s.Boundary))
		for set := range alike(edgesOf(s.Boundary), len(s.Vertices)) {
			for side := 0; side < 2 && len(set) == 2; side++ {
				i, k, j, l := set[side]/3, set[side]%3, set[1-side]/3, set[1-side]%3
				f, g := s.Boundary[i], s.Boundary[j]
				if !flipped[i] && !flipped[j] && longEdge(f) == k && (longEdge(g) == none || longEdge(g) == l) {
					middle, apex := f[(k+2)%3], g[(l+2)%3]
					s.Boundary[i], s.Boundary[j] = shapes.Facet{middle, f[k], apex}, shapes.Facet{f[(k+1)%3], middle, apex}
					s.part[i], flipped[i], flipped[j] = s.part[j], true, true
				}
			}
		}
		s.dropRepeats()
	}
}
