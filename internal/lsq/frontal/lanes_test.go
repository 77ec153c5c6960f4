package frontal

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/internal/testbed/draw"
)

func TestEachLaneIsFittedAsItWouldBeAlone(t *testing.T) {
	b := testbed.Open(t, "go")
	for name, c := range map[string]struct {
		layout
		shared bool
	}{
		"one element":                  {layout: layout{elements: 1, own: 40}},
		"elements that share nothing":  {layout: layout{elements: 5, own: 3}},
		"elements with no own columns": {layout: layout{elements: 6, pairs: 5, border: 2}},
		"all at once":                  {layout: layout{elements: 14, own: 7, pairs: 25, crowds: 3, border: 2, scattered: 4}},
		"on several cores":             {layout{elements: 5, own: 90, pairs: 24, crowds: 2, border: 1}, true},
	} {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(6, 6))
			m := c.draw(rng)
			factor := NewPlan(m).Factor(b, m, nil)
			l, x := factor.Lanes(), draw.Normal(rng, m.Columns*lanes.Width)
			require.Equal(t, c.shared, l.shared)
			var r []float64
			for range 2 { // Nothing is left over from the first use.
				r = draw.Normal(rng, m.Rows*lanes.Width)
				l.Fit(x, r)
				for j := range lanes.Width {
					assert.Less(t, apart(factor.Solve(m.Pull(lanes.One(r, j))), lanes.One(x, j)), 1e-12, "lane %d", j)
				}
			}
			floats.Scale(-1, r)
			assert.Less(t, apart(bySVD(t, m, lanes.One(r, 3)), lanes.One(x, 3)), 1e-10)
		})
	}
}
