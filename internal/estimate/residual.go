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
	"github.com/gopinn/gopinn/pde/expr"
)

// means returns, for each residual of each equation and condition, the vector whose product with r is its mean.
func (c Estimator) means(s *system, terms []losses.Term) (means [][]float64) {
	for i, t := range terms {
		if c.Terms[i].Kind == pde.Data || t.Points.Len() == 0 {
			continue
		}
		for k := range t.Residuals {
			mean := make([]float64, len(s.r))
			rows := s.loss.Of(mean, i)[k]
			for j := range rows {
				if rows[j] = 1 / math.Sqrt(float64(len(rows))); !c.sampler.Fixed(i) {
					rows[j] *= t.Points.Weight[j]
				}
			}
			means = append(means, mean)
		}
	}
	return means
}

// unmet returns the largest mean absolute residual that a change of r would leave, as a share of its natural size or of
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
				for j, part := range must(losses.Predict(c.backend.Host(), m, c.Extended(), t.Points, c.partsOf(t.Residuals[k])))[0] {
					weight := t.Points.Weight[j]
					missed += weight * math.Abs(r[j]) / math.Sqrt(count)
					parts += weight * weight * part * math.Sqrt(natural[i][k]) / count
				}
			}
			missed *= math.Sqrt(natural[i][k] / t.Weights[k])
			if expr.Finite(parts) {
				missed /= max(1, parts)
			}
			largest = max(largest, missed)
		}
	}
	return largest
}

// partsOf returns the sum of the absolute values of what each derivative of a field adds to a residual.
func (c Estimator) partsOf(residual *expr.Expr) *expr.Expr {
	sum := expr.Number(0)
	for _, leaf := range expr.Leaves(expr.OpField, residual) {
		varying := leaf
		if leaf.Derivative == "" {
			varying = expr.Sub(leaf, expr.Number(c.sizes[leaf.Index].Shift))
		}
		sum = expr.Add(sum, expr.Call("abs", expr.Mul(expr.PartialBy(residual, leaf), varying)))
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
		if bad := slices.IndexFunc(byPoint, func(v float64) bool { return !expr.Finite(v) }); bad >= 0 {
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
