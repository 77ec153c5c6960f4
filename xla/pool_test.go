package xla

import (
	"slices"
	"strconv"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/testbed/platform"
)

// square returns the squares of n threes.
func square(d *Device, n int) []float64 {
	in := d.Put(dtypes.Float64, slices.Repeat([]float64{3}, n), n)
	out := d.Run("square", func(in []*graph.Node) []*graph.Node { return []*graph.Node{graph.Square(in[0])} }, in)[0]
	defer Free(in, out)
	return out.Values()
}

func TestAPoolKeepsWhatWasCompiledUpToALimit(t *testing.T) {
	platform.NeedXLA(t)
	var p Pool
	open := func() *Backend {
		b, err := p.Open("cpu")
		require.NoError(t, err)
		return b
	}
	first := open()
	square(first.Graphs, 2)
	first.Close()
	second := open()
	assert.Equal(t, 1, second.Graphs.Compiled())

	for i := range keptPrograms {
		second.Graphs.programs.Store(strconv.Itoa(i), nil)
	}
	third := open()
	assert.Zero(t, third.Graphs.Compiled())

	p.Close()
	for _, b := range []*Backend{second, third} {
		assert.Equal(t, []float64{9, 9}, square(b.Graphs, 2), "a backend outlasts its pool")
		b.Close()
		assert.True(t, b.Graphs.backend.IsFinalized())
	}
}
