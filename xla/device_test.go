package xla

import (
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/require"
)

func TestFaultsBecomeErrors(t *testing.T) {
	_, err := Open("tpu")
	require.ErrorContains(t, err, "no such backend")
	b := newHost()
	defer b.Close()
	product := func(in []*graph.Node) []*graph.Node { return []*graph.Node{graph.Einsum("ik,jk->ij", in[0], in[1])} }
	err = func() (err error) {
		defer Recover(&err)
		Parallel(2, func(int) {
			b.Graphs.Run("unequal", product, b.Graphs.Put(dtypes.Float64, []float64{1, 2}, 1, 2), b.Graphs.Put(dtypes.Float64, []float64{1}, 1, 1))
		})
		return nil
	}()
	require.Error(t, err)
}
