package run

import (
	"context"
	"errors"
	"syscall"

	"github.com/gopinn/gopinn/pde"
)

// Failure reports work that finished and was saved, but whose answer is not to be trusted.
type Failure struct {
	Message string // What is wrong and what to try.
}

// Error returns the message.
func (f *Failure) Error() string { return f.Message }

// Interrupt is the cause with which to cancel a context when a signal arrives. Run then returns it.
type Interrupt struct{ Signal syscall.Signal }

// Error names the signal.
func (i Interrupt) Error() string {
	if i.Signal == syscall.SIGINT {
		return "interrupted"
	}
	return i.Signal.String()
}

// Unwrap makes an Interrupt a kind of context.Canceled.
func (i Interrupt) Unwrap() error { return context.Canceled }

// ExitStatus returns the command's exit status for an error: 0 for none, 2 for an InputError, 3 for a Failure,
// 128 plus the signal's number for an Interrupt, and 1 for any other.
func ExitStatus(err error) int {
	if err == nil {
		return 0
	}
	if i, ok := errors.AsType[Interrupt](err); ok {
		return 128 + int(i.Signal)
	}
	if _, ok := errors.AsType[*pde.InputError](err); ok {
		return 2
	}
	if _, ok := errors.AsType[*Failure](err); ok {
		return 3
	}
	return 1
}
