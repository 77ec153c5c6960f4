package experiments_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/experiments"
)

const cooling = `[domain]
t = [0, 600]
[unknowns]
k = 0.01
[equations]
cool = "u_t = -k*u"
`

const (
	inSI      = "[units]\nt = \"s\"\nu = \"K\"\n"
	withData  = "[data]\nd = { file = \"a.csv\" }\n"
	withSigma = "[data]\nd = { file = \"a.csv\", sigma = \"du\" }\n"
	withTable = "[tables]\nair = { file = \"b.csv\", of = \"time\", column = \"temperature\" }\n"
	scored    = "[reference]\nfile = \"b.csv\"\n"
)

func withUnits(t *testing.T, more, a, b string) (*experiments.Experiment, error) {
	e, err := experiments.Parse("f.toml", []byte(cooling+more), folder(t, map[string]string{"a.csv": a, "b.csv": b}))
	if err != nil {
		return nil, err
	}
	return e, e.CheckUnits()
}

func TestEveryWayToWriteAUnitIsConverted(t *testing.T) {
	for _, header := range []string{
		"t (min),u (°C),du", "t[min],u[degC],du [K]", "t / min,u / °C,du / K", "t/min,u/°C,du", "t in min,u in \xb0C,du",
		"t (min),u(t) (probe 1) [C],du", "t,u,du\nmin,°C,K", "# t,u,du\n# [min],[°C],[K]",
	} {
		e, err := withUnits(t, inSI+withSigma, header+"\n0,20,0.5\n10,-3,0.25\n", "")
		require.NoError(t, err, header)
		data := e.Problem.Terms[1]
		assert.Equal(t, []float64{0, 600}, data.Data.X[0], header)
		assert.InDeltaSlice(t, []float64{293.15, 270.15}, data.Data.Measured[0], 1e-12, header)
		assert.Equal(t, []float64{0.5, 0.25}, data.Sigma, header)
		assert.Contains(t, e.Explain(), "t is converted from min to s")
	}
}

func TestSigmaTablesAndReferencesAreConverted(t *testing.T) {
	e, err := withUnits(t, inSI+"air = \"K\"\n"+withSigma+withTable, "t  u / °F  du\n1 32 9\n", "time (h),temperature (°C)\n0,0\n1,10\n")
	require.NoError(t, err)
	assert.InDelta(t, 5, e.Problem.Terms[1].Sigma[0], 1e-12)
	assert.Equal(t, []float64{0, 3600}, e.Statement.Tables[0].X)
	assert.Equal(t, []float64{273.15, 283.15}, e.Statement.Tables[0].Y)

	e, err = withUnits(t, inSI+withData+scored, "t,u\n1,1\n", "t (ms),u (mK)\n2000,3000\n")
	require.NoError(t, err)
	points, _, values := e.Reference.Sample(e.Problem.Domain, 0)
	assert.Equal(t, [][]float64{{2}, {3}}, append(points.X, values...))
}

func TestAnOutlineIsConverted(t *testing.T) {
	e, err := experiments.Parse("f.toml", []byte(`
units = { x = "m", y = "m" }
shapes.plate.file = "a.csv"
domain.inside = ["plate"]
equations.heat = "laplace(u) = 1"
conditions.edge = { at = "boundary", equation = "u = 0" }`), folder(t, map[string]string{"a.csv": "x (mm),y (cm)\n0,0\n30,0\n0,4\n"}))
	require.NoError(t, err)
	assert.Equal(t, []float64{0.03, 0.04}, []float64{e.Problem.Domain.Axes[0].High, e.Problem.Domain.Axes[1].High})
}

func TestOnlyAConversionChangesTheSettings(t *testing.T) {
	settings := func(declared string) map[string]string {
		e, err := withUnits(t, declared+withData, "t (s),u (K)\n0,1\n500,2\n", "")
		require.NoError(t, err)
		return e.Stages[0].Settings
	}
	assert.Equal(t, settings(""), settings(inSI))
	assert.NotEqual(t, settings(""), settings("[units]\nu = \"°C\"\n"))
}

func TestTheProblemsOwnUnitsAreShownAndKept(t *testing.T) {
	for _, rows := range []string{"t (s),u (K)\n0,1\n600,2\n", "t (s),u (K)\n0,1\n10,2\n", "t (min),u (K)\n100,1\n200,2\n", "t (d),u (K)\n0,1\n"} {
		e, err := withUnits(t, withData+scored, rows, "t,u (exact)\n1,1\n")
		require.NoError(t, err, rows)
		assert.Contains(t, e.Explain(), "a.csv: u is in K, and is taken as it is")
		assert.Equal(t, 1.0, e.Problem.Terms[1].Data.Measured[0][0])
	}
}

func TestDoubtfulUnitsAreRefused(t *testing.T) {
	for _, c := range []struct{ more, a, b, want string }{
		{withData, "t (min),u\n0,1\n10,2\n", "", `a.csv gives t in "min" ~ the problem is in s ~ t = "s" converts`},
		{withData, "t (min),u\n5,1\n", "", "the problem is in s"},
		{withData, "t (ms),u\n0,1\n6e5,2\n", "", "outside the domain ~ a.csv gives t in ms"},
		{withData + scored, "", "t (ms),u\n0,1\n6e5,2\n", "b.csv ~ the problem is in s"},
		{withData + withTable, "", "time (ms),temperature\n0,1\n6e5,2\n", "b.csv ~ the problem is in s"},
		{withData + scored, "t,u (K)\n1,1\n", "t,u (°C)\n1,1\n", `b.csv gives u in "°C", but a.csv gives u in "K"`},
		{inSI + withData, "t (m),u\n1,1\n", "", `cannot be converted to the "s"`},
		{inSI + withData, "t (fortnights),u\n1,1\n", "", `does not know "fortnights"`},
		{inSI + withData + withTable, "", "time,temperature (°C)\n0,1\n600,2\n", "[units] has u in K but no entry for air"},
		{withSigma, "t,u (V),du (%)\n1,1,5\n", "", "not relative ones"},
		{withSigma, "t,u,du (%)\n1,1,5\n", "", "not relative ones"},
		{"[constants]\nL = 2\n" + withData, "t,u/L\n1,1\n", "", "no column for any field"},
		{"[units]\nU = \"K\"\n" + withData, "", "", `units.U: the problem has no such name; did you mean "u"`},
	} {
		_, err := withUnits(t, c.more, cmp.Or(c.a, "t,u\n1,1\n"), c.b)
		refused(t, err, c.want)
	}
}
