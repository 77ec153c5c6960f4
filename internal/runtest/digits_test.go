package runtest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

func TestACorrectionTakesANetworkPastItsRounding(t *testing.T) {
	const text = `
domain.x = [0, 1]
define.exact = "exp(sin(5*x))"
equations.e = "u_xx + u^2 = exact_xx + exact^2"
conditions.ends = { at = "boundary", equation = "u = exact" }
reference.u = "exact"
model = { hidden = [8, 8], activation = "tanh" }
tolerance = 1e-12
[[stages]]
`
	unbroken := runtest.Finish(t, runtest.Parse(t, text), t.TempDir())
	assert.Contains(t, runtest.Read(t, unbroken.Dir, "log.txt"), "adding a network for the error")
	assert.Less(t, unbroken.NRMSE, 3e-12)

	dir, last := t.TempDir(), unbroken.Stages[0].Steps
	runtest.Attempt(t, runtest.Parse(t, text), gopinn.Options{Out: dir}, func(p gopinn.Progress) bool { return p.Step == last-2 })
	runtest.RequireSameRun(t, unbroken.Dir, runtest.Finish(t, runtest.Parse(t, text), dir).Dir)
}

func TestANetworkInABallIsZeroOnItsSphere(t *testing.T) {
	done := runtest.Finish(t, runtest.Parse(t, `
domain.x = { ball = 2, dim = 4 }
define.exact = "(4 - norm(x)^2)*sum(sin(x[k]/2), k)"
equations.e = "laplace(u) = laplace(exact)"
conditions.sphere = { at = "boundary", equation = "u = 0" }
reference.u = "exact"
tolerance = 1e-5`), t.TempDir())
	assert.Less(t, done.NRMSE, 1e-5)
	s, err := gopinn.Open(done.Dir)
	require.NoError(t, err)
	p, err := s.Predict(gopinn.Query{Grid: "x=@1"})
	require.NoError(t, err)
	assert.Zero(t, p.Column("u")[0])
}
