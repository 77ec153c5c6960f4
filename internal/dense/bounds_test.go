//go:build unix

package dense_test

import (
	"os"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gopinn/gopinn/internal/dense"
)

func TestDotReadsNothingPastItsVectors(t *testing.T) {
	page := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 2*page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(t, err)
	defer func() { assert.NoError(t, unix.Munmap(memory)) }()
	require.NoError(t, unix.Mprotect(memory[page:], unix.PROT_NONE))

	twos := unsafe.Slice((*float64)(unsafe.Pointer(&memory[0])), page/8)
	for i := range twos {
		twos[i] = 2
	}
	for n := 1; n < 40; n++ {
		last := twos[len(twos)-n:]
		assert.Equal(t, float64(4*n), dense.Dot(last, last))
	}
}
