package geometry

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde/expr"
)

// Sample returns n points of the domain from a low-discrepancy sequence that the seed randomises. The first m of them are
// themselves evenly spread. An empty domain gives none.
func (d *Domain) Sample(n int, seed uint64) expr.Points {
	return d.SamplePieces(d.Interior(), n, seed, nil)
}

// SamplePieces shares n points among pieces. The ends of a straight edge come first, where usable allows them.
func (d *Domain) SamplePieces(pieces []*Piece, n int, seed uint64, usable func(ends expr.Points) []bool) expr.Points {
	sets := []expr.Points{{X: expr.Zeros(len(d.Axes), 0)}}
	var extended []*Piece
	for _, p := range pieces {
		if p.Dimension == 0 {
			sets = append(sets, p.WithNormals(p.Probes))
		} else {
			extended = append(extended, p)
		}
	}
	isolated := expr.Join(sets...)
	if len(extended) == 0 || n <= 0 {
		return isolated
	}
	order, counts := apportion(shares(extended), max(0, n-isolated.Len()))
	next, offset := make([]int, len(extended)), isolated.Len()
	for k, p := range extended {
		points := p.draw(counts[k], seed+uint64(k)<<40)
		if ends := p.ends(); usable != nil && counts[k] >= 8 && ends.Len() > 0 {
			points = expr.Join(ends.Keep(usable(p.WithNormals(ends))), points).Slice(0, counts[k])
		}
		if len(pieces) == 1 {
			return p.WithNormals(points)
		}
		sets = append(sets, p.WithNormals(points))
		next[k], offset = offset, offset+counts[k]
	}
	indices := make([]int, isolated.Len(), offset)
	for i := range indices {
		indices[i] = i
	}
	for _, k := range order {
		indices = append(indices, next[k])
		next[k]++
	}
	return expr.Join(sets...).Take(indices[:n])
}

// shares goes by area, except that no piece gets less than about half of an equal share: a small hole shapes a solution as
// much as a long wall does.
func shares(pieces []*Piece) []float64 {
	areas := make([]float64, len(pieces))
	for k, p := range pieces {
		areas[k] = p.Area
	}
	floor := 0.5 * floats.Sum(areas) / float64(len(areas))
	for k := range areas {
		if areas[k] = max(areas[k], floor); floor == 0 || !expr.Finite(floor) {
			areas[k] = 1
		}
	}
	return areas
}

// apportion deals n turns by the rule of Sainte-Laguë, so that every first part of the order is in proportion too.
func apportion(shares []float64, n int) (order, counts []int) {
	order, counts = make([]int, n), make([]int, len(shares))
	claims := slices.Clone(shares)
	for i := range order {
		k := floats.MaxIdx(claims)
		order[i] = k
		counts[k]++
		claims[k] = shares[k] / float64(2*counts[k]+1)
	}
	return order, counts
}

// ends returns the end points of a piece that is a straight edge.
func (p *Piece) ends() expr.Points {
	free := p.free()
	if len(free) != 1 || p.Dimension != 1 || p.domain.Axes[free[0]].Periodic {
		return expr.Points{}
	}
	ends := p.Probes.Take([]int{0, 0})
	ends.X[free[0]] = []float64{p.box[free[0]].Low, p.box[free[0]].High}
	ends = ends.Keep(p.Holds(ends))
	p.settle(ends)
	return ends
}

// Sample returns n points of the piece, or all that it has if its dimension is 0, with normals on the boundary.
func (p *Piece) Sample(n int, seed uint64) expr.Points {
	return p.domain.SamplePieces([]*Piece{p}, n, seed, nil)
}

// Gather moves the second half of the points to just beside some of the surfaces, picked at random. A small rectangular
// inclusion jumps only on the stretch of each side that lies between the others.
func (d *Domain) Gather(points expr.Points, surfaces []*expr.Expr) {
	random := rand.New(rand.NewPCG(3, 4))
	half := points.Slice(points.Len()/2, points.Len())
	for _, s := range surfaces {
		if len(surfaces) == 1 || !s.OfCoordinates() || len(expr.AxesOf(s)) > 3 {
			continue
		}
		surface, moved := NewLevel(s), expr.Join(half)
		surface.Project(moved, d.size)
		sides := [2]expr.Points{surface.Shifted(moved, -1e-5, d.size), surface.Shifted(moved, 1e-5, d.size)}
		for i := range half.Len() {
			if side := random.IntN(4); side < 2 {
				for _, axis := range surface.Axes {
					half.X[axis][i] = sides[side].X[axis][i]
				}
			}
		}
	}
}
