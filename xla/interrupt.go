package xla

import (
	"context"
	"sync"

	"github.com/gopinn/gopinn/internal/interrupt"
)

// Do runs work on the backend, and turns a panic into its error. If ctx ends, Do soon returns that error. The work
// then fails at the next graph that it runs, but may outlast Do, so what it writes to must not be used again.
func (b *Backend) Do(ctx context.Context, work func(*Backend) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	view := *b
	view.Graphs, view.Serial, view.Threaded = b.Graphs.until(ctx), b.Serial.until(ctx), b.Threaded.until(ctx)
	b.jobs.add(1)
	return interrupt.Do(ctx, interrupt.Grace, func() (err error) {
		defer b.jobs.add(-1)
		defer Recover(&err)
		return work(&view)
	})
}

func (d *Device) until(ctx context.Context) *Device {
	return &Device{backend: d.backend, viewOf: d, ctx: ctx}
}

// jobs counts the work that is running on a backend.
type jobs struct {
	sync.Mutex
	running int
	last    func()
}

func (j *jobs) add(n int) {
	j.Lock()
	defer j.Unlock()
	if j.running += n; j.running == 0 && j.last != nil {
		j.last()
		j.last = nil
	}
}

// afterAll calls f as soon as none is running.
func (j *jobs) afterAll(f func()) {
	j.Lock()
	j.last = f
	j.Unlock()
	j.add(0)
}
