package patches

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/pde/expr"
)

// walls visits the middle of each part of the boundary, with its share of a side of the domain and the number of its
// conditions. It visits none where they cannot be counted.
func (l *linear) walls(visit func(w wall)) {
	if !l.square() || slices.ContainsFunc(l.places, func(p place) bool { return p.fills }) {
		return
	}
	for i := range l.cells {
		for _, surface := range l.cells[i].Boundary {
			visit(l.wallOf(i, surface))
		}
	}
}

func (y *system) wallOf(cell int, surface mesh.Surface) wall {
	c := &y.cells[cell]
	w := wall{cell: cell, Surface: surface, point: surface.Len() / 2, measure: floats.Sum(surface.Weight) * y.side(c.Box, surface.Axis)}
	for t, place := range y.places {
		if place.holds(y.problem.Domain, surface.Points, true)[w.point] {
			w.given += y.inForce(c, t)
		}
	}
	return w
}

// wall is a point of a cell's boundary.
type wall struct {
	mesh.Surface
	cell, point, given int
	measure            float64
}

// lackingWall describes the largest part of the boundary that has too few conditions, if any has. In one coordinate of
// space it also says whether that has some.
//
// Each solution exp(iξ·x + λn·x) of the equations that is short along a wall and decays away from it needs a condition
// there (Lopatinski). One that lacks it is free, and coarse or graded patches may be unable to show that.
func (l *linear) lackingWall() (fault string, partly bool) {
	if len(l.whole) == 1 && l.instant == nil {
		return l.lackingEnd(), false
	}
	most, largest := 0, leastWall
	for _, orders := range ordersOf(l.problem) {
		most += slices.Max(orders[:])
	}
	l.walls(func(w wall) {
		if w.measure <= largest || len(l.whole) > 1 && w.given >= max(most/2, 1) || w.given == 0 && len(l.bare) > 0 {
			return
		}
		if needed, _ := l.needed(w); w.given < needed {
			largest, partly = w.measure, w.given > 0 && len(l.whole) == 1
			fault = l.lack(w, needed)
		}
	})
	if fault == "" {
		fault = l.lackingJoint()
	}
	return fault, partly
}

// lackingJoint describes a face between two zones that has too few conditions for both of its sides, if any has.
func (l *linear) lackingJoint() (fault string) {
	counted := map[[2]*zone]int{} // The fewest conditions that have proved enough.
	for _, b := range l.borders {
		zones := [2]*zone{l.cells[b.Cells[0]].zone, l.cells[b.Cells[1]].zone}
		near := wall{cell: b.Cells[0], Surface: b.Surface, point: b.Len() / 2, given: b.given}
		if enough, known := counted[zones]; known && b.given >= enough || !l.square() || floats.Sum(b.Weight)*l.side(l.cells[near.cell].Box, b.Axis) < leastWall {
			continue
		}
		far := near
		far.cell, far.Points = b.Cells[1], expr.Join(b.Points)
		floats.AddConst(b.Shift, far.X[b.Axis])
		for _, normal := range far.Normal {
			floats.Scale(-1, normal)
		}
		here, _ := l.needed(near)
		if there, _ := l.needed(far); b.given < here+there {
			return fmt.Sprintf("the surface between two regions near %s has %d of the %d conditions that the equations need there",
				l.problem.Domain.Describe(b.Points, near.point), b.given, here+there)
		}
		counted[zones] = b.given
	}
	return ""
}

// countEnds returns the two ends of a lone coordinate or of the time, how many conditions they have in all, and the
// equations' order along it. That is 0 if there are no such ends, or if something else counts as a condition.
func (l *linear) countEnds() (ends []wall, given, order int) {
	axis := l.problem.Domain.Time()
	if len(l.whole) == 1 {
		axis = 0
	}
	for t, term := range l.problem.Terms {
		if l.borders != nil || term.Integral || l.places[t].points.Len() > 0 {
			return nil, 0, 0
		}
	}
	var all []wall
	l.walls(func(w wall) {
		if w.Axis == axis && (w.Flat || len(l.whole) == 1) {
			all = append(all, w)
		}
	})
	if len(all) < 2 || len(l.whole) == 1 && len(all) > 2 {
		return nil, 0, 0
	}
	outwards := func(a, b wall) int { return cmp.Compare(a.Normal[axis][a.point], b.Normal[axis][b.point]) }
	ends, order = []wall{slices.MinFunc(all, outwards), slices.MaxFunc(all, outwards)}, math.MaxInt
	for _, w := range ends {
		s := l.symbolAt(&l.cells[w.cell], w.Slice(w.point, w.point+1))
		if given, order = given+w.given, min(order, s.order(axis)); l.degenerates(w, s) { // Regularity there is a condition too.
			order = 0
		}
	}
	return ends, given, order
}

// lackingEnd is lackingWall for ordinary equations, whose conditions may be anywhere. An end lacks one only if it has a
// free layer, and the conditions are fewer in all than the equations' order.
func (l *linear) lackingEnd() (fault string) {
	ends, given, order := l.countEnds()
	for _, w := range ends {
		if layers, _ := l.needed(w); given < order && w.given < layers {
			fault = l.lack(w, layers)
		}
	}
	return fault
}

