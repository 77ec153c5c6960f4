package memory

import "golang.org/x/sys/unix"

// useHugePages asks for them for some of the heap. The advice outlasts the allocation, and is no loss if it is refused.
func useHugePages(heap []byte) { _ = unix.Madvise(heap, unix.MADV_HUGEPAGE) }
