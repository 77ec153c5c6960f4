package gopinn

import (
	"context"
	"path/filepath"

	"github.com/gopinn/gopinn/internal/run"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/internal/sweep"
)

// Run trains an experiment in its run directory, taking up whatever that holds of it. A finished run trains nothing.
//
// If ctx ends, Run writes a checkpoint and returns the cause. If the solution fails its verdict, Run saves everything
// and returns a *[Failure]. The Result is nil only if the run did not begin.
func Run(ctx context.Context, e *Experiment, o Options) (*Result, error) { return run.Run(ctx, e, o) }

// Options says where and how to run. The zero value is the command's default.
//
//	Backend         string         // auto, cpu, gpu or go. It may differ from one resume to the next.
//	Out             string         // The run directory: runs/NAME unless given.
//	Redo            bool           // Train again the stages that have changed, and those that start from them.
//	Fresh           bool           // Train every stage again.
//	Progress        func(Progress) // Called for each row of the history. It should return quickly.
//	Note            func(string)   // Called for each line of the run's log.
//	CheckpointEvery time.Duration  // Two seconds unless given.
//	Began           time.Time      // When the clock starts: at the call unless given.
//	TimeLimit       time.Duration  // Ends the training so long after Began, and the best model so far is judged.
//
// A change to anything already trained is refused unless Redo or Fresh is set.
type Options = run.Options

// Progress describes a stage after one of its steps.
//
//	Stage    string
//	Kind     stages.Kind
//	Step     int
//	Seconds  float64            // Wall time since the run began, summed over resumes.
//	Loss     float64
//	Terms    map[string]float64 // Each term's share of the loss.
//	HeldOut  float64            // The latest loss on points that are not trained on; NaN before the first.
//	RelL2    float64            // On the experiment's whole domain; NaN without a reference.
//	Unknowns map[string]float64
//
// A stage that marches through windows of time sets these too:
//
//	Coordinate     string  // The time's name.
//	Reached, Until float64 // How far it has come, and where it will end.
//	SecondsLeft    float64 // Estimated, if the march need not start again; NaN if there is no estimate.
type Progress = run.Progress

// Verify solves the problem of a finished run's last stage again, from nothing, with the other kind of model: patches
// for a network's run, and a network for one of patches. Errors that the two do not share show as their difference.
// Where that kind cannot serve, fails, or is far less accurate than the run, the run's own kind decides: on other boxes,
// or with another seed and a network of another size.
//
// The solves live in the run's folder "verify", resume like any run, and ignore o.Out. o.TimeLimit bounds a network that
// checks patches, and is chosen unless given. If the two differ by more than the experiment accepts, or patches find a
// condition missing, Verify returns the Opinion with a *[Failure].
func Verify(ctx context.Context, dir string, o Options) (*Opinion, error) {
	return run.Verify(ctx, dir, o)
}

// Opinion compares a run's answer with an independent solution of the same problem.
//
//	Difference    Score    // The answer, scored with the second solution as its reference.
//	Accept        float64  // The largest NRMSE of the Difference that passes.
//	First, Second *Result  // Second.Model is the kind that gave the opinion.
//	Fallback      string   // Why that is not the other kind of model; empty if it is.
//	Other         *Opinion // That of the other kind, if it gave one and that does not decide.
//
// Digits() int says to how many digits of its variation the second solution confirms the run's worst field.
type Opinion = run.Opinion

// Report writes report.html for the run or the sweep in dir, as it stands, and returns the file's path.
// If it cannot read a model, it writes the rest of the page and returns the error too.
func Report(dir string) (path string, err error) {
	path = filepath.Join(dir, rundir.ReportFile)
	if rundir.IsSweep(dir) {
		s, err := sweep.Open(dir)
		if err != nil {
			return "", err
		}
		return path, sweep.WriteReport(s)
	}
	s, err := run.Open(dir)
	if err != nil {
		return "", err
	}
	return path, run.WriteReport(s)
}
