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
}

// findContact tries all pairs of edges, or the pairs of triangles that lie in different shells.
func findContact(s *shapes.Shape, t *tree, shell []int32) (c contact, found bool) {
	distance := rounding(s.Vertices)
	for i, f := range s.Boundary {
		t.near(new(facetBox(s, f).grown(distance)), func(j int32) bool {
			if j <= int32(i) {
				return true
			}
			c.f, c.g = f, s.Boundary[j]
			if s.Dimension == 2 {
				c.at, found = edgesMeet(s, f, c.g, distance)
			} else if shell[i] != shell[j] {
				if c.at, found = pierces(s, f, c.g, distance); !found {
					c.at, found = pierces(s, c.g, f, distance)
				}
			}
			return !found
		})
		if found {
			break
		}
	}
	return c, found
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

// pierces finds where an edge of f reaches the triangle g from outside its plane.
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
	t.near(&box{p, vector{math.Inf(1), p[1], p[2]}}, func(j int32) bool {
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
