package plugins

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// jaxVersion is the release of JAX whose CUDA plugin is installed.
const jaxVersion = "0.10.2"

// wheels says how to make a plugin's folder out of Python wheels, which is where the plugins' makers publish them.
type wheels struct {
	pip      []string          // Arguments for pip install.
	from, to string            // The plugin's place in the wheel, and where it is moved.
	links    map[string]string // Symbolic links to make, each to its target.
}

func cpuWheels() wheels {
	return wheels{
		pip:  []string{"--no-deps", "xla-cpu-pjrt==0.0.1"},
		from: "xla_plugins/xla_cpu_pjrt/xla_cpu_pjrt.so",
		to:   "pjrt_c_api_cpu_plugin.so",
	}
}

// cudaWheels lays the plugin out as go-xla expects it. The plugin finds NVIDIA's libraries in ../nvidia, and go-xla
// gives XLA that same folder as the CUDA toolkit, in which it looks for bin/ptxas and nvvm/libdevice.
func cudaWheels(major int) wheels {
	toolkit := "cu13"
	if major == 12 {
		toolkit = "cuda_nvcc"
	}
	return wheels{
		pip:   []string{fmt.Sprintf("jax-cuda%d-plugin[with-cuda]==%s", major, jaxVersion)},
		from:  fmt.Sprintf("jax_plugins/xla_cuda%d/xla_cuda_plugin.so", major),
		to:    "nvidia/pjrt_c_api_cuda_plugin.so",
		links: map[string]string{"nvidia/bin": toolkit + "/bin", "nvidia/nvvm": toolkit + "/nvvm"},
	}
}

// cudaMajor is 12 if the driver is too old for CUDA 13, and 13 otherwise, also where there is no driver to ask,
// as on a cluster's login node.
func cudaMajor(ctx context.Context) int {
	out, _ := exec.CommandContext(ctx, "nvidia-smi").Output()
	if m := regexp.MustCompile(`CUDA Version:\s*(\d+)`).FindSubmatch(out); m != nil {
		if major, _ := strconv.Atoi(string(m[1])); major < 13 {
			return 12
		}
	}
	return 13
}

// Install puts the PJRT plugin for kind, "cpu" or "gpu", where Find finds it, unless one is there. It needs pip.
// The plugin appears whole or not at all, and installations may run side by side.
func Install(ctx context.Context, kind string, log io.Writer) error {
	if kind != "cpu" && kind != "gpu" {
		return fmt.Errorf("there is no XLA plugin for %q: the kinds are cpu and gpu", kind)
	}
	present := func() bool {
		path := findPlugin(kind)
		return path != "" && checkPluginPath(kind, path) == nil
	}
	if present() {
		return nil
	}
	home, err := pluginHome()
	if err != nil {
		return err
	}
	dir := filepath.Join(home, kind)
	if err := errors.Join(checkPluginPath(kind, dir), os.MkdirAll(home, 0o755)); err != nil {
		return err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if present() {
		return nil
	}
	w := cpuWheels()
	if kind == "gpu" {
		w = cudaWheels(cudaMajor(ctx))
	}
	_, _ = fmt.Fprintf(log, "Installing %s into %s\n", w.pip[len(w.pip)-1], dir)
	if err := w.install(ctx, dir); err != nil {
		return fmt.Errorf("cannot install the XLA %s plugin: %w", strings.ToUpper(kind), err)
	}
	return nil
}

// install builds the folder under another name, and renames it to dir once it is whole.
func (w wheels) install(ctx context.Context, dir string) error {
	pip, err := findPip(ctx)
	if err != nil {
		return err
	}
	partial := dir + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(partial) }()
	args := append(append(pip[1:], "install", "--quiet", "--only-binary", ":all:", "--target", partial), w.pip...)
	cmd := exec.CommandContext(ctx, pip[0], args...)
	// A plugin is no use to a Python environment, so settings that ask for one do not apply.
	cmd.Env = append(os.Environ(), "PIP_USER=0", "PIP_REQUIRE_VIRTUALENV=0", "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_RETRIES=1")
	if out, err := cmd.CombinedOutput(); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		lines := bytes.Split(bytes.TrimSpace(out), []byte("\n"))
		return fmt.Errorf("pip failed (%w): %s", err, lines[len(lines)-1])
	}
	if err := os.Rename(filepath.Join(partial, w.from), filepath.Join(partial, w.to)); err != nil {
		return err
	}
	for link, target := range w.links {
		if err := os.Symlink(target, filepath.Join(partial, link)); err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	if err := os.Rename(partial, dir); err != nil {
		return fmt.Errorf("%w: move %s out of the way", err, dir)
	}
	return nil
}

// findPip returns the command line of a pip that works.
func findPip(ctx context.Context) ([]string, error) {
	for _, pip := range [][]string{{"python3", "-m", "pip"}, {"pip3"}, {"pip"}, {"uv", "pip"}} {
		if exec.CommandContext(ctx, pip[0], append(pip[1:], "--help")...).Run() == nil {
			return pip, nil
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, errors.New("it comes in a Python wheel, and there is no pip here: install python3-pip or uv")
}
