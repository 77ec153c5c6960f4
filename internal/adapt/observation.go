package adapt

import (
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
)

// Observation is what has been measured of a network at a review.
type Observation struct {
	Step    int
	Work    float64 // Spent on LM's steps, in the units of losses.Loss.Work.
	Present Candidate

	Round, RoundBegan int
	Teacher           bool // The round's loss has a teacher's term.

	OptimizerStep int
	Stop          optim.Reason

	Loss, HeldOut float64
	Terms         []Term
	// Spreads has, under LM, how far each field varies about its level, as a multiple of its assumed size.
	Spreads []float64

	// Start is the model that a finetune stage began from, and StartHeldOut its held-out loss, at the first review and at the end.
	Start        Candidate
	StartHeldOut float64

	// The answers to requests; empty until asked for.
	Estimate, Thorough, StartEstimate *Estimate
	Wider                             Candidate
}

// Term is one of the problem's terms.
type Term struct {
	Name          string
	Kind          pde.TermKind
	Loss, HeldOut float64

	Points, FirstPoints int
	Residuals           int  // At each point.
	Given               bool // The file gives its count of points.
	Fixed               bool // It has the points that it has, however many are asked for.
}

// Estimate is a model's estimated error.
type Estimate struct {
	Error float64
	// Score is what a search lowers: the error, or any larger residual that no step would mend.
	Score        float64
	Undetermined bool // For a network, only a thorough estimate can say so.
	Work         float64
}

// share returns the part of the loss that comes from one kind of term.
func (o Observation) share(kind pde.TermKind) (sum float64) {
	for _, t := range o.Terms {
		if t.Kind == kind {
			sum += t.Loss
		}
	}
	return sum / o.Loss
}

// noisy says that nearly all of the loss is the data's misfit. A larger network would only fit the noise.
func (o Observation) noisy() bool { return o.share(pde.Data) > noisyShare }

func (o Observation) stopped() bool { return o.Stop != optim.Running }
