package shapefile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/pde/shapes"
)

// label names an entity or a physical group, whose tags are counted anew in each dimension.
type label struct{ dimension, tag int }

// gmsh reads the formats 2 and 4.1 of gmsh's manual.
type gmsh struct {
	scanner
	mesh
	embedding bool              // Format 4.2, of gmsh 5, lists the dimension and tag of what is embedded in each entity.
	legacy    bool              // Format 2.
	binary    binary.ByteOrder  // Nil in a text file.
	index     map[int]int32     // Of a node, by its tag.
	names     map[label]string  // Of physical groups.
	entities  map[label][]int   // The tags of each one's physical groups.
	members   map[label][]int32 // The elements of each physical group.
	counted   int
}

func readGmsh(text []byte) (*shapes.Shape, error) {
	g := gmsh{scanner: scanner{text: text}, names: map[label]string{}, entities: map[label][]int{}, members: map[label][]int32{}}
	for word := g.word(); len(word) > 0 && g.err == nil; word = g.word() {
		if name, ok := strings.CutPrefix(string(word), "$"); ok {
			g.section(name)
		}
	}
	if g.err != nil {
		return nil, g.err
	}
	g.nameGroups()
	return g.shape()
}

func (g *gmsh) section(name string) {
	g.line()
	switch end := "$End" + name; {
	case name == "MeshFormat":
		g.format()
	case name == "PhysicalNames":
		for n := g.count(g.decimal()); n > 0 && g.err == nil; n-- {
			at := label{g.decimal(), g.decimal()}
			g.names[at] = identifier(string(g.line()))
		}
	case g.legacy && (name == "Nodes" || name == "ParametricNodes"):
		g.legacyNodes(name == "ParametricNodes")
	case g.legacy && name == "Elements":
		g.legacyElements()
	case !g.legacy && (name == "Entities" || name == "PartitionedEntities"):
		g.readEntities(name == "PartitionedEntities")
	case name == "Nodes":
		g.readNodes()
	case name == "Elements":
		g.readElements()
	default:
		g.at += max(0, bytes.Index(g.text[g.at:], []byte(end)))
	}
	if word := g.word(); string(word) != "$End"+name {
		g.expected(fmt.Sprintf("%.40s", "$End"+name), word)
	}
	g.order = nil
}

func (g *gmsh) format() {
	version := string(g.word())
	g.legacy, g.embedding = version == "2" || strings.HasPrefix(version, "2."), version == "4.2"
	if !g.legacy && !g.embedding && version != "4.1" {
		g.fail("the format is %.10s; %s", version, saveAs)
	}
	isBinary := g.decimal() == 1
	g.wide = g.decimal() == 8
	if g.line(); isBinary {
		if g.binary = binary.LittleEndian; g.bytes(4)[0] == 0 { // The number 1.
			g.binary = binary.BigEndian
		}
	}
}

func (g *gmsh) ints() []int {
	list := make([]int, g.count(g.size()))
	for i := 0; i < len(list) && g.err == nil; i++ {
		list[i] = g.int()
	}
	return list
}

func (g *gmsh) skipFloats(n int) {
	for ; n > 0 && g.err == nil; n-- {
		g.float()
	}
}

func (g *gmsh) readEntities(partitioned bool) {
	if g.order = g.binary; partitioned {
		g.size()
		for ghosts := 2 * g.count(g.size()); ghosts > 0 && g.err == nil; ghosts-- {
			g.int()
		}
	}
	volumeOf := map[int]int{}
	for dimension, n := range [4]int{g.size(), g.size(), g.size(), g.size()} {
		for n = g.count(n); n > 0 && g.err == nil; n-- {
			entity, parent := label{dimension, g.int()}, dimension
			if partitioned {
				parent, _, _ = g.int(), g.int(), g.ints()
			}
			g.skipFloats(3 + 3*min(dimension, 1)) // A point, or a bounding box.
			// A border between partitions repeats the groups of what it parts.
			if groups := g.ints(); parent == dimension {
				g.entities[entity] = groups
			}
			if dimension == 0 {
				continue
			}
			for _, tag := range g.ints() {
				if surface := max(tag, -tag); dimension == 3 {
					g.divided = g.divided || volumeOf[surface] != 0 && volumeOf[surface] != entity.tag
					volumeOf[surface] = entity.tag
				}
			}
			if g.embedding {
				for words := 2 * g.count(g.size()); words > 0 && g.err == nil; words-- {
					g.int()
				}
			}
		}
	}
}

