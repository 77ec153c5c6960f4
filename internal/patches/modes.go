package patches

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/eigen"
	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/internal/outputs"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// ModeSolver is the Solver of a linear eigenvalue problem. Its models have a Spectrum, and it refines for all the wanted
// modes together.
type ModeSolver struct {
	*Solver
	pencil *pde.Pencil
	masses map[*form]*expr.Program // The derivatives of a form's slopes by μ, if it has any.
}

// NewModeSolver returns that of a problem that passes Check, and has a Pencil.
func NewModeSolver(b *xla.Backend, whole *pde.Problem) (*ModeSolver, error) {
	p, err := whole.Pencil()
	if err != nil {
		return nil, err
	}
	solver, err := New(b, p.Problem, slices.Repeat([]models.Output{{Scale: 1}}, len(p.Problem.Fields)))
	if err != nil {
		return nil, err
	}
	solver.outputs, solver.loose = outputs.New(nil, whole), false // So many solves repay an exact factor.
	return &ModeSolver{Solver: solver, pencil: p, masses: map[*form]*expr.Program{}}, nil
}

// systemOf returns the system of some patches, in which μ has no column.
func (s *ModeSolver) systemOf(p *models.Patches) (*system, error) {
	y, err := s.Solver.systemOf(p)
	if err != nil {
		return nil, err
	}
	for _, c := range y.cells {
		for _, site := range c.sites {
			for _, part := range site.parts {
				if part.unknowns == nil {
					continue
				}
				var slopes []*expr.Expr
				for _, leaf := range expr.Leaves(expr.OpField, part.residual) {
					slopes = append(slopes, expr.PartialBy(expr.PartialBy(part.residual, leaf), expr.UnknownValue(0)))
				}
				s.masses[part.form], part.unknowns = expr.Compile(slopes...), nil
			}
		}
	}
	return y, nil
}

// Step finds the modes on a model's patches.
func (s *ModeSolver) Step(m *models.Model, a Attempt) (_ *models.Model, _ Step, err error) {
	const firstAccuracy, margin = 1e-9, 30
	wanted := max(a.Wanted/margin, rounding)
	if len(m.Spectrum.Modes) == 0 {
		wanted = firstAccuracy
		m, err = s.roomy(m)
	}
	var searches []*search
	if err == nil {
		searches, err = s.find(m, true, func(float64) float64 { return wanted })
	}
	report := Step{Length: 1, Damping: 1, Exact: true, Terms: map[string]float64{}}
	if searches == nil {
		return m, report, err
	}
	var found []mode
	for _, f := range searches {
		vectors, sources := f.subspace.Vectors(repeated(f.left))
		last := slices.Max(f.judged())
		report.Left, report.Work, report.Terms = max(report.Left, f.left), report.Work+f.work, f.t.terms(f.t.miss(vectors.Row(last), sources.Row(last)))
		found = append(found, f.modes(vectors, slices.Repeat([]float64{math.Inf(1)}, vectors.Rows))...)
	}
	return s.model(m, searches[0].y, found), report, nil
}

// roomy halves a model's boxes until they have coefficients enough for all the vectors of a search, and degrees enough
// for the waves of the modes that are sought. Modes that they could not follow would give refinement no lead.
func (s *ModeSolver) roomy(m *models.Model) (*models.Model, error) {
	const perVector, perWave, mostCoefficients = 6, 2.5, 50_000
	for {
		y, err := s.systemOf(m.Patches)
		if err != nil {
			return nil, err
		}
		wanted, size := newSought(s.pencil, s.endsOf(y)), m.Patches.Size()
		across := math.Pow(float64(len(y.cells)), 1/float64(len(y.whole))) * float64(y.cells[0].Degrees[0])
		resolved := across >= perWave*wanted.waves(wanted.target(wanted.direction(nil)))/math.Sqrt(float64(len(y.whole)))
		if size >= perVector*blockSize(wanted.count)*len(s.prior) && (resolved || size<<len(y.whole) > mostCoefficients) {
			return m, nil
		}
		if m, err = s.Refine(m, halving(m.Patches)); err != nil {
			return nil, err
		}
	}
}

// repeated returns the share within which values that have this error are taken for one.
func repeated(err float64) float64 { return min(max(10*err, 1e-10), 1e-3) }

// miss returns the rows of a mode, given the vector that the inverse takes to it.
func (t *inverse) miss(mode, source []float64) []float64 {
	r := t.factor.Push(mode)
	floats.Add(r, t.mass.Push(source))
	return r
}

// halving returns the refinements that halve every box along every axis.
func halving(p *models.Patches) (refinements []Refinement) {
	for _, patch := range p.List {
		boxes := []expr.Box{patch.Box}
		for axis, span := range patch.Box {
			for i := range len(boxes) {
				below, above := mesh.Cut(boxes[i], axis, span.At(0.5))
				boxes = append(boxes, above)
				boxes[i] = below
			}
		}
		refinements = append(refinements, Refinement{Degrees: patch.Degrees, Boxes: boxes})
	}
	return refinements
}

// judged returns the indices of the wanted values, or of the nearest if none is wanted.
func (f *search) judged() []int {
	if len(f.order) == 0 {
		return []int{0}
	}
	return slices.Clone(f.order[:min(f.count, len(f.order))])
}

// mode is one that a search has found.
type mode struct {
	models.Mode
	wanted bool
}

