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
	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

func problemOf(t testing.TB, text string) *pde.Problem {
	e, err := experiments.Parse("windows", []byte("accept = inf\n"+text), "")
	require.NoError(t, err)
	return e.Problem
}

func evaluated(t *testing.T, m *models.Model, p *pde.Problem, points expr.Points, text string) []float64 {
	e, err := p.Parse(text)
	require.NoError(t, err)
	values, err := m.EvaluatePatches(p, points, e)
	require.NoError(t, err)
	return values[0]
}

func records(m *models.Model) (all []float64) {
	for i := range m.Evolution().Windows {
		all = append(all, m.Evolution().Record(i)...)
	}
	return all
}

func reread(m *models.Model, records []float64) (*models.Model, error) {
	read, err := models.Assemble(m.Header(), m.Tensors())
	if err != nil {
		return nil, err
	}
	return read, read.Patches.ReadRecords(records)
}

const rod = `domain = { x = [-1, 2], t = [0, 1] }
equations.heat = "u_t = u_xx"`

func TestStoredWindowsAreTheirPolynomials(t *testing.T) {
	for _, c := range []struct {
		problem, time string
		fields, zeros []string
	}{
		{"domain = { x = [0, 1] }\nequations.e = 'u_x = u'", "x", []string{"x^8 - x"}, []string{"u - x^8 + x", "u_xx - 56*x^6"}},
		{rod, "t", []string{"x^2*t^5 + x"}, []string{"u - x^2*t^5 - x", "u_xt - 10*x*t^4", "u_xxx", "u_tt - 20*x^2*t^3"}},
		{"domain = { x = [-1, 2], t = [0, 1], y = [1, 2] }\nfields = { u = ['x', 't', 'y'], a = ['t'], b = ['y'] }\nequations = { e = 'u_t = laplace(u)', f = 'a_t = 1', g = 'b_y = 1' }",
			"t", []string{"x*y*t^2 + y^2*t", "t^3", "y^2"}, []string{"laplace(u) - 2*t", "u_yt - 2*x*t - 2*y", "a_t*b - 3*t^2*y^2", "b_y - 2*y"}},
		{"domain = { t = [0, 1], x = [-1, 2], y = [1, 2], z = [0, 3] }\nequations.e = 'u_t = laplace(u)'",
			"t", []string{"t*z^2 + x*y"}, []string{"u - t*z^2 - x*y", "laplace(u) - 2*t", "u_zt - 2*z"}},
	} {
		p := problemOf(t, c.problem)
		made := testbed.Projected(t, p, c.time, []float64{0, 0.1, 0.3, 0.4, 0.75, 1}, 2, c.fields...)
		m, err := reread(made, records(made))
		require.NoError(t, err)
		assert.Equal(t, made, m)
		points := p.Domain.Sample(3000, 0)
		for _, zero := range c.zeros {
			assert.InDeltaSlice(t, make([]float64, points.Len()), evaluated(t, m, p, points, zero), 1e-8, zero)
		}
		assert.NotContains(t, m.Patches.Covers(points), false)
	}
}

func TestWindowsHoldTheirEndAndNothingBeyond(t *testing.T) {
	p := problemOf(t, rod)
	m := testbed.Projected(t, p, "t", []float64{0, 0.25, 0.5, 0.75}, 1, "if(t < 0.25, 1, if(t < 0.5, 2, if(x < 0.5, 3, 4)))")
	times := []float64{0.75, 0.25, 0, math.Nextafter(0.25, 1), 0.5, -1e-13, math.Nextafter(0.75, 1), 1, -0.1, math.NaN()}
	points := expr.Points{X: [][]float64{slices.Repeat([]float64{1}, len(times)), times}}
	values := evaluated(t, m, p, points, "if(u > 0, u, 0)")
	assert.InDeltaSlice(t, []float64{4, 1, 1, 2, 2, 1}, values[:6], 1e-13)
	for i, reached := range m.Reached(p, points) {
		assert.Equal(t, i < 6, reached, times[i])
		assert.Equal(t, i >= 6, math.IsNaN(values[i]), times[i])
	}
	assert.Equal(t, []bool{true, false, false}, m.Patches.Covers(expr.PointsOf(2, []float64{0, 0.75}, []float64{0, 0.8}, []float64{3, 0.1})))
	assert.Equal(t, (1+1+2)*2*models.TimeTerms, m.Parameters())
	assert.Equal(t, 2, m.Patches.Count())
	assert.ErrorContains(t, m.Fits(squareProblem(t), models.Spec{}), "the patches have coordinates [x t]")

	none := testbed.Projected(t, p, "t", nil, 1, "0")
	assert.True(t, math.IsNaN(evaluated(t, none, p, points, "u")[2]))
	least, greatest := none.Patches.Degrees()
	assert.Equal(t, []int{0, 0, 0}, []int{least, greatest, none.Parameters()})
}

