package windows

import (
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gopinn/gopinn/internal/patches"
	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// March solves one evolution. It is for one goroutine.
type March struct {
	*problem
	prior       []models.Output // Each field's level and size, from the problem alone.
	rests       []float64
	stops       *stops
	peaks       *expr.Program
	centres     []int
	peakShares  []float64
	margins     *expr.Program
	space       *patches.Space // Nil if time is the only coordinate.
	leastWidths []float64
	order       int // Of the equations in space.
	safety      float64

	fine, coarse, euler *scheme
	solver              solver
	held                *system  // That of State.Patches.
	latest              *passage // The last that was accepted in this step.
	twin                twin
}

// New returns the march of a problem that is not Unsuited, whose fields have these levels and sizes. A second
// opinion has other boxes and windows.
func New(b *xla.Backend, whole *pde.Problem, prior []models.Output, secondOpinion bool) (_ *March, err error) {
	p, unsuited := newProblem(whole)
	if unsuited != "" {
		return nil, pde.Invalid("the problem %s", unsuited)
	}
	m := &March{problem: p, fine: newScheme(width), coarse: newScheme(width - 1), euler: newScheme(1)}
	m.solver.problem, m.twin.problem, m.safety = p, p, safety
	m.twin.richer = len(whole.Domain.Axes) <= 1+richerAxes
	if secondOpinion {
		m.safety *= safety
	}
	m.prior, m.rests, m.margins = slices.Repeat([]models.Output{{Scale: 1}}, p.fields()), make([]float64, p.fields()), p.margins()
	copy(m.rests, scales.Rests(whole, nil))
	for field, chain := range p.chains {
		for order, link := range chain {
			m.prior[link].Scale = prior[field].Scale / math.Pow(p.span.Width(), float64(order))
		}
	}
	m.findPeaks(p.at(expr.Measured(0), p.timed...))
	var shapes []*expr.Expr
	if m.stops, shapes = newStops(p); p.ordinary() {
		return m, nil
	}
	_, initial := p.initialValues()
	if m.space, err = patches.NewSpace(b, p.instant, slices.Concat(initial, shapes), secondOpinion); err != nil {
		return nil, err
	}
	m.leastWidths, m.order = m.space.LeastWidths(), patches.Order(p.instant)
	return m, nil
}

// Span returns the whole time.
func (m *March) Span() expr.Span { return m.span }

// Model returns one with no window yet, for a pass of the march.
func (m *March) Model(pass int) *models.Model {
	header := *models.NewPatches(m.instant, nil)
	if m.space != nil {
		header = *m.space.Header
	}
	header.Fields = header.Fields[:len(m.whole.Fields)]
	header.Evolution = &models.Evolution{Time: m.whole.Domain.Axes[m.axis].Name, Axis: m.axis, Pass: pass}
	return &models.Model{Patches: &header, Train: models.All, Domain: models.Bounds(m.whole.Domain)}
}

// Finished says that the march has reached the end, or cannot.
func (m *March) Finished(s *State) bool { return s.Time == m.span.High || s.Ended != "" }

// Step marches on for some work, and returns the new windows. What it does depends on the state alone.
func (m *March) Step(s *State) (windows []models.Window, err error) {
	const ahead = 4 // Windows that the twin may lag by.
	m.solver.resolvent, m.solver.work, m.latest = nil, 0, nil
	m.twin.resume(s)
	accepted := make(chan *passage, ahead)
	var group errgroup.Group
	group.Go(func() (err error) {
		defer func() {
			for range accepted {
			}
		}()
		defer xla.Recover(&err)
		for p := range accepted {
			if err := m.follow(p); err != nil {
				return err
			}
		}
		return nil
	})
	func() {
		defer close(accepted)
		for err == nil && !m.Finished(s) && !m.pauses(s) {
			var p *passage
			if p, err = m.attempt(s); p != nil {
				accepted <- p
				windows = append(windows, p.stored(len(m.whole.Fields)))
			}
		}
	}()
	if failed := group.Wait(); err == nil {
		err = failed
	}
	if err != nil {
		return nil, err
	}
	m.twin.record(s)
	work := m.solver.work
	s.Work, s.Bytes = s.Work+work, m.solver.cost.Bytes
	for _, w := range windows {
		s.Stored += 8*len(w.Coefficients) + windowBytes
	}
	m.forecast(s, work, len(windows))
	if s.Ended == collapsed {
		m.collapse(s)
	}
	m.examine(s)
	return windows, nil
}

// pauses says that a step has done enough. The next must begin with a new factor, as a resumed one would.
func (m *March) pauses(s *State) bool {
	work := m.solver.work
	return work > leastStepWork && (!m.solver.has(s.Next) || work > stepFactors*m.solver.cost.Work)
}

// systemOf returns that of some patches.
func (m *March) systemOf(list []models.Patch) (*system, error) {
	for _, y := range []*system{m.solver.system, m.held} {
		if y.has(list) {
			return y, nil
		}
	}
	return m.newSystem(list)
}
