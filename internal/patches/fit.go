package patches

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/fit"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// fitting is the part of a solver that fits measurements.
//
// Their rows and those that smooth unknown functions are soft, and all others hard. With much slack the fields follow
// the measurements and the equations only smooth them, which is nearly a linear problem whatever the first guesses.
// As the slack falls the equations come to hold, and the soft rows move only what those leave free.
type fitting struct {
	*models.Fit       // That of the model in hand.
	columns     []int // The data terms.
	functions   []int // The fields that no equation determines.
	sudden      []plane
	scalings    [][]float64
}

// newFitting returns that of the solver's problem, or nil if it has no data.
func (s *Solver) newFitting() *fitting {
	if !s.problem.HasData() {
		return nil
	}
	f := &fitting{functions: unknownFunctions(s.problem), sudden: suddenWalls(s.problem), scalings: fit.Scalings(s.problem)}
	for t, term := range s.problem.Terms {
		if term.Kind == pde.Data {
			f.columns = append(f.columns, t)
		}
	}
	s.tiles = tilesToFit(s.problem, s.tiles)
	s.tree = expr.NewBoxTree(s.tiles)
	s.loose = false // Its factor would be stiff in just those directions that the data settle.
	return f
}

// beginFit says how a problem's first patches are fitted, if it has data.
func beginFit(p *pde.Problem, prior []models.Output, first *models.Model) error {
	if !p.HasData() {
		return nil
	}
	f := &models.Fit{Slack: firstSlack * math.Sqrt(float64(len(first.Patches.List))), Held: len(p.Unknowns) > 0, Roughness: make([]float64, len(p.Fields))}
	if len(p.Domain.Axes) > 1 {
		f.Slack = firstSpatialSlack
	}
	for t := range p.Terms {
		if term := &p.Terms[t]; term.Kind == pde.Data {
			f.Noise = append(f.Noise, firstNoise*fit.Spread(fit.Readings(p, term)))
		}
	}
	functions := unknownFunctions(p)
	for _, field := range functions {
		f.Roughness[field] = firstRoughness * max(prior[field].Scale, math.Abs(prior[field].Shift))
	}
	first.Fit, f.Left = f, timeAfter(p, first.Patches, measuredAlong(p, max(forecastAxis(p), 0)))
	open, err := hasOpenWall(p, prior, first)
	for field, size := range prior {
		if open && !slices.Contains(functions, field) {
			f.Roughness[field] = size.Scale
		}
	}
	return err
}

// StartShooting returns the first patches of a fit whose equations have this slack, and are left unsolved after the first boxes.
func StartShooting(p *pde.Problem, prior []models.Output, secondOpinion bool, slack float64) (*models.Model, error) {
	m, err := Start(p, prior, secondOpinion)
	if err == nil {
		m.Fit.Slack, m.Fit.Left = slack, timeAfter(p, m.Patches, nil)
	}
	return m, err
}

// use makes a model's Fit the one in hand.
func (s *Solver) use(m *models.Model) {
	if s.fitting == nil {
		return
	}
	if s.fitting.Fit != nil && momentShare(s.fitting.Slack) != momentShare(m.Fit.Slack) {
		s.latest = nil
	}
	s.fitting.Fit = m.Fit
}

// momentShare returns how much of their weight the equations' moments have. The first slack that is taken in goes to them.
func momentShare(slack float64) float64 { return min(max(1/slack/momentWeight, 1.0/momentWeight), 1) }

// softWeight returns how much the measurements count in all, in natural units.
func softWeight(slack float64) float64 { return slack * momentWeight * momentShare(slack) }

// addFit loosens the equations, and adds the rows that smooth.
func (y *system) addFit() {
	for _, c := range y.cells {
		floats.Scale(momentShare(y.fitting.Slack), c.sites[0].tests.Data)
	}
	if slices.Max(y.fitting.Roughness) > 0 {
		y.addSmoothing()
	}
}

// soft is a block of soft rows. It measures a column, or has -1 for that and smooths the field of its leaf.
type soft struct {
	part
	site   *site
	column int
}

func (y *system) softBlocks() (blocks []soft) {
	for i := range y.cells {
		c := &y.cells[i]
		for _, s := range c.sites {
			for _, p := range s.parts {
				if p.is(pde.Data) {
					blocks = append(blocks, soft{p, s, slices.IndexFunc(y.fitting.columns, func(t int) bool { return p.term == &y.problem.Terms[t] })})
				}
			}
		}
	}
	return blocks
}

// weighFit replaces the natural weights of the soft rows, so that one standard deviation of any is l.deviation.
func (l *linear) weighFit() {
	blocks, natural := l.softBlocks(), 0.0
	for _, b := range blocks {
		if b.column >= 0 {
			natural = math.Hypot(natural, length(b.site.roots)/l.weights[b.block]/l.fitting.Noise[b.column])
		}
	}
	if l.deviation = softWeight(l.fitting.Slack); natural > 0 {
		l.deviation /= natural
	}
	for _, b := range blocks {
		if b.column >= 0 {
			l.weights[b.block] = l.deviation / l.fitting.Noise[b.column]
		} else if w, bare := l.bare[b.site]; bare && !l.open(w) {
			l.weights[b.block] = 0
		} else {
			l.weights[b.block] = l.deviation * math.Sqrt(b.site.measure) / l.fitting.Roughness[b.leaves[0].field]
		}
	}
	l.weighSuddenWalls()
	l.idle()
}
