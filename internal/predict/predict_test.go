package predict_test

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

func TestPredict(t *testing.T) {
	s, err := gopinn.Open(runtest.Finish(t, runtest.Heat(t, ""), t.TempDir()).Dir)
	require.NoError(t, err)
	predict := func(t *testing.T, q gopinn.Query) *gopinn.Prediction {
		p, err := s.Predict(q)
		require.NoError(t, err)
		return p
	}

	t.Run("outside a stage's domain is NaN", func(t *testing.T) {
		points := map[string][]float64{"x": {0.5, 0.5, 1 + 1e-12, 1.001}, "t": {0.25, 0.75, 0, 0}}
		for stage, outside := range map[string][]bool{"": {false, false, false, true}, "early": {false, true, false, true}} {
			p := predict(t, gopinn.Query{Points: points, Stage: stage})
			count := 0
			for i, u := range p.Column("u") {
				if assert.Equal(t, outside[i], math.IsNaN(u)); outside[i] {
					count++
				}
			}
			assert.Equal(t, count, p.Outside)
			assert.Contains(t, p.Warnings[0], strconv.Itoa(count)+" of 4 points")
		}
	})
	t.Run("expressions", func(t *testing.T) {
		const h = 1e-5
		p := predict(t, gopinn.Query{Points: map[string][]float64{"x": {0.3, 0.3 - h, 0.3 + h}, "t": {0.5, 0.5, 0.5}},
			Expressions: []string{"u_x", "u", "k*x"}})
		assert.Equal(t, []string{"x", "t", "u", "u_x", "k*x"}, p.Names)
		assert.InDelta(t, (p.Column("u")[2]-p.Column("u")[1])/(2*h), p.Column("u_x")[0], 1e-8)
		assert.InDelta(t, 0.03, p.Column("k*x")[0], 1e-15)
	})
	t.Run("grids", func(t *testing.T) {
		p := predict(t, gopinn.Query{Grid: "t=0.5:1:2, x=3"})
		assert.Equal(t, []int{3, 2}, p.Shape)
		assert.Equal(t, [][]float64{{-1, -1, 0, 0, 1, 1}, {0.5, 1, 0.5, 1, 0.5, 1}}, p.Columns[:p.Axes])
		many := predict(t, gopinn.Query{Grid: "x=100001,t=@1"}).Column("u")
		assert.InDelta(t, p.Column("u")[5], many[100000], 1e-14)
	})
	t.Run("CSV reads back exactly", func(t *testing.T) {
		p := predict(t, gopinn.Query{Grid: "x=7,t=4", Expressions: []string{"-u", "max(u, 0)"}})
		var text strings.Builder
		require.NoError(t, p.WriteCSV(&text))
		lines := strings.Split(text.String(), "\n")
		assert.Equal(t, `x,t,u,(-u),"max(u, 0)"`, lines[0])
		u, err := strconv.ParseFloat(strings.Split(lines[6], ",")[2], 64)
		require.NoError(t, err)
		assert.Equal(t, p.Column("u")[5], u)
		assert.Equal(t, p.Columns[:3], predict(t, gopinn.Query{File: runtest.Write(t, text.String(), t.TempDir(), "points.csv")}).Columns)
	})
	t.Run("bad input", func(t *testing.T) {
		gap := runtest.Write(t, "x,t\n0,0\n0.5,\n", t.TempDir(), "gap.csv")
		for words, q := range map[string]gopinn.Query{
			"--at FILE":           {},
			"either":              {File: gap, Grid: "x=3,t=3"},
			"line 3":              {File: gap},
			"no such file":        {File: gap + "x"},
			"t is missing":        {Grid: "x=3"},
			"twice":               {Grid: "x=3,x=4"},
			"not a coordinate":    {Grid: "x=3,y=3"},
			"t=@VALUE":            {Grid: "x=3,t=1"},
			"limit":               {Grid: "x=4000000000,t=4000000000"},
			"did you mean":        {Grid: "x=3,t=3", Stage: "erly"},
			"u_y":                 {Grid: "x=3,t=3", Expressions: []string{"u_y"}},
			"u_n":                 {Grid: "x=3,t=3", Expressions: []string{"u_n"}},
			"no values of t":      {Points: map[string][]float64{"x": {0}}},
			"1 values of x and 2": {Points: map[string][]float64{"x": {0}, "t": {0, 1}}},
			"value 0 of t is NaN": {Points: map[string][]float64{"x": {0}, "t": {math.NaN()}}},
		} {
			_, err := s.Predict(q)
			runtest.RequireStatus(t, 2, err, words)
		}
		_, err := gopinn.Open(t.TempDir())
		runtest.RequireStatus(t, 2, err, "not a run directory")
	})
	t.Run("the answer needs no checkpoints", func(t *testing.T) {
		require.NoError(t, os.RemoveAll(filepath.Join(s.Dir, "checkpoints")))
		assert.Empty(t, predict(t, gopinn.Query{Grid: "x=8,t=3"}).Warnings)
	})
}

