package xla

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/gomlx/compute/gobackend"

	"github.com/gopinn/gopinn/internal/memory"
	"github.com/gopinn/gopinn/internal/plugins"
)

// Backend is where a run computes. It keeps what it has compiled, so one serves a whole run.
type Backend struct {
	Name        string // cpu, gpu or go.
	Description string
	Skipped     []error // Why auto passed over the backends before this one.

	// Graphs runs the network and the loss terms.
	Graphs *Device

	// The Go backend runs the linear algebra on cpu too: its float64 product is four times as fast as the XLA plugin's.
	// Serial keeps each graph to one core, and Threaded spreads it over all.
	Serial, Threaded *Device
	// Resident says that the linear algebra stays on the device of Graphs instead, as it does on a GPU.
	Resident bool

	jobs *jobs
}

// Open starts the backend of that name: cpu, gpu or go, or for auto the first of gpu, cpu and go that works.
func Open(name string) (*Backend, error) {
	if name != "auto" {
		b, err := open(name)
		if err != nil {
			return nil, fmt.Errorf("backend %s: %w", name, err)
		}
		return b, nil
	}
	var skipped []error
	for _, name := range []string{"gpu", "cpu", "go"} {
		b, err := Open(name)
		if err == nil {
			b.Skipped = skipped
			return b, nil
		}
		skipped = append(skipped, err)
	}
	return nil, errors.Join(skipped...)
}

func open(name string) (b *Backend, err error) {
	defer Recover(&err)
	switch name {
	case "go":
		return newHost(), nil
	case "cpu", "gpu":
		path, err := plugins.Find(name)
		if err != nil {
			return nil, err
		}
		if err := roomForPlugin(); err != nil {
			return nil, err
		}
		plugin, err := loadPlugin(path, name == "gpu")
		if err != nil {
			return nil, fmt.Errorf("cannot load %s: %w", path, err)
		}
		b = newHost()
		b.Name, b.Description, b.Graphs = name, "XLA through the PJRT plugin "+path, &Device{backend: plugin}
		b.Resident = name == "gpu"
		return b, nil
	}
	return nil, errors.New("no such backend: choose auto, cpu, gpu or go")
}

// roomForPlugin refuses a ulimit under which XLA would abort the process, as it does when it cannot start a thread.
func roomForPlugin() error {
	need := (600 + 24*runtime.NumCPU()) << 20 // Its code, its compiler, and three pools of threads.
	if left, bound := memory.Unmapped(); left < need {
		return fmt.Errorf("XLA %w: raise the limit, or use the go backend", memory.Shortage(need, left, bound))
	}
	return nil
}

// newHost returns the Go backend.
func newHost() *Backend {
	// The probe times the memory to choose a thread count, which would cost start-up time. The arenas lie outside the
	// heap, and that of constants would map 128 MB for a few numbers.
	options := fmt.Sprint("ops_sequential,no_probe,constant_arena=false,activation_arena=", !memory.Tight())
	// Batches and tiles run side by side, so each keeps to one core. Only a factorisation spreads its products.
	b := Backend{
		Serial:   &Device{backend: must(gobackend.New(options + ",intra_call_parallelism=1"))},
		Threaded: &Device{backend: must(gobackend.New(options))},
		jobs:     &jobs{},
	}
	return b.Host()
}

// Host returns the Go backend that every backend has beside it. It compiles in no time, so it suits small jobs.
func (b *Backend) Host() *Backend {
	return &Backend{Name: "go", Description: "GoMLX's pure-Go backend", Graphs: b.Serial, Serial: b.Serial, Threaded: b.Threaded, jobs: b.jobs}
}

// Brief returns the backend for graphs that run only once or twice. On a CPU, XLA would take longer to compile them
// than the Go backend takes to run them.
func (b *Backend) Brief() *Backend {
	if b.Name == "gpu" {
		return b
	}
	return b.Host()
}

// BatchSize returns how many points a graph should take at once, for a Jacobian with so many parameters and layers
// that wide: on a CPU, few enough to stay in the cache.
func (b *Backend) BatchSize(parameters, width int) int {
	size := 256
	switch b.Name {
	case "cpu":
		size = tileSide
	case "gpu":
		size, width = 1024, 0
	}
	for size > 32 && (size*parameters > 8<<20 || size*width > 128<<10) {
		size /= 2
	}
	return size
}

// Close frees all that the backend holds: at once, or when the work that Do has left behind has ended.
func (b *Backend) Close() {
	b.jobs.afterAll(func() {
		b.Graphs.backend.Finalize()
		b.Serial.backend.Finalize()
		b.Threaded.backend.Finalize()
	})
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
