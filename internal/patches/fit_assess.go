package patches

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/dense"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/fit"
	"github.com/gopinn/gopinn/internal/outputs"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
)

// FitAssessment is the part of an Assessment that only a fit has.
type FitAssessment struct {
	// Change is that of the worst field on the richer patches. Unlike the error it makes little of the kinks that loose
	// equations have at the data.
	Change float64
	// Yielding says that the equations give way to the data too easily to be enforced quickly.
	Yielding bool
	// Better is the Fit that the misfit suggests. It is the present one while the equations are loose.
	Better *models.Fit

	reduced   *reduced
	rows      []float64 // As that weighs them.
	concluded *models.Fit
	change    []float64 // Of the columns, as the unknowns followed the richer patches.
}

// Firm says that the equations hold well enough for the misfit to tell the noise.
func Firm(f *models.Fit) bool { return momentShare(f.Slack) == 1 }

// assessFit completes an assessment, whose step has held the unknowns.
func (a *Assessment) assessFit() {
	l, x := a.rich, columnsOf(a.Richer)
	if l.offset != nil {
		floats.Sub(a.r, l.offset)
	}
	l.offset, l.wanted = nil, max(a.Error*fitTolerance, rounding)
	p := l.reduce()
	step := p.constrained(x, a.r)
	x, a.r, _ = l.search(x, a.r, step, 1)
	a.Richer = with(a.Richer, x)
	a.Fit = &FitAssessment{Change: slices.Max(l.norm.byField(a.step)), Better: l.fitting.Fit, reduced: p, rows: a.r, change: step.x}
	solving := a.errorOfSolving()
	a.Error = max(a.Error, fitRemainder*l.norm.of(step.x), step.bending)
	if !Firm(l.fitting.Fit) || l.fitting.Left > 0 { // The equations are not meant to hold yet.
		a.Unmet = 0
	} else if !a.Mode.Free {
		a.Mode = l.unrecovered()
	}
	smoothed := slices.Max(l.fitting.Roughness) > 0
	if !Firm(l.fitting.Fit) && !(smoothed && l.fitting.Slack <= 1) { // With too little smoothing a function would run wild.
		return
	}
	draws := fewDraws
	if !smoothed {
		draws = mostDraws
	}
	if smoothed && len(l.whole) > 1 && Firm(l.fitting.Fit) {
		p = a.loosened()
		a.Fit.reduced, a.Fit.rows = p, p.r
	}
	s := p.spread(a.Fit.rows, draws, nil)
	if s.samples != nil {
		a.Cost.Work *= drawWork
	}
	// Where a whole function is free, some of its changes are held only by what the patches miss, and yield in any case.
	a.Fit.Better, a.Fit.Yielding = p.better(s, a.Fit.rows), step.yielding && s.samples == nil && step.bending > clearBending*a.Fit.Change
	noise := make([]float64, len(l.problem.Fields))
	for _, d := range s.deviations() {
		for field, by := range l.norm.byField(d) {
			noise[field] = math.Hypot(noise[field], by)
		}
	}
	a.Noise = slices.Max(noise)
	if smoothed && a.Noise > 0 && Firm(l.fitting.Fit) {
		hidden := withinBand * a.Noise
		a.Error = max(solving, math.Sqrt(max(a.Error*a.Error-hidden*hidden, 0)))
	}
}

// errorOfSolving returns the part of the error that is in the fields which the equations determine.
func (a *Assessment) errorOfSolving() float64 {
	changes := a.rich.norm.byField(a.step)
	largest := max(slices.Max(changes), math.SmallestNonzeroFloat64)
	for _, field := range a.rich.fitting.functions {
		changes[field] = 0
	}
	return max(a.Error*slices.Max(changes)/largest, residualShare*a.Residual, a.floor)
}

// better returns the Fit with the noise that the misfit has, and the roughness that makes the data likeliest: that which
// each function has, for each degree of freedom that the data give it (MacKay, Neural Computation 4, 1992).
func (p *reduced) better(s *spread, r []float64) *models.Fit {
	f := *p.fitting.Fit
	if !slices.ContainsFunc(s.noise, math.IsNaN) {
		f.Noise = fit.Weights(s.columns, s.noise)
	}
	if slices.Max(f.Roughness) == 0 {
		return &f
	}
	used, functions, squares := -float64(len(s.basis)), 0.0, p.roughened(r)
	for _, c := range s.columns {
		used += c.Used
	}
	for _, square := range squares {
		functions += min(math.Ceil(square), 1)
	}
	f.Roughness = slices.Clone(f.Roughness)
	for field, square := range squares {
		if square > 0 {
			// Even a function that the data would have flat keeps one degree of freedom, to give it a band.
			f.Roughness[field] *= math.Sqrt(max(square, 1) / max(used/functions, 1))
		}
	}
	return &f
}

