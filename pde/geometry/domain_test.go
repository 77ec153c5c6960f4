package geometry

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gopinn/gopinn/pde/expr"
)

func TestAHoleIsTestedOnlyAgainstTheWallsNearIt(t *testing.T) {
	from := func(axis int, centre float64) *expr.Expr { return expr.Sub(expr.Coordinate(axis), expr.Number(centre)) }
	inside := []*expr.Expr{expr.Sub(expr.Call("sqrt", from(0, 0.1)), expr.Number(9))}
	for i := range 25 {
		inside = append(inside, expr.Sub(expr.Number(0.04), expr.Add(expr.Square(from(0, float64(i/5)+0.5)), expr.Square(from(1, float64(i%5)+0.5)))))
	}
	d := NewDomain([]Axis{{Name: "x", High: 5}, {Name: "y", High: 5}}, nil, inside)
	assert.Equal(t, d.inside[7:8], d.near(expr.Box{{Low: 1.2, High: 1.8}, {Low: 1.2, High: 1.8}}))
	assert.Equal(t, d.inside[:1], d.near(expr.Box{{Low: 0, High: 0.2}, {Low: 0, High: 0.2}}), "where a wall is undefined it does not hold")
	assert.Equal(t, []bool{false, true}, d.Contains(expr.Points{X: [][]float64{{0.05, 0.15}, {1, 1}}}))
}
