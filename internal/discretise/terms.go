package discretise

import (
	"math"

	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// Terms returns a problem's terms at these points.
func Terms(p *pde.Problem, points []expr.Points, weights [][]float64) (terms []losses.Term) {
	for i, t := range p.Terms {
		terms = append(terms, losses.Term{Name: t.Name, Residuals: t.Residuals, Weights: weights[i], Points: points[i]})
	}
	return terms
}

// Weights are the natural weights with lengths that suit a model.
func Weights(p *pde.Problem, m *models.Model, sizes []models.Output) [][]float64 {
	// With no time to carry errors along, a steady problem does better when its derivatives weigh less.
	fineness := 1.0
	if EvolutionAxis(p) < 0 {
		fineness = 4
	}
	weights := scales.Weights(p, m.Constants, sizes, fineness)
	weighBySigma(p, weights)
	if !m.HasWaves() {
		return weights
	}
	// A condition on the slope of short waves would outweigh the equations so far as to lose them in its rounding.
	for i, fine := range scales.Weights(p, m.Constants, sizes, m.Networks[len(m.Networks)-1].Steepness()) {
		if p.Terms[i].Kind == pde.Condition {
			weights[i] = fine
		}
	}
	return weights
}

// Misfit returns a term that holds each field to its measured column, relative to its size.
func Misfit(name string, points expr.Points, sizes []models.Output, weight float64) (terms []losses.Term) {
	for i, size := range sizes {
		exists := make([]bool, points.Len())
		for k, v := range points.Measured[i] {
			exists[k] = !math.IsNaN(v)
		}
		// One term for each field, of a Dirichlet condition's form, shares that condition's executables.
		terms = append(terms, losses.Term{
			Name: name, Points: points.Keep(exists), Weights: []float64{weight / (size.Scale * size.Scale)},
			Residuals: []*expr.Expr{expr.Sub(expr.FieldValue(i, ""), expr.Measured(i))},
		})
	}
	return terms
}

// FieldValues returns an expression for each field.
func FieldValues(p *pde.Problem) (values []*expr.Expr) {
	for i := range p.Fields {
		values = append(values, expr.FieldValue(i, ""))
	}
	return values
}

// Squares returns, for each point, the sum of the squares of a term's residuals.
func Squares(residuals [][]float64) (sum []float64) {
	for _, r := range residuals {
		if sum == nil {
			sum = make([]float64, len(r))
		}
		for i, v := range r {
			sum[i] += v * v
		}
	}
	return sum
}
