package lsq

import "github.com/gopinn/gopinn/xla"

// Dense is a Jacobian stored for its products alone, in Go's memory.
type Dense struct{ transposed *banded }

// NewDense computes and stores a Jacobian.
func NewDense(b *xla.Backend, m Matrix) (Dense, error) {
	p := m.Pattern()
	if err := checkMemory(p.Rows, p.Columns, 8*p.Rows*p.Columns); err != nil {
		return Dense{}, err
	}
	d := Dense{newBanded(b.Serial, p.Columns, p.Rows)}
	for slab := range m.Slabs(p.Rows) {
		slab.Each(func(b RowBlock) {
			defer xla.Free(b.Transposed)
			d.transposed.setColumns(b.Row, b.Count, b.Transposed.View(), b.Transposed.Dims()[1])
		})
	}
	return d, nil
}

// Push returns Jv.
func (d Dense) Push(v []float64) []float64 { return d.transposed.transposedTimes(v) }

// Pull returns Jᵀw.
func (d Dense) Pull(w []float64) []float64 { return d.transposed.times(w) }
