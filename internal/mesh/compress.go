package mesh

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/dense"
	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/pde/expr"
)

// moments are functions of size about 1, with their integrals.
type moments struct {
	values    func(expr.Points) [][]float64 // By function and point.
	integrals []float64
	degrees   []int   // math.MaxInt for one that is to be left out.
	rounding  float64 // Of the integrals, as a share of the first.
}

// thinned returns about so many of a rule's points, with weights that give the same integrals of the polynomials up to a
// degree. On a graph along an axis, those are of the other axes, times 1, the height or a component of the normal.
func thinned(points expr.Points, across, enough, degree int) expr.Points {
	if 2*points.Len() <= 3*enough {
		return points
	}
	if across >= 0 {
		enough = min(enough, 800) // Calibration takes time in proportion.
	}
	frame, degrees := frameOf(points), legendre.Index{}
	for axis := range frame {
		if axis != across {
			degrees[axis] = degree
		}
	}
	terms := degrees.Terms()
	factors := func(p expr.Points) (factors [][]float64) {
		if factors = [][]float64{slices.Repeat([]float64{1}, p.Len())}; across >= 0 {
			height := slices.Clone(p.X[across])
			floats.AddConst(-frame[across].At(0.5), height)
			floats.Scale(1/frame[across].Width(), height)
			factors = append(append(factors, height), p.Normal...)
		}
		return factors
	}
	m := moments{values: func(p expr.Points) (rows [][]float64) {
		table := legendre.NewTable(frame, degrees, p)
		for _, factor := range factors(p) {
			own := expr.Zeros(len(terms), p.Len())
			table.Add(func(term int) []float64 { return own[term] }, terms, legendre.Index{}, factor)
			rows = append(rows, own...)
		}
		return rows
	}}
	table := legendre.NewTable(frame, degrees, points)
	for k, factor := range factors(points) {
		m.integrals = append(m.integrals, table.Moments(terms, floats.MulTo(make([]float64, len(factor)), factor, points.Weight))...)
		for _, term := range terms {
			if m.degrees = append(m.degrees, term.Sum()+min(k, 1)); k > 0 && term.Sum() == degree {
				m.degrees[len(m.degrees)-1] = math.MaxInt
			}
		}
	}
	return compressed(points, enough, m)
}

// frameOf returns the bounds of some points, with a width along every axis.
func frameOf(points expr.Points) (frame expr.Box) {
	for _, column := range points.X {
		s := expr.Span{Low: floats.Min(column), High: floats.Max(column)}
		margin := 1e-8*max(-s.Low, s.High) + 1e-100
		frame = append(frame, expr.Span{Low: s.Low - margin, High: s.High + margin})
	}
	return frame
}

// compressed returns at least about so many of a rule's points, with positive weights that give some moments. Where even
// all of them cannot, it gives up those of the highest degrees.
func compressed(points expr.Points, enough int, m moments) expr.Points {
	degree := slices.Max(slices.DeleteFunc(slices.Clone(m.degrees), func(d int) bool { return d == math.MaxInt }))
	for n := enough; 3*n < 2*points.Len(); n *= 2 {
		if rule, met := calibrated(stratified(points, n), m, degree); met {
			return rule
		}
	}
	for ; degree >= 0; degree-- {
		if rule, met := calibrated(points, m, degree); met {
			return rule
		}
	}
	return points
}

// stratified returns one point, drawn by weight, of each cell of a grid that is just fine enough to give so many. Each has
// its cell's weight. The cells crowd towards the ends, as Gauss points do.
func stratified(points expr.Points, enough int) expr.Points {
	const finest = 1 << 12
	angles := expr.Zeros(len(points.X), points.Len())
	for axis, s := range frameOf(points) {
		for i, x := range points.X[axis] {
			angles[axis][i] = math.Acos(min(max((2*x-s.Low-s.High)/s.Width(), -1), 1)) / math.Pi
		}
	}
	for n := math.Pow(float64(enough), 1/float64(len(angles))); ; {
		var chosen []int
		var weights []float64
		cells, random := make(map[int]int, 2*enough), rand.New(rand.NewPCG(1, 2))
		for i, weight := range points.Weight {
			key := 0
			for _, angle := range angles {
				key = key*2*finest + int(angle[i]*math.Round(n))
			}
			if k, known := cells[key]; !known {
				cells[key], chosen, weights = len(chosen), append(chosen, i), append(weights, weight)
			} else if weights[k] += weight; random.Float64()*weights[k] < weight {
				chosen[k] = i
			}
		}
		if 10*len(chosen) >= 9*enough || n >= finest {
			rule := points.Take(chosen)
			rule.Weight = weights
			return rule
		}
		n = min(finest, max(n+1, n*math.Pow(float64(enough)/float64(len(chosen)), 1/float64(len(angles)))))
	}
}

// calibrated changes a rule's weights as little as it can, so that it gives the moments up to a degree. It drops the
// points whose weights would be negative, and says whether it has succeeded.
func calibrated(points expr.Points, m moments, degree int) (_ expr.Points, met bool) {
	const rounds, dependent, tolerance = 4, 1e-10, 1e-9
	var order []int
	for k, own := range m.degrees {
		if own <= degree {
			order = append(order, k)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(m.degrees[a], m.degrees[b]) })
	for range rounds {
		values, total := m.values(points), floats.Sum(points.Weight)
		worst := func(weights []float64) (miss float64) {
			for _, k := range order {
				miss = max(miss, math.Abs(m.integrals[k]-dense.Dot(values[k], weights))/total)
			}
			return miss
		}
		if worst(points.Weight) < 1e-14+m.rounding {
			return points, true
		}
		roots := make([]float64, points.Len())
		for i, w := range points.Weight {
			roots[i] = math.Sqrt(w)
		}
		// By Gram and Schmidt's process, each function is met without undoing the earlier ones.
		var basis [][]float64
		weights := slices.Clone(points.Weight)
		for _, k := range order {
			v := floats.MulTo(make([]float64, len(roots)), values[k], roots)
			for range 2 {
				for _, b := range basis {
					dense.AddScaled(v, -dense.Dot(v, b), b)
				}
			}
			if length := math.Sqrt(dense.Dot(v, v)); length > dependent*math.Sqrt(total) {
				floats.Scale(1/length, v)
				basis = append(basis, v)
				if miss := m.integrals[k] - dense.Dot(values[k], weights); math.Abs(miss) > (1e-15+m.rounding)*total {
					dense.AddScaled(weights, miss/length, floats.MulTo(make([]float64, len(v)), v, roots))
				}
			}
		}
		positive, count := make([]bool, len(weights)), 0
		for i, w := range weights {
			if positive[i] = w > 0; positive[i] {
				count++
			}
		}
		if count == len(weights) {
			points.Weight = weights
			return points, worst(weights) < tolerance+2*m.rounding
		} else if 4*count < 3*len(weights) {
			break
		}
		points = points.Keep(positive)
	}
	return points, false
}
