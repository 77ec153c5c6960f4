package outputs_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

// exact is an output, and its true value.
type exact struct {
	at, value string
	want      float64
}

// requireOutputs solves a problem, and checks that each output is within three of its errors, and those below a bound.
func requireOutputs(t *testing.T, problem string, bound float64, outputs []exact) {
	t.Helper()
	problem += "\n[outputs]\n"
	for i, o := range outputs {
		at := ""
		if o.at != "" {
			at = fmt.Sprintf("at = %q, ", o.at)
		}
		problem += fmt.Sprintf("o%d = { %svalue = %q }\n", i, at, o.value)
	}
	r := runtest.Solve(t, problem)
	for i, o := range outputs {
		name := fmt.Sprint("o", i)
		require.Contains(t, r.Outputs, name)
		assert.InDelta(t, o.want, r.Outputs[name], 3*r.OutputErrors[name]+4e-16*math.Abs(o.want), "%s at %s", o.value, o.at)
		assert.Less(t, r.OutputErrors[name], bound*max(math.Abs(o.want), 1), "%s at %s", o.value, o.at)
	}
}

func TestOnADisc(t *testing.T) {
	// u = 1 + x - x² - y².
	requireOutputs(t, `
		domain = { x = [-1, 1], y = [-1, 1], inside = ["x^2 + y^2 <= 1"] }
		equations.poisson = "-laplace(u) = 4"
		conditions.rim = { at = "boundary", equation = "u = x" }`, 1e-9, []exact{
		{"", "integral(1)", math.Pi},
		{"", "maximum(u)", 1.25},
		{"", "minimum(u)", -1},
		{"", "sqrt(mean((u - mean(u))^2))", math.Sqrt(1.0 / 3)},
		{"", "400 - o1", 398.75},
		{"boundary", "integral(u_n)", -4 * math.Pi},
		{"boundary", "integral(u*n_y)", 0},
		{"boundary", "maximum(u + y)", math.Sqrt2},
		{"boundary and y >= 0.5", "integral(1)", 2 * math.Pi / 3},
		{"y >= 0.5", "maximum(x)", math.Sqrt(0.75)},
		{"x > 0 or y > 0", "integral(1)", 0.75 * math.Pi},
		{"x^2 + y^2 = 0.25", "integral(u_n)", -math.Pi},
		{"x = 0", "integral(u_n)", 2},
		{"0 = x", "integral(u_n)", -2},
		{"x = y", "mean(u)", 2.0 / 3},
		{"x = 0.6 and y = 0.2", "u", 1.2},
	})
}

func TestInABox(t *testing.T) {
	requireOutputs(t, `
		domain = { x = [0, 1], y = [0, 2], z = [0, 3] }
		equations.laplace = "laplace(u) = 0"
		conditions.skin = { at = "boundary", equation = "u = x*y*z" }`, 1e-9, []exact{
		{"", "maximum(u)", 6},
		{"", "integral(u)", 4.5},
		{"z = 0", "integral(u_n)", -1},
		{"x = 1 and y = 1", "integral(u)", 4.5},
		{"x + y + z = 1", "maximum(u)", 1.0 / 27},
	})
}

func TestASectionThatIsPartlyBoundary(t *testing.T) {
	requireOutputs(t, `
		domain = { x = [-1, 1], y = [-1, 1], inside = ["x <= 0 or y >= 0"] }
		equations.laplace = "laplace(u) = 0"
		conditions.edges = { at = "boundary", equation = "u = y" }`, 1e-9, []exact{
		{"y = 0", "integral(1)", 2},
		{"y = 0 and x > 0", "integral(u_n)", -1},
		{"boundary or y = 0", "integral(1)", 9},
	})
}

func TestOnEachSideOfAJoint(t *testing.T) {
	requireOutputs(t, `
		domain.x = [-1, 1]
		define.k = "if(x < 0, 1, 9)"
		equations.heat = "div(k*grad(u)) = 0"
		conditions.ends = { at = "boundary", equation = "u = 5*(x + 1)" }`, 1e-9, []exact{
		{"x = 0", "k*u_x", 9},
		{"", "maximum(k*u_x) - minimum(k*u_x)", 0},
		{"x >= 0", "maximum(u_x)", 1},
		{"x <= 0", "minimum(u_x)", 9},
	})
	requireOutputs(t, `
		fields = ["a", "b"]
		domain.x = [-1, 1]
		define.k = "if(x < 0, 1, 9)"
		equations = { left = { at = "x < 0", equation = "a_xx = 0" }, right = { at = "x > 0", equation = "b_xx = 0" } }
		[conditions]
		joint = { at = "x = 0", equation = ["a = b", "a_x = 9*b_x"] }
		cold = { at = "x = -1", equation = "a = 0" }
		hot = { at = "x = 1", equation = "b = 10" }`, 1e-9, []exact{
		{"", "maximum(a)", 9},
		{"", "mean(b)", 9.5},
		{"x = 0", "k*a_n", 9},
		{"x = 0", "k*b_n", -9},
	})
}

