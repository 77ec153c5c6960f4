package estimate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
)

// unit measures a field as offset + factor·value.
type unit struct{ offset, factor float64 }

// restate returns a problem on a rod whose fields, written U and V with derivatives such as U_x, are in these units.
func restate(t *testing.T, equations []string, conditions [][]string, units []unit) *pde.Problem {
	s := pde.Statement{Coordinates: testbed.Box("x:0:1")}
	var pairs []string
	for i := range equations {
		name, u := "uv"[i:i+1], units[i]
		s.Fields = append(s.Fields, pde.FieldStatement{Name: name})
		for _, d := range []string{"_xx", "_x"} {
			pairs = append(pairs, strings.ToUpper(name)+d, fmt.Sprintf("(%s%s/%g)", name, d, u.factor))
		}
		pairs = append(pairs, strings.ToUpper(name), fmt.Sprintf("((%s - (%g))/%g)", name, u.offset, u.factor))
	}
	in := strings.NewReplacer(pairs...)
	for i, e := range equations {
		s.Equations = append(s.Equations, pde.Named{Name: fmt.Sprint("equation", i), Text: in.Replace(e)})
	}
	for i, c := range conditions {
		at := slices.DeleteFunc([]string{c[0]}, func(place string) bool { return place == "" })
		s.Conditions = append(s.Conditions, pde.ConditionStatement{Name: fmt.Sprint("condition", i), At: at, Equations: []string{in.Replace(c[1])}})
	}
	return testbed.Problem(t, s)
}

func TestNoVerdictChangesWithAnOffsetOrAUnit(t *testing.T) {
	for name, c := range map[string]struct {
		equations  []string
		conditions [][]string
	}{
		"given values":  {[]string{"U_xx = U"}, [][]string{{"boundary", "U = exp(x)"}}},
		"Robin":         {[]string{"U_xx = -sin(3*x)"}, [][]string{{"x = 0", "U_x = -1"}, {"x = 1", "U_x = -0.1*U"}}},
		"radiation":     {[]string{"U_xx = -sin(3*x)"}, [][]string{{"x = 0", "U_x = 0"}, {"x = 1", "U_x = 1 - U^4"}}},
		"an equation":   {[]string{"U_xx = 4*U"}, [][]string{{"x = 0", "U_x = -1"}, {"x = 1", "U_x = 0"}}},
		"a mean":        {[]string{"U_x = cos(3*x)"}, [][]string{{"", "integral(U) = 2"}}},
		"another field": {[]string{"U_xx = U - V", "V_xx = V - U"}, [][]string{{"boundary", "U = x"}, {"boundary", "V_x = 1"}}},
		"a constant":    {[]string{"U_xx = U"}, [][]string{{"boundary", "U = 0"}}},
	} {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 2))
			for _, steps := range []int{1, 60} {
				m, plain := trained(t, restate(t, c.equations, c.conditions, []unit{{0, 1}, {0, 1}}), models.Spec{Hidden: []int{5, 5}}, steps)
				criteria := Criteria{Accept: 1e-3}
				want, err := plain.Assess(m, true)
				require.NoError(t, err)

				units := make([]unit, len(c.equations))
				for i := range units {
					// The offset is negative, so that absolute zero lies below zero as it does on every scale.
					factor := math.Pow(10, 12*rng.Float64()-6)
					units[i] = unit{-factor * math.Pow(10, 1+2*rng.Float64()), factor}
				}
				p := restate(t, c.equations, c.conditions, units)
				sizes := scales.Fields(p, nil)
				for i, size := range sizes {
					was, u := plain.sizes[i], units[i]
					require.InDelta(t, u.offset+u.factor*was.Shift, size.Shift, 1e-9*u.factor)
					if name != "a constant" { // That has no size but an arbitrary one.
						require.InEpsilon(t, u.factor*was.Scale, size.Scale, 1e-8)
					}
				}
				copy(m.Networks[0].Outputs, sizes)
				got, err := New(plain.backend, discretise.NewSampler(p), sizes, plain.seed).Assess(m, true)
				require.NoError(t, err)
				assert.InEpsilon(t, max(want.Error, 1e-7), max(got.Error, 1e-7), 0.01) // The offsets cost some digits.
				assert.InEpsilon(t, want.Mode.Sensitivity, got.Mode.Sensitivity, 0.1)  // Rounding has a part in the weakest directions.
				assert.InDelta(t, want.Unmet, got.Unmet, 1e-6)
				assert.Equal(t, steps > 1, Decide(want.Measurements, criteria).Passed)
				assert.Equal(t, steps > 1, Decide(got.Measurements, criteria).Passed)
			}
		})
	}
}
