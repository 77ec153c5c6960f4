package expr_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gopinn/gopinn/pde/expr"
)

func TestABoxTreeFindsWhatAFullSearchDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, size := range []struct{ axes, boxes int }{{1, 1}, {1, 20}, {2, 2}, {2, 90}, {3, 200}} {
		draw := func() (b expr.Box) { // Whole numbers, so that many boxes only touch.
			for range size.axes {
				low := float64(rng.IntN(12))
				b = append(b, expr.Span{Low: low, High: low + float64(rng.IntN(4))})
			}
			return b
		}
		gap := func(a, b expr.Box) (sum float64) {
			for axis := range a {
				sum += max(0, a[axis].Low-b[axis].High, b[axis].Low-a[axis].High)
			}
			return sum
		}
		var boxes []expr.Box
		for range size.boxes {
			boxes = append(boxes, draw())
		}
		tree := expr.NewBoxTree(boxes)
		for range 50 {
			probe, least := draw(), math.Inf(1)
			var point expr.Box
			for _, x := range probe.Centre() {
				point = append(point, expr.Span{Low: x, High: x})
			}
			var want, found []int
			for i, b := range boxes {
				if gap(b, probe) == 0 {
					want = append(want, i)
				}
				if i%3 == 0 {
					least = min(least, gap(b, point))
				}
			}
			tree.Meeting(probe, func(i int) { found = append(found, i) })
			assert.ElementsMatch(t, want, found)
			nearest := tree.Nearest(probe.Centre(), func(i int) bool { return i%3 == 0 })
			assert.Zero(t, nearest%3)
			assert.Equal(t, least, gap(boxes[nearest], point))
		}
		assert.Equal(t, -1, tree.Nearest(draw().Centre(), func(int) bool { return false }))
	}
}
