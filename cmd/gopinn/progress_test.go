package main

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gopinn/gopinn"
)

func play(s *screen) string {
	var out strings.Builder
	s.out = &out
	for _, stage := range []string{"a", "b"} {
		for step := 1; step <= 50; step++ {
			s.progress(gopinn.Progress{Stage: stage, Step: step, Loss: 1, HeldOut: 2, RelL2: math.NaN(), Unknowns: map[string]float64{"k": 3}})
		}
		s.note("done with " + stage)
	}
	s.close()
	return out.String()
}

func TestPipeGetsFewLines(t *testing.T) {
	lines := strings.Split(strings.TrimSpace(play(&screen{})), "\n")
	assert.Len(t, lines, 6, "each stage's first step, its note and its last step")
	assert.Equal(t, "b  0.0 s  step 50  loss 1.00e+00  held-out 2.00e+00  k 3", lines[5])
}

func TestTerminalKeepsOneLineAStage(t *testing.T) {
	var left []string
	for line := range strings.Lines(play(&screen{width: func() int { return 20 }})) {
		drafts := strings.Split(line, eraseLine)
		for _, draft := range drafts[:len(drafts)-1] {
			assert.Less(t, len(draft), 20)
		}
		left = append(left, drafts[len(drafts)-1])
	}
	assert.Regexp(t, `^done with a\na .*step 50.*\ndone with b\nb .*step 50.*\n$`, strings.Join(left, ""))
}

func TestUnknownIsShownToItsError(t *testing.T) {
	r := &gopinn.Result{Unknowns: map[string]float64{"a": 1.0034567, "b": 250, "c": 7}}
	r.StandardErrors, r.Undetermined = map[string]float64{"a": 0.0042, "b": 31, "c": math.Inf(1)}, []string{"c"}
	assert.Equal(t, "1.0035 ± 4.2e-03", unknown(r, "a"))
	assert.Equal(t, "250 ± 3.1e+01", unknown(r, "b"))
	assert.Contains(t, unknown(r, "c"), "not determined")
}

func TestAMarchShowsTheTimeReachedAndTheTimeLeft(t *testing.T) {
	p := gopinn.Progress{Stage: "a", Step: 7, Loss: 1, HeldOut: math.NaN(), RelL2: 0.5, Coordinate: "t", Reached: 0.42, Until: 1}
	for left, want := range map[float64]string{math.NaN(): "", 2.2: "3 s left  ", 600: "10 min left  ", 9000: "2.5 h left  "} {
		p.SecondsLeft = left
		assert.Equal(t, "a  0.0 s  t = 0.42 of 1  "+want+"step 7  loss 1.00e+00", progressLine(p))
	}
	p.Reached = 1
	assert.Equal(t, "a  0.0 s  t = 1 of 1  step 7  loss 1.00e+00  rel L2 5.0e-01", progressLine(p))
}
