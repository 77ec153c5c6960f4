package patches

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// guessProbes is how many points of each term a guess is tried on.
const guessProbes = 16

// guess is where Newton's method begins: a plane for each field, and the first guesses of the unknowns.
type guess struct {
	problem  *pde.Problem
	centre   []float64    // Of the domain's box.
	values   []float64    // By field, there.
	slopes   [][]float64  // By field and axis.
	profiles []*expr.Expr // On an infinite domain they take the place of the planes.
	unknowns []models.Unknown
}

// newGuess returns the fields at rest. If the problem cannot be linearised there, they are raised by their
// sizes and tilted.
func newGuess(p *pde.Problem, prior []models.Output) guess {
	const tilt = 0.3
	whole := p.Domain.Box()
	g := guess{problem: p, centre: whole.Centre(), slopes: expr.Zeros(len(prior), len(whole)), unknowns: scales.FirstGuesses(p)}
	if g.values = scales.Rests(p, g.unknowns); p.Domain.Infinite() {
		return g.farOut(p, prior)
	} else if !g.degenerate(p) {
		return g
	}
	for field, size := range prior {
		g.values[field] += size.Scale
		for _, axis := range p.Fields[field].Axes {
			if !p.Domain.Axes[axis].Periodic {
				g.slopes[field][axis] = tilt * size.Scale / whole[axis].Width()
			}
		}
	}
	return g
}

// degenerate says that some residual or slope is not finite, or that a residual has no slope, or that an unknown moves
// nothing, as an eigenvalue does beside a field of zero.
func (g guess) degenerate(p *pde.Problem) bool {
	moving := make([]bool, len(p.Unknowns))
	for i := range p.Terms {
		at := expr.Values{Points: p.Sample(&p.Terms[i], guessProbes, 0)}
		for _, residual := range p.Terms[i].Residuals {
			sloped := at.Points.Len() == 0
			for _, leaf := range append(expr.Leaves(expr.OpField, residual), expr.Leaves(expr.OpUnknown, residual)...) {
				values := expr.Evaluate(at, g.into(expr.PartialBy(residual, leaf)), g.into(residual))
				if !expr.Finite(length(values[0]) + length(values[1])) {
					return true
				}
				if length(values[0]) > 0 && leaf.Op == expr.OpUnknown {
					moving[leaf.Index] = true
				} else if length(values[0]) > 0 {
					sloped = true
				}
			}
			if !sloped {
				return true
			}
		}
	}
	return slices.Contains(moving, false)
}

// into returns an expression with the guess in place of its fields and unknowns.
func (g guess) into(e *expr.Expr) *expr.Expr {
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		switch {
		case e.Op == expr.OpUnknown:
			return expr.Number(g.unknowns[e.Index].Value)
		case e.Op != expr.OpField:
			return nil
		case g.profiles != nil:
			return g.problem.Differentiate(g.profiles[e.Index], e.Derivative)
		case e.Derivative.Order() > 1:
			return expr.Number(0)
		case e.Derivative.Order() == 1:
			return expr.Number(g.slopes[e.Index][e.Derivative.Axes()[0]])
		}
		plane := expr.Number(g.values[e.Index])
		for axis, slope := range g.slopes[e.Index] {
			plane = expr.Add(plane, expr.Mul(expr.Number(slope), expr.Sub(expr.Coordinate(axis), expr.Number(g.centre[axis]))))
		}
		return plane
	}, e)[0]
}

// on returns the guess as a model on the boxes of some patches.
func (g guess) on(p *pde.Problem, patches *models.Patches) *models.Model {
	patches = patches.With(make([]float64, patches.Size()))
	for i := range patches.List {
		patch := &patches.List[i]
		for field, c := range patch.Coefficients {
			if g.profiles != nil {
				copy(c, projected(g.profiles[field], patch, patches.Terms(patch, field)))
				continue
			}
			c[0] = g.values[field]
			for k, term := range patches.Terms(patch, field) {
				if axis := slices.Index(term[:], 1); term.Sum() == 1 {
					c[0] += g.slopes[field][axis] * (patch.Frame[axis].At(0.5) - g.centre[axis])
					c[k] = g.slopes[field][axis] * patch.Frame[axis].Width() / math.Sqrt(12)
				}
			}
		}
	}
	return &models.Model{Patches: patches, Constants: slices.Clone(g.unknowns), Train: models.All, Domain: models.Bounds(p.Domain)}
}

// Restart returns the first guess on a model's patches.
func (s *Solver) Restart(m *models.Model) *models.Model { return s.guess.on(s.problem, m.Patches) }
