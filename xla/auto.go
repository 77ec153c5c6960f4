package xla

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gopinn/gopinn/internal/plugins"
)

// Work is the size of a run's training of networks.
type Work struct {
	Steps   int
	Seconds float64 // About how long the steps would take on two cores.
	Bytes   int     // What its largest Jacobian would take of a card's memory.
}

// Plus returns the work of one training and then another.
func (w Work) Plus(v Work) Work {
	return Work{w.Steps + v.Steps, w.Seconds + v.Seconds, max(w.Bytes, v.Bytes)}
}

// The seconds allowed for a run on a GPU: to start and compile, and for each step's calls and transfers. They are
// generous, so that a doubtful run stays on the CPU.
const gpuStart, gpuStep = 60, 0.01

// repaysGPU reports whether the work would end sooner on a GPU than on so many cores.
func (w Work) repaysGPU(cores int) bool {
	return w.Seconds*2/float64(cores) > gpuStart+gpuStep*float64(w.Steps)
}

// choice is the backend that auto takes for networks. It is made when the first one needs it.
type choice struct {
	make func() *Backend
	made atomic.Pointer[Backend]
}

// Auto returns the Go backend, which starts in no time. Its ForNetwork starts whichever backend suits the work.
func (p *Pool) Auto(work Work) (b *Backend, err error) {
	if b, err = p.Open("go"); err != nil {
		return nil, err
	}
	c := new(choice)
	c.make = sync.OnceValue(func() *Backend {
		c.made.Store(p.choose(work))
		return c.made.Load()
	})
	b.auto, b.release = c, func() {
		if made := c.made.Load(); made != nil {
			made.Close()
		}
	}
	return b, nil
}

// ForNetwork returns the backend on which to train or judge a network, which lasts as long as this one. It is this one,
// unless that is from Auto.
func (b *Backend) ForNetwork() *Backend {
	if b.auto == nil {
		return b
	}
	chosen := *b.auto.make()
	chosen.Serial, chosen.Threaded, chosen.jobs = b.Serial, b.Threaded, b.jobs
	if ctx := b.Graphs.ctx; ctx != nil {
		chosen.Graphs = chosen.Graphs.until(ctx)
	}
	return &chosen
}

// InUse returns what ForNetwork has started, or else this backend.
func (b *Backend) InUse() *Backend {
	if b.auto != nil && b.auto.made.Load() != nil {
		return b.auto.made.Load()
	}
	return b
}

// choose returns the first of gpu, cpu and go that suits the work and starts.
func (p *Pool) choose(work Work) *Backend {
	var skipped []error
	if plugins.Installed("gpu") {
		b, err := p.gpuFor(work)
		if err == nil {
			return b
		}
		skipped = append(skipped, err)
	}
	b, err := p.Open("cpu")
	if err != nil {
		b, skipped = newHost(), append(skipped, fmt.Errorf("cannot use %w", err))
	}
	b.Skipped = skipped
	return b
}

func (p *Pool) gpuFor(work Work) (*Backend, error) {
	if !work.repaysGPU(runtime.GOMAXPROCS(0)) {
		return nil, errors.New("this run is too small to repay compiling for a GPU; --backend gpu takes one all the same")
	}
	b, err := p.Open("gpu")
	if err != nil {
		return nil, fmt.Errorf("cannot use %w", err)
	}
	if err := b.Holds(work.Bytes); err != nil {
		b.Close()
		return nil, fmt.Errorf("cannot use backend gpu: this run %w", err)
	}
	return b, nil
}
