package xla

import (
	"context"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func double(d *Device, v float64) (twice float64, err error) {
	defer Recover(&err)
	build := func(in []*graph.Node) []*graph.Node { return []*graph.Node{graph.Add(in[0], in[0])} }
	return d.Run("double", build, d.Put(dtypes.Float64, []float64{v}, 1))[0].Values()[0], nil
}

// The work here stands for a compilation or a factorisation, which nothing can stop.
func TestWorkThatIsLeftBehindKeepsItsBackendAndEndsAtItsNextGraph(t *testing.T) {
	b, err := Open("go")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	release, faults := make(chan struct{}), make(chan error, 2)
	err = b.Do(ctx, func(view *Backend) error {
		cancel()
		<-release
		for _, d := range []*Device{b.Graphs, view.Graphs} {
			_, err := double(d, 1)
			faults <- err
		}
		return nil
	})
	require.ErrorIs(t, err, context.Canceled)
	b.Close()
	close(release)
	assert.NoError(t, <-faults)
	assert.ErrorIs(t, <-faults, context.Canceled)
}

func TestAPanicInWorkIsItsError(t *testing.T) {
	b, err := Open("go")
	require.NoError(t, err)
	defer b.Close()
	var bug *InternalError
	require.ErrorAs(t, b.Do(t.Context(), func(*Backend) error { panic("no") }), &bug)
	assert.Contains(t, bug.Stack, "TestAPanicInWorkIsItsError")
}
