package stages

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
)

// A network is slow to learn many short waves, which some equations carry far and never damp. The waves that such
// equations resist least are added to it as they are, and only their amplitudes are left to find.

// fading is by how many factors of e the terms' weights fall from the first time to the last. With even weights,
// least squares would rather damp a wave than carry it a little inexactly.
const fading = 7

// tryWaves goes on from the best network with waves added, if the equations carry any. A network that is far from the
// solution would only hold them back, so then all but its last layer stays fixed.
func (t *trainer) tryWaves() bool {
	s, p := &t.Strategy, t.stage.Problem
	if t.stage.Model.Hidden != nil && t.stage.Amplitudes == 0 || t.noisy() {
		return false
	}
	c := estimate.New(t.backend, t.problem, s.Best.Sizes, discretise.Seed(t.stage.Seed, "estimate"))
	overhang, train := estimate.ShortOverhang, models.All
	if s.Best.Score > lost {
		overhang, train = estimate.LongOverhang, models.Last
	}
	m, trace := c.WithWaves(s.Best.Model, cmp.Or(t.stage.Amplitudes, estimate.MaxAmplitudes), overhang)
	if m == nil {
		return false
	}
	if !affords(m.Parameters()) {
		t.note("the equations carry waves, but there is too little memory to add them")
		return false
	}
	t.note("the equations carry waves: adding %d to the network", m.Widest()/2)
	m.Train = train
	t.Model, t.Sizes, s.Eased = m, slices.Clone(s.Best.Sizes), 0
	t.Round = t.stage.firstRound(p, t.State)
	t.Round.Points = t.problem.Draw(discretise.Seed(t.stage.Seed, "waves"), func(i int) int {
		return cmp.Or(t.stage.Points[p.Terms[i].Name], c.Counts(m)(i))
	})
	t.newPhase()
	t.Damping = 3 * estimate.Ridge * trace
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
	if !t.waving() || t.Model.Train != models.All || !discretise.Evolves(p.Problem) {
		return points
	}
	points, axis := slices.Clone(points), discretise.EvolutionAxis(p.Problem)
	a := p.Domain.Axes[axis]
	for i := range points {
		if p.Fixed(i) {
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
