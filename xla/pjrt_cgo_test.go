//go:build cgo

package xla

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/plugins"
	"github.com/gopinn/gopinn/internal/testbed/platform"
)

// The CPU plugin stands in for the GPU's.
func TestLoadingAGPUPluginLeavesTheFlagsAsTheyWere(t *testing.T) {
	platform.NeedXLA(t)
	cpu, err := Open("cpu")
	require.NoError(t, err)
	defer cpu.Close()
	require.NoError(t, probe(cpu.Graphs))
	before := os.Getenv("XLA_FLAGS")

	gpu, err := loadGPU(must(plugins.Find("cpu")))
	require.NoError(t, err)
	gpu.Finalize()
	assert.Equal(t, before, os.Getenv("XLA_FLAGS"))
	assert.Error(t, probe(&Device{backend: gpu}), "a backend that cannot compute")
}

func TestXLAsErrorsAreNotSilenced(t *testing.T) {
	platform.NeedXLA(t)
	const level = "TF_CPP_MIN_LOG_LEVEL"
	for given, want := range map[string]string{"": "2", "0": "0"} {
		t.Setenv(level, given)
		b, err := Open("cpu")
		require.NoError(t, err)
		b.Close()
		assert.Equal(t, want, os.Getenv(level))
	}
}
