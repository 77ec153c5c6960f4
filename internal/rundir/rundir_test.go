package rundir

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/stages"
)

func claimed(t testing.TB) *Dir {
	d, err := Lock(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, d.Close()) })
	_, err = d.Claim(nil)
	require.NoError(t, err)
	return d
}

func smallModel() *models.Model {
	return &models.Model{
		Train:     models.All,
		Constants: []models.Unknown{{Name: "k", Value: 0.1, Scale: 1}},
		Networks: []models.Network{{
			Activation: "tanh",
			Inputs:     []models.Input{{Expression: "x", Radius: 1}},
			Outputs:    []models.Output{{Field: "sha256", Scale: 1}}, // The name of the checksum's key, to mislead it.
			Layers: []models.Layer{
				{In: 1, Out: 2, Weight: []float64{1, math.Pi}, Bias: []float64{0, -1}},
				{In: 2, Out: 1, Weight: []float64{1e-300, 4}, Bias: []float64{5}},
			},
		}},
	}
}

func smallCheckpoint() *Checkpoint {
	return &Checkpoint{Seconds: 1.5, Backend: "go", Stages: []*Stage{
		{Name: "a", Settings: map[string]string{"seed": "0"}, Stored: Stored{Trained: "0"}, State: stages.State{Outcome: &stages.Outcome{Steps: 3}}},
		{Name: "b", State: stages.State{Model: smallModel(), Step: 2, Network: &stages.NetworkState{}}},
	}}
}

func TestEveryFlippedBitIsCaught(t *testing.T) {
	flips := func(data []byte, read func([]byte) error) {
		require.NoError(t, read(data))
		for i := range data {
			spoilt := slices.Clone(data)
			spoilt[i] ^= 1 << (i % 8)
			require.ErrorContains(t, read(spoilt), "damaged", "byte %d", i)
		}
	}
	d := claimed(t)
	data, _, err := d.encode(smallCheckpoint())
	require.NoError(t, err)
	flips(data, func(data []byte) error {
		_, err := decodeCheckpoint("", "file", data)
		return err
	})

	stored, err := d.Store("a", smallModel())
	require.NoError(t, err)
	data, checksum, err := stored.Encode(d.Path)
	require.NoError(t, err)
	dir := t.TempDir()
	flips(data, func(data []byte) error {
		require.NoError(t, os.WriteFile(filepath.Join(dir, ModelFile), data, 0o644))
		m, err := ReadModel(dir, checksum)
		if err == nil {
			assert.Equal(t, smallModel(), m)
		}
		return err
	})
}

func TestLaterCheckpointIsRefusedAndNotPassedOver(t *testing.T) {
	d := claimed(t)
	require.NoError(t, d.Settle(smallCheckpoint()))
	require.NoError(t, d.Write(latestFile, seal([]byte("gopinn checkpoint, format 7\nanything"))))
	_, _, err := d.Checkpoint()
	assert.ErrorContains(t, err, "format 7, from a later release")
}

func TestDamagedCheckpointNeverDisplacesAGoodOne(t *testing.T) {
	d := claimed(t)
	require.NoError(t, d.Settle(smallCheckpoint()))
	for range 2 {
		require.NoError(t, d.Write(latestFile, []byte("spoilt")))
		c, warning, err := d.Checkpoint()
		require.NoError(t, err)
		assert.NotEmpty(t, warning)
		assert.Equal(t, smallCheckpoint(), c)
		require.NoError(t, d.Save(c))
	}
}

func TestInputsStayInsideTheRun(t *testing.T) {
	d := claimed(t)
	for _, name := range []string{"../up.csv", "/root.csv", "a/b.csv", "..", HistoryFile, manifestFile, "model-0123456789abcdef.windows"} {
		_, err := d.Claim(map[string][]byte{name: nil})
		assert.ErrorContains(t, err, "rename it", name)
	}
}

func TestHistoryIsCutBackAndWidened(t *testing.T) {
	d := claimed(t)
	require.NoError(t, d.Write(HistoryFile, []byte("stage,step,seconds,loss,rel_l2,heat,gone\n"+
		"a,1,0.1000,0.5,,0.5,\n"+"dropped,1,0.2000,1,,,1\n"+"b,1,0.3000,0.25,1e-07,0.25,\n"+"b,2,0.4000,0.125,,0.125,\n"+"b,3,0.5")))
	c := &Checkpoint{Stages: []*Stage{{Name: "a", Rows: 1}, {Name: "b", Rows: 1}}}
	r, lost, err := d.Record(c, []string{"heat"})
	require.NoError(t, err)
	defer r.Close()
	assert.Zero(t, lost)
	require.NoError(t, r.Add(Row{"b", 2, 1, 2, math.NaN(), map[string]float64{"heat": 2}}))
	require.NoError(t, r.Add(Row{"b", 3, 2, 3, math.NaN(), map[string]float64{"heat": 1, "x, y": 2}}))
	require.NoError(t, r.Add(Row{"b", 4, 3, 0, math.NaN(), map[string]float64{"x, y": 0}}))
	require.NoError(t, r.Sync())
	text, err := os.ReadFile(d.file(HistoryFile))
	require.NoError(t, err)
	assert.Equal(t, "stage,step,seconds,loss,rel_l2,heat,\"x, y\"\n"+"a,1,0.1000,0.5,,0.5,\n"+"b,1,0.3000,0.25,1e-07,0.25,\n"+
		"b,2,1.0000,2,,2,\n"+"b,3,2.0000,3,,1,2\n"+"b,4,3.0000,0,,,0\n", string(text))
}

// FuzzCheckpoint seals its input, so that it gets past the checksum and into the decoder.
// Run it with -fuzzminimizetime 1x: shrinking each new input of a few kilobytes would take all of its time.
func FuzzCheckpoint(f *testing.F) {
	d := claimed(f)
	for _, c := range []*Checkpoint{smallCheckpoint(), marching(marched(f, 3, 0))} {
		data, _, err := d.encode(c)
		require.NoError(f, err)
		f.Add(data[:len(data)-32])
	}
	f.Add([]byte("gopinn checkpoint, format 2\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := decodeCheckpoint(d.Path, "file", seal(bytes.Clone(data)))
		if err != nil {
			require.ErrorContains(t, err, "file ")
			return
		}
		_, _, err = claimed(t).encode(c)
		require.NoError(t, err)
	})
}
