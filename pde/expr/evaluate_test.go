package expr_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/internal/pdetest"
)

func TestABoundProgramSeesItsColumnsChange(t *testing.T) {
	p, rng := pdetest.Plane(t), rand.New(rand.NewPCG(1, 1))
	formulas, columns := expr.Split(pdetest.Parse(t, p, "-u^3 + sin(x)*u/(2 + y^2)"), pdetest.Parse(t, p, "u"), expr.Number(7))
	for _, n := range []int{1, 8, 256, 601} { // The last has a short block at its end.
		given := expr.Zeros(4, n)
		x, y, u := given[0], given[1], given[3]
		at := expr.Values{Points: expr.Points{X: given[:3]}, Field: func(int, expr.Derivative) []float64 { return u }}
		first := expr.Compile(columns...).Bind(at)
		at.Columns = first.Out
		second := expr.Compile(formulas...).Bind(at)
		for range 3 {
			for i := range n {
				x[i], y[i], u[i] = rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()
			}
			first.Run()
			got := second.Run()
			for i := range n {
				near(t, -u[i]*u[i]*u[i]+math.Sin(x[i])*u[i]/(2+y[i]*y[i]), got[0][i], 1e-14)
				require.Equal(t, []float64{u[i], 7}, []float64{got[1][i], got[2][i]})
			}
		}
	}
}
