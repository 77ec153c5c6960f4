package windows

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gopinn/gopinn/pde"
)

// stopsOf returns those of a problem with this source.
func stopsOf(t *testing.T, source string, conditions ...string) *stops {
	s := stated("u_t = u_xx + "+source, "v_t = u", append(conditions, "t = 1: u = 0", "t = 1: v = 0")...)
	s.Tables = []pde.TableStatement{{Name: "q", X: []float64{0, 2, 5, 5, 9, 30}, Y: []float64{0, 1, 3, -1, 2, 0}}}
	found, _ := newStops(suited(t, s))
	return found
}

// listed returns all the stops, if the search for each begins by looking so far ahead.
func listed(s *stops, reach float64) (all []float64) {
	for time := s.span.Low; time < s.span.High; all = append(all, time) {
		time = s.after(time, reach)
	}
	return all
}

func TestWindowsStopWhereAFormulaOfTimeSwitches(t *testing.T) {
	for _, c := range []struct {
		source     string
		conditions []string
		want       []float64
	}{
		{"sin(t)", nil, []float64{11}},
		{"if(x < 0.5, t, 0) + abs(u)", nil, []float64{11}},
		{"if(t < 1 or t > 11, 1, 0)", nil, []float64{11}},
		{"if(3 < t < 4.5, x, 0)", nil, []float64{3, 4.5, 11}},
		{"abs(t - 4) + max(t^2, 50) + if(t > 4, u, 0)", nil, []float64{4, math.Sqrt(50), 11}},
		{"sign(sin(t))", nil, []float64{math.Pi, 2 * math.Pi, 3 * math.Pi, 11}},
		{"q(t)", nil, []float64{2, 5, 9, 11}},
		{"q(2*t + 1) + q(x)", nil, []float64{2, 4, 11}},
		{"0", []string{"x = 0 and t < 3: u = 0", "x = 0 and t >= 3: u_x = 0", "x = 1: u = min(t, 7)"}, []float64{3, 7, 11}},
	} {
		s := stopsOf(t, c.source, c.conditions...)
		for _, reach := range []float64{1e-6, 0.7, 100} {
			got := listed(s, reach)
			if assert.Len(t, got, len(c.want), "%s, looking %g ahead", c.source, reach) {
				assert.InDeltaSlice(t, c.want, got, 1e-14, c.source)
			}
		}
	}
}

func TestWindowsStopAroundANarrowPulse(t *testing.T) {
	assert.Subset(t, listed(stopsOf(t, "if(2 < t < 2.000001, x, 0)"), 1), []float64{2, 2.000001})

	const middle, halfWidth = 6.283, 1e-4
	got := listed(stopsOf(t, "exp(-((t - 6.283)/1e-4)^2)"), 1)
	i, _ := slices.BinarySearch(got, middle)
	if assert.Positive(t, i, got) {
		assert.Less(t, got[i]-got[i-1], 30*halfWidth, got)
	}
}
