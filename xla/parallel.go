package xla

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Parallel calls work(0) to work(n-1) on all cores. A panic in one comes out of this call, where Recover can see it.
func Parallel(n int, work func(i int)) { ParallelIf(true, n, work) }

// ParallelIf is Parallel for work that is large enough, and otherwise a plain loop.
func ParallelIf(large bool, n int, work func(i int)) {
	if !large || n < 2 {
		for i := range n {
			work(i)
		}
		return
	}
	// Many jobs take less time than waking a thread, so each worker takes jobs until none is left, and the caller is one.
	var next atomic.Int64
	worker := func() (err error) {
		defer Recover(&err)
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			work(i)
		}
		return nil
	}
	var group errgroup.Group
	for range min(runtime.GOMAXPROCS(0), n) - 1 {
		group.Go(worker)
	}
	own := worker()
	check(group.Wait())
	check(own)
}
