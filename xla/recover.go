package xla

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"gonum.org/v1/gonum/mat"
)

// InternalError is a programming error, such as a nil dereference, with the stack on which it happened.
type InternalError struct {
	Value any // What was given to panic.
	Stack string
}

// Error says that the fault is gopinn's, and gives the stack.
func (e *InternalError) Error() string {
	return fmt.Sprintf("internal error: %v\nThis is a bug in gopinn. Please report it, with the experiment and this stack:\n%s", e.Value, e.Stack)
}

// Recover, when deferred, turns a panic into the function's error. An error that was raised on purpose, as a backend's
// failure is, stays as it is. Any other panic becomes an *InternalError.
func Recover(err *error) {
	switch fault := recover().(type) {
	case nil:
	case runtime.Error, mat.Error:
		*err = &InternalError{fault, string(debug.Stack())}
	case error:
		*err = fault
	default:
		*err = &InternalError{fault, string(debug.Stack())}
	}
}

// asBug, when deferred, makes any panic an *InternalError. GoMLX raises an error for a graph that is built wrongly,
// which Recover could not tell from a backend's failure.
func asBug() {
	if fault := recover(); fault != nil {
		panic(&InternalError{fault, string(debug.Stack())})
	}
}
