package xla

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
)

// factoriser solves with a symmetric matrix that it keeps on a device.
type factoriser interface {
	// load takes an n × n matrix.
	load(matrix []float64, n int)
	// factor is Normal's Factor.
	factor(mu float64) func(b []float64) []float64
	free()
}

// residentNormal is a Normal that stays on a device with memory of its own. Only vectors come back, and the Gram matrix
// once a step: GoMLX has no factorisation, and no way to hand its buffers to a program that has.
type residentNormal struct {
	device *Device
	solver factoriser
	dual   bool

	mutex  sync.Mutex
	blocks map[int]block // By first row, until Accumulate joins them.
	arrays []Array       // Jᵀ and the Gram matrix, once there are any.
	matrix []float64     // A copy of the Gram matrix, once the solver has it.
}

type block struct {
	Array
	count int
}

func (n *residentNormal) Set(row, count int, a Array) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.blocks[row] = block{a, count}
}

func (n *residentNormal) gramOf(jt *graph.Node) *graph.Node {
	if n.dual {
		return graph.Einsum("ki,kj->ij", jt, jt)
	}
	return graph.Einsum("ik,jk->ij", jt, jt)
}

func (n *residentNormal) Accumulate(_ int, first bool) {
	var in []Array
	var counts []int
	for _, row := range slices.Sorted(maps.Keys(n.blocks)) {
		in, counts = append(in, n.blocks[row].Array), append(counts, n.blocks[row].count)
	}
	defer Free(in...)
	clear(n.blocks)
	if !first {
		in = append(in, n.arrays[1])
	}
	n.replace(n.device.Run(fmt.Sprint("accumulate", n.dual, counts), func(in []*graph.Node) []*graph.Node {
		var columns []*graph.Node
		for i, count := range counts {
			columns = append(columns, graph.SliceAxis(in[i], 1, graph.AxisRange(0, count)))
		}
		jt := graph.ConvertDType(graph.Concatenate(columns, 1), dtypes.Float64)
		if first {
			return []*graph.Node{jt, n.gramOf(jt)}
		}
		return []*graph.Node{jt, graph.Add(in[len(counts)], n.gramOf(jt))}
	}, in...))
}

func (n *residentNormal) replace(arrays []Array) {
	Free(n.arrays...)
	n.arrays, n.matrix = arrays, nil
}

func (n *residentNormal) Hold(held []bool) {
	free := make([]float64, len(held))
	for i, hold := range held {
		if !hold {
			free[i] = 1
		}
	}
	mask := n.device.Put(dtypes.Float64, free, len(free), 1)
	defer Free(mask)
	n.replace(n.device.Run(fmt.Sprint("hold", n.dual), func(in []*graph.Node) []*graph.Node {
		jt := graph.Mul(in[0], in[2])
		if n.dual {
			return []*graph.Node{jt, n.gramOf(jt)}
		}
		return []*graph.Node{jt, graph.Mul(graph.Mul(in[1], in[2]), graph.Transpose(in[2], 0, 1))}
	}, n.arrays[0], n.arrays[1], mask))
}

// loaded hands the Gram matrix to the solver if it is new, and returns its size.
func (n *residentNormal) loaded() int {
	size := n.arrays[1].Dims()[0]
	if n.matrix == nil {
		n.matrix = n.arrays[1].Values()
		n.solver.load(n.matrix, size)
	}
	return size
}

func (n *residentNormal) Trace() float64 {
	size := n.loaded()
	return trace(n.matrix, size)
}

func (n *residentNormal) Factor(mu float64) func([]float64) []float64 {
	n.loaded()
	return n.solver.factor(mu)
}

func (n *residentNormal) Pull(w []float64) []float64 { return n.times("ik,k->i", w) }

func (n *residentNormal) Push(v []float64) []float64 { return n.times("ki,k->i", v) }

func (n *residentNormal) times(product string, v []float64) []float64 {
	vector := n.device.Put(dtypes.Float64, v, len(v))
	out := n.device.Run(product, func(in []*graph.Node) []*graph.Node {
		return []*graph.Node{graph.Einsum(product, in[0], in[1])}
	}, n.arrays[0], vector)[0]
	defer Free(vector, out)
	return out.Values()
}

func (n *residentNormal) Free() {
	n.replace(nil)
	n.solver.free()
}
