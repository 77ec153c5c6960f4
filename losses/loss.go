package losses

import (
	"math"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/lsq"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// Term is a named part of a loss: the sum over its residuals of a weight times the mean square at its points.
type Term struct {
	Name      string
	Residuals []*expr.Expr
	Weights   []float64
	// Points may have a Weight each, which multiplies the residuals there.
	Points expr.Points
}

// rows returns how many rows each of the term's residuals has.
func (t Term) rows() int { return t.Points.Len() / max(t.Points.Group, 1) }

// Loss is a sum of terms as a function of the parameters that a model trains. It is an optim.Objective, for one
// goroutine at a time, whose methods panic where the backend fails.
type Loss struct {
	backend  *xla.Backend
	dtype    dtypes.DType
	model    *models.Model // A copy, which each θ is written into.
	layout   optim.Layout
	terms    []Term
	programs []*program // By term.
	starts   []int      // Each term's first row, then the number of rows.
	batches  []batch
	work     float64

	workspace lsq.Workspace // Kept from step to step.
}

// New returns the loss of a model. The caller frees it.
func New(b *xla.Backend, m *models.Model, p *pde.Problem, terms []Term, single bool) *Loss {
	l := &Loss{backend: b, dtype: dtypes.Float64, model: m.Clone(), layout: layout(m, p), terms: slices.Clone(terms)}
	if single {
		l.dtype = dtypes.Float32
	}
	for _, t := range terms {
		l.programs = append(l.programs, newProgram(b.Graphs, l.model, p, t.Residuals, t.Points.Group > 0))
	}
	l.put()
	return l
}

// put lays the terms' points out in batches on the device.
func (l *Loss) put() {
	l.starts, l.batches = []int{0}, nil
	for i, t := range l.terms {
		size, rows := l.backend.BatchSize(l.model.Parameters(), l.model.Widest()), t.rows()
		if t.Points.Group > 0 {
			size = t.Points.Group
		}
		var factors []float64
		for _, w := range t.Weights {
			factors = append(factors, math.Sqrt(w/float64(rows)))
		}
		batches := make([]batch, (t.Points.Len()+size-1)/size)
		xla.Parallel(len(batches), func(k int) {
			batches[k] = l.programs[i].put(l.dtype, t.Points.Slice(k*size, min((k+1)*size, t.Points.Len())), size, factors)
		})
		row := l.starts[i]
		for _, next := range batches {
			next.row, next.stride = row, rows
			l.batches, row = append(l.batches, next), row+next.count
		}
		l.starts = append(l.starts, l.starts[i]+rows*len(t.Residuals))
	}
}

// MoveTo gives the first terms other points. It costs far less than a new loss.
func (l *Loss) MoveTo(points []expr.Points) {
	before := l.Pattern()
	for _, b := range l.batches {
		xla.Free(b.inputs...)
	}
	for i := range points {
		l.terms[i].Points = points[i]
	}
	if l.put(); l.workspace != nil && l.Pattern() != before {
		l.work = l.Work()
		l.workspace.Release()
		l.workspace = nil
	}
}

// layout bounds the singular values below by zero, and the unknowns as the problem says.
func layout(m *models.Model, p *pde.Problem) (l optim.Layout) {
	add := func(low, high float64, singular bool) {
		l.Low, l.High, l.Singular = append(l.Low, low), append(l.High, high), append(l.Singular, singular)
	}
	for _, b := range m.Blocks() {
		for range b.Data() {
			if b.Trained && b.Part == models.Values {
				add(0, math.Inf(1), true)
			} else if b.Trained {
				add(math.Inf(-1), math.Inf(1), false)
			}
		}
	}
	for i, u := range m.Constants {
		add(p.Unknowns[i].Min/u.Scale, p.Unknowns[i].Max/u.Scale, false)
	}
	return l
}

// Free releases the points on the device.
func (l *Loss) Free() {
	for _, b := range l.batches {
		xla.Free(b.inputs...)
	}
	if l.workspace != nil {
		l.workspace.Release()
	}
}

// Layout describes the entries of θ.
func (l *Loss) Layout() optim.Layout { return l.layout }

// Rows returns the number of residuals.
func (l *Loss) Rows() int { return l.starts[len(l.terms)] }

// Start returns a term's first row.
func (l *Loss) Start(term int) int { return l.starts[term] }

// Work returns the cost of all that the loss has computed. It is a count of arithmetic, the same on every machine, in
// units that take about a second on two cores.
func (l *Loss) Work() float64 {
	if l.workspace == nil {
		return l.work
	}
	return l.work + l.workspace.Work()
}

// Of returns the part of a residual vector that belongs to a term, by residual and then by point.
func (l *Loss) Of(r []float64, term int) [][]float64 {
	return slices.Collect(slices.Chunk(r[l.starts[term]:l.starts[term+1]], max(l.terms[term].rows(), 1)))
}

// Shares returns each term's share of the loss.
func (l *Loss) Shares(r []float64) map[string]float64 {
	shares := map[string]float64{}
	for i, t := range l.terms {
		part := r[l.starts[i]:l.starts[i+1]]
		shares[t.Name] += floats.Dot(part, part)
	}
	return shares
}

// packed puts the model on the device, as the graphs of that output take it.
func (l *Loss) packed(want output) xla.Array {
	flat := pack(l.model, want != residuals)
	return l.backend.Graphs.Put(l.dtype, flat, len(flat))
}

// each visits batches side by side, with the model at θ on the device.
func (l *Loss) each(theta []float64, want output, batches []batch, visit func(i int, model xla.Array)) {
	l.model.SetTheta(theta)
	model := l.packed(want)
	defer xla.Free(model)
	for _, b := range batches {
		l.work += b.work(want, len(theta))
	}
	// Taking batches from both ends lets different terms compile side by side.
	xla.Parallel(len(batches), func(i int) {
		if i%2 == 0 {
			visit(i/2, model)
		} else {
			visit(len(batches)-1-i/2, model)
		}
	})
}

// Residuals returns r(θ), whose sum of squares is the loss.
func (l *Loss) Residuals(theta []float64) []float64 {
	r := make([]float64, l.Rows())
	l.each(theta, residuals, l.batches, func(i int, model xla.Array) {
		l.batches[i].store(r, l.batches[i].compute(residuals, model)[0])
	})
	return r
}

// Gradient returns the loss and its gradient.
func (l *Loss) Gradient(theta []float64) (float64, []float64) {
	r := make([]float64, l.Rows())
	sum := l.sum(theta, gradient, func(b batch, model xla.Array) xla.Array {
		out := b.compute(gradient, model)
		b.store(r, out[0])
		return out[1]
	})
	floats.Scale(2, sum)
	return floats.Dot(r, r), sum
}

// pull returns Jᵀw without forming J.
func (l *Loss) pull(theta, w []float64) []float64 {
	return l.sum(theta, pull, func(b batch, model xla.Array) xla.Array {
		width := b.size
		if b.integral {
			width = 1
		}
		values := make([]float64, len(b.residuals)*width)
		for k := range b.residuals {
			copy(values[k*width:], w[b.row+k*b.stride:][:b.count])
		}
		factors := b.device.Put(l.dtype, values, len(b.residuals), width)
		defer xla.Free(factors)
		return b.compute(pull, model, factors)[0]
	})
}

// sum adds up a vector from each batch, always in the same order.
func (l *Loss) sum(theta []float64, want output, part func(b batch, model xla.Array) xla.Array) []float64 {
	sum := make([]float64, len(theta))
	for batches := range slices.Chunk(l.batches, 64) {
		parts := make([]xla.Array, len(batches))
		l.each(theta, want, batches, func(i int, model xla.Array) { parts[i] = part(batches[i], model) })
		for _, p := range parts {
			floats.Add(sum, p.View())
		}
		xla.Free(parts...)
	}
	return sum
}
