package mesh

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
)

// GridLines returns expressions that are zero on those lines of the grids of tables across which they bend abruptly. A
// polynomial follows the rest, and could not pass over anything there unseen.
func GridLines(residuals []*expr.Expr, axes int) (zeros []*expr.Expr) {
	const abrupt = 1e-2
	most := []int{4096, 64, 8}[axes-1]
	for _, use := range expr.Leaves(expr.OpSurface, residuals...) {
		for k, argument := range use.Args {
			if !argument.OfCoordinates() || len(expr.AxesOf(argument)) != 1 {
				continue
			}
			misses, lines := bends(use.Surface.Bicubics, k), []int{}
			for i, miss := range misses {
				if miss > abrupt {
					lines = append(lines, i)
				}
			}
			slices.SortStableFunc(lines, func(i, j int) int { return cmp.Compare(misses[j], misses[i]) })
			for _, i := range lines[:min(len(lines), most)] {
				zeros = append(zeros, expr.Sub(argument, expr.Number(use.Surface.Knots[k][i])))
			}
		}
	}
	return zeros
}

// bends returns, by knot of one argument, the most by which the curvature jumps there, over a cell's width. That is
// relative to the values' range, or where they have one sign, to the values there if those are less.
func bends(b expr.Bicubics, k int) []float64 {
	values := expr.Span{Low: math.Inf(1), High: math.Inf(-1)}
	for _, n := range b.Nodes {
		values = expr.Span{Low: min(values.Low, n[0]), High: max(values.High, n[0])}
	}
	x, strides := b.Knots[k], [2]int{len(b.Knots[1]), 1}
	misses := make([]float64, len(x))
	for i := 1; i < len(x)-1 && values.Width() > 0; i++ {
		h, g := x[i]-x[i-1], x[i+1]-x[i]
		for j := range b.Knots[1-k] {
			at := i*strides[k] + j*strides[1-k]
			before, here, after := &b.Nodes[at-strides[k]], &b.Nodes[at], &b.Nodes[at+strides[k]]
			left := (before[1+k] + 2*here[1+k] - 3*(here[0]-before[0])/h) / h
			right := (3*(after[0]-here[0])/g - 2*here[1+k] - after[1+k]) / g
			size := values.Width()
			if !values.HoldsZero() {
				size = min(size, math.Abs(here[0]))
			}
			misses[i] = max(misses[i], math.Abs(right-left)*h*g/size)
		}
	}
	return misses
}
