package estimate

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
	"github.com/gopinn/gopinn/xla"
)

// Alone returns the measurements of a network that has no witness, with what the equations themselves say of two things
// that it cannot show: a wall that lacks a condition, and a seed that grows. Data may settle either.
func (c Estimator) Alone(m *models.Model, own Measurements) (_ Measurements, err error) {
	defer xla.Recover(&err)
	if c.HasData() || !expr.Finite(own.Residual) {
		return own, nil
	}
	if wall := c.bareWall(m); wall != "" {
		own.Mode.Free, own.Mode.Wall = true, wall
	}
	if growth := c.growth(m); growth > leastGrowth && growth*own.Unmet > own.Error {
		own.Error, own.Where = growth*own.Unmet, fmt.Sprintf("a residual may grow %.0e times over", growth)
	}
	return own, nil
}

func (c Estimator) equations() (residuals []*expr.Expr) {
	for _, t := range c.Terms {
		if t.Kind == pde.Equation {
			residuals = append(residuals, t.Residuals...)
		}
	}
	return residuals
}

// bareWall describes a part of the boundary that has no condition though something diffuses across it, if there is one.
func (c Estimator) bareWall(m *models.Model) string {
	if len(c.Domain.Space()) == 0 || c.Regions() != nil {
		return ""
	}
	wall := pde.Term{Kind: pde.Condition, Place: geometry.Place{Clauses: []*geometry.Clause{{Boundary: true}}}}
	points := c.Sample(&wall, wallPoints, c.seed)
	bare := slices.Repeat([]bool{true}, points.Len())
	for _, t := range c.Terms {
		for _, piece := range c.Domain.Pieces(t.Place) {
			for i, held := range piece.Holds(points) {
				bare[i] = bare[i] && !held
			}
		}
	}
	if points = points.Keep(bare); points.Len() == 0 {
		return ""
	}
	inside, width := c.Domain.Sample(points.Len(), c.seed), 0.0
	inside.Normal = points.Normal
	for _, axis := range c.Domain.Space() {
		width = max(width, c.Domain.Box()[axis].Width())
	}
	for _, residual := range c.equations() {
		across := [3]*expr.Expr{expr.Number(0), expr.Number(0), expr.Number(0)} // The normal derivatives' coefficients, by order.
		for _, leaf := range expr.Leaves(expr.OpField, residual) {
			slope := expr.PartialBy(residual, leaf)
			for _, axis := range leaf.Derivative.Axes() {
				slope = expr.Mul(slope, expr.Normal(axis))
			}
			if order := leaf.Derivative.Order(); order <= 2 {
				across[order] = expr.Add(across[order], slope)
			}
		}
		here, usual := must(losses.Predict(c.backend.Host(), m, c.Extended(), points, across[1:]...)), must(losses.Predict(c.backend.Host(), m, c.Extended(), inside, across[2]))
		for i, diffusion := range here[1] {
			// An axis of symmetry needs none, and neither does an outflow's thin layer.
			if math.Abs(diffusion) > max(degenerateWall*floats.Norm(usual[0], math.Inf(1)), thinLayer*width*math.Abs(here[0][i])) {
				return "the boundary near " + c.Domain.Describe(points, i) + " has none"
			}
		}
	}
	return ""
}

// growth returns the most that a field's own term in an equation of first order in time would magnify a change of it.
func (c Estimator) growth(m *models.Model) float64 {
	const places, times = 32, 32
	axis, most := c.Domain.Time(), 0.0
	if axis < 0 {
		return 1
	}
	span := c.Domain.Box()[axis]
	points := expr.Join(slices.Repeat([]expr.Points{c.Domain.Sample(places, c.seed)}, times)...)
	for i := range points.X[axis] {
		points.X[axis][i] = span.At((float64(i*times/points.Len()) + 0.5) / times)
	}
	for _, residual := range c.equations() {
		for field := range c.Fields {
			rate := expr.PartialBy(residual, expr.FieldValue(field, expr.Partial(axis)))
			if rate.IsZero() {
				continue
			}
			rates := must(losses.Predict(c.backend.Host(), m, c.Extended(), points, expr.Div(expr.PartialBy(residual, expr.FieldValue(field, "")), expr.Neg(rate))))[0]
			grown := make([]float64, points.Len()/times)
			for i, r := range rates {
				if sum := &grown[i%len(grown)]; expr.Finite(r) {
					*sum = max(*sum+r*span.Width()/times, 0)
					most = max(most, *sum)
				}
			}
		}
	}
	return math.Exp(most)
}