func TestInTime(t *testing.T) {
	// A ridge that is long and narrow, on which the peak is at t = 0.7.
	requireOutputs(t, `
		domain = { x = [0, "2*pi"], t = [0, 2], periodic = ["x"] }
		equations.transport = "u_t + 3*u_x = (0.7 - t)*u/50"
		conditions.start = { at = "t = 0", equation = "u = 2 + sin(x)" }`, 1e-8, []exact{
		{"", "maximum(u)", 3 * math.Exp(0.0049)},
		{"", "maximum(integral(u))", 4 * math.Pi * math.Exp(0.0049)},
		{"t = 1.4", "mean(u)", 2},
		{"t = 1.4 and x = 0", "integral(u_n)", math.Cos(4.2)},
	})
	requireOutputs(t, `
		domain = { x = [0, 1], t = [0, 0.1] }
		equations.heat = "u_t = u_xx"
		conditions = { start = { at = "t = 0", equation = "u = 1" }, quench = { at = "boundary", equation = "u = 0" } }`, 1e-6, []exact{
		{"", "maximum(u)", 1},
		{"boundary and t = 0.001", "integral(u_n)", -2 / math.Sqrt(math.Pi*0.001)},
	})
}

func TestADomainThatMoves(t *testing.T) {
	requireOutputs(t, `
		domain = { x = [0, 2], L = [1, 2], parameters = ["L"], inside = ["x <= L"] }
		equations.sag = "u_xx = -2"
		conditions.ends = { at = "boundary", equation = "u = 0" }`, 1e-8, []exact{
		{"L = 1.5", "integral(u)", 1.5 * 1.5 * 1.5 / 6},
		{"", "maximum(mean(u))", 4.0 / 6},
		{"x = L/2", "minimum(u)", 0.25},
	})
}

func TestOnPolygons(t *testing.T) {
	requireOutputs(t, `
		shapes.hole.polygon = [[0.3, 0.3], [0.7, 0.3], [0.5, 0.7]]
		shapes.sensor.polygon = [[0.1, 0.1], [0.9, 0.15], [0.5, 0.25]]
		domain = { x = [0, 1], y = [0, 1], inside = ["not hole"] }
		equations.laplace = "laplace(u) = 0"
		conditions.edges = { at = "boundary", equation = "u = y" }`, 1e-9, []exact{
		{"hole", "integral(1)", 0.4 + 2*math.Sqrt(0.2)},
		{"hole", "maximum(u)", 0.7},
		{"boundary and x > 0.1 and x < 0.9 and y > 0.1", "minimum(u + x)", 0.6},
		{"sensor", "maximum(u)", 0.25},
		{"sensor", "integral(u*n_y)", 0.05},
	})
}

// BenchmarkRuns times whole runs, to be compared with the same ones without outputs.
func BenchmarkRuns(b *testing.B) {
	var probes []string
	for i := range 250 {
		probes = append(probes, fmt.Sprintf(`outputs.p%d={ at = "x = %d/500 and y = 0.3", value = "T" }`, i, i))
	}
	for _, c := range []struct {
		name, source string
		sets         []string
	}{
		{"steady, none", "nafems-t4", []string{"outputs=false"}},
		{"steady, three", "nafems-t4", nil},
		{"steady, 250 probes", "nafems-t4", probes},
		{"in time, none", "../../bench/problems/outputs/drum.toml", []string{"outputs=false"}},
		{"in time, a curve and its peak", "../../bench/problems/outputs/drum.toml", nil},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				e, err := gopinn.Load(c.source, c.sets...)
				require.NoError(b, err)
				_, err = gopinn.Run(b.Context(), e, gopinn.Options{Out: b.TempDir()})
				require.NoError(b, err)
			}
		})
	}
}
