// Package interrupt lets a caller stop waiting for work that cannot be stopped, such as a compilation.
package interrupt

import (
	"context"
	"errors"
	"time"
)

// grace is how long work has to end by itself, so that usually none is left behind.
const grace = 250 * time.Millisecond

// Do runs work in a goroutine, and returns its error. If ctx ends and the work does not soon succeed, Do returns the
// context's error, and the work may still be running: what it writes to must not be used again.
func Do(ctx context.Context, work func() error) error {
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
