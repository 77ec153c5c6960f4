package xla

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/testbed/platform"
)

var (
	small = Work{Steps: 100, Seconds: 3, Bytes: 1e8}
	large = Work{Steps: 100, Seconds: 1e6, Bytes: 4e9}
)

// installBrokenGPU gives the test a card, and a plugin for it that cannot load.
func installBrokenGPU(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "xla_cuda_plugin.so"), []byte("damaged"), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "nvidia-smi"), []byte("#!/bin/sh\necho GPU 0"), 0o755))
	t.Setenv("PATH", dir)
	t.Setenv("PJRT_PLUGIN_LIBRARY_PATH", dir+":"+os.Getenv("PJRT_PLUGIN_LIBRARY_PATH"))
}

// chosen returns what auto takes for a network. With a card of so many bytes, the Go backend stands in for its plugin.
func chosen(t *testing.T, work Work, cardBytes int) *Backend {
	var p Pool
	t.Cleanup(p.Close)
	if cardBytes > 0 {
		p.clients = map[string]*client{"gpu": {device: newHost().Graphs, cardBytes: cardBytes}}
		p.clients["gpu"].users.Add(1)
	}
	b, err := p.Auto(work)
	require.NoError(t, err)
	t.Cleanup(b.Close)
	return b.ForNetwork()
}

func TestAutoTakesAGPUOnlyForWorkThatRepaysItAndFits(t *testing.T) {
	platform.NeedXLA(t)
	installBrokenGPU(t)
	b := chosen(t, large, 8e9)
	assert.Equal(t, "gpu", b.Name)
	assert.Empty(t, b.Skipped)

	for why, b := range map[string]*Backend{
		"too small to repay": chosen(t, small, 8e9),
		"needs about 4.0 GB of memory, and the card leaves 2.0 GB": chosen(t, large, 2e9),
	} {
		assert.Equal(t, "cpu", b.Name)
		assert.ErrorContains(t, errors.Join(b.Skipped...), why)
	}
}

func TestManyCoresOrManySmallStepsLeaveAGPUNothingToGain(t *testing.T) {
	work := Work{Steps: 100, Seconds: 400}
	assert.True(t, work.repaysGPU(2))
	assert.False(t, work.repaysGPU(128))
	assert.False(t, Work{Steps: 1e6, Seconds: 400}.repaysGPU(2))
}

func TestAutoSaysWhyAnInstalledGPUFails(t *testing.T) {
	platform.NeedXLA(t)
	installBrokenGPU(t)
	b := chosen(t, large, 0)
	assert.Equal(t, "cpu", b.Name)
	assert.ErrorContains(t, errors.Join(b.Skipped...), "cannot use backend gpu: cannot load")
}

func TestAutoStartsNoPluginUntilANetworkNeedsOne(t *testing.T) {
	platform.NeedXLA(t)
	var p Pool
	defer p.Close()
	b, err := p.Auto(small)
	require.NoError(t, err)
	defer b.Close()
	square(b.Graphs, 2)
	assert.Equal(t, "go", b.InUse().Name)
	assert.Empty(t, p.clients)

	square(b.ForNetwork().Graphs, 2)
	assert.Equal(t, "cpu", b.InUse().Name)
	assert.Equal(t, 1, b.ForNetwork().Graphs.Compiled())
}

func TestWhatAutoStartsStopsWithItsContext(t *testing.T) {
	var p Pool
	defer p.Close()
	b, err := p.Auto(small)
	require.NoError(t, err)
	defer b.Close()
	ctx, cancel := context.WithCancel(t.Context())
	assert.ErrorIs(t, b.Do(ctx, func(b *Backend) error {
		b = b.ForNetwork()
		cancel()
		square(b.Graphs, 2)
		return nil
	}), context.Canceled)
}
