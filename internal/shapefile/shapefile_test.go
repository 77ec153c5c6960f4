package shapefile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/shapes"
)

// volume takes the divergence theorem about a point off every face, so that a missing or reversed facet shows.
func volume(s *shapes.Shape, facets []shapes.Facet) (v float64) {
	for _, f := range facets {
		v += dot(normal(s, f), minus(s.Vertices[f[0]], vector{-0.3, -0.7, -1.1})) / float64(s.Dimension*(s.Dimension-1))
	}
	return v
}

// measures gives the volume of the whole and of each region, and the area of each surface.
func measures(s *shapes.Shape) map[string]float64 {
	m := map[string]float64{"": volume(s, s.Boundary)}
	for _, g := range s.Groups {
		if g.Dimension == s.Dimension {
			m[g.Name] = volume(s, g.Facets)
			continue
		}
		for _, f := range g.Facets {
			m[g.Name] += norm(normal(s, f)) / float64(s.Dimension-1)
		}
	}
	return m
}

func fixture(t testing.TB, name string) []byte {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return text
}

func refused(t *testing.T, err error, words string) {
	t.Helper()
	require.ErrorAs(t, err, new(*pde.InputError))
	assert.ErrorContains(t, err, words)
}

func TestGmshMeshesGiveTheirRegionsAndSurfaces(t *testing.T) {
	plate := map[string]float64{"": 7, "core": 1, "whole_plate": 7, "curve_7": 2}
	sector := 3 * math.Sin(math.Pi/12) // Of six chords. The corners alone would give 0.75.
	for name, want := range map[string]map[string]float64{
		"plate-4.msh": plate, "plate-4.2.msh": plate, "plate-4-binary.msh": plate, "plate-2.msh": plate, "plate-2-binary.msh": plate, "plate-partitioned.msh": plate,
		"half-cylinder.msh": {"": 2 * sector, "swept": sector, "free": sector, "base": 2 * sector},
		"hollow.msh":        {"": 26, "skin": 60, "inlet": 9},
		"abutting.msh":      {"": 12},
	} {
		text := fixture(t, name)
		if bytes.IndexByte(text, 0) < 0 {
			text = append([]byte("\ufeff"), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))...)
		}
		s, err := Parse("copy", text)
		require.NoError(t, err, name)
		assert.InDeltaMapValues(t, want, measures(s), map[bool]float64{true: 5e-3, false: 1e-12}[name == "half-cylinder.msh"], name)
	}
}

func TestBadMeshesAreRefused(t *testing.T) {
	plate := string(fixture(t, "plate-4.msh"))
	for words, text := range map[string]string{
		"lies within another":       string(fixture(t, "nested.msh")),
		"overlap or touch at (3, ":  string(fixture(t, "overlapping.msh")),
		"only their surfaces":       string(fixture(t, "filled.msh")),
		"cut short":                 plate[:len(plate)-100],
		"line 2: the format is 4;":  strings.Replace(plate, "4.1", "4", 1),
		"no triangles or other":     plate[:strings.Index(plate, "$Elements")],
		"not a mesh from gmsh":      `(0 "Fluent")`,
		"node 9, which the file la": "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Elements\n1\n1 2 0 9 9 9\n$EndElements\n",
	} {
		_, err := Parse("part.msh", []byte(text))
		refused(t, err, words)
	}
}

func TestOutlinesAreReadHoweverTheyAreSaved(t *testing.T) {
	for _, text := range []string{
		"x,y\n0,0\n2,0\n2,1.5\n",
		"0,0\n2,1.5\n2,0\n0,0\n",
		"A wedge\n\n 0 0\n 2 0\n 2 0\n 2 1.5\n 1e-16 0\n",
		"0;0\n2;0\n2;1,5\n",
		"id,Y (m),X (m)\n1,0,0\n2,0,2\n3,1.5,2\n",
		"east\tnorth\tlayer\n0\t0\t1\n2\t0\t1\n2\t1.5\t1\n",
	} {
		s, err := Parse("outline.csv", []byte(text))
		require.NoError(t, err, text)
		assert.ElementsMatch(t, []vector{{0, 0}, {2, 0}, {2, 1.5}}, s.Vertices, text)
		assert.InDelta(t, 1.5, volume(s, s.Boundary), 1e-14, text)
	}
	for words, text := range map[string]string{"line 3: z changes": "1,0,0\n2,2,0\n3,2,1\n", "line 1: \"0,O\"": "0,O\n2,0\n2,1\n0,1\n", "line 1: \",0\"": ",0\n2,0\n2,1\n0,1\n"} {
		_, err := Parse("outline.csv", []byte(text))
		refused(t, err, words)
	}
}

func TestBadPolygonsAreRefusedWithThePlace(t *testing.T) {
	for words, points := range map[string][][2]float64{
		"itself at (0.5, 0.5)": {{0, 0}, {1, 1}, {1, 0}, {0, 1}},
		"itself at (1, 1)":     {{0, 0}, {1, 1}, {2, 2}, {2, 0}, {1, 1}, {0, 2}},
		"itself at (1, 0)":     {{0, 0}, {1, 0}, {2, 0}},
		"three different":      {{0, 0}, {1, 0}, {0, 0}},
		"corner 2":             {{0, 0}, {math.NaN(), 0}, {0, 1}},
	} {
		_, err := Polygon(points)
		refused(t, err, words)
	}
}

type triangle = [3]vector

