package rundir

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/stages"
)

// marched returns the first windows of a pass. Each pass has its own solution.
func marched(t testing.TB, windows, pass int) *models.Model {
	e, err := experiments.Parse("rod", []byte("accept = inf\ndomain = { x = [0, 1], t = [0, 8] }\nequations.heat = 'u_t = u_xx'"), "")
	require.NoError(t, err)
	m := testbed.Projected(t, e.Problem, "t", []float64{0, 1, 2, 3, 4, 5, 6, 7, 8}[:windows+1], 1, []string{"x*t", "x + t"}[pass])
	m.Evolution().Pass = pass
	return m
}

func marching(m *models.Model) *Checkpoint {
	return &Checkpoint{Stages: []*Stage{{Name: "a", State: stages.State{Model: m, Patches: &stages.PatchState{}}}}}
}

func windowFiles(t *testing.T, d *Dir) []string {
	files, err := filepath.Glob(d.file("*.windows"))
	require.NoError(t, err)
	return files
}

func content(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

// reopened is the directory as the next process finds it.
func reopened(t *testing.T, d *Dir) (*Dir, *models.Model, string) {
	require.NoError(t, d.Close())
	next, err := Lock(d.Path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, next.Close()) })
	c, warning, err := next.Checkpoint()
	require.NoError(t, err)
	return next, c.Stages[0].State.Model, warning
}

func TestAWindowIsWrittenOnce(t *testing.T) {
	d := claimed(t)
	require.NoError(t, d.Save(marching(marched(t, 0, 0))))
	d, m, _ := reopened(t, d)
	assert.Equal(t, marched(t, 0, 0), m)
	require.NoError(t, d.Save(marching(marched(t, 3, 0))))
	size := len(content(t, d.file(latestFile)))

	d, _, _ = reopened(t, d)
	m = marched(t, 8, 0)
	clear(m.Evolution().Windows[0].Coefficients) // That shows if it is read again.
	require.NoError(t, d.Save(marching(m)))
	assert.InDelta(t, size, len(content(t, d.file(latestFile))), 2)
	d, m, _ = reopened(t, d)
	assert.Equal(t, marched(t, 8, 0), m)

	m.Evolution().Windows[7].Span.High = 7.5
	assert.ErrorContains(t, d.Save(marching(m)), "have changed")
}

func TestWindowsResumeToTheSameBytes(t *testing.T) {
	finish := func(d *Dir) (model, windows []byte) {
		stored, err := d.Store("a", marched(t, 6, 0))
		require.NoError(t, err)
		require.NoError(t, d.Settle(&Checkpoint{Stages: []*Stage{{Name: "a", Stored: stored, State: stages.State{Outcome: &stages.Outcome{}}}}}))
		model, checksum, err := stored.Encode(d.Path)
		require.NoError(t, err)
		require.NoError(t, d.Write(ModelFile, model))
		require.NoError(t, os.RemoveAll(d.file(checkpoints)))
		m, err := ReadModel(d.Path, checksum)
		require.NoError(t, err)
		assert.Equal(t, marched(t, 6, 0), m)
		require.Len(t, windowFiles(t, d), 1)
		return model, content(t, windowFiles(t, d)[0])
	}
	wantModel, wantWindows := finish(claimed(t))
	for name, kill := range map[string]func(d *Dir, file string){
		"a torn tail": func(_ *Dir, file string) {
			require.NoError(t, os.WriteFile(file, append(content(t, file), "torn"...), 0o644))
		},
		"windows that no checkpoint counts": func(d *Dir, _ string) {
			_, _, err := d.encode(marching(marched(t, 8, 0)))
			require.NoError(t, err)
		},
		"a pass that no checkpoint counts": func(d *Dir, _ string) {
			_, _, err := d.encode(marching(marched(t, 2, 1)))
			require.NoError(t, err)
		},
		"a lost tail":    func(_ *Dir, file string) { require.NoError(t, os.Truncate(file, int64(len(content(t, file))-1))) },
		"a longer march": func(d *Dir, _ string) { require.NoError(t, d.Save(marching(marched(t, 8, 0)))) },
	} {
		d := claimed(t)
		require.NoError(t, d.Save(marching(marched(t, 1, 0))))
		require.NoError(t, d.Save(marching(marched(t, 3, 0))))
		kill(d, windowFiles(t, d)[0])
		d, m, warning := reopened(t, d)
		assert.Equal(t, marched(t, len(m.Evolution().Windows), 0), m, name)
		assert.Equal(t, name == "a lost tail", warning != "", name)
		model, windows := finish(d)
		assert.Equal(t, wantModel, model, name)
		assert.Equal(t, wantWindows, windows, name)
	}
}

