package frontal

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/internal/testbed/draw"
	"github.com/gopinn/gopinn/xla"
)

// layout describes a random matrix.
type layout struct {
	elements, own     int // Each element has about own columns, and more rows than that to itself.
	pairs, crowds     int // Groups of rows that two elements share, and single rows that about half of them do.
	border, scattered int // Columns that all elements have, and that about half of them do.
}

func (l layout) draw(rng *rand.Rand) *Matrix {
	m := &Matrix{Elements: make([]Element, l.elements)}
	give := func(count *int, n int, list func(*Element) *[]int, owners ...int) {
		for range n {
			for _, i := range owners {
				*list(&m.Elements[i]) = append(*list(&m.Elements[i]), *count)
			}
			*count++
		}
	}
	rows, columns := func(e *Element) *[]int { return &e.Rows }, func(e *Element) *[]int { return &e.Columns }
	for i := range m.Elements {
		own := l.own + rng.IntN(3)
		give(&m.Columns, own, columns, i)
		give(&m.Rows, 2*own+l.border+l.scattered, rows, i)
	}
	give(&m.Columns, l.border, columns, rng.Perm(l.elements)...)
	for range l.scattered {
		give(&m.Columns, 1, columns, rng.Perm(l.elements)[:l.elements/2+1]...)
	}
	for range l.pairs {
		give(&m.Rows, 1+rng.IntN(l.own+1), rows, rng.Perm(l.elements)[:2]...)
	}
	for range l.crowds {
		give(&m.Rows, 1, rows, rng.Perm(l.elements)[:l.elements/2+1]...)
	}
	for i := range m.Elements {
		e := &m.Elements[i]
		rng.Shuffle(len(e.Rows), func(a, b int) { e.Rows[a], e.Rows[b] = e.Rows[b], e.Rows[a] })
		e.Transposed = NewGeneral(len(e.Columns), len(e.Rows))
		e.Transposed.Data = draw.Normal(rng, len(e.Transposed.Data))
	}
	return m
}

func denseOf(m *Matrix) *mat.Dense {
	j := mat.NewDense(m.Rows, m.Columns, nil)
	for _, e := range m.Elements {
		for c, column := range e.Columns {
			for r, at := range e.Rows {
				j.Set(at, column, j.At(at, column)+Row(e.Transposed, c)[r])
			}
		}
	}
	return j
}

func times(a mat.Matrix, v []float64) []float64 {
	var product mat.VecDense
	product.MulVec(a, mat.NewVecDense(len(v), v))
	return product.RawVector().Data
}

// bySVD returns the δ that minimises ‖r + Jδ‖. The QR of gonum v0.17 gets some of these sparse matrices wrong.
func bySVD(t *testing.T, m *Matrix, r []float64) []float64 {
	var svd mat.SVD
	var step mat.VecDense
	require.True(t, svd.Factorize(denseOf(m), mat.SVDThin))
	svd.SolveVecTo(&step, mat.NewVecDense(len(r), r), m.Columns)
	step.ScaleVec(-1, &step)
	return step.RawVector().Data
}

func atMost(steps int) Tolerance {
	return Tolerance{Norm: func(v []float64) float64 { return floats.Norm(v, 2) }, Steps: steps}
}

func apart(want, got []float64) float64 { return floats.Distance(want, got, 2) / floats.Norm(want, 2) }

func TestTheFactorSolvesTheDampedNormalEquations(t *testing.T) {
	b := testbed.Open(t, "go")
	for name, l := range map[string]layout{
		"one element":                  {elements: 1, own: 40},
		"elements that share nothing":  {elements: 5, own: 3},
		"rows of two":                  {elements: 20, own: 5, pairs: 40},
		"rows of many":                 {elements: 9, own: 4, crowds: 6},
		"shared columns":               {elements: 9, own: 4, border: 2, scattered: 5},
		"elements with no own columns": {elements: 6, pairs: 5, border: 2},
		"all at once":                  {elements: 14, own: 7, pairs: 25, crowds: 3, border: 2, scattered: 4},
	} {
		for seed := range uint64(6) {
			t.Run(fmt.Sprint(name, seed), func(t *testing.T) {
				rng := rand.New(rand.NewPCG(seed, 1))
				m := l.draw(rng)
				for i := range m.Elements {
					if all := int(seed%2) * rng.IntN(l.own+1); all > 0 {
						first := rng.IntN(all)
						m.Elements[i].Dependent = []int{first, all - first}
					}
				}
				j, x, r := denseOf(m), draw.Normal(rng, m.Columns), draw.Normal(rng, m.Rows)
				assert.Less(t, apart(times(j, x), m.Push(x)), 1e-14)
				assert.Less(t, apart(times(j.T(), r), m.Pull(r)), 1e-14)

				plan := NewPlan(m)
				assert.Less(t, apart(bySVD(t, m, r), plan.Factor(b, m, nil).Step(r, atMost(1))), 1e-10, "the factor is exact")

				damping := floats.MulTo(make([]float64, m.Columns), x, x)
				for _, e := range m.Elements {
					for _, column := range e.Columns[:e.dependent()] {
						damping[column] = 0
					}
				}
				g := floats.MulTo(make([]float64, m.Columns), damping, x)
				floats.Add(g, times(j.T(), times(j, x)))
				assert.Less(t, apart(x, plan.Factor(b, m, damping).Solve(g)), 1e-10)
			})
		}
	}
}

// large has fronts of more than one band, whose products are worth a graph.
func large(rng *rand.Rand) *Matrix {
	return layout{elements: 5, own: 90, pairs: 24, crowds: 2, border: 1}.draw(rng)
}

func TestLargeFrontsGiveTheSameBytesOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	testbed.Each(t, func(t *testing.T, b *xla.Backend) {
		rng := rand.New(rand.NewPCG(2, 2))
		m := large(rng)
		m.Elements[1].Dependent = []int{30, 50}
		x := draw.Normal(rng, m.Columns)
		r := m.Push(x)
		floats.Scale(-1, r)
		var steps [][]float64
		for _, cores := range []int{1, 2, 7} {
			runtime.GOMAXPROCS(cores)
			steps = append(steps, NewPlan(m).Factor(b, m, nil).Step(r, atMost(1)))
			assert.Equal(t, steps[0], steps[len(steps)-1])
		}
		assert.Less(t, apart(x, steps[0]), 1e-11)
	})
}

// squeeze gives an element's first columns this condition number, with singular values spread evenly on a log scale.
func squeeze(rng *rand.Rand, e *Element, columns int, condition float64) {
	var qr mat.QR
	var mixing, mixed mat.Dense
	qr.Factorize(mat.NewDense(columns, columns, draw.Normal(rng, columns*columns)))
	qr.QTo(&mixing)
	mixing.Apply(func(_, j int, v float64) float64 { return v * math.Pow(condition, -float64(j)/float64(columns-1)) }, &mixing)
	mixed.Mul(&mixing, mat.NewDense(columns, len(e.Rows), e.Transposed.Data[:columns*len(e.Rows)]))
	copy(e.Transposed.Data, mixed.RawMatrix().Data)
}

func TestDependentColumnsDoNotSquareTheConditionNumber(t *testing.T) {
	b, rng := testbed.Open(t, "go"), rand.New(rand.NewPCG(3, 3))
	m := layout{elements: 8, own: 20, pairs: 12, crowds: 1, border: 1}.draw(rng)
	for i := range m.Elements {
		squeeze(rng, &m.Elements[i], 20, 1e9)
	}
	x := draw.Normal(rng, m.Columns)
	r := m.Push(x)
	floats.Scale(-1, r)
	assert.Greater(t, apart(x, NewPlan(m).Factor(b, m, nil).Step(r, atMost(4))), 1e-2, "the normal equations alone")
	for i := range m.Elements {
		m.Elements[i].Dependent = []int{20}
	}
	assert.Less(t, apart(x, NewPlan(m).Factor(b, m, nil).Step(r, atMost(4))), 1e-5)
}

func TestConjugateGradientsMakeUpForLooseRowsAndForDamping(t *testing.T) {
	b, rng := testbed.Open(t, "go"), rand.New(rand.NewPCG(4, 4))
	m := layout{elements: 12, own: 6, pairs: 25, crowds: 2, border: 1}.draw(rng)
	r, exact := draw.Normal(rng, m.Rows), NewPlan(m)
	want, before := bySVD(t, m, r), slices.Clone(r)
	assert.Less(t, apart(want, exact.Factor(b, m, slices.Repeat([]float64{5}, m.Columns)).Step(r, atMost(60))), 1e-10)

	for range m.Rows {
		m.Loose = append(m.Loose, rng.IntN(3) > 0)
	}
	loose := NewPlan(m)
	factor := loose.Factor(b, m, nil)
	assert.Greater(t, apart(want, factor.Step(r, atMost(1))), 1e-3)
	assert.Less(t, apart(want, factor.Step(r, atMost(60))), 1e-10)
	assert.Equal(t, before, r)
	exactBytes, exactWork := exact.Cost()
	bytes, work := loose.Cost()
	assert.Less(t, bytes, exactBytes)
	assert.Less(t, work, exactWork)
}

func TestASingularMatrixGetsABoundedStepOfLeastResidual(t *testing.T) {
	b := testbed.Open(t, "go")
	for dependent, longest := range map[int]float64{0: 1e3, 6: 1e8} { // Dependent columns have a far smaller ridge.
		rng := rand.New(rand.NewPCG(5, 5))
		m := layout{elements: 6, own: 6, pairs: 8, border: 1}.draw(rng)
		for i := range m.Elements {
			e := &m.Elements[i]
			copy(Row(e.Transposed, 1), Row(e.Transposed, 0))
			clear(Row(e.Transposed, 3))
			e.Dependent = []int{dependent}
		}
		r := m.Push(draw.Normal(rng, m.Columns))
		step := NewPlan(m).Factor(b, m, nil).Step(r, Tolerance{Norm: atMost(0).Norm, Relative: 1e-2, Steps: 20})
		assert.Less(t, floats.Norm(floats.AddTo(make([]float64, len(r)), r, m.Push(step)), 2), 1e-9*floats.Norm(r, 2))
		assert.Less(t, floats.Norm(step, math.Inf(1)), longest)
		assert.Zero(t, step[m.Elements[0].Columns[3]], "no row holds it")
	}
}

func TestTheWorkOnAGridGrowsAboutAsItsElementsToThePowerOneAndAHalf(t *testing.T) {
	work := func(side int) float64 {
		m := &Matrix{Elements: make([]Element, side*side), Columns: side * side}
		for i := range m.Elements {
			m.Elements[i].Columns = []int{i}
			for j, beside := range map[int]bool{i + 1: i%side+1 < side, i + side: i/side+1 < side} {
				for k := 0; k < 20 && beside; k++ {
					m.Elements[i].Rows, m.Elements[j].Rows = append(m.Elements[i].Rows, m.Rows), append(m.Elements[j].Rows, m.Rows)
					m.Rows++
				}
			}
		}
		_, work := NewPlan(m).Cost()
		return work
	}
	assert.Less(t, math.Log(work(60)/work(15))/math.Log(16), 1.6)
}
