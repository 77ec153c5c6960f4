package plugins

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
)

// jaxVersion is the release of JAX whose CUDA plugin is installed.
const jaxVersion = "0.11.2"

// NVIDIA's wheels that the plugin asks for. Those of CUDA 13.0 need no driver after 580, and cuDNN 9.10 is the last
// that serves a V100.
const (
	cuda13Libraries = `nvidia-cublas==13.1.0.3 nvidia-cuda-cupti==13.0.85 nvidia-cuda-nvcc==13.0.88
		nvidia-cuda-nvrtc==13.0.88 nvidia-cuda-runtime==13.0.96 nvidia-cudnn-cu13==9.19.0.56 nvidia-cufft==12.0.0.61
		nvidia-cusolver==12.0.4.66 nvidia-cusparse==12.6.3.3 nvidia-nccl-cu13==2.28.9 nvidia-nvjitlink==13.0.88
		nvidia-nvshmem-cu13==3.4.5 nvidia-nvvm==13.0.88`
	cuda12Libraries = `nvidia-cublas-cu12==12.8.4.1 nvidia-cuda-cupti-cu12==12.8.90 nvidia-cuda-nvcc-cu12==12.8.93
		nvidia-cuda-nvrtc-cu12==12.8.93 nvidia-cuda-runtime-cu12==12.8.90 nvidia-cudnn-cu12==9.10.2.21
		nvidia-cufft-cu12==11.3.3.83 nvidia-cusolver-cu12==11.7.3.90 nvidia-cusparse-cu12==12.5.8.93
		nvidia-nccl-cu12==2.27.3 nvidia-nvjitlink-cu12==12.8.93 nvidia-nvshmem-cu12==3.3.20`
)

// wheels says how to make a plugin's folder out of Python wheels, which is where the plugins' makers publish them.
// They hold no Python that is ever run, so any release of Python serves.
type wheels struct {
	pins     []string          // The plugin's wheel, then all that it needs.
	from, to string            // The plugin's place in the wheel, and where it is moved.
	links    map[string]string // Symbolic links to make, each to its target.
}

func cpuWheels() wheels {
	return wheels{
		pins: []string{"xla-cpu-pjrt==0.0.1"},
		from: "xla_plugins/xla_cpu_pjrt/xla_cpu_pjrt.so",
		to:   "pjrt_c_api_cpu_plugin.so",
	}
}

// cudaWheels lays the plugin out as go-xla expects it. The plugin finds NVIDIA's libraries in ../nvidia, and go-xla
// gives XLA that same folder as the CUDA toolkit, in which it looks for bin/ptxas and nvvm/libdevice.
func cudaWheels(major int) wheels {
	toolkit, libraries := "cu13", cuda13Libraries
	if major == 12 {
		toolkit, libraries = "cuda_nvcc", cuda12Libraries
	}
	return wheels{
		pins:  append([]string{fmt.Sprintf("jax-cuda%d-pjrt==%s", major, jaxVersion)}, strings.Fields(libraries)...),
		from:  fmt.Sprintf("jax_plugins/xla_cuda%d/xla_cuda_plugin.so", major),
		to:    "nvidia/pjrt_c_api_cuda_plugin.so",
		links: map[string]string{"nvidia/bin": toolkit + "/bin", "nvidia/nvvm": toolkit + "/nvvm"},
	}
}

// record names the folder in which pip records the plugin's wheel.
func (w wheels) record() string {
	return strings.NewReplacer("-", "_", "==", "-").Replace(w.pins[0]) + ".dist-info"
}

// cudaMajor returns the release of CUDA that serves all the cards here, and why. CUDA 13 needs a compute capability of
// 7.5 and driver 580.
func cudaMajor(ctx context.Context) (major int, why string) {
	const query = "--query-gpu=compute_cap,driver_version"
	major, why = 13, "there is no card here to ask; add --cuda 12 for a V100 or older, or a driver before 580"
	out, err := exec.CommandContext(ctx, "nvidia-smi", query, "--format=csv,noheader").Output()
	if err != nil && strings.Contains(string(out), "compute_cap") {
		return 12, "the driver is too old to give a compute capability"
	}
	for line := range strings.Lines(string(out)) {
		var capability float64
		var driver int
		if _, err := fmt.Sscanf(line, "%f, %d", &capability, &driver); err != nil {
			continue
		}
		why = fmt.Sprintf("the card has compute capability %.1f and driver %d", capability, driver)
		if capability < 7.5 || driver < 580 {
			return 12, why
		}
	}
	return major, why
}
