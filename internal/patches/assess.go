package patches

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// Assessment is a model solved again on richer patches, and what the change says of the error that is left.
// Examine adds the Unknowns, and any Mode that is not a wall's.
type Assessment struct {
	estimate.Measurements
	Richer     *models.Model
	Indicators []Indicator // By patch.
	Cost       Cost
	Rounding   float64 // The error of storing the fields, which is large where a level dwarfs their variation.
	// OutputError is the largest relative error of an output that finer patches would lower. Aim sets it.
	OutputError float64
	Fit         *FitAssessment // Nil with no data, or if the residuals are not finite.

	plain *models.Model
	rich  *linear
	step  []float64
	r     []float64 // After the step.
	floor float64   // The part of the error that is not the patches', but the iteration's or rounding's.
	apart []float64 // From the richer solution to a stored one that stands for it, if one does.
}

// Indicator says what one patch adds to the error, and what kind of error that is.
type Indicator struct {
	Error  float64
	Shares [legendre.MaxAxes]float64 // Of its square, by the axis along which the missing polynomials vary.
	// Decay is the factor by which the solution's coefficients fall with each degree, and Reduction that by which the
	// richer step lowers the residual.
	Decay, Reduction float64
	// Peak says that no patch that it touches has a far larger error. Least squares spreads a singularity's residual to
	// the patches around it, which then look singular too.
	Peak bool
	// Corner is, at a strong singularity, the error that the richer step leaves far away, as a share of what it changes there.
	Corner float64
	// Nesting is how many halvings in a row have kept the box's upper end, or minus how many have kept its lower.
	Nesting [legendre.MaxAxes]int
	// Focus is the centroid of the square of the residual that the richer step leaves, from -1 to 1 across the box.
	Focus [legendre.MaxAxes]float64
	// Layers is, by axis and end, the box's width over that of the layer which the equations have at a wall there, or 0.
	Layers [legendre.MaxAxes][2]float64
}

// raised returns the degrees with so many more along each of the problem's axes.
func (s *Solver) raised(degrees legendre.Index, by int) legendre.Index {
	for axis := range s.whole {
		degrees[axis] = max(degrees[axis]+by, 0)
	}
	return degrees
}

// regraded returns a model with so many more degrees on each patch, or fewer.
func (s *Solver) regraded(m *models.Model, by int) *models.Model {
	next, p := m.Clone(), *m.Patches
	p.List = slices.Clone(p.List)
	for i := range p.List {
		p.List[i] = p.Regraded(&p.List[i], s.raised(p.List[i].Degrees, by))
	}
	next.Patches = &p
	return next
}

// Assess takes a step from a solved model on patches of higher degrees. The step is most of that model's error. Where it
// lowers the residual by a factor ρ, so does it the error, and what is left is ρ/(1 - ρ) of the step.
func (s *Solver) Assess(m *models.Model, load float64) (*Assessment, error) {
	s.use(m)
	rich := s.regraded(m, enrichment)
	y, err := s.systemOf(rich.Patches)
	if err != nil {
		return nil, err
	}
	l := y.linearise(columnsOf(rich), load)
	a := &Assessment{Measurements: estimate.Measurements{Settled: true}, Richer: rich, plain: m, rich: l, Cost: y.cost()}
	if !l.finite() {
		a.Error, a.Residual, a.Unmet = math.Inf(1), math.Inf(1), math.Inf(1)
		a.WorstTerm, a.WorstPoint = l.worst(l.misses(l.x), l.r)
		return a, nil
	}
	if s.fitting != nil && Firm(m.Fit) {
		l.holdSoft()
	}
	var report Step
	a.step = l.gaussNewton()
	l.wanted = max(l.norm.of(a.step)*leastRemainder/5, rounding)
	x, r := l.descend(a.step, 1, &report)
	after := r
	a.Cost.Work += report.Work
	if report.Damping < 1 { // The step is then far from linear, and only shows where the error lies.
		after = floats.AddTo(make([]float64, len(r)), l.r, l.factor.Push(a.step))
	} else {
		floats.SubTo(a.step, x, l.x)
	}
	misses := l.misses(x)
	a.Richer, a.r, a.Unmet = with(rich, x), r, max(l.unmet(x, misses), l.unreached(r))
	a.WorstTerm, a.WorstPoint = l.worst(misses, r)
	a.Residual = l.residualNorm(r)
	a.Rounding = l.norm.rounding()
	a.floor = max(report.Left, a.Rounding)
	a.Error = max(a.indicate(after), residualShare*a.Residual, a.floor, l.addTruncation(&a.Measurements, x))
	a.Mode.Wall, _ = l.lackingWall()
	a.Mode.Free = a.Mode.Wall != ""
	if s.obstacles != nil {
		a.Error = max(a.Error, a.atContact(x))
	}
	if s.fitting != nil {
		a.assessFit()
	}
	return a, nil
}

