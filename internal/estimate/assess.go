package estimate

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/fit"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// Estimator measures networks that solve one problem, by one undamped Gauss-Newton step on points that were not
// trained on.
type Estimator struct {
	sampler discretise.Sampler
	*pde.Problem
	backend *xla.Backend
	sizes   []models.Output
	seed    uint64
}

// New returns an estimator for the sampler's problem, whose fields have these sizes.
func New(b *xla.Backend, s discretise.Sampler, sizes []models.Output, seed uint64) Estimator {
	return Estimator{sampler: s, Problem: s.Problem, backend: b, sizes: sizes, seed: seed}
}

// Assessment is what one step measures. Only a thorough one has the Mode and the Unknowns.
type Assessment struct {
	Measurements
	Work float64 // Its cost, in the units of losses.Loss.Work.

	variations []float64 // What each field's error is measured against, in units of its size.
}

// limit frees only the outer layers of a model that has too many parameters.
func limit(m *models.Model) {
	for _, train := range []models.Train{models.Frozen, models.Last} {
		if len(m.Theta()) > MaxParameters {
			m.Train = train
		}
	}
}

// sharpened returns a model with steeper units than it has, which is what it is poor at and so what is left of its error.
func (c Estimator) sharpened(m *models.Model) *models.Model {
	m = m.Dense()
	discretise.Sharpen(c.Problem, m, c.Domain.Sample(sharpUnits, c.seed), sharpness, c.seed)
	limit(m)
	return m
}

// linearise returns the system of a model's terms at new points.
func (c Estimator) linearise(m *models.Model) (*system, []losses.Term, error) {
	weights, moved := discretise.Weights(c.Problem, m, c.sizes), len(m.Theta())
	count := func(term int) int { return assessedCount(c.Problem, &c.Terms[term], moved) }
	terms := discretise.Terms(c.Problem, c.sampler.ImportanceSample(c.backend, m, weights, c.seed, count), weights)
	s, err := c.newSystem(m, terms)
	return s, terms, err
}

// Assess estimates a model's error. A thorough assessment also looks for the weakest mode, and at the unknowns.
func (c Estimator) Assess(m *models.Model, thorough bool) (a Assessment, err error) {
	defer xla.Recover(&err)
	m = c.sharpened(m)
	s, terms, err := c.linearise(m)
	if err != nil {
		return a, err
	}
	defer s.free()

	a.Error, a.Residual, a.Unmet = math.Inf(1), math.Inf(1), math.Inf(1)
	a.WorstTerm, a.WorstPoint = c.worst(s, terms)
	if s.invert == nil {
		return a, nil
	}
	plain := s.gaussNewton()
	a.variations = c.variations(s.fields, m, terms)
	a.Error = max(a.relative(s.fields.moved(plain)), a.relative(s.fields.moved(s.balance(plain, c.means(s, terms)))))
	a.Residual, a.Unmet = floats.Norm(s.r, 2), c.unmet(s, m, terms, plain.r)
	if c.HasData() {
		// The step bends the equations towards any noise in the data, so what they miss without it counts too.
		a.Unmet = min(a.Unmet, c.unmet(s, m, terms, make([]float64, len(s.r))))
	}
	if m.Train == models.Last { // So few directions can mend little of the error.
		a.Error = max(a.Error, a.Unmet)
	}
	a.Work = workOverhead * s.work()
	if !thorough {
		return a, nil
	}
	if c.HasData() {
		columns, err := s.columns(c.backend.Host(), m)
		if err != nil {
			return a, err
		}
		// With no witness a network has no bands for the noise, so that counts as error.
		a.Findings, a.Noise = new(fit.Find(c.Problem, columns, a.Error)), a.relative(s.scatter())
		a.Error = max(a.Error, a.Noise)
	}
	a.Unknowns = s.unknowns(m.Constants, plain, a.Findings)
	a.Mode = s.weakest(sensitive)
	smooth, err := c.smoothMode(m, terms)
	if smooth.Sensitivity > a.Mode.Sensitivity {
		smooth.Unresolved = a.Mode.Unresolved // That is said of the estimate, which the probe has no part in.
		a.Mode = smooth
	}
	return a, err
}

// assessedCount returns how many points a term needs. With too few the step would fit them, and run wild in between.
func assessedCount(p *pde.Problem, t *pde.Term, moved int) int {
	if t.Kind == pde.Equation {
		return max(2*discretise.DefaultCount(p, t), 5*moved/(2*len(p.Fields)))
	}
	return max(2*discretise.DefaultCount(p, t), moved/4)
}
