package patches

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/internal/outputs"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// Solver works on the patches of one problem. It is for one goroutine.
type Solver struct {
	backend  *xla.Backend
	problem  *pde.Problem
	whole    expr.Box
	geometry *mesh.Geometry
	tiles    []expr.Box      // The first boxes,
	tree     *expr.BoxTree   // and their index.
	prior    []models.Output // Each field's level and size, from the problem alone.
	guess    guess

	forms      [][]*form // By term.
	places     []place   // By term.
	regions    []*expr.Expr
	zones      sync.Map // Those met so far, and the forms between them. Each entry depends on its key alone.
	curvedAxes []int    // Those in which the normal of a curved face lies.
	obstacles  []obstacle
	linear     bool
	loose      bool     // The factor couples only the coupledRows of a face.
	lowShare   float64  // See the constant. It is 0 at an instant, where no derivative dominates, and in a fit.
	fitting    *fitting // Nil with no data.

	outputs *outputs.Evaluator
	latest  *system // Successive steps share it.
}

// Cost is the memory and the floating-point operations that something takes.
type Cost struct {
	Bytes int
	Work  float64
}

// Check refuses a problem that patches cannot state.
func Check(p *pde.Problem) error {
	if n := len(p.Domain.Axes); n > legendre.MaxAxes {
		return pde.Invalid(`patches serve up to %d coordinates, and this problem has %d: use kind = "mlp"`, legendre.MaxAxes, n)
	}
	return nil
}

// Unsuited says what in a problem that is solved all at once calls for a network, if anything.
func Unsuited(p *pde.Problem) string {
	switch least, _ := p.Surplus(); {
	case Check(p) != nil:
		return fmt.Sprintf("has more than %d coordinates", legendre.MaxAxes)
	case least < 0 && (!p.HasData() || len(equationsOf(p)) == 0): // It needs a network's smoothness to settle it.
		return "has fewer equations than fields"
	}
	return ""
}

// New returns the solver of a problem that passes Check, whose fields have these levels and sizes.
func New(b *xla.Backend, p *pde.Problem, prior []models.Output) (*Solver, error) {
	s, err := newSolver(b, p, mesh.NewGeometry(p), false)
	if err != nil {
		return nil, err
	}
	s.outputs = outputs.New(nil, p)
	s.prior, s.guess, s.loose = prior, newGuess(p, prior), len(s.whole) == 3
	if s.fitting = s.newFitting(); s.fitting == nil {
		s.lowShare = lowShare
	}
	for t, forms := range s.forms {
		for k, f := range forms {
			f.guessed = expr.Compile(s.guess.into(p.Terms[t].Residuals[k]))
		}
	}
	return s, nil
}

// newSolver returns one with no first guess.
func newSolver(b *xla.Backend, p *pde.Problem, g *mesh.Geometry, instants bool) (_ *Solver, err error) {
	s := &Solver{backend: b, problem: p, whole: p.Domain.Box(), geometry: g, regions: p.Regions(), linear: true}
	if s.tiles, err = s.geometry.Tile(); err != nil {
		return nil, err
	}
	s.tree = expr.NewBoxTree(s.tiles)
	for i := range p.Terms {
		t := &p.Terms[i]
		var forms []*form
		for _, residual := range t.Residuals {
			if t.Kind == pde.Equation && !instants {
				residual = s.scaleGaps(residual)
			}
			f := newForm(p, t, residual)
			forms, s.linear = append(forms, f), s.linear && f.linear
		}
		s.forms, s.places = append(s.forms, forms), append(s.places, placeOf(p, t))
	}
	interfaces, orders := g.Interfaces(), ordersOf(p)
	// Along a parameter nothing is differentiated, so it takes no part in what crosses a face.
	s.curvedAxes = slices.DeleteFunc(expr.AxesOf(interfaces...), func(axis int) bool {
		return !slices.ContainsFunc(orders, func(o legendre.Index) bool { return o[axis] > 0 })
	})
	return s, nil
}

// Start returns the first patches of a problem, with the first guess. Those of a second opinion are other boxes.
func Start(p *pde.Problem, prior []models.Output, secondOpinion bool) (*models.Model, error) {
	g := mesh.NewGeometry(p)
	boxes, err := g.Tile()
	if err != nil {
		return nil, err
	}
	if boxes = tilesToFit(p, boxes); secondOpinion {
		boxes = offCentre(p.Domain.Box(), boxes)
	}
	first := models.NewPatches(p, g.Interfaces())
	first.List = slices.Concat(g.Parts(boxes)...)
	degrees := firstDegrees(p, len(first.List), secondOpinion)
	for i := range first.List {
		first.List[i].Degrees = degrees
	}
	m := newGuess(p, prior).on(p, first)
	return m, beginFit(p, prior, m)
}

// Order returns that of the equations along any one axis, or 2 if that is more.
func Order(p *pde.Problem) int {
	order := 2
	for _, orders := range ordersOf(p) {
		order = max(order, slices.Max(orders[:]))
	}
	return order
}

// firstDegrees returns degrees that are cheap for so many patches, and yet well above the order of the equations.
// A second opinion has one more, so that the boxes which it does not cut differ too.
func firstDegrees(p *pde.Problem, patches int, secondOpinion bool) (degrees legendre.Index) {
	const few = 8
	axes := len(p.Domain.Axes)
	degree := Order(p) + []int{8, 5, 3}[axes-1]
	if patches <= few {
		degree += 2
	}
	if secondOpinion {
		degree++
	}
	for axis := range axes {
		degrees[axis] = degree
	}
	return degrees
}

// systemOf returns the system of some patches.
func (s *Solver) systemOf(p *models.Patches) (_ *system, err error) {
	if s.latest == nil || !slices.EqualFunc(s.latest.patches.List, p.List, func(a, b models.Patch) bool {
		return a.Degrees == b.Degrees && slices.Equal(a.Box, b.Box)
	}) {
		s.latest, err = s.newSystem(p)
	}
	return s.latest, err
}

// columnsOf returns a model's coefficients and then its unknowns.
func columnsOf(m *models.Model) []float64 {
	return append(m.Patches.Coefficients(), m.UnknownValues()...)
}

// with returns a model like this one, with other columns.
func with(m *models.Model, x []float64) *models.Model {
	next := m.Clone()
	next.Patches = m.Patches.With(x)
	for k := range next.Constants {
		next.Constants[k].Value = x[len(x)-len(next.Constants)+k]
	}
	return next
}
