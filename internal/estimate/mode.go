package estimate

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
)

// weakest returns the weakest mode. It is free only if it is at least that sensitive. The system's damping may change.
func (s *system) weakest(least float64) Mode {
	if s.invert == nil {
		return Mode{}
	}
	m := s.powerIteration()
	m.Unresolved = m.Sensitivity*m.Sensitivity*s.mu > maxRidgeShareOfMode
	if m.Sensitivity > least {
		s.damp(heavierRidge * s.mu)
		m.Free = m.Sensitivity > maxSensitivityFall*s.powerIteration().Sensitivity
	}
	return m
}

// powerIteration finds the largest singular value of JᵤG^(-1/2), and where its singular vector peaks.
func (s *system) powerIteration() Mode {
	rng, shape := rand.New(rand.NewPCG(0, 0)), make([]float64, len(s.fields.values))
	for i := range shape {
		shape[i] = 1 + rng.NormFloat64()
	}
	for range powerIterations {
		floats.Scale(1/floats.Norm(shape, 2), shape)
		shape = s.fields.jacobian.Push(s.invert(s.fields.jacobian.Pull(shape)))
	}
	byPoint, count := discretise.Squares([][]float64{shape}), s.fields.points[0].Len()
	peak := floats.MaxIdx(byPoint)
	slices.Sort(byPoint)
	broad := floats.Sum(byPoint[:len(byPoint)-spikePoints]) / floats.Sum(byPoint)
	return Mode{
		Sensitivity: math.Sqrt(broad * floats.Norm(shape, 2)),
		Field:       s.Fields[peak/count].Name, Point: s.Domain.Describe(s.fields.points[peak/count], peak%count),
	}
}

// smoothMode looks for the weakest mode among the functions near a new network. A missing condition frees a smooth
// function, which a network that has been trained to be steep may be unable to show.
func (c Estimator) smoothMode(m *models.Model, terms []losses.Term) (Mode, error) {
	terms = slices.Clone(terms)
	natural := scales.Weights(c.Problem, m.Constants, c.sizes, 1)
	for i, t := range terms {
		// Each residual becomes its linearisation about the solution, with the coefficients as measured values.
		var coefficients, linear []*expr.Expr
		for _, residual := range t.Residuals {
			sum := expr.Number(0)
			for _, leaf := range append(expr.Leaves(expr.OpField, residual), expr.Leaves(expr.OpUnknown, residual)...) {
				sum = expr.Add(sum, expr.Mul(expr.Measured(len(coefficients)), leaf))
				coefficients = append(coefficients, expr.PartialBy(residual, leaf))
			}
			linear = append(linear, sum)
		}
		terms[i].Residuals, terms[i].Weights = linear, natural[i]
		terms[i].Points.Measured = must(losses.Predict(c.backend.Host(), m, c.Extended(), t.Points, coefficients...))
	}
	probe := discretise.NewModel(c.Problem, discretise.CompleteSpec(c.Problem, models.Spec{}), c.sizes, c.seed)
	probe.Constants = m.Constants
	limit(probe)
	for _, n := range probe.Networks {
		floats.Scale(probeGain, n.Layers[len(n.Layers)-1].Weight)
	}
	s, err := c.newSystem(probe, terms)
	if err != nil {
		return Mode{}, err
	}
	defer s.free()
	if len(c.Domain.Axes) > 2 {
		return s.weakest(sensitiveSmooth), nil
	}
	return s.weakest(sensitive), nil
}
