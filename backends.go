package gopinn

import (
	"cmp"
	"context"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// Backend says whether a backend works on this machine.
type Backend struct {
	Name        string
	Description string // What it runs on, if it works.
	Err         error  // Why it does not.
}

// Backends tries each backend, in the order in which "auto" does.
func Backends() []Backend {
	backends := []Backend{{Name: "gpu"}, {Name: "cpu"}, {Name: "go"}}
	for i := range backends {
		b, err := xla.Open(backends[i].Name)
		if backends[i].Err = err; err == nil {
			backends[i].Description = describe(b)
			b.Close()
		}
	}
	return backends
}

// Install installs the XLA plugin for the backend "cpu" or "gpu", unless it is there. It needs pip.
func Install(ctx context.Context, backend string, log io.Writer) error {
	if backend != "cpu" && backend != "gpu" {
		return pde.Invalid("there is nothing to install for %q: choose cpu or gpu", backend)
	}
	err := xla.Install(ctx, backend, log)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// checkBackend refuses a name that is no backend's. No name stands for auto.
func checkBackend(name string) error {
	names := []string{"auto", "cpu", "gpu", "go"}
	if name != "" && !slices.Contains(names, name) {
		return pde.Invalid("there is no backend %q: choose auto, cpu, gpu or go%s", name, pde.Suggest(name, names))
	}
	return nil
}

func openBackend(name string) (*xla.Backend, error) {
	if err := checkBackend(name); err != nil {
		return nil, err
	}
	return xla.Open(cmp.Or(name, "auto"))
}

func describe(b *xla.Backend) string {
	info, _ := debug.ReadBuildInfo()
	if b.Name == "gpu" || info == nil || slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "GOEXPERIMENT" && slices.Contains(strings.Split(s.Value, ","), "simd")
	}) {
		return b.Description
	}
	return b.Description + "; slow, as this program was built without GOEXPERIMENT=simd"
}