func (g *gmsh) addTag(tag, index int) {
	if g.index == nil {
		g.index = map[int]int32{}
	}
	if _, seen := g.index[tag]; seen {
		g.fail("two nodes have the number %d; %s", tag, saveAs)
	}
	g.index[tag] = int32(index)
}

func (g *gmsh) readNodes() {
	g.order = g.binary
	blocks, _, _, _ := g.count(g.size()), g.size(), g.size(), g.size()
	for ; blocks > 0 && g.err == nil; blocks-- {
		dimension, _, parametric, n := g.int(), g.int(), g.int(), g.count(g.size())
		for i := 0; i < n && g.err == nil; i++ {
			g.addTag(g.size(), len(g.vertices)+i)
		}
		for ; n > 0 && g.err == nil; n-- {
			g.vertices = append(g.vertices, g.point())
			g.skipFloats(parametric * dimension)
		}
	}
}

func (g *gmsh) readElements() {
	g.order = g.binary
	blocks, _, _, _ := g.count(g.size()), g.size(), g.size(), g.size()
	for ; blocks > 0 && g.err == nil; blocks-- {
		groups, k := g.entities[label{g.int(), g.int()}], g.kind(g.int())
		for n := g.count(g.size()); n > 0 && g.err == nil; n-- {
			g.size()
			g.element(k, groups, g.size)
		}
	}
}

func (g *gmsh) legacyCount() int {
	n := g.count(g.decimal())
	g.line()
	g.order = g.binary
	return n
}

func (g *gmsh) legacyNodes(parametric bool) {
	for n := g.legacyCount(); n > 0 && g.err == nil; n-- {
		g.addTag(g.int(), len(g.vertices))
		if g.vertices = append(g.vertices, g.point()); parametric {
			dimension, _ := g.int(), g.int()
			g.skipFloats(dimension % 3)
		}
	}
}

func (g *gmsh) legacyElements() {
	kinds := map[int]*kind{}
	var code, run, tags int // In a binary file, a run of elements shares its type and its number of tags.
	for n := g.legacyCount(); n > 0 && g.err == nil; n-- {
		if g.binary != nil && run <= 0 {
			code, run, tags = g.int(), g.int(), g.count(g.int())
		}
		run--
		if g.int(); g.binary == nil {
			code, tags = g.int(), g.count(g.int())
		}
		physical := 0
		for i := 0; i < tags && g.err == nil; i++ {
			if tag := g.int(); i == 0 {
				physical = tag
			}
		}
		if kinds[code] == nil {
			kinds[code] = g.kind(code)
		}
		g.element(kinds[code], []int{physical}, g.int)
	}
}

func (g *gmsh) kind(code int) *kind {
	k := kindOf(code)
	if k == nil {
		g.fail("elements of type %d cannot be read; mesh with triangles, quadrangles, tetrahedra, hexahedra, prisms or pyramids", code)
	}
	return k
}

// element reads an element's nodes. A group's tag is negative where it holds the element reversed, and 0 for none.
func (g *gmsh) element(k *kind, groups []int, tag func() int) {
	if g.err != nil {
		return
	}
	for _, group := range groups {
		if at := (label{k.dimension, max(group, -group)}); group != 0 {
			g.members[at] = append(g.members[at], int32(len(g.elements)))
		}
	}
	if g.counted += max(1, len(groups)); g.counted > MaxElements {
		g.fail("the mesh is past the limit of %d elements; %s", MaxElements, coarsen)
	}
	g.elements = append(g.elements, element{k, int32(len(g.nodes))})
	for range k.nodes {
		t := tag()
		v, found := g.index[t]
		if !found {
			g.fail("an element has the node %d, which the file lacks; %s", t, saveAs)
		}
		g.nodes = append(g.nodes, v)
	}
}

// nameGroups joins groups of one name and dimension, and calls one that has no name as gmsh's scripts do, as in surface_3.
func (g *gmsh) nameGroups() {
	type named struct {
		name      string
		dimension int
	}
	index := map[named]int{}
	for _, at := range slices.SortedFunc(maps.Keys(g.members), func(a, b label) int { return cmp.Or(b.dimension-a.dimension, cmp.Compare(a.tag, b.tag)) }) {
		key := named{cmp.Or(g.names[at], fmt.Sprintf("%s_%d", []string{"point", "curve", "surface", "volume"}[at.dimension], at.tag)), at.dimension}
		if _, seen := index[key]; !seen {
			index[key], g.groups = len(g.groups), append(g.groups, group{name: key.name, dimension: at.dimension})
		}
		g.groups[index[key]].parts = append(g.groups[index[key]].parts, g.members[at]...)
	}
}
