//go:build ignore

// Generate writes the shipped experiments' tables, from formulas that owe nothing to the solver.
package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
)

func main() {
	burgers := []byte("x,t,u\n")
	for j := 0; j <= 10; j++ {
		for i := range 200 {
			x, t := float64(2*i-199)/200, float64(j)/10
			burgers = fmt.Appendf(burgers, "%g,%g,%.12g\n", x, t, coleHopf(x, t))
		}
	}
	write("burgers.csv", burgers)

	sensors := []byte("x,t,u\n")
	for i := 1; i <= 9; i++ {
		for j := 1; j <= 20; j++ {
			x, t := float64(i)/10, float64(j)/20
			sensors = fmt.Appendf(sensors, "%g,%g,%.10g\n", x, t, rod(x, t))
		}
	}
	write("sensors.csv", sensors)

	wall := []byte("t,temperature\n")
	for j := 0; j <= 150; j++ {
		t := float64(j) / 50
		wall = fmt.Appendf(wall, "%g,%.8f\n", t, math.Sin(2*t)+math.Sin(8*t)/4)
	}
	write("wall.csv", wall)
}

// coleHopf solves u_t + u u_x = ν u_xx from u = -sin(πx). The solution is a weighted mean of the initial values,
// and the weight is smooth and decays fast, so the trapezoidal rule is exact to rounding.
func coleHopf(x, t float64) float64 {
	const nu = 0.01 / math.Pi
	var sum, mass float64
	for i := -1500; i <= 1500; i++ {
		z := float64(i) / 100
		y := x - math.Sqrt(4*nu*t)*z
		weight := math.Exp(-z*z - math.Cos(math.Pi*y)/(2*math.Pi*nu))
		sum -= weight * math.Sin(math.Pi*y)
		mass += weight
	}
	return sum / mass
}

// rod solves u_t = (k u_x)_x with k = (1 + x)²/10: the steady state and the slowest mode.
func rod(x, t float64) float64 {
	const omega = math.Pi / math.Ln2
	mode := math.Sin(omega*math.Log1p(x)) / math.Sqrt(1+x)
	return 2*x/(1+x) + mode*math.Exp(-(omega*omega+0.25)*t/10)
}

func write(name string, text []byte) {
	if err := os.WriteFile(filepath.Join("shipped", name), text, 0o644); err != nil {
		log.Fatal(err)
	}
}
