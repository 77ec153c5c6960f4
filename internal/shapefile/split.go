package shapefile

import (
	"slices"

	"github.com/gopinn/gopinn/pde/shapes"
)

// splitter parts faces into facets, in the same way from either side. They pass through the nodes of curved edges.
type splitter struct {
	*mesh
	curved  map[[2]int32][]int32 // The nodes within each edge that is not straight, from its lower end.
	centres map[face]int32
}

func (m *mesh) newSplitter() *splitter {
	s := &splitter{m, map[[2]int32][]int32{}, map[face]int32{}}
	distance := rounding(m.vertices)
	for _, e := range m.elements {
		for k := 0; k < len(e.edges) && e.order > 1; k++ {
			nodes := m.nodes[e.first:]
			a, b, within := nodes[e.edges[k][0]], nodes[e.edges[k][1]], nodes[e.corners+k*(e.order-1):][:e.order-1]
			chord := minus(m.vertices[b], m.vertices[a])
			off := func(v int32) bool {
				return norm(cross(chord, minus(m.vertices[v], m.vertices[a]))) > distance*norm(chord)
			}
			if slices.ContainsFunc(within, off) {
				s.curved[[2]int32{min(a, b), max(a, b)}] = directed(within, a, b)
			}
		}
	}
	return s
}

func directed(within []int32, a, b int32) []int32 {
	if a > b {
		within = slices.Clone(within)
		slices.Reverse(within)
	}
	return within
}

func (s *splitter) within(a, b int32) []int32 {
	return directed(s.curved[[2]int32{min(a, b), max(a, b)}], a, b)
}

// facets appends those of a face.
func (s *splitter) facets(to []shapes.Facet, f face) []shapes.Facet {
	corners := f.corners()
	if len(corners) == 2 {
		from := f[0]
		for _, v := range s.within(f[0], f[1]) {
			to, from = append(to, shapes.Facet{from, v}), v
		}
		return append(to, shapes.Facet{from, f[1]})
	}
	var loop []int32
	for k, v := range corners {
		loop = append(append(loop, v), s.within(v, corners[(k+1)%len(corners)])...)
	}
	n := len(loop)
	if n == len(corners) {
		k := s.diagonal(corners)
		for j := 2; j < n; j++ {
			to = append(to, shapes.Facet{loop[k], loop[(k+j-1)%n], loop[(k+j)%n]})
		}
		return to
	}
	centre := s.centre(f)
	for k, v := range loop {
		to = append(to, shapes.Facet{centre, v, loop[(k+1)%n]})
	}
	return to
}

// diagonal returns the corner at which to split a quadrangle: the lowest, unless that would leave a triangle folded or flat.
func (s *splitter) diagonal(corners []int32) int {
	k := slices.Index(corners, slices.Min(corners))
	if len(corners) == 4 {
		to := func(j int) vector { return minus(s.vertices[corners[(k+j)%4]], s.vertices[corners[k]]) }
		if a, b := cross(to(1), to(2)), cross(to(2), to(3)); dot(a, b) <= 1e-6*(dot(a, a)+dot(b, b)) {
			return (k + 1) % 4
		}
	}
	return k
}

// centre adds a vertex amid a curved face, where a quadratic surface through its edges has it.
func (s *splitter) centre(f face) int32 {
	if v, found := s.centres[f.key()]; found {
		return v
	}
	corners := f.corners()
	// The value at the centre of the shape function of an edge's midpoint.
	weight := map[int]float64{3: 4.0 / 9, 4: 0.5}[len(corners)]
	origin := s.vertices[f[0]]
	var offset vector
	for k, v := range corners {
		next := corners[(k+1)%len(corners)]
		a, within := s.vertices[v], s.within(v, next)
		offset = along(offset, 1/float64(len(corners)), minus(a, origin))
		bulge, parabola := vector{}, 0.0
		for j, node := range within {
			t := float64(j+1) / float64(len(within)+1)
			bulge, parabola = along(bulge, 1, along(minus(s.vertices[node], a), -t, minus(s.vertices[next], a))), parabola+4*t*(1-t)
		}
		if len(within) > 0 {
			offset = along(offset, weight/parabola, bulge)
		}
	}
	s.centres[f.key()], s.vertices = int32(len(s.vertices)), append(s.vertices, along(origin, 1, offset))
	return s.centres[f.key()]
}
