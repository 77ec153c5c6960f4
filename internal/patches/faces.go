package patches

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// border is a face between two zones, with the number of its jumps and conditions.
type border struct {
	mesh.Face
	given int
}

// addFaces adds the jumps, and the conditions between zones. They are projected on polynomials, since each row of a face
// enlarges the fronts.
func (y *system) addFaces(faces []mesh.Face) {
	rules := make([]*quadrature, len(faces))
	xla.Parallel(len(faces), func(i int) { rules[i] = y.faceRule(faces[i]) })
	for i, f := range faces {
		zones, axes := [2]*zone{y.cells[f.Cells[0]].zone, y.cells[f.Cells[1]].zone}, y.curvedAxes
		if f.Flat {
			axes = []int{f.Axis}
		}
		c := y.continuityOf(zones, axes)
		if y.join(f, rules[i], c.jumps, -1); c.tangential != nil {
			moments := *rules[i]
			moments.tests.Rows = moments.moments
			y.join(f, &moments, [2][]*form{c.tangential, c.tangential}, -1)
		}
		if !slices.Equal(zones[0].has, zones[1].has) {
			y.borders = append(y.borders, border{f, len(c.jumps[0]) + y.addJoints(f, zones)})
		}
	}
}

// addJoints adds the conditions that hold on a face between two zones, and returns how many hold in its middle.
func (y *system) addJoints(f mesh.Face, zones [2]*zone) (given int) {
	for t, place := range y.places {
		forms := y.joint(t, zones)
		if forms[0] == nil {
			continue
		}
		if held := place.holds(y.problem.Domain, f.Points, false); slices.Contains(held, true) {
			part := f
			part.Points = f.Keep(held)
			if y.join(part, y.faceRule(part), forms, 1); held[f.Len()/2] {
				given += len(forms[0])
			}
		}
	}
	return given
}

func (y *system) faceRule(f mesh.Face) *quadrature {
	a, b, degrees := y.cells[f.Cells[0]].Patch, y.cells[f.Cells[1]].Patch, legendre.Index{}
	for axis := range y.whole {
		if degrees[axis] = max(a.Degrees[axis], b.Degrees[axis]); !f.Flat {
			degrees[axis] = slices.Max(slices.Concat(a.Degrees[:], b.Degrees[:])) + 1
		}
	}
	q := projection(f.Points, degrees, f.Axis, y.momentWeights(degrees))
	q.measure = floats.Sum(f.Weight) * min(y.side(a.Box, f.Axis), y.side(b.Box, f.Axis))
	return q
}

// join adds blocks to which both sides of a face add their forms, the second with a sign.
func (y *system) join(f mesh.Face, q *quadrature, forms [2][]*form, sign float64) {
	if forms[0] == nil {
		return
	}
	points := [2]expr.Points{f.Points, f.Points}
	points[1].X = slices.Clone(f.X)
	points[1].X[f.Axis] = slices.Clone(f.X[f.Axis])
	floats.AddConst(f.Shift, points[1].X[f.Axis])
	parts := y.newBlocks(forms[0], q.rows())
	for _, p := range parts {
		for k := coupledRows; k < q.rows() && y.loose; k++ {
			y.pattern.Loose[y.blocks[p.block].first+k] = true
		}
	}
	for side, sign := range []float64{1, sign} {
		for k := range parts {
			parts[k].form = forms[side][k]
		}
		s := y.cells[f.Cells[side]].add(q, points[side], sign, parts)
		s.beyond, s.pointsBeyond = &y.cells[f.Cells[1-side]], points[1-side]
	}
}

// source returns the cell whose polynomial gives a field at a site of another, and the site's points there. On a face, a
// field that ends there comes from beyond it.
func (s *site) source(c *cell, field int) (*cell, expr.Points) {
	if !c.has[field] && s.beyond != nil {
		return s.beyond, s.pointsBeyond
	}
	return c, s.points
}
