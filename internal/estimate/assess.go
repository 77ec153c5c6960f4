package estimate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/scales"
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
	dense   bool // It takes four times the points.
}

// New returns an estimator for the sampler's problem, whose fields have these sizes.
func New(b *xla.Backend, s discretise.Sampler, sizes []models.Output, seed uint64) Estimator {
	return Estimator{sampler: s, Problem: s.Problem, backend: b, sizes: sizes, seed: seed}
}

// Assessment is what one step measures. Only a thorough one has the Mode and the Unknowns.
type Assessment struct {
	Measurements
	Work float64 // Its cost, in the units of losses.Loss.Work.

	corrected pde.Points // Some points, with the fields after the step as Measured.
}

// MaxParameters limits the parameters that the step may move.
const MaxParameters = 6000

// sharpUnits is how many steeper units the step may use.
const sharpUnits = 12

// limit frees only the outer layers of a model that has too many parameters.
func limit(m *models.Model) {
	for _, train := range []models.Train{models.Frozen, models.Last} {
		if len(m.Theta()) > MaxParameters {
			m.Train = train
		}
	}
}

func (c Estimator) measured() bool {
	return slices.ContainsFunc(c.Terms, func(t pde.Term) bool { return t.Kind == pde.Data })
}

// linearise returns the system of a model's terms at new points. Its step may move a richer model with the same values.
func (c Estimator) linearise(m, richer *models.Model) (*system, []losses.Term) {
	weights := discretise.Weights(c.Problem, richer, c.sizes)
	terms := discretise.Terms(c.Problem, c.sampler.ImportanceSample(c.backend, m, weights, c.seed, c.Counts(richer)), weights)
	return newSystem(c.backend, c.Problem, richer, c.sizes, terms, c.seed), terms
}

// sharpened returns a model with steeper units than it has, which is what it is poor at and so what is left of its error.
func (c Estimator) sharpened(m *models.Model) *models.Model {
	m = m.Dense()
	discretise.Sharpen(c.Problem, m, c.Domain.Sample(sharpUnits, c.seed), 3, c.seed)
	limit(m)
	return m
}

// Assess estimates a model's error. A thorough assessment also looks for the weakest mode, and at the unknowns.
func (c Estimator) Assess(m *models.Model, thorough bool) (a Assessment, err error) {
	defer xla.Recover(&err)
	m = c.sharpened(m)
	s, terms := c.linearise(m, m)
	defer s.free()

	a.Error, a.Residual, a.Unmet = math.Inf(1), math.Inf(1), math.Inf(1)
	a.WorstTerm, a.WorstPoint = c.worst(s, terms)
	if s.solve == nil {
		return a, nil
	}
	change := s.step()
	a.Error, a.Residual, a.Unmet = c.relative(s, change), floats.Norm(s.r, 2), c.unmet(s, m, terms, change)
	if c.measured() {
		// The step bends the equations towards any noise in the data, so what they miss without it counts too.
		a.Unmet = min(a.Unmet, c.unmet(s, m, terms, make([]float64, len(change))))
	}
	if m.Train == models.Last { // So few directions can mend little of the error.
		a.Error = max(a.Error, a.Unmet)
	}
	a.Work = 2.5 * s.loss.Work() // With the choice of points, and on the slower backend.
	if thorough {
		if c.measured() {
			a.Error = max(a.Error, c.relative(s, s.scatter()))
		}
		a.Unknowns, a.corrected = s.unknowns(m.Constants, change), s.corrected(change, c.sizes)
		a.Mode = s.weakest(sensitive)
		if smooth := c.smoothMode(m, terms); smooth.Sensitivity > a.Mode.Sensitivity {
			smooth.Unresolved = a.Mode.Unresolved
			a.Mode = smooth
		}
	}
	return a, nil
}

// Counts returns how many points each term needs. With too few the step would fit them, and run wild in between.
func (c Estimator) Counts(m *models.Model) func(term int) int {
	moved, times := len(m.Theta()), 1
	if c.dense {
		times = 4
	}
	return func(term int) int { return times * assessedCount(c.Problem, &c.Terms[term], moved) }
}

func assessedCount(p *pde.Problem, t *pde.Term, moved int) int {
	if t.Kind == pde.Equation {
		return max(2*discretise.DefaultCount(p, t), 5*moved/(2*len(p.Fields)))
	}
	return max(2*discretise.DefaultCount(p, t), moved/4)
}

