package shapes

import (
	"cmp"
	"math"
	"slices"
)

// edges says how facets are joined. Side k of a triangle runs from its corner k to the next, and that of an edge is its end k.
type edges struct {
	beyond [][3]int32 // By facet and side: the facet there, or -1 if there is not just one.
	sharp  [][3]bool
}

// Side returns the ends of a triangle's side, or an end of an edge.
func (s *Surface) Side(facet, k int) Polygon {
	f := s.Facets[facet]
	if s.Dimension == 2 {
		return Polygon{s.Vertices[f[k]]}
	}
	return Polygon{s.Vertices[f[k]], s.Vertices[f[(k+1)%3]]}
}

// Beyond returns the facet across a side of another, or -1 if the surface ends there. It also says whether the side is
// sharp: a true corner or edge, and no mere joint of the facets that stand for a curve.
func (s *Surface) Beyond(facet, k int) (other int, sharp bool) {
	e := s.edges()
	return int(e.beyond[facet][k]), e.sharp[facet][k]
}

func (s *Surface) newEdges() *edges {
	type side struct {
		ends     uint64
		facet, k int32
	}
	sides := make([]side, 0, s.Dimension*len(s.Facets))
	for i, f := range s.Facets {
		for k, a := range f[:s.Dimension] {
			b := a
			if s.Dimension == 3 {
				b = f[(k+1)%3]
			}
			sides = append(sides, side{uint64(min(a, b))<<32 | uint64(max(a, b)), int32(i), int32(k)})
		}
	}
	slices.SortFunc(sides, func(a, b side) int { return cmp.Compare(a.ends, b.ends) })
	e := &edges{slices.Repeat([][3]int32{{-1, -1, -1}}, len(s.Facets)), make([][3]bool, len(s.Facets))}
	for from, to := 0, 0; from < len(sides); from = to {
		for to < len(sides) && sides[to].ends == sides[from].ends {
			to++
		}
		if to-from == 2 {
			a, b := sides[from], sides[from+1]
			e.beyond[a.facet][a.k], e.beyond[b.facet][b.k] = b.facet, a.facet
		}
	}
	for i := range s.Facets {
		for k := range s.Dimension {
			e.sharp[i][k] = e.beyond[i][k] < 0 || s.sharp(e, i, int(e.beyond[i][k]))
		}
	}
	return e
}

// turn returns the angle between two facets' normals. The facets of an open surface may face either way.
func (s *Surface) turn(a, b int) float64 {
	cosine := s.Normal(a).Dot(s.Normal(b))
	if !s.Closed {
		cosine = math.Abs(cosine)
	}
	return math.Atan2(s.Normal(a).Cross(s.Normal(b)).Length(), cosine)
}

// sharp judges the joint of two facets. In two dimensions a slight turn between long straight lines counts too, as it
// does in a regular polygon of up to 30 sides.
func (s *Surface) sharp(e *edges, a, b int) bool {
	const sharpTurn, sharpFold, straight, leastKink = 25 * math.Pi / 180, 35 * math.Pi / 180, 1e-6, 0.015
	turn := s.turn(a, b)
	if s.Dimension == 3 {
		return turn > sharpFold
	}
	// line returns the length of the straight line that goes on from a facet, away from another.
	line := func(facet, from int) (length float64) {
		for first := facet; facet >= 0 && s.turn(first, facet) < straight; {
			next := int(e.beyond[facet][0])
			if next == from {
				next = int(e.beyond[facet][1])
			}
			if length, facet, from = length+s.Polygon(facet).Measure(), next, facet; facet == first {
				break
			}
		}
		return length
	}
	return turn > sharpTurn || turn > straight && turn*min(line(a, b), line(b, a)) > leastKink*s.Size()
}
