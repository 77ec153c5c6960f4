package stages

import "github.com/gopinn/gopinn/internal/estimate"

// Progress describes a stage after one of its steps.
type Progress struct {
	Step    int
	Loss    float64
	Terms   map[string]float64 // Each term's share of the loss.
	HeldOut float64            // The latest loss on points that are not trained on; NaN before the first.

	// A stage that marches in a Coordinate has Reached that far on its way to Until. For any other it is empty.
	Coordinate     string
	Reached, Until float64
	// Done is the estimated share of the march's work that is done. It starts again from 0 when the march does.
	Done float64
}

// Observer follows a stage. Whenever it is called the State is whole, and may be saved or read but not changed.
// Its calls come from another goroutine, one at a time, and none after training has returned.
type Observer interface {
	// Step is called after each LM step, every few steps of the other methods, and after a stage's last step.
	// An error ends the training.
	Step(Progress) error
	// Note receives a decision, for the user and the run's log.
	Note(text string)
	// Detail receives a routine decision, for the log alone.
	Detail(text string)
}

// Outcome describes a finished stage.
type Outcome struct {
	Steps   int
	Loss    float64 // Of the final weights.
	Stopped string  // Why the stage stopped, in words.
	// Abandoned says that it stopped early because it could not have passed its verdict.
	Abandoned  bool
	Parameters int
	Trainable  int
	// Singular holds each hidden matrix's singular values before and after a finetune stage.
	Singular []SingularValues
	// Measured is what a march found on its way, which its model alone could not tell again. It is nil for any other.
	Measured *estimate.Measurements
	Verdict  *Verdict // Nil unless the stage is Final.
}

// SingularValues are those of one hidden matrix.
type SingularValues struct {
	Layer         string
	Before, After []float64
}

// Verdict says how far a stage's solution can be trusted.
type Verdict = estimate.Verdict
