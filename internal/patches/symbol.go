package patches

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
)

// symbol is the equations with their coefficients frozen at one point.
type symbol struct {
	*linear
	*zone
	slopes [][][]float64 // By equation and leaf.
}

func (l *linear) symbolAt(c *cell, point expr.Points) symbol {
	s, at := symbol{linear: l, zone: c.zone}, l.at(c, &site{points: point}, l.x)
	for _, equation := range c.equations {
		s.slopes = append(s.slopes, equation.slopes.Run(at))
	}
	return s
}

// phase returns that of its determinant for exp(k·x + σt), with k in units of the domain's box.
func (s symbol) phase(k func(axis int) complex128, sigma complex128) complex128 {
	matrix, fields := make([][]complex128, len(s.equations)), s.fields()
	for e, equation := range s.equations {
		matrix[e] = make([]complex128, len(matrix))
		for i, leaf := range equation.leaves {
			entry := complex(s.slopes[e][i][0], 0)
			for _, axis := range leaf.orders.Axes() {
				entry *= k(axis) / complex(s.whole[axis].Width(), 0)
			}
			if leaf.rate > 0 {
				entry *= sigma
			}
			if s.has[leaf.field] {
				matrix[e][slices.Index(fields, leaf.field)] += entry
			}
		}
	}
	return phaseOfDeterminant(matrix)
}

// order returns the equations' along an axis: how many solutions exp(λx) they have that vary in no other way.
func (s symbol) order(along int) int {
	return zerosToTheRight(shortestWave*shortestWave, func(lambda complex128) complex128 {
		return s.phase(func(axis int) complex128 {
			if axis == along {
				return lambda - shortestWave
			}
			return 0
		}, 0)
	})
}

// oblique returns a direction that favours no axis.
func (l *linear) oblique() []float64 { return []float64{1, math.Sqrt2, math.E}[:len(l.whole)] }

// square says that the symbol is.
func (l *linear) square() bool {
	return !slices.ContainsFunc(l.cells, func(c cell) bool { return len(c.equations) != len(c.fields()) }) &&
		!slices.ContainsFunc(l.problem.Fields, func(f expr.Field) bool { return len(f.Axes) < len(l.whole) })
}

// illPosed says that in most of the domain the shortest waves grow without bound, as in heat run backwards (Hadamard).
func (l *linear) illPosed() bool {
	const (
		samples, wavenumber = 5, 1e12
		slowest, span       = 1e9, 1e60 // The rates that count, in units of Instant.Slowest.
		wedge               = 0.8       // The share of the half-plane that counts. Waves that only travel lie on its edge.
	)
	growing, direction := 0, l.oblique()
	for i := 0; i < samples && l.square(); i++ {
		c := &l.cells[i*len(l.cells)/samples]
		middle := (2*i + 1) * c.Collocation.Len() / (2 * samples)
		s := l.symbolAt(c, c.Collocation.Slice(middle, middle+1))
		growing += min(zerosToTheRight(span, func(z complex128) complex128 {
			return s.phase(func(axis int) complex128 { return complex(0, wavenumber*direction[axis]) }, complex(slowest*l.instant.Slowest, 0)*cmplx.Pow(z, wedge))
		}), 1)
	}
	return growing == samples
}

// zerosToTheRight counts a polynomial's zeros with a real part above 0.05 and a modulus below a radius, by how often its
// phase winds along the edge of that region.
func zerosToTheRight(radius float64, f func(complex128) complex128) int {
	const edge, perDecade = 0.05, 60
	points := int(perDecade * math.Log10(radius/edge))
	var path []complex128
	for i := range points {
		path = append(path, complex(edge, edge*math.Sinh(math.Asinh(radius/edge)*(1-2*float64(i)/float64(points)))))
	}
	for i := range points {
		path = append(path, edge+cmplx.Rect(radius, math.Pi*(float64(i)/float64(points)-0.5)))
	}
	turned, last := 0.0, f(path[len(path)-1])
	for _, z := range path {
		value := f(z)
		turned, last = turned+cmplx.Phase(value/last), value
	}
	if math.IsNaN(turned) {
		return 0
	}
	return int(math.Round(turned / (2 * math.Pi)))
}

// phaseOfDeterminant returns a square matrix's determinant over its modulus, by Gaussian elimination in place.
func phaseOfDeterminant(a [][]complex128) complex128 {
	phase := complex(1, 0)
	for j := range a {
		for i := j + 1; i < len(a); i++ {
			if cmplx.Abs(a[i][j]) > cmplx.Abs(a[j][j]) {
				a[i], a[j], phase = a[j], a[i], -phase
			}
		}
		phase *= a[j][j] / complex(cmplx.Abs(a[j][j]), 0)
		for _, row := range a[j+1:] {
			factor := row[j] / a[j][j]
			for k := j; k < len(a); k++ {
				row[k] -= factor * a[j][k]
			}
		}
	}
	return phase
}
