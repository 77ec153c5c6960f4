package memory

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// Unmapped returns how much more the process may map under ulimit, and which limit says so. With none it is math.MaxInt.
func Unmapped() (bytes int, bound string) {
	var size, data, other int
	statm, _ := os.ReadFile("/proc/self/statm")
	if _, err := fmt.Sscan(string(statm), &size, &other, &other, &other, &other, &data); err != nil {
		return math.MaxInt, ""
	}
	bytes = math.MaxInt
	for _, l := range []struct {
		name            string
		resource, pages int
	}{{addresses, syscall.RLIMIT_AS, size}, {"ulimit -d", syscall.RLIMIT_DATA, data}} {
		var limit syscall.Rlimit
		if err := syscall.Getrlimit(l.resource, &limit); err != nil || limit.Cur >= math.MaxInt {
			continue
		}
		if left := max(0, int(limit.Cur)-l.pages*os.Getpagesize()); left < bytes {
			bytes, bound = left, l.name
		}
	}
	return bytes, bound
}
