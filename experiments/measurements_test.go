package experiments_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/pde"
)

const reaction = `fields = ["A", "B"]
[domain]
t = [0, 10]
[unknowns]
k = 1
[define]
rate = "k*A^2 - B_t"
forcing = "sin(t)"
[equations]
first = "A_t = -k*A + forcing"
second = "B_t = k*A"
[data]
`

const assay = "t,A,B,rate,forcing,dA\n0,1,,NA,0,0.1\n1,NaN,2,7,0,\n,,#N/A,,,\n2,3,4,n/a,0,0.3\n3,5,,,0,0.5\n"

func withAssay(t *testing.T, set string, sets ...string) (*experiments.Experiment, error) {
	return experiments.Parse("f.toml", []byte(reaction+"d = "+set), folder(t, map[string]string{"d.csv": assay}), sets...)
}

func TestEachMeasuredColumnIsATermOfItsOwnRows(t *testing.T) {
	e, err := withAssay(t, `{ file = "d.csv", sigma = { A = "dA", rate = 2 } }`)
	require.NoError(t, err)
	type column struct {
		residual         string
		t, values, sigma []float64
	}
	got := map[string]column{}
	for _, term := range e.Problem.Terms[2:] {
		assert.Equal(t, pde.Data, term.Kind)
		got[term.Label()] = column{e.Problem.Format(term.Residuals[0]), term.Data.X[0], term.Data.Measured[0], term.Sigma}
	}
	assert.Equal(t, map[string]column{
		"d (A)":    {"A - measured", []float64{0, 2, 3}, []float64{1, 3, 5}, []float64{0.1, 0.3, 0.5}},
		"d (B)":    {"B - measured", []float64{1, 2}, []float64{2, 4}, nil},
		"d (rate)": {"k*A^2 - B_t - measured", []float64{1}, []float64{7}, []float64{2}},
	}, got)
	assert.Equal(t, "first, second, d", e.Stages[0].Settings["terms"])
}

func TestSigmaFollowsTheRowsThatAreKept(t *testing.T) {
	e, err := withAssay(t, `{ file = "d.csv", sigma = { A = "dA" } }`, "points.d=2")
	require.NoError(t, err)
	whole := e.Problem.Terms[2]
	for _, term := range []pde.Term{e.Stages[0].Problem.Terms[2], whole.Within(e.Problem.Domain.Narrow(0, 1, 10))} {
		require.Len(t, term.Sigma, 2)
		for i, sigma := range term.Sigma {
			assert.InDelta(t, term.Data.Measured[0][i]/10, sigma, 1e-15)
		}
	}
}

func TestFaultsOfSigma(t *testing.T) {
	for set, want := range map[string]string{
		`{ file = "d.csv", sigma = "dA" }`:            "d.csv, line 3: B is measured, and its sigma is missing",
		`{ file = "d.csv", sigma = "dB" }`:            "no column is called dB",
		`{ file = "d.csv", sigma = "B" }`:             "a name of its own",
		`{ file = "d.csv", sigma = 0 }`:               "data.d.sigma: expected a standard deviation above 0",
		`{ file = "d.csv", sigma = [1, 2] }`:          "data.d.sigma: expected",
		`{ file = "d.csv", sigma = { C = 1 } }`:       "data.d.sigma.C: no measured column has this name",
		`{ A = "t", points = 5, sigma = "dA" }`:       "data.d.sigma: expected",
		`{ forcing = "t", points = 5, sigma = 0.01 }`: "neither a field nor a definition that holds one",
	} {
		_, err := withAssay(t, set)
		refused(t, err, want)
	}
}
