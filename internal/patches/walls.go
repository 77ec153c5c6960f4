package patches

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/pde/expr"
)

// lackingWall describes the largest part of the boundary that has too few conditions, if any has. In one
// coordinate of space it also says whether that has some.
//
// Each solution exp(iξ·x + λn·x) of the equations that is short along a wall and decays away from it needs a condition
// there (Lopatinski). One that lacks it is free, and coarse or graded patches may be unable to show that.
func (l *linear) lackingWall() (fault string, loose bool) {
	most := 0
	for _, orders := range ordersOf(l.problem) {
		most += slices.Max(orders[:])
	}
	if len(l.whole) == 1 && l.instant == nil || len(l.equations) != len(l.problem.Fields) || slices.ContainsFunc(l.places, func(p place) bool { return p.fills }) ||
		slices.ContainsFunc(l.problem.Fields, func(f expr.Field) bool { return len(f.Axes) < len(l.whole) }) {
		return "", false
	}
	largest := leastWall
	for i := range l.cells {
		c := &l.cells[i]
		for _, surface := range c.Boundary {
			middle, given := surface.Len()/2, 0
			measure := floats.Sum(surface.Weight) * l.side(c.Box, surface.Axis)
			for t, place := range l.places {
				if place.holds(l.problem.Domain, surface.Points)[middle] {
					given += l.inForce(t)
				}
			}
			if measure <= largest || len(l.whole) > 1 && given >= (most+1)/2 {
				continue
			}
			if needed := l.needed(i, surface, middle); given < needed {
				largest, loose = measure, given > 0 && len(l.whole) == 1
				fault = fmt.Sprintf("%s has %d of the %d conditions that the equations need there", l.name(surface, middle), given, needed)
			}
		}
	}
	return fault, loose
}

// name describes a surface by one of its points.
func (l *linear) name(surface mesh.Surface, point int) string {
	d, at := l.problem.Domain, surface.X[surface.Axis][point]
	if !surface.Flat {
		return "the boundary near " + d.Describe(surface.Points, point)
	}
	side := "the side " + d.Axes[surface.Axis].Equals(at, 6)
	if len(d.Axes) > 1 {
		side += ", near " + d.Locate(surface.At(point), slices.Delete(appendRange(nil, 0, len(d.Axes)), surface.Axis, surface.Axis+1)) + ","
	}
	return side
}

// inForce returns how many of a term's residuals hold.
func (l *linear) inForce(term int) int {
	if l.instant != nil && l.instant.Idle[term] {
		return 0
	}
	return len(l.forms[term])
}

// needed returns how many conditions a point of a cell's boundary needs. It is 0 where an equation degenerates, as on an
// axis of symmetry. A layer far thinner than shortWave moves the solution too little to count.
func (l *linear) needed(cell int, surface mesh.Surface, point int) int {
	c := &l.cells[cell]
	at := l.at(c, &site{points: surface.Slice(point, point+1)}, l.x)
	var slopes [][][]float64
	for e, equation := range l.equations {
		slopes = append(slopes, l.slopesOf(equation, at))
		for k, leaf := range equation.leaves {
			inside := length(l.slopes[cell][0][e][k]) / math.Sqrt(float64(c.Collocation.Len()))
			if here := math.Abs(slopes[e][k][0]); !(here < inside/degenerate) && here != 0 || leaf.orders.Sum() > 1 && here < degenerate*inside {
				return 0
			}
		}
	}
	// In units of the domain's box: the normal, and a tangent that favours no axis.
	normal, tangent := make([]float64, len(l.whole)), []float64{1, math.Sqrt2, math.E}[:len(l.whole)]
	for axis, s := range l.whole {
		normal[axis] = surface.Normal[axis][point] * s.Width()
	}
	floats.Scale(1/length(normal), normal)
	orthonormalise(tangent, [][]float64{normal})
	decaying := func(tangent []float64, wavenumber, radius float64) int {
		return zerosToTheRight(radius, func(lambda complex128) complex128 {
			symbol := make([][]complex128, len(l.equations))
			for e, equation := range l.equations {
				symbol[e] = make([]complex128, len(symbol))
				for k, leaf := range equation.leaves {
					entry := complex(slopes[e][k][0], 0)
					for _, axis := range leaf.orders.Axes() {
						entry *= complex(wavenumber/l.whole[axis].Width(), 0) * (complex(0, tangent[axis]) + lambda*complex(normal[axis], 0))
					}
					symbol[e][leaf.field] += entry
				}
			}
			return phaseOfDeterminant(symbol)
		})
	}
	needed := 0
	if len(l.whole) > 1 {
		felt := max(decaying(tangent, shortWave, steepest), decaying(tangent, shortWave/10, steepest))
		needed = min(felt, decaying(tangent, shortestWave, shortestWave*shortestWave))
	}
	if l.instant != nil { // Time takes the place of the wall's own directions.
		needed = max(needed, decaying(make([]float64, len(tangent)), longWave, steepest))
	}
	return needed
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
