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
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	goxla "github.com/gomlx/go-xla/compute/xla"
	"github.com/gomlx/go-xla/pjrt"
	"github.com/gomlx/gomlx/core/graph"
)

// cpuFlags halve the time to compile, use AVX-512 where there is any, leave the cores to our own batches of points,
// and make XLA heed Keep. It reads flags only from the environment, and aborts on one that it does not know, so they
// go only to the release that gopinn installs, which has this version of PJRT.
const (
	cpuFlags = "--xla_cpu_use_fusion_emitters=false --xla_cpu_prefer_vector_width=512 " +
		"--xla_cpu_parallel_codegen_split_count=1 --xla_cpu_multi_thread_eigen=false " +
		"--xla_disable_hlo_passes=cpu-parallel-task-assigner,cse_barrier_expander " + llvmFlags
	cpuFlagsVersion = 81
	// LLVM's time goes with the length of the code. Loops that are not unrolled and small tiles halve it, and run as fast.
	llvmFlags = "--xla_backend_extra_options=xla_cpu_disable_loop_unrolling,xla_cpu_disable_slp_vectorizer," +
		"-force-vector-interleave=1,-enable-epilogue-vectorization=false,xla_llvm_ir_gemm_tile_size=4:1:2*vectwidth"
)

// gpuFlags keep XLA from choosing kernels by timing them, and from adding in any order. An exact resume needs both.
// Products go to cuBLAS, since Triton's kernels are slow unless they are timed.
const gpuFlags = "--xla_gpu_deterministic_ops=true --xla_gpu_autotune_level=0 --xla_gpu_enable_triton_gemm=false"

// cardShare is the most that XLA may take of a card's memory. The rest is for the driver and cuBLAS.
const cardShare = 0.9

func loadPlugin(path string, gpu bool) (compute.Backend, error) {
	// XLA gives some causes of failure only in its log, which go-xla silences unless a level is set. This one shows errors.
	const logLevel = "TF_CPP_MIN_LOG_LEVEL"
	if err := os.Setenv(logLevel, cmp.Or(os.Getenv(logLevel), "2")); err != nil {
		return nil, err
	}
	if gpu {
		return loadGPU(path)
	}
	return loadCPU(path)
}

func loadGPU(path string) (compute.Backend, error) {
	// A process may load both plugins, and neither must see the other's flags. Each has read them once it has compiled.
	own := os.Getenv("XLA_FLAGS")
	defer func() { _ = os.Setenv("XLA_FLAGS", own) }()
	if err := os.Setenv("XLA_FLAGS", gpuFlags+" "+strings.ReplaceAll(own, cpuFlags, "")); err != nil {
		return nil, err
	}
	// TF32 would spoil float32 results, and other runs may share the card's memory.
	backend, err := goxla.New(fmt.Sprint(path, ",tf32=false,preallocate=false,visible_devices=0,memory_fraction=", cardShare))
	if err != nil {
		return nil, err
	}
	if err := probe(&Device{backend: backend}); err != nil {
		backend.Finalize()
		return nil, err
	}
	return backend, nil
}

// probe runs a graph that needs cuBLAS, libdevice and ptxas. The CUDA plugin loads without them, and auto would take it.
func probe(d *Device) (err error) {
	defer Recover(&err)
	const size = 64
	a := d.Put(dtypes.Float64, make([]float64, size*size), size, size)
	defer Free(a)
	Free(d.Run("probe", func(in []*graph.Node) []*graph.Node {
		return []*graph.Node{graph.Exp(graph.MatMul(in[0], in[0]))}
	}, a)...)
	return nil
}

func loadCPU(path string) (compute.Backend, error) {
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
