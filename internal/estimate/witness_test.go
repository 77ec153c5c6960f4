package estimate

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAWitnessCorrectsANetworksVerdict(t *testing.T) {
	blind := Measurements{Error: 1e-8, Residual: 1e-8, WorstTerm: "e", WorstPoint: "x = 0"}
	suspicious, unmet, wild := blind, blind, blind
	suspicious.Mode, unmet.Unmet, wild.Residual = Mode{Free: true, Sensitivity: 1e6}, 0.1, math.Inf(1)
	sound := Measurements{Error: 1e-5, Settled: true, Mode: Mode{Bounded: true}}
	lacking := Mode{Free: true, Wall: "the side x = 1 has 0 of the 1 conditions"}
	for name, c := range map[string]struct {
		network Measurements
		witness Witness
		fault   string
		error   float64
	}{
		"they agree":                   {blind, Witness{Measurements: sound, Apart: 1e-5}, "", 1e-8},
		"they differ":                  {blind, Witness{Measurements: sound, Apart: 0.7, Where: "u is off"}, "could not resolve the solution: the estimated error is 7.0e-01, above the 1.0e-02 accepted; u is off", 0.7},
		"the witness is too coarse":    {blind, Witness{Measurements: Measurements{Error: 0.3}, Apart: 0.7}, "", 1e-8},
		"it clears the conditions":     {suspicious, Witness{Measurements: sound, Apart: 1e-5}, "", 1e-8},
		"a coarse one does not":        {suspicious, Witness{Measurements: Measurements{Error: 0.3}}, "do not determine", 1e-8},
		"it finds a missing condition": {blind, Witness{Measurements: Measurements{Mode: lacking}}, "the side x = 1", 1e-8},
		"it finds a contradiction":     {unmet, Witness{Measurements: Measurements{Error: 1e-6, Unmet: 0.2, Settled: true}}, "not met together", 0.2},
		"the network alone is unmet":   {unmet, Witness{Measurements: sound, Apart: 0.5}, "could not resolve", 1e-8},
		"it finds a blow-up":           {blind, Witness{Measurements: Measurements{Ended: "u blows up at t = 1", Impassable: true}}, "blows up", 1e-8},
		"it runs out of time":          {blind, Witness{Measurements: Measurements{Ended: "it has reached only t = 1"}}, "", 1e-8},
		"the network is not finite":    {wild, Witness{Measurements: sound}, "not finite", 1e-8},
	} {
		v := Decide(c.network.Witnessed(c.witness), Criteria{Accept: 1e-2})
		assert.Equal(t, c.fault == "", v.Passed, name)
		assert.Contains(t, v.Fault, c.fault, name)
		if c.fault != "could not resolve" {
			assert.InEpsilon(t, c.error, v.EstimatedError, 1e-9, name)
		}
	}
}
