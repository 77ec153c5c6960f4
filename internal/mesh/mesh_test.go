package mesh_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

func problemOf(t *testing.T, text string) *pde.Problem {
	e, err := experiments.Parse("shape", []byte("accept = inf\n"+text), "")
	require.NoError(t, err)
	return e.Problem
}

func (s shape) problem(t *testing.T) *pde.Problem {
	return problemOf(t, fmt.Sprintf("equations.poisson = \"laplace(u) = %s\"\n[domain]\n%s", cmp.Or(s.source, "0"), s.domain))
}

// halved cuts so many boxes in two, each along some axis. Half of the time it goes on with a part of the last.
func halved(boxes []expr.Box, times int, rng *rand.Rand) []expr.Box {
	boxes, i := slices.Clone(boxes), 0
	for range times {
		if rng.IntN(2) == 0 {
			i = rng.IntN(len(boxes))
		}
		axis := rng.IntN(len(boxes[i]))
		below, above := mesh.Cut(boxes[i], axis, boxes[i][axis].At(0.5))
		boxes[i] = below
		if boxes = append(boxes, above); rng.IntN(2) == 0 {
			i = len(boxes) - 1
		}
	}
	return boxes
}

func patchesOn(p *pde.Problem, g *mesh.Geometry, boxes []expr.Box, degree int) *models.Patches {
	patches := models.NewPatches(p, g.Interfaces())
	patches.List = slices.Concat(g.Parts(boxes)...)
	for i := range patches.List {
		patches.List[i].Degrees = legendre.Index{degree, degree, degree}.Only([]int{0, 1, 2}[:len(p.Domain.Axes)])
	}
	return patches
}

// measures is what a mesh's quadrature gives.
type measures struct {
	volume, area, joint float64
	// leak is the worst miss of ∫∂f/∂xᵢ = ∮f nᵢ on a cell, as a share of its box's side. f is about 1 on the box.
	leak  float64
	leaky expr.Box
}

// measure seeks no leak in boxes of less than the least width.
func measure(t *testing.T, patches *models.Patches, m *mesh.Mesh, least float64) (found measures) {
	rates := []float64{0.7, -0.5, 0.6}
	f := func(b expr.Box, x []float64) float64 {
		exponent := 0.0
		for axis, s := range b {
			exponent += rates[axis] * (x[axis] - s.Low) / s.Width()
		}
		return math.Exp(exponent)
	}
	leaks := make([][legendre.MaxAxes]float64, len(m.Cells))
	flow := func(cell int, s mesh.Surface, areas []float64, sign, shift float64) {
		b := patches.List[cell].Box
		for i, area := range areas {
			x := s.At(i)
			x[s.Axis] += shift
			for axis := range b {
				leaks[cell][axis] += sign * area * s.Normal[axis][i] * f(b, x) * b[axis].Width() / b.Volume()
			}
		}
	}
	for k, c := range m.Cells {
		b := patches.List[k].Box
		assert.Positive(t, c.Collocation.Len(), "the cell of %v has no points", b)
		for i, weight := range c.Inside.Weight {
			found.volume += weight * b.Volume()
			floats.AddScaled(leaks[k][:], -weight*f(b, c.Inside.At(i)), append(rates[:len(b):len(b)], 0, 0)[:legendre.MaxAxes])
		}
		for _, s := range c.Boundary {
			found.area += floats.Sum(s.Areas(b))
			flow(k, s, s.Areas(b), 1, 0)
		}
	}
	for _, face := range m.Faces {
		below, above := face.Areas(patches.List[face.Cells[0]].Box), face.Areas(patches.List[face.Cells[1]].Box)
		if above[0] < below[0] {
			below = above
		}
		if !face.Flat {
			found.joint += floats.Sum(below)
		}
		flow(face.Cells[0], face.Surface, below, 1, 0)
		flow(face.Cells[1], face.Surface, below, -1, face.Shift)
	}
	for k := range leaks {
		if leak := floats.Norm(leaks[k][:], 2); !(leak <= found.leak) && !math.IsNaN(found.leak) && patches.List[k].Box[0].Width() > least {
			found.leak, found.leaky = leak, patches.List[k].Box
		}
	}
	return found
}

