package gopinn

import (
	"context"
	"io"

	"github.com/gopinn/gopinn/internal/plugins"
	"github.com/gopinn/gopinn/internal/run"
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
			backends[i].Description = run.DescribeBackend(b)
			b.Close()
		}
	}
	return backends
}

// Install installs the XLA plugin for the backend "cpu" or "gpu", unless it is there. It needs pip.
// For "gpu", the cards and their driver decide the release of CUDA.
func Install(ctx context.Context, backend string, log io.Writer) error {
	if backend != "cpu" && backend != "gpu" {
		return pde.Invalid("there is nothing to install for %q: choose cpu or gpu", backend)
	}
	return install(ctx, backend, 0, log)
}

// InstallCUDA installs the GPU plugin for CUDA 12 or 13, in place of any other that Install or InstallCUDA has.
func InstallCUDA(ctx context.Context, major int, log io.Writer) error {
	if major != 12 && major != 13 {
		return pde.Invalid("there is no plugin for CUDA %d: choose 12 or 13", major)
	}
	return install(ctx, "gpu", major, log)
}

func install(ctx context.Context, backend string, cuda int, log io.Writer) error {
	err := plugins.Install(ctx, backend, cuda, log)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
