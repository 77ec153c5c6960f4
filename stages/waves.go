package stages

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
)

// A network is slow to learn many short waves, which some equations carry far and never damp. The waves that such
// equations resist least are added to it as they are, and only their amplitudes are left to find.

// fading is by how many factors of e the terms' weights fall from the first time to the last. With even weights,
// least squares would rather damp a wave than carry it a little inexactly.
const fading = 7

// findWaves returns a candidate with waves beside its network, if the equations carry any.
func (n *network) findWaves(r adapt.FindWaves) *adapt.Waves {
	overhang, train := estimate.ShortOverhang, models.All
	if r.Far {
		overhang, train = estimate.LongOverhang, models.Last
	}
	m, trace := n.estimator(r.Beside.Sizes).WithWaves(r.Beside.Model, cmp.Or(n.stage.Amplitudes, estimate.MaxAmplitudes), overhang)
	if m == nil {
		return &adapt.Waves{}
	}
	m.Train = train
	return &adapt.Waves{Candidate: adapt.Candidate{Model: m, Sizes: r.Beside.Sizes}, Damping: 3 * estimate.Ridge * trace}
}

// addWaves goes on from a model with waves, on as many points as an estimate of it would take.
func (n *network) addWaves(c adapt.Candidate) {
	n.restore(c)
	counts := n.estimator(n.Sizes).Counts(n.Model)
	n.Round.Points = n.sampler.Draw(discretise.Seed(n.stage.Seed, "waves"), func(i int) int {
		return cmp.Or(n.stage.Points[n.sampler.Terms[i].Name], counts(i))
	})
}

// faded returns the points, with weights that fall with time while waves correct a network.
func (n *network) faded(points []expr.Points) []expr.Points {
	p := n.sampler
	if !n.stage.Automatic || !n.Model.HasWaves() || n.Model.Train != models.All || !discretise.Evolves(p.Problem) {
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
