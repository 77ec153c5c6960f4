package shapefile

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gopinn/gopinn/internal/table"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/shapes"
)

// The limits on a shape.
const (
	MaxBytes    = 128 << 20 // The whole file.
	MaxElements = 4_000_000 // Of a mesh, each counted once for each of its groups.
	MaxFacets   = 1_000_000 // The edges or triangles of the boundary.
	maxPosition = 1e50      // Products of several coordinates stay finite.
)

// Parse reads a file's bytes, whose format it tells from their content, so that a copy may have any name.
// Every fault is a [pde.InputError] that calls the file by name.
func Parse(name string, text []byte) (*shapes.Shape, error) {
	return ParseIn(name, text, func(*table.Table) {})
}

// ParseIn is Parse with a function that brings the columns of an outline to the problem's units.
func ParseIn(name string, text []byte, convert func(*table.Table)) (*shapes.Shape, error) {
	shape, err := parse(name, text, convert)
	if _, named := errors.AsType[*pde.InputError](err); err != nil && !named {
		return nil, pde.Invalid("%s: %v", name, err)
	}
	return shape, err
}

func parse(name string, text []byte, convert func(*table.Table)) (*shapes.Shape, error) {
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("the file is past the limit of %d MiB; %s", MaxBytes>>20, coarsen)
	}
	if isBinarySTL(text) {
		return readBinarySTL(text)
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, err
	}
	head := bytes.ToLower(bytes.TrimSpace(decoded[:min(len(decoded), 4096)]))
	switch extension := strings.ToLower(filepath.Ext(name)); {
	case bytes.Contains(head, []byte("$meshformat")):
		return readGmsh(decoded)
	case extension == ".stl" && bytes.IndexByte(decoded, 0) >= 0:
		return readBinarySTL(text)
	case extension == ".stl", bytes.HasPrefix(head, []byte("solid")) && bytes.Contains(head, []byte("vertex")):
		return readTextSTL(decoded)
	case extension == ".msh":
		return nil, errors.New("the file has no $MeshFormat, so it is not a mesh from gmsh; " + saveAs)
	case unmeshed[extension]:
		return nil, fmt.Errorf("a %s file cannot be read; open it in gmsh, mesh it and save it as .msh, or export it as STL", extension)
	}
	return readOutline(name, text, convert)
}

var unmeshed = map[string]bool{
	".geo": true, ".step": true, ".stp": true, ".iges": true, ".igs": true, ".brep": true, ".dxf": true, ".svg": true,
	".obj": true, ".ply": true, ".off": true, ".3mf": true, ".vtk": true, ".vtu": true, ".inp": true, ".unv": true,
}

const (
	coarsen = "save it with larger elements, since only its boundary is used"
	saveAs  = "save it from gmsh in format 4.1 or 2.2"
)

func tooManyFacets() error {
	return fmt.Errorf("the boundary is past the limit of %d edges or triangles; save it with fewer", MaxFacets)
}

// compact keeps only the vertices that some facet uses, in the order of their first use.
func compact(s *shapes.Shape) *shapes.Shape {
	index, old := make([]int32, len(s.Vertices)), s.Vertices
	s.Vertices = nil
	renumber := func(facets []shapes.Facet) {
		for i := range facets {
			for k, v := range facets[i][:s.Dimension] {
				if index[v] == 0 {
					s.Vertices = append(s.Vertices, old[v])
					index[v] = int32(len(s.Vertices))
				}
				facets[i][k] = index[v] - 1
			}
		}
	}
	renumber(s.Boundary)
	for _, g := range s.Groups {
		renumber(g.Facets)
	}
	return s
}

// identifier makes a group's name one that an expression can hold.
func identifier(name string) string {
	return strings.Trim(notInName.ReplaceAllString(name, "_"), "_")
}

var notInName = regexp.MustCompile(`[^\pL\pN_]+`)
