package patches

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// farOut returns the guess on an infinite domain, where each field must tend to its limits. If the problem cannot be
// linearised there, they are raised by a bump. It is lopsided, so as to hold odd solutions too, unless a condition centres it.
func (g guess) farOut(p *pde.Problem, prior []models.Output) guess {
	const offset, met = 0.3, 1e-6
	for field, rest := range g.values {
		g.profiles = append(g.profiles, cmp.Or(p.FarField(field, rest), expr.Number(rest)))
	}
	if !g.degenerate(p) {
		return g
	}
	lopsided, centred := g.bumped(p, prior, offset), g.bumped(p, prior, 0)
	if centred.unmet(p) < met*lopsided.unmet(p) {
		return centred
	}
	return lopsided
}

// unmet returns how far the guess misses the conditions that hold at points.
func (g guess) unmet(p *pde.Problem) (total float64) {
	for i := range p.Terms {
		if term := &p.Terms[i]; term.Kind == pde.Condition && !term.Integral {
			at := expr.Values{Points: p.Sample(term, guessProbes, 0)}
			for _, residual := range term.Residuals {
				total = math.Hypot(total, length(expr.Evaluate(at, g.into(residual))[0]))
			}
		}
	}
	return total
}

// bumped returns the guess with a bump added to each field, so many core lengths off the centre.
func (g guess) bumped(p *pde.Problem, prior []models.Output, offset float64) guess {
	var bumps []*expr.Expr
	for field, size := range prior {
		bump := expr.Number(size.Scale)
		for _, axis := range p.Fields[field].Axes {
			if a := p.Domain.Axes[axis]; a.Infinite() {
				bump = expr.Mul(bump, expr.Call("sech", expr.Sub(a.Distance(expr.Coordinate(axis)), expr.Number(offset))))
			}
		}
		bumps = append(bumps, bump)
	}
	raised := func(height float64) guess {
		next := g
		next.profiles = nil
		for field, bump := range bumps {
			next.profiles = append(next.profiles, expr.Add(g.profiles[field], expr.Mul(expr.Number(height), bump)))
		}
		return next
	}
	// The height is that at which a normalisation is met, if there is one.
	if t := slices.IndexFunc(p.Terms, func(t pde.Term) bool { return t.Integral && !t.Defining }); t >= 0 {
		rule := p.Sample(&p.Terms[t], 0, 0)
		misses := func(height float64) bool {
			return floats.Dot(rule.Weight, expr.Evaluate(expr.Values{Points: rule}, raised(height).into(p.Terms[t].Residuals[0]))[0]) < 0
		}
		for height, below := 0x1p-8, misses(0); height < 0x1p8; height *= 1.2 {
			if misses(height) != below {
				return raised(height)
			}
		}
	}
	return raised(1)
}

// projected returns the coefficients of an expression of the coordinates on a patch's frame.
func projected(e *expr.Expr, patch *models.Patch, terms []legendre.Index) []float64 {
	var rules []line
	for axis, span := range patch.Frame {
		rules = append(rules, gauss(span, patch.Degrees[axis]+1))
	}
	at := product(rules)
	floats.Scale(1/floats.Sum(at.Weight), at.Weight)
	floats.Mul(at.Weight, expr.Evaluate(expr.Values{Points: at}, e)[0])
	return legendre.NewTable(patch.Frame, patch.Degrees, at).Moments(terms, at.Weight)
}

// unreached returns how far the equations are missed in the boxes at infinity, if that shows a limit which the solution
// does not tend to. However narrow such a box is, it holds most of the domain.
func (l *linear) unreached(r []float64) (largest float64) {
	const jump, least = 0.05, 0.03 // The residual that a jump of a field's size leaves at least, and the least jump that counts.
	for i := range l.cells {
		for axis, a := range l.problem.Domain.Axes {
			if s := l.cells[i].Box[axis]; a.AtInfinity(s.Low) || a.AtInfinity(s.High) {
				largest = max(largest, l.residualOf(&l.cells[i], r)/jump)
			}
		}
	}
	if largest < least {
		return 0
	}
	return largest
}

// addTruncation counts as unmet the share that the outermost shell has of an integral that ends there, since about as much
// is left out. It returns the largest.
func (l *linear) addTruncation(m *estimate.Measurements, x []float64) (largest float64) {
	for own := len(l.problem.Fields) - 1; own >= 0; own-- {
		t := slices.IndexFunc(l.problem.Terms, func(t pde.Term) bool { return t.Truncated && t.Name == l.problem.Fields[own].Name })
		if t < 0 {
			continue
		}
		var outer, all float64
		for i := range l.cells {
			for _, s := range l.cells[i].sites {
				if len(s.parts) == 0 || s.parts[0].form != l.forms[t][0] {
					continue
				}
				at := l.at(&l.cells[i], s, x)
				fields := at.Field
				at.Field = func(field int, d expr.Derivative) []float64 {
					if field == own {
						return make([]float64, len(s.roots))
					}
					return fields(field, d)
				}
				for k, v := range s.parts[0].value.Run(at)[0] {
					part := math.Abs(v) * s.roots[k] * s.roots[k]
					if all += part; outermost(l.problem.Domain, s.points.At(k)) {
						outer += part
					}
				}
			}
		}
		if all > 0 {
			largest = max(largest, outer/all)
		}
		if largest > m.Unmet {
			m.Unmet, m.WorstTerm = largest, l.problem.Terms[t].Name
			m.WorstPoint = "infinity (its integrand dies away too slowly, so end the interval at a finite length)"
		}
	}
	return largest
}

func outermost(d *geometry.Domain, x []float64) bool {
	for axis, a := range d.Axes {
		if a.Infinite() && max(a.Tails.Shell(x[axis], -1), a.Tails.Shell(x[axis], 1)) == pde.LastShell {
			return true
		}
	}
	return false
}
