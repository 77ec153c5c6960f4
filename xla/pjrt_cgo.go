//go:build cgo

package xla

import (
	"os"
	"strings"

	"github.com/gomlx/compute"
	goxla "github.com/gomlx/go-xla/compute/xla"
)

// cpuFlags halve the time to compile, use AVX-512 where there is any, and leave the cores to our own chunks of points.
// XLA reads flags only from the environment, and aborts on one that it does not know, so they go only to the
// plugin that gopinn installs.
const cpuFlags = "--xla_cpu_use_fusion_emitters=false --xla_cpu_prefer_vector_width=512 " +
	"--xla_cpu_parallel_codegen_split_count=1 --xla_disable_hlo_passes=cpu-parallel-task-assigner"

func loadPlugin(path string, gpu bool) (compute.Backend, error) {
	if gpu {
		return goxla.New(path + ",tf32=false") // TF32 would spoil float32 results.
	}
	home, err := pluginHome()
	if own := os.Getenv("XLA_FLAGS"); err == nil && strings.HasPrefix(path, home) && !strings.Contains(own, cpuFlags) {
		// The user's flags come last, and so win.
		if err := os.Setenv("XLA_FLAGS", cpuFlags+" "+own); err != nil {
			return nil, err
		}
	}
	return goxla.New(path)
}
