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

func TestASeriesIsWrittenWholeOrNotAtAll(t *testing.T) {
	const rod = "domain = { x = [0, 1], t = [0, 1] }\nequations.heat = 'u_t = 1'\nconditions.start = { at = 't = 0', equation = 'u = 0' }\n"
	s, err := gopinn.Open(runtest.Projected(t, rod, []float64{0, 1}, "t").Dir)
	require.NoError(t, err)
	dir := t.TempDir()
	export := func(grid, name string) error {
		p, err := s.Predict(gopinn.Query{Grid: grid, Mesh: true})
		if err != nil {
			return err
		}
		return gopinn.Export(p, filepath.Join(dir, name), false)
	}
	runtest.Write(t, "mine", dir, "u_0003.vtu")
	runtest.RequireStatus(t, 2, export("x=3,t=5", "u.pvd"), "u_0003.vtu exists")
	runtest.RequireStatus(t, 2, export("x=3,t=5", "u.vtu"), "write a .pvd")
	runtest.RequireStatus(t, 2, export("x=2:3:3,t=5", "u.pvd"), "none of its points")
	runtest.RequireStatus(t, 2, export("x=@0,t=@0", "u.vtu"), "a coordinate that varies")
	runtest.RequireStatus(t, 2, export("x=9999999,t=2", "u.pvd"), "at most")
	assert.Len(t, runtest.Snapshot(t, dir), 1)

	require.NoError(t, export("x=3,t=3", "u.pvd"))
	assert.Contains(t, runtest.Read(t, dir, "u.pvd"), `timestep="0.5" part="0" file="u_0001.vtu"`)
	if xattr.Set(dir, "user.test", []byte{1}) == nil {
		require.NoError(t, export("x=3,t=2", "u.pvd"))
		assert.NoFileExists(t, filepath.Join(dir, "u_0002.vtu"))
	}
	assert.Equal(t, "mine", runtest.Read(t, dir, "u_0003.vtu"))
}
