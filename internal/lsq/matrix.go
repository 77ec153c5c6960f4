package lsq

import (
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/xla"
)

// shared is a float64 matrix that both Go code and the device can address.
type shared struct {
	xla.Array
	data []float64
}

func newShared(d *xla.Device, rows, cols int) shared {
	array, data := d.Shared(rows, cols)
	return shared{array, data}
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
	device     *xla.Device
	rows, cols int
	height     int
	bands      []shared
}

func newBanded(d *xla.Device, rows, cols int) *banded {
	// More bands waste less on the diagonal; taller ones multiply faster.
	a := &banded{device: d, rows: rows, cols: cols, height: min(max(rows/8/32*32, 128), 512)}
	for i := 0; i < rows; i += a.height {
		a.bands = append(a.bands, newShared(d, min(a.height, rows-i), cols))
	}
	return a
}

func (a *banded) row(i int) []float64 { return a.bands[i/a.height].row(i % a.height) }

// setColumns copies the first count columns of a matrix that wide to A's, from the first on.
func (a *banded) setColumns(first, count int, values []float64, width int) {
	for i := range a.rows {
		copy(a.row(i)[first:first+count], values[i*width:])
	}
}

// times returns Av.
func (a *banded) times(v []float64) []float64 {
	out := make([]float64, a.rows)
	xla.Parallel(len(a.bands), func(band int) {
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
	xla.Parallel((a.cols+width-1)/width, func(strip int) {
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
	xla.Parallel(len(pairs), func(k int) {
		i, j := pairs[k][0], pairs[k][1]
		tile := a.device.Run("ABt", timesTransposed, a.bands[i].Array, a.bands[j].Array)[0]
		defer xla.Free(tile)
		values, width := tile.View(), tile.Dims()[1]
		for r := range tile.Dims()[0] {
			floats.Add(gram[(i*a.height+r)*a.rows+j*a.height:][:width], values[r*width:][:width])
		}
	})
}
