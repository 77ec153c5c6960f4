package xla

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Parallel calls work(0) to work(n-1) on all cores. A panic in one comes out of this call, where Recover can see it.
func Parallel(n int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() (err error) {
			defer Recover(&err)
			work(i)
			return nil
		})
	}
	check(group.Wait())
}
