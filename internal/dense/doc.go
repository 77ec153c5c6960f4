// Package dense has the inner loops of patches, on the standard library's simd package. gonum's use only two lanes of a
// register, and a GoMLX graph must copy its operands and its result, which for a small matrix costs more than the product.
// Without GOEXPERIMENT=simd they are gonum's.
package dense
