package run

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gopinn/gopinn/stages"
)

func TestTheTimeLeftFollowsThePresentMarch(t *testing.T) {
	var c pace
	nan := math.NaN()
	// It resumes half way, and later starts again at a tenth of the speed.
	for _, step := range [][3]float64{{100, 0.5, nan}, {101, 0.6, 4}, {105, 1, 0}, {106, 0.1, nan}, {116, 0.2, 80}} {
		assert.InDelta(t, step[2], c.left(step[0], stages.Progress{Coordinate: "t", Done: step[1]}), 1e-9, step)
	}
}
