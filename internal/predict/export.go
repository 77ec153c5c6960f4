package predict

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pkg/xattr"

	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/report"
)

// exportMark is the extended attribute in which an export carries its own checksum. Nothing in a CSV file could
// tell it from a user's measurements, and the checksum shows whether it has been edited since.
const exportMark = "user.gopinn.sha256"

// Export writes a prediction to a .csv, .npz, .vtk or .vtu file, or to a .pvd with a .vtu beside it for each time, whole or
// not at all. Unless force is set, it replaces only an earlier export that has not been edited.
func Export(p *Prediction, path string, force bool) error {
	if err := CheckExport(path, force); err != nil {
		return err
	}
	paths, series := []string{path}, format(path) == ".pvd"
	write := func(_ int, w io.Writer) error { return writer(path)(p, w) }
	if series {
		if len(p.meshes) == 0 || !p.meshes[0].Timed {
			return pde.Invalid("%s: a .pvd holds a series of times, and needs a grid with time and another coordinate that varies: write a .vtu", path)
		}
		var names []string
		for i := range p.meshes {
			if err := CheckExport(member(path, i), force); err != nil {
				return err
			}
			paths, names = slices.Insert(paths, i, member(path, i)), append(names, filepath.Base(member(path, i)))
		}
		write = func(i int, w io.Writer) error {
			if i < len(p.meshes) {
				return p.table().WriteVTU(w, p.meshes[i])
			}
			return report.WritePVD(w, names, p.meshes)
		}
	}
	err := rundir.FillFiles(paths, func(i int, file *os.File) error {
		sum := sha256.New()
		err := write(i, io.MultiWriter(file, sum))
		_ = xattr.FSet(file, exportMark, sum.Sum(nil)) // Where this fails, the next export needs force.
		return err
	})
	// ParaView would list what is left of a longer series with this one.
	for i := len(p.meshes); series && err == nil && exported(member(path, i)); i++ {
		err = os.Remove(member(path, i))
	}
	return err
}

// member returns the file of a series' ith time.
func member(series string, i int) string {
	return fmt.Sprintf("%s_%04d.vtu", strings.TrimSuffix(series, filepath.Ext(series)), i)
}

func format(path string) string { return strings.ToLower(filepath.Ext(path)) }

// NeedsMesh says that a file's format holds a grid only if its query has Mesh set.
func NeedsMesh(path string) bool { return format(path) == ".vtu" || format(path) == ".pvd" }

// CheckExport makes the checks that Export makes of its path, so that a refusal can come before a long prediction.
func CheckExport(path string, force bool) error {
	if writer(path) == nil && format(path) != ".pvd" {
		return pde.Invalid("%s: the name gives the format, so end it with .csv, .npz, .vtk, .vtu or .pvd", path)
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return pde.Invalid("%s: there is no folder %s", path, filepath.Dir(path))
	}
	switch info, err := os.Lstat(path); {
	case err != nil:
	case !info.Mode().IsRegular():
		return pde.Invalid("%s is a folder, a link or a device, and not a plain file: choose another name", path)
	case !force && !exported(path):
		return pde.Invalid("%s exists, and is not known to be an unedited export of gopinn's: choose another name, or use --force", path)
	}
	return nil
}

// writer returns what writes the format that a file's name gives, or nil if there is none of one file.
func writer(path string) func(*Prediction, io.Writer) error {
	return map[string]func(*Prediction, io.Writer) error{
		".csv": (*Prediction).WriteCSV, ".npz": (*Prediction).WriteNPZ, ".vtk": (*Prediction).WriteVTK, ".vtu": (*Prediction).WriteVTU,
	}[format(path)]
}

func exported(path string) bool {
	mark, err := xattr.Get(path, exportMark)
	if err != nil {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return err == nil && bytes.Equal(sum.Sum(nil), mark)
}

// WriteNPZ writes a NumPy archive with an array for each column. On a grid each has the grid's shape.
func (p *Prediction) WriteNPZ(w io.Writer) error { return p.table().WriteNPZ(w) }

// WriteVTK writes a legacy VTK file: a rectilinear grid for a grid, and otherwise a cloud of points.
func (p *Prediction) WriteVTK(w io.Writer) error { return p.table().WriteVTK(w) }

// WriteVTU writes an unstructured grid in VTK's XML: the mesh of a query that asks for one, or else a cloud of points.
func (p *Prediction) WriteVTU(w io.Writer) error {
	switch {
	case p.Shape != nil:
		return pde.Invalid("a .vtu holds a grid that is fitted to the domain: set Mesh in the query")
	case len(p.meshes) > 1:
		return pde.Invalid("a .vtu holds one time, and the grid has %d: write a .pvd, or give one time, as in t=@1", len(p.meshes))
	case len(p.meshes) == 1:
		return p.table().WriteVTU(w, p.meshes[0])
	}
	return p.table().WriteVTU(w, p.table().Cloud())
}

func (p *Prediction) table() report.Table {
	return report.Table{Names: p.Names, Columns: p.Columns, Axes: p.Axes, Shape: p.Shape}
}