// modes returns the search's, given their vectors and the errors of their μ. It leaves out those of other slices.
func (f *search) modes(vectors eigen.Block, errors []float64) (found []mode) {
	for i, mu := range f.values {
		place := slices.Index(f.order, i)
		wanted := place >= 0 && place < f.count
		if !wanted && (f.rest.count > 0 || place < 0 && f.cut) {
			continue
		}
		if f.Power > 1 && f.vanishes(i, errors[i]) && expr.Finite(errors[i]) { // A root would make much of its rounding.
			mu = 0
		}
		err := errors[i]
		if f.Power != 1 && expr.Finite(err) {
			err = max(math.Abs(f.Value(math.Abs(mu)+err)-f.Value(math.Abs(mu))), 0x1p-52*math.Abs(f.Value(mu)))
		}
		found = append(found, mode{models.Mode{Value: f.Value(mu), Error: err, Coefficients: vectors.Row(i)}, wanted})
	}
	return found
}

// model returns one with the modes that were found on its patches, each of its proper size.
func (s *ModeSolver) model(m *models.Model, y *system, found []mode) *models.Model {
	slices.SortStableFunc(found, func(a, b mode) int { return cmp.Compare(a.Value, b.Value) })
	if s.pencil.Complex {
		y.dropTurned(found)
	}
	for k, listed := 0, 0; k < len(found); k++ { // Rough modes may hide that they are each other's turns.
		if found[k].wanted {
			found[k].wanted, listed = listed < max(s.pencil.Eigenvalue.Modes, 1), listed+1
		}
	}
	spectrum, vectors := &models.Spectrum{}, eigen.NewBlock(len(found), y.pattern.Columns)
	for _, wanted := range []bool{true, false} {
		spectrum.Found = len(spectrum.Modes)
		for _, mode := range found {
			if own := vectors.Row(min(len(spectrum.Modes), len(found)-1)); mode.wanted == wanted {
				copy(own, mode.Coefficients)
				mode.Coefficients = own[:y.firstUnknown()]
				spectrum.Modes = append(spectrum.Modes, mode.Mode)
			}
		}
	}
	s.resize(y, vectors)
	next := m.Clone()
	next.Spectrum = spectrum
	return next.WithMode(0)
}

// vanishes says that a value with this error cannot be told from zero.
func (f *search) vanishes(i int, err float64) bool {
	const doubt, rounded = 10, 1e-10
	return math.Abs(f.values[i]) <= max(doubt*err, rounded*math.Abs(f.t.shift))
}

// blockOf returns a model's modes as columns of its system.
func (s *ModeSolver) blockOf(m *models.Model) eigen.Block {
	block := eigen.NewBlock(len(m.Spectrum.Modes), m.Patches.Size()+1)
	for i, mode := range m.Spectrum.Modes {
		copy(block.Row(i), mode.Coefficients)
	}
	return block
}

// Refine returns nearly the same modes on finer patches.
func (s *ModeSolver) Refine(m *models.Model, refinements []Refinement) (*models.Model, error) {
	fine, err := s.Solver.Refine(m, refinements)
	if err != nil {
		return nil, err
	}
	return s.carried(m, fine)
}

// Plain returns nearly the same modes on the patches that a model is the richer one of.
func (s *ModeSolver) Plain(m *models.Model) (*models.Model, error) {
	return s.carried(m, s.regraded(m, -enrichment))
}

// carried returns a model with the modes of another, fitted to its own patches.
func (s *ModeSolver) carried(from, to *models.Model) (*models.Model, error) {
	y, err := s.systemOf(to.Patches)
	if err != nil {
		return nil, err
	}
	old, modes := make([]*models.Patches, len(from.Spectrum.Modes)), slices.Clone(from.Spectrum.Modes)
	for k := range modes {
		old[k], modes[k].Coefficients = from.Patches.With(modes[k].Coefficients), make([]float64, y.firstUnknown())
	}
	var points []expr.Points
	starts := []int{0}
	for i, c := range y.cells {
		points, starts = append(points, c.Inside), append(starts, starts[i]+c.Inside.Len())
	}
	all := expr.Join(points...)
	owners := from.Patches.Locate(all)
	for field := range y.problem.Fields {
		values := expr.Zeros(len(modes), all.Len())
		xla.Parallel(len(owners), func(i int) {
			patch := &from.Patches.List[i]
			table, terms := legendre.NewTable(patch.Frame, patch.Degrees, all.Take(owners[i])), from.Patches.Terms(patch, field)
			for k := 0; k < len(modes) && owners[i] != nil; k++ {
				for j, v := range table.Evaluate(terms, old[k].List[i].Coefficients[field], legendre.Index{}) {
					values[k][owners[i][j]] = v
				}
			}
		})
		xla.Parallel(len(y.cells), func(i int) {
			if !y.cells[i].has[field] {
				return
			}
			fit := y.fitter(&y.cells[i], field)
			for k, mode := range modes {
				copy(y.cells[i].of(mode.Coefficients, field), fit(values[k][starts[i]:starts[i+1]]))
			}
		})
	}
	next := to.Clone()
	next.Spectrum = &models.Spectrum{Found: from.Spectrum.Found, Modes: modes}
	return next, nil
}

// enriched returns the same modes on patches of more degrees.
func (s *ModeSolver) enriched(m *models.Model) *models.Model {
	rich, modes := s.regraded(m, enrichment), slices.Clone(m.Spectrum.Modes)
	places := s.regraded(with(m, floats.Span(make([]float64, m.Patches.Size()+1), 1, float64(m.Patches.Size()+1))), enrichment).Patches.Coefficients()
	for k, mode := range modes {
		modes[k].Coefficients = make([]float64, len(places))
		for i, place := range places { // Counted from 1, with 0 for a new polynomial.
			if place > 0 {
				modes[k].Coefficients[i] = mode.Coefficients[int(math.Round(place))-1]
			}
		}
	}
	rich.Spectrum = &models.Spectrum{Found: m.Spectrum.Found, Modes: modes}
	return rich
}
