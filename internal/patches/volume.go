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
