package report

import (
	"bufio"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"html"
	"io"
	"math"

	"github.com/gopinn/gopinn/internal/carve"
)

// Mesh makes some rows of a table the vertices of simplices.
type Mesh struct {
	From, To int
	Axes     []int        // The columns that are VTK's X, Y and Z.
	Corners  int          // Of a cell, from 1 to 4.
	Cells    []carve.Cell // Their vertices are counted from From.
	Vectors  []Vector
	Timed    bool
	Time     float64
}

// Vector is columns that are also written as one array, for a viewer's glyphs, streamlines and warping.
type Vector struct {
	Name    string
	Columns []int
}

// Cloud returns the mesh in which each row is a cell of its own.
func (t Table) Cloud() Mesh {
	m := Mesh{To: len(t.Columns[0]), Axes: []int{0, 1, 2}[:min(t.Axes, 3)], Corners: 1}
	for i := range int32(m.To) {
		m.Cells = append(m.Cells, carve.Cell{i})
	}
	return m
}

// WriteVTU writes a mesh as an unstructured grid in VTK's XML. Every column is point data.
func (t Table) WriteVTU(w io.Writer, m Mesh) error {
	out, n := vtkWriter{bufio.NewWriter(w)}, m.To-m.From
	doubles := func(name string, components int, columns ...int) {
		out.array("Float64", name, 8, n, components, func(i, k int) uint64 {
			if k >= len(columns) {
				return 0
			}
			return math.Float64bits(t.Columns[columns[k]][m.From+i])
		})
	}
	out.line(`<?xml version="1.0"?>`)
	out.line(`<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian" header_type="UInt64">` + "\n<UnstructuredGrid>")
	if m.Timed {
		out.line(`<FieldData><DataArray type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii">%v</DataArray></FieldData>`, m.Time)
	}
	out.line(`<Piece NumberOfPoints="%d" NumberOfCells="%d">`+"\n<Points>", n, len(m.Cells))
	doubles("Points", 3, m.Axes...)
	out.line("</Points>\n<Cells>")
	out.array("Int32", "connectivity", 4, len(m.Cells)*m.Corners, 1, func(i, _ int) uint64 { return uint64(m.Cells[i/m.Corners][i%m.Corners]) })
	out.array("Int32", "offsets", 4, len(m.Cells), 1, func(i, _ int) uint64 { return uint64((i + 1) * m.Corners) })
	const vertex, line, triangle, tetrahedron = 1, 3, 5, 10
	out.array("UInt8", "types", 1, len(m.Cells), 1, func(int, int) uint64 { return [...]uint64{vertex, line, triangle, tetrahedron}[m.Corners-1] })
	out.line("</Cells>\n"+`<PointData Scalars="%s">`, html.EscapeString(t.Names[min(t.Axes, len(t.Names)-1)]))
	for j, name := range t.Names {
		doubles(name, 1, j)
	}
	for _, v := range m.Vectors {
		doubles(v.Name, 3, v.Columns...)
	}
	out.line("</PointData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>")
	return out.Flush()
}

// array writes n tuples of numbers of some size in bytes, in base 64 after their length.
func (w vtkWriter) array(kind, name string, size, n, components int, bits func(i, k int) uint64) {
	tuples := ""
	if components > 1 {
		tuples = fmt.Sprintf(` NumberOfComponents="%d"`, components)
	}
	w.line(`<DataArray type="%s" Name="%s"%s format="binary">`, kind, html.EscapeString(name), tuples)
	encoder := base64.NewEncoder(base64.StdEncoding, w)
	buffer := binary.LittleEndian.AppendUint64(nil, uint64(size*n*components))
	for i := range n {
		for k := range components {
			buffer = binary.LittleEndian.AppendUint64(buffer, bits(i, k))[:len(buffer)+size]
		}
		if len(buffer) > 1<<15 {
			_, _ = encoder.Write(buffer)
			buffer = buffer[:0]
		}
	}
	_, _ = encoder.Write(buffer)
	_ = encoder.Close()
	w.line("\n</DataArray>")
}

// WritePVD writes ParaView's list of the files that hold some meshes, with their times.
func WritePVD(w io.Writer, files []string, meshes []Mesh) error {
	out := vtkWriter{bufio.NewWriter(w)}
	out.line(`<?xml version="1.0"?>` + "\n" + `<VTKFile type="Collection" version="0.1">` + "\n<Collection>")
	for i, m := range meshes {
		out.line(`<DataSet timestep="%v" part="0" file="%s"/>`, m.Time, html.EscapeString(files[i]))
	}
	out.line("</Collection>\n</VTKFile>")
	return out.Flush()
}
