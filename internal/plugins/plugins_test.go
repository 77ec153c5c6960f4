package plugins

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// bareMachine gives the test a home with no plugin, and a PATH that holds only these shell scripts.
func bareMachine(t *testing.T, programs map[string]string) (home string) {
	home, err := os.MkdirTemp("", "home") // t.TempDir would put the test's name, and words that go-xla reads, in the path.
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	t.Setenv("HOME", home)
	t.Setenv("GOPINN_PLUGINS", "")
	t.Setenv("PJRT_PLUGIN_LIBRARY_PATH", "")
	for name, script := range programs {
		script = "#!/bin/sh\nPATH=/usr/bin:/bin\n" + script
		require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(script), 0o755))
	}
	t.Setenv("PATH", home)
	return home
}

// fakePip stands in for a pip whose wheels hold these files.
func fakePip(files string) string {
	return `[ "$1" = install ] || exit 0
echo "$@" >>"$HOME/calls"
while [ "$1" != --target ]; do shift; done
for file in ` + files + `; do mkdir -p "$2/$(dirname "$file")" && touch "$2/$file"; done`
}

func TestPluginSearchOrder(t *testing.T) {
	home := bareMachine(t, nil)
	_, err := Find("cpu")
	require.ErrorContains(t, err, "gopinn backends install cpu")

	t.Setenv("PJRT_PLUGIN_LIBRARY_PATH", ":"+filepath.Join(home, "mine"))
	for _, file := range []string{
		".local/lib/go-xla/pjrt_c_api_cpu_v0.83.1_plugin.so",
		".local/lib/gopinn/cpu/pjrt_c_api_cpu_plugin.so",
		"mine/xla_cpu_pjrt.so",
	} {
		want := filepath.Join(home, file)
		require.NoError(t, os.MkdirAll(filepath.Dir(want), 0o755))
		require.NoError(t, os.WriteFile(want, nil, 0o644))
		got, err := Find("cpu")
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestInstallOnce(t *testing.T) {
	home := bareMachine(t, map[string]string{"pip3": fakePip(cpuWheels().from)})
	for range 2 {
		require.NoError(t, Install(t.Context(), "cpu", new(bytes.Buffer)))
	}
	path, err := Find("cpu")
	require.NoError(t, err)
	assert.FileExists(t, path)
	calls, err := os.ReadFile(filepath.Join(home, "calls"))
	require.NoError(t, err)
	assert.Equal(t, 1, bytes.Count(calls, []byte("xla-cpu-pjrt==0.0.1")))
}

func TestInstallFollowsTheDriver(t *testing.T) {
	bareMachine(t, map[string]string{
		"nvidia-smi": `echo "GPU 0: a card | CUDA Version: 12.4"`,
		"pip3":       fakePip("jax_plugins/xla_cuda12/xla_cuda_plugin.so nvidia/cuda_nvcc/bin/ptxas"),
	})
	require.NoError(t, Install(t.Context(), "gpu", new(bytes.Buffer)))
	path, err := Find("gpu")
	require.NoError(t, err)
	// This is the toolkit folder that go-xla derives from the plugin's path.
	assert.FileExists(t, filepath.Join(filepath.Dir(filepath.Dir(path)), "nvidia", "bin", "ptxas"))
}

func TestFailedInstallLeavesNoPlugin(t *testing.T) {
	bareMachine(t, nil)
	require.ErrorContains(t, Install(t.Context(), "cpu", new(bytes.Buffer)), "no pip")

	bareMachine(t, map[string]string{"pip3": fakePip(cpuWheels().from) + "\necho 'No space left'; exit 1"})
	require.ErrorContains(t, Install(t.Context(), "cpu", new(bytes.Buffer)), "No space left")
	_, err := Find("cpu")
	assert.ErrorContains(t, err, "not installed")
}

func TestMisleadingPluginFolderIsRefused(t *testing.T) {
	t.Setenv("GOPINN_PLUGINS", filepath.Join(bareMachine(t, nil), "nvidia"))
	assert.ErrorContains(t, Install(t.Context(), "cpu", new(bytes.Buffer)), "GOPINN_PLUGINS")
}
