package patches

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// Where the initial values miss a wall's condition, the box in the corner misses its rows however small it is, and
// would pull the unknowns to where it misses less. So the first boxes are graded towards that corner, and their rows
// count by how far they reach from it.

// plane is where a coordinate has a value.
type plane struct {
	axis int
	at   float64
}

// flatCondition is a residual that holds on a plane, with some points there.
type flatCondition struct {
	plane
	points   expr.Points
	residual *expr.Expr
}

// flatConditions returns those of a problem. Their unknowns are a little off the first guesses, which may agree by chance.
func flatConditions(p *pde.Problem) (found []flatCondition) {
	const probes = 16
	guesses := scales.FirstGuesses(p)
	offGuess := func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpUnknown {
			return nil
		}
		return expr.Number(1.1*guesses[e.Index].Value + 0.01*float64(e.Index+1))
	}
	for t := range p.Terms {
		term := &p.Terms[t]
		if term.Kind != pde.Condition || term.Integral {
			continue
		}
		for _, piece := range p.Pieces(term) {
			points := piece.Sample(probes, 0)
			if axis := slices.IndexFunc(points.X, func(x []float64) bool {
				return len(x) > 0 && piece.Dimension == len(points.X)-1 && slices.Min(x) == slices.Max(x)
			}); axis >= 0 {
				for _, residual := range expr.Replace(offGuess, p.Partials(term.Residuals...)...) {
					found = append(found, flatCondition{plane{axis, points.X[axis][0]}, points, residual})
				}
			}
		}
	}
	return found
}

// suddenWalls returns the flat walls of a fit that have such a corner.
func suddenWalls(p *pde.Problem) (walls []plane) {
	time := p.Domain.Time()
	if time < 0 || len(p.Domain.Axes) == 1 || !p.HasData() {
		return nil
	}
	start, conditions := plane{time, p.Domain.Axes[time].Low}, flatConditions(p)
	for _, initial := range conditions {
		leaves := expr.Leaves(expr.OpField, initial.residual)
		if initial.plane != start || len(leaves) != 1 || leaves[0].Derivative.Order() > 0 {
			continue
		}
		value := withField(p, expr.Neg(expr.Div(initial.residual, expr.PartialBy(initial.residual, leaves[0]))), expr.Number(0))
		values := expr.Evaluate(expr.Values{Points: initial.points}, value)[0]
		size := suddenJump*(slices.Max(values)-slices.Min(values)) + rounding*math.Abs(values[0])
		for _, wall := range conditions {
			if wall.axis != time && !slices.Contains(walls, wall.plane) && wall.misses(p, leaves[0].Index, value, size) {
				walls = append(walls, wall.plane)
			}
		}
	}
	return walls
}

// misses says that a field's initial value misses a condition on that field alone, by more than a change of this size mends.
func (c flatCondition) misses(p *pde.Problem, field int, initial *expr.Expr, size float64) bool {
	time, corner := p.Domain.Time(), c.points
	corner.X = slices.Clone(corner.X)
	corner.X[time] = slices.Repeat([]float64{p.Domain.Axes[time].Low}, corner.Len())
	largest := func(e *expr.Expr) float64 {
		return floats.Norm(expr.Evaluate(expr.Values{Points: corner}, withField(p, e, initial))[0], math.Inf(1))
	}
	mended := 0.0
	for _, leaf := range expr.Leaves(expr.OpField, c.residual) {
		if leaf.Index != field || slices.Contains(leaf.Derivative.Axes(), time) {
			return false
		}
		mended += size * largest(expr.PartialBy(c.residual, leaf)) / math.Pow(p.Domain.Box()[c.axis].Width(), float64(leaf.Derivative.Order()))
	}
	return largest(c.residual) > mended
}

// withField returns an expression with a formula in place of its field.
func withField(p *pde.Problem, e, formula *expr.Expr) *expr.Expr {
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpField {
			return nil
		}
		return p.Differentiate(formula, e.Derivative)
	}, e)[0]
}

// reach returns how far a box reaches from the corner, as shares of the domain. In time it is the share's root, as
// diffusion spreads.
func (w plane) reach(p *pde.Problem, b expr.Box) (across, later float64) {
	whole, time := p.Domain.Box(), p.Domain.Time()
	across = max(b[w.axis].High-w.at, w.at-b[w.axis].Low) / whole[w.axis].Width()
	return across, math.Sqrt((b[time].High - whole[time].Low) / whole[time].Width())
}

// gradedToSuddenWalls cuts the boxes in the corners.
func gradedToSuddenWalls(p *pde.Problem, boxes []expr.Box) []expr.Box {
	time := p.Domain.Time()
	for _, w := range suddenWalls(p) {
		for i := 0; i < len(boxes); i++ {
			for b := boxes[i]; b[time].Low == p.Domain.Axes[time].Low && (b[w.axis].Low == w.at || b[w.axis].High == w.at); b = boxes[i] {
				across, later := w.reach(p, b)
				if max(across, later) <= suddenReach {
					break
				}
				axis, at := time, b[time].At(0.5)
				if across >= later {
					axis, at = w.axis, b[w.axis].At(0.5)
				}
				inner, outer := mesh.Cut(b, axis, at)
				if axis == w.axis && b[axis].High == w.at {
					inner, outer = outer, inner
				}
				boxes = append(boxes, outer)
				boxes[i] = inner
			}
		}
	}
	return boxes
}

// weighSuddenWalls lowers the weights of the hard rows near the corners.
func (l *linear) weighSuddenWalls() {
	shares := slices.Repeat([]float64{1}, len(l.weights))
	for _, c := range l.cells {
		for _, w := range l.fitting.sudden {
			for _, s := range c.sites {
				for _, p := range s.parts {
					shares[p.block] = min(shares[p.block], max(w.reach(l.problem, c.Box)))
				}
			}
		}
	}
	for _, b := range l.softBlocks() {
		shares[b.block] = 1
	}
	floats.Mul(l.weights, shares)
}
