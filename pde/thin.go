package pde

import (
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// Thin is a box around a feature of a term's own coefficients, forcing or data that ordinary sampling would miss.
type Thin struct {
	Term      string
	Low, High []float64 // By axis.
}

// Thin finds the features that are too narrow for ordinary sampling: peaks, layers and inclusions that vary along up to
// three axes. A smooth problem has none.
func (p *Problem) Thin() []Thin { return p.thin(0.02, true) }

// Thinner finds those that fill less than a share of the domain, but for the shapes, which a mesh finds itself.
func (p *Problem) Thinner(share float64) []Thin { return p.thin(share, false) }

func (p *Problem) thin(share float64, shapes bool) []Thin {
	var found []Thin
	for i := range p.Terms {
		t := &p.Terms[i]
		if t.Kind == Data || t.Integral {
			continue
		}
		var boxes []expr.Box
		for _, piece := range p.Pieces(t) {
			if piece.Dimension > 0 {
				boxes = append(boxes, piece.Thin(p.atStart(piece.Substitute(t.Residuals)), share, shapes)...)
			}
		}
		boxes = geometry.MergeBoxes(boxes, p.Domain.Box())
		for _, b := range boxes[:min(len(boxes), geometry.MaxThin)] {
			thin := Thin{Term: t.Name}
			for _, s := range b {
				thin.Low, thin.High = append(thin.Low, s.Low), append(thin.High, s.High)
			}
			if p.SampleThin(thin, 1, 0).Len() > 0 {
				found = append(found, thin)
			}
		}
	}
	return found
}

// SampleThin returns n points of a feature's term that lie in its box, or none if the term has none there.
func (p *Problem) SampleThin(thin Thin, n int, seed uint64) expr.Points {
	var parts []*geometry.Piece
	if i := slices.IndexFunc(p.Terms, func(t Term) bool { return t.Name == thin.Term }); i >= 0 {
		for _, whole := range p.Pieces(&p.Terms[i]) {
			if part := whole.Within(thin.Low, thin.High); part != nil && part.Dimension > 0 {
				parts = append(parts, part)
			}
		}
	}
	return p.Domain.SamplePieces(parts, n, seed, nil)
}

// atStart gives the unknowns their first guesses. One of 0 is left, since it would wipe out what it multiplies.
func (p *Problem) atStart(es []*expr.Expr) []*expr.Expr {
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpUnknown && p.Unknowns[e.Index].Start != 0 {
			return expr.Number(p.Unknowns[e.Index].Start)
		}
		return nil
	}, es...)
}
