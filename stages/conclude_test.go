package stages

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/models"
)

func TestAMarchIsConcludedWithTheBestModelOnTheWholeTime(t *testing.T) {
	p, spec := decay(t, "1", 0), models.Spec{Hidden: []int{6, 6}}
	good := train(t, p, spec, 40)
	st := &Stage{Name: "solve", Kind: Pretrain, Problem: p, Model: spec, Accept: 1e-2, Automatic: true, Final: true}
	s, err := Begin(st, nil)
	require.NoError(t, err)
	m := &s.Network.Memory
	m.Phase, m.Reach, m.Estimate, m.EstimatedAt = adapt.Marching, 0.25, 1e-12, 1e-20
	m.Best = adapt.Candidate{Model: good.Model, Sizes: good.Sizes, Score: 1e-3}
	before := s.clone()

	ended, err := Conclude(t.Context(), testbed.Open(t, "go"), st, s, "out of time", silent{})
	require.NoError(t, err)
	assert.Equal(t, good.Model.Theta(), ended.Model.Theta())
	assert.Equal(t, "out of time", ended.Outcome.Stopped)
	assert.True(t, ended.Outcome.Verdict.Passed)
	assert.Zero(t, ended.Outcome.Steps)
	assert.Equal(t, before, s, "the stage can go on as it was")
}

func TestAStageThatWasStoppedWhileBeingAbandonedIsCutShortToo(t *testing.T) {
	s := &State{Network: &NetworkState{Memory: adapt.Memory{}.Ended(adapt.End{Abandoned: true})}}
	assert.False(t, CutShort(&Stage{Accept: 0.5}, s))
	assert.True(t, CutShort(&Stage{Accept: math.Inf(1)}, s))
}
