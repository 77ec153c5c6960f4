package shapes

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
)

// Surface is the boundary of a shape or of a region, or a named part of one. It does not change once made, and is safe for
// concurrent use.
type Surface struct {
	Name      string // As in "part" or "part.inlet".
	Dimension int    // Of the space that it lies in.
	Closed    bool   // It has an inside.
	Vertices  []Vector
	Facets    []Facet
	Bounds    Bounds
	ID        [16]byte // Equal for equal surfaces.

	normals []Vector
	tree    func() *tree
	edges   func() *edges
}

// Surfaces returns the shape's boundary under a name, and then its groups.
func (s *Shape) Surfaces(name string) []*Surface {
	vertices := s.squared()
	all := []*Surface{newSurface(name, s.Dimension, true, vertices, s.Boundary)}
	for _, g := range s.Groups {
		all = append(all, newSurface(name+"."+g.Name, s.Dimension, g.Dimension == s.Dimension, vertices, g.Facets))
	}
	return all
}

func newSurface(name string, dimension int, closed bool, vertices []Vector, facets []Facet) *Surface {
	s := &Surface{Name: name, Dimension: dimension, Closed: closed, Facets: make([]Facet, len(facets))}
	index := map[int32]int32{}
	for i, f := range facets {
		for k, v := range f[:dimension] {
			own, known := index[v]
			if !known {
				own = int32(len(s.Vertices))
				index[v], s.Vertices = own, append(s.Vertices, vertices[v])
			}
			s.Facets[i][k] = own
		}
	}
	s.complete()
	return s
}

func (s *Surface) complete() {
	text, _ := s.MarshalJSON() // It cannot fail.
	sum := sha256.Sum256(text)
	s.ID, s.Bounds = [16]byte(sum[:16]), Polygon(s.Vertices).Bounds()
	for i := range s.Facets {
		c := s.corners(i)
		across := c[2].Minus(c[0])
		if s.Dimension == 2 {
			across = Vector{2: 1}
		}
		s.normals = append(s.normals, c[1].Minus(c[0]).Cross(across).Unit())
	}
	s.tree, s.edges = sync.OnceValue(s.newTree), sync.OnceValue(s.newEdges)
}

// Size returns the length of the diagonal of its bounds.
func (s *Surface) Size() float64 { return s.Bounds.High.Minus(s.Bounds.Low).Length() }

// Conforms says that two surfaces come from one mesh, so that they meet only in whole facets and their edges.
func (s *Surface) Conforms(other *Surface) bool {
	own, _, _ := strings.Cut(s.Name, ".")
	others, _, _ := strings.Cut(other.Name, ".")
	return own == others
}

func (s *Surface) corners(facet int) [3]Vector {
	f := s.Facets[facet]
	return [3]Vector{s.Vertices[f[0]], s.Vertices[f[1]], s.Vertices[f[2]]}
}

// Polygon returns a facet's corners.
func (s *Surface) Polygon(facet int) Polygon {
	corners := s.corners(facet)
	return corners[:s.Dimension]
}

// Normal returns a facet's outward unit normal.
func (s *Surface) Normal(facet int) Vector { return s.normals[facet] }

// Measures returns the surface's length or area, and the area or volume that it encloses.
func (s *Surface) Measures() (own, enclosed float64) {
	for i := range s.Facets {
		p := s.Polygon(i)
		own += p.Measure()
		enclosed += p.Measure() * p[0].Minus(s.Bounds.Low).Dot(s.Normal(i)) / float64(s.Dimension)
	}
	return own, enclosed
}

// stored is a surface in JSON. Its arrays are little-endian, three to a vertex or a facet, since a text of numbers would
// be several times as long.
type stored struct {
	Name      string `json:"name"`
	Dimension int    `json:"dimension"`
	Closed    bool   `json:"closed"`
	Vertices  []byte `json:"vertices"`
	Facets    []byte `json:"facets"`
}

// MarshalJSON implements json.Marshaler.
func (s *Surface) MarshalJSON() ([]byte, error) {
	vertices, err := binary.Append(nil, binary.LittleEndian, s.Vertices)
	facets, alsoErr := binary.Append(nil, binary.LittleEndian, s.Facets)
	if err = errors.Join(err, alsoErr); err != nil {
		return nil, err
	}
	return json.Marshal(stored{s.Name, s.Dimension, s.Closed, vertices, facets})
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Surface) UnmarshalJSON(text []byte) error {
	var in stored
	if err := json.Unmarshal(text, &in); err != nil {
		return err
	}
	*s = Surface{Name: in.Name, Dimension: in.Dimension, Closed: in.Closed,
		Vertices: make([]Vector, len(in.Vertices)/binary.Size(Vector{})), Facets: make([]Facet, len(in.Facets)/binary.Size(Facet{}))}
	err := errors.Join(binary.Read(bytes.NewReader(in.Vertices), binary.LittleEndian, s.Vertices), binary.Read(bytes.NewReader(in.Facets), binary.LittleEndian, s.Facets))
	if err != nil || s.Dimension != 2 && s.Dimension != 3 || len(s.Facets) == 0 ||
		slices.ContainsFunc(s.Vertices, func(x Vector) bool { return !(x.Length() < math.Inf(1)) }) ||
		slices.ContainsFunc(s.Facets, func(f Facet) bool { return slices.Min(f[:]) < 0 || int(slices.Max(f[:])) >= len(s.Vertices) }) {
		return errors.New("a shape's facets do not fit its vertices")
	}
	s.complete()
	return nil
}
