package memory

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestGarbageIsAQuarterOfALargeHeapAndManyTimesASmallOne(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reaches := func(want func(percent uint64) bool) {
		assert.Eventually(t, func() bool {
			runtime.GC()
			percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
			metrics.Read(percent)
			return want(percent[0].Value.Uint64())
		}, 10*time.Second, time.Millisecond)
	}
	limitGarbage(ctx)
	large := make([]byte, 512<<20)
	reaches(func(percent uint64) bool { return percent <= 25 })
	runtime.KeepAlive(large)
	reaches(func(percent uint64) bool { return percent >= 300 })
}
