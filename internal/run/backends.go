package run

import (
	"cmp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// CheckBackend refuses a name that is no backend's. No name stands for auto.
func CheckBackend(name string) error {
	names := []string{"auto", "cpu", "gpu", "go"}
	if name != "" && !slices.Contains(names, name) {
		return pde.Invalid("there is no backend %q: choose auto, cpu, gpu or go%s", name, pde.Suggest(name, names))
	}
	return nil
}

// OpenBackend opens the backend of that name, which CheckBackend takes.
func OpenBackend(name string) (*xla.Backend, error) {
	if err := CheckBackend(name); err != nil {
		return nil, err
	}
	return xla.Open(cmp.Or(name, "auto"))
}

// DescribeBackend says what a backend runs on.
func DescribeBackend(b *xla.Backend) string {
	info, _ := debug.ReadBuildInfo()
	if b.Name == "gpu" || info == nil || slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "GOEXPERIMENT" && slices.Contains(strings.Split(s.Value, ","), "simd")
	}) {
		return b.Description
	}
	return b.Description + "; slow, as this program was built without GOEXPERIMENT=simd"
}
