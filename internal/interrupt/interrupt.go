// Package interrupt lets a caller stop waiting for work that cannot be stopped, such as a compilation.
package interrupt

import (
	"context"
	"errors"
	"time"
)

// Grace is the usual time that work has to end by itself, so that seldom any is left behind.
const Grace = 250 * time.Millisecond

// Do runs work in a goroutine, and returns its error. If ctx ends and the work does not succeed within the grace, Do
// returns the context's error, and the work may still be running: what it writes to must not be used again.
func Do(ctx context.Context, grace time.Duration, work func() error) error {
	done := make(chan error, 1)
	go func() {
		err := errors.New("the work's goroutine exited")
		defer func() { done <- err }()
		err = work()
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		select {
		case err = <-done:
		case <-time.After(grace):
			return ctx.Err()
		}
	}
	if err != nil && ctx.Err() != nil { // Work that is cut short may fail in any way.
		return ctx.Err()
	}
	return err
}

// Value is Do, with the usual Grace, for work that returns a value.
func Value[T any](ctx context.Context, work func() (T, error)) (none T, err error) {
	var value T
	if err := Do(ctx, Grace, func() (err error) {
		value, err = work()
		return err
	}); err != nil {
		return none, err
	}
	return value, nil
}
