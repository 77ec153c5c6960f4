package bands

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde/expr"
)

// tails returns the deviations of patches: on each its highest degrees, reduced to the size that those beyond them
// would have, and scaled to agree with the estimate. The second is the first a degree lower, and so peaks at its zeros.
func (e *Errors) tails() []deviation {
	l, foretold := e.layout, e.foretell()
	relative, scale := e.estimated, float64(mostUnforeseen)
	if relative < mostUnforeseen*foretold {
		scale = relative / foretold
	} else if math.IsNaN(relative) {
		relative = min(scale*foretold, 1)
	}
	e.relative = relative
	e.worst = expr.Zeros(len(l.windows), len(e.problem.Fields))
	tails, lowered, rng := l.zeros(), l.zeros(), rand.New(rand.NewPCG(0, 0))
	for i, w := range l.windows {
		for _, p := range l.pieces[i] {
			c, _ := p.measured(w.Coefficients)
			tail, lower := p.of(tails[i]), p.of(lowered[i])
			size := min(e.variations[p.field], e.sizes[i][p.field])
			p.foretell(tail, c, scale, max(noiseShare*scale*foretold*size, rounding*e.sizes[i][p.field]))
			floats.Scale(1/math.Sqrt2, tail)
			if p.rough() {
				// With other signs its coefficients do not cancel, and have their own size in the domain.
				by := min(relative*size/max(floats.Norm(tail, 2), math.SmallestNonzeroFloat64), 1)
				for k := range tail {
					tail[k] *= by * float64(2*rng.IntN(2)-1)
				}
			}
			e.worst[i][p.field] = max(e.worst[i][p.field], floats.Norm(tail, 2))
			if p.lower(lower, tail); p.cut != nil && !p.rough() {
				copy(tail, times(p.cut.from, tail))
				copy(lower, times(p.cut.from, lower))
			}
		}
	}
	return []deviation{e.patchesWith(tails), e.patchesWith(lowered)}
}

// foretell returns the worst field's relative error as the highest degrees alone have it, and sets the sizes.
func (e *Errors) foretell() (relative float64) {
	l, fields := e.layout, len(e.problem.Fields)
	squares, whole, tail := make([]float64, fields), make([]float64, fields), []float64{}
	e.sizes = expr.Zeros(len(l.windows), fields)
	for i, w := range l.windows {
		volumes := make([]float64, fields)
		for _, p := range l.pieces[i] {
			c, own := p.measured(w.Coefficients)
			if tail = slices.Grow(tail[:0], len(c))[:len(c)]; !p.rough() {
				p.foretell(tail, c, 1, 0)
				squares[p.field] += w.Span.Width() * own * floats.Dot(tail, tail)
			}
			e.sizes[i][p.field] += own * floats.Dot(c, c)
			volumes[p.field] += own
		}
		for field, square := range e.sizes[i] {
			e.sizes[i][field] = math.Sqrt(square / volumes[field])
		}
		floats.AddScaled(whole, w.Span.Width(), volumes)
	}
	for field, square := range squares {
		if square > 0 {
			relative = max(relative, math.Sqrt(square/whole[field])/e.variations[field])
		}
	}
	return relative
}

// rough says that the piece's coefficients may be far larger than its values.
func (p piece) rough() bool { return p.cut != nil && p.cut.orthonormal == nil }

// measured returns the piece's coefficients in orthonormal polynomials, unless it is rough, and its volume.
func (p piece) measured(coefficients []float64) (_ []float64, volume float64) {
	if p.cut == nil || p.rough() {
		return p.of(coefficients), p.volume
	}
	return times(p.cut.to, p.of(coefficients)), p.volume * p.cut.share
}

// patchesWith returns the deviation that has the model's patches, and these coefficients in each window.
func (e *Errors) patchesWith(coefficients [][]float64) deviation {
	m := e.model.Clone()
	for i := range m.Constants {
		m.Constants[i].Value = 0
	}
	if m.Evolution() == nil {
		m.Patches = m.Patches.With(coefficients[0])
	} else {
		m.Patches = new(*m.Patches)
		m.Patches.Evolution = new(*m.Evolution())
		m.Evolution().Windows = slices.Clone(m.Evolution().Windows)
		for i, c := range coefficients {
			m.Evolution().Windows[i].Coefficients = c
		}
	}
	return func(points expr.Points, leaves []*expr.Expr) ([][]float64, error) {
		return e.evaluate(m, points, leaves)
	}
}
