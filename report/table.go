package report

import (
	"archive/zip"
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/core/tensors/numpy"

	"github.com/gopinn/gopinn/pde"
)

// Table is values at points, by column.
type Table struct {
	Names   []string
	Columns [][]float64
	Axes    int   // How many of the columns, from the first, are coordinates.
	Shape   []int // For a grid, the number of values of each coordinate. The last varies fastest.
}

// WriteNPZ writes a float64 array for each column. On a grid each has the grid's shape.
func (t Table) WriteNPZ(w io.Writer) error {
	shape := t.Shape
	if shape == nil {
		shape = []int{len(t.Columns[0])}
	}
	const mostDimensions = 32 // NumPy's limit.
	if len(shape) > mostDimensions {
		shape = slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
	}
	// Not numpy.ToNpzWriter, whose order is that of a map, and which holds a copy of every column at once.
	archive := zip.NewWriter(w)
	for i, name := range t.Names {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store})
		if err != nil {
			return err
		}
		if err := numpy.ToNpyWriter(tensors.FromFlatDataAndDimensions(t.Columns[i], shape...), file); err != nil {
			return err
		}
	}
	return archive.Close()
}

// WriteVTK writes a legacy VTK file: a rectilinear grid for a grid, and otherwise a cloud of points. Every column
// is point data. The file is binary, since VTK cannot read NaN from text.
func (t Table) WriteVTK(w io.Writer) error {
	axes, err := t.vtkAxes()
	if err != nil {
		return err
	}
	names := make([]string, len(t.Names))
	for i, name := range t.Names {
		if names[i] = strings.Join(strings.Fields(name), ""); len(names[i]) > 255 {
			return pde.Invalid("a name in a VTK file has at most 255 bytes: name the expression %.20q... in [define]", name)
		}
	}
	out := vtkWriter{bufio.NewWriter(w)}
	out.line("# vtk DataFile Version 3.0\ngopinn\nBINARY")
	row := func(i int) int { return i }
	if t.Shape != nil {
		row = out.grid(t, axes)
	} else {
		out.cloud(t, axes)
	}
	n := len(t.Columns[0])
	out.line("POINT_DATA %d\nFIELD values %d", n, len(names))
	for j, column := range t.Columns {
		out.line("%s 1 %d double", names[j], n)
		out.doubles(n, func(i int) float64 { return column[row(i)] })
	}
	return out.Flush()
}

// vtkAxes returns the coordinates that become VTK's X, Y and Z.
func (t Table) vtkAxes() (axes []int, err error) {
	var names []string
	for i := range t.Axes {
		if t.Axes <= 3 || t.Shape == nil && i < 3 || t.Shape != nil && t.Shape[i] > 1 {
			axes, names = append(axes, i), append(names, t.Names[i])
		}
	}
	if len(axes) > 3 {
		return nil, pde.Invalid("a VTK grid has at most three dimensions, and this one varies %s: fix one, as in %s=@0, or write .npz",
			strings.Join(names, ", "), names[len(names)-1])
	}
	return axes, nil
}

// vtkWriter leaves errors to Flush, which returns the first.
type vtkWriter struct{ *bufio.Writer }

func (w vtkWriter) line(format string, args ...any) { _, _ = fmt.Fprintf(w, format+"\n", args...) }

func (w vtkWriter) doubles(n int, value func(int) float64) {
	for i := range n {
		_, _ = w.Write(binary.BigEndian.AppendUint64(w.AvailableBuffer(), math.Float64bits(value(i))))
	}
	w.line("")
}

func (w vtkWriter) ints(n int, value func(int) int) {
	for i := range n {
		_, _ = w.Write(binary.BigEndian.AppendUint32(w.AvailableBuffer(), uint32(value(i))))
	}
	w.line("")
}

// grid writes a grid's geometry, and returns the table's row for each of VTK's points, whose first axis varies fastest.
func (w vtkWriter) grid(t Table, axes []int) (row func(int) int) {
	size, stride := [3]int{1, 1, 1}, [3]int{1, 1, 1}
	for k, axis := range axes {
		size[k] = t.Shape[axis]
		for _, n := range t.Shape[axis+1:] {
			stride[k] *= n
		}
	}
	w.line("DATASET RECTILINEAR_GRID\nDIMENSIONS %d %d %d", size[0], size[1], size[2])
	for k, name := range "XYZ" {
		w.line("%c_COORDINATES %d double", name, size[k])
		w.doubles(size[k], func(i int) float64 { return t.coordinate(axes, k, i*stride[k]) })
	}
	return func(i int) int {
		return i%size[0]*stride[0] + i/size[0]%size[1]*stride[1] + i/(size[0]*size[1])*stride[2]
	}
}

// cloud writes points, each with a cell of its own so that a viewer shows it.
func (w vtkWriter) cloud(t Table, axes []int) {
	const vertex = 1
	n := len(t.Columns[0])
	w.line("DATASET UNSTRUCTURED_GRID\nPOINTS %d double", n)
	w.doubles(3*n, func(i int) float64 { return t.coordinate(axes, i%3, i/3) })
	w.line("CELLS %d %d", n, 2*n)
	w.ints(2*n, func(i int) int { return [2]int{1, i / 2}[i%2] })
	w.line("CELL_TYPES %d", n)
	w.ints(n, func(int) int { return vertex })
}

// coordinate returns a row's value along the kth of axes, or 0 if there are fewer.
func (t Table) coordinate(axes []int, k, row int) float64 {
	if k >= len(axes) {
		return 0
	}
	return t.Columns[axes[k]][row]
}