// poorerEnd describes the end that has fewer conditions, if both together have too few.
func (l *linear) poorerEnd() string {
	ends, given, order := l.countEnds()
	if given >= order {
		return ""
	}
	w := slices.MinFunc(ends, func(a, b wall) int { return a.given - b.given })
	return fmt.Sprintf("the equations have %d of the %d conditions that they need, and %s has only %d", given, order, l.name(w), w.given)
}

func (l *linear) lack(w wall, needed int) string {
	return fmt.Sprintf("%s has %d of the %d conditions that the equations need there", l.name(w), w.given, needed)
}

// surplusWall describes the largest part of the boundary that has more conditions than the equations can take, if any has.
func (l *linear) surplusWall() (fault string) {
	largest := leastWall
	l.walls(func(w wall) {
		if w.measure > largest && w.given > 0 {
			if _, most := l.needed(w); w.given > most {
				largest, fault = w.measure, fmt.Sprintf("%s has more conditions than the %d that the equations take there", l.name(w), most)
			}
		}
	})
	return fault
}

// excess is surplusWall for a problem that is solved all at once, whose conditions may be at either end.
func (l *linear) excess() string {
	switch ends, given, order := l.countEnds(); {
	case order > 0 && given > order:
		return fmt.Sprintf("%s and %s have %d conditions between them, and the equations take %d", l.name(ends[0]), l.name(ends[1]), given, order)
	case len(l.whole) == 1:
		return ""
	}
	return l.surplusWall()
}

// name describes a wall.
func (l *linear) name(w wall) string {
	surface, point := w.Surface, w.point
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

// inForce returns how many of a term's residuals hold on a cell.
func (y *system) inForce(c *cell, term int) int {
	if y.instant != nil && y.instant.Idle[term] {
		return 0
	}
	return len(c.served(y.forms[term]))
}

// degenerates says that an equation does at a wall, which has this symbol, as on an axis of symmetry.
func (l *linear) degenerates(w wall, s symbol) bool {
	c := &l.cells[w.cell]
	for e, equation := range c.equations {
		for k, leaf := range equation.leaves {
			inside := length(l.slopes[w.cell][0][e][k]) / math.Sqrt(float64(c.Collocation.Len()))
			if leaf.rate > 0 {
				inside /= l.instant.Shift
			}
			if here := math.Abs(s.slopes[e][k][0]); !(here < inside/degenerate) && here != 0 || leaf.orders.Sum() > 1 && here < degenerate*inside {
				return true
			}
		}
	}
	return false
}

// needed returns how many conditions a wall needs, and how many it can take. A layer far thinner than shortWave moves
// the solution too little to need one, unless a march has failed. There is no telling where an equation degenerates.
func (l *linear) needed(w wall) (least, most int) {
	s := l.symbolAt(&l.cells[w.cell], w.Slice(w.point, w.point+1))
	if l.degenerates(w, s) {
		return 0, math.MaxInt
	}
	normal, tangent := make([]float64, len(l.whole)), l.oblique() // In units of the domain's box.
	for axis, span := range l.whole {
		normal[axis] = w.Normal[axis][w.point] * span.Width()
	}
	floats.Scale(1/length(normal), normal)
	orthonormalise(tangent, [][]float64{normal})
	waves := func(tangent []float64, wavenumber, shift float64) func(complex128) complex128 {
		return func(lambda complex128) complex128 {
			return s.phase(func(axis int) complex128 {
				return complex(wavenumber, 0) * (complex(0, tangent[axis]) + lambda*complex(normal[axis], 0))
			}, complex(shift, 0))
		}
	}
	decaying := func(tangent []float64, wavenumber, radius, shift float64) int {
		return zerosToTheRight(radius, waves(tangent, wavenumber, shift))
	}
	if len(l.whole) == 1 && l.instant == nil {
		return decaying([]float64{0}, shortWave, steepest, 0), s.order(0)
	}
	shift := 0.0
	if l.instant != nil { // Time takes the place of the wall's own directions.
		none := make([]float64, len(tangent))
		shift = l.instant.Shift
		most = decaying(none, longWave, shortestWave*shortestWave, shift*shortWave)
		if least = decaying(none, longWave, steepest, shift); w.given == 0 {
			least = max(least, decaying(none, longWave, steepest, l.instant.Slowest))
		}
		if l.instant.Failed || least > most {
			least = most
		}
	}
	if len(l.whole) > 1 {
		all := decaying(tangent, shortestWave, shortestWave*shortestWave, shift)
		felt := max(decaying(tangent, shortWave, steepest, shift), decaying(tangent, shortWave/10, steepest, shift))
		least, most = max(least, min(felt, all)), max(most, all)
	}
	if l.instant == nil { // With no time to tell which way they go, waves that only travel may each take one too.
		phase := waves(tangent, shortestWave, 0)
		most = zerosToTheRight(shortestWave*shortestWave, func(lambda complex128) complex128 { return phase(lambda - travelling) })
	}
	return least, most
}
