package windows_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/windows"
)

func TestWhatCannotBeMarchedSaysWhy(t *testing.T) {
	const rod = `
accept = inf
domain = { x = [0, 1], t = [0, 1] }
equations.heat = "u_t = u_xx"
conditions.start = { at = "t = 0", equation = "u = sin(pi*x)" }
conditions.walls = { at = "boundary", equation = "u = 0" }`
	more := func(at, equation string) string {
		return "conditions.more={ at = '" + at + "', equation = '" + equation + "' }"
	}
	const neither, pair = "has a condition that holds neither at the start nor on a wall", "fields=['u', 'v']"
	for _, c := range []struct {
		why  string
		sets []string
	}{
		{"", nil},
		{"", []string{"domain={ x = [0, 1], y = [0, 1], z = [0, 1], t = [0, 1] }"}},
		{"", []string{"conditions.walls.at=boundary and t < 0.5"}},
		{"", []string{"equations.heat=u_tt = u_xx", more("t = 0", "u_t = 0")}},
		{"has no time", []string{"domain.parameters=['t']"}},
		{"has more than 3 coordinates besides time", []string{"domain.r={ ball = 1, dim = 3 }"}},
		{"is periodic in time", []string{"domain.periodic=['t']", "conditions.start=false"}},
		{"has a domain that changes with time", []string{"domain.inside=['x <= 0.5 + t/4']"}},
		{"has time, and data or unknowns", []string{"data.probes={ u = 'x', points = 4 }"}},
		{"has time, and data or unknowns", []string{"unknowns={ k = 1 }", "equations.heat=u_t = k*u_xx"}},
		{"has time and an integral", []string{"conditions.more={ equation = 'integral(u) = 1' }"}},
		{"has a field that does not depend on time", []string{"fields={ u = ['x', 't'], k = ['x'] }", "equations.heat=u_t = k*u_xx"}},
		{neither, []string{"conditions.start.at=t = 1"}},
		{neither, []string{more("t = 0.5", "u = 0")}},
		{neither, []string{more("x = t", "u = 0")}},
		{neither, []string{more("x = 0.5 and t = 0", "u = 1")}},
		{"has fewer equations than fields", []string{pair, "equations.heat=u_t = v_xx"}},
		{"has no derivative in time", []string{"equations.heat=u_xx = t", "conditions.start=false"}},
		{"has no formula for the initial value of u", []string{"conditions.start.equation=u + u^3 = x"}},
		{"has no formula for the initial value of u", []string{"conditions.start.equation=u_x = 1"}},
		{"has more initial conditions than its equations take", []string{more("t = 0", "u_tt = 0")}},
	} {
		e, err := experiments.Parse("rod", []byte(rod), "", c.sets...)
		require.NoError(t, err, c.sets)
		assert.Equal(t, c.why, windows.Unsuited(e.Problem), c.sets)
	}
	e, err := experiments.Parse("rod", []byte(rod+"\nequations.more = 'u_x = t'"), "")
	require.NoError(t, err)
	assert.Equal(t, "has more equations than fields", windows.Unsuited(e.Problem))
}
