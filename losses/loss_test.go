package losses

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/lsq"
	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
	"github.com/gopinn/gopinn/xla"
)

// everything has two networks, an unknown, a Laplacian, a mixed third derivative, a normal and an integral.
func everything(t *testing.T) *pde.Problem {
	return testbed.Problem(t, pde.Statement{
		Coordinates: testbed.Box("x:-1:2", "y:0:1", "t:0:3"),
		Fields:      []pde.FieldStatement{{Name: "u"}, {Name: "v"}, {Name: "k", Of: []string{"x"}}},
		Unknowns:    []pde.UnknownStatement{{Name: "c", Start: "3"}},
		Equations:   []pde.Named{{Name: "one", Text: "u_xxt + c*u*v_y = div(k*grad(v)) + sin(x*t)"}},
		Conditions: []pde.ConditionStatement{
			{Name: "walls", At: []string{"boundary"}, Equations: []string{"u_n = c*u^2", "v = x"}},
			{Name: "mass", At: []string{"t = 0"}, Equations: []string{"integral(u^2) = c"}},
		},
	})
}

func newModel(t *testing.T, p *pde.Problem, spec models.Spec) *models.Model {
	m, err := models.New(p, spec, 1)
	require.NoError(t, err)
	m.Networks[0].Outputs[0].Shift, m.Networks[0].Outputs[0].Scale = 0.3, 1.7
	return m
}

func newLoss(t *testing.T, b *xla.Backend, m *models.Model, p *pde.Problem, points int, single bool) *Loss {
	var terms []Term
	for i := range p.Terms {
		term := &p.Terms[i]
		terms = append(terms, Term{term.Name, term.Residuals, []float64{2, 0.5}[:len(term.Residuals)], p.Sample(term, points, 1)})
	}
	l := New(b, m, p, terms, single)
	t.Cleanup(l.Free)
	return l
}

func finiteDifferences(l *Loss, theta []float64) *mat.Dense {
	j := mat.NewDense(l.Rows(), len(theta), nil)
	fd.Jacobian(j, func(r, theta []float64) { copy(r, l.Residuals(theta)) }, theta, &fd.JacobianSettings{Formula: fd.Central, Step: 1e-5})
	return j
}

func times(a mat.Matrix, v []float64) []float64 {
	var out mat.VecDense
	out.MulVec(a, mat.NewVecDense(len(v), v))
	return out.RawVector().Data
}

func assertClose(t *testing.T, want, got []float64, tolerance float64, what string) {
	t.Helper()
	assert.Less(t, floats.Distance(want, got, 2), tolerance*floats.Norm(want, 2), what)
}

func TestJacobianMatchesFiniteDifferences(t *testing.T) {
	p := everything(t)
	spec := models.Spec{Kind: models.Mscale, Hidden: []int{4, 5, 3}, Activation: "swish", Scales: []float64{1, 2}, TrainScales: true}
	testbed.Each(t, func(t *testing.T, b *xla.Backend) {
		for _, train := range []models.Train{models.All, models.SVD, models.Sigma, models.Last} {
			m := newModel(t, p, spec).Restrict(train)
			if train == models.All || train == models.Last {
				addWaves(m, 0, p.Domain, p.Fields[0].Axes, [][]float64{{1, 2, 0}, {-2, 0, 1}})
				copy(m.Networks[2].Layers[1].Weight, []float64{0.1, -0.2, 0.3, 0.1, 0, 0.2, -0.1, 0.3})
			}
			l, theta := newLoss(t, b, m, p, 300, false), m.Theta()
			want, jacobian := finiteDifferences(l, theta), l.Linearise(theta)
			for i := range theta {
				unit := make([]float64, len(theta))
				unit[i] = 1
				require.InDeltaSlice(t, mat.Col(nil, i, want), jacobian.Push(unit), 1e-7, "%s, parameter %d", train, i)
			}
			dense, err := lsq.NewDense(b, l.Jacobian(theta))
			require.NoError(t, err)
			assertClose(t, times(want, theta), dense.Push(theta), 1e-7, "stored")
			assertClose(t, times(want.T(), l.Residuals(theta)), dense.Pull(l.Residuals(theta)), 1e-7, "stored, transposed")
			if train == models.All || train == models.SVD {
				r := l.Residuals(theta)
				loss, gradient := l.Gradient(theta)
				assert.InEpsilon(t, floats.Dot(r, r), loss, 1e-12)
				floats.Scale(0.5, gradient)
				assertClose(t, times(want.T(), r), gradient, 1e-8, "gradient")
			}
		}
	})
}

