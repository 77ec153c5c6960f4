package runtest_test

// Evolutions with something brief or small in them, which a window could pass over.

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/gopinn/gopinn/internal/runtest"
)

const melting = `
domain.t = [0, 1000]
conditions.start = { at = "t = 0", equation = "T = 250" }
fields = ["T"]
`

// The enthalpy is the heat that has been put in.
func TestIceMeltsAtANarrowPeakOfHeatCapacity(t *testing.T) {
	done := runtest.Solve(t, melting+`equations.heat = "(2000 + 3.3e5*exp(-((T - 273.15)/0.1)^2)/(0.1*sqrt(pi)))*T_t = 500"`)
	for _, time := range []float64{50, 400, 1000} {
		assert.InEpsilon(t, 500*time, valueAt(t, done, "2000*(T - 250) + 3.3e5*(1 + erf((T - 273.15)/0.1))/2", fmt.Sprint("t=@", time)), 1e-7)
	}
}

// The test is false on both sides of the step, and its level only dips below zero.
func TestIceMeltsAtANarrowStepOfHeatCapacity(t *testing.T) {
	done := marched(t, 1e-9, melting+`
equations.heat = "if(abs(T - 273.15) < 0.05, 3.3e6, 2000)*T_t = 500"
reference.T = "250 + min(t, 92.4)/4 + min(max(t - 92.4, 0), 660)/6600 + max(t - 752.4, 0)/4"`)
	assertEnds(t, done, 1e-6, 92.4, 752.4)
}

// Its energy gives its speed, sqrt(1 - 2 exp(-s²)) at s widths from the barrier, and so the time that it loses in turning.
func TestAParticleBouncesOffANarrowBarrier(t *testing.T) {
	done := runtest.Solve(t, `
domain.t = [0, 100]
equations.newton = "u_tt = 2e4*(u - 61.7)*exp(-((u - 61.7)/0.01)^2)"
conditions.start = { at = "t = 0", equation = ["u = 0", "u_t = 1"] }`)
	nearest := math.Sqrt(math.Ln2)
	delay := quad.Fixed(func(w float64) float64 {
		s := nearest + w*w
		return 2 * w * (1/math.Sqrt(1-2*math.Exp(-s*s)) - 1)
	}, 0, 3, 100, nil, 0)
	assert.InDelta(t, 2*(61.7-0.01*(nearest-delay))-100, valueAt(t, done, "u", "t=@100"), 1e-7)
}

// A dose lasts a two-thousandth of a day. Its size is 24 exp(-k/2) I0(k/2), at k = 1e6.
func TestEveryDoseOfAPeriodicSourceIsTaken(t *testing.T) {
	done := runtest.Solve(t, `
domain.t = [0, 1000]
equations.blood = "u_t = exp(-1e6*sin(pi*(t - 3)/24)^2) - u/100"
conditions.start = { at = "t = 0", equation = "u = 0" }`)
	want := 0.0
	for taken := 3.0; taken < 1000; taken += 24 {
		want += 24 / math.Sqrt(1e6*math.Pi) * (1 + 1/4e6) * math.Exp((taken-1000)/100)
	}
	assert.InEpsilon(t, want, valueAt(t, done, "u", "t=@1000"), 1e-7)
}

// The level touches zero, with no slope.
func TestATankRunsDry(t *testing.T) {
	marched(t, 1e-9, `
domain.t = [0, 300]
equations.torricelli = "u_t = -0.01*sqrt(max(u, 0))"
conditions.start = { at = "t = 0", equation = "u = 1" }
reference.u = "max(1 - 0.005*t, 0)^2"`)
}

func TestAChainThatDecaysAtRatesNineDecadesApart(t *testing.T) {
	marched(t, 1e-9, `
domain.t = [0, 5000]
fields = ["a", "b", "c"]
constants = { fast = 1e6, slow = 1e-3 }
define = { A = "exp(-fast*t)", B = "(exp(-slow*t) - A)*fast/(fast - slow)" }
equations = { a = "a_t = -fast*a", b = "b_t = fast*a - slow*b", c = "c_t = slow*b" }
conditions.start = { at = "t = 0", equation = ["a = 1", "b = 0", "c = 0"] }
reference = { b = "B", c = "1 - A - B" }`)
}

// The error of the first window grows by e^20, and is then all that there is.
func TestTheEstimateFollowsAFastGrowth(t *testing.T) {
	marched(t, 1e-4, `
tolerance = 1e-4
domain = { x = [0, 1], t = [0, 1] }
equations.growth = "u_t = 20*(u - sin(3*x + t)) + cos(3*x + t)"
conditions.start = { at = "t = 0", equation = "u = sin(3*x) + 1e-6" }
reference.u = "sin(3*x + t) + 1e-6*exp(20*t)"`)
}

// onset returns where a test, which is false at low and true at high, turns true.
func onset(low, high float64, is func(float64) bool) float64 {
	for range 60 {
		if middle := (low + high) / 2; is(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

// At rest the diode's exponential is 1e168. The oracle is Runge and Kutta's rule, with the current by bisection.
func TestARectifier(t *testing.T) {
	done := runtest.Solve(t, `
domain.t = [0, 0.06]
fields = ["v", "i"]
equations.capacitor = "1e-4*v_t = i - v/1000"
equations.diode = "i = 1e-12*(exp((10*cos(100*pi*t) - v - 10*i)/0.02585) - 1)"
conditions.start = { at = "t = 0", equation = "v = 0" }`)
	rate := func(time, v float64) float64 {
		across := 10*math.Cos(100*math.Pi*time) - v
		return 1e4*onset(-1, 1, func(i float64) bool { return i > 1e-12*math.Expm1((across-10*i)/0.02585) }) - 10*v
	}
	const steps, h = 12000, 0.06 / 12000
	v := 0.0
	for k := range steps {
		time := float64(k) * h
		a := rate(time, v)
		b := rate(time+h/2, v+h/2*a)
		c := rate(time+h/2, v+h/2*b)
		v += h / 6 * (a + 2*b + 2*c + rate(time+h, v+h*c))
	}
	assert.InEpsilon(t, v, valueAt(t, done, "v", "t=@0.06"), 1e-7)
}

// The oracle joins the exact solution of each slip to the next.
func TestAForcedBlockSticksAndSlips(t *testing.T) {
	const until, friction, look = 400, 0.3, 0.01
	done := runtest.Solve(t, `
domain.t = [0, 400]
equations.block = "u_tt = sin(t/3) - u - 0.3*sign(u_t)"
conditions.start = { at = "t = 0", equation = ["u = 2", "u_t = 0"] }`)
	next := func(time float64, is func(float64) bool) float64 {
		for time < until && !is(time+look) {
			time += look
		}
		return min(onset(time, time+look, is), until)
	}
	time, u := 0.0, 2.0
	for time < until {
		if slips := func(s float64) bool { return math.Abs(math.Sin(s/3)-u) > friction }; !slips(time) {
			time = next(time, slips)
		}
		began, drag := time, math.Copysign(friction, math.Sin(time/3)-u)
		a, b := u+drag-9*math.Sin(began/3)/8, -3*math.Cos(began/3)/8
		time = next(began, func(s float64) bool { return drag*(3*math.Cos(s/3)/8-a*math.Sin(s-began)+b*math.Cos(s-began)) < 0 })
		u = 9*math.Sin(time/3)/8 - drag + a*math.Cos(time-began) + b*math.Sin(time-began)
	}
	assert.InDelta(t, u, valueAt(t, done, "u", "t=@400"), 1e-8)
}
