package patches

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/dense"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/fit"
	"github.com/gopinn/gopinn/internal/outputs"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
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
	a.Fit = &FitAssessment{Change: slices.Max(l.norm.byField(a.step)), Better: l.fitting.Fit, reduced: p, change: step.x}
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
	s := p.spread(a.r, draws, nil)
	if s.samples != nil {
		a.Cost.Work *= drawWork
	}
	// Where a whole function is free, some of its changes are held only by what the patches miss, and yield in any case.
	a.Fit.Better, a.Fit.Yielding = p.better(s, a.r), step.yielding && s.samples == nil && step.bending > clearBending*a.Fit.Change
	noise := make([]float64, len(l.problem.Fields))
	for _, d := range s.deviations() {
		for field, by := range l.norm.byField(d) {
			noise[field] = math.Hypot(noise[field], by)
		}
	}
	a.Noise = slices.Max(noise)
}

// spread is the directions in which the equations leave a fit free.
type spread struct {
	*linear
	basis   []direction // Their rows are orthonormal.
	samples []direction // Stand for the rest, if there are too many: their outer products have about the right sum.
	free    []bool      // By unknown: the data do not see it.

	columns []fit.Column
	noise   []float64 // By column.
	excess  []float64 // By row: its standard deviation over that which its weight assumes, or 0 for a hard one.
}

// spread finds the directions: those of the unknowns, and then those that random soft rows move the fields in, such as a
// missing initial value. The rows r tell the noise. The random ones have that of an earlier spread, if one is given.
func (p *reduced) spread(r []float64, draws int, earlier *spread) *spread {
	s, blocks := &spread{linear: p.linear}, p.softBlocks()
	if p.moves != nil {
		var changes [][]float64
		changes, s.free = p.Directions()
		for _, z := range changes {
			s.extend(p.sum(z, p.moves), 0)
		}
	}
	rng, unknowns := rand.New(rand.NewPCG(0, 0)), len(s.basis)
	for misses := 0; misses < 2; {
		if len(s.samples) == draws {
			s.basis = s.basis[:unknowns]
			break
		}
		w := make([]float64, len(r))
		for _, b := range blocks {
			for j, rows := 0, p.rowsOf(w, b.part); j < len(rows); j++ {
				rows[j] = rng.NormFloat64() / math.Sqrt(float64(draws))
			}
		}
		if earlier != nil {
			floats.Mul(w, earlier.excess)
		}
		sample := p.cancel(w)
		if s.samples = append(s.samples, sample); slices.Max(p.fitting.Roughness) == 0 && !s.extend(sample, 0.5) {
			if misses++; misses == 2 {
				s.samples = nil
			}
		}
	}
	s.columns = s.measure(r, blocks)
	s.noise, s.excess = fit.Noise(s.columns), make([]float64, len(r))
	var byRow [][]float64
	for k, c := range s.columns {
		byRow = append(byRow, c.NoiseByRow(s.noise[k]))
	}
	for _, b := range blocks {
		rows := p.rowsOf(s.excess, b.part)
		if floats.AddConst(1, rows); b.column >= 0 && !math.IsNaN(s.noise[b.column]) {
			floats.ScaleTo(rows, 1/p.fitting.Noise[b.column], byRow[b.column][:len(rows)])
			byRow[b.column] = byRow[b.column][len(rows):]
		}
	}
	return s
}

// extend adds to the basis what is new in a direction and does not bend the equations, if the soft rows have more than
// some share of that.
func (s *spread) extend(d direction, share float64) bool {
	d = s.sum([]float64{1}, []direction{d})
	for range 2 {
		d.add(1, s.cancel(s.hard(d.r)))
		for _, b := range s.basis {
			d.add(-dense.Dot(d.r, b.r), b)
		}
	}
	all := length(d.r)
	if all < rounding || share > 0 && length(s.hard(d.r)) > (1-share)*all {
		return false
	}
	s.basis = append(s.basis, s.sum([]float64{1 / all}, []direction{d}))
	return true
}

