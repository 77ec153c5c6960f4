//go:build goexperiment.simd

package dense

import "simd/archsimd"

// leave ends a use of wide registers, whose upper halves would slow Go's scalar code on Intel's processors.
func leave() {
	if archsimd.X86.AVX() {
		archsimd.ClearAVXUpperBits()
	}
}
