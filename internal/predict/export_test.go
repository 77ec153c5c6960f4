package predict_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/pkg/xattr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

func exportOf(u float64) *gopinn.Prediction {
	return &gopinn.Prediction{Names: []string{"x", "u"}, Columns: [][]float64{{0.1}, {u}}, Axes: 1}
}

func TestExportReplacesOnlyItsOwnFiles(t *testing.T) {
	dir := t.TempDir()
	path := runtest.Write(t, "x,u\n0.1,5\n", dir, "u.csv")
	runtest.RequireStatus(t, 2, gopinn.Export(exportOf(1), path, false), "u.csv exists", "--force")
	assert.Equal(t, "x,u\n0.1,5\n", runtest.Read(t, path))

	require.NoError(t, gopinn.Export(exportOf(1.0/3), path, true))
	assert.Equal(t, "x,u\n0.1,0.3333333333333333\n", runtest.Read(t, path))
	noAttributes := xattr.Set(dir, "user.test", []byte{1}) != nil
	require.NoError(t, gopinn.Export(exportOf(2), path, noAttributes))

	runtest.Write(t, "x,u\n0.1,2\n0.2,3\n", path)
	runtest.RequireStatus(t, 2, gopinn.Export(exportOf(1), path, false), "unedited")
	assert.Equal(t, map[string]string{"u.csv": "x,u\n0.1,2\n0.2,3\n"}, runtest.Snapshot(t, dir))
}

func TestExportRefusesAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "folder.csv"), 0o777))
	for name, words := range map[string]string{"u.xlsx": ".vtu or .pvd", "no/u.csv": "no folder", "folder.csv": "not a plain file"} {
		runtest.RequireStatus(t, 2, gopinn.Export(exportOf(1), filepath.Join(dir, name), true), words)
	}
	four := &gopinn.Prediction{Names: []string{"x", "y", "z", "t"}, Axes: 4, Shape: []int{2, 2, 2, 2}}
	runtest.RequireStatus(t, 2, gopinn.Export(four, filepath.Join(dir, "u.vtk"), false), "three dimensions", "t=@0")
	assert.Empty(t, runtest.Snapshot(t, dir))
}

func TestALongTableKeepsItsRowsInOrder(t *testing.T) {
	p, want := &gopinn.Prediction{Names: []string{"x"}, Columns: [][]float64{nil}}, []byte("x\n")
	for i := range 300_001 {
		p.Columns[0], want = append(p.Columns[0], float64(i)), append(strconv.AppendInt(want, int64(i), 10), '\n')
	}
	var got strings.Builder
	require.NoError(t, p.WriteCSV(&got))
	assert.True(t, string(want) == got.String())
}
