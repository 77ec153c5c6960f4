package pde

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// Pieces returns the pieces on which an equation or a condition holds.
func (p *Problem) Pieces(t *Term) []*geometry.Piece {
	if len(t.Place.Clauses) == 0 {
		return p.Domain.Interior()
	}
	return p.Domain.Pieces(t.Place)
}

// Sample returns points at which a term holds: n of the domain or of the term's place, with normals on a boundary. A place
// that is a finite set gives all its points, and data all those in the domain. An integral term gives groups of quadrature
// nodes, about n in all but never too few to be accurate. There are none if the place is outside the domain.
func (p *Problem) Sample(t *Term, n int, seed uint64) expr.Points {
	switch {
	case t.Kind == Data:
		return t.Within(p.Domain).Data
	case t.Integral:
		return p.Domain.Quadrature(t.Place, expr.Kinks(t.Residuals...), n, seed)
	case t.Kind == Equation && t.Region() == nil:
		return p.Domain.Sample(n, seed)
	}
	return p.Domain.SamplePieces(p.Pieces(t), n, seed, func(ends expr.Points) []bool { return p.regular(t, ends) })
}

// Dimension returns that of the set on which a term is sampled: 0 for separate points and for data.
func (p *Problem) Dimension(t *Term) (dimension int) {
	if t.Kind != Data {
		for _, piece := range p.Pieces(t) {
			dimension = max(dimension, piece.Dimension)
		}
	}
	return dimension
}

// regular reports for each end of an edge whether a term can hold there. It cannot where its data are singular, nor where
// another condition gives the same quantity another value, as at the corners of a cavity's lid.
func (p *Problem) regular(t *Term, ends expr.Points) []bool {
	ok := slices.Repeat([]bool{true}, ends.Len())
	_, columns := expr.Split(t.Residuals...)
	for _, column := range expr.Evaluate(expr.Values{Points: ends}, columns...) {
		for i, v := range column {
			ok[i] = ok[i] && expr.Finite(v)
		}
	}
	for k := range p.Terms {
		other := &p.Terms[k]
		if other.Kind != Condition || other.Integral || other.Name == t.Name {
			continue
		}
		for _, difference := range disagreements(t, other) {
			for _, piece := range p.Pieces(other) {
				shared := piece.Holds(ends)
				if !slices.Contains(shared, true) {
					continue
				}
				// Rounding is judged against the values that the two conditions take elsewhere.
				gaps := expr.Evaluate(expr.Values{Points: expr.Join(ends, piece.Probes, p.Pieces(t)[0].Probes)}, difference)[0]
				size := floats.Norm(slices.DeleteFunc(slices.Clone(gaps), func(v float64) bool { return !expr.Finite(v) }), math.Inf(1))
				for i := range ok {
					ok[i] = ok[i] && (!shared[i] || math.Abs(gaps[i]) <= 1e-9*size)
				}
			}
		}
	}
	return ok
}

// disagreements returns, for each quantity to which both terms give a value, the difference between those values.
func disagreements(a, b *Term) []*expr.Expr {
	var differences []*expr.Expr
	for _, ra := range a.Residuals {
		leaf, first := prescribed(ra)
		for _, rb := range b.Residuals {
			if other, second := prescribed(rb); leaf != nil && other != nil && leaf.ID() == other.ID() {
				differences = append(differences, expr.Sub(first, second))
			}
		}
	}
	return differences
}

// prescribed solves a residual that is linear in one field or derivative. For any other it returns nil.
func prescribed(residual *expr.Expr) (leaf, value *expr.Expr) {
	leaves := expr.Leaves(expr.OpField, residual)
	if len(leaves) != 1 || residual.Has(expr.OpUnknown, expr.OpNormal) {
		return nil, nil
	}
	factor := expr.PartialBy(residual, leaves[0])
	if factor.Has(expr.OpField) {
		return nil, nil
	}
	rest := expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpField {
			return expr.Number(0)
		}
		return nil
	}, residual)[0]
	return leaves[0], expr.Neg(expr.Div(rest, factor))
}
