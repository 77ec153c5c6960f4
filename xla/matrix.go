package xla

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"
)

// shared is a float64 matrix that both Go code and the device can address.
type shared struct {
	Array
	data []float64
}

func (d *Device) newShared(rows, cols int) shared {
	shape := shapes.Make(dtypes.Float64, rows, cols)
	buffer, flat, err := d.backend.NewSharedBuffer(0, shape)
	check(err)
	return shared{Array{buffer, shape}, flat.([]float64)}
}

func (s shared) row(i int) []float64 {
	cols := s.Dims()[1]
	return s.data[i*cols : (i+1)*cols]
}

// timesTransposed is the graph of ABᵀ, the layout in which the Go backend multiplies fastest.
func timesTransposed(in []*graph.Node) []*graph.Node {
	return []*graph.Node{graph.Einsum("ik,jk->ij", in[0], in[1])}
}

// banded is a matrix A stored in bands of rows, so that AAᵀ needs only the products of pairs of bands on or below the
// diagonal, and no copies.
type banded struct {
	device     *Device
	rows, cols int
	height     int
	bands      []shared
}

func (d *Device) newBanded(rows, cols int) *banded {
	// More bands waste less on the diagonal; taller ones multiply faster.
	a := &banded{device: d, rows: rows, cols: cols, height: min(max(rows/8/32*32, 128), 512)}
	for i := 0; i < rows; i += a.height {
		a.bands = append(a.bands, d.newShared(min(a.height, rows-i), cols))
	}
	return a
}

func (a *banded) row(i int) []float64 { return a.bands[i/a.height].row(i % a.height) }

// times returns Av.
func (a *banded) times(v []float64) []float64 {
	out := make([]float64, a.rows)
	Parallel(len(a.bands), func(band int) {
		for i := band * a.height; i < min((band+1)*a.height, a.rows); i++ {
			out[i] = floats.Dot(a.row(i), v)
		}
	})
	return out
}

// transposedTimes returns Aᵀv.
func (a *banded) transposedTimes(v []float64) []float64 {
	const width = 1024
	out := make([]float64, a.cols)
	Parallel((a.cols+width-1)/width, func(strip int) {
		from, to := strip*width, min((strip+1)*width, a.cols)
		for i := range a.rows {
			floats.AddScaled(out[from:to], v[i], a.row(i)[from:to])
		}
	})
	return out
}

// addGram adds the lower triangle of AAᵀ to that of a square matrix.
func (a *banded) addGram(gram []float64) {
	var pairs [][2]int
	for i := range a.bands {
		for j := range i + 1 {
			pairs = append(pairs, [2]int{i, j})
		}
	}
	Parallel(len(pairs), func(k int) {
		i, j := pairs[k][0], pairs[k][1]
		tile := a.device.Run("ABt", timesTransposed, a.bands[i].Array, a.bands[j].Array)[0]
		defer Free(tile)
		values, width := tile.View(), tile.Dims()[1]
		for r := range tile.Dims()[0] {
			floats.Add(gram[(i*a.height+r)*a.rows+j*a.height:][:width], values[r*width:][:width])
		}
	})
}
