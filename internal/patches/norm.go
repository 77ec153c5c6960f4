package patches

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/legendre"
)

// norm measures a change of the columns by what it does to the fields: the root mean square over the domain of each,
// relative to its size, together with each unknown's relative change.
type norm struct {
	*system
	means, sizes []float64   // By field.
	factors      [][]float64 // By cell and field.
	units        []float64   // The unknowns' sizes.
}

// values returns a vector whose length is the root mean square over a cell's box of a polynomial on the cell.
func (c *cell) values(field int, coefficients []float64) []float64 {
	if c.Whole {
		return slices.Clone(coefficients)
	}
	values := legendre.NewTable(c.Frame, c.Degrees, c.Inside).Evaluate(c.terms[field], coefficients, legendre.Index{})
	floats.Mul(values, c.roots)
	return values
}

// moments is the transpose of values.
func (c *cell) moments(field int, values []float64) []float64 {
	if c.Whole {
		return slices.Clone(values)
	}
	weighted := floats.MulTo(make([]float64, len(values)), values, c.roots)
	return legendre.NewTable(c.Frame, c.Degrees, c.Inside).Moments(c.terms[field], weighted)
}

// spread returns a field's mean on a cell, its variance there, and the share of the box that the cell fills.
func (c *cell) spread(x []float64, field int) (mean, variance, share float64) {
	coefficients := slices.Clone(c.of(x, field))
	mean, coefficients[0], share = coefficients[0], 0, floats.Sum(c.Inside.Weight)
	values := c.values(field, coefficients)
	if !c.Whole {
		rest := floats.Dot(values, c.roots) / share
		floats.AddScaled(values, -rest, c.roots)
		mean += rest
	}
	return mean, floats.Dot(values, values) / share, share
}

// newNorm returns the norm in which each field's size is its standard deviation.
func (l *linear) newNorm() *norm {
	y, x := l.system, l.x
	fields := len(y.problem.Fields)
	n := &norm{system: y, means: make([]float64, fields), sizes: make([]float64, fields), factors: make([][]float64, len(y.cells))}
	reach := 0.0
	for field, prior := range y.prior {
		means, variances, volumes := make([]float64, len(y.cells)), make([]float64, len(y.cells)), make([]float64, len(y.cells))
		y.pattern.Each(func(i int) {
			means[i], variances[i], volumes[i] = y.cells[i].spread(x, field)
			volumes[i] *= y.cells[i].shares[field]
		})
		y.leaveOutWaiting(volumes)
		n.means[field] = floats.Dot(means, volumes)
		for i, mean := range means {
			variances[i] += (mean - n.means[field]) * (mean - n.means[field])
		}
		n.sizes[field] = math.Sqrt(floats.Dot(variances, volumes))
		reach = max(reach, math.Hypot(n.sizes[field], n.means[field]-y.guess.values[field])/prior.Scale)
	}
	// A field that is all but constant has a floor to its size, from the equation that feels it least. That may be far too
	// high, so one that clearly varies takes it from the equation that feels it most.
	own, gains := slices.Clone(n.sizes), l.gainsByEquation()
	size := func(field int, felt []float64) float64 {
		if reach < flat {
			return y.prior[field].Scale
		}
		return max(own[field], estimate.MinVariation*min(reach*y.prior[field].Scale, mostPrior*felt[field]))
	}
	least := felt(gains, own, slices.Max)
	for field := range own {
		n.sizes[field] = size(field, least)
	}
	most := felt(gains, n.sizes, slices.Min)
	for field := range own {
		if own[field] > clearVariation*n.sizes[field] {
			n.sizes[field] = min(n.sizes[field], size(field, most))
		}
	}
	n.sizes = l.withIntegrals(n.sizes)
	for k, u := range y.guess.unknowns {
		n.units = append(n.units, max(math.Abs(x[y.firstUnknown()+k]), estimate.MinVariation*u.Scale))
	}
	return n
}

// gainsByEquation returns how far each equation moves if each field varies by 1 across the domain.
func (l *linear) gainsByEquation() map[*form][]float64 {
	gains := map[*form][]float64{}
	for i, c := range l.cells {
		for k, equation := range c.equations {
			if gains[equation] == nil {
				gains[equation] = make([]float64, len(l.problem.Fields))
			}
			floats.AddScaled(gains[equation], c.volume, l.gains(equation, l.slopes[i][0][k], l.whole, 1))
		}
	}
	return gains
}

// felt returns the size at which each field would count as much in an equation as the others do at these sizes. It
// chooses among the equations, and is infinite for a field that shares none.
func felt(byEquation map[*form][]float64, sizes []float64, choose func([]float64) float64) []float64 {
	felt := slices.Repeat([]float64{math.Inf(1)}, len(sizes))
	for field := range sizes {
		var found []float64
		for _, gains := range byEquation {
			others := floats.Dot(gains[:field], sizes[:field]) + floats.Dot(gains[field+1:], sizes[field+1:])
			if others > 1e-9*gains[field]*sizes[field] && gains[field] > 0 {
				found = append(found, others/gains[field])
			}
		}
		if found != nil {
			felt[field] = choose(found)
		}
	}
	return felt
}

// discount completes the norm. Where a field's local size and its value are both far above its size, an error counts
// relative to them: the pressure at a lid's corner has no finite mean square, and neither has its error.
func (n *norm) discount(x []float64, local [][]float64) {
	const usual = 3 // Standard deviations.
	n.pattern.Each(func(i int) {
		c := &n.cells[i]
		for field, size := range n.sizes {
			if local[i][field] > size {
				mean, variance, _ := c.spread(x, field)
				size = max(size, min(local[i][field], math.Hypot(mean-n.means[field], math.Sqrt(variance))/usual))
			}
			n.factors[i] = append(n.factors[i], math.Sqrt(c.shares[field])/size)
		}
	})
}

// rounding returns the error that the fields' own last bits leave.
func (n *norm) rounding() (largest float64) {
	for field, size := range n.sizes {
		largest = max(largest, 0x1p-51*(1+math.Abs(n.means[field])/size))
	}
	return largest
}

// gram returns Bv, where vᵀBv is the square of the norm.
func (n *norm) gram(v []float64) []float64 {
	product := make([]float64, len(v))
	n.pattern.Each(func(i int) {
		c := &n.cells[i]
		for field, factor := range n.factors[i] {
			floats.ScaleTo(c.of(product, field), factor*factor, c.moments(field, c.values(field, c.of(v, field))))
		}
	})
	for k, unit := range n.units {
		product[n.firstUnknown()+k] = v[n.firstUnknown()+k] / (unit * unit)
	}
	return product
}

// byCell returns the norm of each field's part of v on each cell.
func (n *norm) byCell(v []float64) [][]float64 {
	norms := make([][]float64, len(n.cells))
	n.pattern.Each(func(i int) {
		for field, factor := range n.factors[i] {
			norms[i] = append(norms[i], factor*length(n.cells[i].values(field, n.cells[i].of(v, field))))
		}
	})
	return norms
}

// byField returns the norm of each field's part of v.
func (n *norm) byField(v []float64) []float64 {
	norms := make([]float64, len(n.sizes))
	for _, own := range n.byCell(v) {
		for field, part := range own {
			norms[field] = math.Hypot(norms[field], part)
		}
	}
	return norms
}

func (n *norm) of(v []float64) float64 {
	total := length(n.byField(v))
	for k, unit := range n.units {
		total = math.Hypot(total, v[n.firstUnknown()+k]/unit)
	}
	return total
}
