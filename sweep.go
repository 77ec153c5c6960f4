package gopinn

import (
	"context"

	"github.com/gopinn/gopinn/internal/sweep"
)

// Sweep runs an experiment for every combination of some values, each in a run directory of its own, and writes
// sweep.csv and report.html beside them. Every member is checked before any runs, and one that fails does not stop
// the others. A second call resumes the sweep, and may add values to it.
//
// Sweep returns a *[Failure] if a member did not pass. If ctx ends, each running member writes a checkpoint and
// Sweep returns the cause. The SweepResult is nil only if the sweep did not begin.
func Sweep(ctx context.Context, nameOrPath string, o SweepOptions) (*SweepResult, error) {
	return sweep.Run(ctx, nameOrPath, o)
}

// MaxMembers limits the combinations of one call of [Sweep].
const MaxMembers = sweep.MaxMembers

// SweepOptions says what to sweep, where and how.
//
//	Over        []string // An entry for each key that varies, such as "constants.eps=0.5,2".
//	Sets        []string // Overrides for every member, as Load takes them.
//	Out         string   // The sweep's directory: runs/NAME-sweep unless given.
//	Backend     string
//	Redo, Fresh bool     // As in Options, for every member.
//	Jobs        int      // How many members run at once: one unless given, or on Slurm as many as it allows.
//	Slurm       *Slurm   // If not nil, the members are submitted and not run.
//	Progress    func(folder string, p Progress) // Called for each row of a member's history.
//	Note        func(text string)               // Called when the sweep begins and when a member ends.
//
// Progress and Note are never called at the same time.
type SweepOptions = sweep.Options

// Slurm has a sweep submit its unfinished members as a job array, and return without waiting for them. Members that
// are queued or running are left alone. The nodes must see the sweep's directory and Program under the same paths.
//
//	Options []string // For sbatch, such as "--time=30".
//	Program string   // The gopinn command that the tasks run: the one on the PATH unless given.
type Slurm = sweep.Slurm

// SweepTask is what a task of a sweep's job array does: it runs the member of that index, goes back to the queue if
// its time runs out, and brings sweep.csv up to date. The last task to end writes the sweep's report. It ignores o.Out.
func SweepTask(ctx context.Context, dir string, index int, o Options) error {
	return sweep.Task(ctx, dir, index, o)
}

// OpenSweep reads a sweep's directory. It takes no lock and writes nothing.
func OpenSweep(dir string) (*SweepResult, error) { return sweep.Open(dir) }

// SweepResult is a sweep as it stands.
//
//	Dir         string
//	Name, Title string
//	Keys        []string // What is swept.
//	Members     []Member
//	Submitted   []string // The folders of the members that this call gave to Slurm,
//	Job         string   // as the job array of this number.
//
// Its methods are:
//
//	Unfinished() int    // How many members have not ended.
//	Unknowns() []string // The names of the members' unknowns, in order.
//	Outputs() []string  // Those of their outputs that are numbers.
//	Err() error         // A *Failure if a member has ended with an exit status other than 0.
type SweepResult = sweep.Result

// Member is one combination of a sweep's values.
//
//	Values     []string // One for each of the Keys, as typed.
//	Folder     string   // Its run directory, inside the sweep's.
//	Ended      bool
//	ExitStatus int      // What `gopinn run` would have given, once it has Ended.
//	Error      string   // Why that is not 0.
//	Result     *Result  // Nil if it has not begun, or could not run.
//
// Its method Status says how far it has got.
type Member = sweep.Member
