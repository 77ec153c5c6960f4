package patches

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/eigen"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/outputs"
	"github.com/gopinn/gopinn/models"
)

// The estimate of modes.
const (
	// The shapes of values within clustered of each other, relative to the shift, may mix with no error.
	clustered = 0.02
	// A value's error is at least shapeShare of its shape's. Its own change says too little of a singularity.
	shapeShare = 0.5
	// A value that would be wanted if it moved by doubtful times its change is refined for too.
	doubtful = 20
	// A condition too many is to blame once significantSurplus of something is unmet.
	significantSurplus = 1e-2
)

// change is what more degrees make of one mode.
type change struct {
	step  []float64 // Of its shape.
	value float64   // Of its μ, in modulus.
}

// Assess finds the modes again on patches of higher degrees. The error is that of the worst value or shape.
func (s *ModeSolver) Assess(m *models.Model, _ float64) (*Assessment, error) {
	rich := s.enriched(m)
	searches, err := s.find(rich, false, func(first float64) float64 { return max(min(first, 1e-2)*leastRemainder/10, rounding) })
	if err != nil {
		return nil, err
	}
	if searches == nil || len(m.Spectrum.Modes) == 0 {
		return s.failure(m)
	}
	t := searches[0].t
	a := &Assessment{Measurements: estimate.Measurements{Settled: true}, plain: m.Clone(), rich: t.linear, Indicators: make([]Indicator, len(t.cells))}
	a.plain.Constants[0].Value = t.shift
	var found []mode
	for _, f := range searches {
		found = append(found, f.assess(a, rich)...)
	}
	a.findPeaks()
	a.Richer = s.model(rich, t.system, found)
	if a.Ended == "" {
		a.Ended, a.Advice = s.shortfall(a.Richer.Modes())
	}
	a.Mode.Wall, _ = t.lackingWall()
	if a.Mode.Free = a.Mode.Wall != ""; a.Unmet > significantSurplus && t.surplusWall() != "" {
		a.Error, a.Ended, a.Advice = math.Inf(1), "the equations and conditions are not met together: "+t.surplusWall(), "Take one out."
	}
	// The outputs are those of the first mode.
	first := eigen.NewBlock(1, len(t.x))
	copy(first.Row(0), a.Richer.Spectrum.Modes[0].Coefficients)
	a.step, a.r = s.changeOf(t, rich, first, []float64{s.pencil.Mu(a.Richer.Constants[0].Value)})[0].step, make([]float64, t.pattern.Rows)
	return a, nil
}

// assess adds the search's part to an assessment of the modes that it began from, and returns its own with their errors.
func (f *search) assess(a *Assessment, began *models.Model) []mode {
	t := f.t
	a.Error, a.Cost = max(a.Error, f.left), Cost{a.Cost.Bytes + t.cost().Bytes + 8*t.mass.Entries(), a.Cost.Work + f.work}
	vectors, sources := f.subspace.Vectors(repeated(f.left))
	changes := f.changeOf(t, began, vectors, f.values[:min(f.needed+1, len(f.values))])
	errors, worst := slices.Repeat([]float64{math.Inf(1)}, len(f.values)), -1
	var worstRows []float64
	for _, i := range f.doubted(changes) {
		after := t.miss(vectors.Row(i), sources.Row(i))
		own := &Assessment{plain: a.plain, rich: new(*t.linear), step: changes[i].step}
		own.rich.x, own.rich.r = floats.SubTo(make([]float64, len(t.x)), vectors.Row(i), own.step), floats.SubTo(make([]float64, len(after)), after, t.factor.Push(own.step))
		own.rich.x[t.firstUnknown()] = f.values[i]
		left, distance, residual := own.indicate(after), math.Abs(f.values[i]-t.shift), t.residualNorm(after)
		share, shape := left/max(slices.Max(t.norm.byField(own.step)), rounding), max(left, residualShare*residual, f.unconverged(i))
		errors[i] = max(share*changes[i].value, shapeShare*shape*f.size(i), distance*f.subspace.Residuals[i]*min(f.unconverged(i), 1))
		if imaginary := math.Abs(imag(1 / f.subspace.Values[i])); imaginary < doubtful*max(errors[i], distance*max(shape, rounding)) {
			errors[i] = max(errors[i], imaginary)
		} else if a.Ended == "" && slices.Contains(f.judged(), i) {
			a.Ended = fmt.Sprintf("some of the eigenvalues are complex, such as %s = %.6g ± %.6gi, and only real ones are listed", f.name(), f.values[i], imaginary)
			a.Advice = "Ask for fewer modes, or look for a sign that makes the equations unsymmetric."
		}
		if a.Error = max(a.Error, shape, (errors[i]-rounding*distance)/f.size(i)); residual > a.Residual {
			a.Residual, worstRows, worst = residual, after, i
		}
		errors[i] = max(errors[i], rounding*distance)
		a.floor = max(a.floor, errors[i]/f.size(i))
		a.add(own.Indicators)
	}
	if worst >= 0 {
		x := slices.Clone(vectors.Row(worst))
		x[t.firstUnknown()] = f.values[worst]
		misses := t.misses(x)
		if a.WorstTerm, a.WorstPoint = t.worst(misses, worstRows); imag(f.subspace.Values[worst]) == 0 {
			a.Unmet = t.unmet(x, misses)
		}
	}
	vectors, _ = f.subspace.Vectors(repeated(a.Error))
	return f.modes(vectors, errors)
}

