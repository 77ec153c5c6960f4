package patches

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/pde/expr"
)

// ends is what the coefficients say of where a pencil's eigenvalues lie.
type ends struct {
	// No eigenvalue is expected beyond these. One is infinite if the spectrum goes on that way, and low is above high if
	// the equations do not hold the eigenvalue.
	low, high float64
	scale     float64 // About the distance between the first eigenvalues.
	// lows and highs are the least and the greatest μ of each of some ever shorter waves.
	lows, highs []float64
}

// The waves are counted by their halves across the domain, from fewestWaves up by waveRatio.
const fewestWaves, mostWaves, waveRatio = 1.0 / 16, 1 << 20, 4

// waves returns about how many the modes have near some μ, or 0 if that is not known.
func (e ends) waves(mu float64) float64 {
	levels := e.lows
	if mu < e.high && !math.IsInf(e.high, 1) {
		levels = e.highs
	} else if math.IsInf(e.low, -1) || mu < e.low {
		return 0
	}
	height := func(level float64) float64 { return math.Log(math.Abs(level - levels[0])) }
	for i := 2; i < len(levels); i++ {
		if share := (height(mu) - height(levels[i-1])) / (height(levels[i]) - height(levels[i-1])); share <= 1 {
			return fewestWaves * math.Pow(waveRatio, float64(i-1)+share)
		}
	}
	return 0
}

// frozen is the equations of a pencil with their coefficients held at one point.
type frozen struct {
	forms  []*form
	a, b   [][]float64 // By form and leaf.
	fields []int       // Those that the forms hold.
}

// endsOf finds the μ at which waves exp(iξ·x) solve the equations with frozen coefficients, for many points and ξ. By
// Gårding's inequality the least is about a lower bound. A wall that feeds the solution adds a layer exp(αn·x) to them.
func (s *ModeSolver) endsOf(y *system) ends {
	x := make([]float64, y.pattern.Columns)
	points, layers := s.freeze(y, x)
	var lows, highs []float64
	oblique := (&linear{system: y}).oblique()
	floats.Scale(math.Pi/length(oblique), oblique)
	for waves := fewestWaves; waves <= mostWaves; waves *= waveRatio {
		k := make([]complex128, len(oblique))
		for axis, span := range y.whole {
			k[axis] = complex(0, waves*oblique[axis]/span.Width())
		}
		low, high := math.Inf(1), math.Inf(-1)
		for _, f := range points {
			for _, mu := range f.roots(k) {
				low, high = min(low, mu), max(high, mu)
			}
		}
		lows, highs = append(lows, low), append(highs, high)
	}
	e, last := ends{low: slices.Min(append(layers, lows...)), high: slices.Max(append(layers, highs...)), lows: lows, highs: highs}, len(lows)-1
	if lows[last] < 0 && lows[last] < 2*lows[last-1] {
		e.low = math.Inf(-1)
	}
	if highs[last] > 0 && highs[last] > 2*highs[last-1] {
		e.high = math.Inf(1)
	}
	const half = 2 // Half a wave spans the domain.
	if e.scale = max(math.Abs(lows[half]-lows[0]), math.Abs(highs[half]-highs[0])); !(e.scale > 0 && expr.Finite(e.scale)) {
		e.scale = s.balancing(y, x)
	}
	return e
}

// freeze returns the equations at points of each cell, and the μ of the layers that the walls' conditions allow.
func (s *ModeSolver) freeze(y *system, x []float64) (points []frozen, layers []float64) {
	const mostScalars, mostSystems = 2000, 200 // A system takes an eigenvalue problem for each.
	share := max(mostScalars/len(y.cells), 1)
	if len(y.problem.Fields) > 1 {
		share = max(mostSystems/len(y.cells), 1)
	}
	for i := range y.cells {
		c := &y.cells[i]
		at := func(where expr.Points, point int) frozen {
			f, values := frozen{}, y.at(c, &site{points: where.Slice(point, point+1)}, x)
			for _, p := range c.sites[0].parts {
				f.forms, f.a, f.b = append(f.forms, p.form), append(f.a, slices.Concat(p.slopes.Run(values)...)), append(f.b, slices.Concat(s.massSlopes(p.form, values)...))
				for _, l := range p.leaves {
					if !slices.Contains(f.fields, l.field) {
						f.fields = append(f.fields, l.field)
					}
				}
			}
			return f
		}
		n := c.sites[0].points.Len()
		for k := range min(share, n, 64) {
			points = append(points, at(c.sites[0].points, (2*k+1)*n/(2*min(share, n, 64))))
		}
		for _, wall := range c.sites[1:] {
			for _, p := range wall.parts {
				if k := y.layerAt(c, wall, p.form, x); k != nil {
					layers = append(layers, at(wall.points, wall.points.Len()/2).roots(k)...)
				}
			}
		}
	}
	return points, layers
}

