package discretise

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/pde"
)

func TestEachRowCountsAsOneOverItsVariance(t *testing.T) {
	p := testbed.Problem(t, pde.Statement{
		Coordinates: testbed.Box("x:0:1"),
		Defines:     []pde.Named{{Name: "q", Text: "u_x"}},
		Data: []pde.DataStatement{{
			Name: "d", Columns: map[string][]float64{"x": {0, 1}, "u": {1, 2}, "q": {3, 4}},
			Sigma: map[string][]float64{"u": {0.1, 0.5}, "q": {2, 7}},
		}},
	})
	weights, points := [][]float64{{1}, {30}}, NewSampler(p).Draw(0, func(int) int { return 1 })
	weighBySigma(p, weights)
	var products []float64
	for i, term := range p.Terms {
		for row, sigma := range term.Sigma {
			products = append(products, weights[i][0]*points[i].Weight[row]*points[i].Weight[row]*sigma*sigma)
		}
	}
	for _, product := range products[1:] {
		assert.InEpsilon(t, products[0], product, 1e-12)
	}
}
