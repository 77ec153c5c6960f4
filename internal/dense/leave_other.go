//go:build goexperiment.simd && !amd64

package dense

func leave() {}
