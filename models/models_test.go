package models_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

func heat(t *testing.T, axes ...string) *pde.Problem {
	return testbed.Problem(t, pde.Statement{
		Coordinates: testbed.Box(axes...),
		Unknowns:    []pde.UnknownStatement{{Name: "k", Start: "0.1"}},
		Equations:   []pde.Named{{Name: "heat", Text: "u_t = k*u_xx"}},
	})
}

func newModel(t *testing.T, p *pde.Problem, hidden ...int) *models.Model {
	m, err := models.New(p, models.Spec{Kind: models.Mscale, Scales: []float64{1, 3}, Hidden: hidden, Activation: "tanh"}, 7)
	require.NoError(t, err)
	return m
}

func TestCountAgreesWithTheModel(t *testing.T) {
	p := heat(t, "x:-1:1", "t:0:2")
	spec := models.Spec{Kind: models.Mscale, Scales: []float64{1, 3}, TrainScales: true, Hidden: []int{6, 9, 5}, Activation: "tanh"}
	m, err := models.New(p, spec, 0)
	require.NoError(t, err)
	for _, train := range []models.Train{models.All, models.Sigma, models.SVD, models.Frozen, models.Last} {
		parameters, trained, err := models.Count(p, spec, train)
		require.NoError(t, err)
		assert.Equal(t, m.Parameters(), parameters)
		assert.Len(t, m.Restrict(train).Theta(), trained, train)
	}
}

func TestReshapingKeepsTheFunction(t *testing.T) {
	p, b := heat(t, "x:-1:1", "t:0:2"), testbed.Open(t, "go")
	values := func(m *models.Model) []float64 {
		v, err := losses.Predict(b, m, p, p.Domain.Sample(100, 1), expr.FieldValue(0, ""))
		require.NoError(t, err)
		return v[0]
	}
	original := newModel(t, p, 6, 9, 5, 5)
	want := values(original)
	for name, change := range map[string]func(m *models.Model) *models.Model{
		"factor":           func(m *models.Model) *models.Model { return m.Restrict(models.Sigma) },
		"factor and merge": func(m *models.Model) *models.Model { return m.Restrict(models.SVD).Dense() },
		"move": func(m *models.Model) *models.Model {
			m.MoveTo(heat(t, "x:-3:7", "t:0:20").Domain)
			return m
		},
		"rescale": func(m *models.Model) *models.Model {
			m.Rescale(models.Output{Field: "u", Shift: 3, Scale: 40})
			return m
		},
		"widen": func(m *models.Model) *models.Model {
			m.Networks[0].Widen(rand.New(rand.NewPCG(1, 1)), 0, [][]float64{{0, 0.5}, {1, -1}}, 4)
			return m
		},
	} {
		changed := change(original.Clone())
		assert.NotEqual(t, original, changed, name)
		assert.InDeltaSlice(t, want, values(changed), 1e-13, name)
	}
	assert.Equal(t, want, values(original), "a clone shares nothing")
}

func TestAlignedUnitsFollowTheStrongest(t *testing.T) {
	n := newModel(t, heat(t, "x:-1:1", "t:0:2"), 5).Networks[0]
	n.Layers[0].Weight = []float64{1, 0, 3, 4, 0, -2, 6, 8, 10, 0}
	n.Layers[1].Weight = []float64{0.1, 1, -2, 0, 0}
	n.Align(2)
	assert.InDeltaSlice(t, []float64{1, 0, 3, 4, 0, -2, 0, -10, 6, 8}, n.Layers[0].Weight, 1e-14)
}

func TestEachModeTrainsWhatItNames(t *testing.T) {
	const d, m = 2, 8
	model := newModel(t, heat(t, "x:-1:1", "t:0:2"), m, m)
	for train, count := range map[models.Train]int{
		models.Sigma: m, models.SVD: (1+d+3)*m + 1, models.Frozen: (1+d+2)*m + 1, models.Last: m + 1, models.All: m*m + (1+d+2)*m + 1,
	} {
		restricted := model.Restrict(train)
		before := restricted.Clone().Tensors()
		theta := restricted.Theta()
		require.Len(t, theta, count+1, "%s, with its unknown", train)
		floats.AddConst(1, theta)
		restricted.SetTheta(theta)
		assert.Equal(t, theta, restricted.Theta())
		for i, tensor := range restricted.Tensors() {
			assert.Equal(t, !tensor.Trained, floats.Equal(before[i].Data, tensor.Data), "%s: %s", train, tensor.Name)
		}
	}
}

func TestAssembleRestoresAModelOrNamesWhatIsWrong(t *testing.T) {
	m := newModel(t, heat(t, "x:-1:1", "t:0:2"), 4, 5).Restrict(models.SVD)
	back, err := models.Assemble(m.Header(), m.Tensors())
	require.NoError(t, err)
	assert.Equal(t, m, back)

	_, err = models.Assemble(m.Header(), m.Tensors()[1:])
	require.ErrorContains(t, err, "net0.layer0 lacks a tensor")
	_, err = models.Assemble(newModel(t, heat(t, "x:-1:1", "t:0:2"), 6, 5).Header(), m.Tensors())
	require.ErrorContains(t, err, "net0.layer0.weight has shape [4 2]")
}

func TestFitsNamesTheMismatch(t *testing.T) {
	p := heat(t, "x:-1:1", "t:0:2")
	m := newModel(t, p, 4, 5)
	require.NoError(t, m.Fits(heat(t, "x:-9:9", "t:0:5"), models.Spec{Hidden: []int{4, 5}}))
	require.ErrorContains(t, m.Fits(p, models.Spec{Hidden: []int{8, 5}}), "hidden [4 5], and this experiment has [8 5]")
	require.ErrorContains(t, m.Fits(p, models.Spec{Activation: "sin"}), "activation tanh")
	require.ErrorContains(t, m.Fits(heat(t, "x:0:1", "y:0:1", "t:0:1"), models.Spec{}), "inputs [x t], and this experiment has [x y t]")
}
