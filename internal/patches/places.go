package patches

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/fit"
	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// place is where a term holds, apart from the inside of the cells.
type place struct {
	clauses []clause    // Those that may hold on sides or walls, where they use the mesh's quadrature.
	points  expr.Points // The rest: data, points, lines and inner surfaces.
	fills   bool        // It is a condition that holds throughout some region.
}

// clause is a geometry.Clause with its equations compiled.
type clause struct {
	boundary  bool
	equations []*geometry.Level
	limits    []geometry.Limit
}

func placeOf(p *pde.Problem, t *pde.Term) (found place) {
	const integralPoints = 8192
	d := p.Domain
	switch {
	case t.Kind == pde.Equation || t.Integral && len(d.Space()) == len(d.Axes):
		return found
	case t.Kind == pde.Data:
		return place{points: fit.Readings(p, t)}
	case t.Integral:
		return place{points: mesh.Groups(p, t, integralPoints)}
	}
	var samples []expr.Points
	for _, c := range t.Place.Clauses {
		meshed := false
		for _, piece := range d.Pieces(geometry.Place{Clauses: []*geometry.Clause{c}}) {
			surface := piece.Dimension == len(d.Axes)-1
			meshed, found.fills = meshed || surface, found.fills || piece.Dimension == len(d.Axes)
			if !surface || !piece.OnBoundary() && !onSide(d, piece) {
				points := piece.Sample(64<<(2*piece.Dimension), 0)
				samples = append(samples, points.Keep(sampled(p, t, points, surface)))
			}
		}
		if meshed {
			own := clause{boundary: c.Boundary, limits: c.Limits}
			for _, e := range c.Equations {
				own.equations = append(own.equations, geometry.NewLevel(e))
			}
			found.clauses = append(found.clauses, own)
		}
	}
	if samples != nil {
		found.points = expr.Join(samples...)
	}
	return found
}

// sampled says at which points of a piece a condition's fields exist. On a surface it leaves out where they end, since
// there are faces there.
func sampled(p *pde.Problem, t *pde.Term, points expr.Points, surface bool) []bool {
	kept := make([]bool, points.Len())
	onEdge := p.OnEdge(points, p.FieldRegions(t.Residuals...)...)
	for _, residual := range t.Residuals {
		for i, applies := range p.Applies(residual, points) {
			kept[i] = kept[i] || applies && (!surface || !onEdge[i])
		}
	}
	return kept
}

// onSide says that a piece lies at an end of an axis that is not periodic.
func onSide(d *geometry.Domain, piece *geometry.Piece) bool {
	for axis, a := range d.Axes {
		if at, fixed := piece.Fixed[axis]; fixed && !a.Periodic && (at == a.Low || at == a.High) {
			return true
		}
	}
	return false
}

// holds returns which points of a cell's boundary surface, or of a face, are in the place. An equation must hold on all of the surface,
// so that a tiny surface is not taken for a part of the wall that it touches.
func (pl place) holds(d *geometry.Domain, surface expr.Points, boundary bool) []bool {
	size := func(_, axis int) float64 { return d.Axes[axis].High - d.Axes[axis].Low }
	on := func(distances []float64) bool { return floats.Norm(distances, math.Inf(1)) <= 2*geometry.Tolerance }
	spatial := slices.ContainsFunc(d.Space(), func(axis int) bool { return surface.Normal[axis][0] != 0 })
	held := make([]bool, surface.Len())
	for _, c := range pl.clauses {
		if c.boundary && (!boundary || !spatial) || slices.ContainsFunc(c.equations, func(e *geometry.Level) bool { return !on(e.Distances(surface, size)) }) {
			continue
		}
		within := slices.Repeat([]bool{true}, len(held))
		for _, limit := range c.limits {
			distances := limit.Distances(surface, size)
			edge := on(distances)
			for i, distance := range distances {
				within[i] = within[i] && (edge && !limit.Strict || !edge && distance <= 0)
			}
		}
		for i := range held {
			held[i] = held[i] || within[i]
		}
	}
	return held
}

// inSpace turns normals into what a condition means by n: unit vectors of space.
func inSpace(d *geometry.Domain, normals [][]float64) {
	for i := range normals[0] {
		length := 0.0
		for axis, a := range d.Axes {
			if a.Role != geometry.Space {
				normals[axis][i] = 0
			}
			length = math.Hypot(length, normals[axis][i])
		}
		for axis := range normals {
			if length > 0 {
				normals[axis][i] /= length
			}
		}
	}
}
