package stages

import (
	"math"

	"github.com/gopinn/gopinn/pde"
)

// share returns the part of the loss that comes from one kind of term.
func (t *trainer) share(kind pde.TermKind) (sum float64) {
	shares := t.loss.Shares(t.residuals())
	for _, term := range t.problem.Terms {
		if term.Kind == kind {
			sum += shares[term.Name]
		}
	}
	return sum / t.Optim.Loss
}

// noisy says that nearly all of the loss is the data's misfit. A larger network would only fit the noise.
func (t *trainer) noisy() bool { return t.share(pde.Data) > 0.9 }

// fitsNoise says that the data's misfit has come down to their noise. Each further degree of freedom then lowers the
// loss by about one part in the number of measurements, and makes the solution worse.
func (t *trainer) fitsNoise() bool {
	readings, count := t.Pace.Readings, 0
	if len(readings) < 2 || !t.noisy() {
		return false
	}
	for i, term := range t.problem.Terms {
		if term.Kind == pde.Data {
			count += t.Round.Points[i].Len() * len(term.Residuals)
		}
	}
	if math.Log(readings[len(readings)-2].HeldOut/t.Pace.latest()) > min(10/float64(count), 0.02) {
		return false
	}
	// A network that has not found the solution yet is slow too, but there the estimate is poor.
	return t.estimate(false).score() < max(lost, t.stage.Tolerance)
}
