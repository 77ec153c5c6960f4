package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/testbed/platform"
)

// TestRunScript uses scripts/run, through just where there is one, from a folder outside the checkout.
func TestRunScript(t *testing.T) {
	platform.NeedXLA(t)
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	dir := workspace(t, "heat.toml")
	script := func(args ...string) *exec.Cmd {
		cmd := process(t, dir)
		cmd.Args = append([]string{filepath.Join(root, "scripts/run")}, args...)
		if _, err := exec.LookPath("just"); err == nil {
			cmd.Args = append([]string{"just", "--justfile", filepath.Join(root, "justfile"), "run"}, args...)
		}
		cmd.Path, cmd.Err = exec.LookPath(cmd.Args[0])
		return cmd
	}

	t.Run("keeps paths, spaces and the status", func(t *testing.T) {
		await(t, script("heat.toml", "--out", "my run", "--set", "title=It's $HOME; *", "--set", "accept=1e-12")).expect(t, 3)
		assert.Contains(t, contents(t, dir, "my run/result.json"), `"title": "It's $HOME; *"`)
		assert.NotContains(t, contents(t, dir, "my run/result.json"), `"backend": "go"`)
	})
	t.Run("passes on a signal", func(t *testing.T) {
		cmd := script("heat.toml", "--out", "long", "--set", `stages.early.optimizer={method = "adam", steps = 1000000}`)
		require.NoError(t, cmd.Start())
		require.Eventually(t, func() bool {
			_, err := os.Stat(filepath.Join(dir, "long/result.json"))
			return err == nil
		}, 5*time.Minute, 10*time.Millisecond)
		require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
		await(t, cmd).expect(t, 143, "checkpoint is saved")
	})
	t.Run("goes ahead where no plugin can be had", func(t *testing.T) {
		cmd := script("heat.toml", "--out", "bare")
		for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOENV"} { // These would move with HOME.
			value, err := exec.Command("go", "env", name).Output()
			require.NoError(t, err)
			cmd.Env = append(cmd.Env, name+"="+strings.TrimSpace(string(value)))
		}
		home, err := os.MkdirTemp("", "home")
		require.NoError(t, err)
		defer func() { _ = os.RemoveAll(home) }() // Go's telemetry may still be writing here, which would fail a t.TempDir.
		cmd.Env = append(cmd.Env, "HOME="+home, "GOPINN_PLUGINS=", "PJRT_PLUGIN_LIBRARY_PATH=", "PIP_NO_INDEX=1", "PIP_FIND_LINKS=", "UV_OFFLINE=1")
		await(t, cmd).expect(t, 0, "cannot install", "on the Go backend", "backend go")
	})
}
