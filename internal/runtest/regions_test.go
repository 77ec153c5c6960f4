package runtest_test

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

func TestRegionsAndJumpsMeetTheirExactSolutions(t *testing.T) {
	paths, err := filepath.Glob("../../testdata/regions/*.toml")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			e, err := gopinn.Load(path)
			require.NoError(t, err)
			done := runtest.Attempt(t, e, gopinn.Options{Out: t.TempDir()}, nil)
			require.NoError(t, done.Outcome)
			assert.Equal(t, "patches", done.Model)
			assert.Less(t, done.NRMSE, max(done.Tolerance, 1e-9))
		})
	}
}

func TestAFieldIsNaNWhereItDoesNotExist(t *testing.T) {
	for kind, within := range map[string]float64{"patches": 1e-12, "mlp": 1e-4} {
		done := runtest.Attempt(t, runtest.Testdata(t, "regions/contact", "model.kind="+kind, "tolerance=1e-5"), gopinn.Options{Out: t.TempDir()}, nil)
		require.NoError(t, done.Outcome)
		s, err := gopinn.Open(done.Dir)
		require.NoError(t, err)
		p, err := s.Predict(gopinn.Query{Points: map[string][]float64{"x": {0.5, 1, 1.5}}, Expressions: []string{"if(x < 1, a, b)"}, Bands: true})
		require.NoError(t, err)
		assert.InDeltaSlice(t, []float64{0.5, 1, math.NaN()}, p.Column("a"), within, kind)
		assert.InDeltaSlice(t, []float64{math.NaN(), 2, 2.5}, p.Column("b"), within, kind)
		assert.InDeltaSlice(t, []float64{0.5, 2, 2.5}, p.Column("if(x < 1, a, b)"), within, kind)
		assert.InDeltaSlice(t, []float64{0, 0, math.NaN()}, p.Column("a_se"), within, kind)
	}
}

func TestANetworkGetsAFieldForAFluxThatJumps(t *testing.T) {
	done := runtest.Attempt(t, runtest.Testdata(t, "regions/unknown-layer", "model.kind=mlp", "tolerance=1e-5"), gopinn.Options{Out: t.TempDir()}, nil)
	require.NoError(t, done.Outcome)
	assert.Equal(t, "mlp", done.Model)
	assert.InDelta(t, 10, done.Unknowns["k2"], 1e-3)
}

func TestAJointThatLacksAConditionFails(t *testing.T) {
	done := runtest.Attempt(t, runtest.Testdata(t, "regions/joined-fields", `conditions.j.equation="a = b"`), gopinn.Options{Out: t.TempDir()}, nil)
	require.Error(t, done.Outcome)
	assert.Contains(t, done.Fault, "between two regions near x = 0 has 1 of the 2 conditions")
}

func TestWhatIsUnclearBetweenRegionsIsRefused(t *testing.T) {
	for _, c := range []struct{ file, old, new, cause string }{
		{"contact", "c_n = b_n", "c_n + b_n = 0", "would reverse the flux"},
		{"contact", "c_n = b_n", "if(x < 2, 1, 2)*c_x = b_x", "switches on this very surface"},
		{"contact", "a_xx = 0", "a_xx = c", "needs c at x = "},
		{"contact", `"a = 0"`, `"b = 0"`, "needs b at x = 0,"},
		{"contact", "x > 2", "x > 2.5", "none holds near x = 2."},
		{"contact", "x > 2", "x > 4", "has no point in the domain"},
		{"contact", "x > 2", "x = 3", "belongs in [conditions]"},
		{"shared-field", "div(4*grad(u))", "4*u_xx", "not clear what is continuous"},
		{"shared-field", "div(1*grad(u))\" }\nr = { at = \"x > 0\", equation = \"div(4*grad(u))", "u_xx\" }\nr = { at = \"x > 0\", equation = \"4*u_xx", "coefficient of u_xx is another"},
		{"shared-field", "div(4*grad(u))", "-div(-4*grad(u))", "the other sign"},
	} {
		text := runtest.Read(t, "../../testdata/regions", c.file+".toml")
		_, err := gopinn.Parse("test", strings.Replace(text, c.old, c.new, 1))
		assert.ErrorContains(t, err, c.cause, c.new)
	}
}

func TestTheEstimateHoldsAtAStrongSingularity(t *testing.T) {
	for ratio, passes := range map[string]bool{"10": true, "1000": false} {
		done := runtest.Attempt(t, runtest.Testdata(t, "junction", "constants.K="+ratio, "tolerance=1e-3"), gopinn.Options{Out: t.TempDir()}, nil)
		assert.Equal(t, passes, done.Converged, ratio)
		assert.InDelta(t, 0, math.Log(done.EstimatedError/done.NRMSE), math.Log(4), ratio)
	}
}
