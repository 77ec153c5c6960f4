package xla

import (
	"cmp"
	"fmt"
	"os"

	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/compute/support/envutil"

	"github.com/gopinn/gopinn/internal/memory"
)

// Backend is where a run computes. It keeps what it has compiled, so one serves a whole run.
type Backend struct {
	Name        string // cpu, gpu or go.
	Description string
	Skipped     []error // Why auto passed over each backend before this one, but for a GPU that has no plugin.

	// Graphs runs the network and the loss terms.
	Graphs *Device

	// The Go backend runs the linear algebra on cpu too: its float64 product is four times as fast as the XLA plugin's.
	// Serial keeps each graph to one core, and Threaded spreads it over all.
	Serial, Threaded *Device
	// Resident says that the linear algebra stays on the device of Graphs instead, as it does on a GPU.
	Resident bool
	// CardBytes is the memory that it may take of a GPU.
	CardBytes int

	auto    *choice // Of a backend from Pool.Auto.
	release func()  // Gives back what it has from a Pool.
	jobs    *jobs
}

// Open starts the backend of that name, cpu, gpu or go, for one user.
func Open(name string) (*Backend, error) {
	var p Pool
	defer p.Close()
	return p.Open(name)
}

// newHost returns the Go backend.
func newHost() *Backend {
	// The probe times the memory to choose a thread count, which would cost start-up time. The arenas lie outside the
	// heap, and that of constants would map 128 MB for a few numbers.
	options := fmt.Sprint("ops_sequential,no_probe,constant_arena=false,activation_arena=", !memory.Tight())
	// It would pin each caller to the first core, so that graphs which run side by side took turns there.
	check(os.Setenv(envutil.GoBackendPinWorkers, cmp.Or(os.Getenv(envutil.GoBackendPinWorkers), "false")))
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

// Holds refuses so many bytes if they would not fit on the backend's card. Its error completes a sentence that begins
// with what needs them.
func (b *Backend) Holds(bytes int) error {
	if b.CardBytes > 0 && bytes > b.CardBytes {
		return memory.Shortage(bytes, b.CardBytes, "the card")
	}
	return nil
}

// Close frees all that the backend holds: at once, or when the work that Do has left behind has ended.
func (b *Backend) Close() {
	b.jobs.afterAll(func() {
		if b.release != nil {
			b.release()
		}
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
