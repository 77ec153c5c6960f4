package xla

import (
	"errors"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
)

func recovered(work func()) (err error) {
	defer Recover(&err)
	work()
	return nil
}

func dereferenceNil() { _ = (*Backend)(nil).Host() }

func panicWithText() { panic("unreachable") }

func multiplyUnequal() { new(mat.Dense).Mul(mat.NewDense(1, 2, nil), mat.NewDense(1, 2, nil)) }

func buildUnequal(in []*graph.Node) []*graph.Node { return []*graph.Node{graph.MatMul(in[0], in[0])} }

func TestAProgrammingErrorKeepsItsStack(t *testing.T) {
	b := newHost()
	defer b.Close()
	for name, bug := range map[string]func(){
		"dereferenceNil":  dereferenceNil,
		"panicWithText":   panicWithText,
		"multiplyUnequal": multiplyUnequal,
		"buildUnequal":    func() { b.Graphs.Run("unequal", buildUnequal, b.Graphs.Put(dtypes.Float64, []float64{1, 2}, 1, 2)) },
	} {
		nested := func() { Parallel(4, func(int) { Parallel(4, func(int) { bug() }) }) }
		for _, work := range []func(){bug, nested} {
			err := recovered(work)
			require.ErrorAs(t, err, new(*InternalError), name)
			assert.Regexp(t, `(?s)^internal error: .*xla\.`+name+`\(.*recover_test\.go:\d+`, err.Error())
		}
	}
}

func TestABackendsFailureStaysAsItIs(t *testing.T) {
	failure := errors.New("out of memory")
	assert.Same(t, failure, recovered(func() { Parallel(4, func(int) { check(failure) }) }))
	assert.NoError(t, recovered(func() {}))
}
