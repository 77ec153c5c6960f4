package stages

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/sampleuv"

	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/pde/expr"
)

// resample draws each term's new points from a pool, by their residuals.
func (n *network) resample(c adapt.Resample) {
	seed := discretise.Seed(n.stage.Seed, "resample", n.Round.Number)
	pool := n.sampler.Draw(seed, func(i int) int { return poolMultiple * n.heldOutCount(i) })
	loss := n.lossAt(pool)
	defer loss.Free()
	r := loss.Residuals(n.Optim.Theta)
	n.Round.Points = slices.Clone(n.Round.Points)
	for _, more := range c.Terms {
		i := more.Term
		points := expr.Join(n.Round.Points[i], worst(pool[i], discretise.Squares(loss.Of(r, i)), more.Add, seed))
		if extra := points.Len() - more.Most; extra > 0 {
			points = expr.Join(points.Slice(0, more.Keep), points.Slice(more.Keep+extra, points.Len()))
		}
		n.Round.Points[i] = points
	}
}

// worst draws n of the points without replacement, each with odds in proportion to its squared residual.
func worst(points expr.Points, squares []float64, n int, seed uint64) expr.Points {
	odds := slices.Clone(squares)
	for i, v := range odds {
		if !expr.Finite(v) {
			odds[i] = 0
		}
	}
	urn := sampleuv.NewWeighted(odds, rand.NewPCG(seed, 0))
	var chosen []int
	for range n {
		if i, ok := urn.Take(); ok {
			chosen = append(chosen, i)
		}
	}
	return points.Take(chosen)
}

func (n *network) redraws() bool { return n.policy.Redraws(n.Model, n.Memory) }

// redraw gives every term new points, and starts LM on them with that damping.
func (n *network) redraw(damping float64) {
	seed, step := discretise.Seed(n.stage.Seed, "redraw", n.Step), n.Optim.Step
	n.Round.Points = n.sampler.Draw(seed, func(i int) int { return n.firstCount(i) / firstPointsPerRedrawn })
	n.loss.MoveTo(n.Round.Points)
	n.Optim = n.method.Init(n.loss, n.Optim.Theta)
	n.Optim.Step, n.Optim.Damping = step, damping
}
