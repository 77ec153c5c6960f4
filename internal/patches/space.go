package patches

import (
	"slices"
	"sync"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// Space discretises an evolution at single instants. Its problem lacks the coordinate of time. In its residuals, field
// f + n of n fields is the rate of change of field f, and the measured columns are an Instant's. It is safe for
// concurrent use.
type Space struct {
	solver *Solver
	// Header is the patches with no List.
	Header *models.Patches

	programs, bases sync.Map // What sections share. Each entry depends on its key alone.
}

// NewSpace returns that of a problem. Its boxes also follow the kinks and narrow features of the shapes. Those of a
// second opinion are other boxes.
func NewSpace(b *xla.Backend, p *pde.Problem, shapes []*expr.Expr, secondOpinion bool) (*Space, error) {
	shaped := *p
	shaped.Terms = append(slices.Clone(p.Terms), pde.Term{Kind: pde.Equation, Residuals: shapes})
	g := mesh.NewGeometry(&shaped)
	p, err := withVolume(p, g)
	if err != nil {
		return nil, err
	}
	s, err := newSolver(b, p, g, true)
	if err != nil {
		return nil, err
	}
	if secondOpinion {
		s.tiles = offCentre(s.whole, s.tiles)
		s.tree = expr.NewBoxTree(s.tiles)
	}
	return &Space{solver: s, Header: models.NewPatches(p, s.geometry.Interfaces())}, nil
}

// Tiles returns the first boxes, from which all others are made by halving.
func (s *Space) Tiles() []expr.Box { return s.solver.tiles }

// Tile returns the one of Tiles that holds a box.
func (s *Space) Tile(b expr.Box) expr.Box {
	return s.solver.tiles[s.solver.tree.Nearest(b.Centre(), func(int) bool { return true })]
}

// LeastWidths returns by axis that of the smallest box.
func (s *Space) LeastWidths() []float64 { return s.solver.LeastWidths() }

// Patches returns those of some boxes, all of one degree.
func (s *Space) Patches(boxes []expr.Box, degree int) []models.Patch {
	return s.Regraded(slices.Concat(s.solver.geometry.Parts(boxes)...), degree)
}

// Regraded returns the same patches with another degree.
func (s *Space) Regraded(list []models.Patch, degree int) []models.Patch {
	list = slices.Clone(list)
	for i := range list {
		list[i].Degrees = s.solver.raised(legendre.Index{}, degree)
	}
	return list
}

// Instant is the fields at one time.
type Instant struct {
	Values [][]float64 // The coefficients of the fields, and of their rates of change.
	// Given is the time, and then anything else that the residuals take for a measured column.
	Given  []float64
	Failed bool   // The march has, so that even a thin layer that lacks a condition may be why.
	Idle   []bool // By term: it does not hold now.

	// Shift is the σ of a linearisation: it is for changes that grow as exp(σt).
	Shift        float64
	Slowest      float64   // That of the longest windows.
	Means, Sizes []float64 // By field.
}

// Measured returns Given at each of n points.
func (at *Instant) Measured(n int) (columns [][]float64) {
	for _, v := range at.Given {
		columns = append(columns, slices.Repeat([]float64{v}, n))
	}
	return columns
}
