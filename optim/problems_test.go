package optim_test

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/optim"
)

// problem is a small dense Objective, with its Jacobian from finite differences.
type problem struct {
	residuals     func(theta []float64) []float64
	start, answer []float64
	layout        optim.Layout
	single        bool // Round as float32 does.

	gradients, alive int // Calls of Gradient, and Jacobians not yet freed.
}

func newProblem(start, answer []float64, residuals func([]float64) []float64) *problem {
	n := len(start)
	return &problem{residuals: residuals, start: start, answer: answer, layout: optim.Layout{
		Low: slices.Repeat([]float64{math.Inf(-1)}, n), High: slices.Repeat([]float64{math.Inf(1)}, n), Singular: make([]bool, n),
	}}
}

func bowl() *problem {
	return newProblem([]float64{0, 0}, []float64{1, -2}, func(x []float64) []float64 {
		return []float64{x[0] - 1, x[1] + 2, x[0] + x[1] + 1}
	})
}

// fenced is the bowl with its lowest point out of bounds, and a start that is too.
func fenced() *problem {
	p := bowl()
	p.layout.Low[1], p.layout.High[0] = -1, 3
	p.start, p.answer = []float64{4, 0}, []float64{0.5, -1}
	return p
}

func rosenbrock() *problem {
	return newProblem([]float64{-1.2, 1}, []float64{1, 1}, func(x []float64) []float64 {
		return []float64{10 * (x[1] - x[0]*x[0]), 1 - x[0]}
	})
}

// cliff is undefined where a full Gauss-Newton step lands.
func cliff() *problem {
	return newProblem([]float64{30}, []float64{1}, func(x []float64) []float64 { return []float64{math.Log(x[0])} })
}

// network fits a sine with six tanh units: a long, curved valley, as in training.
func network() *problem {
	return newProblem(normals(rand.New(rand.NewPCG(1, 2)), 18), nil, func(w []float64) []float64 {
		r := floats.Span(make([]float64, 40), -1, 1)
		for i, x := range r {
			r[i] = -math.Sin(3 * x)
			for unit := range slices.Chunk(w, 3) {
				r[i] += unit[0] * math.Tanh(unit[1]*x+unit[2])
			}
		}
		return r
	})
}

func normals(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

func (p *problem) round(x []float64) []float64 {
	x = slices.Clone(x)
	for i := range x {
		if p.single {
			x[i] = float64(float32(x[i]))
		}
	}
	return x
}

func (p *problem) Layout() optim.Layout { return p.layout }

func (p *problem) Residuals(theta []float64) []float64 { return p.round(p.residuals(p.round(theta))) }

func (p *problem) Gradient(theta []float64) (float64, []float64) {
	p.gradients++
	r, j := p.Residuals(theta), p.Linearise(theta)
	defer j.Free()
	gradient := j.Pull(r)
	floats.Scale(2, gradient)
	return p.round([]float64{floats.Dot(r, r)})[0], p.round(gradient)
}

func (p *problem) Linearise(theta []float64) optim.Jacobian {
	p.alive++
	j := mat.NewDense(len(p.residuals(theta)), len(theta), nil)
	fd.Jacobian(j, func(r, x []float64) { copy(r, p.residuals(x)) }, theta, &fd.JacobianSettings{Formula: fd.Central})
	return &dense{p, j, mat.DenseCopyOf(j)}
}

type dense struct {
	owner     *problem
	all, free *mat.Dense // In free, the held columns are zero.
}

func product(a mat.Matrix, x []float64) []float64 {
	var y mat.VecDense
	y.MulVec(a, mat.NewVecDense(len(x), x))
	return y.RawVector().Data
}

func (j *dense) Push(v []float64) []float64 { return product(j.all, v) }
func (j *dense) Pull(w []float64) []float64 { return product(j.all.T(), w) }
func (j *dense) Trace() float64             { return floats.Dot(j.all.RawMatrix().Data, j.all.RawMatrix().Data) }
func (j *dense) Free()                      { j.owner.alive-- }

func (j *dense) Hold(held []bool) {
	for i := range held {
		if held[i] {
			j.free.SetCol(i, make([]float64, j.free.RawMatrix().Rows))
		}
	}
}

func (j *dense) Damp(mu float64) optim.Solver {
	var gram mat.SymDense
	gram.SymOuterK(1, j.free.T())
	n := gram.SymmetricDim()
	for i := range n {
		gram.SetSym(i, i, gram.At(i, i)+mu)
	}
	var factor mat.Cholesky
	if !factor.Factorize(&gram) {
		return nil
	}
	return func(r []float64) []float64 {
		var delta mat.VecDense
		_ = factor.SolveVecTo(&delta, mat.NewVecDense(n, product(j.free.T(), r))) // It only warns of poor conditioning.
		delta.ScaleVec(-1, &delta)
		return delta.RawVector().Data
	}
}
