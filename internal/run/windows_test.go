package run_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

const warmingRod = `
domain = { x = [0, 1], t = [0, 1] }
equations.heat = "u_t = u_xx"
conditions.start = { at = "t = 0", equation = "u = x^2" }
conditions.walls = { at = "boundary", equation = "u = x^2 + 2*t" }
reference.u = "x^2 + 2*t"
`

func TestWindowsAreScoredAndPredict(t *testing.T) {
	done := runtest.Projected(t, warmingRod, []float64{0, 0.25, 0.5, 1}, "x^2 + 2*t")
	assert.Less(t, done.NRMSE, 1e-13)
	assert.Zero(t, done.NotReached)
	assert.Equal(t, "patches in 3 windows: at most 2 in each, of degree 2", done.Stages[0].Describe())

	moved := runtest.Copy(t, done.Dir)
	require.NoError(t, os.RemoveAll(filepath.Join(moved, "checkpoints")))
	s, err := gopinn.Open(moved)
	require.NoError(t, err)
	p, err := s.Predict(gopinn.Query{Grid: "x=@0.5,t=3", Expressions: []string{"u_t"}})
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{0.25, 1.25, 2.25, 2, 2, 2}, append(p.Column("u"), p.Column("u_t")...), 1e-11)
	assert.Zero(t, p.Outside+p.NotReached)

	file := s.Result.Stages[0].Evolution.File
	runtest.Write(t, "short", moved, file)
	s, err = gopinn.Open(moved)
	require.NoError(t, err)
	_, err = s.Predict(gopinn.Query{Grid: "x=2,t=2"})
	runtest.RequireStatus(t, 1, err, file+" is damaged")
}

func TestWindowsThatEndEarlySaySo(t *testing.T) {
	// What is missing is tiny beside the rest.
	const decay = `
domain.t = [0, 1]
equations.decay = "u_t = -20*u"
conditions.start = { at = "t = 0", equation = "u = 1" }
reference.u = "exp(-20*t)"
`
	done := runtest.Projected(t, decay, []float64{0, 0.125, 0.25, 0.5, 0.75}, "exp(-20*t)")
	read, err := gopinn.ReadResult(done.Dir)
	require.NoError(t, err)
	assert.InDelta(t, 5000, read.NotReached, 50)
	assert.InDelta(t, math.Sqrt(0.25), read.RelL2, 0.01)
	assert.Greater(t, read.NRMSE, 0.5)
	assert.InDelta(t, 0, read.RelL2Reached, 1e-5)
	assert.Equal(t, "patches in 4 windows up to t = 0.75", read.Stages[0].Describe())

	s, err := gopinn.Open(done.Dir)
	require.NoError(t, err)
	p, err := s.Predict(gopinn.Query{Points: map[string][]float64{"t": {0.75, 0.8, 2}}})
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{0, math.NaN(), math.NaN()}, p.Column("u"), 1e-5)
	assert.Equal(t, []int{1, 1}, []int{p.Outside, p.NotReached})
	assert.Contains(t, p.Warnings, "there is no solution past t = 0.75: 1 of 3 points get NaN")

	none := runtest.Projected(t, decay, nil, "0")
	assert.InDelta(t, 1, none.RelL2, 1e-12)
	assert.Equal(t, &gopinn.Evolution{Coordinate: "t", Until: 1}, none.Stages[0].Evolution)
}

func TestASecondOpinionMissesWhatWasNotReached(t *testing.T) {
	whole, err := gopinn.Verify(t.Context(), runtest.Projected(t, warmingRod, []float64{0, 1}, "x^2 + 2*t").Dir, gopinn.Options{Backend: "go"})
	require.NoError(t, err)
	assert.Less(t, whole.Difference.RelL2, 1e-4)
	half, err := gopinn.Verify(t.Context(), runtest.Projected(t, warmingRod, []float64{0, 0.5}, "x^2 + 2*t").Dir, gopinn.Options{Backend: "go"})
	require.NoError(t, err)
	assert.InDelta(t, math.Sqrt(0.5), half.Difference.RelL2, 0.01)
}

func TestWindowsTeachANetworkWhereTheyReach(t *testing.T) {
	source := runtest.Projected(t, warmingRod, []float64{0, 0.25, 0.5}, "x^2 + 2*t").Dir
	e := runtest.Parse(t, warmingRod+fmt.Sprintf(`
[[stages]]
name = "taught"
kind = "adapt"
from = %q
optimizer = [{ method = "lm", steps = 20 }]`, source), "accept=inf", "model={hidden = [6]}")
	dir := t.TempDir()
	runtest.InterruptAt(t, e, gopinn.Options{Out: dir}, "taught", 2)
	require.NoError(t, os.RemoveAll(source))
	done := runtest.Finish(t, e, dir)
	assert.Contains(t, done.Notes, "using this run's copy")
	assert.Less(t, done.RelL2, 0.02)
}
