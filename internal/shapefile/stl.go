package shapefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/gopinn/gopinn/pde/shapes"
)

// A binary STL file has 80 free bytes and a count, then for each triangle a normal, three vertices and two spare bytes.
const stlHeader, stlTriangle = 84, 50

// stl gathers triangles. Their normals are not read, since the surface itself shows which side is outside.
type stl struct {
	surface
	index map[vector]int32
}

func (s *stl) add(corners [3]vector, part int32) {
	var f shapes.Facet
	for k, p := range corners {
		v, seen := s.index[p]
		if !seen {
			v = int32(len(s.Vertices))
			s.index[p], s.Vertices = v, append(s.Vertices, p)
		}
		f[k] = v
	}
	s.Boundary, s.part = append(s.Boundary, f), append(s.part, part)
}

// isBinarySTL goes by the length, since the free bytes may begin with "solid" as a text file does.
func isBinarySTL(text []byte) bool {
	return len(text) > stlHeader && int64(len(text)) == stlHeader+stlTriangle*int64(binary.LittleEndian.Uint32(text[80:]))
}

func readBinarySTL(text []byte) (*shapes.Shape, error) {
	if len(text) < stlHeader {
		return nil, errors.New("the file is too short for an STL file; export it again")
	}
	count, held := int64(binary.LittleEndian.Uint32(text[80:])), int64(len(text)-stlHeader)/stlTriangle
	switch {
	case count > held:
		return nil, fmt.Errorf("the file is cut short or is not an STL file: it announces %d triangles and holds %d; export it again", count, held)
	case count == 0: // Some programs leave it unset.
		count = held
	}
	if count > MaxFacets {
		return nil, tooManyFacets()
	}
	s := stl{index: make(map[vector]int32, count/2)}
	for i := range count {
		var corners [3]vector
		for k := range 9 {
			corners[k/3][k%3] = float64(math.Float32frombits(binary.LittleEndian.Uint32(text[stlHeader+stlTriangle*i+12+4*int64(k):])))
		}
		if !usable(corners[0]) || !usable(corners[1]) || !usable(corners[2]) {
			return nil, fmt.Errorf("triangle %d has a vertex that is not finite; export the file again", i+1)
		}
		s.add(corners, 0)
	}
	// A wall drawn at 0.1 is then where "x = 0.1" says, and not at 0.10000000149.
	for i, p := range s.Vertices {
		for k, x := range p {
			s.Vertices[i][k], _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', -1, 32), 64)
		}
	}
	return s.solid()
}

func readTextSTL(text []byte) (*shapes.Shape, error) {
	s, in := stl{index: map[vector]int32{}}, scanner{text: text}
	var names []string
	var corners []vector
	parts, part := map[string]int32{}, int32(0)
	for word := in.word(); len(word) > 0 && in.err == nil; word = in.word() {
		is := func(keyword string) bool { return len(word) == len(keyword) && bytes.EqualFold(word, []byte(keyword)) }
		switch {
		case is("vertex"):
			corners = append(corners, in.point())
		case is("endloop"):
			if len(corners) != 3 {
				in.fail("a facet has %d vertices, and must have three", len(corners))
			} else if s.add([3]vector(corners), part); len(s.Boundary) > MaxFacets {
				return nil, tooManyFacets()
			}
			corners = corners[:0]
		case is("solid"):
			name := identifier(string(in.line()))
			if _, seen := parts[name]; !seen {
				parts[name], names = int32(len(names)), append(names, name)
			}
			part = parts[name]
		case is("endsolid"):
			in.line()
		}
	}
	if in.err != nil {
		return nil, in.err
	}
	if len(corners) > 0 {
		return nil, errors.New("the file is cut short within a facet; export it again")
	}
	for i, name := range names {
		if name != "" && len(names) > 1 {
			s.groups = append(s.groups, group{name, 2, []int32{int32(i)}})
		}
	}
	return s.solid()
}
