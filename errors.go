package gopinn

import (
	"github.com/gopinn/gopinn/internal/run"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// InputError is a fault in an experiment, an option, or a file of data or points. It gives the cause and the fix.
type InputError = pde.InputError

// Failure reports work that finished and was saved, but whose answer is not to be trusted. Its Message says what is
// wrong and what to try.
type Failure = run.Failure

// Interrupt is the cause with which to cancel a context when a signal arrives, as in Interrupt{Signal: syscall.SIGTERM}.
// [Run] then returns it. It is a kind of context.Canceled.
type Interrupt = run.Interrupt

// InternalError is a fault in gopinn itself. Its message holds the Value of the panic and the Stack where it began.
type InternalError = xla.InternalError

// ErrInUse reports that another process holds a run directory.
var ErrInUse = rundir.ErrInUse

// ExitStatus returns the command's exit status for an error: 0 for none, 2 for an [InputError], 3 for a [Failure],
// 128 plus the signal's number for an [Interrupt], and 1 for any other.
func ExitStatus(err error) int { return run.ExitStatus(err) }