// check compares a shape's first mesh, and one after random halvings, with its exact measures.
func (s shape) check(t *testing.T, degree int, tolerance float64) {
	p := s.problem(t)
	g := mesh.NewGeometry(p)
	first, err := g.Tile()
	require.NoError(t, err)
	least := 0.0
	if s.tip {
		least = 2e-5
	}
	for _, boxes := range [][]expr.Box{first, halved(first, 40, rand.New(rand.NewPCG(1, 2)))} {
		patches := patchesOn(p, g, boxes, degree)
		found := measure(t, patches, g.Mesh(patches), least)
		assert.InEpsilon(t, s.volume, found.volume, tolerance, "volume")
		if s.edge {
			assert.InEpsilon(t, s.area, found.area, 0.03, "boundary")
			continue
		}
		assert.InEpsilon(t, s.area, found.area, tolerance, "boundary")
		assert.InDelta(t, s.joint, found.joint, tolerance, "interfaces")
		assert.Less(t, found.leak, 20*tolerance, "the cell of %v does not close", found.leaky)
	}
}

func TestAwkwardPlaneShapesHaveTheirMeasuresAndClosedCells(t *testing.T) {
	for _, s := range planeShapes() {
		t.Run(s.name, func(t *testing.T) { s.check(t, 22, 1e-6) })
	}
}

func TestRandomShapesHaveTheirMeasuresAndClosedCells(t *testing.T) {
	for _, seed := range []uint64{0, 1, 2, 3, 21, 28} {
		for _, s := range randomShapes(seed) {
			t.Run(s.name, func(t *testing.T) { s.check(t, 22, 1e-6) })
		}
	}
}

func TestSolidsHaveTheirMeasuresAndClosedCells(t *testing.T) {
	for _, s := range solidShapes() {
		t.Run(s.name, func(t *testing.T) { s.check(t, 9, 2e-4) })
	}
}

func TestBoxesHaveFacesOnSwitchesAndOnTheEndsOfPlaces(t *testing.T) {
	p := problemOf(t, `
domain = { x = [0, 1], y = [0, 1] }
equations.poisson = "laplace(u) = abs(x - 0.37)"
conditions.held = { at = "x = 0 and y <= 0.61", equation = "u = 0" }
conditions.top = { at = "y = 1", equation = "u = if(x < 0.83, 0, 1)" }`)
	boxes, err := mesh.NewGeometry(p).Tile()
	require.NoError(t, err)
	within := func(s expr.Span, at float64) bool { return s.Low < at && at < s.High }
	volume := 0.0
	for _, b := range boxes {
		volume += b.Volume()
		assert.False(t, within(b[0], 0.37) || b[0].Low == 0 && within(b[1], 0.61) || b[1].High == 1 && within(b[0], 0.83), b)
	}
	assert.InDelta(t, 1, volume, 1e-14)
	assert.Less(t, len(boxes), 8)
}

// A polynomial is fitted to the points on a wall, so a wall that spans its cell needs all of them.
func TestTheWallsOfACuspHavePointsEnough(t *testing.T) {
	const degree = 9
	p := shape{domain: square + inside("(y - 0.45)^2 <= 0.16*(x - 0.2)^3")}.problem(t)
	g := mesh.NewGeometry(p)
	boxes, err := g.Tile()
	require.NoError(t, err)
	patches := patchesOn(p, g, boxes, degree)
	thin := 0
	for i, c := range g.Mesh(patches).Cells {
		if b := patches.List[i].Box; patches.List[i].Frame[1].Width() < b[1].Width()/20 && b[1].Low < 0.45 && b[1].High > 0.45 {
			thin++
			assert.Greater(t, c.Boundary[0].Len(), 2*degree, b)
			assert.Greater(t, c.Inside.Len(), degree*degree, b)
		}
	}
	assert.Positive(t, thin)
}