// measure returns the measured columns beside the model that has the rows r.
func (s *spread) measure(r []float64, blocks []soft) (columns []fit.Column) {
	for k, t := range s.fitting.columns {
		c := fit.Column{Term: &s.problem.Terms[t]}
		var points []expr.Points
		for _, b := range blocks {
			if b.column != k {
				continue
			}
			points, c.Misfit = append(points, b.site.points), append(c.Misfit, s.rowsOf(r, b.part)...)
			for _, d := range slices.Concat(s.basis, s.samples) {
				c.Used += dense.Dot(s.rowsOf(d.r, b.part), s.rowsOf(d.r, b.part))
			}
		}
		floats.Scale(s.fitting.Noise[k]/s.deviation, c.Misfit)
		c.Points = expr.Join(points...)
		columns = append(columns, c)
	}
	return columns
}

// deviations returns those of a models.Fit. They allow for weights that are not quite the noise's.
func (s *spread) deviations() (deviations [][]float64) {
	if slices.ContainsFunc(s.noise, math.IsNaN) {
		return [][]float64{slices.Repeat([]float64{math.NaN()}, len(s.x))}
	}
	if n := len(s.basis); n > 0 {
		variance := mat.NewSymDense(n, nil)
		for i, d := range s.basis {
			weighed := floats.MulTo(make([]float64, len(d.r)), d.r, s.excess)
			floats.Mul(weighed, s.excess)
			for j, other := range s.basis[:i+1] {
				variance.SetSym(j, i, dense.Dot(weighed, other.r))
			}
		}
		var eigen mat.EigenSym
		var vectors mat.Dense
		if !eigen.Factorize(variance, true) {
			return [][]float64{slices.Repeat([]float64{math.NaN()}, len(s.x))}
		}
		eigen.VectorsTo(&vectors)
		for k, value := range eigen.Values(nil) {
			x := s.sum(mat.Col(nil, k, &vectors), s.basis).x
			deviations = append(deviations, floats.ScaleTo(x, s.deviation*math.Sqrt(max(value, 0)), x))
		}
	}
	for _, d := range s.samples {
		deviations = append(deviations, floats.ScaleTo(make([]float64, len(d.x)), s.deviation, d.x))
	}
	return deviations
}

// better returns the Fit with the noise that the misfit has, and the roughness that makes the data likeliest: that which
// each function has, for each degree of freedom that the data give it (MacKay, Neural Computation 4, 1992).
func (p *reduced) better(s *spread, r []float64) *models.Fit {
	f := *p.fitting.Fit
	if !slices.ContainsFunc(s.noise, math.IsNaN) {
		f.Noise = fit.Weights(s.columns, s.noise)
	}
	used, functions, squares := -float64(len(s.basis)), 0.0, make([]float64, len(f.Roughness))
	for _, c := range s.columns {
		used += c.Used
	}
	for _, b := range p.softBlocks() {
		if b.column < 0 {
			squares[b.leaves[0].field] += math.Pow(length(p.rowsOf(r, b.part))/p.deviation, 2)
		}
	}
	for _, square := range squares {
		functions += min(math.Ceil(square), 1)
	}
	f.Roughness = slices.Clone(f.Roughness)
	for field, square := range squares {
		if square > 0 {
			// Even a function that the data would have flat keeps enough freedom to give it a band.
			f.Roughness[field] *= math.Sqrt((square + 1) / max(used/functions, 1))
		}
	}
	return &f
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
	l, p := a.rich, a.Fit.reduced
	s := p.spread(a.r, fewDraws, nil)
	if s.samples != nil {
		first := s
		s = p.spread(a.r, mostDraws, first)
		s.columns, s.noise = first.columns, first.noise
	}
	f := *a.Richer.Fit
	f.Deviations = s.deviations()
	a.Fit.concluded, a.Findings = &f, new(fit.Find(l.problem, s.columns, a.Error))
	if f.Left > 0 || !Firm(&f) {
		a.Ended, a.Advice = "the fit is not finished", "After a time limit, run it again. Otherwise give better first guesses."
	}
	for k, u := range a.Richer.Constants {
		found := estimate.Unknown{Name: u.Name, Value: u.Value, OnBound: u.Value == l.problem.Unknowns[k].Min || u.Value == l.problem.Unknowns[k].Max}
		for _, d := range f.Deviations {
			found.Deviations = append(found.Deviations, d[l.firstUnknown()+k])
		}
		if found.StandardError = math.Hypot(length(found.Deviations), a.Fit.change[l.firstUnknown()+k]); s.free != nil && s.free[k] {
			found.StandardError = math.Inf(1)
		}
		if f.Held {
			found.StandardError = math.NaN()
		}
		a.Unknowns = append(a.Unknowns, found)
	}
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
