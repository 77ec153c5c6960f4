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

// meetNoise acts once the data's misfit has come down to their noise, and reports whether it did. Each further degree
// of freedom then lowers the loss by about one part in the number of measurements, and makes the solution worse.
func (t *trainer) meetNoise() bool {
	readings, count, share := t.Pace.Readings, 0, t.share(pde.Data)
	if len(readings) < 2 || share < 0.5 {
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
	// The equations and conditions are exact, and should not bend to meet the noise.
	bent := math.Sqrt((1-share)*t.Optim.Loss) > 1e-3 && t.Tightened < 2 && !t.stage.plainWeights()
	// A network that has not found the solution yet is slow too, but there the estimate is poor.
	if !bent && !t.noisy() || t.Tightened == 0 && t.estimate(false).Error > lost {
		return false
	}
	if !bent {
		t.stop("more steps would only fit the noise in the data")
		return true
	}
	t.note("the data are noisy: weighting them a hundred times less")
	t.Tightened++
	t.Round.Weights = t.stage.weights(t.problem.Problem, t.State)
	t.nextRound()
	t.Pace.Readings, t.Strategy.Best, t.Strategy.Waved = nil, Candidate{}, Candidate{}
	return true
}
