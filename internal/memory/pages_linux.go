package memory

import "golang.org/x/sys/unix"

// adviseHugePages asks for them for some of the heap. The advice outlasts the allocation, and is no loss if it is refused.
func adviseHugePages(heap []byte) { _ = unix.Madvise(heap, unix.MADV_HUGEPAGE) }
