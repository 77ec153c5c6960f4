package losses

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
)

// wave returns the Fornberg-Whitham residual of a swish network, and its θ.
func wave(b *testing.B, backend string, points int, single bool, hidden ...int) (*Loss, []float64) {
	p := testbed.Problem(b, pde.Statement{
		Coordinates: testbed.Box("x:-5:5", "t:0:20"),
		Equations:   []pde.Named{{Name: "fw", Text: "u_t + u_x - u_xxt + u*u_x = 3*u_x*u_xx + u*u_xxx"}},
	})
	m, err := models.New(p, models.Spec{Hidden: hidden, Activation: "swish"}, 0)
	require.NoError(b, err)
	l := New(testbed.Open(b, backend), m, p, []Term{{"fw", p.Terms[0].Residuals, []float64{1}, p.Domain.Sample(points, 0)}}, single)
	b.Cleanup(l.Free)
	return l, m.Theta()
}

// measure times work after a first call, which compiles.
func measure(b *testing.B, work func()) {
	work()
	for b.Loop() {
		work()
	}
}

func BenchmarkParts(b *testing.B) {
	for _, backend := range testbed.Backends() {
		l, theta := wave(b, backend, 1280, false, 16, 16, 16)
		r, j := l.Residuals(theta), l.Linearise(theta)
		b.Run(backend+"/residuals", func(b *testing.B) { measure(b, func() { l.Residuals(theta) }) })
		b.Run(backend+"/linearise", func(b *testing.B) { measure(b, func() { l.Linearise(theta) }) })
		b.Run(backend+"/factor", func(b *testing.B) { measure(b, func() { j.Damp(1e-3) }) })
		solve := j.Damp(1e-3)
		b.Run(backend+"/solve", func(b *testing.B) { measure(b, func() { solve(r) }) })
		b.Run(backend+"/push", func(b *testing.B) { measure(b, func() { j.Push(theta) }) })
	}
}

// BenchmarkGradient is the work that bench/jax_step.py times.
func BenchmarkGradient(b *testing.B) {
	for _, backend := range testbed.Backends() {
		for precision, single := range map[string]bool{"float32": true, "float64": false} {
			b.Run(backend+"/"+precision, func(b *testing.B) {
				l, theta := wave(b, backend, 2000, single, 50, 50, 50, 50)
				measure(b, func() { l.Gradient(theta) })
			})
		}
	}
}

// BenchmarkStep is LM's step with 2,000 parameters. Its rate counts the half product and the factorisation alone.
func BenchmarkStep(b *testing.B) {
	for _, backend := range testbed.Backends() {
		b.Run(backend, func(b *testing.B) {
			l, theta := wave(b, backend, 4096, false, 30, 30, 30)
			lm, err := optim.New(optim.Settings{})
			require.NoError(b, err)
			state := lm.Init(l, theta)
			measure(b, func() {
				next := state
				lm.Step(l, &next)
			})
			n, p := float64(l.Rows()), float64(len(theta))
			b.ReportMetric((n*p*p+p*p*p/3)*float64(b.N)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
		})
	}
}
