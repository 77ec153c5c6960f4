package estimate

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDecide(t *testing.T) {
	inf := math.Inf(1)
	free := Mode{Sensitivity: 1e5, Free: true, Field: "p", Point: "x = 1"}
	for name, c := range map[string]struct {
		measured Measurements
		accept   float64
		fault    string // How it begins; empty for a pass.
		shown    float64
	}{
		"accurate":              {Measurements{Error: 1e-6, Unmet: 1e-4}, 1e-2, "", 1e-6},
		"just accepted":         {Measurements{Error: 1e-2}, 1e-2, "", 1e-2},
		"inaccurate":            {Measurements{Error: 0.02}, 1e-2, Unresolved + ": the estimated error is 2.0e-02, above the 1.0e-02 accepted", 0.02},
		"not finite":            {Measurements{Error: inf, Residual: inf, WorstTerm: "heat"}, inf, `"heat" or its derivative is not finite`, inf},
		"anything accepted":     {Measurements{Error: 7, Unmet: 1, Mode: free}, inf, "", 7},
		"a contradiction":       {Measurements{Error: 1e-5, Unmet: 0.3, Settled: true}, 1e-2, "the equations and conditions are not met together, and miss by 3.0e-01", 0.3},
		"unmet by a network":    {Measurements{Error: 1e-5, Unmet: 0.3}, 1e-2, Unresolved, 0.3},
		"ended early":           {Measurements{Error: 1e-5, Ended: "u blows up", Advice: "Stop."}, 1e-2, "u blows up", 1e-5},
		"a little unmet":        {Measurements{Error: 1e-5, Unmet: 4e-3}, 1e-2, "", 4e-3},
		"too much unmet":        {Measurements{Error: 1e-5, Unmet: 4e-3}, 1e-3, Unresolved + ": the estimated error is 4.0e-03", 4e-3},
		"a missing condition":   {Measurements{Error: 1e-5, Mode: free}, 1e-2, "the conditions do not determine the solution: a residual moves p by 1e+05", 1e-5},
		"free, and well fitted": {Measurements{Error: 3, Residual: 1e-8, Mode: free}, 1e-2, "the conditions do not determine", 3},
		"free, and ill fitted":  {Measurements{Error: 3, Residual: 0.1, Mode: free}, 1e-2, Unresolved + ": the estimated error is 3.0e+00", 3},
		"far too sensitive":     {Measurements{Mode: Mode{Sensitivity: 1e8}}, 1e-2, "the conditions do not determine", 0},
		"growth, followed":      {Measurements{Error: 1e-3, Unmet: 1e-6, Mode: Mode{Sensitivity: 1e8, Bounded: true}}, 1e-2, "", 1e-3},
		"sensitive":             {Measurements{Unmet: 1e-9, Mode: Mode{Sensitivity: 1e5}}, 1e-2, "", 0},
		"sensitive, and unmet":  {Measurements{Unmet: 1e-6, Mode: Mode{Sensitivity: 1e5}}, 1e-2, Unresolved + ": a residual moves", 0},
		"unresolved":            {Measurements{Unmet: 1e-7, Mode: Mode{Unresolved: true}}, 1e-2, "", 0},
		"unresolved, and unmet": {Measurements{Unmet: 1e-5, Mode: Mode{Unresolved: true}}, 1e-2, Unresolved + ": the network is too steep", 0},
		"free unknowns": {
			Measurements{Unknowns: []Unknown{{Name: "a", StandardError: inf}, {Name: "b", StandardError: 1}, {Name: "c", StandardError: inf}}},
			1e-2, "the data cannot determine a or c", 0,
		},
	} {
		v := Decide(c.measured, Criteria{Accept: c.accept, Advice: "Try harder."})
		assert.Equal(t, c.fault == "", v.Passed, name)
		assert.Equal(t, c.fault == "", v.Advice == "", name)
		assert.True(t, strings.HasPrefix(v.Fault, c.fault), "%s: %s", name, v.Fault)
		assert.Equal(t, c.shown, v.EstimatedError, name)
	}
}

func TestAnUnknownOnItsBoundIsNamedOnlyInAFailure(t *testing.T) {
	m := Measurements{Error: 0.1, Unknowns: []Unknown{{Name: "k", Value: 2, StandardError: 0.5, OnBound: true}}}
	v := Decide(m, Criteria{Accept: 1e-2, Advice: "Try harder."})
	assert.Equal(t, "k rests on its bound, 2: widen that. Try harder.", v.Advice)
	assert.Equal(t, map[string]float64{"k": 0.5}, v.StandardErrors)
	assert.Empty(t, Decide(m, Criteria{Accept: 1}).Advice)
}

func TestAToleranceIsMissedByTheFigureThatIsShown(t *testing.T) {
	for _, c := range []struct {
		measured  Measurements
		tolerance float64
		missed    bool
	}{
		{Measurements{Error: 5e-3}, 0, false},
		{Measurements{Error: 2e-3}, 2e-3, false},
		{Measurements{Error: 5e-3}, 2e-3, true},
		{Measurements{Error: 1e-5, Unmet: 4e-3}, 2e-3, true},
	} {
		v := Decide(c.measured, Criteria{Accept: 1e-2, Tolerance: c.tolerance})
		assert.True(t, v.Passed)
		assert.Equal(t, c.missed, v.MissedTolerance(), "%+v", c)
	}
}
