package stages

import (
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
)

// Kind says how a stage begins.
type Kind string

// The kinds of stage.
const (
	Pretrain Kind = "pretrain" // Fresh weights.
	Adapt    Kind = "adapt"    // Another stage's weights, with that stage as teacher. Patches teach fresh weights.
	Finetune Kind = "finetune" // Another stage's weights, factored, of which only some train.
)

// Teacher names the loss term that holds an adapt stage to the model it started from.
const Teacher = "teacher"

// Stage is all that one stage's training depends on, apart from the model it starts from. It holds no reference solution.
type Stage struct {
	Name    string
	Kind    Kind
	Problem *pde.Problem

	Seed      uint64
	Float32   bool
	Tolerance float64 // Stop at this estimated error; 0 for none.
	Accept    float64 // The largest estimated error that passes.

	Model      models.Spec        // For a fresh model. What is left zero is chosen.
	Train      models.Train       // For Finetune.
	Points     map[string]int     // By term; chosen where missing.
	Weights    map[string]float64 // By term; chosen where missing.
	Optimizers []optim.Settings   // Run in order; LM if empty.

	KeepTeacher bool // Keep the teacher term to the end of an Adapt stage.
	Resample    bool // Move the equations' points to where the residual is large.
	// Automatic lets the stage work harder when its own checks say so: more points, a larger network, growing time.
	Automatic bool
	// AnyKind lets an automatic stage take patches where they suit the problem, and a network if they then fail.
	AnyKind bool
	// SecondOpinion has patches begin on other boxes and degrees than they would, as no seed changes them.
	SecondOpinion bool
	// Final marks a stage that no other starts from. It ends with a verdict.
	Final bool
}
