package pde

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Sample returns n points of the domain from a low-discrepancy sequence that the seed randomises. The first m of them are
// themselves evenly spread. An empty domain gives none.
func (d *Domain) Sample(n int, seed uint64) Points {
	return d.sample(d.interior(), n, seed, nil)
}

// Sample returns points at which a term holds: n of the domain or of the term's place, with normals on a boundary. A place
// that is a finite set gives all its points, and data all those in the domain. An integral term gives groups of quadrature
// nodes, about n in all but never too few to be accurate. There are none if the place is outside the domain.
func (p *Problem) Sample(t *Term, n int, seed uint64) Points {
	switch {
	case t.Kind == Data:
		return p.Domain.measurements(t)
	case t.Integral:
		return p.quadrature(t, n, seed)
	case t.Kind == Equation:
		return p.Domain.Sample(n, seed)
	}
	return p.Domain.sample(p.piecesOf(t), n, seed, func(ends Points) []bool { return p.regular(t, ends) })
}

// Dimension returns that of the set on which a term is sampled: 0 for separate points and for data.
func (p *Problem) Dimension(t *Term) (dimension int) {
	if t.Kind != Data {
		for _, piece := range p.piecesOf(t) {
			dimension = max(dimension, piece.dimension)
		}
	}
	return dimension
}

// sample shares n points among pieces. The ends of a straight edge come first, where usable allows them.
func (d *Domain) sample(pieces []*piece, n int, seed uint64, usable func(ends Points) []bool) Points {
	sets := []Points{{X: zeros(len(d.Axes), 0)}}
	var extended []*piece
	for _, p := range pieces {
		if p.dimension == 0 {
			sets = append(sets, p.withNormals(p.probes))
		} else {
			extended = append(extended, p)
		}
	}
	isolated := Join(sets...)
	if len(extended) == 0 || n <= 0 {
		return isolated
	}
	order, counts := apportion(shares(extended), max(0, n-isolated.Len()))
	next, offset := make([]int, len(extended)), isolated.Len()
	for k, p := range extended {
		points := p.draw(counts[k], seed+uint64(k)<<40)
		if ends := p.ends(); usable != nil && counts[k] >= 8 && ends.Len() > 0 {
			points = Join(ends.Keep(usable(p.withNormals(ends))), points).Slice(0, counts[k])
		}
		if len(pieces) == 1 {
			return p.withNormals(points)
		}
		sets = append(sets, p.withNormals(points))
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
	return Join(sets...).Take(indices[:n])
}

// shares goes by area, except that no piece gets less than about half of an equal share: a small hole shapes a solution as
// much as a long wall does.
func shares(pieces []*piece) []float64 {
	areas := make([]float64, len(pieces))
	for k, p := range pieces {
		areas[k] = p.area
	}
	floor := 0.5 * floats.Sum(areas) / float64(len(areas))
	for k := range areas {
		if areas[k] = max(areas[k], floor); floor == 0 || !finite(floor) {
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
func (p *piece) ends() Points {
	free := p.free()
	if len(free) != 1 || p.dimension != 1 || p.domain.Axes[free[0]].Periodic {
		return Points{}
	}
	ends := p.probes.Take([]int{0, 0})
	ends.X[free[0]] = []float64{p.box[free[0]].low, p.box[free[0]].high}
	ends = ends.Keep(p.holds(ends))
	p.settle(ends)
	return ends
}

// regular reports for each end of an edge whether a term can hold there. It cannot where its data are singular, nor where
// another condition gives the same quantity another value, as at the corners of a cavity's lid.
func (p *Problem) regular(t *Term, ends Points) []bool {
	ok := slices.Repeat([]bool{true}, ends.Len())
	_, columns := Split(t.Residuals...)
	for _, column := range Evaluate(Values{Points: ends}, columns...) {
		for i, v := range column {
			ok[i] = ok[i] && finite(v)
		}
	}
	for k := range p.Terms {
		other := &p.Terms[k]
		if other.Kind != Condition || other.Integral || other.Name == t.Name {
			continue
		}
		for _, difference := range disagreements(t, other) {
			for _, piece := range p.piecesOf(other) {
				shared := piece.holds(ends)
				if !slices.Contains(shared, true) {
					continue
				}
				// Rounding is judged against the values that the two conditions take elsewhere.
				gaps := Evaluate(Values{Points: Join(ends, piece.probes, p.piecesOf(t)[0].probes)}, difference)[0]
				size := floats.Norm(slices.DeleteFunc(slices.Clone(gaps), func(v float64) bool { return !finite(v) }), math.Inf(1))
				for i := range ok {
					ok[i] = ok[i] && (!shared[i] || math.Abs(gaps[i]) <= 1e-9*size)
				}
			}
		}
	}
	return ok
}

// disagreements returns, for each quantity to which both terms give a value, the difference between those values.
func disagreements(a, b *Term) []*Expr {
	var differences []*Expr
	for _, ra := range a.Residuals {
		leaf, first := prescribed(ra)
		for _, rb := range b.Residuals {
			if other, second := prescribed(rb); leaf != nil && other != nil && leaf.id == other.id {
				differences = append(differences, Sub(first, second))
			}
		}
	}
	return differences
}

// prescribed solves a residual that is linear in one field or derivative. For any other it returns nil.
func prescribed(residual *Expr) (leaf, value *Expr) {
	leaves := Leaves(OpField, residual)
	if len(leaves) != 1 || residual.Has(OpUnknown, OpNormal) {
		return nil, nil
	}
	factor := PartialBy(residual, leaves[0])
	if factor.Has(OpField) {
		return nil, nil
	}
	rest := Replace(func(e *Expr) *Expr {
		if e.Op == OpField {
			return Number(0)
		}
		return nil
	}, residual)[0]
	return leaves[0], Neg(Div(rest, factor))
}