func TestAMovedLossIsTheLossAtItsNewPoints(t *testing.T) {
	p, b := everything(t), testbed.Open(t, "go")
	m := newModel(t, p, models.Spec{Hidden: []int{3}, Activation: "tanh"})
	moved, theta := newLoss(t, b, m, p, 40, false), m.Theta()
	for _, count := range []int{300, 300, 20} {
		moved.Linearise(theta)
		want, work := newLoss(t, b, m, p, count, false), moved.Work()
		var points []expr.Points
		for _, term := range want.terms {
			points = append(points, term.Points)
		}
		moved.MoveTo(points)
		assert.InDelta(t, work, moved.Work(), 0)
		assert.Equal(t, want.Residuals(theta), moved.Residuals(theta))
		assert.Equal(t, want.Linearise(theta).Push(theta), moved.Linearise(theta).Push(theta))
	}
}

func TestEverySolverSolvesTheSameDampedProblem(t *testing.T) {
	p := everything(t)
	testbed.Each(t, func(t *testing.T, b *xla.Backend) {
		m := newModel(t, p, models.Spec{Hidden: []int{3}, Activation: "tanh"})
		theta, held := m.Theta(), make([]bool, len(m.Theta()))
		held[2] = true
		for _, solver := range lsq.Solvers() {
			// Only a solver whose memory does not grow with the rows has slabs, and needs enough points for two.
			points := 300
			bytes, _ := solver.Cost(lsq.Pattern{Rows: 1e5, Columns: 1})
			if bytes > 0 && bytes < 1e5 {
				points = 2000
			}
			l := newLoss(t, b, m, p, points, false)
			var err error
			l.workspace, err = solver.Reserve(b, l.Pattern())
			require.NoError(t, err)
			j, r := finiteDifferences(l, theta), l.Residuals(theta)
			jacobian := l.Linearise(theta)
			if bytes > 0 { // With no matrix the trace is only estimated.
				assert.InEpsilon(t, math.Pow(mat.Norm(j, 2), 2), jacobian.Trace(), 1e-7)
			}
			jacobian.Hold(held)
			j.SetCol(2, make([]float64, l.Rows()))
			// At the minimum, Jᵀ(r + Jδ) + μδ = 0.
			const mu = 0.1
			step := jacobian.Damp(mu)(r)
			want := floats.ScaleTo(make([]float64, len(step)), -1, times(j.T(), r))
			assertClose(t, want, floats.AddScaledTo(make([]float64, len(step)), times(j.T(), times(j, step)), mu, step), 2e-4, "normal equations")
			assert.Zero(t, step[2], "%#v", solver)
		}
	})
}

func TestWavesAddToANetwork(t *testing.T) {
	p := testbed.Problem(t, pde.Statement{Coordinates: testbed.Box("x:0:4", "t:-1:1"), Equations: []pde.Named{{Name: "heat", Text: "u_t = u_xx"}}})
	plain := newModel(t, p, models.Spec{Hidden: []int{3}, Activation: "tanh"})
	waved := plain.Clone()
	addWaves(waved, 0, p.Domain, []int{0, 1}, [][]float64{{6, 2}, {0, 5}})
	copy(waved.Networks[1].Layers[1].Weight, []float64{1, 0, 0, -2})
	added, err := p.Parse("1.7*(sin(3*(x - 2) + 2*t) - 2*cos(5*t))")
	require.NoError(t, err)
	points := p.Domain.Sample(50, 0)
	testbed.Each(t, func(t *testing.T, b *xla.Backend) {
		for _, d := range []expr.Derivative{"", expr.Partial(1), expr.Partial(0, 0, 1)} {
			want, err := Predict(b, plain, p, points, expr.Add(expr.FieldValue(0, d), p.Differentiate(added, d)))
			require.NoError(t, err)
			got, err := Predict(b, waved, p, points, expr.FieldValue(0, d))
			require.NoError(t, err)
			assertClose(t, want[0], got[0], 1e-13, string(d))
		}
	})
}

// XLA multiplies a layer this wide in several bands.
func TestBackendsAgreeOnAWideNetwork(t *testing.T) {
	p := everything(t)
	m := newModel(t, p, models.Spec{Hidden: []int{40, 70}, Activation: "tanh"})
	_, want := newLoss(t, testbed.Open(t, "go"), m, p, 50, false).Gradient(m.Theta())
	_, got := newLoss(t, testbed.Open(t, "cpu"), m, p, 50, false).Gradient(m.Theta())
	assertClose(t, want, got, 1e-11, "gradient")
}

func TestFloat32AgreesWithFloat64(t *testing.T) {
	p := everything(t)
	testbed.Each(t, func(t *testing.T, b *xla.Backend) {
		m := newModel(t, p, models.Spec{Hidden: []int{40, 4}, Activation: "sin"})
		_, want := newLoss(t, b, m, p, 50, false).Gradient(m.Theta())
		_, got := newLoss(t, b, m, p, 50, true).Gradient(m.Theta())
		assertClose(t, want, got, 1e-4, "gradient")
		assert.NotEqual(t, want, got)
	})
}