func TestAListIsRecordedOnlyWhenItChanges(t *testing.T) {
	e := testbed.Projected(t, problemOf(t, rod), "t", []float64{0, 0.25, 0.5, 0.75}, 1, "x").Evolution()
	e.Windows[1].List = slices.Clone(e.Windows[1].List)
	assert.Equal(t, []float64{1, 0, 2}, []float64{e.Record(0)[2], e.Record(1)[2], e.Record(2)[2]})

	for _, list := range [][]models.Patch{nil, {{}}, e.Windows[2].List} {
		read, err := models.ReadList(models.ListTensors(list))
		require.NoError(t, err)
		assert.Equal(t, list, read)
	}
}

func TestDamagedWindowsAreRefused(t *testing.T) {
	m := testbed.Projected(t, problemOf(t, rod), "t", []float64{0, 0.25, 0.5}, 1, "x")
	second := len(m.Evolution().Record(0))
	for _, place := range []int{0, 1, 2, 3, 4, 7, 8, second, second + 1, second + 2, second + 3} {
		for _, value := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			data := records(m)
			data[place] = value
			_, err := reread(m, data)
			assert.ErrorContains(t, err, "window", "%g at %d", value, place)
		}
	}
	for _, c := range [][2]int{{2, 0}, {2, 2}, {2, 1e15}, {3, 9}, {3, -1}, {8, 128}, {1, 0}, {second, 0}, {second + 3, 9}} {
		data := records(m)
		data[c[0]] = float64(c[1])
		_, err := reread(m, data)
		assert.ErrorContains(t, err, "window", c)
	}
	for n := 1; n < len(records(m)); n++ {
		_, err := reread(m, records(m)[:n])
		assert.Equal(t, n == second, err == nil, n)
	}
	_, err := models.Assemble(strings.Replace(m.Header(), `"axis":1`, `"axis":2`, 1), nil)
	assert.ErrorContains(t, err, "time is axis 2")
}

func BenchmarkAMillionPointsInWindows(b *testing.B) {
	for _, c := range []struct {
		name, problem    string
		windows, patches int
		degrees          legendre.Index
	}{
		{"ODE", "domain = { t = [0, 1] }\nequations.e = 'u_t = u'", 400_000, 1, legendre.Index{}},
		{"rod", rod, 5000, 30, legendre.Index{14}},
		{"plate", "domain = { x = [0, 1], y = [0, 1], t = [0, 1] }\nequations.e = 'u_t = u_xx'", 100, 350, legendre.Index{14, 14}},
	} {
		b.Run(c.name, func(b *testing.B) {
			p := problemOf(b, c.problem)
			m := testbed.Projected(b, p, "t", []float64{0, 1}, 0, "0")
			e, list := m.Evolution(), make([]models.Patch, c.patches)
			for i := range list {
				box := slices.Clone(e.Windows[0].List[0].Box)
				if len(box) > 0 {
					box[0] = expr.Span{Low: box[0].At(float64(i) / float64(c.patches)), High: box[0].At(float64(i+1) / float64(c.patches))}
				}
				list[i] = models.Patch{Box: box, Frame: box, Degrees: c.degrees}
			}
			e.Windows = make([]models.Window, c.windows)
			for i := range e.Windows {
				if c.patches > 1 && i%2 == 0 {
					list = slices.Clone(list)
				}
				e.Windows[i] = models.Window{Span: expr.Span{Low: float64(i) / float64(c.windows), High: float64(i+1) / float64(c.windows)},
					List: list, Coefficients: slices.Repeat([]float64{1}, c.patches*len(c.degrees.Terms())*models.TimeTerms)}
			}
			points := p.Domain.Sample(1_000_000, 0)
			for b.Loop() {
				_, err := m.EvaluatePatches(p, points, expr.FieldValue(0, ""))
				require.NoError(b, err)
			}
		})
	}
}
