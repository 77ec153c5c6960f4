package main

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/bench/random"
	"github.com/gopinn/gopinn/internal/estimate"
)

// These seeds are quick, and have most families and both flaws. They guard what works, and measure nothing.
func TestAQuickSampleOfRandomProblems(t *testing.T) {
	var trials []trial
	for _, seed := range []int{1, 2, 3, 4, 6, 9, 10, 13, 15, 17, 20, 22, 24, 26, 27, 28, 30, 32, 33, 37, 40, 49, 88, 129, 175, 177, 181, 195, 1130, 1215, 2028, 2063, 2181, 2241} {
		trial, err := sample{backend: "go"}.try(t.Context(), seed)
		require.NoError(t, err)
		trials = append(trials, trial)
	}
	figures, met := summary(trials)
	assert.True(t, met, "%s\n%s", figures, listOfMisses(trials))
}

func TestTheErrorOfARandomProblemIsOverItsVariation(t *testing.T) {
	p := random.New(3)
	e, err := gopinn.Parse("shifted", p.Text, "reference.u=uexact + 1e-9")
	require.NoError(t, err)
	result, err := gopinn.Run(t.Context(), e, gopinn.Options{Out: t.TempDir(), Backend: "go"})
	require.NoError(t, err)
	worst, floor, err := errorByQuadrature(p, result.Dir)
	require.NoError(t, err)
	assert.InEpsilon(t, result.NRMSE, worst, 0.02)
	assert.Equal(t, rounding, floor)
}

func TestJudgingRandomProblems(t *testing.T) {
	good := trial{error: 1e-6, estimate: 2e-6, floor: rounding}
	flawed := random.Problem{Flaw: random.Contradicted}
	for name, c := range map[string]struct {
		trial  trial
		misses string
		allows int // How many such there may be in a hundred.
	}{
		"rounding":          {trial{error: 1e-13, estimate: 1e-16, floor: rounding}, "", 99},
		"a true failure":    {trial{Problem: flawed, status: 3, message: "the conditions disagree"}, "", 0},
		"wrong":             {trial{error: 2e-2, estimate: 1e-2}, "exits 0 and is wrong", 0},
		"not a number":      {trial{error: math.NaN(), estimate: 1e-2}, "exits 0 and is wrong", 0},
		"a flaw passes":     {trial{Problem: flawed}, "exits 0 with a condition contradicted", 0},
		"unresolved":        {trial{status: 3, message: "too steep"}, "well posed and fails", 2},
		"a false blame":     {trial{status: 3, message: "add a condition"}, "it blames the conditions", 0},
		"no blame":          {trial{Problem: flawed, status: 3, message: "too steep"}, "does not blame", 0},
		"a word in passing": {trial{Problem: flawed, status: 3, message: estimate.Unresolved + " near a condition"}, "does not blame", 0},
		"a crash":           {trial{Problem: flawed, status: 1, message: "condition"}, "no verdict", 0},
		"five times low":    {trial{error: 5e-6, estimate: 1e-6}, "5 times low", 5},
		"fifty times low":   {trial{error: 5e-5, estimate: 1e-6}, "50 times low", 0},
		"far too high":      {trial{error: 1e-15, estimate: 1e-9, floor: rounding}, "times high", 5},
	} {
		met := func(n int) bool {
			_, met := summary(append(slices.Repeat([]trial{c.trial}, n), slices.Repeat([]trial{good}, 100-n)...))
			return met
		}
		assert.Contains(t, strings.Join(c.trial.misses(), "; "), c.misses, name)
		assert.Equal(t, c.misses == "", c.trial.misses() == nil, name)
		assert.True(t, met(c.allows), name)
		assert.Equal(t, c.misses == "", met(c.allows+1), name)
	}
}

func TestATargetThatMustFail(t *testing.T) {
	wall := chosen(t, "forgotten-wall")[0].Targets[0]
	const free = "the conditions do not determine the solution: the boundary near "
	assert.True(t, wall.met([]reading{{status: 3, message: free + "x = 1 has 0"}}))
	assert.False(t, wall.met([]reading{{status: 3, message: free + "x = 1e-05 has 0"}}))
	assert.False(t, wall.met([]reading{{status: 1, message: free + "x = 1 has 0"}}))
	assert.False(t, wall.met([]reading{{}}))
}
