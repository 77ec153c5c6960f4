package main

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/pde"
)

func chosen(t *testing.T, words ...string) []group {
	t.Helper()
	groups, err := readGroups("../..")
	require.NoError(t, err)
	groups, err = choose(groups, words)
	require.NoError(t, err)
	return groups
}

func TestEveryTargetNamesWhatItsExperimentHas(t *testing.T) {
	rows, _, err := plan(chosen(t, "main", "da", "coverage", "svd", "examples", "smooth", "waves", "steady", "engineering", "failing", "verdict"), options{seeds: 1})
	require.NoError(t, err)
	for _, r := range rows {
		e := r.runs[0].experiment
		require.GreaterOrEqual(t, r.stage(e), 0, r.Name)
		stage := e.Stages[r.stage(e)]
		assert.True(t, stage.Final, r.Name)
		assert.True(t, r.MayFail || r.FailsWith != nil || r.Measure == estimatedError || r.output != "" || r.Modes != nil || stage.Reference != nil, r.Name)
		assert.Contains(t, []measure{relativeError, worstField, estimatedError, estimateOffBy, standardError, standardErrorsOff, errorsOff}, r.Measure, r.Name)
		assert.True(t, r.output == "" || slices.ContainsFunc(stage.Problem.Outputs, func(o pde.Output) bool { return o.Name == r.output }), r.Name)
		if r.Unknown != "" {
			assert.Contains(t, stage.Reference.Unknowns, r.Unknown, r.Name)
		}
	}
	assert.Len(t, chosen(t, "steady")[0].Targets, 9)
	assert.Len(t, chosen(t, "published")[0].Targets, 8)
}

func TestChoosing(t *testing.T) {
	for words, want := range map[string][2]int{
		"main":                      {4, 10},
		"fw-inverse-noisy":          {3, 3},
		"fw-inverse-noisy coverage": {4, 20},
		"one-end fw-family":         {4, 4},
	} {
		rows, runs, err := plan(chosen(t, strings.Fields(words)...), options{})
		require.NoError(t, err)
		assert.Equal(t, want, [2]int{len(rows), len(runs)}, "the rows and runs of %s", words)
	}
	rows, runs, err := plan(chosen(t, "main"), options{backend: "go", seeds: 2})
	require.NoError(t, err)
	assert.Equal(t, [2]int{2, 2}, [2]int{len(rows), len(runs)})

	_, err = choose(chosen(t), []string{"fw-shrot"})
	assert.ErrorContains(t, err, "fw-short")
}

func TestMeetingATarget(t *testing.T) {
	good, bad, unscored, failed := reading{value: 0.5}, reading{value: 2}, reading{value: math.NaN()}, reading{value: 2, status: 3}
	draws := func(n int) []reading {
		return append(slices.Repeat([]reading{good}, n), slices.Repeat([]reading{bad}, 20-n)...)
	}
	for name, c := range map[string]struct {
		target   target
		readings []reading
		met      bool
	}{
		"a good median":           {target{}, []reading{good, bad, good}, true},
		"a bad median":            {target{}, []reading{good, bad, bad}, false},
		"every seed":              {target{Share: 1}, []reading{good, bad, good}, false},
		"17 of 20":                {target{Share: 0.85}, draws(17), true},
		"16 of 20":                {target{Share: 0.85}, draws(16), false},
		"one seed exits 3":        {target{}, []reading{good, good, failed}, false},
		"it may fail, and does":   {target{MayFail: true}, []reading{failed}, true},
		"it passes, unchecked":    {target{MayFail: true}, []reading{unscored}, false},
		"it may fail, not refuse": {target{MayFail: true}, []reading{{status: 2}}, false},
	} {
		c.target.AtMost = 1
		assert.Equal(t, c.met, c.target.met(c.readings), name)
	}
}

func TestAMissOrAWrongVerdictFails(t *testing.T) {
	o := options{jobs: 2, backend: "go", out: t.TempDir()}
	table := func(goal target) (string, error) {
		goal.Name, goal.File, goal.Seeds = "decay", "../../testdata/decay.toml", 2
		var text strings.Builder
		err := verify(t.Context(), []group{{Title: "Decay", Targets: []target{goal}}}, o, &text)
		return text.String(), err
	}
	text, err := table(target{Unknown: "k", AtMost: 1e-3})
	require.NoError(t, err, text)
	assert.Contains(t, text, "| 0 | 1e-03 | ok |")

	slow := target{Unknown: "k", AtMost: 1e-3, Seconds: 1e-9}
	_, err = table(slow)
	assert.NoError(t, err, "times are not checked while runs share the cores")
	o.jobs = 1
	text, err = table(slow)
	assert.Error(t, err)
	assert.Contains(t, text, "| 1e-03 in 1e-09 s | SLOW |")
	slow.Seconds = math.Inf(1)
	_, err = table(slow)
	assert.NoError(t, err)

	text, err = table(target{AtMost: 1e-20})
	assert.Equal(t, 1, gopinn.ExitStatus(err))
	assert.Contains(t, text, "MISS")

	text, err = table(target{AtMost: 10, Set: []string{"reference.u=2"}})
	assert.Error(t, err)
	assert.Contains(t, text, "WRONG VERDICT: decay/go-1")
}

func TestTheWorstFieldAboveALevel(t *testing.T) {
	// The solution is T = 300 + t, u = 300 + 2t and w = t. The reference has T wrong by a fifth of its rise, and no w.
	e, err := gopinn.Parse("rise", `
		tolerance = 1e-5
		fields = ["T", "u", "w"]
		domain.t = [0, 1]
		equations = { T = "T_t = 1", u = "u_t = 2", w = "w_t = 1" }
		conditions.start = { at = "t = 0", equation = ["T = 300", "u = 300", "w = 0"] }
		reference = { T = "300 + 1.25*t", u = "300 + 2*t" }`)
	require.NoError(t, err)
	r := &run{experiment: e}
	r.result, r.err = gopinn.Run(t.Context(), e, gopinn.Options{Out: t.TempDir(), Backend: "go"})
	require.NoError(t, r.err)
	assert.InEpsilon(t, 0.2, target{Measure: worstField, Level: 300}.read(r).value, 0.01)
	assert.InEpsilon(t, 0.25/math.Sqrt(3)/300.6, target{Measure: worstField}.read(r).value, 0.02)
	assert.Less(t, target{Measure: worstField, Level: 300, Fields: []string{"u"}}.read(r).value, 1e-3)
	assert.Len(t, auditOf([]*run{r}).faults, 1, "a level does not hide a pass that the reference contradicts")
}

func TestNoiseExcusesOnlyTheErrorThatItCauses(t *testing.T) {
	for reference, faults := range map[string]int{"exp(-t)": 0, "1.5*exp(-t)": 1} {
		e, err := gopinn.Parse("noisy", `
			domain.t = [0, 1]
			unknowns.k = { start = 2 }
			equations.decay = "u_t = -k*u"
			data.gauge = { u = "exp(-t)", points = 30, noise = 0.1 }
			reference.k = 1`, "reference.u="+reference)
		require.NoError(t, err)
		r := &run{experiment: e}
		r.result, r.err = gopinn.Run(t.Context(), e, gopinn.Options{Out: t.TempDir(), Backend: "go"})
		require.NoError(t, r.err)
		require.True(t, noisy(r.result.Stages[0]) && r.result.NRMSE > wrong, r.result.NRMSE)
		assert.Len(t, auditOf([]*run{r}).faults, faults, reference)
	}
}
