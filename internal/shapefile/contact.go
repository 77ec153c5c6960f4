package shapefile

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/shapes"
)

// contact is a place where two facets cross or touch, other than at a vertex of both.
type contact struct {
	f, g shapes.Facet
	at   vector
	own  bool // They are triangles of one shell.
}

// familiesOf numbers the sets of facets that are not tried against each other. An edge is alone in its own. Triangles
// share one with those of their shell that face much the same way: a shell cannot cross itself in those alone.
func familiesOf(s *shapes.Shape, shell []int32) []int32 {
	families := make([]int32, len(s.Boundary))
	for i, f := range s.Boundary {
		if families[i] = int32(i); s.Dimension == 3 {
			families[i] = shell[i]
			for _, part := range shapes.Vector(normal(s, f)).Unit() {
				families[i] = 3*families[i] + 1 + int32(math.Round(1.4*part))
			}
		}
	}
	return families
}

// findContact returns the first contact, and the tree of the facets. Those of one shell must cross by more than the six
// digits of a file could cause, since slivers touch their neighbours.
func findContact(s *shapes.Shape, shell []int32) (c contact, found bool, t tree) {
	families, distance, whole := familiesOf(s, shell), rounding(s.Vertices), boxOf(s.Vertices...)
	depth := 1e-5 * max(norm(whole.Low), norm(whole.High))
	t = facetTree(s, families)
	for i := 0; i < len(s.Boundary) && !found; i++ {
		f := s.Boundary[i]
		t.near(new(facetBox(s, f).Grown(distance)), families[i], func(j int32) bool {
			if j <= int32(i) {
				return true
			}
			if c.f, c.g = f, s.Boundary[j]; s.Dimension == 2 {
				c.at, found = edgesMeet(s, f, c.g, distance)
				return !found
			}
			reach := distance
			if c.own = shell[i] == shell[j]; c.own {
				reach = -depth
			}
			if c.at, found = pierces(s, f, c.g, reach); !found {
				c.at, found = pierces(s, c.g, f, reach)
			}
			return !found
		})
	}
	return c, found, t
}

func edgesMeet(s *shapes.Shape, f, g shapes.Facet, distance float64) (vector, bool) {
	var height [2][2]float64 // Of each edge's ends, above the other.
	for i, pair := range [2][2]shapes.Facet{{f, g}, {g, f}} {
		a, edge := s.Vertices[pair[1][0]], minus(s.Vertices[pair[1][1]], s.Vertices[pair[1][0]])
		length := norm(edge)
		for k, v := range pair[0][:2] {
			if v == pair[1][0] || v == pair[1][1] {
				continue
			}
			p := minus(s.Vertices[v], a)
			height[i][k] = cross(edge, p)[2] / length
			if on := dot(edge, p) / length; math.Abs(height[i][k]) <= distance {
				if on >= -distance && on <= length+distance {
					return s.Vertices[v], true
				}
				height[i][k] = 0
			}
		}
	}
	a, b := s.Vertices[f[0]], s.Vertices[f[1]]
	return along(a, height[0][0]/(height[0][0]-height[0][1]), minus(b, a)), height[0][0]*height[0][1] < 0 && height[1][0]*height[1][1] < 0
}

// pierces finds where an edge of f comes within a distance of the triangle g, from outside its plane. With a negative
// distance it must pass through g, and so far within its sides.
func pierces(s *shapes.Shape, f, g shapes.Facet, distance float64) (vector, bool) {
	n := normal(s, g)
	n = along(vector{}, 1/norm(n), n)
	for k := range 3 {
		if slices.Contains(g[:], f[k]) || slices.Contains(g[:], f[(k+1)%3]) {
			continue
		}
		a, b := s.Vertices[f[k]], s.Vertices[f[(k+1)%3]]
		ha, hb := dot(n, minus(a, s.Vertices[g[0]])), dot(n, minus(b, s.Vertices[g[0]]))
		if min(ha, hb) > distance || max(ha, hb) < -distance || math.Abs(ha-hb) <= 2*distance {
			continue
		}
		p, inside := along(a, min(max(ha/(ha-hb), 0), 1), minus(b, a)), true
		for j := range 3 {
			edge := minus(s.Vertices[g[(j+1)%3]], s.Vertices[g[j]])
			inside = inside && dot(n, cross(edge, minus(p, s.Vertices[g[j]]))) >= -distance*norm(edge)
		}
		if inside {
			return p, true
		}
	}
	return vector{}, false
}

// enclosed reports whether a facet lies within an odd number of other shells. It counts their crossings of a ray along x,
// from a point of the facet that is in line with no vertex or edge but by chance.
func enclosed(s *shapes.Shape, t *tree, shell []int32, facet int32) bool {
	f := s.Boundary[facet]
	p := along(s.Vertices[f[0]], 1/math.Pi, minus(s.Vertices[f[1]], s.Vertices[f[0]]))
	p = along(p, 1/math.E, minus(s.Vertices[f[s.Dimension-1]], s.Vertices[f[0]]))
	odd := false
	t.near(&box{Low: p, High: vector{math.Inf(1), p[1], p[2]}}, math.MaxInt32, func(j int32) bool {
		g := s.Boundary[j]
		n := normal(s, g)
		hit := shell[j] != shell[facet] && n[0]*dot(n, minus(s.Vertices[g[0]], p)) > 0
		for k := 0; k < 3 && s.Dimension == 3; k++ {
			hit = hit && n[0]*cross(minus(s.Vertices[g[k]], p), minus(s.Vertices[g[(k+1)%3]], p))[0] > 0
		}
		odd = odd != hit
		return true
	})
	return odd
}