// roughened returns by field the sum of the squares of its rows that smooth, in standard deviations, less the part that its
// own conditions force. That part, as from a function's values on the walls, says nothing of how free it is.
func (l *linear) roughened(r []float64) []float64 {
	alone, rough := *l, make([]float64, len(r))
	alone.weights = make([]float64, len(l.weights))
	firmness := 1.0 // The conditions need only outweigh the smoothing, which must not be lost in their rounding.
	for _, field := range l.fitting.functions {
		firmness = min(firmness, firmConditions*l.deviation*l.norm.sizes[field]/l.fitting.Roughness[field])
	}
	for _, c := range l.cells {
		for _, s := range c.sites {
			for _, p := range s.parts {
				if !p.is(pde.Data) && !slices.ContainsFunc(p.leaves, func(f leaf) bool { return !slices.Contains(l.fitting.functions, f.field) }) {
					alone.weights[p.block] = firmness * l.weights[p.block]
				}
			}
		}
	}
	for _, b := range l.softBlocks() {
		if b.column < 0 {
			alone.weights[b.block] = l.weights[b.block]
			copy(l.rowsOf(rough, b.part), l.rowsOf(r, b.part))
		}
	}
	alone.factorise(nil)
	added, squares := alone.cancel(rough).r, make([]float64, len(l.problem.Fields))
	for _, b := range l.softBlocks() {
		if b.column < 0 {
			squares[b.leaves[0].field] += math.Pow(length(l.rowsOf(added, b.part))/l.deviation, 2)
		}
	}
	return squares
}

// Concluded returns the richer model, with the deviations of a fit that has been examined.
func (a *Assessment) Concluded() *models.Model {
	m := a.Richer.Clone()
	if a.Fit != nil {
		m.Fit = a.Fit.concluded
	}
	return m
}

// conclude finds a fit's deviations, and completes its measurements.
func (a *Assessment) conclude() {
	if a.Fit == nil || a.Findings != nil {
		return
	}
	l, p, r := a.rich, a.Fit.reduced, a.Fit.rows
	s := p.spread(r, fewDraws, nil)
	if s.samples != nil {
		first := s
		s = p.spread(r, mostDraws, first)
		s.columns, s.noise = first.columns, first.noise
	}
	f := *a.Richer.Fit
	f.Deviations = s.deviations()
	a.Fit.concluded, a.Findings = &f, new(fit.Find(l.problem, s.columns, a.Error))
	if f.Left > 0 || f.Held || !Firm(&f) {
		a.Ended, a.Advice = "the fit is not finished", "After a time limit, run it again. Otherwise give better first guesses."
	}
	for k, u := range a.Richer.Constants {
		found := estimate.Unknown{Name: u.Name, Value: u.Value, OnBound: u.Value == l.problem.Unknowns[k].Min || u.Value == l.problem.Unknowns[k].Max}
		for _, d := range f.Deviations {
			found.Deviations = append(found.Deviations, d[l.firstUnknown()+k])
		}
		change, noise := math.Abs(a.Fit.change[l.firstUnknown()+k]), length(found.Deviations)
		// Where the best fit lies on a fold, the Jacobian is singular only there, and the steps leap from side to side of it.
		wanders := a.Ended == "" && a.Fit.Change < resolvedShare*a.Error && change > wandering*math.Abs(u.Value) && noise > math.Abs(u.Value)
		if found.StandardError = math.Hypot(noise, change); wanders || s.free != nil && s.free[k] {
			found.StandardError = math.Inf(1)
		}
		if f.Held {
			found.StandardError = math.NaN()
		}
		a.Unknowns = append(a.Unknowns, found)
	}
}

// loosened returns the fit linearised with the most slack that is firm. Patches that resolve the answer may miss what
// another unknown function would cause, and so hold it more than the data do. With more slack they narrow its band less.
func (a *Assessment) loosened() *reduced {
	l := a.rich
	f := *l.fitting.Fit
	defer func(own *models.Fit) { l.fitting.Fit = own }(l.fitting.Fit)
	f.Slack, l.fitting.Fit = max(f.Slack, 1.0/momentWeight), &f
	loose := l.linearise(columnsOf(a.Richer), 1)
	loose.factorise(nil)
	return loose.reduce()
}

// addTo adds to the error of an output, which has this gradient, what the fit causes.
func (f *FitAssessment) addTo(e *outputs.Error, gradient []float64) {
	e.Numerical = math.Hypot(e.Numerical, fitRemainder*dense.Dot(gradient, f.change))
	if f.concluded == nil {
		return
	}
	for _, d := range f.concluded.Deviations {
		e.Noise = math.Hypot(e.Noise, dense.Dot(gradient, d))
	}
}

// unrecovered returns the part of some random fields that their rows do not give back. A fit has so many weak modes that
// the search for the weakest may stall among them, short of one that nothing holds.
func (l *linear) unrecovered() (mode estimate.Mode) {
	v := l.randomFields()
	least := fitTolerance * l.norm.of(v)
	for range recoveries {
		if floats.Add(v, l.cancel(l.factor.Push(v)).x); l.norm.of(v) < least {
			return mode
		}
	}
	mode.Free = l.norm.of(v) > unheld*length(l.factor.Push(v))
	return mode
}