func TestPredictWarnsOfWhatCannotBeTrusted(t *testing.T) {
	dir := t.TempDir()
	warnings := func(stage string) (string, error) {
		s, err := gopinn.Open(dir)
		require.NoError(t, err)
		p, err := s.Predict(gopinn.Query{Grid: "x=3,t=@0", Stage: stage})
		if err != nil {
			return "", err
		}
		return strings.Join(p.Warnings, "\n"), nil
	}
	e := runtest.Heat(t, "", "accept=1e-12")
	runtest.InterruptAt(t, e, gopinn.Options{Out: dir}, "whole", 5)
	text, err := warnings("")
	require.NoError(t, err)
	assert.Contains(t, text, "stage whole's after 5 steps")
	_, err = warnings("polish")
	runtest.RequireStatus(t, 1, err, "no model for stage polish")

	runtest.RequireStatus(t, 3, runtest.Attempt(t, e, gopinn.Options{Out: dir}, nil).Outcome)
	text, err = warnings("")
	require.NoError(t, err)
	assert.Contains(t, text, "fails its verdict")
}

func BenchmarkPredict(b *testing.B) {
	e, err := gopinn.Load("../../testdata/heat.toml", "model.hidden=[16, 16, 16]")
	require.NoError(b, err)
	result, err := gopinn.Run(b.Context(), e, gopinn.Options{Backend: "go", Out: b.TempDir()})
	require.NoError(b, err)
	s, err := gopinn.Open(result.Dir)
	require.NoError(b, err)
	for b.Loop() {
		_, err := s.Predict(gopinn.Query{Grid: "x=1000,t=1000"})
		require.NoError(b, err)
	}
}

func TestBandsAreColumns(t *testing.T) {
	s, err := gopinn.Open(runtest.Finish(t, runtest.Heat(t, "\n[define]\nw = '2*u'\nw_se = 'u'"), t.TempDir()).Dir)
	require.NoError(t, err)
	for _, stage := range []string{"", "early"} { // The second has no verdict.
		q := gopinn.Query{Grid: "x=0.5:1.5:2,t=@0.25", Stage: stage, Expressions: []string{"u_x"}}
		plain, err := s.Predict(q)
		require.NoError(t, err)
		q.Bands = true
		p, err := s.Predict(q)
		require.NoError(t, err)
		assert.Equal(t, []string{"x", "t", "u", "u_x", "u_se", "u_x_se"}, p.Names)
		assert.Equal(t, plain.Column("u_x")[0], p.Column("u_x")[0])
		assert.Positive(t, p.Column("u_se")[0])
		assert.True(t, math.IsNaN(p.Column("u_se")[1]), "outside the domain")
		for _, write := range []func(io.Writer) error{p.WriteCSV, p.WriteNPZ, p.WriteVTK} {
			var file strings.Builder
			require.NoError(t, write(&file))
			assert.Contains(t, file.String(), "u_x_se")
		}
	}
	_, err = s.Predict(gopinn.Query{Grid: "x=3,t=3", Bands: true, Expressions: []string{"w", "w_se"}})
	runtest.RequireStatus(t, 2, err, "w_se", "another column")
}