func cube(low vector, side float64) (triangles []triangle) {
	corners := []vector{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}}
	for _, f := range kindOf(5).faces {
		at := func(k int) vector { return along(low, side, corners[f[k]]) }
		triangles = append(triangles, triangle{at(0), at(1), at(2)}, triangle{at(0), at(2), at(3)})
	}
	return triangles
}

func textSTL(name string, triangles []triangle) string {
	text := "solid " + name + "\n"
	for _, corners := range triangles {
		text += " facet normal -1.#IND 0 0\n  outer loop\n"
		for _, p := range corners {
			text += fmt.Sprintf("   vertex %e %e %e\n", p[0], p[1], p[2])
		}
		text += "  endloop\n endfacet\n"
	}
	return text + "endsolid " + name + "\n"
}

func binarySTL(triangles []triangle) []byte {
	text := binary.LittleEndian.AppendUint32(fmt.Appendf(nil, "%-80s", "solid vertex"), uint32(len(triangles)))
	for _, corners := range triangles {
		text = append(text, make([]byte, 12)...)
		for k := range 9 {
			text = binary.LittleEndian.AppendUint32(text, math.Float32bits(float32(corners[k/3][k%3])))
		}
		text = append(text, 0, 0)
	}
	return text
}

func TestFlawedSurfacesAreMended(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		// An island in a cavity.
		triangles := slices.Concat(cube(vector{}, 5), cube(vector{1, 1, 1}, 3), cube(vector{2, 2, 2}, 1))
		for k := range 3 { // A vertex amid an edge, with a sliver to close the gap.
			i := 12*k + random.IntN(12)
			a, b, c := triangles[i][0], triangles[i][1], triangles[i][2]
			middle := along(a, 0.5, minus(b, a))
			triangles[i] = triangle{a, middle, c}
			triangles = append(triangles, triangle{middle, b, c}, triangle{a, b, middle})
		}
		for i := range triangles {
			if random.IntN(2) == 0 {
				slices.Reverse(triangles[i][:])
			}
		}
		triangles = append(triangles, triangles[7], triangle{{}, {}, {5, 5, 5}})
		triangles[30][0][1] += 1e-6
		random.Shuffle(len(triangles), func(i, j int) { triangles[i], triangles[j] = triangles[j], triangles[i] })
		for _, text := range [][]byte{binarySTL(triangles), []byte(strings.ToUpper(textSTL("", triangles)))} {
			s, err := Parse("copy", text)
			require.NoError(t, err)
			assert.InDelta(t, 125-27+1, volume(s, s.Boundary), 1e-4)
			assert.False(t, slices.ContainsFunc(s.Boundary, func(f shapes.Facet) bool { return norm(normal(s, f)) == 0 }))
		}
	}
}

func TestNamedSolidsAreSurfaces(t *testing.T) {
	triangles := cube(vector{}, 2)
	s, err := Parse("duct.stl", []byte(textSTL("inlet", triangles[:2])+textSTL("side walls", triangles[2:])))
	require.NoError(t, err)
	assert.InDeltaMapValues(t, map[string]float64{"": 8, "inlet": 4, "side_walls": 20}, measures(s), 1e-12)
}

func TestSinglePrecisionGivesTheNumbersThatWereDrawn(t *testing.T) {
	s, err := Parse("cube.stl", binarySTL(cube(vector{}, 0.1)))
	require.NoError(t, err)
	assert.Contains(t, s.Vertices, vector{0.1, 0.1, 0.1})
}

func TestBadSurfacesAreRefusedWithThePlace(t *testing.T) {
	unit, dented := cube(vector{}, 1), cube(vector{}, 1)
	for i := range dented { // One corner is pushed through the floor.
		if k := slices.Index(dented[i][:], vector{1, 1, 1}); k >= 0 {
			dented[i][k] = vector{0.7, 0.4, -1}
		}
	}
	for words, text := range map[string][]byte{
		"crosses itself at (0.35, 0.7, 0)":                 binarySTL(dented),
		"not closed: the edge from (0, 0, 0) to (1, 1, 0)": binarySTL(unit[1:]),
		"overlap or touch at":                              binarySTL(slices.Concat(unit, cube(vector{0.5, 0.5, 0.5}, 1))),
		"announces 12 triangles and holds 11":              binarySTL(unit)[:680],
		"line 4: expected a number":                        []byte(strings.Replace(textSTL("", unit), "0.0", "O.0", 1)),
		"no triangles":                                     nil,
	} {
		_, err := Parse("part.stl", text)
		refused(t, err, words)
	}
}

// FuzzParse checks that whatever is accepted is closed.
func FuzzParse(f *testing.F) {
	for _, name := range []string{"plate-4.msh", "plate-2.msh", "plate-2-binary.msh", "half-cylinder.msh", "hollow.msh", "plate-partitioned.msh"} {
		f.Add(fixture(f, name))
	}
	f.Add(binarySTL(cube(vector{}, 1)))
	f.Add([]byte(textSTL("a", cube(vector{}, 1))))
	f.Add([]byte("0,0\n2,0\n2,1\n1,0.5\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := Parse("file", text)
		if err != nil {
			require.ErrorAs(t, err, new(*pde.InputError))
			return
		}
		require.NotEmpty(t, s.Boundary)
		net := map[[2]int32]int{}
		for _, f := range s.Boundary {
			for k := range 3 {
				if s.Dimension == 3 {
					net[[2]int32{f[k], f[(k+1)%3]}]++
					net[[2]int32{f[(k+1)%3], f[k]}]--
				} else if k < 2 {
					net[[2]int32{f[k]}] += 2*k - 1
				}
			}
		}
		for _, n := range net {
			require.Zero(t, n)
		}
	})
}
