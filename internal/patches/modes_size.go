package patches

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/eigen"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// totals returns, by expression and vector, its integral over the domain, or its value at the one point of a term.
func (y *system) totals(t *pde.Term, vectors eigen.Block, es ...*expr.Expr) [][]float64 {
	sites, volume := make([]site, len(y.cells)), 0.0
	if t != nil && !t.Integral {
		point := y.problem.Sample(t, 1, 0)
		point.Weight = []float64{1}
		for i, found := range y.patches.Locate(point) {
			sites[i].points = point.Take(found)
		}
	} else {
		for i, c := range y.cells {
			sites[i].points = c.Inside
			sites[i].points.Weight = c.volumes()
			volume += floats.Sum(sites[i].points.Weight)
		}
	}
	program, sums := expr.Compile(es...), expr.Zeros(len(es), vectors.Rows)
	xla.Parallel(vectors.Rows, func(k int) {
		for i, s := range sites {
			if s.points.Len() == 0 {
				continue
			}
			s.points.Measured = expr.Zeros(1, s.points.Len())
			floats.AddConst(1/volume, s.points.Measured[0])
			for e, values := range program.Run(y.at(&y.cells[i], &s, vectors.Row(k))) {
				sums[e][k] += floats.Dot(values, s.points.Weight)
			}
		}
	})
	return sums
}

// factors returns what each mode must be multiplied by to meet the condition of size, or NaN if nothing would do.
func (s *ModeSolver) factors(y *system, vectors eigen.Block) (factors []float64) {
	size := s.pencil.Size
	sums := y.totals(size.Term, vectors, s.problem.Partials(size.Part)[0], size.Rest)
	for k, part := range sums[0] {
		ratio := -sums[1][k] / part
		if factors = append(factors, math.Pow(ratio, 1/size.Degree)); ratio < 0 && math.Mod(size.Degree, 2) == 1 {
			factors[k] = -math.Pow(-ratio, 1/size.Degree)
		}
	}
	return factors
}

// resize makes modes meet the condition of size. Without one, or if they cannot meet it, the integral of the sum of
// the squares of their fields is 1. Where the sign is free, they are positive towards the lower ends of the axes.
func (s *ModeSolver) resize(y *system, vectors eigen.Block) {
	oblique, fields := (&linear{system: y}).oblique(), appendRange(nil, 0, len(s.problem.Declared()))
	fading := expr.Call("exp", expr.SumOver(appendRange(nil, 0, len(y.whole)), func(axis int) *expr.Expr {
		return expr.Mul(expr.Number(-oblique[axis]/y.whole[axis].Width()), expr.Sub(expr.Coordinate(axis), expr.Number(y.whole[axis].Low)))
	}))
	sums := y.totals(nil, vectors, s.pencil.Squares,
		expr.SumOver(fields, func(f int) *expr.Expr {
			return expr.Mul(expr.Div(fading, expr.Number(float64(1+f))), expr.FieldValue(f, ""))
		}))
	for k := range vectors.Rows {
		floats.Scale(math.Copysign(1/math.Sqrt(sums[0][k]), sums[1][k]), vectors.Row(k))
	}
	if s.pencil.Size != nil {
		factors := s.factors(y, vectors)
		for k, possible := range attainable(factors) {
			if possible {
				floats.Scale(factors[k], vectors.Row(k))
			}
		}
	}
}

// attainable says which factors are not so large that a mode has met its size only by its error.
func attainable(factors []float64) (possible []bool) {
	const vanishing = 1e-3
	least := math.Inf(1)
	for _, factor := range factors {
		if !math.IsNaN(factor) {
			least = min(least, math.Abs(factor))
		}
	}
	for _, factor := range factors {
		possible = append(possible, vanishing*math.Abs(factor) < least)
	}
	return possible
}

// sampled returns a vector whose length is the root mean square of some fields.
func (y *system) sampled(x []float64) (values []float64) {
	for i := range y.cells {
		c := &y.cells[i]
		for _, field := range c.fields() {
			own := c.values(field, c.of(x, field))
			floats.Scale(math.Sqrt(c.volume), own)
			values = append(values, own...)
		}
	}
	return values
}

// dropTurned leaves half of the wanted modes of complex fields, none of which is a complex combination of the others.
func (y *system) dropTurned(found []mode) {
	const independent = 0.1
	var basis [][]float64
	for k, m := range found {
		if !m.wanted {
			continue
		}
		turned := make([]float64, len(m.Coefficients))
		for _, c := range y.cells {
			for field := range c.terms {
				floats.ScaleTo(c.of(turned, field), float64(2*(field%2)-1), c.of(m.Coefficients, field^1))
			}
		}
		own, other := y.sampled(m.Coefficients), y.sampled(turned)
		before := length(own)
		if found[k].wanted = orthonormalise(own, basis) > independent*before; found[k].wanted {
			basis = append(basis, own)
			orthonormalise(other, basis)
			basis = append(basis, other)
		}
	}
}