// layerAt returns the k of a layer exp(k·x) that meets a Robin condition at the middle of a wall and decays away from it,
// or nil. It is made twice as steep, as it would be in a corner.
func (y *system) layerAt(c *cell, wall *site, f *form, x []float64) (k []complex128) {
	if f.term == nil || wall.points.Normal == nil {
		return nil
	}
	point := wall.points.Slice(wall.points.Len()/2, wall.points.Len()/2+1)
	slopes, value, normal := f.slopes.Run(y.at(c, &site{points: point}, x)), 0.0, 0.0
	for i, l := range f.leaves {
		switch axes := l.orders.Axes(); len(axes) {
		case 0:
			value += slopes[i][0]
		case 1:
			normal += slopes[i][0] * point.Normal[axes[0]][0]
		}
	}
	for axis := 0; axis < len(y.whole) && value*normal < 0; axis++ {
		k = append(k, complex(-2*value/normal*point.Normal[axis][0], 0))
	}
	return k
}

// roots returns the real part of each finite μ for which exp(k·x) is a solution.
func (f frozen) roots(k []complex128) (roots []float64) {
	const infinite = 1e-6 // Rounding leaves about so much of the inverse of a constraint's μ.
	n := len(f.forms)
	if n != len(f.fields) || n == 0 {
		return nil
	}
	// A complex matrix P + iQ acts as the real one [P -Q; Q P].
	a, b := mat.NewDense(2*n, 2*n, nil), mat.NewDense(2*n, 2*n, nil)
	add := func(m *mat.Dense, i, j int, v complex128) {
		v += complex(m.At(i, j), m.At(n+i, j))
		m.Set(i, j, real(v))
		m.Set(n+i, n+j, real(v))
		m.Set(n+i, j, imag(v))
		m.Set(i, n+j, -imag(v))
	}
	for e, form := range f.forms {
		for i, l := range form.leaves {
			wave := complex(1, 0)
			for _, axis := range l.orders.Axes() {
				wave *= k[axis]
			}
			add(a, e, slices.Index(f.fields, l.field), wave*complex(f.a[e][i], 0))
			add(b, e, slices.Index(f.fields, l.field), wave*complex(f.b[e][i], 0))
		}
	}
	inverses := []complex128{complex(b.At(0, 0), b.At(n, 0)) / complex(a.At(0, 0), a.At(n, 0))}
	if n > 1 {
		var quotient mat.Dense
		var eig mat.Eigen
		_ = quotient.Solve(a, b) // Fields of unlike units only make it look singular.
		if !expr.Finite(mat.Norm(&quotient, 1)) || !eig.Factorize(&quotient, mat.EigenNone) {
			return nil
		}
		inverses = eig.Values(nil)
	}
	largest := 0.0
	for _, v := range inverses {
		largest = max(largest, cmplx.Abs(v))
	}
	for _, v := range inverses {
		if mu := -real(1 / v); cmplx.Abs(v) > infinite*largest && expr.Finite(mu) {
			roots = append(roots, mu)
		}
	}
	return roots
}

// balancing returns the least μ at which B moves some form as much as A does, for fields that vary across the domain.
func (s *ModeSolver) balancing(y *system, x []float64) float64 {
	least := math.Inf(1)
	for _, bySite := range byPart(y, x, func(f *form, at expr.Values) float64 {
		return floats.Sum(y.gains(f, f.slopes.Run(at), y.whole, 1)) / floats.Sum(y.gains(f, s.massSlopes(f, at), y.whole, 1))
	}) {
		for _, ratio := range slices.Concat(bySite...) {
			if ratio > 0 {
				least = min(least, ratio)
			}
		}
	}
	if math.IsInf(least, 1) {
		return 1
	}
	return least
}