// failure returns the assessment of a model for which no mode could be found.
func (s *ModeSolver) failure(m *models.Model) (*Assessment, error) {
	y, err := s.systemOf(m.Patches)
	if err != nil {
		return nil, err
	}
	a, l := &Assessment{Measurements: estimate.Measurements{Error: math.Inf(1)}, Richer: m}, y.linearise(append(m.Patches.Coefficients(), 1), 1)
	if a.WorstTerm, a.WorstPoint = l.worst(l.misses(l.x), l.r); !l.finite() {
		a.Residual = math.Inf(1)
	}
	a.Ended, a.Advice = estimate.Unresolved+": it has found no mode", "After a time limit, run it again. Otherwise check that the eigenvalue's factor is not 0."
	return a, nil
}

// changeOf returns how far the modes with some values are from those of a model on the same patches.
func (s *ModeSolver) changeOf(t *inverse, m *models.Model, vectors eigen.Block, values []float64) (changes []change) {
	old := s.blockOf(m)
	grams := t.Gram(old)
	products, overlaps := old.Dots(grams), vectors.Dots(grams)
	for i, mu := range values {
		closeness := make([]float64, old.Rows)
		for j, overlap := range overlaps.Row(i) {
			closeness[j] = overlap * overlap / products.Row(j)[j]
		}
		var near []int
		for j, mode := range m.Spectrum.Modes {
			if j == floats.MaxIdx(closeness) || math.Abs(s.pencil.Mu(mode.Value)-mu) <= clustered*math.Abs(mu-t.shift) {
				near = append(near, j)
			}
		}
		gram, along := mat.NewDense(len(near), len(near), nil), mat.NewVecDense(len(near), nil)
		for k, j := range near {
			along.SetVec(k, overlaps.Row(i)[j])
			for l, other := range near {
				gram.Set(k, l, products.Row(j)[other])
			}
		}
		_ = along.SolveVec(gram, along) // Modes are independent, though their sizes may differ greatly.
		c, total := change{step: slices.Clone(vectors.Row(i))}, 0.0
		for k, j := range near {
			floats.AddScaled(c.step, -along.AtVec(k), old.Row(j))
			part := along.AtVec(k) * math.Sqrt(products.Row(j)[j])
			c.value, total = math.Hypot(c.value, part*(s.pencil.Mu(m.Spectrum.Modes[j].Value)-mu)), math.Hypot(total, part)
		}
		c.value /= total
		changes = append(changes, c)
	}
	return changes
}

// doubted returns the indices of the wanted values, and of the neighbours that may yet prove to be among them.
func (f *search) doubted(changes []change) []int {
	doubted, direction := f.judged(), f.direction(f.values)
	edge := f.rank(f.values[doubted[len(doubted)-1]], direction)
	for _, i := range f.order[min(f.count, len(f.order)):] {
		if i >= len(changes) || f.rest.count > 0 || changes[i].value < doubtful*f.subspace.Residuals[i]*math.Abs(f.values[i]-f.t.shift) {
			continue // Its change is unknown, or is the iteration's.
		}
		if min(f.rank(f.values[i]-doubtful*changes[i].value, direction), f.rank(f.values[i]+doubtful*changes[i].value, direction)) <= edge {
			doubted = append(doubted, i)
		}
	}
	return doubted
}

