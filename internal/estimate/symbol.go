package estimate

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
	"github.com/gopinn/gopinn/xla"
)

// symbol is what the equations, linearised about a model, do to a plane wave of one network's fields.
type symbol struct {
	domain *geometry.Domain
	axes   []int
	fields int
	leaves []*expr.Expr // The fields' derivatives in the equations.
	unit   []int        // Which of the network's outputs each leaf is of.
	// products holds, for each pair of leaves, the mean product of their coefficients, in natural units.
	products *mat.Dense
}

func newSymbol(b *xla.Backend, p *pde.Problem, m *models.Model, sizes []models.Output, network int) symbol {
	n := m.Networks[network]
	s := symbol{domain: p.Domain, fields: len(n.Outputs)}
	var residuals []*expr.Expr
	var weights []float64
	for i, byResidual := range scales.Weights(p, m.Constants, sizes, 1) {
		if p.Terms[i].Kind == pde.Equation {
			residuals, weights = append(residuals, p.Terms[i].Residuals...), append(weights, byResidual...)
		}
	}
	for _, leaf := range expr.Leaves(expr.OpField, residuals...) {
		if unit := n.Unit(p.Fields[leaf.Index].Name); unit >= 0 {
			s.axes, s.leaves, s.unit = p.Fields[leaf.Index].Axes, append(s.leaves, leaf), append(s.unit, unit)
		}
	}
	if s.leaves == nil {
		return s
	}
	points := p.Domain.Sample(512, 0)
	s.products = mat.NewDense(len(s.leaves), len(s.leaves), nil)
	for k, residual := range residuals {
		var partials []*expr.Expr
		for _, leaf := range s.leaves {
			partials = append(partials, expr.Mul(expr.Number(sizes[leaf.Index].Scale), expr.PartialBy(residual, leaf)))
		}
		c := must(losses.Predict(b.Host(), m, p, points, partials...))
		s.products.Apply(func(i, j int, sum float64) float64 {
			return sum + weights[k]*floats.Dot(c[i], c[j])/float64(points.Len())
		}, s.products)
	}
	return s
}

// factor returns what a derivative multiplies a wave by. The wave vector is over the axes, each scaled to [-1, 1].
func (s symbol) factor(d expr.Derivative, k []float64) (product complex128) {
	if d == expr.Laplacian {
		for _, axis := range s.domain.Space() {
			product += s.factor(expr.Partial(axis, axis), k)
		}
		return product
	}
	product = complex(scales.Derivative(s.domain, d), 0)
	for _, axis := range d.Axes() {
		i := slices.Index(s.axes, axis)
		if i < 0 {
			return 0
		}
		product *= complex(0, k[i])
	}
	return product
}

// resistance returns the least mean square residual of a wave of unit size, and what that would be if the
// equations' parts did not cancel.
func (s symbol) resistance(k []float64) (least, parts float64) {
	factors := make([]complex128, len(s.leaves))
	for i, leaf := range s.leaves {
		factors[i] = s.factor(leaf.Derivative, k)
	}
	// The Hermitian form A + iB, over the fields' amplitudes, has the eigenvalues of the real [A -B; B A].
	size := 2 * s.fields
	form := make([]float64, size*size)
	for i, f := range s.unit {
		for j, g := range s.unit {
			z := cmplx.Conj(factors[i]) * factors[j] * complex(s.products.At(i, j), 0)
			form[f*size+g] += real(z)
			form[(s.fields+f)*size+s.fields+g] += real(z)
			form[f*size+s.fields+g] -= imag(z)
			if i == j {
				parts += real(z) / float64(s.fields)
			}
		}
	}
	var eigen mat.EigenSym
	if !expr.Finite(parts) || !eigen.Factorize(mat.NewSymDense(size, form), false) {
		return math.Inf(1), math.Inf(1)
	}
	return eigen.RawValues()[0], parts
}

const (
	// candidates is about how many wave vectors are looked at.
	candidates = 40_000
	// A wave is free if its residual's square is less than this share of its parts'.
	free = 0.03
)

// easiest returns at most count wave vectors that the equations resist least, which is where a residual does the most
// harm. It returns none if the equations carry no waves.
func (s symbol) easiest(count int) (vectors [][]float64) {
	if s.leaves == nil || count <= 0 {
		return nil
	}
	type candidate struct {
		k            []float64
		least, parts float64
	}
	reach := int(math.Pow(2*candidates, 1/float64(len(s.axes))) / 2)
	lattice := combin.Cartesian(slices.Repeat([]int{2*reach + 1}, len(s.axes)))
	// The second half has one of each pair k and -k, and not zero.
	lattice = lattice[len(lattice)/2+1:]
	all := make([]candidate, len(lattice))
	xla.Parallel(len(all), func(i int) {
		c := &all[i]
		for j, n := range lattice[i] {
			if c.k = append(c.k, math.Pi*float64(n-reach)); !s.domain.Axes[s.axes[j]].Periodic {
				c.k[j] /= overhang
			}
		}
		c.least, c.parts = s.resistance(c.k)
	})
	// Free waves go on for ever, so the shorter ones must cost more.
	cost := func(c candidate) float64 { return c.least + free*c.parts + 1e-9*floats.Dot(c.k, c.k) }
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(cost(a), cost(b)) })
	carried := 0
	for _, c := range all[:count] {
		if c.least < free*c.parts {
			carried++
		}
	}
	// Walls and coefficients that vary scatter the free waves into their neighbours.
	for _, c := range all[:min(20*carried, count)] {
		vectors = append(vectors, c.k)
	}
	return vectors
}
