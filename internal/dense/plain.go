//go:build !goexperiment.simd

package dense

import "gonum.org/v1/gonum/floats"

// Vectorised says that the build has the simd package.
const Vectorised = false

// Dot returns Σ xᵢyᵢ.
func Dot(x, y []float64) float64 { return floats.Dot(x, y) }

// AddScaled adds αx to y.
func AddScaled(y []float64, alpha float64, x []float64) { floats.AddScaled(y, alpha, x) }

// AddProduct adds xᵢyᵢ to each zᵢ.
func AddProduct(z, x, y []float64) {
	for i := range z {
		z[i] += x[i] * y[i]
	}
}

// addFour adds to y four rows that lie a stride apart, each times its weight.
func addFour(y []float64, weights *[4]float64, rows []float64, stride int) {
	for i, w := range weights {
		floats.AddScaled(y, w, rows[i*stride:][:len(y)])
	}
}

func tileCols() int { return panelLines }

// addTile adds to a tile of a matrix with this stride α times the product of lines i to i+2 of one panel with another.
func addTile(c []float64, stride int, alpha *float64, left []entries, i int, right []entries) {
	for k := range left {
		for row, a := range left[k][i : i+tileRows] {
			floats.AddScaled(c[row*stride:][:panelLines], *alpha*a, right[k][:])
		}
	}
}
