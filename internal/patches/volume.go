package patches

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// InverseVolume stands, in the integrals of a Space's problem, for one over the domain's volume. The measured column that
// holds it in other problems is an Instant's.
func InverseVolume() *expr.Expr { return expr.UnknownValue(0) }

// withVolume returns the problem with a number in place of InverseVolume.
func withVolume(p *pde.Problem, g *mesh.Geometry) (*pde.Problem, error) {
	if p.Integrals() == 0 {
		return p, nil
	}
	boxes, err := g.Tile()
	if err != nil {
		return nil, err
	}
	tiles, volume := models.NewPatches(p, g.Interfaces()), 0.0
	tiles.List = slices.Concat(g.Parts(boxes)...)
	for i := range tiles.List {
		tiles.List[i].Degrees = firstDegrees(p, 0, false)
	}
	for i, c := range g.Mesh(tiles).Cells {
		share := floats.Sum(c.Inside.Weight)
		for _, s := range tiles.List[i].Box {
			share *= s.Width()
		}
		volume += share
	}
	return p.With([]float64{1 / volume}), nil
}

// withIntegrals raises the size of each field that stands for an integral, which need not vary at all, to how far fields
// of these sizes would move it.
func (l *linear) withIntegrals(sizes []float64) []float64 {
	declared := len(l.problem.Declared())
	if declared == len(sizes) {
		return sizes
	}
	gains := expr.Zeros(len(sizes), len(sizes)) // By integral, and by field.
	for i, c := range l.cells {
		for j, s := range c.sites {
			for k, p := range s.parts {
				if p.term != nil && p.term.Defining {
					own := slices.IndexFunc(l.problem.Fields, func(f expr.Field) bool { return f.Name == p.term.Name })
					floats.AddScaled(gains[own], s.share, l.gains(p.form, l.slopes[i][j][k], l.whole, 1))
				}
			}
		}
	}
	sizes = slices.Clone(sizes)
	for own := declared; own < len(sizes); own++ {
		if size := floats.Dot(gains[own][:declared], sizes[:declared]) / gains[own][own]; expr.Finite(size) {
			sizes[own] = max(sizes[own], size)
		}
	}
	return sizes
}
