package memory

import (
	"context"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// usable is the share of the room that the heap may fill. The rest is for the gaps between its blocks, and for what
// the backends map beside it.
const usable = 0.75

// arena is the step by which the heap takes addresses.
const arena = 64 << 20

// addresses is the limit that ulimit sets on them.
const addresses = "ulimit -v"

// Limit returns how large the heap may grow, and what bounds it: the machine, its container, or ulimit.
func Limit() (bytes int, bound string) {
	room, bound := math.MaxInt, "this machine"
	if total, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)(); err == nil {
		room = int(total)
	}
	if left, by := Unmapped(); left < room {
		if by == addresses {
			left = inArenas(left)
		}
		if left += int(heap().HeapSys); left < room {
			room, bound = left, by
		}
	}
	return int(usable * float64(room)), bound
}

// Tight reports whether ulimit leaves so few addresses that nothing but the heap should take any.
func Tight() bool {
	left, bound := Unmapped()
	return bound == addresses && left < 8*arena
}

// Check refuses so many more bytes if they would not fit beside what the heap holds. Its error completes a sentence
// that begins with what needs them.
func Check(bytes int) error {
	if bytes < 8<<20 { // Reading the limits would take longer than the work that needs so little.
		return nil
	}
	limit, bound := Limit()
	if bytes <= limit-int(heap().HeapAlloc) {
		return nil
	}
	runtime.GC() // Garbage does not count.
	if free := limit - int(heap().HeapAlloc); bytes > free {
		return Shortage(bytes, max(free, 0), bound)
	}
	return nil
}

// Shortage is the error of Check.
func Shortage(need, free int, bound string) error {
	return fmt.Errorf("needs about %s of memory, and %s leaves %s", size(need), bound, size(free))
}

// Pace has the garbage collector keep the heap within Limit until ctx ends, unless GOMEMLIMIT is set. Left alone, it
// lets garbage grow as large as all that is in use.
func Pace(ctx context.Context) {
	if left, _ := Unmapped(); Tight() {
		// The heap takes at once all the arenas that it can have, so that Limit knows its size. They are not touched.
		runtime.KeepAlive(make([]byte, inArenas(left)))
		debug.FreeOSMemory()
	}
	if os.Getenv("GOGC") == "" {
		limitGarbage(ctx)
	}
	limit := func() (uint64, error) {
		bytes, _ := Limit()
		return uint64(bytes), nil
	}
	// The limit falls as a backend loads and compiles. Only a misspelt AUTOMEMLIMIT fails, and then Go's own pace stands.
	_, _ = memlimit.Set(memlimit.WithProvider(limit), memlimit.WithRatio(1), memlimit.WithRefreshInterval(ctx, time.Second/4))
}

// UseHugePages has the heap grow into huge pages, where the system gives them on request. That takes some milliseconds,
// and spares a solver most of its page faults.
func UseHugePages() {
	if left, _ := Unmapped(); left == math.MaxInt {
		room, _ := Limit()
		adviseHugePages(make([]byte, min(1<<30, room/8))) // It is never touched, so costs nothing.
		runtime.GC()
	}
}

// limitGarbage sets how much of it may gather before the next collection, and does so again after each. The heap is
// mostly arrays of numbers, so a collection costs less than the page faults of fresh memory.
func limitGarbage(ctx context.Context) {
	if ctx.Err() != nil {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(garbagePercent(int(live[0].Value.Uint64())))
	runtime.AddCleanup(new([64]byte), limitGarbage, ctx)
}

// garbagePercent allows as much garbage as there is live memory, within bounds, or a quarter of it if that is more.
func garbagePercent(live int) int {
	const smallest, least, most = 4 << 20, 24 << 20, 96 << 20 // Go takes no heap for smaller than the first.
	return 100 * max(min(max(live, least), most), live/4) / max(live, smallest)
}

// inArenas returns how many of so many addresses the heap can take.
func inArenas(bytes int) int {
	const spare = 24 << 20 // For threads, and the collector's own tables.
	return max(0, bytes-spare) / arena * arena
}

func heap() (stats runtime.MemStats) {
	runtime.ReadMemStats(&stats)
	return stats
}

func size(bytes int) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%d MB", bytes/1e6)
	}
	return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
}
