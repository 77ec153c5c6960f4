package expr

// Points is a set of points, stored by column.
type Points struct {
	X        [][]float64 // X[axis][point].
	Normal   [][]float64 // The outward unit normal, like X, with zeros along time and parameters. Only on a boundary.
	Measured [][]float64 // Measured[column][point], for data. For an integral term, one column: 1 over the group's volume.
	// Weight and Group are for integral terms: each Group consecutive points, with these weights, make one residual.
	Weight []float64
	Group  int
}

// Len returns the number of points.
func (p Points) Len() int {
	if len(p.X) == 0 {
		return 0
	}
	return len(p.X[0])
}

// Slice returns points i to j-1, which share p's memory.
func (p Points) Slice(i, j int) Points {
	return p.apply(func(column []float64) []float64 { return column[i:j:j] })
}

// Take returns a copy of the points with these indices.
func (p Points) Take(indices []int) Points {
	return p.apply(func(column []float64) []float64 {
		out := make([]float64, len(indices))
		for k, i := range indices {
			out[k] = column[i]
		}
		return out
	})
}

// Keep returns a copy of the points that are marked.
func (p Points) Keep(marked []bool) Points {
	var indices []int
	for i, ok := range marked {
		if ok {
			indices = append(indices, i)
		}
	}
	return p.Take(indices)
}

// apply maps every column.
func (p Points) apply(f func([]float64) []float64) Points {
	each := func(columns [][]float64) (out [][]float64) {
		for _, column := range columns {
			out = append(out, f(column))
		}
		return out
	}
	q := Points{X: each(p.X), Normal: each(p.Normal), Measured: each(p.Measured), Group: p.Group}
	if p.Weight != nil {
		q.Weight = f(p.Weight)
	}
	return q
}

// Join returns the points of all the sets in turn. It keeps the columns that all the sets with points have.
func Join(sets ...Points) Points {
	var out Points
	for _, p := range sets {
		switch {
		case out.Len() == 0 && len(p.X) > 0:
			out = p.apply(func(column []float64) []float64 { return append([]float64{}, column...) })
		case p.Len() > 0:
			out.X, out.Normal, out.Measured = extend(out.X, p.X), extend(out.Normal, p.Normal), extend(out.Measured, p.Measured)
			if out.Weight == nil || p.Weight == nil {
				out.Weight, out.Group = nil, 0
			} else {
				out.Weight = append(out.Weight, p.Weight...)
			}
		}
	}
	return out
}

func extend(columns, more [][]float64) [][]float64 {
	if len(columns) != len(more) {
		return nil
	}
	for i := range columns {
		columns[i] = append(columns[i], more[i]...)
	}
	return columns
}

// At returns the coordinates of one point.
func (p Points) At(i int) []float64 {
	x := make([]float64, len(p.X))
	for axis, column := range p.X {
		x[axis] = column[i]
	}
	return x
}

// PointsOf stores points, given one by one, by column.
func PointsOf(axes int, points ...[]float64) Points {
	p := Points{X: Zeros(axes, len(points))}
	for i, x := range points {
		for axis, v := range x {
			p.X[axis][i] = v
		}
	}
	return p
}

// Zeros returns columns of n zeros.
func Zeros(columns, n int) [][]float64 {
	out := make([][]float64, columns)
	for i := range out {
		out[i] = make([]float64, n)
	}
	return out
}
