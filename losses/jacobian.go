package losses

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/lsq"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/xla"
)

// Pattern returns the size of the Jacobian.
func (l *Loss) Pattern() lsq.Pattern {
	p := lsq.Pattern{Rows: l.Rows(), Columns: len(l.layout.Low)}
	for _, b := range l.batches {
		p.MinSlab = max(p.MinSlab, b.rowCount())
	}
	return p
}

// Jacobian returns ∂r/∂θ at θ.
func (l *Loss) Jacobian(theta []float64) lsq.Matrix { return derivative{l, slices.Clone(theta)} }

// Reserve makes room for Linearise, if there is none yet. Its error says that there is too little memory.
func (l *Loss) Reserve() (err error) {
	if l.workspace == nil {
		l.workspace, err = lsq.Choose(l.Pattern()).Reserve(l.backend, l.Pattern())
	}
	return err
}

// Compile makes ready the graphs of the residuals and of the Jacobian, side by side and the largest first. Left to
// their first use they would wait for each other, and a short run spends more time on them than on its steps.
func (l *Loss) Compile() {
	wants := []output{jacobian, residuals}
	if l.viaDense() || lsq.Memory(l.Pattern()) == 0 { // Then this Jacobian's graph is never run.
		wants = wants[1:]
	}
	distinct := slices.CompactFunc(slices.Clone(l.batches), func(a, b batch) bool { return a.name == b.name })
	xla.Parallel(len(wants)*len(distinct), func(i int) {
		want, b := wants[i/len(distinct)], distinct[i%len(distinct)]
		model := l.packed(want)
		defer xla.Free(model)
		name, build := b.graph(want)
		b.device.Compile(name, build, append([]xla.Array{model}, b.inputs...)...)
	})
}

// Linearise hands the Jacobian at θ to the cheapest solver, and ends the use of the one before. It cannot return an
// error, so call Reserve first.
func (l *Loss) Linearise(theta []float64) optim.Jacobian {
	if err := l.Reserve(); err != nil {
		panic(err)
	}
	l.workspace.Load(l.Jacobian(theta))
	return l.workspace
}

// derivative is a loss's Jacobian at one θ.
type derivative struct {
	*Loss
	theta []float64
}

func (j derivative) Slabs(capacity int) iter.Seq[lsq.Slab] {
	return func(yield func(lsq.Slab) bool) {
		for rest := j.batches; len(rest) > 0; {
			rows, batches := 0, []batch{}
			for ; len(rest) > 0 && rows+rest[0].rowCount() <= capacity; rest = rest[1:] {
				b := rest[0]
				if capacity < j.Rows() { // A batch's rows lie far apart in J, and side by side in a slab.
					b.row, b.stride = rows, b.count
				}
				batches, rows = append(batches, b), rows+b.rowCount()
			}
			if !yield(lsq.Slab{Rows: rows, Each: func(visit func(lsq.RowBlock)) { j.blocks(batches, visit) }}) {
				return
			}
		}
	}
}

func (j derivative) blocks(batches []batch, visit func(lsq.RowBlock)) {
	compute := func(b batch, model xla.Array) []xla.Array { return b.compute(jacobian, model) }
	if j.viaDense() {
		var free func()
		compute, free = j.denseJacobian(j.theta)
		defer free()
	}
	j.each(j.theta, jacobian, batches, func(i int, model xla.Array) {
		b := batches[i]
		for k, block := range compute(b, model) {
			visit(lsq.RowBlock{Row: b.row + k*b.stride, Count: b.count, Transposed: block})
		}
	})
}

func (j derivative) Pull(w []float64) []float64 { return j.pull(j.theta, w) }

// Push is a central difference, whose step balances rounding against the third derivative.
func (j derivative) Push(v []float64) []float64 {
	size := floats.Norm(v, 2)
	if size == 0 {
		return make([]float64, j.Rows())
	}
	h := math.Cbrt(j.epsilon()) / size
	at := func(h float64) []float64 {
		return j.Residuals(floats.AddScaledTo(make([]float64, len(v)), j.theta, h, v))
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
