package expr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/pde/expr"
)

func TestASwitchIsTheChoiceThatTheSignOfItsTestNames(t *testing.T) {
	x, y := expr.Coordinate(0), expr.Coordinate(1)
	for name, e := range map[string]*expr.Expr{
		"abs": expr.Call("abs", expr.Sub(x, y)), "sign": expr.Call("sign", expr.Sub(y, x)),
		"min": expr.Call("min", x, y), "max": expr.Call("max", x, y), "if": expr.If(expr.Less(y, x, false), expr.Mul(x, y), x),
	} {
		test, choices := e.Switch()
		require.NotNil(t, test, name)
		for _, at := range [][]float64{{0.3, 0.8}, {0.8, 0.3}, {-2, -3}} {
			choice := choices[0]
			if expr.Scalar(test)(at) > 0 {
				choice = choices[1]
			}
			assert.Equal(t, expr.Scalar(e)(at), expr.Scalar(choice)(at), name)
		}
	}
	test, _ := expr.Call("sin", expr.Call("abs", x)).Switch()
	assert.Nil(t, test, "only the outermost node counts")
}

func TestARootIsFoundBesideAStretchWithNoValue(t *testing.T) {
	e := expr.Sub(expr.Call("sqrt", expr.Coordinate(0)), expr.Number(0.5))
	assert.InDeltaSlice(t, []float64{0.25}, expr.RootFinder(e, 0)([]float64{0}, expr.Span{Low: -0.7, High: 1}), 1e-15)
	assert.Len(t, expr.RootFinder(e, 0)([]float64{0}, expr.Span{Low: -0.7, High: 1}), 1)
}
