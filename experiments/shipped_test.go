package experiments_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// Every stage's reference must solve that stage's problem: equations, conditions and data.
func TestShippedReferencesSolveTheirProblems(t *testing.T) {
	looser := map[string]float64{"fw-inverse-noisy": 0.3, "measured-wall": 1e-4, "conductivity": 1e-8, "disc-eigenvalue": 1e-7}
	for _, entry := range experiments.Shipped() {
		t.Run(entry.Name, func(t *testing.T) {
			e := load(t, entry.Name)
			assert.Equal(t, entry.Title, e.Title)
			if e.Reference == nil {
				require.NotEmpty(t, e.Problem.Outputs, "bench/verify checks it by its outputs")
				return
			}
			if entry.Name == "burgers" {
				return // Its reference is a table, which has a test of its own.
			}
			saved := e.Files()["experiment.toml"]
			for _, s := range e.Stages {
				for i := range s.Problem.Terms {
					term := &s.Problem.Terms[i]
					assert.Less(t, largestResidual(t, s, term, string(saved)), max(1e-9, looser[entry.Name]), "%s in %s", term.Name, s.Name)
				}
			}
		})
	}
}

// largestResidual puts the reference of a saved experiment into a term.
func largestResidual(t *testing.T, s experiments.Stage, term *pde.Term, saved string) float64 {
	p := s.Problem
	var file struct{ Reference map[string]any }
	decodeTOML(t, saved, &file)
	points := p.Sample(term, 200, 1)
	require.Positive(t, points.Len())
	v := expr.Values{Points: points, Field: func(field int, d expr.Derivative) []float64 {
		exact, err := p.Parse(file.Reference[p.Fields[field].Name].(string))
		require.NoError(t, err)
		return expr.Evaluate(expr.Values{Points: points}, p.Differentiate(exact, d))[0]
	}}
	for _, unknown := range p.Unknowns {
		require.Contains(t, s.Reference.Unknowns, unknown.Name)
		v.Unknowns = append(v.Unknowns, s.Reference.Unknowns[unknown.Name])
	}
	largest := 0.0
	for _, residual := range expr.Evaluate(v, term.Residuals...) {
		if term.Integral {
			residual = []float64{floats.Dot(residual[:points.Group], points.Weight[:points.Group])}
		}
		require.False(t, floats.HasNaN(residual), term.Name)
		largest = max(largest, floats.Norm(residual, math.Inf(1)))
	}
	return largest
}

// The table is checked against a finite-difference solution of the equation, which shares nothing with its formula.
func TestBurgersTableSolvesTheEquation(t *testing.T) {
	e := load(t, "burgers")
	points, _, values := e.Reference.Sample(e.Problem.Domain, 0)
	require.Equal(t, 2200, points.Len())
	const n, steps, nu = 2000, 10_000, 0.01 / math.Pi
	const dx, dt = 2.0 / n, 1.0 / steps
	u, middle := make([]float64, n+1), make([]float64, n+1)
	for i := range u {
		u[i] = -math.Sin(math.Pi * (float64(i)*dx - 1))
	}
	rate := func(u []float64, i int) float64 {
		return nu*(u[i+1]-2*u[i]+u[i-1])/(dx*dx) - (u[i+1]*u[i+1]-u[i-1]*u[i-1])/(4*dx)
	}
	step := 0
	for k, want := range values[0] {
		for ; step < int(math.Round(points.X[1][k]*steps)); step++ {
			for i := 1; i < n; i++ {
				middle[i] = u[i] + dt/2*rate(u, i)
			}
			for i := 1; i < n; i++ {
				u[i] += dt * rate(middle, i)
			}
		}
		require.InDelta(t, u[int(math.Round((points.X[0][k]+1)/dx))], want, 5e-3, "row %d", k)
	}
}

func TestForwardExperimentsSeeTheSolutionOnlyOnTheirEdges(t *testing.T) {
	for _, entry := range experiments.Shipped() {
		p := load(t, entry.Name).Problem
		if strings.HasPrefix(entry.Name, "fw-inverse") || entry.Name == "conductivity" {
			continue
		}
		for i, term := range p.Terms {
			assert.NotEqual(t, pde.Data, term.Kind, entry.Name)
			if term.Kind == pde.Condition && !term.Integral {
				assert.Less(t, p.Dimension(&p.Terms[i]), len(p.Domain.Axes), "%s of %s", term.Name, entry.Name)
			}
		}
	}
}

func TestShippedExperimentsSurviveSavingAndTemplates(t *testing.T) {
	for _, entry := range experiments.Shipped() {
		e := load(t, entry.Name)
		requireReloads(t, e)
		text, err := experiments.Template(entry.Name)
		require.NoError(t, err)
		assert.NotContains(t, string(text), "extends =")
		assert.True(t, strings.HasPrefix(string(text), "# "), entry.Name)
		copied, err := experiments.Parse("mine.toml", text, t.TempDir())
		require.NoError(t, err)
		assert.Equal(t, settingsOf(e), settingsOf(copied), entry.Name)
	}
	text, err := experiments.Template("")
	require.NoError(t, err)
	assert.True(t, parse(t, string(text)).Stages[0].Automatic)
	_, err = experiments.Template("haet")
	assert.ErrorContains(t, err, "did you mean")
}

func TestPublishedProblemsCanBeTypedAndScored(t *testing.T) {
	for name, rows := range map[string]int{"burgers_shock": 25600, "allen_cahn": 25856, "kdv": 25856, "ks": 25957,
		"nls": 13056, "poisson1_cg_data": 1246, "poisson_boltzmann2d": 3236, "lid_driven_a8": 10201} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join("testdata", "published", name+".toml")
			assert.Nil(t, load(t, path).Reference)
			solution := filepath.Join("..", "..", "shared", "data", name+".csv")
			if _, err := os.Stat(solution); err != nil {
				t.Skip("the published solution is not at hand")
			}
			e := load(t, path, "reference.file="+solution)
			points, fields, values := e.Reference.Sample(e.Problem.Domain, 0)
			assert.Equal(t, rows, points.Len())
			require.Len(t, fields, len(e.Problem.Fields))

			// The published values must meet the typed conditions at t = 0, which shows that the columns are matched.
			time := e.Problem.Domain.Time()
			if time < 0 {
				return
			}
			initial := e.Problem.Terms[len(e.Problem.Fields)]
			v := expr.Values{Points: points, Field: func(field int, _ expr.Derivative) []float64 { return values[field] }}
			for _, residual := range expr.Evaluate(v, initial.Residuals...) {
				assert.InDeltaSlice(t, make([]float64, 256), residual[:256], 1e-9)
			}
		})
	}
}

func BenchmarkShipped(b *testing.B) {
	for b.Loop() {
		experiments.Shipped()
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, entry := range experiments.Shipped() {
		b.Run(entry.Name, func(b *testing.B) {
			for b.Loop() {
				load(b, entry.Name).Explain()
			}
		})
	}
}
