// Package lanes multiplies small matrices into Width vectors at once, which are stored entry by entry: entry i of
// vector j is at i·Width + j. Such products are too small and too many for a graph each, and several times too slow
// in gonum.
package lanes

import "gonum.org/v1/gonum/blas/blas64"

// Width is the number of vectors.
const Width = 8

// Make returns vectors of n zeros.
func Make(n int) []float64 { return make([]float64, n*Width) }

// Part returns entries from to to-1.
func Part(x []float64, from, to int) []float64 { return x[from*Width : to*Width] }

// At returns entry i of each vector.
func At(x []float64, i int) *[Width]float64 { return (*[Width]float64)(x[i*Width:]) }

// Matrix returns the vectors as the columns of a matrix that shares their memory.
func Matrix(x []float64) blas64.General {
	return blas64.General{Rows: len(x) / Width, Cols: Width, Stride: Width, Data: x}
}

// Repeat returns Width copies of one vector.
func Repeat(v []float64) []float64 {
	x := Make(len(v))
	for i, value := range v {
		*At(x, i) = [Width]float64{value, value, value, value, value, value, value, value}
	}
	return x
}

// One returns a copy of vector j.
func One(x []float64, j int) []float64 {
	v := make([]float64, len(x)/Width)
	for i := range v {
		v[i] = x[i*Width+j]
	}
	return v
}

// Set replaces vector j.
func Set(x []float64, j int, v []float64) {
	for i, value := range v {
		x[i*Width+j] = value
	}
}

// Times returns the combinations of the vectors that the columns of a Width × Width matrix give.
func Times(x, m []float64) []float64 {
	y := make([]float64, len(x))
	AddProduct(y, 1, Matrix(x), m)
	return y
}

// AddAt adds the entries of x to these entries of y.
func AddAt(y []float64, entries []int, x []float64) {
	for k, i := range entries {
		to, v := At(y, i), At(x, k)
		*to = [Width]float64{to[0] + v[0], to[1] + v[1], to[2] + v[2], to[3] + v[3], to[4] + v[4], to[5] + v[5], to[6] + v[6], to[7] + v[7]}
	}
}

// Scale multiplies each entry by a factor of its own.
func Scale(x, factors []float64) {
	for i, f := range factors {
		v := At(x, i)
		v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7] = f*v[0], f*v[1], f*v[2], f*v[3], f*v[4], f*v[5], f*v[6], f*v[7]
	}
}

// Numbers has one for each vector.
type Numbers = [Width]float64

// Dots returns the product of each vector of x with that of y.
func Dots(x, y []float64) Numbers {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	for i := range len(x) / Width {
		u, v := At(x, i), At(y, i)
		s0, s1, s2, s3, s4, s5, s6, s7 = s0+u[0]*v[0], s1+u[1]*v[1], s2+u[2]*v[2], s3+u[3]*v[3], s4+u[4]*v[4], s5+u[5]*v[5], s6+u[6]*v[6], s7+u[7]*v[7]
	}
	return Numbers{s0, s1, s2, s3, s4, s5, s6, s7}
}

// AddEach adds to each vector of y that of x, times α and a factor of its own.
func AddEach(y []float64, alpha float64, f Numbers, x []float64) {
	for j := range f {
		f[j] *= alpha
	}
	for i := range len(x) / Width {
		u, v := At(y, i), At(x, i)
		*u = Numbers{u[0] + f[0]*v[0], u[1] + f[1]*v[1], u[2] + f[2]*v[2], u[3] + f[3]*v[3], u[4] + f[4]*v[4], u[5] + f[5]*v[5], u[6] + f[6]*v[6], u[7] + f[7]*v[7]}
	}
}

// ScaleEach multiplies each vector by a factor of its own.
func ScaleEach(x []float64, f Numbers) {
	for i := range len(x) / Width {
		v := At(x, i)
		*v = Numbers{f[0] * v[0], f[1] * v[1], f[2] * v[2], f[3] * v[3], f[4] * v[4], f[5] * v[5], f[6] * v[6], f[7] * v[7]}
	}
}
