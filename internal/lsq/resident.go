package lsq

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gopinn/gopinn/xla"
)

// residentGram is a gramian that stays on a device with memory of its own: no matrix comes back from there.
// Its arrays are filled up with zeros to one of a few sizes, so that a new number of points seldom needs compiling.
type residentGram struct {
	device     *xla.Device
	rows, cols extent
	dual       bool

	mutex  sync.Mutex
	blocks map[int]block // By first row, until Accumulate joins them.
	arrays []xla.Array   // J and the Gram matrix, once there are any.
	factor []xla.Array   // The last inverse factor, if any.
}

// residentCopies is how many times the host's memory a residentGram takes at its peak, when it joins J's blocks.
const residentCopies = 4

// extent is the length of an axis, and its length on the device.
type extent struct{ used, stored int }

type block struct {
	xla.Array
	count int
}

func newResident(d *xla.Device, rows, cols int, dual bool) *residentGram {
	roundUp := func(n, step int) extent { return extent{n, (n + step - 1) / step * step} }
	step := max(1<<bits.Len(uint(rows))/8, 4*panelWidth) // Four sizes to a doubling.
	return &residentGram{device: d, rows: roundUp(rows, step), cols: roundUp(cols, panelWidth), dual: dual, blocks: map[int]block{}}
}

// put copies a vector to the device, with the filling after it.
func (n *residentGram) put(v []float64, axis extent, filling float64) xla.Array {
	return n.device.Put(dtypes.Float64, slices.Concat(v, slices.Repeat([]float64{filling}, axis.stored-len(v))), axis.stored)
}

func (n *residentGram) Set(row, count int, a xla.Array) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.blocks[row] = block{a, count}
}

func (n *residentGram) gramOf(j *graph.Node) *graph.Node {
	if n.dual {
		return graph.Einsum("ik,jk->ij", j, j)
	}
	return graph.Einsum("ki,kj->ij", j, j)
}

func (n *residentGram) Accumulate(_ int, first bool) {
	// Which of the blocks' columns make up J is an input, so the graph depends on their shapes alone.
	var in []xla.Array
	var picks []float64
	width := 0
	for _, row := range slices.Sorted(maps.Keys(n.blocks)) {
		b := n.blocks[row]
		for i := range b.count {
			picks = append(picks, float64(width+i))
		}
		in, width = append(in, b.Array), width+b.Dims()[1]
	}
	count := len(in)
	in = append(in, n.put(picks, n.rows, float64(width))) // After the last block comes a column of zeros.
	defer xla.Free(in...)
	clear(n.blocks)
	if first {
		replace(&n.arrays, nil) // Before the new ones take as much memory again.
	} else {
		in = append(in, n.arrays[1])
	}
	replace(&n.arrays, n.device.Run(fmt.Sprint("accumulate", n.dual, first), func(in []*graph.Node) []*graph.Node {
		jt := graph.ConvertDType(graph.Concatenate(in[:count], 1), dtypes.Float64)
		jt = graph.Pad(jt, graph.ScalarZero(jt.Graph(), jt.DType()), compute.PadAxis{End: n.cols.stored - n.cols.used}, compute.PadAxis{End: 1})
		j := graph.Gather(graph.Transpose(jt, 0, 1), graph.InsertAxes(graph.ConvertDType(in[count], dtypes.Int32), -1))
		if first {
			return []*graph.Node{j, n.gramOf(j)}
		}
		return []*graph.Node{j, graph.Add(in[count+1], n.gramOf(j))}
	}, in...))
}

// replace frees some arrays, and keeps others in their place.
func replace(arrays *[]xla.Array, with []xla.Array) {
	xla.Free(*arrays...)
	*arrays = with
}

func (n *residentGram) Hold(held []bool) {
	free := make([]float64, len(held))
	for i, hold := range held {
		if !hold {
			free[i] = 1
		}
	}
	mask := n.put(free, n.cols, 0)
	defer xla.Free(mask)
	replace(&n.arrays, n.device.Run(fmt.Sprint("hold", n.dual), func(in []*graph.Node) []*graph.Node {
		across, down := graph.InsertAxes(in[2], 0), graph.InsertAxes(in[2], 1)
		j := graph.Mul(in[0], across)
		if n.dual {
			return []*graph.Node{j, n.gramOf(j)}
		}
		return []*graph.Node{j, graph.Mul(graph.Mul(in[1], across), down)}
	}, n.arrays[0], n.arrays[1], mask))
}

func (n *residentGram) Trace() float64 {
	return take(n.device.Run("trace", func(in []*graph.Node) []*graph.Node {
		return []*graph.Node{graph.ReduceAllSum(diagonalOf(in[0]))}
	}, n.arrays[1])[0])[0]
}

func (n *residentGram) Factor(mu float64) func([]float64) []float64 {
	axis := n.cols
	if n.dual {
		axis = n.rows
	}
	damping := n.put(slices.Repeat([]float64{mu}, axis.used), axis, 1) // The filling is positive definite for any μ.
	defer xla.Free(damping)
	replace(&n.factor, nil)
	out := n.device.Run("factor", func(in []*graph.Node) []*graph.Node {
		on := graph.Diagonal(in[0].Graph(), axis.stored)
		factor := inverseFactor(graph.Where(on, graph.Add(in[0], graph.InsertAxes(in[1], 0)), in[0]))
		return []*graph.Node{factor, graph.ReduceAllSum(diagonalOf(factor))}
	}, n.arrays[1], damping)
	n.factor = out[:1]
	if sum := take(out[1])[0]; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return nil
	}
	return func(b []float64) []float64 {
		return n.apply("solve", n.factor[0], b, axis, axis, func(factor, b *graph.Node) *graph.Node {
			return times(factor, transposedTimes(factor, b))
		})
	}
}

func (n *residentGram) Pull(w []float64) []float64 {
	return n.apply("pull", n.arrays[0], w, n.rows, n.cols, transposedTimes)
}

func (n *residentGram) Push(v []float64) []float64 {
	return n.apply("push", n.arrays[0], v, n.cols, n.rows, times)
}

func times(matrix, v *graph.Node) *graph.Node { return graph.Einsum("ik,k->i", matrix, v) }

func transposedTimes(matrix, v *graph.Node) *graph.Node { return graph.Einsum("ki,k->i", matrix, v) }

// apply runs a product of a matrix with a vector along one axis, which gives a vector along another.
func (n *residentGram) apply(name string, matrix xla.Array, v []float64, from, to extent, product func(matrix, v *graph.Node) *graph.Node) []float64 {
	vector := n.put(v, from, 0)
	defer xla.Free(vector)
	return take(n.device.Run(name, func(in []*graph.Node) []*graph.Node {
		return []*graph.Node{product(in[0], in[1])}
	}, matrix, vector)[0])[:to.used]
}

// take returns an array's values, and frees it.
func take(a xla.Array) []float64 {
	defer xla.Free(a)
	return a.Values()
}

func (n *residentGram) Free() {
	replace(&n.arrays, nil)
	replace(&n.factor, nil)
}
