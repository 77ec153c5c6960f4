package predict

import (
	"bytes"
	"crypto/sha256"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/pkg/xattr"

	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/report"
)

// exportMark is the extended attribute in which an export carries its own checksum. Nothing in a CSV file could
// tell it from a user's measurements, and the checksum shows whether it has been edited since.
const exportMark = "user.gopinn.sha256"

// Export writes a prediction to a .csv, .npz or .vtk file, whole or not at all. Unless force is set, it replaces only
// an earlier export that has not been edited.
func Export(p *Prediction, path string, force bool) error {
	if err := CheckExport(path, force); err != nil {
		return err
	}
	return rundir.FillFile(path, func(file *os.File) error {
		sum := sha256.New()
		err := exporter(path)(p, io.MultiWriter(file, sum))
		_ = xattr.FSet(file, exportMark, sum.Sum(nil)) // Where this fails, the next export needs force.
		return err
	})
}

// CheckExport makes the checks that Export makes of its path, so that a refusal can come before a long prediction.
func CheckExport(path string, force bool) error {
	if exporter(path) == nil {
		return pde.Invalid("%s: the name gives the format, so end it with .csv, .npz or .vtk", path)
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

// exporter returns what writes the format that a file's name gives, or nil.
func exporter(path string) func(*Prediction, io.Writer) error {
	return map[string]func(*Prediction, io.Writer) error{
		".csv": (*Prediction).WriteCSV, ".npz": (*Prediction).WriteNPZ, ".vtk": (*Prediction).WriteVTK,
	}[strings.ToLower(filepath.Ext(path))]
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

func (p *Prediction) table() report.Table {
	return report.Table{Names: p.Names, Columns: p.Columns, Axes: p.Axes, Shape: p.Shape}
}