func TestAnOldPassStaysUntilNothingNeedsIt(t *testing.T) {
	d := claimed(t)
	require.NoError(t, d.Save(marching(marched(t, 8, 0))))
	d, _, _ = reopened(t, d)
	require.NoError(t, d.Save(marching(marched(t, 1, 1))))
	previous, err := readCheckpoint(d.Path, previousFile)
	require.NoError(t, err)
	assert.Equal(t, marched(t, 8, 0), previous.Stages[0].State.Model)
	require.NoError(t, d.Save(marching(marched(t, 2, 1))))
	assert.Len(t, windowFiles(t, d), 1)

	// A time limit's answer may be of either pass, and no checkpoint holds it.
	for _, answer := range []*models.Model{marched(t, 5, 0), marched(t, 1, 1), marched(t, 4, 1)} {
		c := marching(marched(t, 2, 1))
		stored, err := d.Store("a", answer)
		require.NoError(t, err)
		require.NoError(t, d.Save(c))
		require.NoError(t, d.Save(c))
		m, err := StoredAt(StoredPath(stored.Trained), "").Load(d.Path)
		require.NoError(t, err)
		assert.Equal(t, answer, m)
		require.NoError(t, d.Settle(c))
		assert.Len(t, windowFiles(t, d), 1)
	}
	require.NoError(t, d.Settle(&Checkpoint{}))
	assert.Empty(t, windowFiles(t, d))
}

func TestDamagedWindowsAreNamed(t *testing.T) {
	d := claimed(t)
	stored, err := d.Store("a", marched(t, 2, 0))
	require.NoError(t, err)
	f, err := stored.read(d.Path)
	require.NoError(t, err)
	for _, c := range []struct {
		spoil func(*extent)
		words string
	}{
		{func(x *extent) { x.Bytes = 1 << 60 }, "the model needs"},
		{func(x *extent) { x.Bytes = -8 }, "cannot have its windows"},
		{func(x *extent) { x.File = "../" + x.File }, "cannot have its windows"},
		{func(x *extent) { x.Windows++ }, "there should be 3"},
		{func(x *extent) { x.File = "model-0123456789abcdef.windows" }, "is missing"},
	} {
		spoilt := f
		c.spoil(&spoilt.windows)
		_, err := spoilt.load(d.Path, "")
		assert.ErrorContains(t, err, c.words)
	}
	whole := content(t, d.file(stored.Windows))
	for i := range whole {
		spoilt := slices.Clone(whole)
		spoilt[i] ^= 1 << (i % 8)
		require.NoError(t, os.WriteFile(d.file(stored.Windows), spoilt, 0o644))
		_, err := stored.Load(d.Path)
		require.ErrorContains(t, err, stored.Windows+" is damaged", i)
	}
}

// FuzzWindows gives its input the right checksum, so that it gets into the decoder.
func FuzzWindows(f *testing.F) {
	d := claimed(f)
	stored, err := d.Store("a", marched(f, 3, 0))
	require.NoError(f, err)
	file, err := stored.read(d.Path)
	require.NoError(f, err)
	f.Add(content(f, d.file(stored.Windows)))
	f.Add(make([]byte, 32))
	f.Fuzz(func(t *testing.T, data []byte) {
		require.NoError(t, os.WriteFile(d.file(stored.Windows), data, 0o644))
		file.windows.Bytes, file.windows.SHA256 = int64(len(data)), Digest(data)
		if m, err := file.load(d.Path, ""); err != nil {
			require.ErrorContains(t, err, stored.Windows)
		} else {
			require.Len(t, m.Evolution().Windows, 3)
		}
	})
}
