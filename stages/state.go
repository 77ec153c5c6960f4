package stages

import (
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
)

// State is all that a stage's next step depends on.
type State struct {
	Model   *models.Model
	Step    int
	Outcome *Outcome // Nil until the stage is finished, when only the fields down to Sizes are kept.
	// Sizes holds, by field, the level and the size that the weights assume.
	Sizes []models.Output

	Source    *models.Model // What a finetune stage began from.
	Tightened int           // How many times noisy data have had their weights cut to a hundredth.
	Round     Round

	Optimizer int         // Which of the stage's optimisers is running.
	Optim     optim.State // Its state, which has no Theta until a round begins.
	Damping   float64     // LM's, carried into the round.

	Reported, Reviewed int // The last step that the observer saw, and the last that was reviewed.
	Pace               Pace
	Strategy           Strategy
}

// Round is a loss that stays fixed for some steps.
type Round struct {
	Number  int
	Began   int          // The stage's step when it did.
	Points  []pde.Points // By term of the problem.
	Weights [][]float64  // By term and residual.
	Teacher pde.Points   // With the teacher's fields as Measured; empty once it is released.
}
