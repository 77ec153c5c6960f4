package patches

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/dense"
	"github.com/gopinn/gopinn/internal/fit"
	"github.com/gopinn/gopinn/internal/lsq/frontal"
	"github.com/gopinn/gopinn/pde/expr"
)

// direction is a change of the columns, and the change of the rows that it makes.
type direction struct{ x, r []float64 }

func (l *linear) zero() direction {
	return direction{make([]float64, len(l.x)), make([]float64, len(l.r))}
}

func (d direction) add(by float64, other direction) {
	dense.AddScaled(d.x, by, other.x)
	dense.AddScaled(d.r, by, other.r)
}

// sum returns that of some directions, each times a factor.
func (l *linear) sum(factors []float64, directions []direction) direction {
	d := l.zero()
	for k, by := range factors {
		d.add(by, directions[k])
	}
	return d
}

// detach takes the unknowns' columns out of a Jacobian. Its factor then solves for the fields alone.
func (l *linear) detach(jacobian *frontal.Matrix) {
	l.detached = expr.Zeros(len(l.problem.Unknowns), len(l.r))
	for i := range l.cells {
		e := &jacobian.Elements[i]
		for k, column := range l.detached {
			own := frontal.Row(e.Transposed, l.cells[i].size()+k)
			for j, row := range e.Rows {
				column[row] += own[j]
			}
			clear(own)
		}
	}
}

// attached returns a gradient by the columns that the factor has.
func (l *linear) attached(g []float64) []float64 {
	g = slices.Clone(g)
	clear(g[len(g)-len(l.detached):])
	return g
}

// cancel returns the change of the fields alone that best cancels some rows.
func (l *linear) cancel(r []float64) direction {
	x := l.factor.Step(r, frontal.Tolerance{Norm: l.norm.of, Relative: fitTolerance, Steps: maxConjugateSteps})
	return direction{x, l.factor.Push(x)}
}

// reduced is a linearised fit in which the fields follow the unknowns (Golub and Pereyra's variable projection).
type reduced struct {
	*linear
	fit.Reduced
	moves  []direction // By unknown: a change of it by its size. Their rows are the images times R.
	images [][]float64
}

// reduce needs the factor.
func (l *linear) reduce() *reduced {
	p, n := &reduced{linear: l}, len(l.problem.Unknowns)
	if n == 0 || l.fitting.Held {
		return p
	}
	p.R, p.Unseen = mat.NewDense(n, n, nil), unseen*softWeight(l.fitting.Slack)
	for k, column := range l.detached {
		column = floats.ScaleTo(make([]float64, len(column)), l.norm.units[k], column)
		move := l.cancel(column)
		floats.Add(move.r, column)
		move.x[l.firstUnknown()+k] = l.norm.units[k]
		image := slices.Clone(move.r)
		for j, earlier := range p.images {
			p.R.Set(j, k, dense.Dot(image, earlier))
		}
		if size := orthonormalise(image, p.images); size > 1e-6*p.Unseen {
			p.R.Set(k, k, size)
		} else {
			clear(image)
		}
		p.moves, p.images = append(p.moves, move), append(p.images, image)
	}
	p.holdScalings()
	return p
}

// holdScalings takes out of R the changes that no term can see. They would still shrink what the patches miss, so steps
// would follow them for ever.
func (p *reduced) holdScalings() {
	var held [][]float64
	for _, exponents := range p.fitting.scalings {
		z := floats.MulTo(make([]float64, len(exponents)), exponents, p.x[p.firstUnknown():])
		if floats.Div(z, p.norm.units); orthonormalise(z, held) > unseen {
			held = append(held, z)
			p.Disregard(z)
		}
	}
}

// step returns the change from x, of the fields and the unknowns, that best cancels some rows.
func (p *reduced) step(x, r []float64) direction {
	d := p.cancel(r)
	if p.moves == nil {
		return d
	}
	left := floats.AddTo(make([]float64, len(r)), r, d.r)
	var projected []float64
	var limits []fit.Limits
	for k, u := range p.problem.Unknowns {
		value, unit := x[p.firstUnknown()+k], p.norm.units[k]
		projected = append(projected, dense.Dot(p.images[k], left))
		limits = append(limits, fit.Limits{Low: (u.Min - value) / unit, High: (u.Max - value) / unit, Sign: value / unit})
	}
	d.add(1, p.sum(p.Step(projected, limits, !p.Solver.linear), p.moves))
	return d
}

