package models_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

func squareProblem(t testing.TB, sets ...string) *pde.Problem {
	e, err := experiments.Parse("square", []byte(`
accept = inf
domain = { x = [-1, 1], y = [-1, 1] }
equations.laplace = "laplace(u) = 0"`), "", sets...)
	require.NoError(t, err)
	return e.Problem
}

// discAndRest is u = 1 + 3xy within a circle, and u = √5·(3x² - 1)/2 beyond it.
func discAndRest(t *testing.T, p *pde.Problem) *models.Model {
	circle, err := p.Parse("x^2 + y^2 - 0.25")
	require.NoError(t, err)
	patches, box := models.NewPatches(p, []*expr.Expr{circle}), p.Domain.Box()
	for _, side := range []int{-1, 1} {
		patches.List = append(patches.List, models.Patch{Box: box, Frame: box, Sides: []int{side}, Degrees: legendre.Index{2, 2}})
	}
	return &models.Model{Patches: patches.With([]float64{1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1})}
}

func TestStoredPatchesAreTheirPolynomials(t *testing.T) {
	p := squareProblem(t)
	made := discAndRest(t, p)
	m, err := models.Assemble(made.Header(), made.Tensors())
	require.NoError(t, err)
	points := p.Domain.Sample(10_000, 0)
	for text, want := range map[string]string{
		"u":          "if(x^2 + y^2 < 0.25, 1 + 3*x*y, sqrt(5)*(3*x^2 - 1)/2)",
		"u_xy + u_x": "if(x^2 + y^2 < 0.25, 3 + 3*y, sqrt(5)*3*x)",
		"laplace(u)": "if(x^2 + y^2 < 0.25, 0, sqrt(5)*3)",
		"u_xxx":      "0*x",
	} {
		e, err := p.Parse(text + " - " + want)
		require.NoError(t, err)
		misses, err := m.EvaluatePatches(p, points, e)
		require.NoError(t, err)
		assert.InDeltaSlice(t, make([]float64, points.Len()), misses[0], 1e-13, text)
	}

	_, err = m.EvaluatePatches(squareProblem(t, `fields=["u", "v"]`, "equations.laplace=laplace(u) = v"), points, expr.FieldValue(1, ""))
	assert.ErrorContains(t, err, "the patches have fields [u(x, y)]")
}

func TestDamagedPatchesAreRefused(t *testing.T) {
	m := discAndRest(t, squareProblem(t))
	for _, c := range []struct {
		tensor, words string
		values        []float64
	}{
		{"degrees", "degree", []float64{-1, 2.5, 1e9, 1e300, math.NaN(), 128, 3, 0}},
		{"sides", "side", []float64{2, 0.5, math.NaN()}},
		{"boxes", "width", []float64{1, 2, math.Inf(-1), math.NaN()}},
		{"frames", "width", []float64{1, 2, math.Inf(-1), math.NaN()}},
	} {
		for _, value := range c.values {
			tensors := m.Tensors()
			tensors[slices.IndexFunc(tensors, func(t models.Tensor) bool { return t.Name == "patches."+c.tensor })].Data[0] = value
			_, err := models.Assemble(m.Header(), tensors)
			assert.ErrorContains(t, err, c.words, "%s %g", c.tensor, value)
		}
	}
	for i := range m.Tensors() {
		for _, cut := range []func([]float64) []float64{
			func([]float64) []float64 { return nil },
			func(d []float64) []float64 { return d[1:] },
			func(d []float64) []float64 { return append(d, 1) },
		} {
			tensors := m.Tensors()
			tensors[i].Data = cut(tensors[i].Data)
			_, err := models.Assemble(m.Header(), tensors)
			assert.Error(t, err, tensors[i].Name)
		}
	}
	for _, c := range [][3]string{
		{`"axes":[0,1]`, `"axes":[0,7]`, "coordinate"},
		{`"axes":[0,1]`, `"axes":[-1]`, "coordinate"},
		{`["x","y"]`, `[]`, "0 coordinates"},
		{`["x","y"]`, `["x","y","z","w"]`, "4 coordinates"},
		{`"fields"`, `"other"`, "0 fields"},
		{`"coordinate 1"`, `"coordinate 2"`, "interface"},
		{`"networks":null`, `"networks":[{}]`, "both"},
	} {
		require.Contains(t, m.Header(), c[0])
		_, err := models.Assemble(strings.Replace(m.Header(), c[0], c[1], 1), m.Tensors())
		assert.ErrorContains(t, err, c[2], c[1])
	}
}

func BenchmarkAMillionPointsOnPatches(b *testing.B) {
	const side = 32
	p := squareProblem(b)
	patches, whole := models.NewPatches(p, nil), p.Domain.Box()
	part := func(i int) expr.Span {
		return expr.Span{Low: whole[0].At(float64(i) / side), High: whole[0].At(float64(i+1) / side)}
	}
	for i := range side * side {
		box := expr.Box{part(i / side), part(i % side)}
		patches.List = append(patches.List, models.Patch{Box: box, Frame: box, Degrees: legendre.Index{14, 14}})
	}
	m, points := &models.Model{Patches: patches.With(slices.Repeat([]float64{1}, patches.Size()))}, p.Domain.Sample(1_000_000, 0)
	for b.Loop() {
		_, err := m.EvaluatePatches(p, points, expr.FieldValue(0, ""))
		require.NoError(b, err)
	}
}
