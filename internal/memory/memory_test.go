package memory_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gopinn/gopinn/internal/memory"
)

// The tests of cmd/gopinn try the limits of ulimit, which need a process of their own.
func TestCheck(t *testing.T) {
	limit, bound := memory.Limit()
	assert.NoError(t, memory.Check(limit/2))
	assert.ErrorContains(t, memory.Check(2*limit), "of memory, and "+bound+" leaves")
	assert.EqualError(t, memory.Shortage(2500e6, 30e6, "ulimit -d"), "needs about 2.5 GB of memory, and ulimit -d leaves 30 MB")
}
