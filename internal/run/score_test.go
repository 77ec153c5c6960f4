package run

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/stages"
	"github.com/gopinn/gopinn/xla"
)

// BenchmarkScore times what a reference adds to each row of the history, and to the end of each stage.
func BenchmarkScore(b *testing.B) {
	e, err := experiments.Load("fw-longtime")
	require.NoError(b, err)
	stage := &e.Stages[0]
	state, err := stages.Begin(&stage.Stage, nil)
	require.NoError(b, err)
	host, err := xla.Open("go")
	require.NoError(b, err)
	defer host.Close()
	for _, n := range []int{historyPoints, finalPoints} {
		y := newYardstick(stage, e.Problem.Domain, n)
		b.Run(fmt.Sprint(n, " points"), func(b *testing.B) {
			for b.Loop() {
				_, err := y.score(host, state.Model)
				require.NoError(b, err)
			}
		})
	}
}
