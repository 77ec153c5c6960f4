//go:build cgo

package xla

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif
// XLA allocates and frees megabytes in each call. By default glibc maps and unmaps them, a fifth of a step's time.
static void keepFreedMemory(void) {
#ifdef __GLIBC__
	mallopt(M_MMAP_THRESHOLD, 32 << 20);
	mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}
*/
import "C"

import (
	"os"
	"strings"

	"github.com/gomlx/compute"
	goxla "github.com/gomlx/go-xla/compute/xla"
	"github.com/gomlx/go-xla/pjrt"
)

// cpuFlags halve the time to compile, use AVX-512 where there is any, leave the cores to our own batches of points,
// and make XLA heed Keep. It reads flags only from the environment, and aborts on one that it does not know, so they
// go only to the release that gopinn installs, which has this version of PJRT.
const (
	cpuFlags = "--xla_cpu_use_fusion_emitters=false --xla_cpu_prefer_vector_width=512 " +
		"--xla_cpu_parallel_codegen_split_count=1 --xla_disable_hlo_passes=cpu-parallel-task-assigner,cse_barrier_expander"
	cpuFlagsVersion = 81
)

func loadPlugin(path string, gpu bool) (compute.Backend, error) {
	if gpu {
		return goxla.New(path + ",tf32=false") // TF32 would spoil float32 results.
	}
	plugin, err := pjrt.GetPlugin(path)
	if err != nil {
		return nil, err
	}
	C.keepFreedMemory()
	own := os.Getenv("XLA_FLAGS")
	if major, minor := plugin.Version(); major == 0 && minor == cpuFlagsVersion && !strings.Contains(own, cpuFlags) {
		if err := os.Setenv("XLA_FLAGS", cpuFlags+" "+own); err != nil {
			return nil, err
		}
	}
	return goxla.New(path)
}
