package runtest_test

// Networks whose verdict patches witness. With accept = inf there is no witness, and a network has only its own word.

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

const smallNetwork = `
model.hidden = [8, 8]
optimizer.steps = 60
`

// No point falls where the water freezes, so the network cools straight through.
func TestAWitnessSeesWhatANetworkPassesOver(t *testing.T) {
	const freezing = smallNetwork + `
domain.t = [0, 120]
constants.cold = "20*log(5)"
equations.cool = "if(-0.001 < u < 0.001, 1 + 80/0.002, 1)*u_t = -0.05*(u + 20)"
conditions.start = { at = "t = 0", equation = "u = 80" }
reference.u = "if(t < cold, 100*exp(-t/20), if(t < cold + 80, 20, 20*exp((cold + 80 - t)/20))) - 20"`
	alone := runtest.Solve(t, freezing, "accept=inf")
	require.Less(t, alone.EstimatedError, 1e-2, "the network is no longer blind")
	require.Greater(t, alone.NRMSE, 0.1)

	done := runtest.Attempt(t, runtest.Parse(t, freezing), gopinn.Options{Out: t.TempDir()}, nil)
	runtest.RequireStatus(t, 3, done.Outcome, "gopinn could not resolve the solution", "u is furthest off near t = 11")
	assert.Equal(t, "mlp", done.Model)
	assert.InEpsilon(t, done.NRMSE, done.EstimatedError, 0.1)
}

const smallRod = smallNetwork + `
domain = { x = [0, 1], t = [0, 0.2] }
points = { heat = 128, start = 32, walls = 32 }
equations.heat = "u_t = 0.1*u_xx"
conditions.start = { at = "t = 0", equation = "u = sin(pi*x)" }
conditions.walls = { at = "boundary", equation = "u = 0" }
reference.u = "exp(-0.1*pi^2*t)*sin(pi*x)"
`

func TestAWitnessNamesTheWallThatANetworkLacks(t *testing.T) {
	done := runtest.Attempt(t, runtest.Parse(t, smallRod, "conditions.walls.at=x = 0"), gopinn.Options{Out: t.TempDir()}, nil)
	runtest.RequireStatus(t, 3, done.Outcome, "the conditions do not determine the solution", "the side x = 1 ")
	assert.Equal(t, "mlp", done.Model)
}

func TestAWitnessThatAgreesChangesNothing(t *testing.T) {
	alone, done := runtest.Solve(t, smallRod, "accept=inf"), runtest.Solve(t, smallRod)
	assert.Equal(t, "mlp", done.Model)
	assert.Equal(t, alone.ModelChecksum, done.ModelChecksum)
	assert.Equal(t, alone.EstimatedError, done.EstimatedError)
	assert.InEpsilon(t, done.NRMSE, done.EstimatedError, 0.5)
}
