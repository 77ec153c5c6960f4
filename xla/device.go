package xla

import (
	"context"
	"strconv"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
)

// Device compiles and runs graphs. It is safe for concurrent use.
type Device struct {
	backend  compute.Backend
	programs sync.Map // From a name and input shapes to a func() *graph.Graph, which compiles once.
	staging  sync.Map // From a matrix's shape to a pool of arrays.

	// A view runs the programs of another device until its context ends.
	viewOf *Device
	ctx    context.Context
}

// Array is a dense array on a device. Whoever makes one frees it.
type Array struct {
	buffer compute.Buffer
	shape  shapes.Shape
}

// Put copies values to the device, rounded to dtype.
func (d *Device) Put(dtype dtypes.DType, values []float64, dims ...int) Array {
	shape := shapes.Make(dtype, dims...)
	var flat any = values
	if dtype == dtypes.Float32 {
		flat = convert[float32](values)
	}
	return Array{must(d.backend.BufferFromFlatData(0, flat, shape)), shape}
}

// Shared returns a float64 array with its entries, on a device whose memory Go code can address.
func (d *Device) Shared(dims ...int) (Array, []float64) {
	shape := shapes.Make(dtypes.Float64, dims...)
	buffer, flat, err := d.backend.NewSharedBuffer(0, shape)
	check(err)
	return Array{buffer, shape}, flat.([]float64)
}

// Compiled returns how many graphs the device has compiled.
func (d *Device) Compiled() (count int) {
	for range d.programs.Range {
		count++
	}
	return count
}

// Run applies a graph to the inputs. The name stands for all that build depends on besides the inputs' shapes:
// each name and shape is built and compiled once.
func (d *Device) Run(name string, build func(in []*graph.Node) []*graph.Node, in ...Array) []Array {
	buffers := make([]compute.Buffer, len(in))
	for i, a := range in {
		buffers[i] = a.buffer
	}
	results := d.program(name, build, in).RunWithBuffers(buffers, make([]bool, len(in)), 0)
	out := make([]Array, len(results))
	for i, t := range results {
		out[i].shape = t.Shape()
		out[i].buffer = must(t.DonateBuffer(d.backend, 0))
	}
	return out
}

// Compile makes ready what Run would compile, and runs nothing.
func (d *Device) Compile(name string, build func(in []*graph.Node) []*graph.Node, in ...Array) {
	d.program(name, build, in)
}

func (d *Device) program(name string, build func([]*graph.Node) []*graph.Node, in []Array) *graph.Graph {
	if d.viewOf != nil {
		check(d.ctx.Err())
		return d.viewOf.program(name, build, in)
	}
	key := []byte(name)
	for _, a := range in {
		key = append(key, ';', byte(a.shape.DType))
		for _, n := range a.shape.Dimensions {
			key = strconv.AppendInt(append(key, ' '), int64(n), 36)
		}
	}
	program, found := d.programs.Load(string(key))
	if !found {
		program, _ = d.programs.LoadOrStore(string(key), sync.OnceValue(func() *graph.Graph { return d.compile(build, in) }))
	}
	return program.(func() *graph.Graph)()
}

func (d *Device) compile(build func([]*graph.Node) []*graph.Node, in []Array) *graph.Graph {
	g := graph.NewGraph(d.backend, "gopinn")
	parameters := make([]*graph.Node, len(in))
	for i, a := range in {
		parameters[i] = graph.Parameter(g, "p"+strconv.Itoa(i), a.shape)
	}
	outputs := func() []*graph.Node {
		defer asBug()
		return build(parameters)
	}()
	check(g.Compile(outputs...))
	return g
}

// Dims returns the array's dimensions, which the caller must not change.
func (a Array) Dims() []int { return a.shape.Dimensions }

// Values returns a copy of the array's entries, in row-major order.
func (a Array) Values() []float64 {
	if a.shape.DType == dtypes.Float32 {
		flat := make([]float32, a.shape.Size())
		check(a.buffer.ToFlatData(flat))
		return convert[float64](flat)
	}
	flat := make([]float64, a.shape.Size())
	check(a.buffer.ToFlatData(flat))
	return flat
}

// View returns the array's entries, with no copy where the device shares its memory. They last until it is freed.
func (a Array) View() []float64 {
	if a.shape.DType == dtypes.Float64 && a.buffer.Backend().HasSharedBuffers() {
		return must(a.buffer.Data()).([]float64)
	}
	return a.Values()
}

// Free releases arrays at once: the garbage collector cannot see how much memory they hold.
func Free(arrays ...Array) {
	for _, a := range arrays {
		check(a.buffer.Finalize())
	}
}

func convert[To, From float32 | float64](values []From) []To {
	out := make([]To, len(values))
	for i, v := range values {
		out[i] = To(v)
	}
	return out
}
