//go:build !linux

package memory

import "math"

// Unmapped returns math.MaxInt: only Linux holds a process to ulimit's limits on memory.
func Unmapped() (bytes int, bound string) { return math.MaxInt, "" }
