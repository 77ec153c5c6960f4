package losses

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/xla"
)

// form is how a damped step is solved.
type form int

const (
	primal     form = iota // J is stored, and JᵀJ factored.
	dual                   // J is stored, and the smaller JJᵀ factored.
	streamed               // JᵀJ is summed over slabs of rows, so that memory does not grow with the points.
	matrixFree             // Conjugate gradients, where no Gram matrix fits.
)

// Limits, in numbers of float64 entries but for the first.
const (
	largestGram   = 8192
	largestStored = 128 << 20
	largestDual   = 320 << 20
	slabRows      = 4096
)

func chooseForm(rows, parameters int) form {
	switch {
	case rows < parameters && rows <= largestGram && rows*parameters <= largestDual:
		return dual
	case parameters > largestGram:
		return matrixFree
	case rows*parameters <= largestStored:
		return primal
	}
	return streamed
}

// Memory returns about how many bytes Linearise and Damp hold for a Jacobian of this size.
func Memory(rows, parameters int) int {
	switch chooseForm(rows, parameters) {
	case primal:
		return 8 * (rows + 2*parameters) * parameters
	case dual:
		return 8 * (parameters + 2*rows) * rows
	case streamed:
		return 8 * (slabRows + 2*parameters) * parameters
	}
	return 0
}

// Linearise returns the Jacobian at θ. It ends the use of the one before.
func (l *Loss) Linearise(theta []float64) optim.Jacobian {
	if l.form == matrixFree {
		return &iterative{implicit: implicit{l, slices.Clone(theta), nil}}
	}
	capacity := l.Rows()
	if l.form == streamed {
		capacity = slabRows
		for _, b := range l.batches {
			capacity = max(capacity, b.count*len(b.residuals))
		}
	}
	if l.normal == nil {
		l.normal = l.backend.NewNormal(capacity, len(theta), l.form == dual)
	}
	for rest := l.batches; len(rest) > 0; {
		first, rows, slab := len(rest) == len(l.batches), 0, []batch{}
		for ; len(rest) > 0 && rows+rest[0].count*len(rest[0].residuals) <= capacity; rest = rest[1:] {
			b := rest[0]
			if l.form == streamed {
				b.row, b.stride = rows, b.count
			}
			slab, rows = append(slab, b), rows+b.count*len(b.residuals)
		}
		l.each(theta, jacobian, slab, func(i int, model xla.Array) {
			b := slab[i]
			for k, block := range b.compute(jacobian, model) {
				l.normal.Set(b.row+k*b.stride, b.count, block)
			}
		})
		l.normal.Accumulate(rows, first)
		l.work += float64(capacity) * float64(len(theta)) * l.gramSize() / 1.5e11
	}
	if l.form == streamed {
		return &direct{&implicit{l, slices.Clone(theta), nil}, l}
	}
	return &direct{l.normal, l}
}

func (l *Loss) gramSize() float64 {
	if l.form == dual {
		return float64(l.Rows())
	}
	return float64(len(l.layout.Low))
}

// products is J as an operator.
type products interface {
	Push(v []float64) []float64
	Pull(w []float64) []float64
	Hold(held []bool)
}

// direct solves by Cholesky's factorisation.
type direct struct {
	products
	loss *Loss
}

func (j *direct) Trace() float64 { return j.loss.normal.Trace() }

func (j *direct) Free() {}

func (j *direct) Hold(held []bool) {
	j.loss.normal.Hold(held)
	if j.loss.form == streamed {
		j.products.Hold(held)
	}
}

func (j *direct) Damp(mu float64) optim.Solver {
	solve, size := j.loss.normal.Factor(mu), j.loss.gramSize()
	j.loss.work += size*size*size/2.5e11 + size*size/4e8
	if solve == nil {
		return nil
	}
	return func(r []float64) (step []float64) {
		// With the Push that goes with each solve.
		j.loss.work += size*size/3e9 + float64(j.loss.Rows()*len(j.loss.layout.Low))/2.5e9
		if j.loss.form == dual {
			step = j.Pull(solve(r))
		} else {
			step = solve(j.Pull(r))
		}
		floats.Scale(-1, step)
		return step
	}
}

// implicit multiplies by J without storing it.
type implicit struct {
	loss  *Loss
	theta []float64
	held  []bool
}

func (j *implicit) Hold(held []bool) { j.held = slices.Clone(held) }

func (j *implicit) Pull(w []float64) []float64 {
	out := j.loss.pull(j.theta, w)
	for i, hold := range j.held {
		if hold {
			out[i] = 0
		}
	}
	return out
}

// Push is a central difference, whose step balances rounding against the third derivative.
func (j *implicit) Push(v []float64) []float64 {
	size := floats.Norm(v, 2)
	if size == 0 {
		return make([]float64, j.loss.Rows())
	}
	h := math.Cbrt(j.loss.epsilon()) / size
	at := func(h float64) []float64 {
		return j.loss.Residuals(floats.AddScaledTo(make([]float64, len(v)), j.theta, h, v))
	}
	out := at(h)
	floats.Sub(out, at(-h))
	floats.Scale(1/(2*h), out)
	return out
}

func (l *Loss) epsilon() float64 {
	if l.dtype.Size() == 4 {
		return 0x1p-23
	}
	return 0x1p-52
}

// iterative solves by conjugate gradients.
type iterative struct{ implicit }

func (j *iterative) Free() {}

// Trace is Hutchinson's estimate from one fixed vector of signs: the damping needs only its size.
func (j *iterative) Trace() float64 {
	rng, signs := rand.New(rand.NewPCG(0, 0)), make([]float64, j.loss.Rows())
	for i := range signs {
		signs[i] = float64(2*rng.IntN(2) - 1)
	}
	pulled := j.Pull(signs)
	return floats.Dot(pulled, pulled)
}

func (j *iterative) Damp(mu float64) optim.Solver {
	const iterations, reduction = 50, 1e-8
	return func(r []float64) []float64 {
		step, miss := make([]float64, len(j.theta)), j.Pull(r)
		floats.Scale(-1, miss)
		direction, size := slices.Clone(miss), floats.Dot(miss, miss)
		for i, goal := 0, reduction*size; i < iterations && size > goal; i++ {
			image := j.Pull(j.Push(direction))
			floats.AddScaled(image, mu, direction)
			length := size / floats.Dot(direction, image)
			floats.AddScaled(step, length, direction)
			floats.AddScaled(miss, -length, image)
			next := floats.Dot(miss, miss)
			floats.AddScaledTo(direction, miss, next/size, direction)
			size = next
		}
		return step
	}
}
