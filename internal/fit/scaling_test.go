package fit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/fit"
)

func TestScalingsAreThoseThatNoTermNotices(t *testing.T) {
	const model = `
fields = ["u", "v"]
domain.t = [0, 1]
unknowns = { a = 1, b = 1 }
data.d = { u = "t", points = 9 }
equations.measured = "u_t = a*v"
`
	for hidden, want := range map[string][]float64{
		"equations.e = 'v_t = b*u'":                                                      {1, -1},
		"equations.e = 'v_t = b*v^3'":                                                    {1, 2},
		"equations.e = 'v_t = b*sqrt(abs(v))*sin(u)'":                                    {1, -0.5},
		"equations.e = 'v_t = if(v > 0, -v, max(v, b))'":                                 {1, -1},
		"equations.e = 'v_t = -v*exp(b)'":                                                {1, 0},
		"equations.e = 'v_t = if(v > 2, -v, b*v)'":                                       nil,
		"equations.e = 'v_t = b*tanh(v)'":                                                nil,
		"equations.e = 'v_t = b*u + 1'":                                                  nil,
		"equations.e = 'v_t = b*u'\nconditions.c = { at = 't = 0', equation = 'v = 0' }": {1, -1},
		"equations.e = 'v_t = b*u'\nconditions.c = { at = 't = 0', equation = 'v = 1' }": nil,
	} {
		e, err := experiments.Parse("test", []byte(model+hidden), "")
		require.NoError(t, err)
		found := fit.Scalings(e.Problem)
		if want == nil {
			assert.Empty(t, found, hidden)
			continue
		}
		require.Len(t, found, 1, hidden)
		floats.Scale(1/found[0][0], found[0])
		assert.InDeltaSlice(t, want, found[0], 1e-9, hidden)
	}
}