// size returns what the error of a value is relative to. For one that is zero, or nearly, it is the next in modulus.
func (f *search) size(i int) float64 {
	const apart, rounded = 1e-6, 1e-5 // Rounding goes by the distance to the shift.
	size, next := math.Abs(f.values[i]), math.Inf(1)
	floor := rounded * math.Abs(f.values[i]-f.t.shift)
	for _, mu := range f.values {
		if math.Abs(mu) > max(size, floor) {
			next = min(next, math.Abs(mu))
		}
	}
	if size < apart*next && !math.IsInf(next, 1) {
		return next
	}
	return max(size, floor)
}

// name returns that of μ.
func (s *ModeSolver) name() string {
	if s.pencil.Power == 1 {
		return s.pencil.Eigenvalue.Name
	}
	return fmt.Sprintf("%s^%g", s.pencil.Eigenvalue.Name, s.pencil.Power)
}

// shortfall says why the modes that were found are not those that were asked for, if they are not.
func (s *ModeSolver) shortfall(modes []models.Mode) (fault, advice string) {
	switch u := s.pencil.Eigenvalue; {
	case len(modes) == 0 && u.Modes == 0:
		return fmt.Sprintf("no mode near %s = %g lies within its bounds and can meet %q", u.Name, u.Start, s.pencil.Size.Term.Name),
			"Widen the bounds, or give the size as in \"integral(u^2) = 1\"."
	case len(modes) < u.Modes:
		return fmt.Sprintf("%s has only %d of the %d modes that were asked for", u.Name, len(modes), u.Modes), "Ask for fewer, or widen any min and max."
	case modes[0].Value < 0 && math.Mod(math.Abs(s.pencil.Power), 2) != 1:
		return fmt.Sprintf("a mode has %s = %.6g, so %s is not real", s.name(), s.pencil.Mu(modes[0].Value), u.Name),
			"Check the signs in the equations. To list such modes, make that power the unknown. To leave them out, set min = 0."
	}
	return "", ""
}

// add takes the indicators of one more mode into an assessment's. Each counts by the square of its error.
func (a *Assessment) add(indicators []Indicator) {
	for i, in := range indicators {
		all := &a.Indicators[i]
		total := math.Hypot(all.Error, in.Error)
		share := 1.0
		if total > 0 {
			share = in.Error * in.Error / (total * total)
		}
		for axis := range all.Shares {
			all.Shares[axis] += share * (in.Shares[axis] - all.Shares[axis])
			all.Focus[axis] += share * (in.Focus[axis] - all.Focus[axis])
		}
		all.Decay, all.Reduction = all.Decay+share*(in.Decay-all.Decay), all.Reduction+share*(in.Reduction-all.Reduction)
		all.Error, all.Nesting, all.Layers = total, in.Nesting, in.Layers
	}
}

// Reassess assesses a model that is its own richer one, such as a stored solution.
func (s *ModeSolver) Reassess(m *models.Model) (*Assessment, error) {
	if len(m.Spectrum.Modes) == 0 {
		return s.failure(m)
	}
	plain, err := s.Plain(m)
	if err == nil {
		plain, _, err = s.Step(plain, Attempt{Wanted: rounding})
	}
	if err != nil {
		return nil, err
	}
	a, err := s.Assess(plain, 1)
	if err == nil {
		a.Richer = m
	}
	return a, err
}

// Examine completes an assessment for a verdict. A problem that lacks a condition is singular at every shift.
func (s *ModeSolver) Examine(a *Assessment) (m estimate.Measurements, err error) {
	if m = a.Measurements; a.rich == nil {
		return m, nil
	}
	if modes := a.Richer.Modes(); len(modes) > 0 {
		m.Unknowns = []estimate.Unknown{{Name: s.pencil.Eigenvalue.Name, Value: modes[0].Value, StandardError: min(modes[0].Error, math.MaxFloat64)}}
	}
	if m.Mode, err = s.determinacy(a); err == nil {
		_, err = a.measureOutputs(outputs.Side(s.problem), math.MaxInt)
	}
	m.Error = max(m.Error, a.floor) // It has the values' rounding, which refinement would chase in vain.
	m.Mode.Bounded, m.Outputs = !m.Mode.Free, a.Outputs
	return m, err
}
