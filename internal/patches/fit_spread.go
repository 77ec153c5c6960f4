package patches

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/dense"
	"github.com/gopinn/gopinn/internal/fit"
	"github.com/gopinn/gopinn/pde/expr"
)

// spread is the directions in which the equations leave a fit free.
type spread struct {
	*linear
	basis   []direction // Their rows are orthonormal.
	samples []direction // Stand for the rest, if there are too many: their outer products have about the right sum.
	free    []bool      // By unknown: the data do not see it.

	columns []fit.Column
	noise   []float64 // By column.
	excess  []float64 // By row: its standard deviation over that which its weight assumes, or 0 for a hard one.
}

// spread finds the directions: those of the unknowns, and then those that random soft rows move the fields in, such as a
// missing initial value. The rows r tell the noise. The random ones have that of an earlier spread, if one is given.
func (p *reduced) spread(r []float64, draws int, earlier *spread) *spread {
	s, blocks := &spread{linear: p.linear}, p.softBlocks()
	if p.moves != nil {
		var changes [][]float64
		changes, s.free = p.Directions()
		for _, z := range changes {
			s.extend(p.sum(z, p.moves), 0)
		}
	}
	rng, unknowns := rand.New(rand.NewPCG(0, 0)), len(s.basis)
	for misses := 0; misses < 2; {
		if len(s.samples) == draws {
			s.basis = s.basis[:unknowns]
			break
		}
		w := make([]float64, len(r))
		for _, b := range blocks {
			for j, rows := 0, p.rowsOf(w, b.part); j < len(rows); j++ {
				rows[j] = rng.NormFloat64() / math.Sqrt(float64(draws))
			}
		}
		if earlier != nil {
			floats.Mul(w, earlier.excess)
		}
		sample := p.cancel(w)
		if s.samples = append(s.samples, sample); slices.Max(p.fitting.Roughness) == 0 && !s.extend(sample, 0.5) {
			if misses++; misses == 2 {
				s.samples = nil
			}
		}
	}
	s.columns = s.measure(r, blocks)
	s.noise, s.excess = fit.Noise(s.columns), make([]float64, len(r))
	var byRow [][]float64
	for k, c := range s.columns {
		byRow = append(byRow, c.NoiseByRow(s.noise[k]))
	}
	for _, b := range blocks {
		rows := p.rowsOf(s.excess, b.part)
		if floats.AddConst(1, rows); b.column >= 0 && !math.IsNaN(s.noise[b.column]) {
			floats.ScaleTo(rows, 1/p.fitting.Noise[b.column], byRow[b.column][:len(rows)])
			byRow[b.column] = byRow[b.column][len(rows):]
		}
	}
	return s
}

// extend adds to the basis what is new in a direction and does not bend the equations, if the soft rows have more than
// some share of that.
func (s *spread) extend(d direction, share float64) bool {
	d = s.sum([]float64{1}, []direction{d})
	for range 2 {
		d.add(1, s.cancel(s.hard(d.r)))
		for _, b := range s.basis {
			d.add(-dense.Dot(d.r, b.r), b)
		}
	}
	all := length(d.r)
	if all < rounding || share > 0 && length(s.hard(d.r)) > (1-share)*all {
		return false
	}
	s.basis = append(s.basis, s.sum([]float64{1 / all}, []direction{d}))
	return true
}

// measure returns the measured columns beside the model that has the rows r.
func (s *spread) measure(r []float64, blocks []soft) (columns []fit.Column) {
	for k, t := range s.fitting.columns {
		c := fit.Column{Term: &s.problem.Terms[t]}
		var points []expr.Points
		for _, b := range blocks {
			if b.column != k {
				continue
			}
			points, c.Misfit = append(points, b.site.points), append(c.Misfit, s.rowsOf(r, b.part)...)
			for _, d := range slices.Concat(s.basis, s.samples) {
				c.Used += dense.Dot(s.rowsOf(d.r, b.part), s.rowsOf(d.r, b.part))
			}
		}
		floats.Scale(s.fitting.Noise[k]/s.deviation, c.Misfit)
		c.Points = expr.Join(points...)
		columns = append(columns, c)
	}
	return columns
}

// deviations returns those of a models.Fit. They allow for weights that are not quite the noise's.
func (s *spread) deviations() (deviations [][]float64) {
	if slices.ContainsFunc(s.noise, math.IsNaN) {
		return [][]float64{slices.Repeat([]float64{math.NaN()}, len(s.x))}
	}
	if n := len(s.basis); n > 0 {
		variance := mat.NewSymDense(n, nil)
		for i, d := range s.basis {
			weighed := floats.MulTo(make([]float64, len(d.r)), d.r, s.excess)
			floats.Mul(weighed, s.excess)
			for j, other := range s.basis[:i+1] {
				variance.SetSym(j, i, dense.Dot(weighed, other.r))
			}
		}
		var eigen mat.EigenSym
		var vectors mat.Dense
		if !eigen.Factorize(variance, true) {
			return [][]float64{slices.Repeat([]float64{math.NaN()}, len(s.x))}
		}
		eigen.VectorsTo(&vectors)
		for k, value := range eigen.Values(nil) {
			x := s.sum(mat.Col(nil, k, &vectors), s.basis).x
			deviations = append(deviations, floats.ScaleTo(x, s.deviation*math.Sqrt(max(value, 0)), x))
		}
	}
	for _, d := range s.samples {
		deviations = append(deviations, floats.ScaleTo(make([]float64, len(d.x)), s.deviation, d.x))
	}
	return deviations
}
