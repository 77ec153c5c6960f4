package lsq

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/xla"
)

// implicit multiplies by J without storing it.
type implicit struct {
	Matrix
	held []bool
}

func (j *implicit) Hold(held []bool) { j.held = slices.Clone(held) }

func (j *implicit) Pull(w []float64) []float64 {
	out := j.Matrix.Pull(w)
	for i, hold := range j.held {
		if hold {
			out[i] = 0
		}
	}
	return out
}

// conjugateGradients stores no matrix, and so serves where no Gram matrix fits.
type conjugateGradients struct{}

// iterationWork is the fixed cost of an iteration, which runs the model's graphs three times.
const iterationWork = 6e-5

// Cost is that of a step as exact as a factorisation's, which takes an iteration for each column. The steps that it
// takes are cut short, and far worse.
func (conjugateGradients) Cost(p Pattern) (bytes int, work float64) {
	return 0, float64(p.Columns) * (implicitWork(p) + iterationWork)
}

func (conjugateGradients) Reserve(*xla.Backend, Pattern) (Workspace, error) { return &iterative{}, nil }

type iterative struct{ implicit }

func (j *iterative) Load(m Matrix) { j.implicit = implicit{Matrix: m} }
func (j *iterative) Free()         {}
func (j *iterative) Release()      {}

// Work is zero: the matrix counts its own products.
func (j *iterative) Work() float64 { return 0 }

// Trace is Hutchinson's estimate from one fixed vector of signs: the damping needs only its size.
func (j *iterative) Trace() float64 {
	rng, signs := rand.New(rand.NewPCG(0, 0)), make([]float64, j.Pattern().Rows)
	for i := range signs {
		signs[i] = float64(2*rng.IntN(2) - 1)
	}
	pulled := j.Pull(signs)
	return floats.Dot(pulled, pulled)
}

func (j *iterative) Damp(mu float64) optim.Solver { return dampNormal(j, mu) }

func (j *iterative) Invert(mu float64) func([]float64) []float64 {
	const iterations, reduction = 50, 1e-8
	return func(b []float64) []float64 {
		x, miss, direction, size := make([]float64, len(b)), slices.Clone(b), slices.Clone(b), floats.Dot(b, b)
		for i, goal := 0, reduction*size; i < iterations && size > goal; i++ {
			image := j.Pull(j.Push(direction))
			floats.AddScaled(image, mu, direction)
			length := size / floats.Dot(direction, image)
			floats.AddScaled(x, length, direction)
			floats.AddScaled(miss, -length, image)
			next := floats.Dot(miss, miss)
			floats.AddScaledTo(direction, miss, next/size, direction)
			size = next
		}
		return x
	}
}
