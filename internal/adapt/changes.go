package adapt

import "github.com/gopinn/gopinn/models"

// What the Network policy asks to have measured.
type (
	// EstimateError fills in Observation.Estimate, or Observation.Thorough.
	EstimateError struct {
		isRequest
		Thorough bool // Test too whether the conditions determine the solution.
	}
	// EstimateStart fills in Observation.StartEstimate.
	EstimateStart struct{ isRequest }
	// FindWider fills in Observation.Wider, with the present model as Widen would leave it.
	FindWider struct {
		isRequest
		Units int
	}
)

// What the Network policy changes. Each begins a new round, with the optimiser, the weights of the terms and the
// length of time that the Memory gives.
type (
	// Flatten brings a new network's fields close to a level that is not zero.
	Flatten struct{ isChange }
	// ReleaseTeacher drops the teacher's term.
	ReleaseTeacher struct{ isChange }
	// NextOptimizer starts the optimiser that the Memory names.
	NextOptimizer struct{ isChange }
	// Resample adds points to some terms, where their residuals are large.
	Resample struct {
		isChange
		Terms []MorePoints
	}
	// Resize corrects the fields' sizes, and the terms' weights with them.
	Resize struct {
		isChange
		Factors []float64 // By field.
	}
	// Reweight works out the terms' weights again.
	Reweight struct{ isChange }
	// Restart begins again from random weights.
	Restart struct {
		isChange
		Spec models.Spec
	}
	// Restore goes back to a model, with the points that a stage begins with.
	Restore struct {
		isChange
		To Candidate
	}
	// Widen adds units to each hidden layer, those of the first where the worst term misses most.
	Widen struct {
		isChange
		Units    int
		Reweight bool
	}
	// Correct adds a new network for what the present ones leave, and trains that alone.
	Correct struct {
		isChange
		Error float64 // Its size, relative to the fields'.
	}
	// ExtendTime adapts a model to the time that the Memory has reached, with that model as teacher.
	ExtendTime struct {
		isChange
		From Candidate
	}
)

// MorePoints is one term's part of a Resample.
type MorePoints struct {
	Term, Add int
	// Beyond Most points the term gives up its oldest, but for the first Keep.
	Most, Keep int
}
