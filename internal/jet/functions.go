package jet

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gopinn/gopinn/xla"
)

// Function returns a function's value at z and its derivatives up to an order. A nil derivative is zero.
type Function func(z *graph.Node, order int) []*graph.Node

// Tanh is the hyperbolic tangent.
func Tanh(z *graph.Node, order int) []*graph.Node {
	return keep(autonomous(xla.Keep(graph.Tanh(z)), []float64{1, 0, -1}, order))
}

// Swish is z/(1 + exp(-z)).
func Swish(z *graph.Node, order int) []*graph.Node {
	s := autonomous(xla.Keep(graph.Logistic(z)), []float64{0, 1, -1}, order)
	slopes := []*graph.Node{mul(z, s[0])}
	for k := 1; k <= order; k++ {
		slopes = append(slopes, add(mul(z, s[k]), scale(float64(k), s[k-1])))
	}
	return keep(slopes)
}

// Sin is the sine.
func Sin(z *graph.Node, order int) []*graph.Node {
	sin, cos := xla.SinCos(z)
	return harmonic(xla.Keep(sin), xla.Keep(cos), order)
}

// Waves is the sine, at half the cost, of a z whose second half is its first plus π/2.
func Waves(z *graph.Node, order int) []*graph.Node {
	sin, cos := xla.SinCos(graph.Split(z, 0, 2)[0])
	sin, cos = xla.Keep(sin), xla.Keep(cos)
	return harmonic(graph.Concatenate([]*graph.Node{sin, cos}, 0), graph.Concatenate([]*graph.Node{cos, graph.Neg(sin)}, 0), order)
}

// harmonic returns the derivatives of a function that is minus its own second derivative.
func harmonic(value, slope *graph.Node, order int) []*graph.Node {
	slopes := []*graph.Node{value, slope}
	for k := 2; k <= order; k++ {
		slopes = append(slopes, graph.Neg(slopes[k-2]))
	}
	return slopes[:order+1]
}

// ReLU3 is max(z³/6, 0).
func ReLU3(z *graph.Node, order int) []*graph.Node {
	ramp := graph.Max(z, graph.ZerosLike(z))
	square := mul(ramp, ramp)
	slopes := make([]*graph.Node, order+1)
	copy(slopes, []*graph.Node{scale(1.0/6, mul(square, ramp)), scale(0.5, square), ramp, graph.Sign(ramp)})
	return slopes
}

// autonomous returns y and its derivatives, where y' is the polynomial of y with the coefficients rate, lowest first.
func autonomous(y *graph.Node, rate []float64, order int) []*graph.Node {
	slopes, polynomial := []*graph.Node{y}, []float64{0, 1}
	for range order {
		next := make([]float64, len(polynomial)+len(rate)-2)
		for i, p := range polynomial[1:] {
			for j, r := range rate {
				next[i+j] += float64(i+1) * p * r
			}
		}
		polynomial = next
		slopes = append(slopes, horner(polynomial, y))
	}
	return slopes
}

func horner(polynomial []float64, y *graph.Node) *graph.Node {
	sum := scale(polynomial[len(polynomial)-1], y)
	for i := len(polynomial) - 2; i >= 0; i-- {
		if polynomial[i] != 0 {
			sum = graph.AddScalar(sum, polynomial[i])
		}
		if i > 0 {
			sum = mul(sum, y)
		}
	}
	return sum
}

// keep stores a wide layer's slopes, which the loop of each channel would otherwise compute again. For a narrow layer
// that gains less than it takes to compile.
func keep(slopes []*graph.Node) []*graph.Node {
	for k, s := range slopes {
		if s.Rank() > 0 && s.Shape().Dim(0) > 32 {
			slopes[k] = xla.Keep(s)
		}
	}
	return slopes
}