// smoothMode looks for the weakest mode among the functions near a new network. A missing condition frees a smooth
// function, which a network that has been trained to be steep may be unable to show.
func (c Estimator) smoothMode(m *models.Model, terms []losses.Term) Mode {
	terms = slices.Clone(terms)
	natural := scales.Weights(c.Problem, m.Constants, c.sizes, 1)
	for i, t := range terms {
		// Each residual becomes its linearisation about the solution, with the coefficients as measured values.
		var coefficients, linear []*pde.Expr
		for _, residual := range t.Residuals {
			sum := pde.Number(0)
			for _, leaf := range append(pde.Leaves(pde.OpField, residual), pde.Leaves(pde.OpUnknown, residual)...) {
				sum = pde.Add(sum, pde.Mul(pde.Measured(len(coefficients)), leaf))
				coefficients = append(coefficients, pde.PartialBy(residual, leaf))
			}
			linear = append(linear, sum)
		}
		terms[i].Residuals, terms[i].Weights = linear, natural[i]
		terms[i].Points.Measured = must(losses.Predict(c.backend.Host(), m, c.Problem, t.Points, coefficients...))
	}
	probe := discretise.NewModel(c.Problem, discretise.CompleteSpec(c.Problem, models.Spec{}), c.sizes, c.seed)
	probe.Constants = m.Constants
	limit(probe)
	for _, n := range probe.Networks { // Or the inner layers would hardly move it.
		floats.Scale(10, n.Layers[len(n.Layers)-1].Weight)
	}
	s := newSystem(c.backend, c.Problem, probe, c.sizes, terms, c.seed)
	defer s.free()
	if len(c.Domain.Axes) > 2 {
		return s.weakest(sensitiveSmooth)
	}
	return s.weakest(sensitive)
}

// relative returns the largest change of any field as a share of its norm about its level.
func (c Estimator) relative(s *system, change []float64) (sharp float64) {
	unit := math.Sqrt(ghost) // The norm of a field of its natural size.
	norms, varies := make([]float64, len(c.sizes)), make([]float64, len(c.sizes))
	for i, size := range c.sizes {
		values := slices.Clone(s.field(s.values, i))
		norms[i] = floats.Norm(values, 2)
		floats.AddConst(-size.Shift/size.Scale*unit/math.Sqrt(float64(len(values))), values)
		varies[i] = floats.Norm(values, 2)
	}
	for i := range c.sizes {
		// A field that is all but zero beside the others is measured against them.
		moved, norm := floats.Norm(s.field(change, i), 2), max(norms[i], 0.01*min(floats.Max(norms), unit))
		sharp = max(sharp, moved/min(norm, max(varies[i], 0.1*unit)))
	}
	if math.IsNaN(sharp) {
		return math.Inf(1)
	}
	return sharp
}

// unmet returns the largest mean absolute residual that a change would leave, as a share of its natural size or of
// the size of its parts, whichever is more. A contradiction shows in that mean, and a singular corner does not.
func (c Estimator) unmet(s *system, m *models.Model, terms []losses.Term, change []float64) (largest float64) {
	left := floats.AddTo(make([]float64, len(change)), s.r, change)
	natural := scales.Weights(c.Problem, m.Constants, c.sizes, 1)
	for i, t := range terms {
		if c.Terms[i].Kind == pde.Data {
			continue
		}
		for k, r := range s.loss.Of(left, i) {
			count := float64(len(r))
			missed, parts := floats.Norm(r, 1)/math.Sqrt(count), 0.0
			if !c.sampler.Fixed(i) {
				missed = 0
				for j, part := range must(losses.Predict(c.backend.Host(), m, c.Problem, t.Points, c.partsOf(t.Residuals[k])))[0] {
					weight := t.Points.Weight[j]
					missed += weight * math.Abs(r[j]) / math.Sqrt(count)
					parts += weight * weight * part * math.Sqrt(natural[i][k]) / count
				}
			}
			missed *= math.Sqrt(natural[i][k] / t.Weights[k])
			if finite(parts) {
				missed /= max(1, parts)
			}
			largest = max(largest, missed)
		}
	}
	return largest
}

// partsOf returns the sum of the absolute values of what each derivative of a field adds to a residual.
func (c Estimator) partsOf(residual *pde.Expr) *pde.Expr {
	sum := pde.Number(0)
	for _, leaf := range pde.Leaves(pde.OpField, residual) {
		varying := leaf
		if leaf.Derivative == "" {
			varying = pde.Sub(leaf, pde.Number(c.sizes[leaf.Index].Shift))
		}
		sum = pde.Add(sum, pde.Call("abs", pde.Mul(pde.PartialBy(residual, leaf), varying)))
	}
	return sum
}

// worst names the equation or condition with the largest residual, and the point where it is largest.
func (c Estimator) worst(s *system, terms []losses.Term) (term, point string) {
	largest := -1.0
	for i, t := range terms {
		byPoint := discretise.Squares(s.loss.Of(s.r, i))
		if c.Terms[i].Kind == pde.Data || len(byPoint) == 0 {
			continue
		}
		if bad := slices.IndexFunc(byPoint, func(v float64) bool { return !finite(v) }); bad >= 0 {
			return t.Name, c.Domain.Describe(t.Points, bad)
		}
		if sum := floats.Sum(byPoint); sum > largest {
			for j := range byPoint {
				if !c.sampler.Fixed(i) {
					byPoint[j] /= t.Points.Weight[j] * t.Points.Weight[j]
				}
			}
			largest, term, point = sum, t.Name, c.Domain.Describe(t.Points, floats.MaxIdx(byPoint))
		}
	}
	return term, point
}
