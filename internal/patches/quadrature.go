package patches

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/dense"
	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/lsq/frontal"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// quadrature says how values at points become rows. Each is multiplied by the root of its weight. The rows are those
// products, if it is pointwise, and then their sums with each of the tests.
type quadrature struct {
	roots     []float64
	pointwise bool
	tests     blas64.General
	moments   int       // How many of the first tests are the mean and the first moments.
	weights   []float64 // Of a projection's tests.

	measure float64 // The length, area or volume, in units of the domain's box.
	share   float64 // What it counts in its block's natural size: 1, or its volume if the block is an integral.
}

func (q *quadrature) rows() int {
	if q.pointwise {
		return len(q.roots) + q.tests.Rows
	}
	return q.tests.Rows
}

// plainValues returns the values at the points, times the roots, that a block's rows stand for. Those of a projection lack
// their mean and first moments.
func (q *quadrature) plainValues(rows []float64) []float64 {
	if q.pointwise {
		return rows[:len(q.roots)]
	}
	values := make([]float64, len(q.roots))
	for k := q.moments; k < len(rows); k++ {
		dense.AddScaled(values, rows[k]/(q.weights[k]*q.weights[k]), frontal.Row(q.tests, k))
	}
	return values
}

// side returns the area of a box across an axis, in units of the domain's box. For axis -1 it is the volume.
func (s *Solver) side(b expr.Box, across int) float64 {
	area := 1.0
	for axis, span := range b {
		if axis != across {
			area *= span.Width() / s.whole[axis].Width()
		}
	}
	return area
}

// collocation returns the quadrature of a patch's inside, or of a surface in it that is a graph along an axis.
func (s *Solver) collocation(points expr.Points, p *models.Patch, across int) *quadrature {
	var low legendre.Index
	for axis, degree := range p.Degrees {
		low[axis] = max(1, int(math.Ceil(s.lowShare*float64(degree)))-1)
	}
	q := projection(points, low, across, s.momentWeights(p.Degrees))
	q.pointwise, q.measure = true, floats.Sum(points.Weight)*s.side(p.Box, across)
	return q
}

// momentWeights returns how much a residual's part along each polynomial counts, on a patch of these degrees.
// Least squares would let fluxes leak, so the mean and the first moments count most. The other smooth parts do more harm than
// the rough ones, and a force or a mean feels nothing else: weighting them makes those as exact as Galerkin's method does.
func (s *Solver) momentWeights(degrees legendre.Index) func(term legendre.Index) float64 {
	return func(term legendre.Index) float64 {
		if term.Sum() <= 1 {
			return momentWeight
		}
		share := 0.0
		for axis, k := range term {
			share += float64(k) / float64(max(degrees[axis], 1))
		}
		return min(max(1, math.Pow(s.lowShare/share, lowPower)), momentWeight)
	}
}

// integral returns the quadrature whose one row is a weighted sum.
func integral(weights []float64) *quadrature {
	q := &quadrature{roots: roots(weights), tests: frontal.NewGeneral(1, len(weights)), share: floats.Sum(weights), measure: floats.Sum(weights)}
	floats.ScaleTo(q.tests.Data, momentWeight, q.roots)
	return q
}

// samples returns the quadrature of some of a term's points. Measurements count inversely to their sigma.
func samples(kind pde.TermKind, points expr.Points, all int) *quadrature {
	n := points.Len()
	q := &quadrature{roots: slices.Repeat([]float64{momentWeight / math.Sqrt(float64(all))}, n), pointwise: true, share: 1, measure: float64(n) / float64(all)}
	if kind == pde.Data {
		floats.DivTo(q.roots, slices.Repeat([]float64{1}, n), points.Measured[1])
	}
	return q
}

func roots(weights []float64) []float64 {
	roots := make([]float64, len(weights))
	for i, w := range weights {
		roots[i] = math.Sqrt(w)
	}
	return roots
}

// projection returns the quadrature whose tests are orthonormal polynomials of all axes but one, up to these degrees,
// each times its weight.
func projection(points expr.Points, degrees legendre.Index, across int, weight func(legendre.Index) float64) *quadrature {
	const dependent = 1e-9
	q, frame := &quadrature{roots: roots(points.Weight), share: 1}, make(expr.Box, len(points.X))
	for axis := range degrees {
		if axis < len(frame) {
			frame[axis] = expr.Span{Low: slices.Min(points.X[axis]), High: slices.Max(points.X[axis])}
		}
		if axis == across || axis >= len(frame) || frame[axis].Width() == 0 {
			degrees[axis] = 0
		}
	}
	terms, n := degrees.Terms(), points.Len()
	values := expr.Zeros(len(terms), n)
	legendre.NewTable(frame, degrees, points).Add(func(term int) []float64 { return values[term] }, terms, legendre.Index{}, q.roots)
	order := appendRange(nil, 0, len(terms))
	slices.SortStableFunc(order, func(a, b int) int { return terms[a].Sum() - terms[b].Sum() })
	var basis [][]float64
	q.tests = frontal.NewGeneral(len(terms), n)
	for _, term := range order {
		v, before := values[term], length(values[term])
		if orthonormalise(v, basis) > dependent*before {
			w := weight(terms[term])
			floats.ScaleTo(frontal.Row(q.tests, len(basis)), w, v)
			if basis, q.weights = append(basis, v), append(q.weights, w); terms[term].Sum() <= 1 {
				q.moments++
			}
		}
	}
	q.tests.Rows = len(basis)
	return q
}

// orthonormalise takes from a vector its parts along an orthonormal basis, and divides it by the length that it returns.
func orthonormalise(v []float64, basis [][]float64) float64 {
	after := length(v)
	for range 2 { // A second pass is needed only after cancellation.
		before := after
		for _, b := range basis {
			dense.AddScaled(v, -dense.Dot(v, b), b)
		}
		if after = length(v); after > before/2 {
			break
		}
	}
	floats.Scale(1/after, v)
	return after
}

// length is the Euclidean norm, for vectors too ordinary to need floats.Norm's slow guard against overflow.
func length(v []float64) float64 { return math.Sqrt(dense.Dot(v, v)) }