// Each function of a field must give in a graph what it gives in Go.
func TestGraphsAgreeWithTheHost(t *testing.T) {
	knots := []float64{-9, -1, -0.2, 0.1, 0.5, 2, 9}
	p := testbed.Problem(t, pde.Statement{
		Coordinates: testbed.Box("x:-1:2"),
		Tables: []pde.TableStatement{{Name: "measured", X: knots, Y: []float64{1, 2, 0, 3, 1, 5, 4}},
			{Name: "grid", X: []float64{-0.1, -0.1, 0, 0, 0.3, 0.3}, Second: []float64{-1, 2, -1, 2, -1, 2}, Y: []float64{1, 2, 0, 3, 1, 5}}},
		Equations: []pde.Named{{Name: "e", Text: "u = x"}},
	})
	var es []*expr.Expr
	for _, text := range []string{
		"u", "sin(u)", "cos(u)", "tan(u)", "sinh(u)", "cosh(u)", "tanh(u)", "sech(u)", "exp(u)", "log(9 + u)", "sqrt(9 + u)", "abs(u)",
		"min(u, x)", "max(u, x)", "atan(u)", "atan2(u, x)", "erf(u)", "if(u < x, u^3, 2)", "(9 + u)^-2", "(9 + u)^x", "measured(u)", "grid(u, x)",
		"-u/(3 + x)", "x", "7",
	} {
		e, err := p.Parse(text)
		require.NoError(t, err)
		if es = append(es, e); e.Op == expr.OpSurface {
			es = append(es, expr.PartialBy(e, e.Args[0]))
		}
	}
	points := p.Domain.Sample(300, 1)
	testbed.Each(t, func(t *testing.T, b *xla.Backend) {
		got, err := Predict(b, newModel(t, p, models.Spec{Hidden: []int{4}, Activation: "tanh"}), p, points, es...)
		require.NoError(t, err)
		want := expr.Evaluate(expr.Values{Points: points, Field: func(int, expr.Derivative) []float64 { return got[0] }}, es...)
		for i, e := range es {
			tolerance := 1e-12
			if e.Name == "erf" { // The Go backend's is no better.
				tolerance = 1e-6
			}
			assertClose(t, want[i], got[i], tolerance, p.Format(e))
		}
	})
}

func TestPredictedDerivativesMatchFiniteDifferences(t *testing.T) {
	p := testbed.Problem(t, pde.Statement{
		Coordinates: testbed.Box("x:0:3", "y:-1:1"), Periodic: []string{"x"},
		Equations: []pde.Named{{Name: "e", Text: "laplace(u) = 0"}},
	})
	m := newModel(t, p, models.Spec{Hidden: []int{6, 6}, Activation: "tanh", Features: []string{"exp(y)"}})
	b, rng := testbed.Open(t, "go"), rand.New(rand.NewPCG(1, 1))
	at := func(d expr.Derivative) func([]float64) float64 {
		return func(x []float64) float64 {
			values, err := Predict(b, m, p, expr.Points{X: slices.Collect(slices.Chunk(x, 1))}, expr.FieldValue(0, d))
			require.NoError(t, err)
			return values[0][0]
		}
	}
	x := []float64{rng.Float64(), rng.Float64()}
	assert.InDelta(t, fd.Laplacian(at(""), x, &fd.Settings{Formula: fd.Central2nd, Step: 1e-4}), at(expr.Laplacian)(x), 1e-5)
	assert.InDelta(t, fd.Gradient(nil, at(expr.Partial(0)), x, &fd.Settings{Formula: fd.Central})[1], at(expr.Partial(0, 1))(x), 1e-8)
	assert.InDelta(t, at(expr.Partial(0, 0))([]float64{0, 0.3}), at(expr.Partial(0, 0))([]float64{3, 0.3}), 1e-12, "periodic")
}

// addWaves adds, as the first release did, to a network's fields the sine and cosine of each wave vector, with no amplitude yet. The vectors are
// over these axes of the domain, each scaled to [-1, 1].
func addWaves(m *models.Model, network int, d *geometry.Domain, axes []int, vectors [][]float64) {
	n := models.Network{Activation: "wave"}
	for _, axis := range axes {
		n.Inputs = append(n.Inputs, models.Input{Expression: d.Axes[axis].Name, Centre: d.Box()[axis].At(0.5), Radius: d.Box()[axis].Width() / 2})
	}
	for _, o := range m.Networks[network].Outputs {
		n.Outputs = append(n.Outputs, models.Output{Field: o.Field, Scale: o.Scale})
	}
	units, fields := 2*len(vectors), len(n.Outputs)
	first := models.Layer{In: len(axes), Out: units}
	for _, phase := range []float64{0, math.Pi / 2} {
		first.Weight = append(first.Weight, slices.Concat(vectors...)...)
		first.Bias = append(first.Bias, slices.Repeat([]float64{phase}, len(vectors))...)
	}
	n.Layers = []models.Layer{first, {In: units, Out: fields, Weight: make([]float64, fields*units), Bias: make([]float64, fields)}}
	m.Networks = append(m.Networks, n)
}
