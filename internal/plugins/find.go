package plugins

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Find returns the absolute path of the PJRT plugin for kind, "cpu" or "gpu", or says what is missing.
// It looks in PJRT_PLUGIN_LIBRARY_PATH, then where Install puts plugins, then where go-xla's installer does.
func Find(kind string) (string, error) {
	if kind != "cpu" && kind != "gpu" {
		return "", fmt.Errorf("there is no XLA plugin for %q: the kinds are cpu and gpu", kind)
	}
	path := findPlugin(kind)
	var missing []string
	if kind == "gpu" {
		if err := nvidiaGPU(); err != nil {
			missing = append(missing, err.Error())
		}
	}
	if path == "" {
		missing = append(missing, fmt.Sprintf("the XLA %s plugin is not installed (`gopinn backends install %s` installs it)",
			strings.ToUpper(kind), kind))
	}
	if len(missing) > 0 {
		return "", errors.New(strings.Join(missing, ", and "))
	}
	return path, checkPluginPath(kind, path)
}

// Installed reports whether there is a plugin of this kind, whether or not it can be used here.
func Installed(kind string) bool { return findPlugin(kind) != "" }

// pluginHome is the folder that Install writes to: GOPINN_PLUGINS, or else ~/.local/lib/gopinn.
func pluginHome() (string, error) {
	if dir := os.Getenv("GOPINN_PLUGINS"); dir != "" {
		return filepath.Abs(dir)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w: set GOPINN_PLUGINS to a folder for the XLA plugins", err)
	}
	return filepath.Join(home, ".local", "lib", "gopinn"), nil
}

// pluginFolders lists, best first, the folders that may hold a plugin of this kind.
func pluginFolders(kind string) []string {
	folders := filepath.SplitList(os.Getenv("PJRT_PLUGIN_LIBRARY_PATH"))
	if home, err := pluginHome(); err == nil {
		folders = append(folders, filepath.Join(home, kind))
	}
	if home, err := os.UserHomeDir(); err == nil {
		folders = append(folders, filepath.Join(home, ".local", "lib", "go-xla"), filepath.Join(home, "Library", "Application Support", "go-xla"))
	}
	return append(folders, "/usr/local/lib/go-xla")
}

// findPlugin returns the first plugin file of this kind, under go-xla's names or the wheels' own, or "".
func findPlugin(kind string) string {
	patterns := []string{"pjrt_c_api_cpu*_plugin.*", "pjrt[-_]plugin[-_]cpu*.*", "xla_cpu_pjrt.*"}
	if kind == "gpu" {
		patterns = []string{"pjrt_c_api_cuda*_plugin.*", "pjrt[-_]plugin[-_]cuda*.*", "xla_cuda_plugin.*"}
	}
	for _, folder := range pluginFolders(kind) {
		if folder == "" {
			continue
		}
		for _, dir := range []string{folder, filepath.Join(folder, "nvidia")} {
			entries, _ := os.ReadDir(dir) // Most of the folders do not exist.
			for _, entry := range entries {
				if ext := filepath.Ext(entry.Name()); ext != ".so" && ext != ".dylib" {
					continue
				}
				for _, pattern := range patterns {
					if ok, _ := filepath.Match(pattern, entry.Name()); ok {
						path, _ := filepath.Abs(filepath.Join(dir, entry.Name()))
						return path
					}
				}
			}
		}
	}
	return ""
}

// checkPluginPath refuses a path that go-xla would misread: it takes a comma for the start of its options,
// and tells a CPU plugin from a CUDA one by the words in the whole path.
func checkPluginPath(kind, path string) error {
	words := []string{",", "cuda", "nvidia"}
	if kind == "gpu" {
		words = []string{",", "cpu"}
	}
	for _, word := range words {
		if strings.Contains(strings.ToLower(path), word) {
			return fmt.Errorf("go-xla misreads the path %s because it holds %q: set GOPINN_PLUGINS to a folder without it "+
				"and run `gopinn backends install %s`", path, word, kind)
		}
	}
	return nil
}

// nvidiaGPU says why no NVIDIA GPU can be used here, if that is so.
func nvidiaGPU() error {
	if runtime.GOOS != "linux" {
		return errors.New("XLA's CUDA plugin needs Linux")
	}
	if devices, _ := filepath.Glob("/dev/nvidia[0-9]*"); len(devices) > 0 {
		return nil
	}
	// Under WSL, and before the driver's first use, there is a GPU but no device file.
	if _, err := exec.LookPath("nvidia-smi"); err != nil {
		return errors.New("there is no NVIDIA GPU or driver here (no /dev/nvidia0 and no nvidia-smi)")
	}
	if out, err := exec.Command("nvidia-smi", "-L").CombinedOutput(); err != nil || !strings.Contains(string(out), "GPU ") {
		line, _, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
		return fmt.Errorf("the NVIDIA driver finds no GPU (nvidia-smi says %q)", line)
	}
	return nil
}