// hard returns some rows with zeros for the soft ones.
func (y *system) hard(r []float64) []float64 {
	r = slices.Clone(r)
	for _, b := range y.softBlocks() {
		clear(y.rowsOf(r, b.part))
	}
	return r
}

// constrainedStep is one that also meets the linearised equations, if they are firm.
type constrainedStep struct {
	direction
	multipliers []float64 // With these added to the rows, it is the step of plain least squares.
	bending     float64   // How far it may still be from meeting them.
	yielding    bool      // It came to meet them slowly.
}

// constrained returns that step, by the method of multipliers: what the data pull from the hard rows is added to those,
// until the pull is balanced. A tiny slack would do the same, but would leave the data less weight than what the patches miss.
func (p *reduced) constrained(x, r []float64) constrainedStep {
	s := constrainedStep{direction: p.step(x, r), multipliers: make([]float64, len(r))}
	if !Firm(p.fitting.Fit) || p.norm.of(s.x) > shortStep {
		return s
	}
	for pass := range mostPasses {
		after := floats.AddTo(make([]float64, len(r)), r, s.r)
		floats.Add(s.multipliers, p.hard(after))
		more := p.step(floats.AddTo(make([]float64, len(x)), x, s.x), floats.AddTo(after, after, s.multipliers))
		last := s.bending
		s.add(1, more)
		if s.bending = p.norm.of(more.x); s.bending <= max(p.wanted/10, conjugateTolerance*p.norm.of(s.x)) {
			break
		}
		if pass > 0 && s.bending > slowPass*last {
			// Rows that cannot be met pull alike in every pass. The data's pull falls, however slowly.
			s.yielding = pass == 1 && s.bending < stalledPass*last
			break
		}
	}
	return s
}

// search goes from x, which has the rows r, so far along a step that their sum of squares falls. The equations' curvature
// would soon outweigh any gain in the data, so each trial is first brought back to them with the factor in hand.
func (l *linear) search(from, r []float64, step constrainedStep, damping float64) (x, after []float64, share float64) {
	shifted := func(r []float64) float64 { // The augmented Lagrangian.
		return dense.Dot(r, r) + 2*dense.Dot(r, step.multipliers)
	}
	before, whole := shifted(r), l.norm.of(step.x)
	for share = damping; share >= minDamping; share /= 2 {
		x = l.snapped(floats.AddScaledTo(make([]float64, len(from)), from, share, step.x))
		aim := floats.AddScaledTo(make([]float64, len(r)), r, share, step.r)
		enough := before - max(before-shifted(aim), 0)/4
		for i, last := 0, share*whole; i < maxChordSteps; i++ {
			if after = l.residual(x); !expr.Finite(floats.Sum(after)) {
				break
			} else if shifted(after) <= enough || whole < linearStep {
				return x, after, share
			}
			back := l.cancel(floats.SubTo(after, after, aim)).x
			size := l.norm.of(back)
			if !(size < 2*chordContraction*last) || size < rounding {
				break
			}
			floats.Add(x, back)
			last = size
		}
	}
	return from, r, 0
}

// snapped brings the unknowns within their bounds, and on to those that only rounding keeps them from.
func (l *linear) snapped(x []float64) []float64 {
	for k, u := range l.problem.Unknowns {
		for _, bound := range []float64{u.Min, u.Max} {
			if at := l.firstUnknown() + k; math.Abs(x[at]-bound) < rounding*l.norm.units[k] {
				x[at] = bound
			}
		}
	}
	return l.bounded(x)
}

// fitStep takes one step of a fit.
func (l *linear) fitStep(damping float64, report *Step) (x, r []float64) {
	l.factorise(nil)
	step := l.reduce().constrained(l.x, l.r)
	report.Length = l.norm.of(step.x)
	if report.Left = report.Length; report.Length < 2*step.bending { // More steps would only wander.
		report.Left = 0
	}
	x, r, report.Damping = l.search(l.x, l.r, step, damping)
	return x, r
}

// holdSoft makes the present soft rows their aim, so that a step on richer patches only mends the equations.
func (l *linear) holdSoft() {
	hard := l.hard(l.r)
	l.offset, l.r = floats.SubTo(l.r, hard, l.r), hard
}