// Plain returns nearly the same function on the patches that a model is the richer one of.
func (s *Solver) Plain(m *models.Model) (*models.Model, error) {
	s.use(m)
	plain := s.regraded(m, -enrichment)
	y, err := s.systemOf(plain.Patches)
	if err != nil {
		return nil, err
	}
	x, err := y.transfer(s.fieldsOf(m))
	if err != nil {
		return nil, err
	}
	plain.Patches = plain.Patches.With(x)
	return plain, nil
}

// Reassess assesses a model that is its own richer one, such as a stored solution.
func (s *Solver) Reassess(m *models.Model) (*Assessment, error) {
	const mostSteps = 4
	plain, err := s.Plain(m)
	if err != nil {
		return nil, err
	}
	for i, step := 0, (Step{Left: 1}); i < mostSteps && !step.Exact && step.Left > 1e3*rounding; i++ {
		if plain, step, err = s.Step(plain, Attempt{Load: 1, Damping: 1, Wanted: rounding}); err != nil {
			return nil, err
		}
	}
	a, err := s.Assess(plain, 1)
	if err == nil && a.step != nil {
		own := columnsOf(m)
		a.apart = floats.SubTo(own, own, columnsOf(a.Richer))
		apart := slices.Max(a.rich.norm.byField(a.apart))
		if a.Richer, a.Error = m, max(a.Error, apart); apart > a.Unmet { // It is unfinished, and its conditions are not to blame.
			a.Unmet = 0
		}
	}
	return a, err
}

// indicate finds each patch's indicator, and returns the error that the step leaves.
//
// An error is seen far from its cause. With the dual solution z = (JᵀJ)⁻¹Bδ, the square of the step δ is Jz·Jδ, which
// is a sum over the rows, and so lays the error on the residuals that make it.
func (a *Assessment) indicate(after []float64) (left float64) {
	l := a.rich
	mended, dual := l.factor.Push(a.step), l.factor.Push(l.factor.Solve(l.norm.gram(a.step)))
	solution := floats.AddTo(make([]float64, len(l.x)), l.x, a.step)
	a.Indicators = make([]Indicator, len(l.cells))
	xla.Parallel(len(l.cells), func(i int) {
		c, in, degrees := &l.cells[i], &a.Indicators[i], a.plain.Patches.List[i].Degrees
		for field, terms := range c.terms {
			for k, term := range terms {
				if degrees.Holds(term) {
					continue
				}
				part := c.of(a.step, field)[k] / l.local[i][field]
				var leaning [legendre.MaxAxes]float64
				for axis := range l.whole {
					leaning[axis] = math.Pow(float64(term[axis])/float64(degrees[axis]), 4)
				}
				floats.AddScaled(in.Shares[:], part*part/floats.Sum(leaning[:]), leaning[:])
			}
		}
		floats.Scale(1/max(floats.Sum(in.Shares[:]), math.SmallestNonzeroFloat64), in.Shares[:])
		before := l.residualOf(c, l.r)
		in.Error = max(math.Sqrt(l.residualOf(c, mended)*l.residualOf(c, dual)), residualShare*before*math.Sqrt(c.volume))
		in.Reduction = l.residualOf(c, after) / max(before, math.SmallestNonzeroFloat64)
		in.Layers, in.Focus = l.layers(c, l.x), l.focus(c, after)
		in.Decay, in.Nesting = l.decay(c, solution, degrees, l.local[i]), l.nesting(c.Box)
	})
	a.findPeaks()
	total, corners := 0.0, a.measureCorners(solution)
	for i := range a.Indicators {
		in := &a.Indicators[i]
		total, left = math.Hypot(total, in.Error), math.Hypot(left, in.Error*in.remainder())
		in.Error = max(in.Error*in.remainder(), corners[i])
	}
	return max(left/max(total, math.SmallestNonzeroFloat64)*slices.Max(l.norm.byField(a.step)), floats.Sum(corners))
}

