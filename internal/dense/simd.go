//go:build goexperiment.simd

package dense

import "simd"

// Vectorised says that the build has the simd package.
const Vectorised = true

// Dot returns Σ xᵢyᵢ.
func Dot(x, y []float64) float64 {
	var lanes [mostLanes]float64
	var a, b simd.Float64s
	n, i, y := a.Len(), 0, y[:len(x)]
	for ; i+2*n <= len(x); i += 2 * n {
		x, y := x[i:i+2*n], y[i:i+2*n]
		a, b = simd.LoadFloat64s(x).MulAdd(simd.LoadFloat64s(y), a), simd.LoadFloat64s(x[n:]).MulAdd(simd.LoadFloat64s(y[n:]), b)
	}
	for ; i < len(x); i += n {
		a = loadPart(x[i:]).MulAdd(loadPart(y[i:]), a)
	}
	a.Add(b).Store(lanes[:])
	leave()
	return ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]))
}

// loadPart loads what x has, and zeros. Go's own reads a whole vector before it masks it, which faults at the end
// of the heap (go.dev/issue/81692).
func loadPart(x []float64) simd.Float64s {
	var room [mostLanes]float64
	if cap(x) < mostLanes {
		x = room[:copy(room[:], x)]
	}
	v, _ := simd.LoadFloat64sPart(x)
	return v
}

// AddScaled adds αx to y.
func AddScaled(y []float64, alpha float64, x []float64) {
	a := simd.BroadcastFloat64s(alpha)
	n, i, x := a.Len(), 0, x[:len(y)]
	for ; i+n <= len(y); i += n {
		x, y := x[i:i+n], y[i:i+n]
		simd.LoadFloat64s(x).MulAdd(a, simd.LoadFloat64s(y)).Store(y)
	}
	leave()
	for ; i < len(y); i++ {
		y[i] += alpha * x[i]
	}
}

// AddProduct adds xᵢyᵢ to each zᵢ.
func AddProduct(z, x, y []float64) {
	var zero simd.Float64s
	n, i, x, y := zero.Len(), 0, x[:len(z)], y[:len(z)]
	for ; i+n <= len(z); i += n {
		x, y, z := x[i:i+n], y[i:i+n], z[i:i+n]
		simd.LoadFloat64s(x).MulAdd(simd.LoadFloat64s(y), simd.LoadFloat64s(z)).Store(z)
	}
	leave()
	for ; i < len(z); i++ {
		z[i] += x[i] * y[i]
	}
}

// addFour adds to y four rows that lie a stride apart, each times its weight.
func addFour(y []float64, weights *[4]float64, rows []float64, stride int) {
	a, b, c, d := simd.BroadcastFloat64s(weights[0]), simd.BroadcastFloat64s(weights[1]), simd.BroadcastFloat64s(weights[2]), simd.BroadcastFloat64s(weights[3])
	n, i, m := a.Len(), 0, len(y)
	p, q, r, s := rows[:m:m], rows[stride:][:m:m], rows[2*stride:][:m:m], rows[3*stride:][:m:m]
	for ; i+n <= m; i += n {
		sum := simd.LoadFloat64s(q[i:i+n]).MulAdd(b, simd.LoadFloat64s(p[i:i+n]).MulAdd(a, simd.LoadFloat64s(y[i:i+n])))
		simd.LoadFloat64s(s[i:i+n]).MulAdd(d, simd.LoadFloat64s(r[i:i+n]).MulAdd(c, sum)).Store(y[i : i+n])
	}
	leave()
	for ; i < m; i++ {
		y[i] += weights[0]*p[i] + weights[1]*q[i] + weights[2]*r[i] + weights[3]*s[i]
	}
}

// tileCols returns the width of a tile: four registers.
func tileCols() int { return 4 * simd.VectorBitSize() / 64 }

// addTile adds to a tile of a matrix with this stride α times the product of lines i to i+2 of one panel with another.
// α comes by address, or it would take a register that the loop needs.
func addTile(c []float64, stride int, alpha *float64, left []entries, i int, right []entries) {
	var c00, c01, c02, c03, c10, c11, c12, c13, c20, c21, c22, c23 simd.Float64s
	n, right, i := c00.Len(), right[:len(left)], min(max(i, 0), panelLines-tileRows)
	for k := len(left) - 1; k >= 0; k-- { // Of the forms that were tried, the compiler does best with this.
		a, b := left[k][i:i+tileRows], &right[k]
		x, y, z := simd.BroadcastFloat64s(a[0]), simd.BroadcastFloat64s(a[1]), simd.BroadcastFloat64s(a[2])
		c00, c01, c02, c03 = simd.LoadFloat64s(b[:]).MulAdd(x, c00), simd.LoadFloat64s(b[n:]).MulAdd(x, c01), simd.LoadFloat64s(b[2*n:]).MulAdd(x, c02), simd.LoadFloat64s(b[3*n:]).MulAdd(x, c03)
		c10, c11, c12, c13 = simd.LoadFloat64s(b[:]).MulAdd(y, c10), simd.LoadFloat64s(b[n:]).MulAdd(y, c11), simd.LoadFloat64s(b[2*n:]).MulAdd(y, c12), simd.LoadFloat64s(b[3*n:]).MulAdd(y, c13)
		c20, c21, c22, c23 = simd.LoadFloat64s(b[:]).MulAdd(z, c20), simd.LoadFloat64s(b[n:]).MulAdd(z, c21), simd.LoadFloat64s(b[2*n:]).MulAdd(z, c22), simd.LoadFloat64s(b[3*n:]).MulAdd(z, c23)
	}
	addRow(c, alpha, c00, c01, c02, c03)
	addRow(c[stride:], alpha, c10, c11, c12, c13)
	addRow(c[2*stride:], alpha, c20, c21, c22, c23)
	leave()
}

func addRow(row []float64, alpha *float64, a, b, c, d simd.Float64s) {
	n, scale := a.Len(), simd.BroadcastFloat64s(*alpha)
	row = row[: 4*n : 4*n]
	a.MulAdd(scale, simd.LoadFloat64s(row)).Store(row)
	b.MulAdd(scale, simd.LoadFloat64s(row[n:])).Store(row[n:])
	c.MulAdd(scale, simd.LoadFloat64s(row[2*n:])).Store(row[2*n:])
	d.MulAdd(scale, simd.LoadFloat64s(row[3*n:])).Store(row[3*n:])
}
