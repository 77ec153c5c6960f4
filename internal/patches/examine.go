package patches

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/outputs"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
)

// Examine completes an assessment for a verdict.
func (s *Solver) Examine(a *Assessment) (estimate.Measurements, error) {
	a.conclude()
	m, l := a.Measurements, a.rich
	if a.step == nil {
		return m, nil
	}
	if a.Fit == nil {
		m.Unknowns = l.standardErrors(a.Richer.Constants, a.step)
	} else if m.Ended != "" { // What is not solved yet is free.
		return m, nil
	}
	var err error
	if m.Mode, err = s.determinacy(a); err != nil {
		return m, err
	}
	switch {
	case a.Fit != nil || m.Unknowns != nil: // Data stand in for conditions, and unknowns take more.
	case m.Mode.Free && m.Mode.Wall == "":
		m.Mode.Wall = l.poorerEnd()
	case len(l.whole) == 1 || m.Score() > doubtfulError:
		m.Excess = l.excess()
	}
	if m.Excess != "" && len(l.whole) == 1 { // A stiff equation hides a contradiction in a thin layer, which no corner excuses.
		for i := range l.cells {
			m.Unmet = max(m.Unmet, min(l.residualOf(&l.cells[i], a.r), 1))
		}
	}
	if m.Mode.Bounded = !m.Mode.Free; m.Mode.Bounded {
		a.floor = max(a.floor, residualRounding*m.Mode.Sensitivity)
		if a.Fit == nil && m.Error < mostRounding {
			l.wanted = m.Error / 5
			a.floor = max(a.floor, l.roundingError(columnsOf(a.Richer)))
		}
		m.Error = max(m.Error, a.floor)
	}
	_, err = a.measureOutputs(outputs.Side(s.problem), math.MaxInt)
	m.Outputs = a.Outputs
	return m, err
}

// HasExcess says that there are more conditions than the equations take, which is harmless if they agree.
func (a *Assessment) HasExcess() bool {
	return a.step != nil && a.Fit == nil && len(a.rich.problem.Unknowns) == 0 && a.rich.excess() != ""
}

// determinacy returns the weakest mode, which is free if its sensitivity goes on growing with the degree.
func (s *Solver) determinacy(a *Assessment) (estimate.Mode, error) {
	mode := a.rich.weakest()
	if mode.Wall = a.Mode.Wall; a.Mode.Free {
		mode.Free = true
		return mode, nil
	}
	if mode.Free = mode.Sensitivity > singular; mode.Free || mode.Sensitivity < held {
		return mode, nil
	}
	weakest := func(by int) (estimate.Mode, error) {
		m := s.regraded(a.plain, by)
		y, err := s.systemOf(m.Patches)
		if err != nil {
			return estimate.Mode{}, err
		}
		l := y.linearise(columnsOf(m), a.rich.load)
		l.factorise(nil)
		return l.weakest(), nil
	}
	if least, _ := a.plain.Patches.Degrees(); mode.Sensitivity > ridgeHeld && least > Order(s.problem)+lowDegree {
		// It can grow no more, so only far lower degrees show whether it has.
		lower, err := weakest(Order(s.problem) + lowDegree - least)
		if mode.Free = mode.Sensitivity > ridgeGrowth*lower.Sensitivity; mode.Free || err != nil {
			return mode, err
		}
	}
	lower, err := weakest(0)
	for by := 2 * enrichment; err == nil && mode.Sensitivity > maxModeGrowth*lower.Sensitivity; by += enrichment {
		if mode.Free = mode.Sensitivity > sensitive; mode.Free {
			break
		}
		lower = mode // It may be a mode that is held, and only now comes within reach of the polynomials.
		mode, err = weakest(by)
	}
	return mode, err
}

// weakest returns the change v of the fields that least moves the residuals, by Davidson's method. It takes the singular
// values of J on its subspace, so it sees past the ridge.
func (l *linear) weakest() (mode estimate.Mode) {
	v := l.randomFields()
	// The basis is orthonormal in the norm, and J takes it to the images times the upper triangle.
	var basis, grams, images [][]float64
	upper, direction := mat.NewDense(maxModeSteps, maxModeSteps, nil), l.factor.Solve(l.norm.gram(v))
	for n := range maxModeSteps {
		for range 2 {
			for k, b := range basis {
				floats.AddScaled(direction, -floats.Dot(direction, grams[k]), b)
			}
		}
		gram := l.norm.gram(direction)
		size := math.Sqrt(floats.Dot(direction, gram))
		if !(size > 0) {
			break
		}
		floats.Scale(1/size, direction)
		floats.Scale(1/size, gram)
		image := l.factor.Push(direction)
		for k, earlier := range images {
			upper.Set(k, n, floats.Dot(image, earlier))
		}
		upper.Set(n, n, orthonormalise(image, images))
		basis, grams, images = append(basis, direction), append(grams, gram), append(images, image)

		var svd mat.SVD
		var right mat.Dense
		svd.Factorize(upper.Slice(0, n+1, 0, n+1), mat.SVDThinV)
		svd.VTo(&right)
		clear(v)
		for k, b := range basis {
			floats.AddScaled(v, right.At(k, n), b)
		}
		least, before := svd.Values(nil)[n], mode.Sensitivity
		if mode.Sensitivity = 1 / least; mode.Sensitivity > singular || n > 1 && mode.Sensitivity < minModeGain*before {
			break
		}
		residual := l.factor.Pull(l.factor.Push(v))
		floats.AddScaled(residual, -least*least, l.norm.gram(v))
		direction = l.factor.Solve(residual)
	}
	mode.Field, mode.Point = l.peak(v)
	return mode
}

func (l *linear) randomFields() []float64 {
	rng, v := rand.New(rand.NewPCG(0, 0)), make([]float64, len(l.x))
	for _, c := range l.cells {
		for field, size := range l.norm.sizes {
			for k := range c.terms[field] {
				c.of(v, field)[k] = size * rng.NormFloat64() / float64(1+k)
			}
			c.of(v, field)[0] += size
		}
	}
	return v
}

// peak says which field a change moves most, and where.
func (l *linear) peak(v []float64) (field, point string) {
	f, largest := floats.MaxIdx(l.norm.byField(v)), -1.0
	var at expr.Points
	for i := range l.cells {
		c := &l.cells[i]
		for j, value := range l.at(c, c.sites[0], v).Field(f, "") {
			if c.has[f] && math.Abs(value) > largest {
				largest, at = math.Abs(value), c.Collocation.Slice(j, j+1)
			}
		}
	}
	if at.Len() == 0 {
		return l.problem.Fields[f].Name, ""
	}
	return l.problem.Fields[f].Name, l.problem.Domain.Describe(at, 0)
}

// standardErrors returns the unknowns of a problem with no data, with theirs.
func (l *linear) standardErrors(unknowns []models.Unknown, step []float64) (found []estimate.Unknown) {
	for k, u := range unknowns {
		entry, unit := l.firstUnknown()+k, make([]float64, len(l.x))
		unit[entry] = 1
		column := l.factor.Solve(unit)
		ridgeShare, onBound := column[entry]*l.factor.Damping[entry], u.Value == l.problem.Unknowns[k].Min || u.Value == l.problem.Unknowns[k].Max
		if onBound { // It may be held there, and then has no column.
			ridgeShare = 0
		}
		deviation := estimate.StandardError(nil, step[entry], ridgeShare)
		found = append(found, estimate.Unknown{Name: u.Name, Value: u.Value, StandardError: deviation, OnBound: onBound})
	}
	return found
}
