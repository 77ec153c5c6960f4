package discretise

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde"
)

// precisions returns one over the sigma of each row that a data term has in the domain, or nil if it has none.
func precisions(p *pde.Problem, t *pde.Term) (inverse []float64) {
	if t.Sigma != nil {
		for _, sigma := range t.Within(p.Domain).Sigma {
			inverse = append(inverse, 1/sigma)
		}
	}
	return inverse
}

// rowWeights returns the precisions with a mean square of one.
func rowWeights(p *pde.Problem, t *pde.Term) []float64 {
	weights := precisions(p, t)
	floats.Scale(math.Sqrt(float64(len(weights)))/floats.Norm(weights, 2), weights)
	return weights
}

// weighBySigma makes the terms that have a sigma one sum of squares. On average they keep the weights that they had.
func weighBySigma(p *pde.Problem, weights [][]float64) {
	sums, ratio, count := make([]float64, len(p.Terms)), 0.0, 0.0
	for i := range p.Terms {
		if inverse := precisions(p, &p.Terms[i]); inverse != nil {
			sums[i] = floats.Dot(inverse, inverse)
			ratio, count = ratio+sums[i]/weights[i][0], count+1
		}
	}
	for i, sum := range sums {
		if sum > 0 {
			weights[i][0] = sum * count / ratio
		}
	}
}
