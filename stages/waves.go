package stages

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
)

// A network is slow to learn many short waves, which some equations carry far and never damp. The waves that such
// equations resist least are added to it as they are, and only their amplitudes are left to find.

const (
	mostAmplitudes = 4000
	// Waves with a longer period fit the domain's edges better, and as many of them span fewer frequencies. A short one
	// will do where they only correct a network.
	shortOverhang, longOverhang = 1.15, 1.5
	// fading is by how many factors of e the terms' weights fall from the first time to the last. With even weights,
	// least squares would rather damp a wave than carry it a little inexactly.
	fading = 7
)

// withWaves returns a model with at most so many amplitudes of waves beside the network that has the most coordinates,
// and about the trace of their JᵀJ. It returns nil if the equations carry no waves.
func (c assessor) withWaves(m *models.Model, amplitudes int, overhang float64) (waved *models.Model, trace float64) {
	if len(c.Domain.Axes) > 3 || m.HasWaves() {
		return nil, 0
	}
	network, _ := m.Find(slices.MaxFunc(c.Fields, func(f, g pde.Field) int { return len(f.Axes) - len(g.Axes) }).Name)
	symbol := newSymbol(c.backend, c.Problem, m, c.sizes, network)
	vectors, trace := symbol.easiest(min(amplitudes, mostAssessed*9/10-m.Parameters())/(2*symbol.fields), overhang)
	if len(vectors) == 0 {
		return nil, 0
	}
	waved = m.Clone()
	waved.AddWaves(network, c.Domain, symbol.axes, vectors)
	return waved, trace
}

// tryWaves goes on from the best network with waves added, if the equations carry any. A network that is far from the
// solution would only hold them back, so then all but its last layer stays fixed.
func (t *trainer) tryWaves() bool {
	s, p := &t.Strategy, t.stage.Problem
	if t.stage.Model.Hidden != nil && t.stage.Amplitudes == 0 || t.noisy() {
		return false
	}
	c, overhang, train := t.assessor(), shortOverhang, models.All
	if c.sizes = s.Best.Sizes; s.Best.Score > lost {
		overhang, train = longOverhang, models.Last
	}
	m, trace := c.withWaves(s.Best.Model, cmp.Or(t.stage.Amplitudes, mostAmplitudes), overhang)
	if m == nil {
		return false
	}
	if !affords(m.Parameters()) {
		t.note("the equations carry waves, but there is too little memory to add them")
		return false
	}
	t.note("the equations carry waves: adding %d to the network", m.Widest()/2)
	m.Train = train
	t.Model, t.Sizes, s.Eased = m, slices.Clone(c.sizes), 0
	t.Round = t.stage.firstRound(p, t.State)
	t.Round.Points = t.problem.drawAll(seedOf(t.stage.Seed, "waves"), func(i int) int {
		return cmp.Or(t.stage.Points[p.Terms[i].Name], c.counts(m)(i))
	})
	t.newPhase()
	t.Damping = 3 * ridge * trace
	return true
}

// steerWaves ends the training of waves as soon as it slows, since its steps are dear. Unless they did well, the
// search goes on without them.
func (t *trainer) steerWaves() bool {
	s, readings := &t.Strategy, t.Pace.Readings
	if t.Optim.Stop == optim.Running && (len(readings) < 3 || readings[len(readings)-2].HeldOut > leastGain*t.Pace.latest()) {
		return false
	}
	score := t.score()
	t.note("with waves the estimated error is %.1e", score)
	s.Waved.keep(t.State, score)
	// Noisy data may have changed the weights since, and left no network to go back to.
	if s.Best.Model == nil || score < min(s.Best.Score/2, lost/30) {
		t.stop("more steps no longer pay")
	} else {
		t.goOn()
	}
	return true
}

// faded returns the points, with weights that fall with time while waves correct a network.
func (t *trainer) faded(points []pde.Points) []pde.Points {
	p := t.problem
	if !t.waving() || t.Model.Train != models.All || !canMarch(p.Problem) {
		return points
	}
	points, axis := slices.Clone(points), marchAxis(p.Problem)
	a := p.Domain.Axes[axis]
	for i := range points {
		if p.fixed(i) {
			continue
		}
		points[i].Weight = slices.Clone(points[i].Weight)
		for j, time := range points[i].X[axis] {
			points[i].Weight[j] *= math.Exp(-fading / 2.0 * (time - a.Low) / (a.High - a.Low))
		}
	}
	return points
}

// waving says that the automatic stage is training waves.
func (t *trainer) waving() bool { return t.stage.Automatic && t.Model.HasWaves() }