// findPeaks sets each indicator's Peak from their errors.
func (a *Assessment) findPeaks() {
	tree := a.rich.patches.Tree()
	for i := range a.Indicators {
		in, largest := &a.Indicators[i], 0.0
		tree.Meeting(a.rich.cells[i].Box, func(j int) { largest = max(largest, a.Indicators[j].Error) })
		in.Peak = in.Error >= peakShare*largest
	}
}

// remainder returns the error that a step leaves, as a share of the step. A smooth solution's error falls as its residual
// does, and a singular one's as the square of that.
func (in *Indicator) remainder() float64 {
	left := func(reduction float64) float64 { return reduction / max(1-reduction, 0) }
	most := float64(mostRemainder)
	if !in.Peak { // Its residual is not its own.
		most = 2
	}
	return min(max(min(left(in.Reduction), 1), left(in.Reduction*in.Reduction), leastRemainder), most)
}

// residualOf returns the length of a cell's rows. It leaves out what the cell cannot meet alone, and the first moments,
// which any patches can.
func (l *linear) residualOf(c *cell, r []float64) (total float64) {
	for _, s := range c.sites {
		for _, p := range s.parts {
			if p.local() {
				total = math.Hypot(total, length(s.plainValues(l.rowsOf(r, p))))
			}
		}
	}
	return total
}

// residualNorm returns the root mean square of residualOf over the domain.
func (l *linear) residualNorm(r []float64) (total float64) {
	for i := range l.cells {
		total = math.Hypot(total, l.residualOf(&l.cells[i], r)*math.Sqrt(l.cells[i].volume))
	}
	return total
}

// decay returns the factor by which a cell's coefficients fall with each degree past these.
func (l *linear) decay(c *cell, x []float64, degrees legendre.Index, sizes []float64) float64 {
	lower, above, below := l.raised(degrees, -enrichment), 0.0, math.SmallestNonzeroFloat64
	for field, terms := range c.terms {
		for k, term := range terms {
			if v := c.of(x, field)[k] / sizes[field]; !degrees.Holds(term) {
				above += v * v
			} else if !lower.Holds(term) {
				below += v * v
			}
		}
	}
	return math.Pow(above/below, 0.5/enrichment)
}

// nesting returns Indicator.Nesting for a box that was made by halving one of the first.
func (s *Solver) nesting(b expr.Box) (nesting [legendre.MaxAxes]int) {
	first := s.tiles[s.tree.Nearest(b.Centre(), func(int) bool { return true })]
	for axis, span := range b {
		for outer := first[axis]; outer.Width() > 1.5*span.Width(); {
			if middle := outer.At(0.5); span.At(0.5) > middle {
				outer.Low, nesting[axis] = middle, max(nesting[axis], 0)+1
			} else {
				outer.High, nesting[axis] = middle, min(nesting[axis], 0)-1
			}
		}
	}
	return nesting
}
