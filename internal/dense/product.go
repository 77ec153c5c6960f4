package dense

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
)

// The blocks of Goto and van de Geijn's product (ACM TOMS 34, 2008). A tile of C stays in the registers, a panel of B in
// the first cache, and a band of panels of A in the second.
const (
	mostLanes, tileRows         = 8, 3
	panelLines, panelRows       = 4 * mostLanes, panelLines / tileRows * tileRows
	depth, bandPanels, bandRows = 128, 12, bandPanels * panelRows
)

// entries is those of a panel's lines at one index of the sum.
type entries = [panelLines]float64

// panel is some rows of op(A), or columns of op(B). It is zero outside a range of the sum's index, which spares the
// product the zeros of a triangle, and of rows that hold only one field.
type panel struct {
	entries  [depth]entries
	from, to int
	_        [mostLanes - 2]int // So the next begins on a line of the cache.
}

var spare = sync.Pool{New: func() any { return new([1 + bandPanels]panel) }}

// pack fills a panel with so many of a matrix's rows, or columns, from the i-th, at n indices of the sum from k.
func (p *panel) pack(a blas64.General, rows bool, i, lines, k, n int) {
	packed := p.entries[:n]
	if lines < panelRows {
		clear(packed)
	}
	if rows {
		line := func(j int) []float64 { return a.Data[(i+min(j, lines-1))*a.Stride+k:][:n] }
		for j := 0; j < lines; j += 4 {
			w, x, y, z := line(j), line(j+1), line(j+2), line(j+3)
			for at := range packed {
				e := (*[4]float64)(packed[at][j:])
				e[0], e[1], e[2], e[3] = w[at], x[at], y[at], z[at]
			}
		}
	} else {
		for at := range packed {
			copy(packed[at][:lines], a.Data[(k+at)*a.Stride+i:])
		}
	}
	for p.to = n; p.to > 0 && isZero(packed[p.to-1][:lines]); {
		p.to--
	}
	for p.from = 0; p.from < p.to && isZero(packed[p.from][:lines]); {
		p.from++
	}
}

func isZero(x []float64) bool { return !slices.ContainsFunc(x, func(v float64) bool { return v != 0 }) }

// AddRows adds to y some rows that lie a stride apart, each times its weight.
func AddRows(y, weights, rows []float64, stride int) {
	i := 0
	for ; i+4 <= len(weights); i += 4 {
		addFour(y, (*[4]float64)(weights[i:]), rows[i*stride:], stride)
	}
	for ; i < len(weights); i++ {
		AddScaled(y, weights[i], rows[i*stride:][:len(y)])
	}
}

// Gemm adds α·op(A)·op(B) to C, where op transposes or not, as in BLAS. A and B are finite. For the part blas.Upper, it
// may add to what lies below the diagonal or not.
func Gemm(part blas.Uplo, tA, tB blas.Transpose, alpha float64, A, B, C blas64.General) {
	inner, width := A.Cols, tileCols()
	if tA == blas.Trans {
		inner = A.Rows
	}
	if inner == 0 {
		return
	}
	if C.Cols <= 4 && tA == blas.NoTrans && tB == blas.Trans { // Most of a tile would be wasted.
		for i := range C.Rows {
			for j := range C.Cols {
				C.Data[i*C.Stride+j] += alpha * Dot(A.Data[i*A.Stride:][:inner], B.Data[j*B.Stride:][:inner])
			}
		}
		return
	}
	panels := spare.Get().(*[1 + bandPanels]panel)
	defer spare.Put(panels)
	right, band := &panels[0], panels[1:]
	for k := 0; k < inner; k += depth {
		n := min(depth, inner-k)
		for top := 0; top < C.Rows; top += bandRows {
			bottom, first := min(top+bandRows, C.Rows), 0
			for i := top; i < bottom; i += panelRows {
				band[(i-top)/panelRows].pack(A, tA == blas.NoTrans, i, min(panelRows, bottom-i), k, n)
			}
			if part == blas.Upper {
				first = top
			}
			for j := first; j < C.Cols; j += width {
				cols := min(width, C.Cols-j)
				right.pack(B, tB == blas.Trans, j, cols, k, n)
				for i := top; i < bottom && (part != blas.Upper || i < j+cols); i += tileRows {
					tile := blas64.General{Rows: min(tileRows, bottom-i), Cols: cols, Stride: C.Stride, Data: C.Data[i*C.Stride+j:]}
					band[(i-top)/panelRows].addTo(&tile, width, alpha, (i-top)%panelRows, right)
				}
			}
		}
	}
}

// addTo adds α times the product of some lines from the i-th with another panel to a tile, which may be a partial one.
func (p *panel) addTo(tile *blas64.General, width int, alpha float64, i int, right *panel) {
	from, to := max(p.from, right.from), min(p.to, right.to)
	switch {
	case from >= to:
	case tile.Rows == tileRows && tile.Cols == width:
		addTile(tile.Data, tile.Stride, &alpha, p.entries[from:to], i, right.entries[from:to])
	default:
		var whole [tileRows * panelLines]float64
		addTile(whole[:], panelLines, &alpha, p.entries[from:to], i, right.entries[from:to])
		for row := range tile.Rows {
			AddScaled(tile.Data[row*tile.Stride:][:tile.Cols], 1, whole[row*panelLines:][:tile.Cols])
		}
	}
}
