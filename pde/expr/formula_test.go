package expr_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/pde/expr"
)

func TestAStoredFormulaIsTheSameExpression(t *testing.T) {
	x, y := expr.Coordinate(0), expr.Coordinate(1)
	bed, err := expr.NewCurve("bed", []float64{0, 0.1, 0.7, 1}, []float64{0.3, 0.1, 0.2, 1.0 / 3})
	require.NoError(t, err)
	e := expr.Sub(expr.Div(expr.Pow(x, expr.Number(0.1+0.2)), expr.Neg(y)), expr.Call("min", bed.Of(x), expr.Call("max", x, bed.Of(y))))
	for name := range strings.FieldsSeq(expr.UnaryNames) { // Its text would double in length each time.
		e = expr.Add(expr.Mul(e, x), expr.Call(name, e))
	}
	text, err := json.Marshal(expr.FormulaOf(e))
	require.NoError(t, err)
	assert.Less(t, len(text), 3000)
	var stored expr.Formula
	require.NoError(t, json.Unmarshal(text, &stored))
	again, err := stored.Expr(2)
	require.NoError(t, err)
	assert.Equal(t, e.ID(), again.ID())
}

func TestADamagedFormulaIsRefused(t *testing.T) {
	for _, last := range []string{"", "number", "number x", "coordinate 2", "coordinate -1", "add 0", "add 0 1", "add 0 0 0", "neg -1", "sin", "field 0", "curve 0"} {
		_, err := expr.Formula{Steps: []string{"coordinate 0", last}}.Expr(2)
		assert.Error(t, err, last)
	}
	for _, f := range []expr.Formula{{}, {Steps: []string{"number 1", "curve 0"}, Curves: []expr.Pieces{{Knots: []float64{0}, Coefficients: [][]float64{{1, 2, 3, 4}}}}}} {
		_, err := f.Expr(2)
		assert.Error(t, err)
	}
}
